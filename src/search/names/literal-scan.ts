/** The inner loops of name search: they test ASCII names where they lie, a block of 32 at a time, without case. */
import { lowestBit } from '../../base/bitset.ts';
import type { EntryTable } from '../../tree/table.ts';
import { LOWER } from '../fold.ts';

/** Folded text that a name must have. */
export interface Literal {
  text: string;
  atStart: boolean;
  atEnd: boolean;
}

/** Keeps those names of a block that pass. `first` is the id of bit 0. */
export type BlockTest = (first: number, names: number) => number;

function matchesAt(bytes: Uint8Array, at: number, needle: Uint8Array): boolean {
  for (let index = needle.length - 1; index >= 0; index--) if (LOWER[bytes[at + index]] !== needle[index]) return false;
  return true;
}

function anchored(table: EntryTable, first: number, names: number, needle: Uint8Array, literal: Literal): number {
  const { nameBytes, nameStarts } = table;
  const { atStart, atEnd } = literal;
  const { length } = needle;
  let found = 0;
  for (let rest = names; rest !== 0; rest &= rest - 1) {
    const id = first + lowestBit(rest);
    const start = nameStarts[id];
    const last = nameStarts[id + 1] - length;
    if (atStart && atEnd ? last !== start : last < start) continue;
    if (matchesAt(nameBytes, atStart ? start : last, needle)) found |= rest & -rest;
  }
  return found;
}

const ONES = 0x01010101;
const CASE_BITS = 0x20202020;
const HIGH_BITS = 0x80808080 | 0;

/** Scans the names as one run of bytes, four places at a time, for the needle's first and last byte together. */
function anywhere(table: EntryTable, words: DataView, first: number, names: number, needle: Uint8Array): number {
  const { nameBytes, nameStarts } = table;
  const span = needle.length - 1;
  const heads = Math.imul(needle[0] | 0x20, ONES);
  const tails = Math.imul(needle[span] | 0x20, ONES);
  let id = first + lowestBit(names);
  const end = nameStarts[first + 32 - Math.clz32(names)] - span;
  let found = 0;
  for (let at = nameStarts[id]; at < end; at += 4) {
    const apart =
      ((words.getInt32(at, true) | CASE_BITS) ^ heads) | ((words.getInt32(at + span, true) | CASE_BITS) ^ tails);
    for (let zeros = (apart - ONES) & ~apart & HIGH_BITS; zeros !== 0; zeros &= zeros - 1) {
      const place = at + (lowestBit(zeros) >>> 3);
      if (place >= end || !matchesAt(nameBytes, place, needle)) continue;
      while (nameStarts[id + 1] <= place) id++;
      if (place + span < nameStarts[id + 1]) found |= 1 << id;
    }
  }
  return found & names;
}

export function blockTest(table: EntryTable, literal: Literal, needle: Uint8Array): BlockTest {
  if (literal.atStart || literal.atEnd) return (first, names) => anchored(table, first, names, needle, literal);
  // Should the buffer grow during a pause, the old one still holds every name that the search can ask for.
  const words = new DataView(table.nameBytes.buffer, table.nameBytes.byteOffset, table.nameBytes.length);
  return (first, names) => anywhere(table, words, first, names, needle);
}
