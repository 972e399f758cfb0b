/** Scope `system`: each local disk's own index or, on Windows, Everything's. */

import { existsSync } from 'node:fs';
import { parse, sep } from 'node:path';
import { limiter } from '../../base/async.ts';
import type { Bitset } from '../../base/bitset.ts';
import { grouped } from '../../base/collections.ts';
import { messageOf } from '../../base/errors.ts';
import { runTask } from '../../base/workers.ts';
import { realOrSame } from '../../policy/roots.ts';
import type { Filter } from '../../search/filters/filter.ts';
import type { Order } from '../../search/order.ts';
import { type Folder, Kind, NO_ENTRY } from '../../tree/table.ts';
import { LiveTree } from '../../watch/live-tree.ts';
import { type DiskOptions, DiskTree } from './disk-tree.ts';
import { everythingTask } from './everything-window.ts';
import type { EverythingItem } from './everything-wire.ts';

const MAX_CANDIDATES = 200_000;

/** A drive letter for a network share resolves to that share, and one for a folder to that folder. */
function localDisks(): string[] {
  if (process.platform !== 'win32') return ['/'];
  const drives = Array.from({ length: 24 }, (_, at) => `${String.fromCharCode(67 + at)}:\\`);
  return drives.filter((drive) => existsSync(drive) && realOrSame(drive) === drive);
}

/** What Everything has found on one disk, in a table, so that our own filters and order have the last word. */
export class CandidateTree extends LiveTree {
  /** The rows that it named. The others are only the folders on the way. */
  private readonly named = new Set<number>();

  constructor(path: string, items: EverythingItem[]) {
    super(path, { strategy: 'poll', maxEntries: Number.POSITIVE_INFINITY, useIgnoreRules: false });
    const { table } = this;
    for (const { path: full, isFolder, size, mtimeMs } of items) {
      const names = full.slice(path.length).split(sep).filter(Boolean);
      let id = NO_ENTRY;
      let folder: Folder | undefined = table.root;
      for (const [at, name] of names.entries()) {
        if (!folder) break;
        id = table.find(folder, name);
        if (id === NO_ENTRY)
          id = table.add(folder, name, isFolder || at < names.length - 1 ? Kind.folder : Kind.file, false);
        folder = table.folderAt(id);
      }
      this.named.add(id);
      if (id !== NO_ENTRY && size !== undefined && mtimeMs !== undefined) table.setMetadata(id, size, mtimeMs);
    }
  }

  namedAmong(rows: Bitset): Bitset {
    const named = rows.emptied();
    for (const id of this.named) named.add(id);
    return named.and(rows);
  }

  protected override async catchUp(): Promise<void> {}
}

export class Machine {
  private readonly own = new Map<string, DiskTree>();
  /** Everything keeps one query for each window, and drops it for the next. */
  private readonly inTurn = limiter(1);

  constructor(private readonly options: DiskOptions) {}

  get trees(): DiskTree[] {
    return [...this.own.values()];
  }

  disk(path: string): DiskTree {
    const tree = this.own.get(path) ?? new DiskTree(path, this.options);
    this.own.set(path, tree);
    return tree;
  }

  /** `note` says which engine answers, where there is a choice. */
  async treesFor(filter: Filter | undefined, order: Order | undefined): Promise<{ trees: LiveTree[]; note?: string }> {
    const found = process.platform === 'win32' ? await this.askEverything(filter, order) : undefined;
    if (found === undefined || typeof found === 'string') {
      return {
        trees: localDisks().map((path) => this.disk(path)),
        note: found && `Answered from Freshet's own index: Everything ${found}.`,
      };
    }
    const byDisk = grouped(found, ({ path }) => parse(`${path}\\`).root);
    const trees = [...byDisk]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([disk, items]) => new CandidateTree(disk, items));
    return { trees, note: 'Answered by Everything, and as fresh as its index.' };
  }

  close(): void {
    for (const tree of this.own.values()) tree.close();
  }

  private async askEverything(
    filter: Filter | undefined,
    order: Order | undefined,
  ): Promise<EverythingItem[] | string> {
    if (!filter?.everythingQuery || filter.needsAll) return 'cannot narrow this query down';
    const wantsTimes = order?.key === 'modified' || /(^|[ <])(size|dm):/.test(filter.everythingQuery);
    const query = {
      search: filter.everythingQuery,
      most: MAX_CANDIDATES,
      sortedBy: order?.key === 'size' ? ('size' as const) : wantsTimes ? ('modified' as const) : undefined,
    };
    const list = await this.inTurn(() => runTask(everythingTask, query, { timeoutMs: 15_000 })).catch(
      (error) => `cannot be reached (${messageOf(error).split('\n')[0]})`,
    );
    if (typeof list === 'string') return list;
    return list.total > list.items.length ? `has over ${MAX_CANDIDATES} candidates` : list.items;
  }
}
