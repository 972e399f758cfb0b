import { whileThereAre } from '../base/async.ts';
import { childPath } from '../base/paths.ts';
import type { Child } from './disk-tasks.ts';
import { type FolderRules, type IgnoreRules, inheritedRules, type Judge, judgeOf, RULE_NAMES } from './ignore-rules.ts';
import { BATCH_SIZE, listFolder, NO_ANSWER } from './listing.ts';
import { specialMountOf } from './mounts.ts';
import { OpenedPaths } from './opened-paths.ts';
import { identityOf, NO_STAMP, settledStamp } from './stamps.ts';
import { type EntryTable, type Folder, Kind, NO_ENTRY } from './table.ts';

/** Enough to keep the workers busy while their last batches are being entered. */
const PARALLEL_LISTINGS = 6 * BATCH_SIZE;

export interface CrawlObserver {
  /** The folder is about to be listed. */
  entering(folder: Folder, path: string): void;
  /** The folder is no longer listed. */
  left(folder: Folder): void;
  /** An entry came or went on disk; entries that are only seen for the first time are not reported. */
  changed(change: 'created' | 'deleted', id: number, path: string): void;
}

export interface Visit {
  folder: Folder;
  path?: string;
  /** List the subfolders again too. */
  deep?: boolean;
  /** The folder has just been created or stopped being ignored, so all that it holds is news. */
  isNew?: boolean;
}

/** A folder whose children are being brought in line. */
interface FolderVisit {
  folder: Folder;
  path: string;
  judge: Judge;
  /** Whether children that the table lacks have come since it last looked. */
  announce: boolean;
}

export interface CrawlOptions {
  maxEntries: number;
  skipsNetworkMounts?: boolean;
}

const GONE = 'it no longer exists';
const FULL = 'the index is full; raise limits.entries in the settings, or name a smaller root';

/** Brings the table in line with the disk: the first time, and again wherever it is told to look. */
export class Crawler {
  /** Folders that could not be listed in full, and why. */
  readonly problems = new Map<Folder, string>();
  /** Nested git worktrees, which are left to trees of their own. */
  readonly worktrees = new Set<Folder>();
  /** Folders in which an ignore rule matches, so that what git tracks decides. */
  readonly dependsOnTracked = new Set<Folder>();
  private readonly opened = new OpenedPaths();
  private readonly queue = new Map<Folder, Visit>();
  private stopped = false;

  constructor(
    private readonly table: EntryTable,
    private readonly rules: IgnoreRules,
    private readonly observer: CrawlObserver,
    private readonly options: CrawlOptions,
  ) {}

  get hasWork(): boolean {
    return this.queue.size > 0;
  }

  get isRootGone(): boolean {
    return this.problems.get(this.table.root) === GONE;
  }

  enqueue(visit: Visit): void {
    const waiting = this.queue.get(visit.folder);
    if (waiting) Object.assign(waiting, { deep: waiting.deep || visit.deep, isNew: waiting.isNew || visit.isNew });
    else this.queue.set(visit.folder, visit);
  }

  /** Makes the queued visits, and those that they lead to. */
  async run(): Promise<void> {
    let level: Visit[] = [];
    const next = (): Visit | undefined => {
      if (level.length > 0) return level.pop();
      level = [...this.queue.values()].reverse();
      this.queue.clear();
      return level.pop();
    };
    // Two visits to one folder take turns, or the older listing could be applied last.
    const latest = new Map<Folder, Promise<void>>();
    await whileThereAre(next, PARALLEL_LISTINGS, async (visit) => {
      const done = latest.get(visit.folder)?.then(() => this.visit(visit)) ?? this.visit(visit);
      latest.set(visit.folder, done);
      await done;
      if (latest.get(visit.folder) === done) latest.delete(visit.folder);
    });
  }

  stop(): void {
    this.stopped = true;
  }

  /** Lists the ignored folders at, above and below `path`, for as long as it is asked for now and then. */
  open(path: string): void {
    if (!this.opened.add(path)) return;
    for (const folder of this.table.folders) {
      const isClosed = folder.state === 'unlisted' && this.table.ignored.has(folder.entry);
      if (isClosed && this.opened.reaches(this.table.folderPath(folder))) this.enqueue({ folder });
    }
  }

