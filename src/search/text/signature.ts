/**
 * A file's signature has one bit set for each run of four bytes in its text, case aside. It is a power of two in
 * length, chosen so that few bits are set; a text that needs a bit that is not set cannot be in the file.
 */

import { isAscii, isUtf8 } from 'node:buffer';
import { fstatSync } from 'node:fs';
import { endianness } from 'node:os';
import { appendedText, encodingsDespiteNuls } from '../../base/binary.ts';
import { Bitset } from '../../base/bitset.ts';
import { decode, decodeAs, isWide, markOf } from '../../base/encoding.ts';
import type { Task } from '../../base/workers.ts';
import { contentKey } from '../../tree/stamps.ts';
import { type PieceVisitor, readPieces, withFile } from './pieces.ts';

const MIN_WORDS = 2 ** 3;
const MAX_WORDS = 2 ** 13;
const MAX_INDEXED_BYTES = 64 * 2 ** 20;
/** Signed as if it were part of each file whose encoding is a guess, so that a search can ask for those. */
export const GUESS_MARKER = '\0guessed encoding\0';

function cellOf(gram: number): number {
  // Setting these bits makes ASCII letters lower case. It also merges some signs, which does no harm.
  const mixed = Math.imul(gram | 0x20202020, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

/** Where `packCells` puts a cell. Typed arrays have the machine's byte order, and so may this. */
function bitOf(cell: number): number {
  const byte = endianness() === 'LE' ? cell & 3 : ~cell & 3;
  return (cell & ~31) | (byte << 3) | ((cell >>> 2) & 7);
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
    return Array.from({ length: bytes.length - 3 }, (_, at) => bitOf(cellOf(bytes.readInt32LE(at))));
  });
  return [...new Set(bits)];
}

/** Storing a byte is twice as quick as setting a bit, so grams first mark cells, which are then packed. */
function markCells(bytes: Buffer, cells: Uint8Array): void {
  const mask = cells.length - 1;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const last = bytes.length - 4;
  let at = 0;
  for (; at + 3 <= last; at += 4) {
    cells[cellOf(view.getInt32(at, true)) & mask] = 1;
    cells[cellOf(view.getInt32(at + 1, true)) & mask] = 1;
    cells[cellOf(view.getInt32(at + 2, true)) & mask] = 1;
    cells[cellOf(view.getInt32(at + 3, true)) & mask] = 1;
  }
  for (; at <= last; at++) cells[cellOf(view.getInt32(at, true)) & mask] = 1;
}

function packCells(cells: Uint8Array): Int32Array {
  const cellWords = new Int32Array(cells.buffer);
  const words = cellWords.subarray(0, cells.length / 32);
  for (let at = 0, from = 0; at < words.length; at++, from += 8) {
    const low = cellWords[from] | (cellWords[from + 1] << 1) | (cellWords[from + 2] << 2) | (cellWords[from + 3] << 3);
    const high =
      cellWords[from + 4] | (cellWords[from + 5] << 1) | (cellWords[from + 6] << 2) | (cellWords[from + 7] << 3);
    words[at] = low | (high << 4);
  }
  return words;
}

/** Halves it while few bits are set. A large file may have fewer, since it costs more to read in vain. */
function shrunk(words: Int32Array, bytes: number): Int32Array {
  const maxShare = bytes > 2 ** 19 ? 0.08 : bytes > 2 ** 16 ? 0.16 : 0.22;
  let { length } = words;
  let share = new Bitset(words).count() / (length * 32);
  for (; length > MIN_WORDS && share < maxShare; share = 1 - (1 - share) ** 2) {
    length /= 2;
    for (let at = 0; at < length; at++) words[at] |= words[at + length];
  }
  return words.subarray(0, length);
}

export interface Signed {
  /** See `contentKey`. */
  key: number;
  words: Int32Array;
}

/** For a file that the index cannot speak for, and that every search must read. */
export const ANYTHING: Signed = { key: 0, words: new Int32Array(MIN_WORDS).fill(-1) };

const scratch = new Uint8Array(MAX_WORDS * 32);
let packed: Int32Array = new Int32Array(0);

function sign(path: string, descriptor: number): Signed {
  const statAt = Date.now();
  const stats = fstatSync(descriptor);
  // A write through another name raises no event for this one.
  if (!stats.isFile() || stats.nlink > 1) return ANYTHING;
  const length = 2 ** Math.ceil(Math.log2(stats.size / 16 + 1));
  const cells = scratch.subarray(0, 32 * Math.min(Math.max(length, MIN_WORDS), MAX_WORDS)).fill(0);
  const mark = (text: string): void => markCells(Buffer.from(withoutCase(text)), cells);
  const visitor: PieceVisitor = {
    text(bytes) {
      if (isAscii(bytes)) markCells(bytes, cells);
      else if (!isUtf8(bytes) && !markOf(bytes)) {
        // Whatever the guess, its ASCII is in these bytes. Not asking for it spares each worker the detector's 50 MB.
        markCells(bytes, cells);
        mark(GUESS_MARKER);
      } else {
        const { text, encoding, confidence } = decode(bytes);
        mark(confidence === undefined ? text : text + GUESS_MARKER);
        // Here a wrong guess could hide ASCII too, for which no search asks by the marker.
        if (confidence !== undefined && isWide(encoding)) cells.fill(1);
      }
      const appended = appendedText(bytes);
      if (appended) mark(appended);
      return true;
    },
    restart: () => cells.fill(0),
    binary(bytes) {
      for (const encoding of encodingsDespiteNuls(path, bytes)) mark(decodeAs(encoding, bytes));
    },
  };
  readPieces(descriptor, { path, maxBytes: MAX_INDEXED_BYTES }, visitor);
  return { key: contentKey(stats, statAt), words: shrunk(packCells(cells), stats.size) };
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
        signed = withFile(path, (descriptor) => sign(path, descriptor));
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
