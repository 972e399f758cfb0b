import type { Stats } from 'node:fs';
import { availableParallelism } from 'node:os';
import { abortable, inParallel } from '../../base/async.ts';
import { Bitset } from '../../base/bitset.ts';
import { messageOf } from '../../base/errors.ts';
import { log } from '../../base/log.ts';
import { runTask } from '../../base/workers.ts';
import type { CacheFile } from '../../policy/cache.ts';
import { statNow } from '../../tree/disk-tasks.ts';
import { remoteMountOf } from '../../tree/mounts.ts';
import { contentKey, inodeOfKey } from '../../tree/stamps.ts';
import { statRows } from '../../tree/stat-rows.ts';
import { NO_ENTRY, PathCache } from '../../tree/table.ts';
import type { ChangeLog } from '../../watch/change-log.ts';
import type { LiveTree } from '../../watch/live-tree.ts';
import type { Required } from '../regex/required-text.ts';
import { indexFileOf, loadStore, saveStore } from './saved-index.ts';
import { ANYTHING, signTask } from './signature.ts';
import { groupTest, NO_ROW, SignatureStore } from './signature-store.ts';

/** Each row's slot, plus one. */
const SLOTS = Symbol('text slots');
const BATCH = 192;
const MAX_BYTES = 2 ** 30;
/** Files that keep changing are not signed after every search. */
const REBUILD_DELAY_MS = 200;
/** Reading a file costs about as much as loading and checking this much of a saved index. */
const SAVED_BYTES_PER_SCAN = 4096;
const MIN_FILES_FOR_ONE_SEARCH = 1000;

export interface TextIndexOptions {
  changes: ChangeLog;
  /** False in a command that answers once: it may use a saved index, and builds none. */
  builds(): boolean;
  maxCacheBytes: number;
}

export interface TextIndexStatus {
  files: number;
  bytes: number;
  building: boolean;
}

/** Rules out files of one tree that cannot hold a text. A file that it does not cover is never ruled out. */
export class TextIndex {
  private store = new SignatureStore();
  /** The rows that have a slot. */
  private covered = Bitset.empty();
  /** Rows that are being read. A change takes a row out, so that its outdated result is not entered. */
  private pending = Bitset.empty();
  private cursor: number;
  private generation: number;
  private readonly file: CacheFile;
  private restoring: Promise<void> | undefined;
  private building = false;
  private unsaved = 0;

  constructor(
    private readonly tree: LiveTree,
    private readonly options: TextIndexOptions,
  ) {
    this.cursor = options.changes.end;
    this.generation = tree.table.generation;
    this.file = indexFileOf(tree.path, options.maxCacheBytes);
  }

  get status(): TextIndexStatus {
    return { files: this.covered.count(), bytes: this.store.bytes, building: this.building };
  }

  /** Those of `files` that may hold what is required. The caller holds a snapshot. */
  async narrow(files: Bitset, required: Required, signal?: AbortSignal): Promise<Bitset> {
    const test = groupTest(required);
    if (!test) return files;
    this.catchUp();
    const isRestored = this.restoring !== undefined;
    if (!isRestored && (await this.isWorthRestoring(files.count()))) this.restoring ??= this.restore();
    if (!this.restoring) return files;
    await (signal ? abortable(this.restoring, signal) : this.restoring);
    // Where no events tell of writes, only a `stat` of each file does. A restore for this search has just made those.
    if (isRestored && this.tree.isPolled) (await this.tree.snapshot('files')).release();
    this.catchUp();
    const possible = files.emptied();
    this.store.select(test, (row) => possible.add(row));
    return possible.or(files.copy().without(this.covered)).and(files);
  }

  /** Covers what is not yet covered, in the background. */
  buildSoon(): void {
    const { table } = this.tree;
    if (this.building || !this.options.builds()) return;
    this.catchUp();
    if (this.uncoveredAmong(table.alive.copy().without(table.ignored)).isEmpty()) return;
    this.building = true;
    const build = (): Promise<void> =>
      this.build()
        .catch((error) => log[this.tree.isClosed ? 'debug' : 'warn'](`Text indexing stopped: ${messageOf(error)}`))
        .finally(() => {
          this.building = false;
        });
    setTimeout(build, this.store.bytes > 0 ? REBUILD_DELAY_MS : 0).unref();
  }

  private async isWorthRestoring(files: number): Promise<boolean> {
    if (files < MIN_FILES_FOR_ONE_SEARCH) return false;
    const size = await this.file.size();
    return size > 0 && size < files * SAVED_BYTES_PER_SCAN;
  }

  private uncoveredAmong(rows: Bitset): Bitset {
    return rows.copy().and(this.tree.table.isFile).without(this.covered);
  }

