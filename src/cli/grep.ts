import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { styleText } from 'node:util';
import { contentPattern } from '../search/text/pattern.ts';
import type { ListData } from '../tools/list-tool.ts';
import { onOneLine } from '../tools/remarks.ts';
import { numberedLines, type TextRow } from '../tools/search/search-text.ts';
import { callOnce, hasColours, printList } from './calls.ts';
import type { Flags } from './flags.ts';

export interface GrepFlags extends Flags {
  regex?: boolean;
  ignoreCase?: boolean;
  caseSensitive?: boolean;
  wholeWord?: boolean;
  files?: string;
  context?: string;
  beforeContext?: string;
  afterContext?: string;
  filesWithMatches?: boolean;
  count?: boolean;
  maxResults?: string;
  includeIgnored?: boolean;
}

function plainLines(row: TextRow, previous: TextRow | undefined): string {
  return numberedLines(row, previous)
    .map(({ line, text, mark }) => `${onOneLine(row.path)}${mark}${line}${mark}${text}`)
    .join('\n');
}

/** Only the match at the row's column is marked: the pattern is known to end there in time. */
function colouredLines(row: TextRow, previous: TextRow | undefined, matchHere: RegExp): string {
  const marked = (text: string): string => {
    matchHere.lastIndex = (row.column ?? 1) - 1;
    return text.replace(matchHere, (match) => styleText(['bold', 'red'], match));
  };
  // A file's own escape codes must not drive the terminal.
  const safe = (text: string): string => text.replace(/[^\P{Cc}\t]/gu, '\ufffd');
  const lines = numberedLines(row, previous).map(
    ({ line, text, mark }) =>
      `${styleText('green', `${line}`)}${mark} ${mark === ':' ? marked(safe(text)) : safe(text)}`,
  );
  const heading = `${previous ? '\n' : ''}${styleText('magenta', onOneLine(row.path))}\n`;
  return (row.path === previous?.path ? '' : heading) + lines.join('\n');
}

export async function grepCommand(pattern: string, path: string | undefined, flags: GrepFlags): Promise<void> {
  const { regex, wholeWord, files } = flags;
  const [before, after] = [flags.beforeContext, flags.afterContext].map((lines) => Number(lines ?? flags.context ?? 0));
  const mode = flags.ignoreCase ? 'insensitive' : flags.caseSensitive ? 'sensitive' : 'smart';
  const output = flags.count ? 'count' : flags.filesWithMatches ? 'files' : 'lines';
  const args = {
    pattern,
    regex,
    case: mode,
    whole_word: wholeWord,
    files,
    path: path && (existsSync(path) ? resolve(path) : path),
    context: Math.max(before, after),
    output,
    max_results: flags.maxResults ?? Number.MAX_SAFE_INTEGER,
    include_ignored: flags.includeIgnored,
  };
  const reply = await callOnce('search_text', args, flags, Number.POSITIVE_INFINITY);
  if (output === 'count' && !flags.json) console.log((reply.data as ListData<TextRow>).total_found?.toString());
  for (const row of (reply.data as ListData<TextRow>).results) {
    row.before?.splice(0, row.before.length - before);
    row.after?.splice(after);
  }
  const matcher = contentPattern(pattern, { regex, wholeWord, case: mode }).regex;
  const matchHere = new RegExp(matcher, `${matcher.flags.replace('g', '')}y`);
  const isColoured = hasColours();
  printList<TextRow>(reply, flags, (row, previous) => {
    if (output === 'files') return onOneLine(row.path);
    return isColoured ? colouredLines(row, previous, matchHere) : plainLines(row, previous);
  });
}
