import { isWithin } from '../base/paths.ts';

/** Longer than a language server stays idle, so that none which runs loses its generated sources. */
const UNUSED_MS = 35 * 60_000;

/** Where ignored folders have lately been asked for. Those on the way to such a path, and below it, are listed. */
export class OpenedPaths {
  /** The least recently asked for comes first. */
  private readonly askedAt = new Map<string, number>();

  /** Returns whether that may bring in further folders. */
  add(path: string): boolean {
    const isWider = !this.askedAt.delete(path) && !this.some((other) => isWithin(other, path));
    this.askedAt.set(path, performance.now());
    return isWider;
  }

  reaches(folder: string): boolean {
    return this.some((path) => isWithin(path, folder) || isWithin(folder, path));
  }

  /** Returns whether there were any. */
  dropUnused(): boolean {
    const { size } = this.askedAt;
    for (const [path, time] of this.askedAt) {
      if (time > performance.now() - UNUSED_MS) break;
      this.askedAt.delete(path);
    }
    return this.askedAt.size < size;
  }

  private some(test: (path: string) => boolean): boolean {
    for (const path of this.askedAt.keys()) if (test(path)) return true;
    return false;
  }
}
