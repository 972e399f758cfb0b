import type { Bitset } from '../base/bitset.ts';
import { grouped } from '../base/collections.ts';
import type { EntryTable, Folder } from '../tree/table.ts';
import { comparePaths } from './order.ts';

/** Up to this many rows, sorting them is quicker than passing all the others. */
const SORTED_DIRECTLY = 256;

const orders = new WeakMap<EntryTable, { count: number; generation: number; ids: Int32Array }>();

/** Every row. Removed ones are kept, because an older snapshot may hold them. */
function allInOrder(table: EntryTable): Int32Array {
  const { count, generation } = table;
  const known = orders.get(table);
  if (known?.count === count && known.generation === generation) return known.ids;
  const late = grouped(table.late.toArray(), (id) => table.parentOf(id));
  const ids = new Int32Array(count);
  let length = 0;
  const add = (id: number): void => {
    ids[length++] = id;
    const folder = table.folderAt(id);
    if (folder) addChildren(folder);
  };
  const addChildren = (folder: Folder): void => {
    const others = late.get(folder)?.sort((a, b) => comparePaths(table, b, a));
    for (let id = folder.first; id < folder.end; id++) {
      while (others?.length && comparePaths(table, others[others.length - 1], id) < 0) add(others.pop() as number);
      add(id);
    }
    while (others?.length) add(others.pop() as number);
  };
  addChildren(table.root);
  orders.set(table, { count, generation, ids });
  return ids;
}

function nextAmong(ids: Int32Array, from: number, rows: Bitset): number {
  let at = from;
  while (at < ids.length && !rows.has(ids[at])) at++;
  return at;
}

/** The `count` rows in order of path. Taking only the first few costs little. */
export function* inPathOrder(table: EntryTable, rows: Bitset, count: number): Generator<number, undefined> {
  if (count <= SORTED_DIRECTLY) {
    yield* rows.toArray().sort((a, b) => comparePaths(table, a, b));
    return;
  }
  const ids = allInOrder(table);
  for (let at = nextAmong(ids, 0, rows); at < ids.length; at = nextAmong(ids, at + 1, rows)) yield ids[at];
}
