/**
 * A file's signature has one bit set for each run of four bytes in its text, case aside. It is a power of two in
 * length, chosen so that few bits are set; a text that needs a bit that is not set cannot be in the file.
 */
import { isAscii } from 'node:buffer';
import { fstatSync } from 'node:fs';
import { Bitset } from '../../base/bitset.ts';
import { decodeText } from '../../base/text.ts';
import type { Task } from '../../base/workers.ts';
import { contentKey } from '../../tree/stamps.ts';
import { readPieces, withFile } from './pieces.ts';

export const MIN_WORDS = 2 ** 3;
export const MAX_WORDS = 2 ** 13;
const MAX_INDEXED_BYTES = 64 * 2 ** 20;
/** Makes ASCII letters lower case. It also merges some signs, which does no harm. */
const CASE_BITS = 0x20202020;

function bitOf(gram: number): number {
  const mixed = Math.imul(gram | CASE_BITS, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

/** Gives the same for all letters that a regular expression takes as equal but for case. */
export function withoutCase(text: string): string {
  return text.replace(/[^\0-\x7f]+/g, (run) => run.toLowerCase().toUpperCase());
}

/** The bits that a file must have to hold this text, before they are cut to a signature's length. */
export function bitsOf(text: string): number[] {
  // A line break may be CRLF in the file, and a lone surrogate half of a pair.
  const parts = withoutCase(text).split(/[\r\n\ud800-\udfff]/u);
  const bits = parts.flatMap((part) => {
    const bytes = Buffer.from(part);
    return Array.from({ length: bytes.length - 3 }, (_, at) => bitOf(bytes.readInt32LE(at)));
  });
  return [...new Set(bits)];
}

function addGrams(bytes: Buffer, words: Int32Array): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const mask = words.length - 1;
  for (let at = 0, last = bytes.length - 4; at <= last; at++) {
    const bit = bitOf(view.getInt32(at, true));
    words[(bit >>> 5) & mask] |= 1 << bit;
  }
}

/** Halves it while few bits are set. A large file may have fewer, since it costs more to read in vain. */
function shrunk(words: Int32Array, bytes: number): Int32Array {
  const maxShare = bytes > 2 ** 19 ? 0.08 : bytes > 2 ** 16 ? 0.16 : 0.22;
  let signature = words;
  while (signature.length > MIN_WORDS && new Bitset(signature).count() < signature.length * 32 * maxShare) {
    const half = signature.length / 2;
    signature = new Bitset(signature.subarray(0, half)).or(new Bitset(signature.subarray(half))).words;
  }
  return signature;
}

export interface Signed {
  /** See `contentKey`. */
  key: number;
  words: Int32Array;
}

/** For a file that the index cannot speak for, and that every search must read. */
export const ANYTHING: Signed = { key: 0, words: new Int32Array(MIN_WORDS).fill(-1) };

const scratch = new Int32Array(MAX_WORDS);
let packed: Int32Array = new Int32Array(0);

function sign(descriptor: number): Signed {
  const statAt = Date.now();
  const stats = fstatSync(descriptor);
  // A write through another name raises no event for this one.
  if (!stats.isFile() || stats.nlink > 1) return ANYTHING;
  const length = 2 ** Math.ceil(Math.log2(stats.size / 8 + 1));
  const words = scratch.subarray(0, Math.min(Math.max(length, MIN_WORDS), MAX_WORDS)).fill(0);
  let isFirst = true;
  readPieces(descriptor, { maxBytes: MAX_INDEXED_BYTES }, (bytes) => {
    addGrams(isAscii(bytes) ? bytes : Buffer.from(withoutCase(isFirst ? decodeText(bytes) : bytes.toString())), words);
    isFirst = false;
    return true;
  });
  return { key: contentKey(stats, statAt), words: shrunk(words, stats.size) };
}

/** Takes paths with NUL between them. The signatures come back to back. */
export const signTask: Task<string, { keys: number[]; lengths: number[]; words: Int32Array }> = {
  name: 'sign',
  run(paths) {
    const keys: number[] = [];
    const lengths: number[] = [];
    let filled = 0;
    for (const path of paths.split('\0')) {
      let signed = ANYTHING;
      try {
        signed = withFile(path, sign);
      } catch {
        // The search that reads it will say why it cannot.
      }
      if (filled + MAX_WORDS > packed.length) packed = new Bitset(packed).copy(64 * (filled + MAX_WORDS)).words;
      packed.set(signed.words, filled);
      filled += signed.words.length;
      keys.push(signed.key);
      lengths.push(signed.words.length);
    }
    return { keys, lengths, words: packed.slice(0, filled) };
  },
};
