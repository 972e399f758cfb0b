/** The files of a root that matter to a server. */

import { readdir } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { grouped } from '../../base/collections.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { extensionOf, foldersUpFrom, isWithin, pathBelow } from '../../base/paths.ts';
import { PathCache } from '../../tree/table.ts';
import type { Snapshot } from '../../watch/live-tree.ts';
import type { Inputs, Project, ServerDefinition } from './server.ts';

/** Ignored folders that hold dependencies or caches. Any other may hold generated sources. */
export const NO_SOURCES =
  /^(node_modules|\.git|\.?venv|env|\.tox|__pycache__|\.\w+_cache|\.cache|\.gradle|\.idea|\.vs|\.pnpm-store|\.yarn|\.turbo|\.next|target|bin|obj|coverage)$/;
const MAX_OUTSIDE_FILES = 5000;

/** Whether no event may tell of a change to this source, and no install either. */
export function isUnwatched(root: string, path: string): boolean {
  const names = (pathBelow(root, path) ?? path).split(sep).slice(0, -1);
  // Tools generate into folders such as `node_modules/.prisma`.
  const installedAt = names.lastIndexOf('node_modules');
  if (installedAt >= 0) return names[installedAt + 1]?.startsWith('.') ?? false;
  return !isWithin(root, path) || names.some((name) => NO_SOURCES.test(name));
}

export function projectFileTest({ projectFiles }: ServerDefinition): (name: string) => boolean {
  return wildcardTest(projectFiles);
}

/** For the names of files, with `*`. */
export function wildcardTest(names: string[]): (name: string) => boolean {
  const regex = new RegExp(`^(?:${names.map((name) => escapeRegExp(name).replaceAll('\\*', '.*')).join('|')})$`, 'i');
  return (name) => regex.test(name);
}

export function isSourceOf({ extensions, otherSources = [] }: ServerDefinition, path: string): boolean {
  return [...extensions, ...otherSources].includes(extensionOf(path));
}

export function filesOf(
  { table, searched }: Snapshot,
  definition: ServerDefinition,
): Pick<Project, 'projectFiles' | 'sourceFiles' | 'links' | 'otherLinks'> {
  const isProjectFile = projectFileTest(definition);
  const paths = new PathCache(table);
  const found = { projectFiles: [] as string[], sourceFiles: [] as string[], links: [] as string[] };
  const otherLinks: string[] = [];
  searched
    .copy()
    .without(table.isFolder)
    .forEach((id) => {
      const name = table.name(id);
      if (isProjectFile(name)) found.projectFiles.push(paths.of(id));
      else if (definition.extensions.includes(extensionOf(name)))
        (table.isFile.has(id) ? found.sourceFiles : found.links).push(paths.of(id));
      else if (!table.isFile.has(id)) otherLinks.push(paths.of(id));
    });
  return {
    links: found.links,
    otherLinks,
    projectFiles: found.projectFiles.sort(),
    sourceFiles: found.sourceFiles.sort(),
  };
}

/** For each of these projects' folders, a source that it is likely to include: one from its fullest subfolder. */
export function anchorsOf(projectFiles: string[], sourceFiles: string[]): string[] {
  const projects = new Set(projectFiles.map((path) => dirname(path)));
  const byFolder = grouped(sourceFiles, dirname);
  const anchors = new Map<string | undefined, string>();
  const worth = ([folder, paths]: [string, string[]]): number => (projects.has(folder) ? 0.5 : paths.length);
  for (const [folder, [first]] of [...byFolder].sort((a, b) => worth(a) - worth(b))) {
    anchors.set(
      foldersUpFrom(folder).find((above) => projects.has(above)),
      first,
    );
  }
  return [...anchors.values()];
}

/** The sources in folders that no watcher covers, and those folders, whose lists tell of new ones. */
export async function inputsBelow(folders: string[], extensions: string[]): Promise<Inputs> {
  const inputs: Inputs = { projects: [...folders], sources: [] };
  for (const folder of inputs.projects) {
    if (inputs.sources.length + inputs.projects.length > MAX_OUTSIDE_FILES)
      throw new Error(
        `${folders.join(', ')} holds too many sources to follow from outside the roots. Add it as a root.`,
      );
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (entry.isDirectory() && !NO_SOURCES.test(entry.name)) inputs.projects.push(join(folder, entry.name));
      else if (extensions.includes(extensionOf(entry.name))) inputs.sources.push(join(folder, entry.name));
    }
  }
  return inputs;
}
