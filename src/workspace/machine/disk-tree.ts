/** A whole disk. It is too large to watch or to poll for each request, so it says when it was last checked. */

import { setTimeout as sleep } from 'node:timers/promises';
import { Pacer } from '../../base/async.ts';
import { messageOf } from '../../base/errors.ts';
import type { Gap } from '../../base/gaps.ts';
import { log } from '../../base/log.ts';
import { listSome, localTime, plural } from '../../base/text.ts';
import { CacheFile } from '../../policy/cache.ts';
import type { Settings } from '../../policy/settings.ts';
import { NameIndex } from '../../search/names/name-index.ts';
import { ALL_SEARCHED } from '../../tree/ignore-rules.ts';
import { networkMounts } from '../../tree/mounts.ts';
import { rowsWithin } from '../../tree/subtrees.ts';
import { type Folder, PathCache } from '../../tree/table.ts';
import type { WatchStrategy } from '../../watch/coverage.ts';
import { SPARE_WATCHES, watchCount } from '../../watch/events.ts';
import { LiveTree, type Problem, type WatchStatus } from '../../watch/live-tree.ts';

/** Raise it with any change to what the table or the name index saves. */
const FORMAT = 2;
const PARTIAL_AFTER_MS = 10_000;
const CHECK_EVERY_MS = 15_000;
const SAVE_EVERY_MS = 10 * 60_000;

export interface DiskOptions {
  /** A command that answers once waits for the crawl and the check, and watches nothing. */
  answersOnce: boolean;
  strategy: WatchStrategy;
  limits: Settings['limits'];
}

export class DiskTree extends LiveTree {
  private readonly file: CacheFile;
  /** The folders that are not watched were as the table has them at this time. */
  private checkedAt = 0;
  private savedAt = 0;
  private savedVersion = -1;
  private checking: Promise<void> | undefined;
  private wasRestored = false;
  /** How many folders the check in progress has yet to vouch for. */
  private catchingUp = 0;

  constructor(
    path: string,
    private readonly disk: DiskOptions,
    /** Watches are given out only after the crawl, when it is known which folders change. */
    private readonly budget = { isOpen: false },
  ) {
    const mayWatch = (): boolean => budget.isOpen && watchCount() < SPARE_WATCHES;
    super(path, {
      strategy: disk.strategy,
      maxEntries: disk.limits.entries,
      useIgnoreRules: false,
      skipsNetworkMounts: true,
      mayWatch,
    });
    this.file = new CacheFile('names', `${FORMAT} ${path}`, disk.limits.cacheMegabytes * 2 ** 20);
  }

  override get caveats(): { notes: string[]; gaps: Gap[] } {
    if (!this.ready)
      return {
        notes: [],
        gaps: [
          {
            code: 'loading',
            message: `${this.path} is still being indexed: ${this.table.liveCount} entries so far.`,
            remedy: 'Call again for more.',
          },
        ],
      };
    const size = this.catchingUp || this.reconciler.coverage.polled.size;
    const mounts = networkMounts();
    const notes = [
      ...(size > 0 && !this.disk.answersOnce
        ? [
            `Newer names may be missing in ${plural(size, 'folder')} of ${this.path} that are not watched, and were last checked at ${localTime(this.checkedAt)}.`,
          ]
        : []),
      ...(mounts.length > 0
        ? [`Network mounts were passed over: ${listSome(mounts)}. Scope "path:DIR" searches one.`]
        : []),
    ];
    return { notes, gaps: [] };
  }

  override get watchStatus(): WatchStatus {
    return {
      ...super.watchStatus,
      guarantee: `watched folders are exact; the others are checked in the background, last at ${localTime(this.checkedAt)}`,
    };
  }

  /** A hit has turned out not to be there. */
  doubt(folder: Folder): void {
    this.reconciler.crawler.enqueue({ folder, isNew: true });
  }

  protected override async catchUp(): Promise<void> {
    if (this.disk.answersOnce) {
      await this.pass();
      await this.check();
      return;
    }
    await (this.ready ? this.pass() : Promise.race([this.pass(), sleep(PARTIAL_AFTER_MS, undefined, { ref: false })]));
    if (!this.ready || (this.budget.isOpen && Date.now() - this.checkedAt < CHECK_EVERY_MS)) return;
    // Only use brings a check about, so an idle server does none. It waits for this answer to go out.
    this.checking ??= sleep(50)
      .then(() => this.check())
      .catch((error) => log.warn(`Could not check ${this.path}: ${messageOf(error)}`))
      .finally(() => {
        this.checking = undefined;
      });
  }

