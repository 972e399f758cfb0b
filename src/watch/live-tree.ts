import { coalesced } from '../base/async.ts';
import type { Bitset } from '../base/bitset.ts';
import { messageOf, UserError } from '../base/errors.ts';
import type { Gap } from '../base/gaps.ts';
import { log } from '../base/log.ts';
import type { StatResult } from '../tree/disk-tasks.ts';
import { statRows } from '../tree/stat-rows.ts';
import { rowsWithin } from '../tree/subtrees.ts';
import { EntryTable } from '../tree/table.ts';
import { onOverflow } from './events.ts';
import { Reconciler, type ReconcilerOptions } from './reconciler.ts';
import { SweepSchedule } from './sweep-schedule.ts';

/** How much must be true. Where folders are polled, `names` costs a `stat` per folder and `files` one per file. */
export type Freshness = 'names' | 'files';

export interface Problem {
  path: string;
  reason: string;
}

/** The entries of a tree at one moment. Ids keep their meaning until `release`. Do not change the sets. */
export interface Snapshot {
  tree: LiveTree;
  table: EntryTable;
  alive: Bitset;
  /** Alive, and not ignored. */
  searched: Bitset;
  problems: Problem[];
  caveats: LiveTree['caveats'];
  /** The nested git worktrees, whose contents are left out. */
  worktrees: string[];
  release(): void;
}

export interface WatchStatus {
  strategy: 'events' | 'poll' | 'mixed';
  guarantee: string;
  watched_folders: number;
  polled_folders: number;
  polling_because: string[];
  rescans: number;
  restarts: number;
}

const GUARANTEES = {
  events: 'every change that raises an event, and every mount, is in the answer to the next request',
  poll: 'each request checks the disk with stat, and is as fresh as stat is on this file system',
  mixed:
    'changes that raise an event in watched folders are in the next answer; each request checks the others with stat',
};
const RECURSIVE_GUARANTEES = {
  other: 'names are as of a cookie that each request waits for; sizes, times and text are checked with stat',
  darwin:
    'best effort for names, since under load macOS can deliver an event after the cookie that each request waits for; sizes, times and text are checked with stat',
};
/** Events are applied this long after the first, so that few wait for the next request. */
const BACKGROUND_MS = 100;
const AUDIT_AFTER_MS = 2000;
const AUDIT_EVERY_MS = 60_000;

/** A table that is kept true, and the barrier in front of it. */
export class LiveTree {
  readonly table: EntryTable;
  /** False until the first crawl has ended. */
  ready = false;
  isClosed = false;
  protected readonly reconciler: Reconciler;
  private stopListening: (() => void) | undefined;
  protected readonly pass = coalesced(() => this.runPass());
  /** What the next pass must do beyond applying events. */
  private wanted = { poll: false, files: false, audit: false };
  private sets: { version: number; alive: Bitset; searched: Bitset } | undefined;
  private readonly sweeps = new SweepSchedule((isUrgent) => this.sweep(isUrgent));
  private readers = 0;
  private waiting = 0;
  private backgroundTimer: NodeJS.Timeout | undefined;
  private auditTimer: NodeJS.Timeout | undefined;
  private auditedAt = Number.NEGATIVE_INFINITY;

  constructor(
    readonly path: string,
    private readonly options: ReconcilerOptions,
    /** The cursor from which its changes are in the log. */
    readonly loggedFrom = 0,
  ) {
    this.table = new EntryTable(path);
    this.reconciler = new Reconciler(this.table, options, () => this.applySoon());
  }

  /** Begins watching and crawling without waiting for a request. */
  start(): void {
    this.inBackground();
  }

