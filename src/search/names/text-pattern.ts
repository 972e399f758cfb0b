import { UserError } from '../../base/errors.ts';
import { escapeRegExp, wildcardSource } from '../../base/glob.ts';
import { fold } from '../fold.ts';
import type { Literal } from './literal-scan.ts';

const MAX_LENGTH = 4096;
/** Unicode sets these aside for a program's own use, so they can stand for sets while a term is split and folded. */
const SET_MARKS = /[\ufdd0-\ufdef]/g;
export const MAX_SETS = 32;

export function setMark(index: number): string {
  return String.fromCharCode(0xfdd0 + index);
}

export interface MatchOptions {
  caseSensitive?: boolean;
  diacritics?: boolean;
  /** `*`, `**` and `?` are wildcards, and the pattern must cover the whole text. */
  wildcards?: boolean;
  /** What stood in each pair of brackets, such as `a-z`. The text has `setMark(index)` in its place. */
  sets?: string[];
  atStart?: boolean;
  atEnd?: boolean;
  wordStart?: boolean;
  wordEnd?: boolean;
  ignorePunctuation?: boolean;
  ignoreSpace?: boolean;
}

export interface TextPattern {
  test(text: string): boolean;
  /** What every match has, once folded. */
  literals: Literal[];
  /** Whether an ASCII text that has the literals needs no further test. */
  literalsDecide: boolean;
}

export function hasWildcards(text: string): boolean {
  return /[*?]/.test(text);
}

function classOf(set: string): string {
  const [, negation, members] = /^([!^](?=.))?(.*)$/s.exec(set) as RegExpExecArray;
  const source = members.replace(/(.)-(.)|./gsu, (member, low?: string, high = '') =>
    low && low <= high ? `${escapeMember(low)}-${escapeMember(high)}` : [...member].map(escapeMember).join(''),
  );
  return negation ? `[^/${source}]` : `[${source}]`;
}

function escapeMember(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

function literalsOf(folded: string, { wildcards, atStart = false, atEnd = false }: MatchOptions): Literal[] {
  return [...folded.matchAll(wildcards ? /[^*?\ufdd0-\ufdef]+/g : /[^\ufdd0-\ufdef]+/g)].map(({ 0: text, index }) => ({
    text,
    atStart: (wildcards || atStart) && index === 0,
    atEnd: (wildcards || atEnd) && index + text.length === folded.length,
  }));
}

export function textPattern(text: string, options: MatchOptions): TextPattern {
  const { caseSensitive, diacritics, wildcards, wordStart, wordEnd, ignorePunctuation, ignoreSpace, sets } = options;
  if (text.length > MAX_LENGTH)
    throw new UserError(`A term cannot be longer than ${MAX_LENGTH} characters; no path is.`);
  const classes = (ignorePunctuation ? '\\p{P}\\p{S}' : '') + (ignoreSpace ? '\\s' : '');
  const skipped = classes ? new RegExp(`(?![/${wildcards ? '*?' : ''}])[${classes}]`, 'gu') : undefined;
  const prepare = (raw: string): string => fold(skipped ? raw.replace(skipped, '') : raw, caseSensitive, diacritics);

  // Compiled on first use: most patterns are decided by their literals.
  let regex: RegExp | undefined;
  const compile = (): RegExp => {
    const before = options.atStart ? '^' : wordStart ? '(?<![\\p{L}\\p{N}])' : '';
    const after = options.atEnd ? '$' : wordEnd ? '(?![\\p{L}\\p{N}])' : '';
    const source = wildcards ? wildcardSource(prepare(text)) : before + escapeRegExp(prepare(text)) + after;
    const classes = new Map(sets?.map((set, at) => [setMark(at), classOf(fold(set, caseSensitive, diacritics))]));
    return new RegExp(
      source.replace(SET_MARKS, (mark) => classes.get(mark) ?? mark),
      'u',
    );
  };
  const folded = fold(text);
  const isExact = !caseSensitive && !(diacritics && folded !== text.toLowerCase()) && !skipped;
  const isSimple = wildcards ? /^\**[^*?]+\**$|^\*+$/.test(folded) : folded !== '' && !wordStart && !wordEnd;
  return {
    test(subject) {
      regex ??= compile();
      return regex.test(prepare(subject));
    },
    literals: skipped ? [] : literalsOf(folded, options),
    literalsDecide: isExact && isSimple && text.search(SET_MARKS) < 0,
  };
}
