import type { Pacer } from '../base/async.ts';
import type { Bitset } from '../base/bitset.ts';
import type { Gaps } from '../base/gaps.ts';
import { childPath, withSlashes } from '../base/paths.ts';
import { type EntryTable, type Folder, PathCache } from '../tree/table.ts';
import type { Snapshot } from '../watch/live-tree.ts';
import type { TextIndex } from './text/text-index.ts';

/** The part of one tree that a search covers. */
export interface View {
  snapshot: Snapshot;
  table: EntryTable;
  /** The searched folder. Relative paths and depths in a query start here. */
  base: Folder;
  basePath: string;
  /** The rows that can be results. */
  members: Bitset;
  /** A new set: the folders that members lie in, `base` aside. */
  folders(): Bitset;
  /** A new set: the ignored files and folders that are left out, without what those folders hold. */
  passedOver(): Bitset;
  /** For files that are not on disk yet: the contents of every row. */
  inMemory?: Map<number, { bytes: Buffer; text: string }>;
  /** The way to the files' contents. It refuses outside the roots. */
  textIndex(): TextIndex;
}

/** What the filters of one search share. */
export interface Search {
  views: View[];
  pacer: Pacer;
  /** What should have been searched and was not. */
  gaps: Gaps;
  /** Other remarks on how it was searched. */
  notes: string[];
  /** A path as replies print it. */
  display(path: string): string;
}

/** Paths as a query sees them: `/src/a.ts` for `src/a.ts` below the searched folder, or else absolute. */
export function queryPaths({ table, base }: View, absolute: boolean): PathCache {
  return absolute
    ? new PathCache(table, table.root, withSlashes(childPath(table.rootPath, '')), '/')
    : new PathCache(table, base, '/', '/');
}
