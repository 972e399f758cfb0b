/** What edits mean for every other call: it sees each of them whole or not at all, and hears of recoveries. */
import { resolve } from 'node:path';
import { grouped } from '../../base/collections.ts';
import { sizeOf } from '../../base/reply-size.ts';
import { languageOf } from '../../code/languages.ts';
import { markTold } from '../../edit/journal/notices.ts';
import type { Caller } from '../caller.ts';
import type { Call, Reply } from '../tool.ts';

/** A call that has taken longer than this is not made a second time. */
const REPEAT_LIMIT_MS = 5000;
/** One that is quicker than this may hold edits off for its last try. */
const LOCK_LIMIT_MS = 1000;
const NOTICES_ROOM = 1400;
const MAX_NOTED_ROWS = 5000;

/** What the rows of the various tools tell of a line. With a `version`, the tool has noted the text itself. */
type Row = { line?: number } & Partial<Record<'path' | 'name' | 'text' | 'severity' | 'version', string>>;

/** Puts a note first in the text, since clients cut ends off, and among the typed notes. */
function withNotes(reply: Reply, notes: string[], more: object = {}): Reply {
  const known = (reply.data as { notes?: string[] }).notes ?? [];
  return {
    ...reply,
    text: [...notes.map((note) => `[${note}]`), reply.text].join('\n'),
    data: { ...reply.data, ...more, notes: [...notes, ...known] },
  };
}

/** Runs a call that only reads, and again if an edit of several files was written meanwhile, by any process. */
async function withWholeEdits({ workspace, reading }: Call, read: () => Promise<Reply>): Promise<Reply> {
  const { editor } = workspace;
  const startedAt = performance.now();
  for (let tries = 1; ; tries++) {
    const writesSince = await editor.writes.whenQuiet(reading.signal);
    const triedAt = performance.now();
    const [outcome] = await Promise.allSettled([read()]);
    const rival = writesSince().find(({ isAtomic }) => !isAtomic);
    const now = performance.now();
    if (rival && !reading.signal.aborted && now - startedAt < REPEAT_LIMIT_MS) {
      if (tries === 1 || now - triedAt > LOCK_LIMIT_MS) continue;
      const locked = await editor
        .locked('a search', reading.signal, () => Promise.allSettled([read()]))
        .catch(() => {});
      if (!locked) continue;
      if (locked[0].status === 'rejected') throw locked[0].reason;
      return locked[0].value;
    }
    if (outcome.status === 'rejected') throw outcome.reason;
    if (!rival) return outcome.value;
    const note = `Incomplete. An edit (${rival.title}) was being written meanwhile, and this may show only part of it.`;
    return withNotes(outcome.value, [note], { complete: false });
  }
}

/** Remembers the line numbers of a reply's rows, at which the caller may edit next. */
function noteRows({ workspace, caller }: Call, { data }: Reply, time: number): void {
  const { results = [] } = data as { results?: Row[] };
  const rows = results.slice(0, MAX_NOTED_ROWS).filter(({ path, line, version }) => path && line && !version);
  for (const [path, own] of grouped(rows, (row) => row.path as string)) {
    const textOf = ({ name, text = '', severity }: Row): string => name ?? (severity ? '' : text.replace(/^…|…$/g, ''));
    const texts = new Map(own.map((row) => [row.line as number, textOf(row)]));
    if (languageOf(path)) caller.shown.lines.addRows(resolve(workspace.basePath, path), time, texts);
  }
}

export async function asReader(call: Call, read: () => Promise<Reply>): Promise<Reply> {
  const time = Date.now() + 1;
  const reply = await withWholeEdits(call, read);
  noteRows(call, reply, time);
  return reply;
}

/** Those that do not fit wait for the next reply. */
export function withNotices(reply: Reply, { notices }: Caller): Reply {
  if (notices.length === 0) return reply;
  let room = NOTICES_ROOM;
  const fitting = notices.findIndex(({ text }, at) => {
    room -= 2 * sizeOf(text) + 6;
    return at > 0 && room < 0;
  });
  const told = notices.splice(0, fitting < 0 ? notices.length : fitting);
  for (const notice of told) if (notice.name) markTold(notice);
  return withNotes(
    reply,
    told.map(({ text }) => text),
  );
}