  /** Gives back the rows and watches of ignored folders that nobody asks for any more. Returns whether it may have. */
  closeUnused(): boolean {
    if (!this.opened.dropUnused()) return false;
    for (const folder of this.table.folders) {
      if (folder.state === 'removed' || !folder.parent || !this.table.ignored.has(folder.entry)) continue;
      const path = this.table.folderPath(folder);
      if (!this.opened.reaches(path)) this.unlist(folder, path, false);
    }
    return true;
  }

  /** Queues the folders whose problem may have passed, though they have not changed. */
  retryProblems(): void {
    const hasRoom = this.table.liveCount < this.options.maxEntries;
    for (const [folder, reason] of this.problems) {
      if (reason === FULL ? hasRoom : folder.stamp === NO_STAMP) this.enqueue({ folder });
    }
  }

  /**
   * Brings one child of a listed folder in line with what is there now (`kind` is undefined for nothing).
   * Returns its id if it was there before as the same kind of thing.
   */
  update(folder: Folder, path: string, name: string, kind: Kind | undefined): number {
    const { table } = this;
    if (RULE_NAMES.has(name)) this.enqueue({ folder });
    if (!folder.rules || folder.rules.mode === 'other-worktree') return NO_ENTRY;
    const id = table.find(folder, name);
    if (id !== NO_ENTRY && table.kinds[id] === kind) return id;
    if (id !== NO_ENTRY) this.remove(id, path, true);
    if (kind !== undefined) {
      this.add({ folder, path, judge: judgeOf(folder.rules, path), announce: true }, { name, kind }, false);
    }
    return NO_ENTRY;
  }

  private async visit({ folder, path = this.table.folderPath(folder), deep, isNew }: Visit): Promise<void> {
    if (this.stopped || !this.isWanted(folder, path)) return;
    this.observer.entering(folder, path);
    const statAt = Date.now();
    const { found, error, children } = await listFolder(path);
    if (error) {
      if (this.isWanted(folder, path)) this.failed(folder, path, error, settledStamp(found, statAt));
      return;
    }
    const rules = await this.rules.forFolder(await this.inheritedBy(folder), path, children);
    if (!this.isWanted(folder, path)) return;

    const identity = typeof found === 'string' ? folder.identity : identityOf(found);
    const wasListed = folder.state === 'listed';
    const isReplaced = wasListed && identity !== folder.identity;
    if (isReplaced) this.clear(folder, path, true);
    const rulesChanged = wasListed && !sameRules(folder.rules as FolderRules, rules);
    Object.assign(folder, { rules, identity, state: 'listed', stamp: settledStamp(found, statAt) });
    this.problems.delete(folder);
    this.worktrees.delete(folder);
    if (folder.parent && typeof found !== 'string') this.table.setMetadata(folder.entry, found.size, found.mtimeMs);
    if (rules.mode === 'other-worktree') {
      this.worktrees.add(folder);
      this.clear(folder, path, false);
      return;
    }
    const place = { folder, path, judge: judgeOf(rules, path), announce: wasListed || Boolean(isNew) };
    if (folder.end === 0 && !folder.late) for (const child of children) this.add(place, child, true);
    else this.merge(place, children, Boolean(deep) || rulesChanged);
  }

  private async inheritedBy({ parent, entry }: Folder): Promise<FolderRules> {
    if (!parent?.rules) return this.rules.forRoot();
    if (!this.table.ignored.has(entry) && !this.dependsOnTracked.has(parent)) return parent.rules;
    const judge = judgeOf(parent.rules, this.table.folderPath(parent));
    return inheritedRules(parent.rules, judge(this.table.name(entry), true));
  }

  private merge(place: FolderVisit, children: Child[], deep: boolean): void {
    const { table } = this;
    const known = new Map(table.children(place.folder).map((id) => [table.name(id), id]));
    const added: Child[] = [];
    for (const child of children) {
      const id = known.get(child.name);
      if (id === undefined || table.kinds[id] !== child.kind) added.push(child);
      else {
        known.delete(child.name);
        this.keep(place, id, child, deep);
      }
    }
    for (const id of known.values()) this.remove(id, place.path, true);
    for (const child of added) this.add(place, child, false);
  }

