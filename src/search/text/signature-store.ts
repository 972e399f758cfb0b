import { lowestBit } from '../../base/bitset.ts';
import type { Required } from '../regex/required-text.ts';
import { bitsOf, type Signed } from './signature.ts';

export const LANES = 32;
export const NO_ROW = -1;
const MAX_BITS_PER_TEXT = 48;

/** Which of the `lanes` of a group may hold what is asked for. */
export type GroupTest = (group: Int32Array, lanes: number) => number;

/** Undefined if no file could be ruled out. */
export function groupTest(required: Required): GroupTest | undefined {
  if (typeof required === 'string') {
    const bits = Int32Array.from(bitsOf(required).slice(0, MAX_BITS_PER_TEXT));
    if (bits.length === 0) return undefined;
    return (group, lanes) => {
      const mask = group.length - 1;
      let left = lanes;
      for (let at = 0; at < bits.length && left !== 0; at++) left &= group[bits[at] & mask];
      return left;
    };
  }
  const parts = ('all' in required ? required.all : required.any).map(groupTest);
  const tests = parts.filter((test) => test !== undefined);
  if (tests.length === 0 || ('any' in required && tests.length < parts.length)) return undefined;
  return 'all' in required
    ? (group, lanes) => tests.reduce((left, test) => left && test(group, left), lanes)
    : (group, lanes) => tests.reduce((found, test) => found | test(group, lanes & ~found), 0);
}

/**
 * Signatures of one length lie in groups of 32, turned on their side: word `n` of a group has bit `n` of each.
 * So one read tests 32 files. A slot is a lane of a group.
 */
export class SignatureStore {
  /** For each slot: its file's key, and the row that it speaks for. */
  readonly keys: number[];
  readonly rows: number[];
  bytes: number;
  /** By the length of a group. The lanes of a new group need no clearing, and are kept apart. */
  private readonly free = new Map<number, { clean: number[]; used: number[] }>();

  /** Saved groups come with no rows. `releaseUnclaimed` frees the slots that get none. */
  constructor(
    readonly groups: Int32Array[] = [],
    keys: Iterable<number> = [],
  ) {
    this.keys = [...keys];
    this.rows = this.keys.map(() => NO_ROW);
    this.bytes = groups.reduce((sum, group) => sum + group.byteLength, 0);
  }

  /** Returns the slot. */
  add({ key, words }: Signed, row: number): number {
    const length = words.length * 32;
    const { clean, used } = this.freeOf(length);
    if (clean.length + used.length === 0) {
      for (let lane = LANES - 1; lane >= 0; lane--) clean.push(this.groups.length * LANES + lane);
      this.groups.push(new Int32Array(length));
      this.keys.push(...clean.map(() => 0));
      this.rows.push(...clean.map(() => NO_ROW));
      this.bytes += length * 4;
    }
    const isUsed = used.length > 0;
    const slot = (isUsed ? used : clean).pop() as number;
    const group = this.groups[slot >>> 5];
    const lane = 1 << slot;
    if (isUsed) for (let at = 0; at < length; at++) group[at] &= ~lane;
    for (let at = 0; at < words.length; at++) {
      for (let word = words[at]; word !== 0; word &= word - 1) group[at * 32 + lowestBit(word)] |= lane;
    }
    this.keys[slot] = key;
    this.rows[slot] = row;
    return slot;
  }

  release(slot: number): void {
    this.keys[slot] = 0;
    this.rows[slot] = NO_ROW;
    this.freeOf(this.groups[slot >>> 5].length).used.push(slot);
  }

  releaseUnclaimed(): void {
    this.free.clear();
    for (let slot = 0; slot < this.rows.length; slot++) if (this.rows[slot] === NO_ROW) this.release(slot);
  }

  /** Calls `visit` with the row of each signature that passes. */
  select(test: GroupTest, visit: (row: number) => void): void {
    const { groups, rows } = this;
    for (let at = 0; at < groups.length; at++) {
      for (let lanes = test(groups[at], -1); lanes !== 0; lanes &= lanes - 1)
        visit(rows[at * LANES + lowestBit(lanes)]);
    }
  }

  private freeOf(length: number): { clean: number[]; used: number[] } {
    const free = this.free.get(length) ?? { clean: [], used: [] };
    this.free.set(length, free);
    return free;
  }
}
