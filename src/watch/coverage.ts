import { codeOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { remoteMountOf } from '../tree/mounts.ts';
import type { Folder } from '../tree/table.ts';
import { eventsArriveInTime, MAX_USER_WATCHES, watchCount, watchFolder } from './events.ts';

export const WATCH_STRATEGIES = ['auto', 'events', 'poll'] as const;
export type WatchStrategy = (typeof WATCH_STRATEGIES)[number];

const MAX_RESTARTS = 20;

export interface CoverageListener {
  event(folder: Folder, name: string): void;
  /** The folder's watch has died, and events may have been lost. */
  failed(folder: Folder): void;
}

/** Gives each listed folder of a tree either a watch or a place among the folders that every request polls. */
export class Coverage {
  readonly watched = new Map<Folder, () => void>();
  readonly polled = new Set<Folder>();
  /** Why folders are polled. */
  readonly reasons = new Set<string>();
  restarts = 0;
  private pollsAll = false;

  constructor(
    private readonly strategy: WatchStrategy,
    /** Whether this tree must leave most of the system's watches to the roots and to other programs. */
    private readonly frugal: boolean,
    private readonly listener: CoverageListener,
  ) {}

  async start(): Promise<void> {
    if (this.strategy === 'poll') this.pollAll('it was asked for, by --watch poll or by a command that answers once');
    else if (process.platform !== 'linux') this.pollAll('events give no barrier on this system');
    else if (!(await eventsArriveInTime())) this.pollAll('events failed the self-test');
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
    try {
      const event = (name: string): void => this.listener.event(folder, name);
      this.watched.set(
        folder,
        watchFolder(path, event, () => this.restart(folder)),
      );
    } catch (error) {
      const code = codeOf(error);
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
    this.pollsAll = true;
    this.noteReason(reason);
    for (const folder of [...this.watched.keys()]) {
      this.uncover(folder);
      this.polled.add(folder);
    }
  }

  close(): void {
    this.pollsAll = true;
    for (const folder of [...this.watched.keys()]) this.uncover(folder);
  }

  private obstacleTo(path: string): string | undefined {
    if (this.pollsAll) return undefined;
    if (this.frugal && watchCount() >= MAX_USER_WATCHES / 4) return 'watches are kept for the roots';
    const mount = this.strategy === 'auto' ? remoteMountOf(path) : undefined;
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