  private isIgnored({ folder, judge }: FolderVisit, { name, kind }: Child): boolean {
    const verdict = judge(name, kind === Kind.folder);
    if (verdict !== 'searched' && 'repository' in (folder.rules as FolderRules)) this.dependsOnTracked.add(folder);
    return verdict === 'ignored';
  }

  private keep(place: FolderVisit, id: number, child: Child, deep: boolean): void {
    const ignored = this.isIgnored(place, child);
    const verdictChanged = ignored !== this.table.ignored.has(id);
    if (verdictChanged) this.table.setIgnored(id, ignored);
    const folder = this.table.folderAt(id);
    if (!folder || !(deep || verdictChanged)) return;
    const path = childPath(place.path, child.name);
    if (this.isWanted(folder, path)) this.enqueue({ folder, path, deep: true, isNew: verdictChanged && !ignored });
    else this.unlist(folder, path, false);
  }

  private add(place: FolderVisit, child: Child, inOrder: boolean): void {
    const { table } = this;
    if (table.liveCount >= this.options.maxEntries) {
      this.problems.set(place.folder, FULL);
      return;
    }
    const id = table.add(place.folder, child.name, child.kind, inOrder);
    if (this.isIgnored(place, child)) table.setIgnored(id, true);
    if (place.announce) this.observer.changed('created', id, childPath(place.path, child.name));
    const folder = table.folderAt(id);
    if (folder) this.enqueue({ folder, path: childPath(place.path, child.name), isNew: place.announce });
  }

  private remove(id: number, parentPath: string, announce: boolean): void {
    const path = childPath(parentPath, this.table.name(id));
    const folder = this.table.folderAt(id);
    if (folder) this.unlist(folder, path, announce);
    if (announce) this.observer.changed('deleted', id, path);
    this.table.remove(id);
  }

  private clear(folder: Folder, path: string, announce: boolean): void {
    for (const id of this.table.children(folder)) this.remove(id, path, announce);
  }

  private unlist(folder: Folder, path: string, announce: boolean): void {
    this.clear(folder, path, announce);
    folder.state = 'unlisted';
    folder.rules = undefined;
    this.problems.delete(folder);
    this.dependsOnTracked.delete(folder);
    this.worktrees.delete(folder);
    this.rules.forget(path);
    this.observer.left(folder);
  }

  private failed(folder: Folder, path: string, error: string, stamp: number): void {
    const isForbidden = error === 'EACCES' || error === 'EPERM';
    const isGone = error === 'ENOENT' || error === 'ENOTDIR';
    // These two last until the folder changes; anything else is tried again by the next request.
    folder.stamp = isForbidden || isGone ? stamp : NO_STAMP;
    if (isForbidden || isGone) {
      this.clear(folder, path, isGone);
      folder.state = 'unlisted';
    }
    if (isForbidden) this.problems.set(folder, 'permission denied');
    else if (!isGone) this.problems.set(folder, error === NO_ANSWER ? 'the listing did not return in time' : error);
    // Any other folder that has gone is removed when its parent is next looked at.
    else if (!folder.parent) this.problems.set(folder, GONE);
  }

  private isWanted(folder: Folder, path: string): boolean {
    if (!folder.parent) return true;
    if (folder.state === 'removed' || (this.table.ignored.has(folder.entry) && !this.opened.reaches(path)))
      return false;
    const nature = specialMountOf(path)?.nature;
    if (nature === 'remote') return !this.options.skipsNetworkMounts;
    return nature !== 'virtual' || specialMountOf(this.table.rootPath)?.nature === 'virtual';
  }
}

function sameRules(a: FolderRules, b: FolderRules): boolean {
  if (a.mode !== 'git' || b.mode !== 'git') return a.mode === b.mode;
  if (a.repository !== b.repository || a.layers.length !== b.layers.length) return false;
  return a.layers.every(({ file }, at) => file.text === b.layers[at].file.text);
}
