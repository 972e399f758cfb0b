import { availableParallelism } from 'node:os';
import { inParallel } from '../base/async.ts';
import type { Bitset } from '../base/bitset.ts';
import { STAT_BATCH, statAll } from './disk.ts';
import type { StatResult } from './disk-tasks.ts';
import { type EntryTable, PathCache } from './table.ts';

/** Calls `visit` with what the disk says of each row now, in no set order. Paths are built a batch at a time. */
export function statRows(
  table: EntryTable,
  rows: Bitset,
  visit: (id: number, found: StatResult, path: string) => void,
  signal?: AbortSignal,
): Promise<void> {
  return inParallel(rows.batches(STAT_BATCH - 32), availableParallelism() + 1, async (ids) => {
    const cache = new PathCache(table);
    const paths = ids.map((id) => cache.of(id));
    const results = await statAll(paths, { signal });
    for (let at = 0; at < ids.length; at++) visit(ids[at], results[at], paths[at]);
  });
}
