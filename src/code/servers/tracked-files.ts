import { versionOf } from '../../base/hash.ts';
import { isKind, readSmallFile, statAll } from '../../tree/disk.ts';
import { isRacy, stampOf } from '../../tree/stamps.ts';
import { Kind } from '../../tree/table.ts';

const MAX_HASHED_BYTES = 32 * 2 ** 20;

interface State {
  stamp: number;
  isRacy: boolean;
  /** A file's hash; for anything else, its stamp. */
  contents: string;
}

const CHANGED: State = { stamp: 0, isRacy: true, contents: '' };

/** Files and folders that are checked with `stat` before each answer. Writing the same bytes again is no change. */
export class TrackedFiles {
  private readonly states = new Map<string, State>();

  get paths(): string[] {
    return [...this.states.keys()];
  }

  has(path: string): boolean {
    return this.states.has(path);
  }

  /** `readAt` is for files that the server has read already: one that was written after that counts as changed. */
  async add(paths: string[], readAt = Number.POSITIVE_INFINITY): Promise<void> {
    await this.update(
      [...new Set(paths)].filter((path) => !this.has(path)),
      readAt,
    );
  }

  /** Those that differ from when they were added, or from the last call that `accepts`. */
  changed(accepts: boolean): Promise<string[]> {
    return this.update([...this.states.keys()], Number.POSITIVE_INFINITY, accepts);
  }

  private async update(paths: string[], readAt: number, accepts = true): Promise<string[]> {
    const statAt = Date.now();
    const changed: string[] = [];
    for (const [at, found] of (await statAll(paths, { followLinks: true })).entries()) {
      const path = paths[at];
      const known = this.states.get(path);
      const stamp = stampOf(found);
      if (known?.stamp === stamp && !known.isRacy) continue;
      const bytes = isKind(found, Kind.file) && (await readSmallFile(path, MAX_HASHED_BYTES, { followLinks: true }));
      const state = { stamp, isRacy: isRacy(found, statAt), contents: bytes ? versionOf(bytes) : `${stamp}` };
      const differs = known !== undefined && known.contents !== state.contents;
      if (differs) changed.push(path);
      if (accepts || !differs)
        this.states.set(path, typeof found !== 'string' && found.ctimeMs > readAt ? CHANGED : state);
    }
    return changed;
  }
}