  /** The barrier: resolves once every change made before this call is in the table and the log. */
  async snapshot(freshness: Freshness = 'names'): Promise<Snapshot> {
    this.waiting++;
    await this.catchUp(freshness).finally(() => this.waiting--);
    if (this.isClosed) throw new UserError(`${this.path} stopped being a root during the call. Call again.`);
    this.scheduleAudit();
    if (this.isSwept) this.sweeps.noteUse();

    // The next pass begins with a turn of the loop, so nothing has changed since this one ended.
    const { table, reconciler } = this;
    if (this.sets?.version !== table.version) {
      const alive = table.alive.copy(table.count);
      this.sets = { version: table.version, alive, searched: alive.copy().without(table.ignored) };
    }
    const { problems, caveats } = this;
    const worktrees = [...reconciler.crawler.worktrees].map((folder) => table.folderPath(folder));
    this.readers++;
    const release = (): void => {
      this.readers--;
    };
    return {
      tree: this,
      table,
      alive: this.sets.alive,
      searched: this.sets.searched,
      problems,
      caveats,
      worktrees,
      release,
    };
  }

  /**
   * From the next snapshot on, ignored folders on the way to `path` and below it are listed and watched too, for
   * as long as this is called now and then. Returns whether any has yet to be.
   */
  openIgnored(path: string): boolean {
    this.reconciler.crawler.open(path);
    return this.reconciler.crawler.hasWork;
  }

  /**
   * Makes the sizes and modification times of these rows true. Events keep them so; polled ones are read anew.
   * Returns how many could not be read.
   */
  async loadMetadata(rows: Bitset, signal?: AbortSignal): Promise<number> {
    if (this.isSweepOverdue) await this.sweeps.catchUp();
    const { table } = this;
    const polled = this.reconciler.coverage.unsure;
    const unwatched = polled.size > 0 ? rowsWithin(table, polled, false) : undefined;
    for (const folder of polled) if (folder.parent) unwatched?.add(folder.entry);
    const needed = rows.copy().without(table.hasMetadata);
    if (unwatched) needed.or(unwatched.and(rows));
    let unreadable = 0;
    const store = (id: number, found: StatResult): void => {
      // What an event has brought in the meantime is newer.
      if (table.hasMetadata.has(id) && !unwatched?.has(id)) return;
      const { size, mtimeMs } = typeof found === 'string' ? { size: Number.NaN, mtimeMs: Number.NaN } : found;
      table.setMetadata(id, size, mtimeMs);
      // No event would tell of a change in a folder that is not listed.
      if (typeof found === 'string' || table.folderAt(id)?.state === 'unlisted') table.hasMetadata.delete(id);
      if (found === 'unreadable') unreadable++;
    };
    await statRows(table, needed, store, signal);
    return unreadable;
  }

  get problems(): Problem[] {
    const { crawler, rules } = this.reconciler;
    const unlisted = [...crawler.problems].map(([folder, reason]) => ({ path: this.table.folderPath(folder), reason }));
    return [...unlisted, ...rules.problems];
  }

  get watchStatus(): WatchStatus {
    const { coverage, rescans } = this.reconciler;
    const strategy = coverage.reasons.size === 0 ? 'events' : coverage.watched.size === 0 ? 'poll' : 'mixed';
    return {
      strategy,
      guarantee: coverage.isRecursive
        ? RECURSIVE_GUARANTEES[process.platform === 'darwin' ? 'darwin' : 'other']
        : GUARANTEES[strategy] + this.silentWritesCaveat,
      watched_folders: coverage.watched.size,
      polled_folders: coverage.polled.size,
      polling_because: [...coverage.reasons],
      rescans,
      restarts: coverage.restarts,
    };
  }

  /** Whether it takes a snapshot of `files` to learn of writes. */
  get isPolled(): boolean {
    const { polled, isRecursive } = this.reconciler.coverage;
    return polled.size > 0 || isRecursive || this.isSweepOverdue;
  }

  /** What a reply has to say about how fresh it is, if it is not wholly. */
  get caveats(): { notes: string[]; gaps: Gap[] } {
    return { notes: [], gaps: [] };
  }

  get isRoot(): boolean {
    return this.options.log !== undefined;
  }

