/** Finds the lines of a text that match. */
import { lineBreaks } from '../../base/text.ts';
import type { ContentPattern } from './pattern.ts';

export interface LineHit {
  line: number;
  /** Where the match begins, from 1, in UTF-16 units. */
  column: number;
  text: string;
  /** The lines around it, up to the next that matches. */
  before?: string[];
  after?: string[];
}

/** Gets a matching line's start and end, and returns whether to go on. */
type Visit = (start: number, end: number, matchAt?: number) => boolean;

function endOfLine(text: string, from: number): number {
  const end = text.indexOf('\n', from);
  return end < 0 ? text.length : end;
}

function startOfLine(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
}

function lineAt(text: string, start: number, end: number, keepsReturn = false): string {
  return text.slice(start, !keepsReturn && end > start && text.charCodeAt(end - 1) === 13 ? end - 1 : end);
}

/** Every line that a match touches counts. */
function acrossLines(text: string, { regex }: ContentPattern, visit: Visit): void {
  let done = 0;
  for (const { 0: match, index } of text.matchAll(regex)) {
    const last = index + Math.max(match.length - 1, 0);
    if (last < done) continue;
    for (
      let start = index < done ? done : startOfLine(text, index);
      start <= last && start < text.length;
      start = done
    ) {
      done = endOfLine(text, start) + 1;
      if (!visit(start, done - 1, Math.max(index - start, 0))) return;
    }
  }
}

/**
 * Gives the end of the next thing that the finder finds, or -1. Looking for one character runs many times as fast as
 * any regular expression, so that is tried for as long as the character proves rare.
 */
function finding(text: string, finder: RegExp, anchor: ContentPattern['anchor']): (from: number) => number {
  const nextOf = anchor?.spellings.map(() => -1) ?? [];
  let misses = 0;
  return (start) => {
    let from = start;
    while (anchor && misses < 16 + from / 48) {
      let found = text.length;
      for (let at = 0; at < nextOf.length; at++) {
        if (nextOf[at] < from + anchor.at) nextOf[at] = text.indexOf(anchor.spellings[at], from + anchor.at) >>> 0;
        found = Math.min(found, nextOf[at]);
      }
      if (found === text.length) return -1;
      anchor.finderHere.lastIndex = found - anchor.at;
      if (anchor.finderHere.test(text)) return anchor.finderHere.lastIndex;
      from = found - anchor.at + 1;
      misses++;
    }
    finder.lastIndex = from;
    return finder.test(text) ? finder.lastIndex : -1;
  };
}

function eachMatchingLine(text: string, pattern: ContentPattern, visit: Visit): void {
  if (pattern.multiline) {
    acrossLines(text, pattern, visit);
    return;
  }
  const { regex, finder, anchor, finderDecides, seesCarriageReturns } = pattern;
  const find = finder && finding(text, finder, anchor);
  for (let start = 0, end = 0; start < text.length; start = end + 1) {
    const within = find ? find(start) - 1 : start;
    if (within < 0) return;
    if (find) start = startOfLine(text, within);
    end = endOfLine(text, within);
    const from = pattern.seesLineAbove && start > 0 ? startOfLine(text, start - 1) : start;
    if ((finderDecides || regex.test(lineAt(text, from, end, seesCarriageReturns))) && !visit(start, end)) return;
  }
}

/** At most `width` characters, from a little before `at`. */
function excerpt(line: string, at: number, width: number): string {
  if (line.length <= width) return line;
  const start = Math.max(0, Math.min(at - Math.floor(width / 3), line.length - width));
  return `${start > 0 ? '…' : ''}${line.slice(start, start + width)}${start + width < line.length ? '…' : ''}`.toWellFormed();
}

export interface LineOptions {
  /** How many lines to describe. The rest are only counted. */
  described: number;
  /** Where counting may stop. */
  counted: number;
  /** Needs the file in one piece. */
  context: number;
  width: number;
}

/** For learning only whether a file matches. */
export const ANY_LINE: LineOptions = { described: 0, counted: 1, context: 0, width: 0 };

/** Collects the matching lines of one file, a piece at a time. */
export class LineCollector {
  readonly hits: LineHit[] = [];
  count = 0;
  private line = 1;

  constructor(
    private readonly pattern: ContentPattern,
    private readonly options: LineOptions,
  ) {}

  /** Returns whether more is wanted. */
  add(piece: string, firstLine: () => number): boolean {
    const { pattern, hits } = this;
    const { described, counted, context } = this.options;
    const text = pattern.multiline && !pattern.seesCarriageReturns ? piece.replaceAll('\r\n', '\n') : piece;
    let numberedTo = -1;
    // One line more is looked for, because it ends the context of the last.
    eachMatchingLine(text, pattern, (start, end, matchAt) => {
      if (this.count++ <= described && described > 0) {
        this.line = (numberedTo < 0 ? firstLine() : this.line) + lineBreaks(text, numberedTo, start);
        numberedTo = start;
        hits.at(-1)?.after?.splice(this.line - hits[hits.length - 1].line - 1);
        if (hits.length < described) hits.push(this.describe(text, start, end, matchAt));
      }
      return this.count < counted || (context > 0 && this.count <= described);
    });
    return this.count < counted;
  }

  private describe(text: string, start: number, end: number, matchAt: number | undefined): LineHit {
    const { context, width } = this.options;
    const { regex, seesCarriageReturns } = this.pattern;
    const at = matchAt ?? lineAt(text, start, end, seesCarriageReturns).search(regex);
    const hit = { line: this.line, column: at + 1, text: excerpt(lineAt(text, start, end), at, width) };
    if (context === 0) return hit;
    const before: string[] = [];
    const after: string[] = [];
    const room = Math.min(context, this.line - (this.hits.at(-1)?.line ?? 0) - 1);
    for (let to = start - 1; before.length < room; to = startOfLine(text, to) - 1) {
      before.unshift(excerpt(lineAt(text, startOfLine(text, to), to), 0, width));
    }
    for (let from = end + 1; after.length < context && from < text.length; from = endOfLine(text, from) + 1) {
      after.push(excerpt(lineAt(text, from, endOfLine(text, from)), 0, width));
    }
    return { ...hit, before, after };
  }
}
