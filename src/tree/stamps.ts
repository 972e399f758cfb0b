/** Small numbers that tell, from `stat` alone, whether something has changed. */
import { statAll } from './disk.ts';
import type { Metadata, StatResult } from './disk-tasks.ts';

/** Equal to no stamp: whatever has it is looked at again. */
export const NO_STAMP = 0;

/** The kernel stamps files from a clock that ticks every few milliseconds, and lags by as much. */
const CLOCK_TICK_MS = 20;
/** Some file systems keep whole seconds, and FAT only even ones. */
const COARSE_TICK_MS = 2000;

/** As many as fit in a number beside a stamp. */
const INODES = 2 ** 21;

const numbers = new Float64Array(4);
const halves = new Int32Array(numbers.buffer);

function hash(a: number, b: number, c: number, d: number): number {
  numbers[0] = a;
  numbers[1] = b;
  numbers[2] = c;
  numbers[3] = d;
  let mixed = 0;
  for (let at = 0; at < halves.length; at++) {
    mixed = Math.imul(mixed ^ halves[at], 0x9e3779b1);
    mixed ^= mixed >>> 15;
  }
  return mixed || 1;
}

/** The ctime is part of it, so a write that keeps the size and sets the mtime back still shows. */
export function stampOf(found: StatResult): number {
  if (typeof found === 'string') return found === 'missing' ? -1 : -2;
  return hash(found.ino, found.size, found.mtimeMs, found.ctimeMs);
}

/** Differs when another folder has taken this one's place. Linux reuses inode numbers at once. */
export function identityOf(found: Metadata): number {
  return hash(found.ino, process.platform === 'linux' ? found.birthtimeMs : 0, 0, 0);
}

export function tickOf({ ctimeMs }: Metadata): number {
  return ctimeMs % 1000 === 0 ? COARSE_TICK_MS : CLOCK_TICK_MS;
}

/** Whether it changed so shortly before `statAt` that one more change could leave the stamp as it is. */
export function isRacy(found: StatResult, statAt: number): boolean {
  return typeof found !== 'string' && found.ctimeMs > statAt - tickOf(found) && found.ctimeMs < Date.now() + 1000;
}

/** The stamp to compare with later. */
export function settledStamp(found: StatResult, statAt: number): number {
  return isRacy(found, statAt) ? NO_STAMP : stampOf(found);
}

/** Stands for a file's contents, wherever and whenever it is met again; but only if it is above 0. */
export function contentKey(found: StatResult, statAt: number): number {
  if (typeof found === 'string') return 0;
  return (isRacy(found, statAt) ? -1 : 1) * ((found.ino % INODES) * 2 ** 32 + (stampOf(found) >>> 0));
}

/** The same for all keys of one inode. */
export function inodeOfKey(key: number): number {
  return Math.floor(Math.abs(key) / 2 ** 32);
}

/**
 * A few files that something was computed from, wherever they lie and whether or not they exist.
 * They are checked with `stat`, through links, so no way of saving or repointing them is missed.
 */
export class InputFiles {
  private readonly stamps = new Map<string, { stamp: number; isRacy: boolean }>();

  get paths(): string[] {
    return [...this.stamps.keys()];
  }

  /** As they were when added, in the order of `paths`. */
  get firstStamps(): number[] {
    return [...this.stamps.values()].map(({ stamp }) => stamp);
  }

  /** Call it before reading the files. */
  async add(...paths: string[]): Promise<void> {
    const statAt = Date.now();
    const found = await statAll(paths, { followLinks: true });
    paths.forEach((path, index) => {
      if (!this.stamps.has(path))
        this.stamps.set(path, { stamp: stampOf(found[index]), isRacy: isRacy(found[index], statAt) });
    });
  }

  /** The files that may differ from when they were added. */
  async changed(): Promise<string[]> {
    const { paths } = this;
    const found = await statAll(paths, { followLinks: true });
    const before = [...this.stamps.values()];
    return paths.filter((_, index) => before[index].isRacy || before[index].stamp !== stampOf(found[index]));
  }
}
