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

/** Mirrors each square of 32 words by 32 bits along its diagonal. Doing it again undoes it. */
function transpose(group: Int32Array): void {
  for (let square = 0; square < group.length; square += 32) {
    for (let step = 16, mask = 0xffff; step > 0; step >>= 1, mask ^= mask << step) {
      for (let row = 0; row < 32; row = (row + step + 1) & ~step) {
        const at = square + row;
        const swapped = ((group[at] >>> step) ^ group[at + step]) & mask;
        group[at] ^= swapped << step;
        group[at + step] ^= swapped;
      }
    }
  }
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
  /** Slots, by the length of their group. */
  private readonly free = new Map<number, number[]>();
  /** For each length, the group that is being written to. It is turned upright meanwhile. */
  private readonly upright = new Map<number, Int32Array>();

  /** Saved groups come with no rows. `releaseUnclaimed` frees the slots that get none. */
  constructor(
    private readonly all: Int32Array[] = [],
    keys: Iterable<number> = [],
  ) {
    this.keys = [...keys];
    this.rows = this.keys.map(() => NO_ROW);
    this.bytes = all.reduce((sum, group) => sum + group.byteLength, 0);
  }

  get groups(): readonly Int32Array[] {
    for (const group of this.upright.values()) transpose(group);
    this.upright.clear();
    return this.all;
  }

  /** Returns the slot. */
  add({ key, words }: Signed, row: number): number {
    const length = words.length * 32;
    const free = this.freeOf(length);
    const isNew = free.length === 0;
    if (isNew) {
      for (let lane = LANES - 1; lane >= 0; lane--) free.push(this.all.length * LANES + lane);
      this.all.push(new Int32Array(length));
      this.keys.push(...free.map(() => 0));
      this.rows.push(...free.map(() => NO_ROW));
      this.bytes += length * 4;
    }
    const slot = free.pop() as number;
    const group = this.all[slot >>> 5];
    const previous = this.upright.get(length);
    if (previous !== group) {
      if (previous) transpose(previous);
      if (!isNew) transpose(group);
      this.upright.set(length, group);
    }
    for (let at = 0; at < words.length; at++) group[at * LANES + (slot & 31)] = words[at];
    this.keys[slot] = key;
    this.rows[slot] = row;
    return slot;
  }

  release(slot: number): void {
    this.keys[slot] = 0;
    this.rows[slot] = NO_ROW;
    this.freeOf(this.all[slot >>> 5].length).push(slot);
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

  private freeOf(length: number): number[] {
    const free = this.free.get(length) ?? [];
    this.free.set(length, free);
    return free;
  }
}
