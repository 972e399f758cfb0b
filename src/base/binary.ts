/** Tells binary files from text by their first bytes, and says which of them could hold text all the same. */
import { extname } from 'node:path';
import binaryExtensions from 'binary-extensions';
import { isWide, markOf, WESTERN } from './encoding.ts';

const HEAD_BYTES = 8000;
const PADDING = Buffer.alloc(8);
/** Control characters but for NUL, white space and the escape of terminal colours. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it is about
const CONTROLS = /[^\P{Cc}\0\t-\r\x1b\x7f-\x9f]/gu;
/** The package lacks some kinds that lie in source trees and are full of text. */
const BINARY_EXTENSIONS = new Set([...binaryExtensions, 'db', 'mo', 'node', 'rlib', 'swo', 'swp']);
/** Bounds what a search spends on a file that is most likely binary after all. */
const MAX_DOUBTED_BYTES = 16 * 2 ** 20;

/** The start of a file that has a NUL there and no byte order mark. Any other file is text. */
function suspectHead(bytes: Uint8Array): Buffer | undefined {
  const head = Buffer.from(bytes.buffer, bytes.byteOffset, Math.min(bytes.length, HEAD_BYTES));
  return head.includes(0) && !markOf(head) ? head : undefined;
}

function shareOf(characters: RegExp, text: string): number {
  return 1 - text.replace(characters, '').length / text.length;
}

/** As git judges it, by a NUL near the start, except that a few NULs amid text leave it text. */
export function isBinary(bytes: Uint8Array): boolean {
  const head = suspectHead(bytes);
  if (!head) return false;
  if (head[0] === 0 || head.includes(PADDING)) return true;
  const text = head.toString('latin1', 0, 2048);
  return shareOf(CONTROLS, text) > 1 / 50 || shareOf(/\0/g, text) > 1 / 8;
}

/** The encodings in which the start is flawless: UTF-16 without a mark, or UTF-8 with many NULs. */
function flawlessEncodings(head: Buffer): string[] {
  if (head.includes(PADDING)) return [];
  return ['utf-16le', 'utf-16be', 'utf-8'].filter((encoding) => {
    const text = new TextDecoder(encoding).decode(head.subarray(0, 2048), { stream: true });
    return text.search(CONTROLS) < 0 && !(encoding === 'utf-8' ? /^\0|\ufffd/ : /[\0\ufffd]/).test(text);
  });
}

/** A binary format opens with a header of numbers, however many strings follow. */
function resemblesText(head: Buffer, hasExtension: boolean): boolean {
  const text = new TextDecoder().decode(head, { stream: true });
  if (hasExtension && !text.includes('\ufffd')) return true;
  const start = text.replace(/\0+/g, '\ufffd').slice(0, 64).replace(CONTROLS, '\ufffd');
  const [early, overall] = [start.slice(0, 16), start].map((part) => shareOf(/\ufffd/g, part));
  return early === 0 || Math.max(early, overall) < 1 / 4;
}

/** The encodings in which a file with NULs could still hold text. `bytes` need only be its start. */
export function encodingsDespiteNuls(path: string, bytes: Uint8Array, size = bytes.length): string[] {
  const head = suspectHead(bytes);
  if (!head) return [];
  const extension = extname(path).slice(1).toLowerCase();
  const isDoubted =
    !BINARY_EXTENSIONS.has(extension) && size <= MAX_DOUBTED_BYTES && resemblesText(head, extension !== '');
  return [...new Set([...flawlessEncodings(head), ...(isDoubted ? ['utf-8', WESTERN, 'utf-16le', 'utf-16be'] : [])])];
}

/**
 * What was appended to a text file in another width: UTF-16 by PowerShell's `>>`, or ASCII to a file in UTF-16.
 * No single encoding reads both parts.
 */
export function appendedText(bytes: Buffer): string | undefined {
  if (!bytes.includes(0)) return undefined;
  const runs = isWide(markOf(bytes) ?? '') ? /(?<![\t -~])[\t -~]{4,}\r?\n(?!\0)/g : /(?:[\t\n\r -~]\0){4,4000}/g;
  return bytes.toString('latin1').match(runs)?.join('\n').replaceAll('\0', '');
}
