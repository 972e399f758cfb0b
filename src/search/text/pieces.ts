/** Reads files in pieces that end with a line. A piece stays in the processor's cache, and a file of any size fits. */
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { osPath } from '../../base/paths.ts';
import { encodingOf, isBinary, lineBreaks } from '../../base/text.ts';

/** Its text is just short of what V8 puts among its large objects, each of which costs a call to the system. */
const PIECE_BYTES = 120 * 1024;
export const MAX_PIECE_BYTES = 128 * 2 ** 20;
const NEWLINE = 10;
/** The entry may have become a link or a FIFO since it was listed. */
const FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

const usual = Buffer.allocUnsafeSlow(PIECE_BYTES);

export class TooLarge extends Error {}

export interface PieceOptions {
  /** Give the file as one piece. */
  whole?: boolean;
  evenBinary?: boolean;
  /** Give up on a file that has more than this. */
  maxBytes?: number;
}

export function withFile<T>(path: string, use: (descriptor: number) => T): T {
  const descriptor = openSync(osPath(path), FLAGS);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

const again = Buffer.allocUnsafeSlow(PIECE_BYTES);

/** Reads a stretch a second time. That is cheaper than numbering the lines of every piece, most of which never match. */
export function lineBreaksBetween(descriptor: number, from: number, to: number): number {
  let count = 0;
  for (let at = from, read = 1; at < to && read > 0; at += read) {
    read = readSync(descriptor, again, 0, Math.min(again.length, to - at), at);
    count += lineBreaks(again.toString('latin1', 0, read), 0, read);
  }
  return count;
}

/** Calls `visit` until it returns false; never, for a binary file. The bytes are valid only during the call. */
export function readPieces(descriptor: number, options: PieceOptions, visit: (bytes: Buffer) => boolean): void {
  let { whole = false } = options;
  let buffer = usual;
  let filled = 0;
  for (let isFirst = true; ; isFirst = false) {
    for (let read = 1; read > 0 && filled < buffer.length; filled += read) {
      read = readSync(descriptor, buffer, filled, buffer.length - filled, null);
    }
    const bytes = buffer.subarray(0, filled);
    if (isFirst && !options.evenBinary && isBinary(bytes)) return;
    if (filled < buffer.length) {
      if (filled > 0) visit(bytes);
      return;
    }
    if (isFirst && options.maxBytes && fstatSync(descriptor).size > options.maxBytes) throw new TooLarge();
    whole ||= isFirst && encodingOf(bytes) !== 'utf-8';
    const end = whole ? 0 : bytes.lastIndexOf(NEWLINE) + 1;
    if (end > 0) {
      if (!visit(bytes.subarray(0, end))) return;
      filled = bytes.copy(buffer, 0, end);
      continue;
    }
    const size = Math.max(buffer.length * 2, whole ? fstatSync(descriptor).size + 1 : 0);
    if (filled >= MAX_PIECE_BYTES || (whole && fstatSync(descriptor).size > MAX_PIECE_BYTES)) throw new TooLarge();
    buffer = Buffer.allocUnsafeSlow(Math.min(size, MAX_PIECE_BYTES + 1));
    bytes.copy(buffer);
  }
}
