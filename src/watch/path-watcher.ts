import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { realOrSame } from '../policy/roots.ts';
import { remoteMountOf } from '../tree/mounts.ts';
import type { WatchStrategy } from './coverage.ts';
import { onOverflow, watchFolder } from './events.ts';

/** The folder whose events tell of a change to `path`: its parent or, until that exists, the nearest that does. */
function nearestFolder(path: string): string {
  const parent = dirname(path);
  return parent === path || existsSync(parent) ? parent : nearestFolder(parent);
}

/** The folders that hold a link on the way to `path`, and the one that it leads into. */
function linkFolders(path: string): string[] {
  const real = realOrSame(path);
  if (real === path) return [];
  const folders = [nearestFolder(real)];
  for (let step = path; dirname(step) !== step; step = dirname(step)) {
    if (realOrSame(step) !== join(realOrSame(dirname(step)), basename(step))) folders.push(dirname(step));
  }
  return folders;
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
    for (const folder of new Set(local.flatMap((path) => [nearestFolder(path), ...linkFolders(path)]))) {
      try {
        this.watches.push(watchFolder(folder, (name) => name !== '.git' && this.ring(), this.ring));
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
