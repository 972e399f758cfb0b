/** Finds the writes in watched folders that inotify does not report: through a memory map, or a hard link elsewhere. */
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { inParallel } from '../base/async.ts';
import { statAll, statOne } from '../tree/disk.ts';
import type { Metadata } from '../tree/disk-tasks.ts';
import { stampOf } from '../tree/stamps.ts';
import { rowsWithin } from '../tree/subtrees.ts';
import { type EntryTable, type Folder, PathCache } from '../tree/table.ts';
import type { ChangeKind } from './change-log.ts';
import { contentHash, MAX_HASHED_BYTES } from './file-checker.ts';

/** Enough to go to a worker, and few enough that building their paths holds up no request. */
const BATCH = 768;
/** Further writes to a mapped page leave no trace until the kernel has written it back, by default within 35 s. */
const WRITEBACK_MS = 40_000;
const MAX_COMPARED = { files: 128, bytes: 2 * MAX_HASHED_BYTES };
/** A request may be waiting while these are read. */
const MAX_READ_AT_ONCE = { files: 8, bytes: 2 ** 17 };

interface Sighting {
  path: string;
  found: Metadata;
  statAt: number;
}

/** A file whose contents are compared from one sweep to the next. */
interface Compared {
  stamp: number;
  hash: string | undefined;
  /** It has been written to without an event, so it is likely to be again. */
  wasSilent: boolean;
}

export class SilentWrites {
  /** The log accounts for every ctime up to this one. */
  private sweptAt = Date.now();
  /** When each file was logged, if since then. */
  private readonly loggedAt = new Map<string, number>();
  private compared = new Map<string, Compared>();
  private readonly justLogged = new Set<string>();

  constructor(private readonly table: EntryTable) {}

  logged(kind: ChangeKind, path: string): void {
    if (kind === 'deleted') this.loggedAt.delete(path);
    else this.loggedAt.set(path, Date.now());
    if (kind !== 'deleted' && this.justLogged.size < MAX_READ_AT_ONCE.files) this.justLogged.add(path);
  }

  /** A file that was just written may be mapped, and be written again before a sweep has contents to compare with. */
  async readJustLogged(): Promise<void> {
    const paths = [...this.justLogged];
    this.justLogged.clear();
    for (const path of paths) {
      if (this.compared.size >= 2 * MAX_COMPARED.files) return;
      const found = await statOne(path);
      if (typeof found === 'string' || found.size > MAX_READ_AT_ONCE.bytes) continue;
      const wasSilent = Boolean(this.compared.get(path)?.wasSilent);
      this.compared.set(path, { stamp: stampOf(found), hash: await contentHash(path), wasSilent });
    }
  }

  /** The files that have changed since they were last logged. `applyEvents` logs those that did raise an event. */
  async find(
    watched: ReadonlyMap<Folder, unknown>,
    isUrgent: boolean,
    applyEvents: () => Promise<void>,
  ): Promise<string[]> {
    const { table } = this;
    const { generation } = table;
    const startedAt = Date.now();
    const changed = new Set<Sighting>();
    const mayBeMapped: Sighting[] = [];
    const rows = rowsWithin(table, watched.keys(), false).and(table.alive).and(table.isFile);
    await inParallel(rows.batches(BATCH), isUrgent ? availableParallelism() + 1 : 1, async (batch) => {
      if (table.generation !== generation || watched.size === 0) return;
      const ids = batch.filter((id) => table.alive.has(id));
      const cache = new PathCache(table);
      const paths = ids.map((id) => cache.of(id));
      const statAt = Date.now();
      const results = await statAll(paths);
      if (table.generation !== generation) return;
      results.forEach((found, at) => {
        if (typeof found === 'string') return;
        const sighting = { path: paths[at], found, statAt };
        const hasChanged = this.hasChanged(ids[at], sighting);
        if (hasChanged) changed.add(sighting);
        if (hasChanged || found.mtimeMs > this.sweptAt - WRITEBACK_MS || this.compared.get(paths[at])?.wasSilent)
          mayBeMapped.push(sighting);
      });
    });
    // The rows were renumbered meanwhile.
    if (table.generation !== generation) return this.find(watched, isUrgent, applyEvents);

    await this.compareContents(mayBeMapped, changed);
    if (changed.size > 0) await applyEvents();
    const silent = [...changed].filter((one) => !this.isLoggedSince(one)).map(({ path }) => path);
    for (const path of silent) {
      const compared = this.compared.get(path);
      if (compared) compared.wasSilent = true;
    }
    this.sweptAt = startedAt;
    for (const [path, time] of this.loggedAt) if (time < startedAt) this.loggedAt.delete(path);
    return silent;
  }

  /** Within one millisecond the order is not known, and a second entry in the log is better than none. */
  private isLoggedSince({ path, statAt }: Sighting): boolean {
    return (this.loggedAt.get(path) ?? 0) > statAt;
  }

  private hasChanged(id: number, sighting: Sighting): boolean {
    const { table } = this;
    const { size, mtimeMs, ctimeMs } = sighting.found;
    if (this.isLoggedSince(sighting)) return false;
    // The kernel's clock lags ours, so the ctime alone would miss a write just after the last look.
    if (!table.hasMetadata.has(id)) table.setMetadata(id, size, mtimeMs);
    else if (table.size(id) !== size || table.mtimes[id] !== mtimeMs) return true;
    const knownAt = Math.max(this.sweptAt, this.loggedAt.get(sighting.path) ?? 0);
    return Math.floor(ctimeMs) > knownAt && ctimeMs < Date.now() + 1000;
  }

  /** Adds to `changed` the files whose bytes differ under the same stamp. The likeliest come first, within a budget. */
  private async compareContents(files: Sighting[], changed: Set<Sighting>): Promise<void> {
    const before = this.compared;
    const isLikely = (file: Sighting): number => Number(changed.has(file) || before.get(file.path)?.wasSilent === true);
    const small = files.filter(({ found }) => found.size <= MAX_HASHED_BYTES);
    small.sort((a, b) => isLikely(b) - isLikely(a) || b.found.mtimeMs - a.found.mtimeMs);
    this.compared = new Map();
    let bytesLeft = MAX_COMPARED.bytes;
    for (const file of small.slice(0, MAX_COMPARED.files)) {
      if (file.found.size > bytesLeft) continue;
      bytesLeft -= file.found.size;
      const old = before.get(file.path);
      const now = {
        stamp: stampOf(file.found),
        hash: await contentHash(file.path),
        wasSilent: Boolean(old?.wasSilent),
      };
      if (old?.stamp === now.stamp && old.hash !== now.hash) changed.add(file);
      this.compared.set(file.path, now);
      await setImmediate();
    }
  }
}
