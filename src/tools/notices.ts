/** What a reply says besides its answer: that an edit was recovered, say, or that a save was kept. */

import type { Gap } from '../base/gaps.ts';
import { sizeOf } from '../base/reply-size.ts';
import { markTold } from '../edit/journal/notices.ts';
import type { Caller } from './caller.ts';
import { bracketed, type Completeness, remarksOf } from './remarks.ts';
import type { Reply } from './tool.ts';

/** What tools leave free for them. */
export const NOTICE_ROOM = 1500;

/** Puts notes above the answer, since clients cut ends off, and among the typed notes. Only its gaps come before them. */
function withNotes(reply: Reply, notes: string[], more: object = {}): Reply {
  const { notes: known = [], gaps = [] } = reply.data as Partial<Completeness>;
  return {
    ...reply,
    text: reply.text
      .split('\n')
      .toSpliced(gaps.length, 0, ...bracketed(notes))
      .join('\n'),
    data: { ...reply.data, ...more, notes: [...notes, ...known] },
  };
}

export function withGap(reply: Reply, gap: Gap): Reply {
  const { gaps, notes } = remarksOf({ gaps: [gap] }).data;
  return withNotes(reply, notes, {
    complete: false,
    gaps: [...gaps, ...((reply.data as Partial<Completeness>).gaps ?? [])],
  });
}

/** Those that do not fit wait for the next reply. */
export function withNotices(reply: Reply, { notices }: Caller): Reply {
  if (notices.length === 0) return reply;
  let room = NOTICE_ROOM;
  const fitting = notices.findIndex(({ text }, at) => {
    room -= sizeOf(text) + 3;
    return at > 0 && room < 0;
  });
  const told = notices.splice(0, fitting < 0 ? notices.length : fitting);
  for (const notice of told) if (notice.name) markTold(notice);
  return withNotes(
    reply,
    told.map(({ text }) => text),
  );
}
