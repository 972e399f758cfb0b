/** Packages of a workspace that the others use through built typings. Their sources count, as they will after the next build. */

import { dirname, join, resolve, sep } from 'node:path';
import { isRecord } from '../../../base/json.ts';
import { foldersUpFrom, isWithin, pathBelow } from '../../../base/paths.ts';
import { type BuiltPackage, sourcesFor } from './built-files.ts';
import { installedPackage, type Json, jsonAt, stringsIn, type Tsconfig } from './tsconfig.ts';

const USUAL_OUTPUTS = ['dist', 'build', 'lib', 'out', 'types', 'esm', 'cjs', 'es'];
const USUAL_SOURCES = ['src', 'source', 'lib', ''];
const DEPENDENCY_LISTS = ['dependencies', 'devDependencies', 'peerDependencies', 'optionalDependencies'];

export interface UsedPackage extends BuiltPackage {
  /** One of the sources of its entry points. */
  entry: string;
  /** The configs that may import it. */
  users: Tsconfig[];
}

function layoutOf(folder: string, name: string, entries: string[], configs: Tsconfig[]): BuiltPackage {
  const given = (...keys: string[]): string[] =>
    configs.flatMap(({ options }) => keys.map((key) => options[key])).filter((one) => typeof one === 'string');
  const tops = entries.map((entry) => pathBelow(folder, entry)?.split(sep)[0] ?? '');
  const usual = tops.filter((top) => USUAL_OUTPUTS.includes(top)).map((top) => join(folder, top));
  const outputs = [...new Set([...given('declarationDir', 'outDir'), ...usual])].filter((one) => one !== folder);
  const roots = [...new Set([...given('rootDir'), ...USUAL_SOURCES.map((one) => join(folder, one))])];
  return { name, folder, outputs, roots: roots.filter((root) => !outputs.includes(root)) };
}

/** The first source that one of these entry points is built from. A wildcard stands for any source. */
function entrySource(built: BuiltPackage, entries: string[], sources: Set<string>): string | undefined {
  for (const candidate of entries.flatMap((entry) => sourcesFor(built, entry))) {
    const [start, end] = candidate.split('*');
    if (end === undefined && sources.has(candidate)) return candidate;
    if (end === undefined) continue;
    for (const path of sources) if (path.startsWith(start) && path.endsWith(end)) return path;
  }
  return undefined;
}

export async function usedPackages(
  manifestPaths: string[],
  configs: Tsconfig[],
  sourceFiles: string[],
): Promise<UsedPackage[]> {
  if (configs.length < 2) return [];
  const manifests = new Map<string, Json>();
  for (const path of manifestPaths) manifests.set(dirname(path), await jsonAt(path));
  const homes = new Map(configs.map((one) => [one, foldersUpFrom(dirname(one.path)).find((up) => manifests.has(up))]));
  const sources = new Set(sourceFiles);
  const found: UsedPackage[] = [];
  for (const [folder, { name, types, typings, main, exports }] of manifests) {
    const own = configs.filter((config) => homes.get(config) === folder);
    if (typeof name !== 'string' || own.length === 0) continue;
    const entries = stringsIn([types, typings, exports, main]).map((entry) => resolve(folder, entry));
    const built = layoutOf(folder, name, entries, own);
    const entry = entrySource(built, entries, sources);
    if (!entry) continue;
    const others = configs.filter(({ path }) => !isWithin(folder, path));
    const declaring = others.filter((config) => {
      const manifest = manifests.get(homes.get(config) ?? '') ?? {};
      return DEPENDENCY_LISTS.map((key) => manifest[key]).some((list) => isRecord(list) && name in list);
    });
    const users: Tsconfig[] = [];
    // With hoisting, a package can be imported without being declared.
    for (const config of declaring.length > 0 ? declaring : others)
      if ((await installedPackage(dirname(config.path), name)) === folder) users.push(config);
    if (users.length > 0) found.push({ ...built, entry, users });
  }
  return found;
}
