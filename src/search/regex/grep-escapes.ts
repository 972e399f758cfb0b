/**
 * In grep and sed, `\|`, `\(`, `\+`, `\?`, `\{` and `\<` are operators. In JavaScript they are the signs themselves.
 * A pattern is refused only where grep's meaning is likely, and JavaScript's could find something else. Any other
 * pattern that was meant for grep finds nothing, and then gets a hint.
 */
import { UserError } from '../../base/errors.ts';
import { tokensOf } from './tokens.ts';

const AS_OPERATOR: Record<string, string> = { '\\<': '\\b', '\\>': '\\b' };
const AS_SIGN: Record<string, string> = { '\\<': '<', '\\>': '>' };
const GREP_ESCAPE = /^\\[|(){}+?<>]$/;
const LETTER = /^[\p{L}\p{N}_]$/u;
/** A token that matches only what is no part of a word. */
const SIGN = /^(?:[ !"#%&',/:;<=>@`~-]|\\[^\w|()<>])$/;
/** A token that matches any of several characters. */
const SET = /^(?:\[.+\]|\\[dsw]|\.)$/is;

/** The pattern on either side of one escape, as text and as the nearest token. */
interface Use {
  escaped: string;
  before: string;
  after: string;
  previous: string;
  next: string;
}

function usesOf(tokens: string[], escapes: RegExp): Use[] {
  const pattern = tokens.join('');
  let end = 0;
  return tokens.flatMap((escaped, at) => {
    end += escaped.length;
    if (!escapes.test(escaped)) return [];
    const start = end - escaped.length;
    const [before, after] = [pattern.slice(Math.max(0, start - 40), start), pattern.slice(end, end + 40)];
    return { escaped, before, after, previous: tokens[at - 1] ?? '', next: tokens[at + 1] ?? '' };
  });
}

/** One use that can only be the sign shows how the author means them all. */
function mayAllBeOperators(uses: Use[], isSign: (use: Use) => boolean): boolean {
  return uses.length > 0 && !uses.some(isSign);
}

/** No word begins in `List\<`, or ends in `=\>`. */
function mayMarkWords(tokens: string[]): boolean {
  return mayAllBeOperators(usesOf(tokens, /^\\[<>]$/), ({ escaped, previous, next }) =>
    escaped === '\\<' ? LETTER.test(previous) || SIGN.test(next) : SIGN.test(previous) || LETTER.test(next),
  );
}

/** Nobody wants an empty alternative, as in `a \|\| b`, pads both, as in `string \| null`, or splits the quotes of `"\|"`. */
function mayAlternate(tokens: string[]): boolean {
  if (tokens.some((token, at) => token === '|' && tokens[at - 1] !== '|' && tokens[at + 1] !== '|')) return false;
  return mayAllBeOperators(
    usesOf(tokens, /^\\\|$/),
    ({ before, after, previous, next }) =>
      /^(\^|\\\||)$/.test(previous) ||
      /^([$*+?]|)$/.test(next) ||
      before.endsWith('operator') ||
      (/^["']$/.test(next) && previous === next && before.split(next).length === 2) ||
      (/( |\\s)[*+?]?$/.test(before) && /^( |\\s|=)/.test(after)),
  );
}

/** `[0-9]\+` and `\w\{3\}` repeat a set. `\w\+\+`, `\w\+=` and `\s\+\s` are code. */
function mayRepeat(tokens: string[]): boolean {
  return usesOf(tokens, /^\\[+{]$/).some(({ escaped, after, previous, next }) => {
    if (!SET.test(previous)) return false;
    return escaped === '\\{' ? /^(\d+,?\d*|,\d+)\\\}/.test(after) : ![previous, '\\+', '=', '*'].includes(next);
  });
}

/** A group does something only if it is repeated or referred to. `\(*a\)*` has parentheses that may be missing. */
function mayGroup(tokens: string[]): boolean {
  const isUsed =
    usesOf(tokens, /^\\\)$/).some(({ next }) => next === '*') || tokens.some((one) => /^\\[1-9]$/.test(one));
  return isUsed && mayAllBeOperators(usesOf(tokens, /^\\\($/), ({ next }) => next === '*' || next === '\\)');
}

/** In grep's basic syntax these are plain signs, so whoever uses them as operators does not write in it. */
function hasBareOperator(tokens: string[]): boolean {
  return tokens.some((token) => /^[(+?]$/.test(token));
}

function rewritten(tokens: string[], change: (escaped: string) => string): string {
  return tokens.map((token) => (GREP_ESCAPE.test(token) ? change(token) : token)).join('');
}

function asInGrep(tokens: string[]): string {
  const signs = tokens.map((token) => (/^[(){}+?]$/.test(token) ? `[${token}]` : token));
  return rewritten(signs, (escaped) => AS_OPERATOR[escaped] ?? escaped[1]);
}

/** Refuses a pattern that a user of grep may well mean otherwise, and gives a spelling for each meaning. */
export function refuseGrepEscapes(tokens: string[]): void {
  if (!tokens.some((token) => GREP_ESCAPE.test(token))) return;
  // grep's basic syntax has no `(?`.
  const mayBeBasic =
    !tokens.includes('(?') &&
    (mayAlternate(tokens) || (!hasBareOperator(tokens) && (mayRepeat(tokens) || mayGroup(tokens))));
  if (!mayBeBasic && !mayMarkWords(tokens)) return;
  const asOperators = mayBeBasic ? asInGrep(tokens) : rewritten(tokens, (escaped) => AS_OPERATOR[escaped] ?? escaped);
  const asSigns = rewritten(tokens, (escaped) => AS_SIGN[escaped] ?? `[${escaped[1]}]`);
  throw new UserError(
    `This regular expression means one thing in grep and another in JavaScript's dialect. For grep's meaning, write ${asOperators} and to match the signs themselves, write ${asSigns}`,
  );
}

/** What to say if a pattern that was accepted finds nothing, and grep would have read it otherwise. */
export function grepEscapesHint(pattern: string): string | undefined {
  const escaped = tokensOf(pattern).find((token) => GREP_ESCAPE.test(token));
  return (
    escaped && `${escaped} matched the sign "${escaped[1]}" itself, as in JavaScript. It is no operator, as in grep.`
  );
}
