/**
 * In grep and sed, `\|`, `\(`, `\+`, `\?`, `\{` and `\<` are operators. In JavaScript they are the signs themselves.
 * This tells from the rest of a pattern whether it can only be meant in JavaScript's way.
 */
import { UserError } from '../../base/errors.ts';
import { tokensOf } from './tokens.ts';

const AS_OPERATOR: Record<string, string> = { '\\<': '\\b', '\\>': '\\b' };
const AS_SIGN: Record<string, string> = { '\\<': '<', '\\>': '>' };
const GREP_ESCAPE = /^\\[|(){}+?<>]$/;
const LETTER = /^[\p{L}\p{N}_]$/u;
/** A token that matches only what is no part of a word. */
const SIGN = /^(?:[ !"#%&',/:;<=>@`~-]|\\[^\w|()<>])$/;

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

/** Nobody wants an empty alternative, as in `a \|\| b`, or pads both alternatives, as in `string \| null`. */
function mayAlternate(tokens: string[]): boolean {
  if (tokens.some((token, at) => token === '|' && tokens[at - 1] !== '|' && tokens[at + 1] !== '|')) return false;
  return mayAllBeOperators(
    usesOf(tokens, /^\\\|$/),
    ({ before, after, previous, next }) =>
      /^(\^|\\\||)$/.test(previous) ||
      /^([$*+?]|)$/.test(next) ||
      before.endsWith('operator') ||
      (/( |\\s)[*+?]?$/.test(before) && /^( |\\s|=)/.test(after)),
  );
}

/** `i\+\+`, `a \+ b`, `name\?:` and `a\?\.b` are code, and `[0-9]\+` and `colou\?r` may be repeats. */
function mayRepeat(tokens: string[]): boolean {
  if (tokens.some((token) => token === '+' || token === '?')) return false;
  const isSign = ({ escaped, before, after, previous, next }: Use): boolean => {
    if (/^([(|^*]|\\[+?(b]|)$/.test(previous) || /^(\\[+?]|\*)$/.test(next) || before.endsWith('operator')) return true;
    if (previous === ' ') return next === ' ' || next === '=';
    const isCode = escaped === '\\+' ? /^=/ : /^(:(?!\\?\/)|\\?\.(?!\*)|>| |\\\)|\w+=)/;
    return (LETTER.test(previous) || SIGN.test(previous)) && isCode.test(after);
  };
  const isCount = ({ previous, after }: Use): boolean =>
    /^(\d+,?\d*|,\d+)\\\}/.test(after) && !/^(\\\$|["'`(|^ ]|)$/.test(previous);
  return mayAllBeOperators(usesOf(tokens, /^\\[+?]$/), isSign) || usesOf(tokens, /^\\\{$/).some(isCount);
}

/** `f\(x\)` and `if \(a\)` are code. A pair that is repeated, referred to, or comes first may be a group. */
function mayGroup(tokens: string[]): boolean {
  const [opening, closing] = [usesOf(tokens, /^\\\($/), usesOf(tokens, /^\\\)$/)];
  const isPaired = opening.length === closing.length && tokens.indexOf('\\(') < tokens.indexOf('\\)');
  if (!isPaired || tokens.some((token) => /^([(|+?]|\\d)$/.test(token))) return false;
  if (opening.some(({ next }) => next === '\\)')) return false;
  if (closing.some(({ next }) => next === '*') || tokens.some((token) => /^\\[1-9]$/.test(token))) return true;
  if (closing.some(({ after }) => /^ ?(=>|\\?\{|;)/.test(after))) return false;
  return /^(\^|\.\*)*\\\(/.test(tokens.join(''));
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
  const mayBeBasic = !tokens.includes('(?') && (mayAlternate(tokens) || mayRepeat(tokens) || mayGroup(tokens));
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
