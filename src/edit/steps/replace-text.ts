import { isBinary } from '../../base/binary.ts';
import { UserError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { plural } from '../../base/text.ts';
import { runTask, TaskTimeout } from '../../base/workers.ts';
import { filesWith } from '../../code/candidates.ts';
import { listLines, placeOf } from '../../code/mentions.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { stretchesOf } from '../../code/symbols.ts';
import type { Span } from '../../languages/common/model.ts';
import { compileQuery } from '../../search/query/compile.ts';
import { ASCII_WORDS_ADVICE, asciiWordsHint, isFalseEdge, usesAsciiWords } from '../../search/regex/ascii-words.ts';
import { compileRegex } from '../../search/regex/compile.ts';
import { grepEscapesHint } from '../../search/regex/grep-escapes.ts';
import { contentPattern } from '../../search/text/pattern.ts';
import type { Draft, Splice } from '../draft.ts';
import { checkFile, selectedSymbol } from '../targets.ts';
import { type MatchesJob, matchesTask } from './matches-task.ts';

const PATTERN_LIMIT_MS = 2000;
const LISTED_MATCHES = 20;

export interface TextReplacement {
  pattern: string;
  replacement: string;
  regex: boolean;
  path?: string;
  files?: string;
  symbol?: string;
  all: boolean;
  expected_count?: number;
  version?: string;
}

interface TextRegion {
  file: SourceFile;
  span?: Span;
}

async function regionsOf(draft: Draft, args: TextReplacement, isSearch: boolean): Promise<TextRegion[]> {
  const { code } = draft;
  const { symbol, path, files, version } = args;
  if (symbol)
    return stretchesOf((await selectedSymbol(draft, { symbol, path, version })).parts).map(({ part, span }) => ({
      file: part.file,
      span,
    }));
  if (!path && !files) throw new UserError('Pass path, files or symbol. For all files, pass files "*".');
  if (path && !isSearch) {
    const file = await draft.open(path);
    await checkFile(draft, file, version);
    return [{ file }];
  }
  const { filter } = compileQuery(files ?? '');
  const search = await code.search(path);
  const pattern = contentPattern(args.pattern.replaceAll('\r\n', '\n'), {
    regex: args.regex,
    case: 'sensitive',
    multiline: args.regex || undefined,
  });
  if (filter.needsAll && !draft.isEmpty)
    throw new UserError('A query that compares files with each other cannot follow other edits. Make it the first.');
  const paths = await filesWith(search, filter, pattern);
  if (code.gaps.size > 0)
    throw new UserError(`Nothing was replaced, since not all could be searched. ${code.gaps.messages.join(' ')}`);
  const found = await Promise.all(paths.map((one) => code.sources.read(one)));
  return found.flatMap((file) => (file && !isBinary(file.bytes) ? { file } : []));
}

async function matchesIn(
  { code }: Draft,
  { file, span = [0, file.text.length] }: TextRegion,
  job: Omit<MatchesJob, 'text'>,
): Promise<Splice[]> {
  const limits = { signal: code.signal, timeoutMs: PATTERN_LIMIT_MS };
  try {
    const found = await runTask(matchesTask, { ...job, text: file.text.slice(...span) }, limits);
    return found.map(({ start, end, text }) => ({ start: start + span[0], end: end + span[0], text }));
  } catch (error) {
    if (!(error instanceof TaskTimeout)) throw error;
    throw new UserError(`The pattern spent 2 s on ${file.path} and was stopped. Nothing was changed.`);
  }
}

/** Where the text stands, but for case and spaces. */
async function nearMiss(draft: Draft, places: TextRegion[], pattern: string): Promise<string> {
  const regex = new RegExp(pattern.trim().slice(0, 2000).split(/\s+/).map(escapeRegExp).join('\\s+'), 'gi');
  for (const place of pattern.trim() ? places : []) {
    const [first] = await matchesIn(draft, place, { regex, replacement: '', isTemplate: false }).catch(() => []);
    if (first)
      return `. With other whitespace or letter case, it is at ${placeOf(draft.code, { file: place.file, at: first.start })}`;
  }
  return '';
}

/** sed and Python name a group in ways that would here be written out as they stand. */
function checkTemplate(regex: RegExp, template: string): void {
  const { length, groups = {} } = new RegExp(`${regex.source}|`, regex.flags).exec('') as RegExpExecArray;
  for (const [written, ...names] of template.replaceAll('$$', '').matchAll(/(?<!\\)\\([1-9])(?!\d)|\\g<(\w+)>/g)) {
    const name = names.find(Boolean) as string;
    const isGroup = name in groups || Number(name) < length;
    if (!isGroup && !regex.source.includes('\\(')) continue;
    const pattern = isGroup ? '' : ', and (…) in the pattern, where \\( is the sign itself';
    throw new UserError(
      `In the replacement, ${written} would not stand for a group, so nothing was changed. For the group, write ${name in groups ? `$<${name}>` : `$${name}`}${pattern}; for that very text, write $<> after its first sign.`,
    );
  }
}

function refuseCutWords({ code }: Draft, byFile: Map<SourceFile, Splice[]>): void {
  for (const [file, splices] of byFile) {
    const at = splices.flatMap(({ start, end }) => [start, end]).find((edge) => isFalseEdge(file.text, edge));
    if (at !== undefined)
      throw new UserError(
        `The match at ${placeOf(code, { file, at })} is only a part of a word, so nothing was changed. ${ASCII_WORDS_ADVICE}`,
      );
  }
}

export async function replaceText(draft: Draft, args: TextReplacement): Promise<void> {
  if (args.pattern === '') throw new UserError('The pattern is empty.');
  const regex = args.regex
    ? compileRegex(args.pattern, 'gm')
    : new RegExp(escapeRegExp(args.pattern.replaceAll('\r\n', '\n')), 'g');
  if (args.regex) checkTemplate(regex, args.replacement);
  const byFile = new Map<SourceFile, Splice[]>();
  const isSearch = !args.symbol && (!args.path || (await draft.code.readable(args.path)).isFolder);
  const places = await regionsOf(draft, args, isSearch);
  for (const place of places) {
    const found = await matchesIn(draft, place, { regex, replacement: args.replacement, isTemplate: args.regex });
    byFile.set(place.file, [...(byFile.get(place.file) ?? []), ...found]);
  }
  if (args.regex && usesAsciiWords(args.pattern)) refuseCutWords(draft, byFile);
  const sites = [...byFile].flatMap(([file, splices]) => splices.map(({ start }) => ({ file, at: start })));
  const count = sites.length;
  if (count === 0 && args.expected_count !== 0) {
    const hint = args.regex ? '' : await nearMiss(draft, places, args.pattern);
    const dialect = (args.regex && (grepEscapesHint(args.pattern) ?? asciiWordsHint(args.pattern, false))) || '';
    throw new UserError(
      `The pattern was not found; case and spaces count${hint}. Nothing was changed. ${dialect}`.trimEnd(),
    );
  }
  const mayBeMany = args.all || args.regex || args.files || isSearch;
  if (count !== (args.expected_count ?? (mayBeMany ? count : 1))) {
    const lead =
      args.expected_count === undefined
        ? `The text stands in ${count} places, so nothing was changed. Add some of the text around the one that you mean, or pass all.`
        : `Expected ${args.expected_count}, and found ${count}. Nothing was changed.`;
    throw new UserError(`${lead}\n${listLines(draft.code, sites, LISTED_MATCHES)}`);
  }
  // A version is one file's, so it must be that of every file which is to change.
  for (const file of isSearch && args.version?.trim() ? new Set(sites.map((site) => site.file)) : [])
    await checkFile(draft, file, args.version);
  for (const [file, splices] of byFile) draft.splice(file, splices);
  draft.code.notes.add(`${plural(count, 'replacement')}.`);
  const wordsHint = args.regex && asciiWordsHint(args.pattern, true);
  if (wordsHint) draft.code.notes.add(wordsHint);
}
