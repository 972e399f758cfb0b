import { sep } from 'node:path';
import * as z from 'zod';
import type { View } from '../search/view.ts';
import { NO_ENTRY } from '../tree/table.ts';
import { type Change, type ChangeKind, type ChangeLog, netChanges } from '../watch/change-log.ts';
import { defineListTool, onOneLine } from './list-tool.ts';
import { type Call, rootParameter } from './tool.ts';

interface ChangeRow {
  path: string;
  change: ChangeKind;
  origin: 'external';
  is_folder: boolean;
}

interface Window {
  changes: Change[];
  cursor: string;
  gaps: Set<string>;
}

/** Later pages come from the list that the first was cut from; a list that shrank would let a change slip between two. */
const pagedWindows = new WeakMap<ChangeLog, Map<string, Window>>();
const MAX_PAGED_WINDOWS = 16;

async function readWindow(from: number, root: string | undefined, { workspace, reading }: Call): Promise<Window> {
  const log = workspace.changes;
  const { views, gaps } = await reading.search({ root, freshness: 'files' });
  const { changes, complete } = log.since(from);
  if (!complete) gaps.add(`The log keeps only the last ${changes.length} changes; earlier ones are missing.`);
  for (const { snapshot, basePath } of views) {
    if (from < snapshot.tree.loggedFrom)
      gaps.add(`${basePath} was not yet watched at that cursor; its earlier changes are missing.`);
  }
  const isShown = (change: Change): boolean => {
    const view = views.find(({ basePath }) => basePath === change.root) as View;
    const id = change.kind === 'deleted' ? NO_ENTRY : view.table.findPath(change.path);
    return id === NO_ENTRY ? !change.ignored : view.members.has(id);
  };
  const inScope = changes.filter((change) => views.some(({ basePath }) => basePath === change.root));
  const net = netChanges(inScope).filter(isShown);
  const hidden = reading.exclusions.hides(net.map(({ path, isFolder }) => (isFolder ? path + sep : path)));
  return { changes: net.filter((_, at) => !hidden[at]), cursor: log.formatCursor(log.end), gaps };
}

export const changes = defineListTool({
  name: 'changes',
  group: 'workspace',
  description: 'Files created, modified or deleted since a cursor, by anyone. Ignored files are left out.',
  input: {
    since: z.string().optional().describe('The cursor of an earlier reply; default: start-up'),
    root: rootParameter,
  },
  pageSize: 200,
  nothing: 'No changes',
  async list({ since, root }, call, page) {
    const { workspace } = call;
    const from = since?.trim() ? workspace.changes.parseCursor(since) : 0;
    const windows = pagedWindows.get(workspace.changes) ?? new Map<string, Window>();
    const key = `${from} ${root}`;
    const window = (page.offset > 0 && windows.get(key)) || (await readWindow(from, root, call));
    windows.delete(key);
    pagedWindows.set(workspace.changes, new Map([...windows, [key, window] as const].slice(-MAX_PAGED_WINDOWS)));

    const { changes: shown, cursor, gaps } = window;
    const rows = shown.slice(page.offset, page.end).map(
      ({ path, kind, isFolder }): ChangeRow => ({
        path: workspace.display(path),
        change: kind,
        origin: 'external',
        is_folder: isFolder,
      }),
    );
    return { rows, total: shown.length, gaps, notes: [`For later changes: since=${cursor}`], fields: { cursor } };
  },
  line: (row) => `${row.change} ${onOneLine(row.path + (row.is_folder ? sep : ''))} (${row.origin})`,
});
