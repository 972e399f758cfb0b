/** Where a name stands in the text of the roots. Semantic answers are checked against this. */

import type { GapPlace } from '../base/gaps.ts';
import { holds } from '../languages/common/imports.ts';
import { isProse } from '../languages/common/model.ts';
import { extensionsOf, languageOf, sourceExtensionOf } from '../languages/registry.ts';
import { allOf, FILES, not } from '../search/filters/filter.ts';
import { extensionFilter } from '../search/filters/name.ts';
import type { CodeCall } from './call.ts';
import { filesWith, mapFiles, offsetsOfWord, sourceFiles, wordPattern } from './candidates.ts';
import type { Site } from './servers/loaded-server.ts';
import type { SourceFile } from './source-file.ts';

export function keyOf({ file, at }: Site): string {
  return `${at} ${file.path}`;
}

export function inOrder<T extends Site>(sites: Iterable<T>): T[] {
  return [...sites].sort((a, b) => (a.file.path === b.file.path ? a.at - b.at : a.file.path < b.file.path ? -1 : 1));
}

export function placeOf(code: Pick<CodeCall, 'display'>, { file, at }: Site): string {
  return `${code.display(file.path)}:${file.lineOf(at)}`;
}

/** Each line that these are on, once. */
export function placesOf(code: Pick<CodeCall, 'display'>, sites: Site[]): string[] {
  return [...new Set(sites.map((site) => placeOf(code, site)))];
}

export function gapPlacesOf(code: Pick<CodeCall, 'display'>, sites: Site[]): GapPlace[] {
  return sites.map(({ file, at }) => ({ path: code.display(file.path), line: file.lineOf(at) }));
}

/** The first few of the lines that these are on, each with its place and text. */
export function listLines(code: Pick<CodeCall, 'display' | 'hides'>, sites: Site[], most: number): string {
  const lines = [...new Map(sites.map((site) => [`${site.file.lineOf(site.at)} ${site.file.path}`, site])).values()];
  const describe = ({ file, at }: Site): string =>
    code.hides(file.path)
      ? 'a hidden file'
      : `${placeOf(code, { file, at })}: ${file.lineText(file.lineOf(at)).trim().slice(0, 120).toWellFormed()}`;
  const shown = [...new Set(lines.slice(0, most).map(describe))];
  return [...shown, ...(lines.length > most ? [`and ${lines.length - most} more`] : [])].join('\n');
}

/** The extensions of the files that can refer to one in this file: those that its server reads, and the others. */
export function kinOf(code: CodeCall, path: string): { own: string[]; neighbours: string[] } {
  const { family, neighbours = [] } = languageOf(path) ?? {};
  return {
    own: family ? extensionsOf(family) : (code.servers.definitionFor(path)?.extensions ?? []),
    neighbours,
  };
}

/** In files with these extensions or, with `inOthers`, in all but those. */
export async function mentionsOf(
  code: CodeCall,
  name: string,
  extensions: string[],
  inOthers = false,
): Promise<Site[]> {
  if (extensions.length === 0 && !inOthers) return [];
  const [search, pattern] = [await code.search(), wordPattern(name)];
  const paths = inOthers
    ? (await filesWith(search, allOf(FILES, not(extensionFilter(extensions))), pattern)).filter(
        (path) => !extensions.includes(sourceExtensionOf(path)),
      )
    : await sourceFiles(search, extensions, pattern);
  return mapFiles(code, paths, (file) => offsetsOfWord(file, name).map((at) => ({ file, at })));
}

/** Whether it is in a comment or a string. A file that cannot be parsed has neither. */
export async function isInProse({ file, at }: Site): Promise<boolean> {
  const syntax = file.language && (await file.syntax().catch(() => undefined));
  return syntax !== undefined && isProse(syntax, at);
}

/** Whether a place is in a list of names that a file imports or exports. */
export async function isInNameList(file: SourceFile, at: number): Promise<boolean> {
  const statements = [...(await file.syntax()).imports, ...((await file.names())?.exports ?? [])];
  return statements.some(({ list }) => list && holds(list, at));
}
