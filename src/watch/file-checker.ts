import { createHash } from 'node:crypto';
import type { Bitset } from '../base/bitset.ts';
import { readSmallFile } from '../tree/disk.ts';
import { isRacy, NO_STAMP, stampOf, tickOf } from '../tree/stamps.ts';
import { statRows } from '../tree/stat-rows.ts';
import type { EntryTable } from '../tree/table.ts';

const STAMPS = Symbol('stamps');
export const MAX_HASHED_BYTES = 4 * 2 ** 20;

/** Undefined for a file that is large, or cannot be read. */
export async function contentHash(path: string): Promise<string | undefined> {
  const bytes = await readSmallFile(path, MAX_HASHED_BYTES);
  return bytes && createHash('sha1').update(bytes).digest('base64');
}

/** Finds the files that were written to, where no events tell. */
export class FileChecker {
  /** The contents of files that changed so shortly before their last check that their stamps prove nothing. */
  private readonly racy = new Map<string, string | undefined>();

  constructor(private readonly table: EntryTable) {}

  /**
   * Returns those of `rows` that were written to. With `remember`, each is compared with its stamp from the
   * last such check. A file without one counts if its ctime, which no program can set back, is after `since`.
   */
  async modifiedAmong(rows: Bitset, since: number, remember: boolean): Promise<Bitset> {
    const { table } = this;
    const modified = rows.emptied();
    const doubtful: { id: number; path: string; isRacyNow: boolean }[] = [];
    const statAt = Date.now();
    await statRows(table, rows, (id, found, path) => {
      if (typeof found === 'string') return;
      table.setMetadata(id, found.size, found.mtimeMs);
      const before = remember ? table.extraColumn(STAMPS)[id] : NO_STAMP;
      const stamp = stampOf(found);
      if (before === NO_STAMP ? found.ctimeMs > since - tickOf(found) : stamp !== before) modified.add(id);
      if (!remember) return;
      table.extraColumn(STAMPS)[id] = stamp;
      const isRacyNow = isRacy(found, statAt);
      if (isRacyNow || this.racy.has(path)) doubtful.push({ id, path, isRacyNow });
    });
    for (const { id, path, isRacyNow } of doubtful) if (await this.contentsDiffer(path, isRacyNow)) modified.add(id);
    return modified;
  }

  forget(path: string): void {
    this.racy.delete(path);
  }

  private async contentsDiffer(path: string, isRacyNow: boolean): Promise<boolean> {
    const hash = await contentHash(path);
    const differs = this.racy.has(path) && (hash === undefined || hash !== this.racy.get(path));
    if (isRacyNow) this.racy.set(path, hash);
    else this.racy.delete(path);
    return differs;
  }
}
