import { LRUCache } from 'lru-cache';
import { UserError } from '../base/errors.ts';
import { isKind, readSmallFile, statOne } from '../tree/disk.ts';
import { NO_STAMP, settledStamp, stampOf } from '../tree/stamps.ts';
import { Kind } from '../tree/table.ts';
import type { ChangeLog } from '../watch/change-log.ts';
import { weightOf } from './kept-bytes.ts';
import { SourceFile } from './source-file.ts';

const MAX_FILE_BYTES = 64 * 2 ** 20;
/** Room for all that one call may parse. */
const MAX_KEPT_BYTES = 40 * 2 ** 20;

/** Reads files as they are now. While a file's bytes stay the same, so does its object, with its syntax. */
export class Sources {
  private readonly kept = new LRUCache<string, { stamp: number; file: SourceFile }>({
    maxSize: MAX_KEPT_BYTES,
    sizeCalculation: ({ file }) => weightOf(file.bytes),
  });
  private cursor = 0;

  constructor(private readonly log: ChangeLog) {}

  /** Undefined if nothing is there. The caller has checked that the path may be read. */
  async read(path: string): Promise<SourceFile | undefined> {
    const statAt = Date.now();
    const found = await statOne(path, { followLinks: true });
    if (found === 'missing') return undefined;
    if (!isKind(found, Kind.file)) throw new UserError(`${path} is not a readable file.`);
    const known = this.kept.get(path);
    let file = known?.stamp === stampOf(found) ? known.file : undefined;
    if (!file) {
      const bytes = await readSmallFile(path, MAX_FILE_BYTES, { followLinks: true });
      if (!bytes) throw new UserError(`${path} is unreadable, or over ${MAX_FILE_BYTES / 2 ** 20} MB.`);
      file = known?.file.bytes.equals(bytes) ? known.file : new SourceFile(path, bytes);
    }
    this.keep(file, settledStamp(found, statAt));
    return file;
  }

  /** Offers a version that has just been written. It is used if the disk turns out to agree. */
  keep(file: SourceFile, stamp = NO_STAMP): void {
    this.dropDeleted();
    this.kept.set(file.path, { stamp, file });
  }

  private dropDeleted(): void {
    for (const { kind, path } of this.log.since(this.cursor).changes) if (kind === 'deleted') this.kept.delete(path);
    this.cursor = this.log.end;
  }
}
