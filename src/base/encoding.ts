/** The one way from a file's bytes to its text, and back. jschardet names the encoding, and iconv-lite converts. */
import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type * as Library from './encoding-library.ts';

export const WESTERN = 'windows-1252';
export const EAST_ASIAN = ['gb18030', 'cp932', 'cp949', 'big5', 'euc-jp'];
/** With more single-byte code pages to choose from, the detector gets short Western texts wrong. */
export const GUESSED = [WESTERN, ...EAST_ASIAN];

const MARKS = Object.entries({
  'utf-8': [0xef, 0xbb, 0xbf],
  'utf-32le': [0xff, 0xfe, 0, 0],
  'utf-32be': [0, 0, 0xfe, 0xff],
  'utf-16le': [0xff, 0xfe],
  'utf-16be': [0xfe, 0xff],
});
/** The detector's statistics read no further. */
const SAMPLE_BYTES = 16_384;

export interface Decoded {
  /** Without the byte order mark. */
  text: string;
  encoding: string;
  /** From 0 to 1, where the encoding is a guess. */
  confidence?: number;
}

let loaded: typeof Library | undefined;

function library(): typeof Library {
  loaded ??= createRequire(import.meta.url)('#encodings') as typeof Library;
  return loaded;
}

/** The encoding that a byte order mark names. */
export function markOf(bytes: Uint8Array): string | undefined {
  return MARKS.find(([, mark]) => mark.every((byte, at) => bytes[at] === byte))?.[0];
}

/** Whether even ASCII has other bytes in this encoding. */
export function isWide(encoding: string): boolean {
  return /^utf-(16|32)/.test(encoding);
}

/** The lines that tell encodings apart. Among the ASCII of a program, a detector overlooks them. */
export function linesBeyondAscii(bytes: Buffer, maxBytes = bytes.length): Buffer {
  const text = bytes.toString('latin1');
  const high = /[\x80-\xff]/g;
  let lines = '';
  while (lines.length < maxBytes && high.test(text)) {
    const start = Math.max(text.lastIndexOf('\n', high.lastIndex - 1) + 1, high.lastIndex - maxBytes);
    high.lastIndex = text.indexOf('\n', high.lastIndex) + 1 || text.length;
    lines += text.slice(start, high.lastIndex);
  }
  return Buffer.from(lines, 'latin1');
}

/** A mark is believed, and is only a guess if the bytes after it do not bear it out. */
function decodeMarked(encoding: string, bytes: Buffer): Decoded {
  const text = decodeAs(encoding, bytes);
  const isValid = text.isWellFormed() && encodeAs(encoding, `\ufeff${text}`).equals(bytes);
  return isValid ? { text, encoding } : { text, encoding, confidence: 0 };
}

export function decode(bytes: Buffer): Decoded {
  const marked = markOf(bytes);
  // Nearly all files end here, without the tenth of a second that the detector takes to load.
  if (isUtf8(bytes)) return { text: bytes.toString('utf8', marked ? 3 : 0), encoding: 'utf-8' };
  // The detector would not say which byte order a mark names, and an edit must keep it.
  if (marked) return decodeMarked(marked, bytes);
  const guess = library().detect(linesBeyondAscii(bytes, SAMPLE_BYTES), { detectEncodings: GUESSED });
  // The detector names none for what it takes to be binary. In Windows-1252 any bytes can be written back.
  const encoding = guess.encoding?.toLowerCase() ?? WESTERN;
  return { text: decodeAs(encoding, bytes), encoding, confidence: guess.encoding ? guess.confidence : 0 };
}

export function decodeText(bytes: Uint8Array): string {
  return decode(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)).text;
}

/** What is not valid in the encoding becomes U+FFFD. */
export function decodeAs(encoding: string, bytes: Uint8Array): string {
  return library().decode(bytes, encoding);
}

/** What the encoding cannot hold becomes `?`. */
export function encodeAs(encoding: string, text: string): Buffer {
  return encoding === 'utf-8' ? Buffer.from(text) : library().encode(text, encoding);
}