  /** Follows the table's new numbering, and forgets the files that have changed. */
  private catchUp(): void {
    const { table, path: root } = this.tree;
    if (this.covered.words.length * 32 < table.count) this.covered = this.covered.copy(table.count * 1.25);
    if (this.generation !== table.generation) {
      this.generation = table.generation;
      this.covered = this.covered.emptied();
      this.store.rows.fill(NO_ROW);
      table.extraColumn(SLOTS).forEach((slot, id) => {
        if (slot > 0) this.claim(id, slot - 1);
      });
      this.store.releaseUnclaimed();
    }
    const { changes, complete } = this.options.changes.since(this.cursor);
    this.cursor = this.options.changes.end;
    if (!complete) {
      this.forgetAll();
      return;
    }
    if (this.store.bytes === 0 && this.pending.isEmpty()) return;
    const written = changes.filter((change) => change.kind !== 'deleted' && !change.isFolder && change.root === root);
    const linked = new Set<number>();
    for (const path of new Set(written.map((change) => change.path))) {
      const id = table.findPath(path);
      if (id !== NO_ENTRY) this.forget(id);
      const found = remoteMountOf(path) ? 'unreadable' : (statNow(path) as Stats | 'missing' | 'unreadable');
      if (typeof found !== 'string' && found.nlink > 1) linked.add(inodeOfKey(contentKey(found, 0)));
    }
    // A file that has gained another name may have been written to through it.
    const { keys, rows } = this.store;
    for (let slot = 0; linked.size > 0 && slot < keys.length; slot++) {
      if (rows[slot] !== NO_ROW && linked.has(inodeOfKey(keys[slot]))) this.forget(rows[slot]);
    }
  }

  /** What is saved can still be taken over, file by file. */
  private forgetAll(): void {
    this.pending = this.pending.emptied();
    for (const id of this.covered.toArray()) this.forget(id);
    if (!this.building) this.restoring = undefined;
  }

  private claim(id: number, slot: number): void {
    this.tree.table.extraColumn(SLOTS)[id] = slot + 1;
    this.store.rows[slot] = id;
    this.covered.add(id);
  }

  private forget(id: number): void {
    const slots = this.tree.table.extraColumn(SLOTS);
    if (this.covered.has(id)) this.store.release(slots[id] - 1);
    slots[id] = 0;
    this.covered.delete(id);
    this.pending.delete(id);
  }

  /** Runs `work` on the files that are not covered, while their ids hold. */
  private async withUncovered(work: (rows: Bitset) => Promise<void>): Promise<void> {
    // Polling needs a stamp of each file from before it is read.
    const snapshot = await this.tree.snapshot(this.options.builds() ? 'files' : 'names');
    try {
      this.catchUp();
      for (const id of this.covered.copy().without(snapshot.searched).toArray()) this.forget(id);
      this.pending = this.uncoveredAmong(snapshot.searched);
      await work(this.pending.copy());
    } finally {
      snapshot.release();
    }
  }

  /** Takes over each saved signature whose file is still as it was. It comes before any building. */
  private async restore(): Promise<void> {
    if ((await this.file.size()) === 0) return;
    await this.withUncovered(async (rows) => {
      const { table } = this.tree;
      const keys = new Float64Array(table.count);
      const statAt = Date.now();
      const [saved] = await Promise.all([
        loadStore(this.file),
        statRows(table, rows, (id, found) => {
          keys[id] = contentKey(found, statAt);
        }),
      ]);
      if (!saved) return;
      this.store = saved;
      const slots = new Map(saved.keys.map((key, slot) => [key, slot]));
      this.pending.forEach((id) => {
        const slot = keys[id] > 0 ? slots.get(keys[id]) : undefined;
        if (slot !== undefined && saved.rows[slot] === NO_ROW) this.claim(id, slot);
      });
      saved.releaseUnclaimed();
    }).catch((error) => log.info(`The saved text index was not used: ${messageOf(error)}`));
  }

  private async build(): Promise<void> {
    const started = performance.now();
    this.restoring ??= this.restore();
    await this.restoring;
    await this.withUncovered((rows) =>
      inParallel(rows.batches(BATCH), Math.min(availableParallelism(), 8), (ids) => this.sign(ids)),
    );
    const files = this.covered.count();
    if (this.unsaved < files / 20) return;
    log.info(
      `Indexed the text of ${files} files of ${this.tree.path} in ${Math.round(performance.now() - started)} ms`,
    );
    this.unsaved = 0;
    await saveStore(this.file, this.store);
  }

  private async sign(ids: number[]): Promise<void> {
    if (this.tree.isClosed) throw new Error(`${this.tree.path} is no longer a root`);
    const paths = new PathCache(this.tree.table);
    const { keys, lengths, words } = await runTask(signTask, ids.map((id) => paths.of(id)).join('\0'));
    let offset = 0;
    for (const [at, id] of ids.entries()) {
      const signed = { key: keys[at], words: words.subarray(offset, offset + lengths[at]) };
      offset += lengths[at];
      if (this.pending.has(id)) this.claim(id, this.store.add(this.store.bytes < MAX_BYTES ? signed : ANYTHING, id));
    }
    this.unsaved += ids.length;
  }
}
