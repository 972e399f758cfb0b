/** What else a file of guessed encoding may be. This never changes its text: it is for warnings and refusals. */
import { type Decoded, decodeAs, EAST_ASIAN, GUESSED, markOf, WESTERN } from './encoding.ts';

/** jschardet's own bound for a result worth reporting. */
const SURE = 0.2;
const CYRILLIC = 'windows-1251';
const RUNS = /[^\0-\x7f]+/g;
/** How Western text leaves ASCII: one accent or sign alone, two accents in a word, or an apostrophe. */
const WESTERN_RUNS = /(?<![^\0-\x7f])(?:[€\xa0-\xff]|(?<=[a-z])(?:[À-ÿ]{2}|[’œ])|[À-ÿ]{2}(?=[a-z]))(?![^\0-\x7f])/gi;

function invalidIn(text: string): number {
  return text.split('\ufffd').length - 1;
}

function firstInvalidLine(text: string): number {
  return text.toWellFormed().split('\ufffd', 1)[0].split('\n').length;
}

function isMostlyUtf8(bytes: Buffer): boolean {
  const beyondAscii = bytes.toString().match(RUNS)?.join('') ?? '';
  return invalidIn(beyondAscii) * 2 <= [...beyondAscii].length;
}

function candidatesFor({ text, encoding, confidence = 1 }: Decoded): string[] {
  if (encoding !== WESTERN)
    return confidence < SURE ? [...GUESSED, CYRILLIC].filter((other) => other !== encoding) : [];
  // The detector is never sure of Windows-1252, since so many code pages are like it.
  const unusual = text.replace(WESTERN_RUNS, '');
  return [...(unusual.search(RUNS) < 0 ? [] : EAST_ASIAN), ...(/[À-ÿ]{4}/.test(unusual) ? [CYRILLIC] : [])];
}

/** The other encodings that fit the bytes about as well as the guessed one. */
export function rivalsOf(bytes: Buffer, decoded: Decoded): string[] {
  if (decoded.confidence === undefined) return [];
  const valid = candidatesFor(decoded).filter((encoding) => invalidIn(decodeAs(encoding, bytes)) === 0);
  return isMostlyUtf8(bytes) ? ['utf-8', ...valid] : valid;
}

/** Whether, read in this encoding, `after` has characters beyond ASCII that `before` lacks, as when one is split. */
export function garbles(encoding: string, before: Buffer, after: Buffer): boolean {
  const [old, now] = [before, after].map((bytes) => decodeAs(encoding, bytes));
  const known = new Set(old.match(RUNS));
  return invalidIn(now) > invalidIn(old) || (now.match(RUNS) ?? []).some((run) => !known.has(run));
}

/** Sentences for a reply, unless the encoding is certain. `name` is what the reply calls the file. */
export function doubtAbout(name: string, bytes: Buffer, decoded: Decoded): string | undefined {
  if (decoded.confidence === undefined) return undefined;
  if (markOf(bytes))
    return `${name} is not valid ${decoded.encoding}, which its byte order mark names, so its encoding is a guess. The first invalid bytes are on line ${firstInvalidLine(decoded.text)}.`;
  const guess = `${name} is not valid UTF-8, so its encoding is a guess: ${decoded.encoding}.`;
  const rivals = rivalsOf(bytes, decoded);
  if (rivals[0] !== 'utf-8') return rivals.length > 0 ? `${guess} It may also be ${rivals.join(' or ')}.` : guess;
  return `${guess} It may be UTF-8 with stray bytes, the first on line ${firstInvalidLine(bytes.toString())}.`;
}
