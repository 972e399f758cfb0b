import { Bitset } from '../base/bitset.ts';
import type { EntryTable, Folder } from './table.ts';

/** The rows directly in these folders or, with `deep`, at any depth below them. Removed rows are among them. */
export function rowsWithin(table: EntryTable, folders: Iterable<Folder>, deep: boolean): Bitset {
  const rows = Bitset.empty(table.count);
  const marked = new Uint8Array(table.folders.length);
  let lowest = table.folders.length;
  for (const folder of folders) {
    marked[folder.index] = 1;
    lowest = Math.min(lowest, folder.index);
    rows.addRange(folder.first, folder.end);
  }
  for (let index = lowest + 1; deep && index < marked.length; index++) {
    const folder = table.folders[index];
    if (marked[(folder.parent as Folder).index] === 0) continue;
    marked[index] = 1;
    rows.addRange(folder.first, folder.end);
  }
  table.late.forEach((id) => {
    if (marked[table.parents[id]] === 1) rows.add(id);
  });
  return rows;
}

/** The folders that some of these rows stand for. */
export function foldersAmong(table: EntryTable, rows: Bitset): Folder[] {
  const ids = rows.copy().and(table.isFolder).toArray();
  return ids.map((id) => table.folderAt(id) as Folder);
}
