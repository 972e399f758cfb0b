import type { LiveTree } from '../watch/live-tree.ts';

const MAX_TREES = 8;
const UNUSED_MS = 30 * 60_000;

/** Trees that are built on first use, and give their memory and watches back when they fall out of use. */
export class TreeCache {
  /** Least recently used first. */
  private readonly entries = new Map<string, { tree: LiveTree; expiry: NodeJS.Timeout }>();

  /** `expired` lets those who wait for a tree's events ask for it again. */
  constructor(private readonly expired: () => void) {}

  /** Then trees may be dropped while someone waits for their events. */
  get isFull(): boolean {
    return this.entries.size >= MAX_TREES;
  }

  get trees(): LiveTree[] {
    return [...this.entries.values()].map(({ tree }) => tree);
  }

  get(path: string, create: () => LiveTree): LiveTree {
    const entry = this.entries.get(path) ?? {
      tree: create(),
      expiry: setTimeout(() => {
        this.drop(path);
        this.expired();
      }, UNUSED_MS).unref(),
    };
    entry.expiry.refresh();
    this.entries.delete(path);
    for (const other of this.entries.keys()) if (this.entries.size >= MAX_TREES) this.drop(other);
    this.entries.set(path, entry);
    return entry.tree;
  }

  close(): void {
    for (const path of this.entries.keys()) this.drop(path, true);
  }

  private drop(path: string, evenInUse = false): void {
    const entry = this.entries.get(path);
    entry?.expiry.refresh();
    if (!entry || (entry.tree.inUse && !evenInUse)) return;
    clearTimeout(entry.expiry);
    entry.tree.close();
    this.entries.delete(path);
  }
}
