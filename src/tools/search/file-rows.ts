import { sep } from 'node:path';
import * as z from 'zod';
import { childPath, printable } from '../../base/paths.ts';
import { localTime } from '../../base/text.ts';
import { createdAt } from '../../search/filters/metadata.ts';
import type { Hit } from '../../search/order.ts';
import type { View } from '../../search/view.ts';
import { statAll } from '../../tree/disk.ts';
import { PathCache } from '../../tree/table.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { onOneLine } from '../remarks.ts';

export interface FileRow {
  path: string;
  name: string;
  is_folder: boolean;
  size?: number | null;
  date_modified?: string | null;
  date_created?: string | null;
  date_accessed?: string | null;
}

export const metadataParameter = z.boolean().default(false).describe('Add size and dates');

const YEAR_10000 = Date.UTC(10_000, 0);
const YEAR_1 = Date.parse('0001-01-02');

function isoTime(ms: number): string | null {
  return ms >= YEAR_1 && ms < YEAR_10000 ? new Date(Math.floor(ms)).toISOString() : null;
}

/** The absolute path of each hit. */
export function pathsOf(hits: Hit[]): string[] {
  const caches = new Map<View, PathCache>();
  return hits.map(({ view, id }) => {
    const paths = caches.get(view) ?? new PathCache(view.table, view.base, childPath(view.basePath, ''));
    caches.set(view, paths);
    return paths.of(id);
  });
}

export function fileRow(workspace: Workspace, path: string, isFolder: boolean): FileRow {
  return { path: workspace.display(path), name: printable(path.slice(path.lastIndexOf(sep) + 1)), is_folder: isFolder };
}

export async function fileRows(workspace: Workspace, hits: Hit[], withMetadata: boolean): Promise<FileRow[]> {
  const paths = pathsOf(hits);
  const rows = hits.map(({ view, id }, at) => fileRow(workspace, paths[at], view.table.isFolder.has(id)));
  if (!withMetadata) return rows;
  return (await statAll(paths)).map((result, at) => {
    const found = typeof result === 'string' ? undefined : result;
    return Object.assign(rows[at], {
      size: found && !rows[at].is_folder ? found.size : null,
      date_modified: found ? isoTime(found.mtimeMs) : null,
      date_created: found ? isoTime(createdAt(found)) : null,
      date_accessed: found ? isoTime(found.atimeMs) : null,
    });
  });
}

export function pathText({ path, is_folder }: FileRow): string {
  return onOneLine(is_folder ? path + sep : path);
}

export function metadataText(row: FileRow): string {
  const times = [row.date_modified, row.date_created, row.date_accessed];
  return [row.size ?? '-', ...times.map((time) => (time ? localTime(Date.parse(time)) : '-'))].join('\t');
}

export function fileLine(row: FileRow, previous: FileRow | undefined): string {
  if (row.size === undefined) return pathText(row);
  return `${previous ? '' : '[path, bytes, modified, created, accessed]\n'}${pathText(row)}\t${metadataText(row)}`;
}
