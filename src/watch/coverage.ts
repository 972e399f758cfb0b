import { codeOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { remoteMountOf } from '../tree/mounts.ts';
import type { Folder } from '../tree/table.ts';
import { drainEvents, eventsArriveInTime, watchFolder } from './events.ts';
import { type TreeListener, TreeWatch, treeEventsArriveInTime } from './tree-watch.ts';

export const WATCH_STRATEGIES = ['auto', 'events', 'poll'] as const;
export type WatchStrategy = (typeof WATCH_STRATEGIES)[number];

const MAX_RESTARTS = 20;

export interface CoverageListener {
  event(folder: Folder, name: string): void;
  /** The folder's watch has died, and events may have been lost. */
  failed(folder: Folder): void;
  /** For a recursive watch. */
  tree: TreeListener;
}

export interface CoverageOptions {
  strategy: WatchStrategy;
  /** For a tree that must leave most watches to the roots and to other programs. */
  mayWatch?(): boolean;
  onOutOfWatches?(): void;
}

/** Gives each listed folder of a tree either a watch or a place among the folders that every request polls. */
export class WatchCoverage {
  readonly watched = new Map<Folder, () => void>();
  readonly polled = new Set<Folder>();
  /** Why folders are polled. */
  readonly reasons = new Set<string>();
  restarts = 0;
  private pollsAll = false;

  private treeWatch: TreeWatch | undefined;

  constructor(
    private readonly options: CoverageOptions,
    private readonly listener: CoverageListener,
  ) {}

  /** With a recursive watch, the event of a write may come late, so files are checked with `stat` all the same. */
  get isRecursive(): boolean {
    return this.treeWatch !== undefined;
  }

  /** Whether some files are left to events alone, which miss writes through a memory map or another hard link. */
  get needsSweeps(): boolean {
    return this.watched.size > 0 && !this.isRecursive;
  }

  /** The folders whose files may have been written to unheard. */
  get unsure(): ReadonlySet<Folder> {
    return this.treeWatch ? new Set([...this.polled, ...this.watched.keys()]) : this.polled;
  }

  async start(root: string): Promise<void> {
    const { strategy, mayWatch } = this.options;
    if (strategy === 'poll') this.pollAll('it was asked for, by --watch poll or by a command that answers once');
    else if (process.platform === 'linux') {
      if (!(await eventsArriveInTime())) this.pollAll('events failed the self-test');
    } else if (mayWatch || !TreeWatch.hasCookieFolder(root))
      this.pollAll('on this system, events give a barrier only in a root with a .git folder');
    else if (strategy === 'auto' && root.startsWith('\\\\')) this.pollAll('a network share can change without events');
    else if (strategy === 'auto' && !(await treeEventsArriveInTime())) this.pollAll('events failed the self-test');
    else {
      try {
        this.treeWatch = new TreeWatch(root, this.listener.tree);
        await this.barrier();
      } catch (error) {
        this.pollAll(`the root cannot be watched (${codeOf(error)})`);
      }
    }
  }

  /** Resolves once the events of earlier changes have been delivered, or their folders are polled. */
  async barrier(): Promise<void> {
    if (!this.treeWatch) await drainEvents();
    else if (!(await this.treeWatch.barrier())) this.pollAll('a cookie raised no event');
  }

  /** Call it before each listing. A watch follows the inode, so the folder now at this path gets a new one. */
  cover(folder: Folder, path: string): void {
    // A listed folder stays polled: what was written to its files since the last poll would otherwise be missed.
    if (this.polled.has(folder) && folder.state === 'listed') return;
    this.uncover(folder);
    const obstacle = this.obstacleTo(path);
    if (this.pollsAll || obstacle) {
      this.poll(folder, obstacle);
      return;
    }
    if (this.treeWatch) {
      this.watched.set(folder, () => {});
      return;
    }
    try {
      const event = (name: string): void => this.listener.event(folder, name);
      this.watched.set(
        folder,
        watchFolder(path, event, () => this.restart(folder)),
      );
    } catch (error) {
      const code = codeOf(error);
      if (code === 'ENOSPC') this.options.onOutOfWatches?.();
      if (code === 'ENOSPC') this.poll(folder, 'the system is out of watches (fs.inotify.max_user_watches)');
      else if (code === 'EMFILE') this.poll(folder, 'the system is out of watchers (fs.inotify.max_user_instances)');
      // The listing will fail in the same way, and be reported.
      else this.poll(folder, undefined);
    }
  }

  uncover(folder: Folder): void {
    this.watched.get(folder)?.();
    this.watched.delete(folder);
    this.polled.delete(folder);
  }

  /** Gives up on events for good. */
  pollAll(reason: string): void {
    this.stopWatching();
    this.noteReason(reason);
    for (const folder of [...this.watched.keys()]) {
      this.uncover(folder);
      this.polled.add(folder);
    }
  }

  close(): void {
    this.stopWatching();
    for (const folder of [...this.watched.keys()]) this.uncover(folder);
  }

  private stopWatching(): void {
    this.pollsAll = true;
    this.treeWatch?.close();
    this.treeWatch = undefined;
  }

  private obstacleTo(path: string): string | undefined {
    if (this.pollsAll) return undefined;
    if (this.options.mayWatch?.() === false) return 'watches are kept for the roots';
    const mount = this.options.strategy === 'auto' ? remoteMountOf(path) : undefined;
    return mount && `${mount.path} is a ${mount.type} mount, which can change without events`;
  }

  private poll(folder: Folder, reason: string | undefined): void {
    this.polled.add(folder);
    if (reason) this.noteReason(reason);
  }

  private noteReason(reason: string): void {
    if (!this.reasons.has(reason)) log.info(`Polling, because: ${reason}`);
    this.reasons.add(reason);
  }

  private restart(folder: Folder): void {
    if (++this.restarts > MAX_RESTARTS) this.pollAll('watches keep failing');
    this.listener.failed(folder);
  }
}
