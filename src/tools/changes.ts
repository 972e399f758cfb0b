import { sep } from 'node:path';
import * as z from 'zod';
import { type ChangeKind, netChanges } from '../watch/change-log.ts';
import { defineListTool, onOneLine } from './list-tool.ts';
import { rootParameter } from './tool.ts';

interface ChangeRow {
  path: string;
  change: ChangeKind;
  origin: 'external';
  is_folder: boolean;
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
  async list({ since, root }, { workspace, reading }, page) {
    const log = workspace.changes;
    const from = since?.trim() ? log.parseCursor(since) : 0;
    const { views, gaps } = await reading.search({ root, freshness: 'files' });
    const { changes, complete } = log.since(from);
    if (!complete) gaps.add(`The log keeps only the last ${changes.length} changes; earlier ones are missing.`);

    const trees = views.map((view) => view.basePath);
    const shown = netChanges(changes.filter((change) => !change.ignored && trees.includes(change.root)));
    const rows = shown.slice(page.offset, page.end).map(
      ({ path, kind, isFolder }): ChangeRow => ({
        path: workspace.display(path),
        change: kind,
        origin: 'external',
        is_folder: isFolder,
      }),
    );
    const cursor = log.formatCursor(log.end);
    return { rows, total: shown.length, gaps, notes: [`For later changes: since=${cursor}`], fields: { cursor } };
  },
  line: (row) => `${row.change} ${onOneLine(row.path + (row.is_folder ? sep : ''))} (${row.origin})`,
});