  protected override async fill(): Promise<void> {
    const { table } = this;
    const [head, ...parts] = (await this.file.readParts()) ?? [];
    this.checkedAt = Date.now();
    if (!head) return super.fill();
    const { checkedAt, columns, problems } = JSON.parse(Buffer.from(head).toString());
    table.restore(parts.slice(0, columns));
    NameIndex.of(table).restore(parts.slice(columns));
    for (const folder of table.folders) {
      if (folder.state === 'listed') folder.rules = ALL_SEARCHED;
      // One that could not be listed is tried again, and so reported again.
      else folder.stamp = 0;
      if (folder.state !== 'removed') this.reconciler.coverage.polled.add(folder);
    }
    for (const { path, reason } of problems as Problem[]) {
      const folder = table.findFolder(path);
      if (folder) this.reconciler.crawler.problems.set(Object.assign(folder, { stamp: 0 }), reason);
    }
    this.reconciler.coverage.reasons.add('watches are kept for the roots');
    Object.assign(this, { checkedAt, savedVersion: table.version, wasRestored: true });
  }

  /** Lists again what has changed among the folders that are not watched, and gives watches to those that changed last. */
  private async check(): Promise<void> {
    const { coverage, crawler } = this.reconciler;
    const startedAt = Date.now();
    const unwatched = [...coverage.polled];
    this.catchingUp = unwatched.length;
    if (!this.disk.answersOnce) await this.watchLatest(unwatched);
    const isNew = this.disk.answersOnce && !this.wasRestored;
    for (const folder of isNew ? [] : await this.reconciler.changedAmong(unwatched)) {
      if (folder.state === 'unlisted') coverage.polled.delete(folder);
      crawler.enqueue({ folder, isNew: true });
    }
    await this.pass();
    this.checkedAt = startedAt;
    this.catchingUp = 0;
    this.wasRestored = true;
    const changes = this.table.version - this.savedVersion;
    if (this.savedVersion < 0 || (changes > 1000 && Date.now() - this.savedAt > SAVE_EVERY_MS)) await this.save();
  }

  private async watchLatest(unwatched: Folder[]): Promise<void> {
    const { table } = this;
    const { coverage } = this.reconciler;
    this.budget.isOpen = true;
    if (process.platform !== 'linux' || this.disk.strategy === 'poll' || watchCount() >= SPARE_WATCHES) return;
    const snapshot = await this.snapshot();
    try {
      const listed = unwatched.filter(({ state }) => state === 'listed');
      if (listed.length > SPARE_WATCHES - watchCount())
        await this.loadMetadata(snapshot.alive.copy().and(table.isFolder));
      const changedAt = ({ entry, parent }: Folder): number => (parent ? table.mtimes[entry] || 0 : Date.now());
      const chosen = listed.sort((a, b) => changedAt(b) - changedAt(a)).slice(0, SPARE_WATCHES - watchCount());
      const paths = new PathCache(table);
      const pacer = new Pacer();
      // Sizes and times that were read before a folder's watch began may be old, and queries go on meanwhile.
      const rows = rowsWithin(table, chosen, false);
      table.hasMetadata.without(rows);
      for (const folder of chosen) {
        if (folder.state !== 'listed' || !coverage.polled.delete(folder)) continue;
        coverage.cover(folder, folder.parent ? paths.of(folder.entry) : table.rootPath);
        if (pacer.due) await pacer.pause();
      }
      table.hasMetadata.without(rowsWithin(table, chosen, false));
    } finally {
      snapshot.release();
    }
  }

  private async save(): Promise<void> {
    const { table } = this;
    const index = NameIndex.of(table);
    await index.catchUp(new Pacer());
    Object.assign(this, { savedAt: Date.now(), savedVersion: table.version });
    const columns = table.columns();
    const head = Buffer.from(
      JSON.stringify({ checkedAt: this.checkedAt, columns: columns.length, problems: this.problems }),
    );
    // Copied, since the table goes on changing.
    const copies = [...columns, ...index.columns()].map((column) =>
      new Uint8Array(column.buffer, column.byteOffset, column.byteLength).slice(),
    );
    await this.file.writeParts([head, ...copies]);
  }
}
