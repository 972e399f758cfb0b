import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import { readSmallText } from '../../tree/disk.ts';
import { findProgram } from '../common/programs.ts';
import { anchorsOf, inputsBelow } from '../common/project-files.ts';
import type { ServerDefinition } from '../common/server.ts';

export const server: ServerDefinition = {
  name: 'go',
  extensions: ['go'],
  projectFiles: ['go.mod', 'go.sum', 'go.work', 'modules.txt'],
  program: () => 'gopls',
  install: (folder) => ({ command: ['go', 'install', 'golang.org/x/tools/gopls@latest'], env: { GOBIN: folder } }),
  needsTrust: true,
  opening: 'possible',
  lineBreaks: /\n/g,
  async plan({ root, projectFiles, sourceFiles, program }) {
    const modules = projectFiles.filter((path) => basename(path) === 'go.mod');
    const problems = new Set<string>();
    if (!findProgram('go') && !findProgram(join(dirname(program), 'go')))
      throw new Error('gopls needs the go command, which is not on PATH');
    return {
      args: [],
      env: { PATH: `${process.env.PATH}${delimiter}${dirname(program)}` },
      initializationOptions: { pullDiagnostics: true },
      anchors: anchorsOf(modules, sourceFiles),
      problems,
      async loaded(connection) {
        connection.onMessage(
          (text) => /^Error loading (packages|workspace)/.test(text) && problems.add(`gopls: ${text.split('\n')[0]}`),
        );
      },
      /** Modules that `replace` or `use` takes from outside the root. */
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
        return { projects: [...projects, ...outside.map((folder) => join(folder, 'go.mod'))], sources };
      },
    };
  },
};
