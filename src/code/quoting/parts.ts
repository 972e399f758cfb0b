/** Finds the parts of a server's message that it may have taken from some file. */

import { COMPILER_WORDS } from './compiler-words.ts';

export const WORD = /[\p{L}\p{N}\p{M}_]+/gu;
/** Words that signs join, as in a key or an address, stand or fall together. */
const TERM = `${WORD.source}(?:[-+=@/.$%!#~^]+${WORD.source})*`;

export interface Part {
  start: number;
  end: number;
  /** For a string literal, what is between its quotes. */
  literal?: string;
  /** Otherwise, those of its words that are not the compiler's own. */
  words: string[];
}

/** Where the server's own sentence may have given way to free text: at a colon, a literal or a stray quote. */
function endOfProse(message: string, mark: string): number {
  const prose = new RegExp(String.raw`^(?:\b'\b|(?!\bdeprecated\b)[^'":\x60]|${mark}[^'"\x60]*${mark}(?!\w))*`);
  return prose.exec(message)?.[0].length ?? 0;
}

/** `mark` is the quote in which the server puts all that it cites. Without one, any word may come from a file. */
export function citedParts(message: string, mark: string | undefined): Part[] {
  // Where double quotes cite, single ones make a literal, but for an apostrophe. `b` begins bytes.
  const quotes = mark === '"' ? "(?<![ac-z])'" : '["`]';
  // A long literal is cut short, and then has no closing quote. After a colon, any quote holds free text.
  const literal = String.raw`(${quotes}|(?<=: )['"])((?:\\.|(?!\1).)*)\1?`;
  const proseEnd = mark ? endOfProse(message, mark) : 0;
  const parts: Part[] = [];
  let isQuoted = false;
  for (const match of message.matchAll(new RegExp(String.raw`${literal}|(${TERM})(?:'[st]\b)?|['"]`, 'gsu'))) {
    const { 0: whole, 2: contents, 3: term, index: start } = match;
    const end = start + whole.length;
    if (whole === mark) isQuoted = !isQuoted;
    else if (contents !== undefined) parts.push({ start, end, literal: contents, words: [] });
    if (term === undefined) continue;
    const isOption = message.endsWith(' --', start);
    const isOwn = (word: string): boolean =>
      COMPILER_WORDS.has(word.toLowerCase()) ||
      (!isQuoted && (/^\d\d?$/.test(term) || (end <= proseEnd && (isOption || /^[A-Z]?[a-z]+$/.test(word)))));
    parts.push({ start, end, words: (term.match(WORD) ?? []).filter((word) => !isOwn(word)) });
  }
  return parts;
}
