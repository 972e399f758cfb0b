import * as z from 'zod';
import { isBinary } from '../../base/binary.ts';
import { UserError } from '../../base/errors.ts';
import { Gaps } from '../../base/gaps.ts';
import { costOf, fullest, largest, type ReplyLimits, sizeOf, startOf } from '../../base/reply-size.ts';
import { listSome, plural } from '../../base/text.ts';
import type { CodeCall } from '../../code/call.ts';
import { filesWith, mapParsed, offsetsOfWord, wordPattern } from '../../code/candidates.ts';
import { kinOf } from '../../code/mentions.ts';
import { callsIn, subjectOf } from '../../code/relations.ts';
import { keyOfSymbol, type SeenVersions, versionsIn } from '../../code/seen-versions.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { type CodeSymbol, stretchesOf } from '../../code/symbols.ts';
import { enclosing, isProse, qualifiedName } from '../../languages/common/model.ts';
import { extensionFilter } from '../../search/filters/name.ts';
import { codeCall } from '../../workspace/code-model.ts';
import { bracketed, onOneLine, remarksOf } from '../remarks.ts';
import { defineTool, rootParameter } from '../tool.ts';
import { pathParameter } from './shared.ts';

const NOTES_ROOM = 6500;
/** For the heading and the fields of an excerpt, besides its path. */
const HEADING_ROOM = 300;
const USERS_NAMED = 8;

/** From `start`, as many whole lines up to `last` as have `length` characters; part of one, if it alone has more. */
function linesThatFit(
  file: SourceFile,
  start: number,
  last: number,
  length: number,
): { text: string; end: number; isCut: boolean } {
  const fitsWhole = file.startOf(last + 1) - start <= length;
  const end = fitsWhole ? last : Math.max(file.lineOf(start), file.lineOf(start + length) - 1);
  const lines = file.text.slice(start, file.startOf(end + 1));
  const text = startOf(lines, length);
  return { text: text.toWellFormed(), end, isCut: text.length < lines.length };
}

export const readFile = defineTool(
  {
    name: 'read_file',
    group: 'code',
    description: 'The text of a file in the roots, exactly, with its version.',
    input: {
      path: z.string(),
      start_line: z.int().min(1).default(1),
      start_column: z.int().min(1).optional(),
      end_line: z.int().min(1).optional(),
      root: rootParameter,
    },
  },
  async ({ path: typed, start_line: first, start_column = 1, end_line, root }, call) => {
    const { workspace, request, caller } = call;
    const { path, isFolder } = await request.readable(typed, root);
    if (isFolder) throw new UserError(`${typed} is a folder. outline and search_files show what it holds.`);
    const file = await workspace.code.sources.read(path);
    if (!file || isBinary(file.bytes))
      throw new UserError(`${typed} ${file ? `is binary (${file.bytes.length} bytes)` : 'has gone'}.`);
    const { lineCount, version } = file;
    const last = Math.min(end_line ?? lineCount, lineCount);
    if (first > Math.max(last, 1))
      throw new UserError(`start_line is past ${first > lineCount ? `the last line, ${lineCount}` : 'end_line'}.`);
    const start = file.startOf(first) + start_column - 1;
    if (start_column > 1 && start >= file.startOf(first + 1))
      throw new UserError(`start_column is past the end of line ${first}.`);
    const shown = workspace.display(path);
    const doubt = file.doubt(onOneLine(shown));
    const reply = fullest(Math.min(file.startOf(last + 1) - start, call.replyLimit), call, (length) => {
      const { text, end, isCut } = linesThatFit(file, start, last, length);
      const notes = doubt ? [doubt] : [];
      if (isCut)
        notes.push(`Line ${end} is cut; next page: start_line=${end}, start_column=${start_column + text.length}`);
      else if (end < last) notes.push(`${plural(last - end, 'line')} left; next page: start_line=${end + 1}`);
      const heading = `[${onOneLine(shown)}:${Math.min(first, end)}-${end} of ${lineCount}, version ${version}]`;
      return {
        text: [heading, notes.length > 0 ? text.replace(/\r?\n$/, '') : text, ...bracketed(notes)].join('\n'),
        data: {
          path: shown,
          start_line: first,
          end_line: end,
          total_lines: lineCount,
          text,
          version,
          complete: !isCut && end === last,
          notes,
        },
      };
    });
    caller.seen.add(file, [start, start + reply.data.text.length], true);
    return reply;
  },
);

