/**
 * The one measure of a reply. Clients count tokens, so a size is in characters of ordinary code, and text that takes
 * more tokens for its length counts for more.
 */

/** At most 24,000 tokens, where clients allow 25,000. */
export const REPLY_LIMIT = 40_000;
const TOKENS_PER_UNIT = 0.6;

export interface ReplyLimits {
  /** The size that a reply may have. */
  replyLimit: number;
  /** Whether the typed data is sent too. Some clients give the model both it and the text, so both count. */
  sendsData?: boolean;
}

interface Sized {
  text: string;
  data: object;
}

const isLower = (code: number): boolean => code >= 97 && code <= 122;
const isUpper = (code: number): boolean => code >= 65 && code <= 90;

/** No tokenizer makes more than a token of a byte. Only blanks and the insides of words are sure to take less. */
function tokensOf(code: number, previous: number): number {
  if (code >= 0x80) return code < 0x800 || (code >= 0xd800 && code < 0xe000) ? 2 : 3;
  if (isLower(code)) return isLower(previous) || previous === 32 ? 0.55 : 1;
  if (isUpper(code)) return isUpper(previous) ? 0.65 : 1;
  if (code === 32) return previous === 32 ? 0.1 : 0.6;
  return 1;
}

export function sizeOf(text: string): number {
  let tokens = 0;
  for (let at = 0, previous = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    tokens += tokensOf(code, previous);
    previous = code;
  }
  return Math.max(text.length, Math.ceil(tokens / TOKENS_PER_UNIT));
}

/** The room that a text takes if it is both in the reply's text and in its data. */
export function costOf(text: string, { sendsData }: ReplyLimits): number {
  return sizeOf(text) + (sendsData ? sizeOf(JSON.stringify(text)) : 0);
}

export function fits({ text, data }: Sized, { replyLimit, sendsData }: ReplyLimits): boolean {
  if (!Number.isFinite(replyLimit)) return true;
  return text.length <= replyLimit && sizeOf(text) + (sendsData ? sizeOf(JSON.stringify(data)) : 0) <= replyLimit;
}

/** The largest count up to `most` that passes, or else `least`. */
export function largest(least: number, most: number, passes: (count: number) => boolean): number {
  if (most <= least || passes(most)) return most;
  let [good, bad] = [least, most];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (passes(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

/** The reply with as much as fits, out of `most` rows or characters. It has at least one, so that paging moves on. */
export function fullest<Reply extends Sized>(
  most: number,
  limits: ReplyLimits,
  build: (count: number) => Reply,
): Reply {
  const whole = build(most);
  return fits(whole, limits) ? whole : build(largest(1, most, (count) => fits(build(count), limits)));
}

/** The first `length` units of a text, or one more so as not to split a surrogate pair. */
export function startOf(text: string, length: number): string {
  return text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length + 1 : length);
}

export function shortened(text: string, size: number): string {
  const passes = (length: number): boolean => sizeOf(startOf(text, length)) < size;
  return text.length <= size && sizeOf(text) <= size ? text : `${startOf(text, largest(0, size, passes))}…`;
}

/** The start and the end, which is where a failure or the next page is told. */
export function withoutMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(text.length - half)}`.toWellFormed();
}
