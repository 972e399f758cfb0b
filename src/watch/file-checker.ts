import { createHash } from 'node:crypto';
import { chunksOf } from '../base/async.ts';
import { readSmallFile, statAll } from '../tree/disk.ts';
import { isRacy, NO_STAMP, stampOf, tickOf } from '../tree/stamps.ts';
import { type EntryTable, PathCache } from '../tree/table.ts';

const STAMPS = Symbol('stamps');
const MAX_HASHED_BYTES = 4 * 2 ** 20;
const BATCH = 16_384;

/** Finds the files that were written to, where no events tell. */
export class FileChecker {
  /** The contents of files that changed so shortly before their last check that their stamps prove nothing. */
  private readonly racy = new Map<string, string | undefined>();

  constructor(private readonly table: EntryTable) {}

  /**
   * Returns those of `ids` that were written to. With `remember`, each is compared with its stamp from the
   * last such check. A file without one counts if its ctime, which no program can set back, is after `since`.
   */
  async modifiedAmong(ids: number[], since: number, remember: boolean): Promise<number[]> {
    const { table } = this;
    const modified: number[] = [];
    for (const batch of chunksOf(ids, BATCH)) {
      const cache = new PathCache(table);
      const paths = batch.map((id) => cache.of(id));
      const statAt = Date.now();
      const results = await statAll(paths);
      for (const [index, id] of batch.entries()) {
        const found = results[index];
        if (typeof found === 'string') continue;
        table.setMetadata(id, found.size, found.mtimeMs);
        const before = remember ? table.extraColumn(STAMPS)[id] : NO_STAMP;
        const stamp = stampOf(found);
        let differs = before === NO_STAMP ? found.ctimeMs > since - tickOf(found) : stamp !== before;
        if (remember) {
          table.extraColumn(STAMPS)[id] = stamp;
          const isRacyNow = isRacy(found, statAt);
          if (isRacyNow || this.racy.has(paths[index])) {
            differs = (await this.contentsDiffer(paths[index], isRacyNow)) || differs;
          }
        }
        if (differs) modified.push(id);
      }
    }
    return modified;
  }

  forget(path: string): void {
    this.racy.delete(path);
  }

  private async contentsDiffer(path: string, isRacyNow: boolean): Promise<boolean> {
    const bytes = await readSmallFile(path, MAX_HASHED_BYTES);
    const hash = bytes && createHash('sha1').update(bytes).digest('base64');
    const differs = this.racy.has(path) && (hash === undefined || hash !== this.racy.get(path));
    if (isRacyNow) this.racy.set(path, hash);
    else this.racy.delete(path);
    return differs;
  }
}
