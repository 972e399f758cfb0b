/** Keeps a wrong guess, or text that was taken for binary, from hiding a match. */
import { appendedText, encodingsDespiteNuls } from '../../base/binary.ts';
import { decodeAs, GUESSED, linesBeyondAscii } from '../../base/encoding.ts';
import { ANY_LINE, LineCollector } from './lines.ts';
import type { ContentPattern } from './pattern.ts';

const CODE_PAGES = [1250, 1251, 1253, 1254, 1255, 1256, 1257, 874].map((number) => `windows-${number}`);
const LEGACY = ['utf-8', ...GUESSED, ...CODE_PAGES, 'koi8-r'];

function matches(pattern: ContentPattern, text: string): boolean {
  const collector = new LineCollector(pattern, ANY_LINE);
  collector.add(text, () => 1);
  return collector.count > 0;
}

function firstMatching(pattern: ContentPattern, bytes: Buffer, encodings: string[]): string | undefined {
  return encodings.find((encoding) => matches(pattern, decodeAs(encoding, bytes)));
}

/** Why a file that counts as binary should not be passed over in silence. */
export function missedInBinary(pattern: ContentPattern, path: string, bytes: Buffer): string | undefined {
  const encoding = firstMatching(pattern, bytes, encodingsDespiteNuls(path, bytes));
  return encoding && `it counts as binary for its NUL bytes, but matches when read as ${encoding}`;
}

/** The same for a file of guessed encoding in which nothing matched. */
export function missedByGuess(pattern: ContentPattern, path: string, bytes: Buffer): string | undefined {
  const encoding =
    firstMatching(pattern, pattern.multiline || !pattern.isBeyondAscii ? bytes : linesBeyondAscii(bytes), LEGACY) ??
    firstMatching(pattern, bytes, encodingsDespiteNuls(path, bytes));
  return encoding && `its encoding is a guess, and it matches when read as ${encoding} instead`;
}

export function missedInAppended(pattern: ContentPattern, bytes: Buffer): string | undefined {
  const text = appendedText(bytes);
  return text && matches(pattern, text)
    ? 'it mixes UTF-16 and ASCII, and a part of it matches when read as the other'
    : undefined;
}
