import type { LiveTree } from '../watch/live-tree.ts';

const MAX_TREES = 8;
const UNUSED_MS = 30 * 60_000;

/** Trees that are built on first use, and give their memory and watches back when they fall out of use. */
export class TreeCache {
  /** Least recently used first. */
  private readonly entries = new Map<string, { tree: LiveTree; expiry: NodeJS.Timeout }>();

  /** `expired` lets those who rest on a tree end, or ask for it again. */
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
      expiry: setTimeout(() => this.expire(path), UNUSED_MS).unref(),
    };
    entry.expiry.refresh();
    this.entries.delete(path);
    for (const other of this.entries.keys()) if (this.entries.size >= MAX_TREES) this.drop(other);
    this.entries.set(path, entry);
    return entry.tree;
  }

  /** If it is in use, it stays for another term. */
  expire(path: string): void {
    if (this.drop(path)) this.expired();
  }

  close(): void {
    for (const path of this.entries.keys()) this.drop(path, true);
  }

  private drop(path: string, evenInUse = false): boolean {
    const entry = this.entries.get(path);
    entry?.expiry.refresh();
    if (!entry || (entry.tree.inUse && !evenInUse)) return false;
    clearTimeout(entry.expiry);
    entry.tree.close();
    return this.entries.delete(path);
  }
}
