/** Picks the files that are worth parsing, through the name and text indexes. */

import { availableParallelism } from 'node:os';
import { inParallel, Pacer } from '../base/async.ts';
import { UserError } from '../base/errors.ts';
import { escapeRegExp } from '../base/glob.ts';
import type { FileSyntax } from '../languages/common/model.ts';
import type { Filter } from '../search/filters/filter.ts';
import { extensionFilter } from '../search/filters/name.ts';
import { inPathOrder } from '../search/path-order.ts';
import { ANY_LINE } from '../search/text/lines.ts';
import { asWord, type ContentPattern, contentPattern } from '../search/text/pattern.ts';
import { scanText } from '../search/text/scan.ts';
import type { Search } from '../search/view.ts';
import { statAll } from '../tree/disk.ts';
import { PathCache } from '../tree/table.ts';
import type { CodeCall } from './call.ts';
import { declaringPatterns, type NameSearch } from './declaring.ts';
import { scriptsWith } from './scripts.ts';
import type { SourceFile } from './source-file.ts';

export const MAX_PARSED_FILES = 3000;
/** Up to ten times as many are parsed, if they are this small together. */
const MAX_PARSED_BYTES = 24 * 2 ** 20;

/** The regular files that pass the filter and, if there is a pattern, have a line that matches it. In order of path. */
export async function filesWith(search: Search, filter: Filter, pattern?: ContentPattern): Promise<string[]> {
  const paths: string[] = [];
  for (const view of search.views) {
    const rows = (await filter.select(view, view.members, search)).and(view.table.isFile);
    if (rows.isEmpty()) continue;
    const cache = new PathCache(view.table);
    if (pattern)
      await scanText(view, rows, search, { pattern, options: () => ANY_LINE, take: (_id, path) => paths.push(path) });
    else for (const id of inPathOrder(view.table, rows, rows.count())) paths.push(cache.of(id));
  }
  return paths;
}

/** The files with these extensions, and then the scripts in their languages. */
export async function sourceFiles(search: Search, extensions: string[], pattern?: ContentPattern): Promise<string[]> {
  const named = await filesWith(search, extensionFilter(extensions), pattern);
  return named.concat(await scriptsWith(search, extensions, pattern));
}

/** The files with a line that might declare the name, in all languages or those with these extensions. */
export async function declaringFiles(search: Search, wanted: NameSearch, within?: string[]): Promise<string[]> {
  const found: string[][] = [];
  for (const { extensions, pattern } of declaringPatterns(wanted))
    if (!within || within.includes(extensions[0])) found.push(await sourceFiles(search, extensions, pattern));
  return found.flat();
}

export function wordPattern(name: string): ContentPattern {
  return contentPattern(name, { wholeWord: true, case: 'sensitive' });
}

/** Where a name stands as a whole word. */
export function offsetsOfWord({ text }: SourceFile, name: string): number[] {
  const word = new RegExp(`${asWord(escapeRegExp(name))}(?!\\$)`, 'gu');
  return [...text.matchAll(word)].map(({ index }) => index);
}

/** Gives what `use` makes of each file, in order. A file that cannot be read or parsed becomes a gap. */
export async function mapFiles<T>(
  code: CodeCall,
  paths: string[],
  use: (file: SourceFile) => Promise<T[]> | T[],
): Promise<T[]> {
  const results: T[][] = [];
  const pacer = new Pacer(code.signal);
  let done = 0;
  await inParallel(paths.entries(), paths.length > 64 ? availableParallelism() + 1 : 1, async ([at, path]) => {
    code.signal.throwIfAborted();
    if (pacer.due) await pacer.pause();
    try {
      const file = await code.sources.read(path);
      if (file) results[at] = await use(file);
    } catch (error) {
      if (!(error instanceof UserError) || code.signal.aborted) throw error;
      code.gaps.add({ code: 'unreadable', places: [code.display(path)], message: error.message });
    }
    code.report(`Read ${++done} of ${paths.length} files`);
  });
  return results.flat() as T[];
}

/** As many of the files as one call may parse. */
export async function withinParsingLimit(code: CodeCall, paths: string[]): Promise<string[]> {
  if (paths.length <= MAX_PARSED_FILES) return paths;
  let room = MAX_PARSED_BYTES;
  const fitting = (await statAll(paths.slice(0, 10 * MAX_PARSED_FILES))).filter((found) => {
    room -= typeof found === 'string' ? 0 : found.size;
    return room >= 0;
  });
  const count = Math.max(fitting.length, MAX_PARSED_FILES);
  if (count < paths.length)
    code.gaps.add({
      code: 'limit',
      message: `Only the first ${count} of ${paths.length} files were parsed.`,
      remedy: 'Name a folder to narrow it.',
    });
  return paths.slice(0, count);
}

export async function mapParsed<T>(
  code: CodeCall,
  paths: string[],
  use: (file: SourceFile, syntax: FileSyntax) => Promise<T[]> | T[],
): Promise<T[]> {
  return mapFiles(code, await withinParsingLimit(code, paths), async (file) => use(file, await file.syntax()));
}
