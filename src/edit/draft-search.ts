/** Lets searches see a draft: its files leave the views of the disk, and form a small view of their own. */
import { dirname, sep } from 'node:path';
import { foldersUpFrom, isWithin, pathBelow } from '../base/paths.ts';
import type { SourceFile } from '../code/source-file.ts';
import type { Search, View } from '../search/view.ts';
import { EntryTable, type Folder, Kind, NO_ENTRY } from '../tree/table.ts';

function folderIn(table: EntryTable, path: string): Folder {
  let folder = table.root;
  for (const name of (pathBelow(table.rootPath, path) as string).split(sep).filter(Boolean)) {
    const known = table.find(folder, name);
    folder = table.folderAt(known === NO_ENTRY ? table.add(folder, name, Kind.folder, false) : known) as Folder;
  }
  return folder;
}

function viewInMemory(onDisk: View, basePath: string, files: SourceFile[]): View {
  const table = new EntryTable(onDisk.table.rootPath);
  const base = folderIn(table, basePath);
  const inMemory = new Map<number, SourceFile>();
  for (const file of files) {
    const folder = dirname(file.path);
    const id = table.add(folderIn(table, folder), pathBelow(folder, file.path) as string, Kind.file, false);
    table.setMetadata(id, file.bytes.length, Date.now());
    inMemory.set(id, file);
  }
  const { alive, isFile, isFolder } = table;
  return {
    ...onDisk,
    snapshot: { ...onDisk.snapshot, table, alive, searched: alive },
    table,
    base,
    basePath,
    members: isFile.copy(),
    folders: () => isFolder.copy(),
    passedOver: () => isFile.emptied(),
    inMemory,
  };
}

/** A new file is left out where the nearest folder that exists is, as an ignored one. */
function isSearched({ table, members, basePath }: View, path: string, top: string): boolean {
  for (const place of foldersUpFrom(path)) {
    if (place === top || place === basePath) return true;
    const id = table.findPath(place);
    if (id !== NO_ENTRY) return members.has(id);
  }
  return false;
}

/**
 * `drafted` has undefined for a file that has gone. `place` is what is searched, if not all of `search`; unless it
 * `isOnDisk`, only the draft has anything there.
 */
export function withDraft(
  search: Search,
  drafted: Map<string, SourceFile | undefined>,
  place?: { path: string; isFolder: boolean; isOnDisk: boolean },
): Search {
  const left = new Set([...drafted.values()].filter((file) => file !== undefined));
  const innerFirst = search.views.toSorted((a, b) => b.basePath.length - a.basePath.length);
  const inMemory = innerFirst.flatMap((view) => {
    const top = place?.path ?? view.basePath;
    const own = [...left].filter(({ path }) => isWithin(view.basePath, path) && isWithin(top, path));
    for (const file of own) left.delete(file);
    const files = own.filter(({ path }) => isSearched(view, path, top));
    return files.length > 0 ? viewInMemory(view, place && !place.isFolder ? dirname(top) : top, files) : [];
  });
  const onDisk = (place && !place.isOnDisk ? [] : search.views).map((view) => {
    const members = view.members.copy();
    for (const path of drafted.keys()) members.delete(view.table.findPath(path));
    return { ...view, members };
  });
  return { ...search, views: [...onDisk, ...inMemory] };
}
