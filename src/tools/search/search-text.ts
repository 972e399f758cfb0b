import * as z from 'zod';
import { isBinary } from '../../base/binary.ts';
import { plural } from '../../base/text.ts';
import { compileQuery } from '../../search/query/compile.ts';
import { asciiWordsHint } from '../../search/regex/ascii-words.ts';
import { grepEscapesHint } from '../../search/regex/grep-escapes.ts';
import { ANY_LINE, type LineHit, type LineOptions } from '../../search/text/lines.ts';
import { CASE_MODES, type ContentPattern, contentPattern } from '../../search/text/pattern.ts';
import { type ScanRequest, scanText } from '../../search/text/scan.ts';
import type { Search } from '../../search/view.ts';
import { readSmallFile } from '../../tree/disk.ts';
import { defineListTool, type Listing, type Page } from '../list-tool.ts';
import { onOneLine } from '../remarks.ts';
import { rootParameter } from '../tool.ts';
import { ignoredNotes } from './name-search.ts';
import { ignoredParameter } from './scope.ts';

export type TextRow = { path: string } & Partial<LineHit>;

const LINE_WIDTH = 300;
/** With a full page and only so many files left, they are still searched, for the sake of the total. */
const FILES_WORTH_COUNTING = 48;
const BUSIEST_FILES = 10;
const ALL = Number.POSITIVE_INFINITY;

/** Returns whether it came to the end. */
async function scanAll(search: Search, request: ScanRequest): Promise<boolean> {
  for (const view of search.views) if (!(await scanText(view, view.members, search, request))) return false;
  return true;
}

async function pageOf(
  search: Search,
  pattern: ContentPattern,
  page: Page,
  lines: Pick<LineOptions, 'context' | 'width'> | undefined,
): Promise<Listing<TextRow>> {
  const rows: TextRow[] = [];
  let total = 0;
  const isWhole = await scanAll(search, {
    pattern,
    options: () => (lines ? { ...lines, described: Math.max(page.end - total, 0), counted: ALL } : ANY_LINE),
    take(_id, file, { count, hits }) {
      const path = search.display(file);
      const wanted = (lines ? hits : [{}]).slice(Math.max(page.offset - total, 0), Math.max(page.end - total, 0));
      for (const hit of wanted) rows.push({ path, ...hit });
      total += count;
    },
    hasEnough: (filesLeft) => total > page.end && filesLeft > FILES_WORTH_COUNTING,
  });
  return { rows, total: isWhole ? total : null };
}

async function countOf(search: Search, pattern: ContentPattern): Promise<Listing<TextRow>> {
  const files: { path: string; count: number }[] = [];
  const options = { ...ANY_LINE, counted: ALL };
  await scanAll(search, {
    pattern,
    options: () => options,
    take: (_id, path, { count }) => files.push({ path, count }),
  });
  const total = files.reduce((sum, { count }) => sum + count, 0);
  const busiest = files
    .sort((a, b) => b.count - a.count)
    .slice(0, BUSIEST_FILES)
    .map(({ path, count }) => `${count} ${onOneLine(search.display(path))}`);
  const heading = `${plural(total, 'matching line')} in ${plural(files.length, 'file')}`;
  const summary = [files.length > BUSIEST_FILES ? `${heading}; most are in:` : `${heading}:`, ...busiest].join('\n');
  return { rows: [], total, summary, fields: { files: files.length } };
}

/** A row's lines with their numbers, without the context that the row before has shown. */
export function numberedLines(
  row: TextRow,
  previous: TextRow | undefined,
): { line: number; text: string; mark: string }[] {
  const { line = 0, text = '', before = [], after = [] } = row;
  const shownTo = previous?.path === row.path ? (previous.line ?? 0) + (previous.after?.length ?? 0) : 0;
  return [...before, text, ...after]
    .map((one, at) => ({ line: line - before.length + at, text: one, mark: at === before.length ? ':' : '-' }))
    .filter((numbered) => numbered.line > shownTo);
}

export const searchText = defineListTool({
  name: 'search_text',
  group: 'search',
  description: 'Find lines in the files of the roots, as grep does, from an index that is always fresh.',
  input: {
    pattern: z.string().describe('Literal text, unless regex is set'),
    regex: z.boolean().default(false).describe("JavaScript's dialect. It spans lines if it has \\n or [\\s\\S]"),
    case: z.enum(CASE_MODES).default('smart'),
    whole_word: z.boolean().default(false),
    files: z.string().default('').describe('A search_files query, such as ext:ts !/test/'),
    path: z.string().optional().describe('One file or folder'),
    context: z.int().min(0).max(50).default(0).describe('Lines before and after'),
    output: z.enum(['lines', 'files', 'count']).default('lines'),
    include_ignored: ignoredParameter,
    root: rootParameter,
  },
  pageSize: 100,
  async list(args, { workspace, request, replyLimit }, page) {
    const pattern = contentPattern(args.pattern, { regex: args.regex, case: args.case, wholeWord: args.whole_word });
    const query = compileQuery(args.files);
    const whole = await request.searchContents(args.path, { root: args.root, includeIgnored: args.include_ignored });
    const search: Search = { ...whole, views: [], notes: [] };
    for (const view of whole.views) {
      search.views.push({
        ...view,
        members: await query.filter.select(view, view.members, { ...whole, notes: search.notes }),
      });
    }
    request.activity = () => 'Searching the text of files';
    const lines = { context: args.context, width: Number.isFinite(replyLimit) ? LINE_WIDTH : ALL };
    const listing =
      args.output === 'count'
        ? await countOf(search, pattern)
        : await pageOf(search, pattern, page, args.output === 'lines' ? lines : undefined);
    const wordsHint = args.regex && asciiWordsHint(args.pattern, listing.total !== 0);
    if (wordsHint) search.notes.push(wordsHint);
    if (listing.total !== 0) return { ...listing, gaps: search.gaps, notes: search.notes };

    const hasFiles = search.views.some(({ members, table }) => !members.copy().and(table.isFile).isEmpty());
    const named =
      args.path?.trim() && (await readSmallFile((await request.readable(args.path, args.root)).path, 2 ** 24));
    const hints = [
      args.regex && grepEscapesHint(args.pattern),
      named && isBinary(named) && 'The file is binary, and was passed over.',
      !hasFiles &&
        args.files &&
        `No file matches files="${args.files}". A word tests names; a term with / tests paths.`,
      hasFiles &&
        !args.regex &&
        /\\[bdsw.(]|\.[*+]|\w\|\w|^\^/.test(args.pattern) &&
        'The pattern was taken as literal text. Pass regex for a regular expression.',
    ].filter((hint) => typeof hint === 'string' && hint !== '') as string[];
    return {
      ...listing,
      gaps: search.gaps,
      notes: [
        ...search.notes,
        ...hints,
        ...query.hints,
        ...(await ignoredNotes(workspace, whole, args.files ? query : undefined)),
      ],
    };
  },
  line(row, previous) {
    if (row.line === undefined) return onOneLine(row.path);
    const lines = numberedLines(row, previous).map(({ line, text, mark }) => `${line}${mark} ${text}`);
    return (row.path === previous?.path ? '' : `${onOneLine(row.path)}\n`) + lines.join('\n');
  },
});
