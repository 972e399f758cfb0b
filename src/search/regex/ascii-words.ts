/** In JavaScript, `\w` and `\b` know only ASCII. In grep and ripgrep they know every letter. */

/** Scripts without case put no space around a name in ASCII, so there the word does end. */
const MIXED_PAIR = /^(?:\w(?![\0-\x7f])[\p{LC}\p{M}]|(?![\0-\x7f])[\p{LC}\p{M}]\w)$/u;

export const ASCII_WORDS_ADVICE =
  '\\w and \\b know only ASCII. For all letters, write [\\p{L}\\p{N}_], and for the edges of a word, (?<![\\p{L}\\p{N}_]) and (?![\\p{L}\\p{N}_]).';

export function usesAsciiWords(pattern: string): boolean {
  return [...pattern.matchAll(/\\(.)/gs)].some(([, letter]) => letter === 'w' || letter === 'b');
}

/** Beside a letter beyond ASCII, `\b` matches only inside a word, so even an answer with hits may be wrong. */
export function asciiWordsHint(pattern: string, hasHits: boolean): string | undefined {
  const isAtOtherLetter = /\\b\(*(?![\0-\x7f])\p{L}|(?![\0-\x7f])[\p{L}\p{M}]\)*\\b/u.test(pattern);
  if (isAtOtherLetter) return ASCII_WORDS_ADVICE;
  return !hasHits && usesAsciiWords(pattern) ? '\\w and \\b know only ASCII; \\p{L} is any letter.' : undefined;
}

/** Whether this offset lies inside a word, where `\b` takes it for an edge. */
export function isFalseEdge(text: string, at: number): boolean {
  return MIXED_PAIR.test(text.slice(Math.max(at - 1, 0), at + 1));
}
