import { isSourceOf, NO_SOURCES } from '../../languages/common/project-files.ts';
import type { ServerDefinition } from '../../languages/common/server.ts';
import { rowsWithin } from '../../tree/subtrees.ts';
import type { Folder } from '../../tree/table.ts';
import type { Change } from '../../watch/change-log.ts';
import type { LiveTree, Snapshot } from '../../watch/live-tree.ts';

/** Keeps the ignored folders that may hold generated sources watched, for one server. */
export class GeneratedFolders {
  /** Those that were watched at the last barrier. */
  private watched = new Set<string>();

  constructor(
    private readonly tree: LiveTree,
    private readonly definition: ServerDefinition,
  ) {}

  /** Returns whether sources may have changed that the log does not tell of. `unseen` gives what it does tell. */
  async passBarrier(unseen: () => Change[]): Promise<boolean> {
    const { tree } = this;
    const first = await tree.snapshot('files');
    let second: Snapshot | undefined;
    try {
      const added = this.watchAll();
      if (added.length === 0) return false;
      second = await tree.snapshot('files');
      // A new folder of logs or scratch files is no reason to load again.
      const created = new Set(unseen().flatMap(({ kind, path }) => (kind === 'created' ? path : [])));
      return added.some((folder) => !created.has(tree.table.folderPath(folder))) || this.holdSources(added, second);
    } finally {
      first.release();
      second?.release();
    }
  }

  /** Returns those that have not been watched all along. That one is listed proves nothing: a search may just have opened it. */
  private watchAll(): Folder[] {
    const { tree, watched } = this;
    const { table } = tree;
    this.watched = new Set();
    return table.folders.filter((folder) => {
      const { entry, parent, state } = folder;
      const isTopIgnored = parent && table.ignored.has(entry) && !table.ignored.has(parent.entry);
      if (!isTopIgnored || state === 'removed' || NO_SOURCES.test(table.name(entry))) return false;
      const path = table.folderPath(folder);
      this.watched.add(path);
      return (tree.openIgnored(path) && state === 'unlisted') || !watched.has(path);
    });
  }

  private holdSources(folders: Folder[], { table, alive }: Snapshot): boolean {
    const files = rowsWithin(table, folders, true).and(alive).without(table.isFolder);
    return files.toArray().some((id) => isSourceOf(this.definition, table.name(id)));
  }
}
