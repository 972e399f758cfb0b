import { foldersUpFrom } from '../base/paths.ts';

/** Longer than a language server stays idle, so that none which runs loses its generated sources. */
const UNUSED_MS = 35 * 60_000;
/** Each drop costs a look at all folders, so several are gathered. */
const GATHER_MS = 5 * 60_000;

/** Where ignored folders have lately been asked for. Those on the way to such a path, and below it, are listed. */
export class OpenedPaths {
  /** The least recently asked for comes first. */
  private readonly askedAt = new Map<string, number>();
  private onTheWay = new Set<string>();

  /** Returns whether that may bring in further folders. */
  add(path: string): boolean {
    const isKnown = this.askedAt.delete(path);
    const isWider = !isKnown && !this.holds(path);
    this.askedAt.set(path, performance.now());
    if (!isKnown) for (const folder of foldersUpFrom(path)) this.onTheWay.add(folder);
    return isWider;
  }

  reaches(folder: string): boolean {
    return this.onTheWay.has(folder) || this.holds(folder);
  }

  /** Returns whether any were dropped. */
  dropUnused(): boolean {
    const limit = performance.now() - UNUSED_MS;
    const [oldest = Number.POSITIVE_INFINITY] = this.askedAt.values();
    if (oldest > limit - GATHER_MS) return false;
    for (const [path, time] of this.askedAt) if (time < limit) this.askedAt.delete(path);
    this.onTheWay = new Set([...this.askedAt.keys()].flatMap(foldersUpFrom));
    return true;
  }

  private holds(path: string): boolean {
    return this.askedAt.size > 0 && foldersUpFrom(path).some((folder) => this.askedAt.has(folder));
  }
}
