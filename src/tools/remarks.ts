/** What a reply says about its answer. Gaps come first, because clients cut the ends of long replies off. */
import { type Gap, type RenderedGap, renderGap } from '../base/gaps.ts';
import { shortened } from '../base/reply-size.ts';
import { plural } from '../base/text.ts';

const MAX_NOTES = 12;
const MAX_NOTE_LENGTH = 1500;
const MAX_GAP_PATHS = 50;

export interface Completeness {
  complete: boolean;
  gaps: RenderedGap[];
  /** The sentences of the gaps, and then other remarks. */
  notes: string[];
}

export interface Remarks {
  /** The lines that go above the answer, and below it. */
  above: string[];
  below: string[];
  data: Completeness;
}

/** A path on one line: quoted as in JSON if it has a line break or another control character. */
export function onOneLine(path: string): string {
  if (!/[\p{Cc}\u2028\u2029]/u.test(path)) return path;
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(path).replace(/[\p{Cc}\u2028\u2029]/gu, escaped);
}

export function bracketed(notes: string[]): string[] {
  return notes.map((note) => `[${note}]`);
}

export function remarksOf({ gaps = [], notes = [] }: { gaps?: Iterable<Gap>; notes?: Iterable<string> }): Remarks {
  const fitted = (note: string): string => shortened(onOneLine(note), MAX_NOTE_LENGTH);
  const [allGaps, allNotes] = [[...gaps], [...new Set(notes)]];
  const rendered = allGaps
    .slice(0, MAX_NOTES)
    .map(renderGap)
    .map(({ code, message, paths }) => ({ code, message: fitted(message), paths: paths.slice(0, MAX_GAP_PATHS) }));
  const first = rendered.map(({ message }) => `Incomplete. ${message}`);
  const last = allNotes.slice(0, MAX_NOTES - first.length).map(fitted);
  const left = allGaps.length + allNotes.length - MAX_NOTES;
  if (left > 0) last.push(`${plural(left, 'more note')} did not fit.`);
  return {
    above: bracketed(first),
    below: bracketed(last),
    data: { complete: allGaps.length === 0, gaps: rendered, notes: [...first, ...last] },
  };
}
