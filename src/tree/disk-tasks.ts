/** The system calls behind disk.ts, in a form that can also run on a worker. */
import { type Dirent, lstatSync, readdir, readdirSync, type Stats, statSync } from 'node:fs';
import { isMissing } from '../base/errors.ts';
import { decodeName, osPath } from '../base/paths.ts';
import type { Task } from '../base/workers.ts';
import { Kind } from './table.ts';

export type Metadata = Pick<Stats, 'size' | 'mtimeMs' | 'ctimeMs' | 'birthtimeMs' | 'atimeMs' | 'mode' | 'ino'>;
/** `unreadable`: something may be there, but it is forbidden or gave no answer. */
export type StatResult = Metadata | 'missing' | 'unreadable';

export interface Child {
  name: string;
  kind: Kind;
}

export function statNow(path: string, followLinks = false): StatResult {
  try {
    return (followLinks ? statSync : lstatSync)(osPath(path), { throwIfNoEntry: false }) ?? 'missing';
  } catch (error) {
    return isMissing(error) ? 'missing' : 'unreadable';
  }
}

const FIELDS = 7;
const MISSING = -1;
const UNREADABLE = -2;

/** Results travel as one array of numbers, which is copied between threads far faster than objects are. */
export const statTask: Task<{ paths: string; followLinks: boolean }, Float64Array> = {
  name: 'stat',
  run({ paths, followLinks }) {
    const list = paths.split('\0');
    const packed = new Float64Array(list.length * FIELDS);
    list.forEach((path, index) => {
      const found = statNow(path, followLinks);
      if (typeof found === 'string') packed[index * FIELDS] = found === 'missing' ? MISSING : UNREADABLE;
      else {
        const { size, mtimeMs, ctimeMs, birthtimeMs, atimeMs, mode, ino } = found;
        packed.set([size, mtimeMs, ctimeMs, birthtimeMs, atimeMs, mode, ino], index * FIELDS);
      }
    });
    return packed;
  },
};

export function unpackStat(packed: Float64Array, index: number): StatResult {
  const at = index * FIELDS;
  if (packed[at] < 0) return packed[at] === MISSING ? 'missing' : 'unreadable';
  return {
    size: packed[at],
    mtimeMs: packed[at + 1],
    ctimeMs: packed[at + 2],
    birthtimeMs: packed[at + 3],
    atimeMs: packed[at + 4],
    mode: packed[at + 5],
    ino: packed[at + 6],
  };
}

function kindOfDirent(entry: Dirent<string | Buffer>): Kind {
  if (entry.isFile()) return Kind.file;
  if (entry.isDirectory()) return Kind.folder;
  return entry.isSymbolicLink() ? Kind.link : Kind.special;
}

function sortedChildren(path: string, entries: Dirent[]): Child[] {
  // Listing as bytes is slow, so it is done only when decoding has lost some.
  const children = entries.some((entry) => entry.name.includes('\ufffd'))
    ? readdirSync(Buffer.from(osPath(path) as string), { withFileTypes: true, encoding: 'buffer' }).map((entry) => ({
        name: decodeName(entry.name),
        kind: kindOfDirent(entry),
      }))
    : entries.map((entry) => ({ name: entry.name, kind: kindOfDirent(entry) }));
  return children.sort((a, b) => (a.name < b.name ? -1 : 1));
}

export const listTask: Task<string, Child[]> = {
  name: 'list',
  run: (path) => sortedChildren(path, readdirSync(osPath(path), { withFileTypes: true })),
};

/** Lists on libuv's threads, which costs less than a worker but must not be used where a call may hang. */
export async function listLocal(path: string): Promise<Child[]> {
  const entries = await new Promise<Dirent[]>((resolve, reject) => {
    readdir(osPath(path), { withFileTypes: true }, (error, found) => (error ? reject(error) : resolve(found)));
  });
  return sortedChildren(path, entries);
}
