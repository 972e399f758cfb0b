import type { Pacer } from '../../base/async.ts';
import type { EntryTable } from '../../tree/table.ts';
import { fold, LOWER } from '../fold.ts';

const ROW_BITS = 11;
const ROWS = 1 << ROW_BITS;
/** A segment holds, for each row, this many words of 32 blocks of 32 names. */
const SEGMENT_WORDS = 16;
const SEGMENT_NAMES = SEGMENT_WORDS * 32 * 32;

function rowOf(trigram: number): number {
  return Math.imul(trigram, 0x9e3779b1) >>> (32 - ROW_BITS);
}

/** Stands before and after each name, so that the index also knows how names begin and end. */
export const EDGE = '\0';

/** The rows of the trigrams of folded text, in order. */
export function trigramRows(bytes: Uint8Array): number[] {
  const rows: number[] = [];
  for (let at = 2; at < bytes.length; at++) rows.push(rowOf((bytes[at - 2] << 16) | (bytes[at - 1] << 8) | bytes[at]));
  return rows;
}

const indexes = new WeakMap<EntryTable, NameIndex>();

/**
 * Says which blocks of 32 names may hold a piece of text: for each hashed trigram, a row with a bit per block.
 * A block is one word of a `Bitset`. Names never change, so the index only ever catches up with new rows.
 */
export class NameIndex {
  private segments: Int32Array[] = [];
  private indexed = 0;
  private generation = 0;

  private constructor(private readonly table: EntryTable) {}

  static of(table: EntryTable): NameIndex {
    const index = indexes.get(table) ?? new NameIndex(table);
    indexes.set(table, index);
    return index;
  }

  get bytes(): number {
    return this.segments.length * ROWS * SEGMENT_WORDS * 4;
  }

  /** For saving beside the table's own columns. */
  columns(): Int32Array[] {
    return this.generation === this.table.generation ? [Int32Array.of(this.indexed), ...this.segments] : [];
  }

  restore(parts: Uint8Array[]): void {
    const [indexed, ...segments] = parts.map((bytes) => new Int32Array(new Uint8Array(bytes).buffer));
    Object.assign(this, { segments, indexed: indexed?.[0] ?? 0 });
  }

  async catchUp(pacer: Pacer): Promise<void> {
    const { table } = this;
    if (this.generation !== table.generation) {
      this.generation = table.generation;
      this.segments = [];
      this.indexed = 0;
    }
    while (this.indexed < table.count) {
      const segment = Math.floor(this.indexed / SEGMENT_NAMES);
      this.segments[segment] ??= new Int32Array(ROWS * SEGMENT_WORDS);
      const end = Math.min(table.count, (segment + 1) * SEGMENT_NAMES);
      this.add(this.segments[segment], this.indexed, end);
      this.indexed = end;
      if (pacer.due) await pacer.pause();
    }
  }

  /** Of the blocks from `32 * group` on, those that have this row's trigram. */
  blocksWith(row: number, group: number): number {
    return this.segments[Math.floor(group / SEGMENT_WORDS)][row * SEGMENT_WORDS + (group % SEGMENT_WORDS)];
  }

  /** Of the blocks from `32 * group` on, those that have the trigrams of all these rows. */
  blocksWithAll(rows: number[], group: number): number {
    let blocks = -1;
    for (let at = 0; at < rows.length && blocks !== 0; at++) blocks &= this.blocksWith(rows[at], group);
    return blocks;
  }

  private add(segment: Int32Array, from: number, to: number): void {
    const { nameBytes, nameStarts, nonAscii } = this.table;
    for (let id = from; id < to; id++) {
      const word = (id % SEGMENT_NAMES) >>> 10;
      const bit = 1 << (id >>> 5);
      if (nonAscii.has(id)) {
        for (const row of trigramRows(Buffer.from(EDGE + fold(this.table.name(id)) + EDGE)))
          segment[row * SEGMENT_WORDS + word] |= bit;
        continue;
      }
      const start = nameStarts[id];
      const end = nameStarts[id + 1];
      let trigram = LOWER[nameBytes[start]];
      for (let at = start + 1; at <= end; at++) {
        trigram = ((trigram << 8) | (at < end ? LOWER[nameBytes[at]] : 0)) & 0xffffff;
        segment[rowOf(trigram) * SEGMENT_WORDS + word] |= bit;
      }
    }
  }
}
