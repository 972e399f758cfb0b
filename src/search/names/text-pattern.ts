import { UserError } from '../../base/errors.ts';
import { escapeRegExp, wildcardSource } from '../../base/glob.ts';
import { fold } from '../fold.ts';
import type { Literal } from './literal-scan.ts';

const MAX_LENGTH = 4096;

export interface MatchOptions {
  caseSensitive?: boolean;
  diacritics?: boolean;
  /** `*`, `**` and `?` are wildcards, and the pattern must cover the whole text. */
  wildcards?: boolean;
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

function literalsOf(folded: string, { wildcards, atStart = false, atEnd = false }: MatchOptions): Literal[] {
  if (!wildcards) return folded === '' ? [] : [{ text: folded, atStart, atEnd }];
  return [...folded.matchAll(/[^*?]+/g)].map(({ 0: text, index }) => ({
    text,
    atStart: index === 0,
    atEnd: index + text.length === folded.length,
  }));
}

export function textPattern(text: string, options: MatchOptions): TextPattern {
  const { caseSensitive, diacritics, wildcards, wordStart, wordEnd, ignorePunctuation, ignoreSpace } = options;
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
    return new RegExp(wildcards ? wildcardSource(prepare(text)) : before + escapeRegExp(prepare(text)) + after, 'u');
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
    literalsDecide: isExact && isSimple,
  };
}
