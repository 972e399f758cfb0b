import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { inParallel } from '../../base/async.ts';
import { foldersUpFrom, isWithin } from '../../base/paths.ts';
import { readSmallText } from '../../tree/disk.ts';
import { findProgram } from '../common/programs.ts';
import { anchorsOf, inputsBelow } from '../common/project-files.ts';
import type { ServerDefinition } from '../common/server.ts';
import { Builds } from './builds.ts';
import { goAt } from './command.ts';
import { isConstrained, isPassedOver } from './constraints.ts';
import { judge } from './judge.ts';
import { embeds } from './late-errors.ts';
import { ModuleState } from './module-state.ts';

export const server: ServerDefinition = {
  name: 'go',
  extensions: ['go'],
  projectFiles: ['go.mod', 'go.sum', 'go.work', 'modules.txt'],
  program: () => 'gopls',
  install: (folder) => ({ command: ['go', 'install', 'golang.org/x/tools/gopls@latest'], env: { GOBIN: folder } }),
  needsTrust: true,
  opening: 'possible',
  quickFiles: 500,
  lineBreaks: /\n/g,
  async plan({ root, projectFiles, sourceFiles, program }) {
    const command = findProgram('go') ?? findProgram(join(dirname(program), 'go'));
    if (!command) throw new Error('gopls needs the go command, which is not on PATH');
    const go = goAt(command);
    const manifests = projectFiles.filter((path) => basename(path) === 'go.mod');
    const above = foldersUpFrom(root)
      .map((folder) => join(folder, 'go.mod'))
      .find((path) => existsSync(path));
    const modules = [...new Set([...manifests, above ?? []].flat())].map((path) => new ModuleState(go, root, path));
    await inParallel(modules, 4, (module) => module.load());
    const byFolder = new Map(modules.map((module) => [module.folder, module]));
    const moduleOf = (path: string): ModuleState | undefined =>
      foldersUpFrom(dirname(path)).flatMap((folder) => byFolder.get(folder) ?? [])[0];
    const builds = new Builds(go);
    const problems = new Set<string>();
    let [hasSeenChanges, isSpoiled] = [false, false];
    return {
      args: [],
      env: { PATH: `${process.env.PATH}${delimiter}${dirname(program)}` },
      initializationOptions: { pullDiagnostics: true },
      anchors: anchorsOf(manifests, sourceFiles).filter((path) => !moduleOf(path)?.obstacle),
      problems,
      // For an open file, it makes a build for the system that the file is for.
      needsOpening: isConstrained,
      compiles: (path) => moduleOf(path) !== undefined && !isPassedOver(root, path),
      obstacle: (path) => moduleOf(path)?.obstacle,
      async judge(file, examination) {
        const found = await judge(file, examination, { root, module: moduleOf(file.path), builds });
        // gopls drops an import that closes a cycle, and does not take it up again once the cycle has gone.
        isSpoiled ||= hasSeenChanges && found.some(({ message }) => /missing metadata for import/.test(`${message}`));
        return found;
      },
      isSpoiled: () => isSpoiled,
      restsOnOtherFiles: embeds,
      projectErrors: async (isWanted) =>
        modules.flatMap(({ path, errors }) => (isWanted(path) && !isPassedOver(root, path) ? errors : [])),
      takenIn() {
        hasSeenChanges = true;
        for (const one of [builds, ...modules]) one.sourcesChanged();
        return undefined;
      },
      async loaded(connection) {
        // It would repeat their errors, and for every file of the root.
        if (modules.some(({ obstacle }) => obstacle)) return;
        connection.onMessage(
          (text) => /^Error loading (packages|workspace)/.test(text) && problems.add(`gopls: ${text.split('\n')[0]}`),
        );
      },
      /** Modules that `replace` or `use` takes from outside the root, and those that are yet to be downloaded. */
      async laterInputs() {
        const folders: string[] = [];
        for (const path of projectFiles.filter((name) => /\.(mod|work)$/.test(name))) {
          for (const [, named] of (await readSmallText(path)).matchAll(
            /(?:=>|^\s*(?:use)?)\s*(\.\.\/\S*|\/[^/\s]\S*)/gm,
          ))
            folders.push(resolve(dirname(path), named));
        }
        const outside = folders.filter((folder) => !isWithin(root, folder) && !isWithin(folder, root));
        const { projects, sources } = await inputsBelow(outside, ['go']);
        const cache = (await go(root, ['env', 'GOMODCACHE'])).out.trim();
        const absent = cache ? modules.flatMap((module) => module.absentFrom(cache)) : [];
        return { projects: [...projects, ...absent, ...outside.map((folder) => join(folder, 'go.mod'))], sources };
      },
    };
  },
};
