import { UserError } from '../../base/errors.ts';

/** From `from`, up to but without `below`. */
export interface Span {
  from: number;
  below: number;
}

export type Range = ({ kind: 'between' | 'outside' } & Span) | { kind: 'unknown' };

/** What a value denotes. `loose` is what it means with no operator, where that is more. */
export interface Quantity extends Span {
  loose?: Span;
}

/** NaN stands for a value that is not known. */
export function rangeHolds(range: Range, value: number): boolean {
  if (range.kind === 'unknown') return Number.isNaN(value);
  return range.kind === 'between'
    ? value >= range.from && value < range.below
    : value < range.from || value >= range.below;
}

export function between(from: number, below: number): Range {
  return { kind: 'between', from, below };
}

/** Reads `v`, `=v`, `!=v`, `<v`, `<=v`, `>v`, `>=v`, `a..b`, `a-b`, `..b`, `a..` and `unknown`. */
export function parseRange(text: string, read: (value: string) => Quantity | undefined, expected: string): Range {
  const [, operator, body] = /^(<=|>=|!=|==?|<|>|)(.*)$/s.exec(text.trim().toLowerCase()) as RegExpExecArray;
  if (body === 'unknown' && !/[<>!]/.test(operator)) return { kind: 'unknown' };
  const value = read(body.trim());
  if (value) {
    if (operator === '') return { kind: 'between', ...(value.loose ?? value) };
    if (operator === '!=') return { kind: 'outside', from: value.from, below: value.below };
    if (operator[0] === '<') return between(Number.NEGATIVE_INFINITY, operator === '<' ? value.from : value.below);
    if (operator[0] === '>') return between(operator === '>' ? value.below : value.from, Number.POSITIVE_INFINITY);
    return between(value.from, value.below);
  }
  // A hyphen may belong to a date, so each is tried as the one that parts the ends.
  const marks = operator === '' && body.length < 100 ? body.matchAll(body.includes('..') ? /\.\./g : /-/g) : [];
  for (const { 0: mark, index } of marks) {
    const [left, right] = [body.slice(0, index).trim(), body.slice(index + mark.length).trim()];
    const mayBeOpen = mark === '..' && left + right !== '';
    const from = left === '' && mayBeOpen ? Number.NEGATIVE_INFINITY : read(left)?.from;
    const below = right === '' && mayBeOpen ? Number.POSITIVE_INFINITY : read(right)?.below;
    if (from === undefined || below === undefined) continue;
    if (from >= below) throw new UserError(`The range "${body}" ends before it begins.`);
    return between(from, below);
  }
  throw new UserError(`${body === '' ? 'A value is missing' : `Cannot read "${body}"`}. Expected ${expected}.`);
}

export function parseCount(text: string): Range {
  const read = (value: string): Quantity | undefined =>
    /^\d+$/.test(value) ? { from: Number(value), below: Number(value) + 1 } : undefined;
  return parseRange(text, read, 'a whole number, such as 3, >3 or 2..5');
}

const KB = 1024;
const MB = KB * KB;
const SIZE_NAMES = ['empty', 'tiny', 'small', 'medium', 'large', 'huge', 'gigantic'];
/** The largest size of each name, after a start. */
const SIZE_LIMITS = [-1, 0, 10 * KB, 100 * KB, MB, 16 * MB, 128 * MB, Number.POSITIVE_INFINITY];

function readSize(value: string): Quantity | undefined {
  const named = SIZE_NAMES.indexOf(value);
  if (named >= 0) return { from: SIZE_LIMITS[named] + 1, below: SIZE_LIMITS[named + 1] + 1 };
  const match = /^(\d+(?:\.(\d+))?) ?(?:([kmgt])(?:i?b)?|b)?$/.exec(value);
  if (!match) return undefined;
  const unit = match[3] ? KB ** ('kmgt'.indexOf(match[3]) + 1) : 1;
  const bytes = Number(match[1]) * unit;
  // `2mb` alone is anything that would be shown as 2 MB.
  const step = unit / 10 ** (match[2]?.length ?? 0);
  return { from: Math.ceil(bytes), below: Math.floor(bytes) + 1, loose: { from: bytes, below: bytes + step } };
}

export function parseSize(text: string): Range {
  return parseRange(text, readSize, `a size, such as >1mb, 10kb..2mb or ${SIZE_NAMES.join(', ')}`);
}
