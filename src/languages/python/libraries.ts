/** What the projects can import from outside themselves. */
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Pacer } from '../../base/async.ts';
import { extensionOf, isWithin, pathBelow } from '../../base/paths.ts';
import { realOrSame } from '../../policy/roots.ts';
import { readSmallText } from '../../tree/disk.ts';
import { inputsBelow } from '../common/project-files.ts';
import type { Inputs, LibraryFile } from '../common/server.ts';
import { isInstalled, type PythonProject } from './projects.ts';

export const EXTENSIONS = ['py', 'pyi'];
const MAX_READ_LENGTH = 200 * 2 ** 20;
export const MAX_FILES_OF_A_NAME = 60;
const NEVER_IMPORTED = /^(__pycache__|pip|_vendor|_distutils|tests)$/;
/** The standard modules whose values a project may get from others, without importing them. */
const HANDED_AROUND =
  /^(_|(builtins|typing|types|io|os|re|pathlib|datetime|decimal|uuid|collections|logging|email|http|urllib|socket|asyncio|concurrent|threading|unittest|argparse|enum|sqlite3|xml|ast|subprocess)$)/;
/** There are far too many files to parse. This finds more than their members, and so picks those worth parsing. */
const DECLARING = /(?:\b(?:def|class) +|\bself\.)(\w+)|^[ \t]*(\w+) *[:=]/gm;

function isStandard(folder: string): boolean {
  return /python[\d.]*(\.zip|[\\/]lib-dynload)?$|[\\/](Lib|DLLs)$/i.test(folder);
}

function librariesOf(root: string, projects: PythonProject[]): { installed: string[]; editable: string[] } {
  const searched = [...new Set(projects.flatMap((project) => project.searched))];
  const isOutside = (folder: string): boolean => !isWithin(root, folder) && !isWithin(folder, root);
  return {
    installed: searched.filter(isInstalled),
    editable: searched.filter((folder) => !isInstalled(folder) && !isStandard(folder) && isOutside(folder)),
  };
}

/** The folders that packages are installed in, and the sources of editable installs and of `extraPaths`. */
export async function outsideInputs(root: string, projects: PythonProject[]): Promise<Inputs> {
  const { installed, editable } = librariesOf(root, projects);
  const inputs = await inputsBelow(editable, EXTENSIONS);
  return { projects: [...inputs.projects, ...installed], sources: inputs.sources };
}

/** By name, the files of the standard library and of packages that may declare it. Undefined if they cannot all be read. */
export async function libraryNames(
  root: string,
  projects: PythonProject[],
  program: string,
): Promise<Map<string, LibraryFile[]> | undefined> {
  const stubs = [dirname(realOrSame(program)), join(dirname(program), '..', 'pyright')]
    .map((folder) => join(folder, 'dist', 'typeshed-fallback', 'stdlib'))
    .find(existsSync);
  const standard = stubs ? [stubs] : projects[0].searched.filter(isStandard);
  if (standard.length === 0) return undefined;
  const folders = [...standard, ...Object.values(librariesOf(root, projects)).flat()];
  const names = new Map<string, LibraryFile[]>();
  const pacer = new Pacer();
  let room = MAX_READ_LENGTH;
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !NEVER_IMPORTED.test(entry.name)) folders.push(path);
      if (!EXTENSIONS.includes(extensionOf(entry.name))) continue;
      const text = await readSmallText(path);
      room -= text.length;
      if (room < 0) return undefined;
      const module = stubs && pathBelow(stubs, path)?.split(/[\\/.]/)[0];
      const file = { path, onlyThrough: module && !HANDED_AROUND.test(module) ? module : undefined };
      for (const name of new Set([...text.matchAll(DECLARING)].map(([, member, assigned]) => member ?? assigned))) {
        const files = names.get(name);
        // A part of a string keeps the whole of it in memory.
        if (!files) names.set(Buffer.from(name).toString(), [file]);
        else if (files.length <= MAX_FILES_OF_A_NAME) files.push(file);
      }
      if (pacer.due) await pacer.pause();
    }
  }
  return names;
}
