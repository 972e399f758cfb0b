/** Picks the files that are worth parsing, through the name and text indexes. */

import { availableParallelism } from 'node:os';
import { inParallel, Pacer } from '../base/async.ts';
import { UserError } from '../base/errors.ts';
import { escapeRegExp } from '../base/glob.ts';
import type { Filter } from '../search/filters/filter.ts';
import { extensionFilter } from '../search/filters/name.ts';
import { inPathOrder } from '../search/path-order.ts';
import { ANY_LINE } from '../search/text/lines.ts';
import { type ContentPattern, contentPattern } from '../search/text/pattern.ts';
import { scanText } from '../search/text/scan.ts';
import type { Search } from '../search/view.ts';
import { PathCache } from '../tree/table.ts';
import type { CodeCall } from './call.ts';
import { extensionOf } from './languages.ts';
import type { SourceFile } from './source-file.ts';
import type { FileSyntax } from './syntax/model.ts';

export const MAX_PARSED_FILES = 3000;

/** The regular files that pass the filter and, if there is a pattern, have a line that matches it. In order of path. */
export async function filesWith(search: Search, filter: Filter, pattern?: ContentPattern): Promise<string[]> {
  const paths: string[] = [];
  for (const view of search.views) {
    const rows = (await filter.select(view, view.members, search)).and(view.table.isFile);
    const cache = new PathCache(view.table);
    if (pattern)
      await scanText(view, rows, search, { pattern, options: () => ANY_LINE, take: (_id, path) => paths.push(path) });
    else for (const id of inPathOrder(view.table, rows, rows.count())) paths.push(cache.of(id));
  }
  return paths;
}

export function sourceFiles(search: Search, extensions: string[], pattern?: ContentPattern): Promise<string[]> {
  return filesWith(search, extensionFilter(extensions), pattern);
}

/** Adds the drafted files with these extensions to what the indexes have found. */
export function withDrafted(code: CodeCall, paths: string[], extensions: string[]): string[] {
  const drafted = (code.drafted?.() ?? [])
    .map(({ path }) => path)
    .filter((path) => extensions.includes(extensionOf(path)));
  return drafted.length === 0 ? paths : [...new Set([...paths, ...drafted])];
}

const NAME = '[\\p{L}\\p{N}_$]';
/** After these, a name is being used, in any language. */
const USED_AFTER = '(?:->|!|&& |\\|\\| |\\b(?:return|await|throw) |\\b(?:if|while) ?\\(|^import [\\w{}, ]*)';

/** Lines on which a name with this in it might be declared. It only leaves out what surely is no declaration. */
export function declaringPattern(
  source: string,
  options: { isWhole: boolean; isC: boolean; ignoresCase: boolean },
): ContentPattern {
  const rest = options.isWhole ? '' : `${NAME}*`;
  // In C, a name that begins an indented statement and is followed by a bracket is called, and so is one after "= ".
  const notCalled = options.isC
    ? `(?!(?<=(?:^\\t\\s*|= )${rest}(?:${source}))${rest}\\(|(?<=^ +${rest}(?:${source}))${rest}\\(.*;$|(?<=\\bstruct ${rest}(?:${source}))${rest}[ \\t]+[*\\w][^{\\n]*$)`
    : '';
  return contentPattern(`(?<!${USED_AFTER}${rest})(?:${source})${notCalled}`, {
    regex: true,
    wholeWord: options.isWhole,
    case: options.ignoresCase ? 'insensitive' : 'sensitive',
  });
}

export function wordPattern(name: string): ContentPattern {
  return contentPattern(name, { wholeWord: true, case: 'sensitive' });
}

/** Where a name stands as a whole word. */
export function offsetsOfWord({ text }: SourceFile, name: string): number[] {
  const word = new RegExp(`(?<![\\p{L}\\p{N}_])${escapeRegExp(name)}(?!${NAME})`, 'gu');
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
  await inParallel(paths.entries(), paths.length > 64 ? availableParallelism() : 1, async ([at, path]) => {
    code.signal.throwIfAborted();
    if (pacer.due) await pacer.pause();
    try {
      const file = await code.sources.read(path);
      if (file) results[at] = await use(file);
    } catch (error) {
      if (!(error instanceof UserError) || code.signal.aborted) throw error;
      code.gaps.add(error.message);
    }
    code.report(`Read ${++done} of ${paths.length} files`);
  });
  return results.flat() as T[];
}

export function mapParsed<T>(
  code: CodeCall,
  paths: string[],
  use: (file: SourceFile, syntax: FileSyntax) => Promise<T[]> | T[],
): Promise<T[]> {
  if (paths.length > MAX_PARSED_FILES) {
    code.gaps.add(
      `Only the first ${MAX_PARSED_FILES} of ${paths.length} files were parsed. Name a folder to narrow it.`,
    );
  }
  return mapFiles(code, paths.slice(0, MAX_PARSED_FILES), async (file) => use(file, await file.syntax()));
}