  get inUse(): boolean {
    return this.readers + this.waiting > 0;
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.backgroundTimer);
    clearTimeout(this.auditTimer);
    this.sweeps.stop();
    this.stopListening?.();
    this.reconciler.crawler.stop();
    this.reconciler.coverage.close();
  }

  protected async catchUp(freshness: Freshness): Promise<void> {
    if (freshness === 'files' && this.isSweepOverdue) await this.sweeps.catchUp();
    this.wanted.poll = true;
    this.wanted.files ||= freshness === 'files';
    return this.pass();
  }

  /** Fills the table for the first time. */
  protected async fill(): Promise<void> {
    this.reconciler.crawler.enqueue({ folder: this.table.root });
    await this.reconciler.crawler.run();
    this.table.trim();
  }

  private get isSwept(): boolean {
    return this.isRoot && this.reconciler.coverage.needsSweeps;
  }

  private get isSweepOverdue(): boolean {
    return this.isSwept && this.sweeps.isOverdue;
  }

  private get silentWritesCaveat(): string {
    if (!this.reconciler.coverage.needsSweeps) return '';
    const when = this.isRoot ? `are looked for every ${Math.ceil(this.sweeps.periodMs / 1000)} s` : 'are not seen';
    return `; writes through a memory map or a hard link elsewhere raise none, and ${when}`;
  }

  private async sweep(isUrgent: boolean): Promise<void> {
    const { reconciler } = this;
    if (!this.isSwept) return;
    const written = await reconciler.silentWrites?.find(reconciler.coverage.watched, isUrgent, this.pass);
    if (!written?.length || this.isClosed) return;
    for (const path of written) reconciler.doubtFile(path);
    await this.pass();
  }

  private async runPass(): Promise<void> {
    const { reconciler, table, wanted } = this;
    this.wanted = { poll: false, files: false, audit: false };
    try {
      const isFirst = !this.ready;
      if (isFirst) await this.crawl();
      // Whoever waits for events from those folders must ask for them again.
      if (reconciler.crawler.closeUnused()) this.options.onEvent?.();
      await reconciler.applyEvents();
      // The first crawl began after the request, so it is its own poll.
      if (wanted.poll && (!isFirst || wanted.files)) await reconciler.poll(wanted.files);
      if (wanted.audit) await reconciler.audit();
    } catch (error) {
      // Whatever the pass had taken on is lost with it.
      reconciler.distrust(table.root);
      throw error;
    }
    if (this.readers === 0 && table.needsCompacting) table.compact();
    if (reconciler.crawler.isRootGone) this.options.onGone?.();
  }

  private async crawl(): Promise<void> {
    const started = performance.now();
    if (!this.isClosed)
      this.stopListening ??= onOverflow(() => {
        this.reconciler.distrust(this.table.root);
        this.applySoon();
      });
    await this.reconciler.coverage.start(this.path);
    if (this.isClosed) this.reconciler.coverage.close();
    await this.fill();
    this.ready = true;
    this.sweeps.begin();
    const took = Math.round(performance.now() - started);
    log.info(`Watching ${this.path} (${this.watchStatus.strategy}): ${this.table.liveCount} entries in ${took} ms`);
  }

  private inBackground(): void {
    this.pass().catch((error) => log.error(`Could not update the index of ${this.path}: ${messageOf(error)}`));
  }

  private applySoon(): void {
    if (this.isClosed) return;
    this.options.onEvent?.();
    this.backgroundTimer ??= setTimeout(() => {
      this.backgroundTimer = undefined;
      this.inBackground();
    }, BACKGROUND_MS).unref();
  }

  /** An audit follows use, at most once a minute, so an idle server does nothing at all. */
  private scheduleAudit(): void {
    if (this.isClosed || !this.ready || performance.now() - this.auditedAt < AUDIT_EVERY_MS) return;
    this.auditTimer ??= setTimeout(() => {
      this.auditTimer = undefined;
      this.auditedAt = performance.now();
      this.wanted.audit = true;
      this.inBackground();
    }, AUDIT_AFTER_MS).unref();
  }
}
