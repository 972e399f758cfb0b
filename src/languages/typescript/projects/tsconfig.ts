/** Reads a `tsconfig.json` without a compiler: which compiler is to read it depends on what it says. */

import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { isRecord } from '../../../base/json.ts';
import { foldersUpFrom } from '../../../base/paths.ts';
import { realOrSame } from '../../../policy/roots.ts';
import { isKind, readSmallText, statOne } from '../../../tree/disk.ts';
import { Kind } from '../../../tree/table.ts';
import type { FileSet } from './file-set.ts';

export type Json = Record<string, unknown>;

export interface Tsconfig {
  path: string;
  /** The file's own contents. */
  json: Json;
  /** With those that it inherits. Folders, and the targets of `paths`, are absolute. */
  options: Json;
  fileSet: FileSet;
  /** Whether `files` or `include` is given, by it or by what it extends. */
  listsFiles: boolean;
  references: string[];
  /** The files that it extends at any remove, and those that were tried for them in vain. */
  bases: string[];
}

const FOLDER_OPTIONS = ['baseUrl', 'outDir', 'declarationDir', 'rootDir'];
const LISTS = ['files', 'include', 'exclude'] as const;
const CONFIG_FOLDER = '${configDir}';

/** Empty if there is no such file, or no object in it. */
export async function jsonAt(path: string): Promise<Json> {
  const value: unknown = parse(await readSmallText(path), [], { allowTrailingComma: true });
  return isRecord(value) ? value : {};
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return value.includes('\0') ? [] : [value.replaceAll('\\', '/')];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

export const isPath = (name: string): boolean => /^\.\.?(\/|$)/.test(name) || isAbsolute(name);
export const packageOf = (name: string): string => /^(@[^/]*\/)?[^/]*/.exec(name)?.[0] ?? name;

export async function isFile(path: string): Promise<boolean> {
  return isKind(await statOne(path, { followLinks: true }), Kind.file);
}

/** The real folder of a package as seen from `folder`. Node's resolver would open whatever a stranger's link leads to. */
export async function installedPackage(folder: string, name: string): Promise<string | undefined> {
  for (const above of foldersUpFrom(folder)) {
    const path = join(above, 'node_modules', name);
    if (isKind(await statOne(path, { followLinks: true }), Kind.folder)) return realOrSame(path);
  }
  return undefined;
}

/** The files that a value of `extends` may mean, the likeliest first. */
async function candidatesFor(folder: string, name: string): Promise<string[]> {
  const spellings = (path: string): string[] => (path.endsWith('.json') ? [path] : [path, `${path}.json`]);
  if (isPath(name)) return spellings(resolve(folder, name));
  const home = await installedPackage(folder, packageOf(name));
  if (!home) return [];
  const below = `.${name.slice(packageOf(name).length)}`;
  const { exports, tsconfig } = await jsonAt(join(home, 'package.json'));
  const named = stringsIn([isRecord(exports) ? exports[below] : [], below === '.' ? [tsconfig, exports] : []]);
  return [...named.filter((path) => path.endsWith('.json')), ...spellings(below), `${below}/tsconfig.json`].map(
    (path) => join(home, path),
  );
}

interface Merged {
  options: Json;
  lists: Partial<Record<(typeof LISTS)[number], string[]>>;
  /** That of the file which gives `paths`. */
  pathsFolder?: string;
}

export async function readTsconfig(path: string): Promise<Tsconfig> {
  const folder = dirname(path);
  const from = (base: string, written: string): string =>
    written.startsWith(CONFIG_FOLDER)
      ? resolve(folder, `./${written.slice(CONFIG_FOLDER.length)}`)
      : resolve(base, written);
  const bases = new Set<string>();
  const merged: Merged = { options: basename(path) === 'jsconfig.json' ? { allowJs: true } : {}, lists: {} };

  const merge = async (file: string): Promise<Json> => {
    const [json, home] = [await jsonAt(file), dirname(file)];
    for (const name of stringsIn(json.extends)) {
      for (const candidate of await candidatesFor(home, name)) {
        if (bases.has(candidate) || candidate === path) break;
        const found = await statOne(candidate, { followLinks: true });
        if (!isKind(found, Kind.folder)) bases.add(candidate);
        if (!isKind(found, Kind.file)) continue;
        await merge(candidate);
        break;
      }
    }
    for (const [key, value] of Object.entries(isRecord(json.compilerOptions) ? json.compilerOptions : {})) {
      const isFolder = FOLDER_OPTIONS.includes(key) && typeof value === 'string';
      merged.options[key] = isFolder ? from(home, stringsIn(value)[0] ?? '') : (value ?? undefined);
      if (key === 'paths') merged.pathsFolder = home;
    }
    for (const key of LISTS)
      if (Array.isArray(json[key])) merged.lists[key] = stringsIn(json[key]).map((one) => from(home, one));
    return json;
  };

  const json = await merge(path);
  const { options, lists, pathsFolder = folder } = merged;
  if (isRecord(options.paths)) {
    const base = stringsIn(options.baseUrl)[0] ?? pathsFolder;
    const targets = Object.entries(options.paths).map(([key, to]) => [
      key,
      stringsIn(to).map((one) => from(base, one)),
    ]);
    options.paths = Object.fromEntries(targets);
  }
  const referenced = Array.isArray(json.references) ? json.references.flatMap((one) => stringsIn(one?.path)) : [];
  return {
    path,
    json,
    options,
    fileSet: {
      files: lists.files ?? [],
      include: lists.include ?? (lists.files ? [] : [join(folder, '**', '*')]),
      exclude: lists.exclude ?? [options.outDir, options.declarationDir].filter((one) => typeof one === 'string'),
      takesScripts: Boolean(options.allowJs ?? options.checkJs),
    },
    listsFiles: Boolean(lists.files ?? lists.include),
    references: referenced.map((one) => resolve(folder, one, one.endsWith('.json') ? '' : 'tsconfig.json')),
    bases: [...bases],
  };
}
