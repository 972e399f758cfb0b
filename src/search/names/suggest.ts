/** Finds the names nearest to one that was not found. It runs on every miss, so its effort is bounded. */
import { lowestBit } from '../../base/bitset.ts';
import { fold, LOWER } from '../fold.ts';
import type { Search, View } from '../view.ts';
import { NameIndex, trigramRows } from './name-index.ts';

const MAX_BLOCKS = 64;
const SUGGESTIONS = 5;
/** A slip spoils at most this many trigrams: two swapped letters lie in four. */
const TRIGRAMS_PER_SLIP = 4;

/** The blocks that lack at most `most` of the trigrams; those that lack fewest come first. */
function likelyBlocks({ table, members }: View, rows: number[], most: number): number[] {
  const index = NameIndex.of(table);
  const byLack: number[][] = Array.from({ length: most + 1 }, () => []);
  const lacksAtMost = new Int32Array(most + 1);
  for (let group = 0; group * 32 < members.words.length; group++) {
    lacksAtMost.fill(-1);
    for (let at = 0; at < rows.length && lacksAtMost[most] !== 0; at++) {
      const has = index.blocksWith(rows[at], group);
      for (let lack = most; lack > 0; lack--) lacksAtMost[lack] = (lacksAtMost[lack] & has) | lacksAtMost[lack - 1];
      lacksAtMost[0] &= has;
    }
    for (let lack = 0; lack <= most; lack++) {
      let blocks = lacksAtMost[lack] & ~(lack > 0 ? lacksAtMost[lack - 1] : 0);
      for (; blocks !== 0 && byLack[lack].length < MAX_BLOCKS; blocks &= blocks - 1) {
        const block = group * 32 + lowestBit(blocks);
        if (members.words[block]) byLack[lack].push(block);
      }
    }
  }
  return byLack.flat().slice(0, MAX_BLOCKS);
}

/**
 * The fewest slips (a letter added, dropped or changed, or two swapped) between a needle and any part of a name,
 * by the bit-vector method of Myers, with Hyyrö's term for swaps. `masks` gives each byte's places in the needle.
 */
function slipsWithin(masks: Int32Array, length: number, bytes: Uint8Array, start: number, end: number): number {
  let [up, down, diagonal, previous, slips, fewest] = [-1, 0, 0, 0, length, length];
  for (let at = start; at < end; at++) {
    const equal = masks[LOWER[bytes[at]]];
    diagonal = (((~diagonal & equal) << 1) & previous) | ((((equal & up) + up) | 0) ^ up) | equal | down;
    const rises = down | ~(diagonal | up);
    const falls = diagonal & up;
    slips += ((rises >>> (length - 1)) & 1) - ((falls >>> (length - 1)) & 1);
    up = (falls << 1) | ~(diagonal | (rises << 1));
    down = diagonal & (rises << 1);
    previous = equal;
    if (slips < fewest) fewest = slips;
  }
  return fewest;
}

export async function nearestNames(wanted: string, { views, pacer }: Search): Promise<string[]> {
  const needle = Buffer.from(fold(wanted)).subarray(0, 32);
  if (needle.length < 4) return [];
  const allowed = needle.length < 8 ? 1 : 2;
  const masks = new Int32Array(256);
  needle.forEach((byte, at) => {
    masks[byte] |= 1 << at;
  });
  const rows = trigramRows(needle);

  const distances = new Map<string, number>();
  for (const view of views) {
    const { table, members } = view;
    await NameIndex.of(table).catchUp(pacer);
    const { nameBytes, nameStarts } = table;
    // Of a long name, at least half must be left, or every block would qualify.
    const most = Math.min(allowed * TRIGRAMS_PER_SLIP, Math.max(TRIGRAMS_PER_SLIP, rows.length >>> 1));
    for (const block of likelyBlocks(view, rows, most)) {
      for (let word = members.words[block]; word !== 0; word &= word - 1) {
        const id = block * 32 + lowestBit(word);
        const extra = nameStarts[id + 1] - nameStarts[id] - needle.length;
        if (extra < -allowed) continue;
        const slips = slipsWithin(masks, needle.length, nameBytes, nameStarts[id], nameStarts[id + 1]);
        // The name is there, so some other term is why nothing was found.
        if (slips === 0 && fold(table.name(id)).includes(fold(wanted))) return [];
        if (slips <= allowed) distances.set(table.name(id), slips * 1000 + Math.abs(extra));
      }
    }
  }
  const nearestFirst = [...distances].sort(([a, apartA], [b, apartB]) => apartA - apartB || (a < b ? -1 : 1));
  return nearestFirst.slice(0, SUGGESTIONS).map(([name]) => name);
}