/** From syntax and text, so that reading waits for no language server. */
async function neighbourhood(code: CodeCall, { main, parts }: CodeSymbol): Promise<string> {
  const { name } = main.declaration;
  const quiet = { ...code, gaps: new Gaps() };
  const paths = await filesWith(
    { ...(await code.search()), gaps: quiet.gaps },
    extensionFilter(kinOf(code, main.file.path).own),
    wordPattern(name),
  );
  const users = await mapParsed(quiet, paths.slice(0, USERS_NAMED), (file, syntax) =>
    offsetsOfWord(file, name).flatMap((at) => {
      const user = isProse(syntax, at) ? undefined : enclosing(syntax, at);
      return user && user.name !== name ? [...user.containers.slice(-1), user.name].join('.') : [];
    }),
  );
  const calls = (await Promise.all(parts.map(callsIn))).flat().map((call) => call.name);
  const more = paths.length > USERS_NAMED ? ` (${paths.length} files have the name)` : '';
  const used =
    users.length > 0
      ? `used in ${listSome([...new Set(users)])}${more}`
      : more
        ? `${paths.length} files have the name`
        : 'no use in another declaration';
  return `By name: ${used}${calls.length > 0 ? `; calls ${listSome([...new Set(calls)], 12)}` : ''}`;
}

interface Excerpt {
  path: string;
  symbol: string;
  kind: string;
  line: number;
  end_line: number;
  version: string;
  text: string;
}

async function excerptsOf(
  code: CodeCall,
  seen: SeenVersions,
  symbol: CodeSymbol,
  context: number,
  room: { left: number },
  limits: ReplyLimits,
): Promise<Excerpt[]> {
  const excerpts: Excerpt[] = [];
  for (const { part, span } of stretchesOf(symbol.parts)) {
    const { file, declaration } = part;
    const path = code.display(file.path);
    const line = Math.max(1, file.lineOf(span[0]) - context);
    const last = Math.min(file.lineCount, file.lineOf(span[1]) + context);
    // What else is on its lines is no part of it, and must not be written back with it.
    const start =
      context > 0 || file.text.slice(file.startOf(line), span[0]).trim() === '' ? file.startOf(line) : span[0];
    const whole = file.text.slice(start, context > 0 ? file.startOf(last) + file.lineText(last).length : span[1]);
    const most = Math.max(Math.min(whole.length, room.left), 0);
    const length = largest(0, most, (count) => costOf(whole.slice(0, count), limits) <= room.left);
    const fitting = length < whole.length ? linesThatFit(file, file.startOf(line), last, length) : undefined;
    if (fitting)
      code.gaps.add({
        code: 'limit',
        places: [path],
        message: `${path} is cut.`,
        remedy: `For the rest: read_file with start_line=${fitting.isCut ? line : fitting.end + 1}, end_line=${last}; or outline.`,
      });
    if (fitting?.isCut && excerpts.length > 0) continue;
    const text = fitting?.text.trimEnd() ?? whole;
    room.left -= costOf(text + path, limits) + HEADING_ROOM;
    const doubt = file.doubt(path);
    if (doubt) code.notes.add(doubt);
    seen.add(file, span, false);
    const version = (await versionsIn(file, declaration.whole)).get(keyOfSymbol(part)) as string;
    excerpts.push({
      path,
      symbol: qualifiedName(declaration),
      kind: declaration.kind,
      line,
      end_line: fitting?.end ?? last,
      version,
      text,
    });
  }
  return excerpts;
}

export const readSymbol = defineTool(
  {
    name: 'read_symbol',
    group: 'code',
    description:
      'The source of a symbol with its docs, all its parts, and its version. It also reads symbols of libraries.',
    input: {
      symbol: z
        .union([z.string(), z.array(z.string()).min(1).max(50)])
        .describe('Cart.add, Shop.Cart.Add(int) or path:line; or several'),
      context: z.int().min(0).default(0).describe('Lines before and after'),
      path: pathParameter,
      root: rootParameter,
    },
  },
  async ({ symbol: asked, context, path, root }, call) => {
    const { caller, request, replyLimit } = call;
    const code = codeCall(request, root);
    const room = { left: replyLimit - NOTES_ROOM };
    const results: Excerpt[] = [];
    const lines: string[] = [];
    const names = [asked].flat();
    for (const name of names) {
      try {
        const { symbol, target } = await subjectOf(code, name, path);
        if (!symbol)
          throw new UserError(
            `${name} is at ${code.display(target.sites[0].file.path)}:${target.sites[0].file.lineOf(target.sites[0].at)}. It is a local, or Freshet has no syntax for that file; use read_file.`,
          );
        for (const one of await excerptsOf(code, caller.seen, symbol, context, room, call)) {
          results.push(one);
          lines.push(
            `[${onOneLine(one.path)}:${one.line}-${one.end_line} ${one.kind} ${one.symbol}, version ${one.version}]`,
            one.text,
          );
        }
        if (room.left <= 1000) continue;
        lines.push(`[${await neighbourhood(code, symbol)}]`);
        room.left -= sizeOf(lines[lines.length - 1]);
      } catch (error) {
        if (!(error instanceof UserError) || names.length === 1 || code.signal.aborted) throw error;
        code.gaps.add({ code: 'not-found', message: error.message });
      }
    }
    const { above, below, data: completeness } = remarksOf(code);
    const data = {
      results,
      returned: results.length,
      total_found: results.length,
      next_offset: null,
      ...completeness,
    };
    return {
      text: [...above, ...lines, ...below].join('\n'),
      data,
      isError: results.length === 0,
    };
  },
);
