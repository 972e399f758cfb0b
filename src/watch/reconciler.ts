import { basename } from 'node:path';
import { Bitset } from '../base/bitset.ts';
import { childPath } from '../base/paths.ts';
import { Crawler, type CrawlOptions } from '../tree/crawler.ts';
import { kindOf, statAll, statOne } from '../tree/disk.ts';
import { IgnoreRules, RULE_NAMES } from '../tree/ignore-rules.ts';
import { changedMountPoints, currentMountPoints } from '../tree/mounts.ts';
import { identityOf, NO_STAMP, stampOf } from '../tree/stamps.ts';
import { rowsWithin } from '../tree/subtrees.ts';
import { type EntryTable, type Folder, NO_ENTRY, PathCache } from '../tree/table.ts';
import type { ChangeKind, ChangeLog } from './change-log.ts';
import { type CoverageOptions, WatchCoverage } from './coverage.ts';
import { FileChecker } from './file-checker.ts';
import { SilentWrites } from './silent-writes.ts';

export interface ReconcilerOptions extends CrawlOptions, CoverageOptions {
  useIgnoreRules: boolean;
  /** Roots have one. A tree without it only serves searches by name. */
  log?: ChangeLog;
  /** Called as soon as an event comes. */
  onEvent?(): void;
  /** Called after each pass that finds the tree's own folder missing. */
  onGone?(): void;
}

/** A rename is two events, which may fall into different rounds; but a busy disk must not hold a request for ever. */
const MAX_ROUNDS = 3;

/** Turns events, which are only hints, and polls into changes of the table and entries of the log. One pass at a time. */
export class Reconciler {
  readonly crawler: Crawler;
  readonly coverage: WatchCoverage;
  readonly rules: IgnoreRules;
  /** Only roots are swept. */
  readonly silentWrites: SilentWrites | undefined;
  rescans = 0;
  private readonly checker: FileChecker;
  private dirty = new Map<Folder, Set<string>>();
  /** Folders below which anything may have happened unheard. */
  private suspect = new Set<Folder>();
  /** All events from before this time have been dealt with. */
  private heardUntil = Date.now();
  /** Likewise for writes to the files of polled folders. */
  private polledUntil = Date.now();
  /** When events were last shown to work. */
  private auditedUntil = Date.now();
  private structureChanges = 0;
  private mountPoints = currentMountPoints();

  constructor(
    private readonly table: EntryTable,
    private readonly options: ReconcilerOptions,
    private readonly onWork: () => void,
  ) {
    this.checker = new FileChecker(table);
    this.silentWrites = options.log && new SilentWrites(table);
    this.rules = new IgnoreRules(table.rootPath, options.useIgnoreRules);
    this.coverage = new WatchCoverage(options, {
      tree: {
        event: (names, isRenamed) => this.hearBelowRoot(names, isRenamed),
        lost: () => {
          this.distrust(table.root);
          onWork();
        },
      },
      event: (folder, name) => this.hear(folder, name),
      failed: (folder) => {
        this.distrust(folder);
        onWork();
      },
    });
    const observer = {
      entering: (folder: Folder, path: string) => this.coverage.cover(folder, path),
      left: (folder: Folder) => this.coverage.uncover(folder),
      changed: (kind: ChangeKind, id: number, path: string) => this.record(kind, id, path),
    };
    this.crawler = new Crawler(table, this.rules, observer, options);
  }

  /** Has the next pass look at everything below the folder. */
  distrust(folder: Folder): void {
    this.suspect.add(folder);
  }

