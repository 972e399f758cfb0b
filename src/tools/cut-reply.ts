/** The last resort for a reply that its tool has not kept within the limit. */
import { fits, largest, type ReplyLimits, shortened, sizeOf, withoutMiddle } from '../base/reply-size.ts';
import type { Reply } from './tool.ts';

/** Strings give way together with lists: each may be as long as so many characters for an item. */
const ITEM_LENGTH = 100;
const MIN_LENGTH = 1500;

/** `cut` is told the name and full length of each list or string that loses something. */
function trimmed(value: unknown, items: number, name: string, cut: Record<string, number>): unknown {
  if (typeof value === 'string') {
    const kept = withoutMiddle(value, Math.max(items * ITEM_LENGTH, MIN_LENGTH));
    if (kept !== value) cut[name] = Math.max(cut[name] ?? 0, value.length);
    return kept;
  }
  if (Array.isArray(value)) {
    if (value.length > items) cut[name] = Math.max(cut[name] ?? 0, value.length);
    return value.slice(0, items).map((item) => trimmed(item, items, `${name}[]`, cut));
  }
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, trimmed(field, items, name ? `${name}.${key}` : key, cut)]),
  );
}

function cutData(data: object, items: number): object {
  const cut: Record<string, number> = {};
  const kept = trimmed(data, items, '', cut) as { notes?: string[] };
  const names = Object.keys(cut).join(', ');
  if (names === '') return data;
  return { ...kept, cut, notes: [...(kept.notes ?? []), shortened(`Cut to fit the reply: ${names}.`, MIN_LENGTH)] };
}

/** The text loses its middle, and the data the ends of its longest lists. Both then say so. */
export function withinLimit(reply: Reply, limits: ReplyLimits): Reply {
  if (fits(reply, limits)) return reply;
  const { replyLimit, sendsData } = limits;
  const room = replyLimit - (sendsData ? Math.min(sizeOf(JSON.stringify(reply.data)), replyLimit / 2) : 0);
  const length = largest(0, room, (count) => sizeOf(withoutMiddle(reply.text, count)) <= room);
  const text = withoutMiddle(reply.text, length);
  if (!sendsData) return { ...reply, text };
  const items = largest(0, replyLimit, (count) => fits({ text, data: cutData(reply.data, count) }, limits));
  return { ...reply, text, data: cutData(reply.data, items) };
}
