import { type Bitset, lowestBit } from '../../base/bitset.ts';
import { localTime, plural } from '../../base/text.ts';
import type { Metadata, StatResult } from '../../tree/disk-tasks.ts';
import { statRows } from '../../tree/stat-rows.ts';
import type { EntryTable } from '../../tree/table.ts';
import { type Range, rangeHolds } from '../query/ranges.ts';
import type { Search, View } from '../view.ts';
import { type Filter, narrowRows, narrowWords } from './filter.ts';

function noteUnreadable(count: number, search: Search): void {
  if (count > 0)
    search.gaps.add({
      code: 'unreadable',
      message: `The size and dates of ${plural(count, 'entry', 'entries')} could not be read.`,
    });
}

/** Makes the table's sizes and modification times true for these rows. */
export async function loadMetadata(view: View, rows: Bitset, search: Search): Promise<void> {
  if (view.inMemory) return;
  noteUnreadable(await view.snapshot.tree.loadMetadata(rows, search.pacer.signal), search);
}

function mtimesInRange({ mtimes }: EntryTable, first: number, word: number, from: number, below: number): number {
  let kept = 0;
  for (let rest = word; rest !== 0; rest &= rest - 1) {
    const mtime = mtimes[first + lowestBit(rest)];
    if (mtime >= from && mtime < below) kept |= rest & -rest;
  }
  return kept;
}

function sizesInRange(table: EntryTable, first: number, word: number, from: number, below: number): number {
  let kept = 0;
  for (let rest = word; rest !== 0; rest &= rest - 1) {
    const size = table.size(first + lowestBit(rest));
    if (size >= from && size < below) kept |= rest & -rest;
  }
  return kept;
}

/** A day earlier, so that time zones cannot matter. */
function everythingQueryOf(column: 'size' | 'mtime', least: number): string {
  return column === 'size' ? `size:>=${Math.floor(least)}` : `dm:>=${localTime(least - 86_400_000).slice(0, 10)}`;
}

/** A test of what the table keeps. Its cost is that of the first query, which has to read the values. */
export function columnFilter(column: 'size' | 'mtime', range: Range): Filter {
  return {
    cost: 500,
    share: 0.3,
    everythingQuery: range.kind === 'between' && range.from > 0 ? everythingQueryOf(column, range.from) : undefined,
    async select(view, candidates, search) {
      const { table } = view;
      await loadMetadata(view, candidates, search);
      if (range.kind !== 'between') {
        const value = (id: number): number => (column === 'size' ? table.size(id) : table.mtimes[id]);
        return narrowRows(candidates, search, (id) => rangeHolds(range, value(id)));
      }
      const inRange = column === 'size' ? sizesInRange : mtimesInRange;
      return narrowWords(candidates, search, (first, word) => inRange(table, first, word, range.from, range.below));
    },
  };
}

/** Calls `visit` with what `stat` says of each row that can be read. */
export async function statReadable(
  { table, inMemory }: View,
  rows: Bitset,
  search: Search,
  visit: (id: number, found: Metadata) => void,
): Promise<void> {
  if (inMemory) return noteUnreadable(rows.count(), search);
  let unreadable = 0;
  const take = (id: number, found: StatResult): void => {
    if (typeof found !== 'string') visit(id, found);
    else if (found === 'unreadable') unreadable++;
  };
  await statRows(table, rows, take, search.pacer.signal);
  noteUnreadable(unreadable, search);
}

/** A test of what the table does not keep. It asks the disk, so it comes last in any plan. */
export function statFilter(passes: (found: Metadata) => boolean): Filter {
  return {
    cost: 5000,
    share: 0.3,
    async select(view, candidates, search) {
      const kept = candidates.emptied();
      await statReadable(view, candidates, search, (id, found) => {
        if (passes(found)) kept.add(id);
      });
      return kept;
    },
  };
}

/** Node gives 0 where the file system keeps no birth time. */
export function createdAt({ birthtimeMs }: Metadata): number {
  return birthtimeMs || Number.NaN;
}

export function isReadOnly({ mode }: Metadata): boolean {
  return (mode & 0o222) === 0;
}
