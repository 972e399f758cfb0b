/** The commands that run one tool and print its reply. */
import { sep } from 'node:path';
import { styleText } from 'node:util';
import { messageOf, UserError } from '../base/errors.ts';
import type { ListData } from '../tools/list-tool.ts';
import { type FileRow, metadataText, pathText } from '../tools/search/file-rows.ts';
import type { Reply } from '../tools/tool.ts';
import { type Flags, openToolbox, stopSignal } from './flags.ts';

const ROWS_PER_WRITE = 4096;

/** Shows one line that each message replaces, if there is a terminal. */
export function terminalProgress(): ((message: string) => void) | undefined {
  const { stderr } = process;
  return stderr.isTTY ? (message) => void stderr.write(`\r\x1b[K${message.slice(0, stderr.columns - 1)}`) : undefined;
}

/** Runs the tool, with its progress on a terminal. */
export async function callOnce(name: string, args: unknown, flags: Flags, replyLimit?: number): Promise<Reply> {
  const toolbox = await openToolbox(flags, 'call');
  const progress = terminalProgress();
  const reply = await toolbox.call(name, args, { signal: stopSignal(), progress, replyLimit, sendsData: flags.json });
  progress?.('');
  await toolbox.close();
  if (flags.json) console.log(JSON.stringify(reply.data));
  if (reply.isError) throw new UserError(reply.text);
  return reply;
}

export async function callCommand(tool: string, json: string, flags: Flags): Promise<void> {
  let args: unknown;
  try {
    args = JSON.parse(json);
  } catch (error) {
    throw new UserError(`The arguments are not JSON: ${messageOf(error)}`);
  }
  const { text } = await callOnce(tool, args, flags);
  if (!flags.json) console.log(text);
}

export function hasColours(): boolean {
  return process.stdout.isTTY && process.stdout.hasColors();
}

/** Prints the rows, with the notes on stderr, and sets grep's exit code. */
export function printList<Row>(
  reply: Reply,
  flags: Flags,
  line: (row: Row, previous: Row | undefined) => string,
): void {
  const { results, total_found, notes, complete } = reply.data as ListData<Row>;
  process.exitCode = complete ? (total_found === 0 ? 1 : 0) : 2;
  if (flags.json) return;
  for (let from = 0; from < results.length; from += ROWS_PER_WRITE) {
    const rows = results.slice(from, from + ROWS_PER_WRITE);
    process.stdout.write(rows.map((row, at) => `${line(row, results[from + at - 1])}\n`).join(''));
  }
  for (const note of notes) {
    console.error(note.replaceAll('include_ignored', '--include-ignored').replace('Pass regex', 'Pass --regex'));
  }
}

interface SearchFlags extends Flags {
  scope?: string;
  sort?: string;
  maxResults?: string;
  metadata?: boolean;
  includeIgnored?: boolean;
}

function coloured(row: FileRow): string {
  const path = pathText(row);
  const nameAt = path.lastIndexOf(sep, path.length - 2) + 1;
  return (
    styleText('dim', path.slice(0, nameAt)) + styleText(row.is_folder ? ['bold', 'blue'] : 'bold', path.slice(nameAt))
  );
}

export async function searchCommand(query: string, flags: SearchFlags): Promise<void> {
  const args = {
    query,
    scope: flags.scope,
    sort: flags.sort,
    max_results: flags.maxResults ?? Number.MAX_SAFE_INTEGER,
    include_metadata: flags.metadata,
    include_ignored: flags.includeIgnored,
  };
  const reply = await callOnce('search_files', args, flags, Number.POSITIVE_INFINITY);
  const path = hasColours() ? coloured : pathText;
  printList<FileRow>(reply, flags, (row) => `${path(row)}${flags.metadata ? `\t${metadataText(row)}` : ''}`);
}
