/**
 * Tells every process of the latest writes, so that a reader needs no lock: it waits for those that are under way, and
 * afterwards looks whether another has begun meanwhile. A write is a small file, which is renamed when it ends.
 */
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastUsed } from '../../base/collections.ts';
import { userFolders } from '../../policy/user-folders.ts';
import { namesIn } from './journal.ts';
import { isOwnerAlive, newOwnedName, overlap } from './owners.ts';

const KEPT = 16;
const WAIT_LIMIT_MS = 15_000;
const ENDED = '.ended';

export interface Write {
  roots: string[];
  title: string;
  /** The id of its operation. */
  id: string;
  /** It is one step, so that nobody can see half of it. */
  isAtomic: boolean;
}

const writesFolder = (): string => join(userFolders().data, 'writes');
const ownerOf = (name: string): string => name.slice(name.indexOf('_') + 1);

export class WriteLog {
  private readonly known = lastUsed<Write>(4 * KEPT);

  constructor(private readonly roots: () => string[]) {}

  async during<T>(write: Write, work: () => Promise<T>): Promise<T> {
    const folder = writesFolder();
    const names = namesIn(folder);
    const number = Number.parseInt(names.at(-1) ?? '0', 10) + 1;
    const path = join(folder, `${String(number).padStart(12, '0')}_${newOwnedName()}`);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      for (const name of names.slice(0, -KEPT)) if (!isUnderWay(name)) rmSync(join(folder, name), { force: true });
      writeFileSync(path, JSON.stringify(write));
      return await work();
    } finally {
      try {
        renameSync(path, path + ENDED);
      } catch {
        // Left as it is, it would hold up every reader.
        rmSync(path, { force: true });
      }
    }
  }

  /** Those in the roots. */
  get underWay(): Write[] {
    return this.amongRoots(namesIn(writesFolder()).filter(isUnderWay));
  }

  /** Waits until nothing is being written in the roots. Returns the function that lists what has been written since. */
  async whenQuiet(signal: AbortSignal): Promise<() => Write[]> {
    const deadline = performance.now() + WAIT_LIMIT_MS;
    for (;;) {
      const names = namesIn(writesFolder());
      const open = names.filter(isUnderWay);
      if (this.amongRoots(open).length === 0 || performance.now() > deadline) {
        const over = new Set(names.filter((name) => !open.includes(name)));
        return () => this.since(over);
      }
      await sleep(2);
      signal.throwIfAborted();
    }
  }

  private since(over: Set<string>): Write[] {
    const names = namesIn(writesFolder()).filter((name) => !over.has(name));
    // With so many, earlier ones may have been dropped.
    const dropped = names.length >= KEPT ? [{ roots: [], title: 'many edits', id: '', isAtomic: false }] : [];
    return [...this.amongRoots(names), ...dropped];
  }

  private amongRoots(names: string[]): Write[] {
    return names
      .flatMap((name) => this.read(name.replace(ENDED, '')) ?? [])
      .filter(({ roots }) => overlap(roots, this.roots()));
  }

  /** Undefined while its file is still empty: then the write has not begun. */
  private read(name: string): Write | undefined {
    for (const spelling of this.known.has(name) ? [] : [name, name + ENDED]) {
      try {
        this.known.set(name, JSON.parse(readFileSync(join(writesFolder(), spelling), 'utf8')));
        break;
      } catch {
        // It has just ended, or not yet begun.
      }
    }
    return this.known.get(name);
  }
}

function isUnderWay(name: string): boolean {
  return !name.endsWith(ENDED) && isOwnerAlive(ownerOf(name));
}