  /** Deals with the events so far. */
  async applyEvents(): Promise<void> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const startedAt = Date.now();
      await this.coverage.barrier();
      const hasWork = this.dirty.size > 0 || this.suspect.size > 0 || this.crawler.hasWork;
      if (hasWork) await this.applyRound();
      this.heardUntil = startedAt;
      if (this.coverage.polled.size === 0 && !this.coverage.isRecursive) this.polledUntil = startedAt;
      if (!hasWork) return;
    }
  }

  /** Looks at what no event covers: mounts, the root's own place, git's files and the polled folders. */
  async poll(files: boolean): Promise<void> {
    const { table, crawler } = this;
    this.followMounts();
    const changed = await this.rules.refresh();
    for (const path of changed.folders) crawler.enqueue({ folder: table.findFolder(path) ?? table.root, deep: true });
    if (changed.tracked) for (const folder of crawler.dependsOnTracked) crawler.enqueue({ folder });
    crawler.retryProblems();
    if (this.coverage.watched.has(table.root)) {
      // No event comes when a folder above the root is renamed.
      const found = await statOne(table.rootPath);
      if (typeof found === 'string' || identityOf(found) !== table.root.identity) this.suspect.add(table.root);
    }
    if (this.coverage.polled.size > 0 || (files && this.coverage.isRecursive)) await this.pollFolders(files);
    if (this.dirty.size + this.suspect.size > 0 || crawler.hasWork) await this.applyEvents();
  }

  /** Polls the watched folders too. If that finds what no event announced, events are given up. */
  async audit(): Promise<void> {
    const startedAt = Date.now();
    const before = this.structureChanges;
    for (const folder of await this.changedAmong([...this.coverage.watched.keys()])) this.crawler.enqueue({ folder });
    await this.crawler.run();
    await this.coverage.barrier();
    if (this.structureChanges === before) this.auditedUntil = startedAt;
    else if (this.dirty.size + this.suspect.size === 0) {
      this.coverage.pollAll('a change arrived without an event');
      this.polledUntil = Math.min(this.polledUntil, this.auditedUntil);
    }
  }

  /** Has the next pass treat the file as if an event had come for it. */
  doubtFile(path: string): void {
    const id = this.table.findPath(path);
    if (id !== NO_ENTRY) this.hear(this.table.parentOf(id), this.table.name(id));
  }

  /** Nothing that was known of a place holds once a mount covers or uncovers it, however alike the two look. */
  private followMounts(): void {
    const { table } = this;
    const before = this.mountPoints;
    this.mountPoints = currentMountPoints();
    for (const path of changedMountPoints(before, this.mountPoints)) {
      if (path === table.rootPath) {
        table.root.identity = NO_STAMP;
        this.distrust(table.root);
        continue;
      }
      const id = table.findPath(path);
      if (id === NO_ENTRY) continue;
      const [folder, name] = [table.parentOf(id), table.name(id)];
      this.crawler.update(folder, table.folderPath(folder), name, undefined);
      this.hear(folder, name);
    }
  }

  private hear(folder: Folder, name: string): void {
    const names = this.dirty.get(folder);
    if (names) names.add(name);
    else this.dirty.set(folder, new Set([name]));
    this.onWork();
  }

  /**
   * Where case does not count, `lstat` finds a name under any spelling, and an event may give another form of it, such
   * as a short or a decomposed one. So what has come or gone is decided by listing its folder.
   */
  private hearBelowRoot(names: string[], isRenamed: boolean): void {
    const { table } = this;
    let folder = table.root;
    for (const [at, name] of names.entries()) {
      if (folder.state !== 'listed') return;
      const id = table.find(folder, name);
      const child = table.folderAt(id);
      const isLast = at === names.length - 1;
      if (child && !isLast) {
        folder = child;
        continue;
      }
      // A folder counts as changed whenever its children do, and those have events of their own.
      if (child && !isRenamed) return;
      if (id !== NO_ENTRY) this.hear(folder, name);
      if (id === NO_ENTRY || isRenamed) this.crawler.enqueue({ folder, isNew: true });
      if (id === NO_ENTRY && /~\d|[^\0-\x7f]/.test(name)) this.distrust(folder);
      this.onWork();
      return;
    }
  }

  private async applyRound(): Promise<void> {
    const { table, crawler, dirty } = this;
    const suspect = this.suspect;
    this.dirty = new Map();
    this.suspect = new Set();
    const oldRows = table.count;
    // Parents first: what was heard from a folder that has since gone is moot.
    for (const [folder, names] of [...dirty].sort(([a], [b]) => a.depth - b.depth)) {
      if (folder.state === 'listed') await this.applyNames(folder, [...names], suspect);
    }
    if (suspect.has(table.root)) this.rescans++;
    const tops = [...suspect].filter((folder) => !hasAncestorIn(suspect, folder));
    for (const folder of tops) crawler.enqueue({ folder, deep: true, isNew: true });
    await crawler.run();
    await this.silentWrites?.readJustLogged();
    if (tops.length === 0) return;

    const rows = rowsWithin(table, tops, true).and(table.alive).below(oldRows);
    table.hasMetadata.without(rows);
    if (!this.options.log) return;
    this.recordModified(await this.checker.modifiedAmong(rows.without(table.isFolder), this.heardUntil, false));
  }

  private async applyNames(folder: Folder, names: string[], suspect: Set<Folder>): Promise<void> {
    const { table } = this;
    const path = table.folderPath(folder);
    const [own, ...results] = await statAll([path, ...names.map((name) => childPath(path, name))]);
    // An event about a watched folder itself bears that folder's name. No parent reports it for the root, or for an unmount.
    const ownAt = names.indexOf(basename(path));
    const isAboutItself = results[ownAt] === 'missing' && table.find(folder, names[ownAt]) === NO_ENTRY;
    if (isAboutItself || typeof own === 'string' || identityOf(own) !== folder.identity) {
      suspect.add(folder);
      return;
    }
    if (folder.parent) table.setMetadata(folder.entry, own.size, own.mtimeMs);
    results.forEach((found, index) => {
      if (found === 'unreadable') {
        suspect.add(folder);
        return;
      }
      const id = this.crawler.update(folder, path, names[index], found === 'missing' ? undefined : kindOf(found));
      if (id === NO_ENTRY || found === 'missing') return;
      table.setMetadata(id, found.size, found.mtimeMs);
      const child = table.folderAt(id);
      if (child) suspect.add(child);
      else this.record('modified', id, childPath(path, names[index]));
    });
  }

  private async pollFolders(files: boolean): Promise<void> {
    const { table, crawler } = this;
    const startedAt = Date.now();
    const folders = [...this.coverage.polled];
    const oldRows = table.count;
    for (const folder of await this.changedAmong(folders)) crawler.enqueue({ folder, isNew: true });
    // A folder's stamp misses writes to its files, and this one decides what is listed.
    const ruleFiles = Bitset.empty(table.count);
    for (const folder of folders) if (folder.rules?.mode === 'git') ruleFiles.add(table.find(folder, '.gitignore'));
    await this.pollFiles(ruleFiles, oldRows);
    if (!files) return;
    await this.pollFiles(
      rowsWithin(table, this.coverage.unsure, false).and(table.alive).without(table.isFolder),
      oldRows,
    );
    this.polledUntil = startedAt;
  }

  /** The rows from `oldRows` on have only just been logged as created. */
  private async pollFiles(rows: Bitset, oldRows: number): Promise<void> {
    const { table, crawler } = this;
    const modified = await this.checker.modifiedAmong(rows, this.polledUntil, true);
    for (const id of modified.toArray())
      if (RULE_NAMES.has(table.name(id))) crawler.enqueue({ folder: table.parentOf(id) });
    this.recordModified(modified.below(oldRows));
    await crawler.run();
  }

  /** Those whose list may differ from what the table has. */
  async changedAmong(folders: Folder[]): Promise<Folder[]> {
    const { table } = this;
    const paths = new PathCache(table);
    const found = await statAll(folders.map((folder) => (folder.parent ? paths.of(folder.entry) : table.rootPath)));
    return folders.filter((folder, index) => stampOf(found[index]) !== folder.stamp);
  }

  private recordModified(rows: Bitset): void {
    const paths = new PathCache(this.table);
    for (const id of rows.toArray()) this.record('modified', id, paths.of(id));
  }

  private record(kind: ChangeKind, id: number, path: string): void {
    const { table } = this;
    if (kind !== 'modified') this.structureChanges++;
    if (kind === 'deleted') this.checker.forget(path);
    if (this.coverage.needsSweeps && table.isFile.has(id)) this.silentWrites?.logged(kind, path);
    const root = table.rootPath;
    this.options.log?.append({ kind, root, path, isFolder: table.isFolder.has(id), ignored: table.ignored.has(id) });
  }
}

function hasAncestorIn(folders: Set<Folder>, folder: Folder): boolean {
  for (let above = folder.parent; above; above = above.parent) if (folders.has(above)) return true;
  return false;
}
