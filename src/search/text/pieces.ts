/** Reads files in pieces that end with a line. A piece stays in the processor's cache, and a file of any size fits. */
import { isAscii, isUtf8 } from 'node:buffer';
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { encodingsDespiteNuls, isBinary } from '../../base/binary.ts';
import { markOf } from '../../base/encoding.ts';
import { osPath } from '../../base/paths.ts';
import { lineBreaks } from '../../base/text.ts';

/** Its text is just short of what V8 puts among its large objects, each of which costs a call to the system. */
const PIECE_BYTES = 120 * 1024;
export const MAX_PIECE_BYTES = 128 * 2 ** 20;
/** No other tool reads a larger file, so there each piece may have its own guess of the encoding. */
const MAX_GUESSED_BYTES = 64 * 2 ** 20;
const NEWLINE = 10;
/** The entry may have become a link or a FIFO since it was listed. */
const FLAGS = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

const usual = Buffer.allocUnsafeSlow(PIECE_BYTES);

export class TooLarge extends Error {}

export interface PieceOptions {
  /** Its name tells whether a file that seems binary may be text. */
  path: string;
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

export interface PieceVisitor {
  /** Returns whether more is wanted. The bytes are valid only during the call. */
  text(bytes: Buffer): boolean;
  /** The pieces so far do not count: the file has turned out not to be UTF-8, and comes again, whole. */
  restart(): void;
  /** Gets the whole of a binary file that could be text after all. Other binary files are passed over. */
  binary(bytes: Buffer): void;
}

export function readPieces(descriptor: number, options: PieceOptions, visitor: PieceVisitor): void {
  let { whole = false } = options;
  let buffer = usual;
  let filled = 0;
  let position = 0;
  let isText = true;
  let isWanted = true;
  let isAllAscii = true;
  for (let isFirst = true; ; isFirst = false) {
    for (let read = 1; read > 0 && filled < buffer.length; filled += read, position += read) {
      read = readSync(descriptor, buffer, filled, buffer.length - filled, position);
    }
    const bytes = buffer.subarray(0, filled);
    const isLast = filled < buffer.length;
    if (isFirst) isText = options.evenBinary || !isBinary(bytes);
    if (
      isFirst &&
      !isText &&
      encodingsDespiteNuls(options.path, bytes, isLast ? filled : fstatSync(descriptor).size).length === 0
    )
      return;
    if (isLast && position === filled) {
      if (!isText) visitor.binary(bytes);
      else if (filled > 0) visitor.text(bytes);
      return;
    }
    if (isFirst && options.maxBytes && fstatSync(descriptor).size > options.maxBytes) throw new TooLarge();
    whole ||= isFirst && (!isText || (markOf(bytes) ?? 'utf-8') !== 'utf-8');
    const end = isLast ? filled : whole ? 0 : bytes.lastIndexOf(NEWLINE) + 1;
    if (end > 0 || isLast) {
      const piece = bytes.subarray(0, end);
      isAllAscii &&= isAscii(piece);
      if (!isAllAscii && !isUtf8(piece) && fstatSync(descriptor).size <= MAX_GUESSED_BYTES) {
        visitor.restart();
        readPieces(descriptor, { ...options, whole: true }, visitor);
        return;
      }
      isWanted &&= visitor.text(piece);
      // What was read as UTF-8 stands only if the rest of the file is UTF-8 too.
      if (isLast || (!isWanted && (isAllAscii || position > MAX_GUESSED_BYTES))) return;
      filled = bytes.copy(buffer, 0, end);
      continue;
    }
    const size = Math.max(buffer.length * 2, whole ? fstatSync(descriptor).size + 1 : 0);
    if (filled >= MAX_PIECE_BYTES || (whole && fstatSync(descriptor).size > MAX_PIECE_BYTES)) throw new TooLarge();
    buffer = Buffer.allocUnsafeSlow(Math.min(size, MAX_PIECE_BYTES + 1));
    bytes.copy(buffer);
  }
}
