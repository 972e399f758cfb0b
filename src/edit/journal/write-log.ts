/**
 * Tells every process of the latest writes, so that a reader needs no lock: it waits for those that are under way, and
 * afterwards looks whether another has begun meanwhile. A write is a small file, which is renamed when it ends.
 */
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastUsed } from '../../base/collections.ts';
import { isMissing } from '../../base/errors.ts';
import { overlap } from '../../base/paths.ts';
import { userFolders } from '../../policy/user-folders.ts';
import { namesIn } from './data-folder.ts';
import { isOwnerAlive, newOwnedName } from './owners.ts';

/** Longer than any call takes. */
const KEPT_MS = 3_600_000;
const WAIT_LIMIT_MS = 15_000;
/** Only Linux tells a process from a later one with its id. Elsewhere a write that is this old counts as dead. */
const MAX_AGE_MS = process.platform === 'linux' ? Number.POSITIVE_INFINITY : 60_000;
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
const ageOf = (name: string): number => Date.now() - Number.parseInt(name, 10);

function isUnderWay(name: string): boolean {
  return !name.endsWith(ENDED) && isOwnerAlive(name.split('_')[1]) && ageOf(name) < MAX_AGE_MS;
}

export class WriteLog {
  private readonly known = lastUsed<Write>(256);

  constructor(private readonly roots: () => string[]) {}

  async during<T>(write: Write, work: () => Promise<T>): Promise<T> {
    const path = join(writesFolder(), `${Date.now()}_${newOwnedName()}`);
    try {
      mkdirSync(writesFolder(), { recursive: true, mode: 0o700 });
      writeFileSync(path, JSON.stringify(write));
      this.dropBefore(write);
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
    return this.listed(isUnderWay);
  }

  /** Waits until nothing is being written in the roots. Returns the function that lists what has been written since. */
  async whenQuiet(signal: AbortSignal): Promise<() => Write[]> {
    const deadline = performance.now() + WAIT_LIMIT_MS;
    for (;;) {
      const over = new Set<string>();
      const open = this.listed((name) => isUnderWay(name) || !over.add(name));
      if (open.length === 0 || performance.now() > deadline) return () => this.listed((name) => !over.has(name));
      await sleep(2);
      signal.throwIfAborted();
    }
  }

  /** A reader that would learn something from an earlier write in the same roots learns it from this one too. */
  private dropBefore(write: Write): void {
    for (const name of namesIn(writesFolder()).filter((one) => !isUnderWay(one))) {
      const earlier = this.read(name);
      const isCovered =
        typeof earlier === 'object' && `${earlier.roots}` === `${write.roots}` && (earlier.isAtomic || !write.isAtomic);
      if (isCovered || ageOf(name) > KEPT_MS) rmSync(join(writesFolder(), name), { force: true });
    }
  }

  private listed(isWanted: (name: string) => boolean): Write[] {
    const writes = namesIn(writesFolder())
      .filter(isWanted)
      .map((name) => this.read(name));
    if (writes.includes('gone')) return this.listed(isWanted);
    return writes.filter((write) => typeof write === 'object').filter(({ roots }) => overlap(roots, this.roots()));
  }

  /** Its file is `empty` until the write begins, and `gone` once it is renamed or covered by a later one. */
  private read(name: string): Write | 'empty' | 'gone' {
    const key = name.replace(ENDED, '');
    try {
      const write: Write = this.known.get(key) ?? JSON.parse(readFileSync(join(writesFolder(), name), 'utf8'));
      this.known.set(key, write);
      return write;
    } catch (error) {
      return isMissing(error) ? 'gone' : 'empty';
    }
  }
}
