import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { remoteMountOf } from '../tree/mounts.ts';
import type { WatchStrategy } from './coverage.ts';
import { onOverflow, watchFolder } from './events.ts';

/** The folder whose events tell of a change to `path`: its parent or, until that exists, the nearest that does. */
function nearestFolder(path: string): string {
  const parent = dirname(path);
  return parent === path || existsSync(parent) ? parent : nearestFolder(parent);
}

function linkTarget(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/**
 * Rings when some files, anywhere, may have changed. It is only a prompt to look, for work that no request waits on;
 * requests check such files with `stat`. Where events cannot serve, it rings at intervals.
 */
export class PathWatcher {
  private watches: (() => void)[] = [];
  private timer: NodeJS.Timeout | undefined;
  private readonly stopListening: () => void;

  constructor(
    private readonly strategy: WatchStrategy,
    private readonly intervalMs: number,
    private readonly ring: () => void,
  ) {
    this.stopListening = onOverflow(ring);
  }

  get isPolling(): boolean {
    return this.timer !== undefined;
  }

  /** Replaces the set of files. Folders may have been replaced and links repointed, so all are watched anew. */
  watch(paths: readonly string[], pollAnyway: boolean): void {
    const local = this.strategy === 'poll' ? [] : paths.filter((path) => !remoteMountOf(path));
    let mustPoll = pollAnyway || local.length < paths.length;
    const previous = this.watches;
    this.watches = [];
    for (const folder of new Set(local.flatMap((path) => [nearestFolder(path), nearestFolder(linkTarget(path))]))) {
      try {
        this.watches.push(watchFolder(folder, this.ring, this.ring));
      } catch {
        mustPoll = true;
      }
    }
    for (const close of previous) close();
    if (mustPoll) this.timer ??= setInterval(this.ring, this.intervalMs).unref();
    else {
      clearInterval(this.timer);
      this.timer = undefined;
    }
  }

  close(): void {
    this.watch([], false);
    this.stopListening();
  }
}
