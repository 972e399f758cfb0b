/** The system calls behind disk.ts and listing.ts, in a form that can also run on a worker. */
import { type Dirent, lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { codeOf, isMissing } from '../base/errors.ts';
import { decodeName, encodeName, osPath } from '../base/paths.ts';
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

/** A listing in a few strings, which is how it is copied between threads fastest. */
export interface PackedListing {
  found: StatResult;
  /** In order, with slashes between them. */
  names: string;
  /** A digit for each name. */
  kinds: string;
  error?: string;
}

/** Looks at the folder itself, then packs what `list` gives. */
async function packedListing(path: string, list: () => Dirent[] | Promise<Dirent[]>): Promise<PackedListing> {
  const stats = statNow(path);
  const found = typeof stats === 'string' ? stats : plainMetadata(stats);
  const isNoFolder = stats === 'missing' || (stats !== 'unreadable' && !(stats as Stats).isDirectory());
  if (isNoFolder) return { found, names: '', kinds: '', error: 'ENOTDIR' };
  try {
    let entries: Dirent<string | Buffer>[] = await list();
    let names = entries.map((entry) => entry.name as string);
    // Listing as bytes is slow, so it is done only when decoding has lost some.
    if (names.some((name) => name.includes('\ufffd'))) {
      entries = readdirSync(encodeName(path), { withFileTypes: true, encoding: 'buffer' });
      names = entries.map((entry) => decodeName(entry.name as Buffer));
    }
    if (names.some((name, at) => at > 0 && name < names[at - 1])) {
      const order = names.map((_, at) => at).sort((a, b) => (names[a] < names[b] ? -1 : 1));
      [entries, names] = [order.map((at) => entries[at]), order.map((at) => names[at])];
    }
    return { found, names: names.join('/'), kinds: entries.map(kindOfDirent).join('') };
  } catch (error) {
    return { found, names: '', kinds: '', error: codeOf(error) ?? 'EIO' };
  }
}

function plainMetadata({ size, mtimeMs, ctimeMs, birthtimeMs, atimeMs, mode, ino }: Metadata): Metadata {
  return { size, mtimeMs, ctimeMs, birthtimeMs, atimeMs, mode, ino };
}

export const listTask: Task<string[], PackedListing[]> = {
  name: 'list',
  run: (paths) =>
    Promise.all(paths.map((path) => packedListing(path, () => readdirSync(osPath(path), { withFileTypes: true })))),
};

/** libuv has only four threads, so this must not be used where a call may hang. */
export function listOnLibuv(path: string): Promise<PackedListing> {
  return packedListing(path, () => readdir(osPath(path), { withFileTypes: true }));
}
