import { sep } from 'node:path';
import * as z from 'zod';
import { UserError } from '../base/errors.ts';
import type { Gaps } from '../base/gaps.ts';
import { listSome } from '../base/text.ts';
import { changedSymbols } from '../code/history.ts';
import { languageOf } from '../languages/registry.ts';
import type { View } from '../search/view.ts';
import { NO_ENTRY } from '../tree/table.ts';
import { type Change, type ChangeKind, netChanges } from '../watch/change-log.ts';
import { PageMemory } from './caller.ts';
import { defineListTool } from './list-tool.ts';
import { onOneLine } from './remarks.ts';
import { type Call, rootParameter } from './tool.ts';

interface ChangeRow {
  path: string;
  change: ChangeKind;
  origin: 'ours' | 'external';
  /** Where several clients edit: it tells whose. */
  operation?: string;
  /** For a source file whose earlier version is known. */
  symbols?: { name: string; change: ChangeKind }[];
  is_folder: boolean;
}

interface Window {
  changes: Change[];
  cursor: string;
  gaps: Gaps;
  /** Its last page has not been asked for. */
  isOpen?: boolean;
  /** It took the place of an open one, which may have been another client's. */
  isContested?: boolean;
}

/** Later pages come from the list that the first was cut from; a list that shrank would let a change slip between two. */
const pagedWindows = new PageMemory<Window>(16);

async function readWindow(from: number, root: string | undefined, { workspace, request }: Call): Promise<Window> {
  const log = workspace.changes;
  const { views, gaps } = await request.search({ root, freshness: 'files' });
  for (const { snapshot } of views) await workspace.code.history.record(snapshot.tree);
  const { changes, complete } = log.since(from);
  if (!complete)
    gaps.add({
      code: 'history',
      message: `The log keeps only the last ${changes.length} changes; earlier ones are missing.`,
    });
  for (const { snapshot, basePath } of views) {
    if (from < snapshot.tree.loggedFrom)
      gaps.add({
        code: 'history',
        message: `${basePath} was not yet watched at that cursor; its earlier changes are missing.`,
      });
  }
  const isShown = (change: Change): boolean => {
    const view = views.find(({ basePath }) => basePath === change.root) as View;
    const id = change.kind === 'deleted' ? NO_ENTRY : view.table.findPath(change.path);
    return id === NO_ENTRY ? !change.ignored : !view.table.ignored.has(id);
  };
  const inScope = changes.filter((change) => views.some(({ basePath }) => basePath === change.root));
  const net = netChanges(inScope).filter(isShown);
  const hidden = request.exclusions.hides(net.map(({ path, isFolder }) => (isFolder ? path + sep : path)));
  return { changes: net.filter((_, at) => !hidden[at]), cursor: log.formatCursor(log.end), gaps };
}

const MAX_PARSED = 200;
const SIGNS = { created: '+', modified: '~', deleted: '-' };

async function symbolsOf(
  change: Change,
  from: number,
  { workspace, request }: Call,
  notes: Set<string>,
): Promise<ChangeRow['symbols']> {
  const { history, sources } = workspace.code;
  try {
    const earlier = await history.before(change, from);
    if (!earlier) notes.add('Where no symbols are named, the earlier version of the file may not be known.');
    if (earlier?.isFromGit)
      notes.add("Some symbols are compared with git's index, since the file's version at the cursor is not known.");
    const now = change.kind === 'deleted' ? undefined : await sources.read((await request.readable(change.path)).path);
    return earlier && (await changedSymbols(earlier.file, now)).map(({ name, change: how }) => ({ name, change: how }));
  } catch (error) {
    if (!(error instanceof UserError) || request.signal.aborted) throw error;
    return undefined;
  }
}

export const changes = defineListTool({
  name: 'changes',
  group: 'workspace',
  description: 'Files and symbols (+ new, ~ changed, - gone) changed since a cursor, by Freshet or from outside.',
  input: {
    since: z.string().optional().describe('The cursor of an earlier reply; default: start-up'),
    root: rootParameter,
  },
  pageSize: 200,
  nothing: 'No changes',
  async list({ since, root }, call, page) {
    const { workspace, caller } = call;
    const from = since?.trim() ? workspace.changes.parseCursor(since) : 0;
    const key = `${from} ${root}`;
    const earlier = pagedWindows.get(caller, key);
    const window = (page.offset > 0 && earlier) || (await readWindow(from, root, call));
    window.isContested ??= caller.isSessionless && earlier?.isOpen && earlier.cursor !== window.cursor;
    window.isOpen = page.end < window.changes.length;
    if (page.offset > 0 && window.isContested)
      window.gaps.add({
        code: 'changing',
        message:
          'Another client may have listed anew between your pages, so one may be missed. Ask for all in one page.',
      });
    pagedWindows.set(caller, key, window);
    const { changes: shown, cursor, gaps } = window;
    const { refusal } = call.request.exclusions;
    const notes = new Set(refusal ? [refusal] : []);
    const rows: ChangeRow[] = [];
    for (const change of shown.slice(page.offset, page.end)) {
      const { path, kind, isFolder, operation } = change;
      const symbols =
        rows.length < MAX_PARSED && !isFolder && languageOf(path)
          ? await symbolsOf(change, from, call, notes)
          : undefined;
      rows.push({
        path: workspace.display(path),
        change: kind,
        origin: operation ? 'ours' : 'external',
        ...(operation && workspace.isShared && { operation }),
        is_folder: isFolder,
        symbols,
      });
    }
    return {
      rows,
      total: shown.length,
      gaps,
      notes: [...notes, `For later changes: since=${cursor}`],
      fields: { cursor },
    };
  },
  line({ change, path, is_folder, origin, operation, symbols = [] }) {
    const named = symbols.map((symbol) => SIGNS[symbol.change] + symbol.name);
    return `${change} ${onOneLine(path + (is_folder ? sep : ''))} (${operation ? `operation ${operation}` : origin})${named.length > 0 ? `: ${listSome(named, 12)}` : ''}`;
  },
});
