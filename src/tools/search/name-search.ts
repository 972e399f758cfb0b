/** What the tools that search by name have in common. */

import { dirname, sep } from 'node:path';
import { isWithin, printable } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { realOrSame, typedPath } from '../../policy/roots.ts';
import { allOf, type Filter, FOLDERS, not } from '../../search/filters/filter.ts';
import { nameFilter, WHOLE } from '../../search/filters/name.ts';
import { find } from '../../search/find.ts';
import { nearestNames } from '../../search/names/suggest.ts';
import { type Hit, type Order, orderBy } from '../../search/order.ts';
import { type Query, queryOf } from '../../search/query/compile.ts';
import type { Search } from '../../search/view.ts';
import { kindOf, statAll, statOne } from '../../tree/disk.ts';
import { rowsWithin } from '../../tree/subtrees.ts';
import { type Folder, Kind } from '../../tree/table.ts';
import { DiskTree } from '../../workspace/machine/disk-tree.ts';
import { CandidateTree } from '../../workspace/machine/machine.ts';
import type { Scope } from '../../workspace/request-scope.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Listing, Page } from '../list-tool.ts';
import type { Call } from '../tool.ts';
import { type FileRow, fileRows, pathsOf } from './file-rows.ts';

const NAMED_FOLDERS = 8;

/** Names what ignore rules kept out of a search. `query` is tried on the ignored entries that are known. */
export async function ignoredNotes(workspace: Workspace, search: Search, query?: Query): Promise<string[]> {
  const views = search.views.map((view) => ({ ...view, members: view.passedOver() }));
  const describe = async (filter: Filter): Promise<string | undefined> => {
    const { hits, total } = await find(queryOf(filter), { ...search, views }, orderBy('relevance'), NAMED_FOLDERS);
    const paths = pathsOf(hits).map(
      (path, at) => workspace.display(path) + (hits[at].view.table.isFolder.has(hits[at].id) ? sep : ''),
    );
    return total > 0 ? listSome(paths, NAMED_FOLDERS, total) : undefined;
  };
  const worktrees = views.flatMap(({ snapshot, basePath }) =>
    snapshot.worktrees.filter((path) => isWithin(basePath, path)),
  );
  const shown = listSome(worktrees.map((path) => workspace.display(path)));
  const notes =
    worktrees.length > 0 ? [`Git worktrees were passed over: ${shown}. Pass one as root to search it.`] : [];
  if (views.every(({ members }) => members.isEmpty())) return notes;
  const folders = await describe(allOf(FOLDERS, not(nameFilter('.git', WHOLE))));
  const matches = query && (await describe(query.filter));
  return [
    ...notes,
    ...(matches ? [`Ignored, but matching: ${matches}. Pass include_ignored to get them.`] : []),
    ...(folders ? [`Ignored folders were passed over: ${folders}. include_ignored searches them too.`] : []),
  ];
}

/** A path term finds nothing that is spelt from another folder than the searched one, or through a link. */
async function pathHint(typed: string, { workspace, config }: Call, { views }: Search): Promise<string[]> {
  const path = typedPath(typed, workspace.basePath);
  const found = typed === '' ? 'missing' : await statOne(path, { followLinks: true });
  if (typeof found === 'string') return [];
  const real = realOrSame(path);
  if (config.exclusions.hides([real])[0]) return [];
  const view = views.find(({ basePath }) => isWithin(basePath, real));
  if (!view)
    return [
      `${typed} lies outside the scope. Pass scope "path:${kindOf(found) === Kind.folder ? real : dirname(real)}".`,
    ];
  if (real !== path) return [`${typed} goes through a link, and is searched as ${workspace.display(real)}.`];
  return view.basePath === workspace.basePath
    ? []
    : [`A path in the query starts below ${workspace.display(view.basePath)}${sep}.`];
}

async function whyNothing(call: Call, query: Query, search: Search): Promise<string[]> {
  const notes = [...query.hints];
  for (const path of query.paths.slice(0, 3)) notes.push(...(await pathHint(path, call, search)));
  for (const name of query.names.slice(0, 3)) {
    const near = await nearestNames(name, search);
    if (near.length > 0) notes.push(`Nearest to "${name}": ${near.map(printable).join(', ')}`);
  }
  return [...notes, ...(await ignoredNotes(call.workspace, search, query))];
}

const CONFIRMATIONS = 8;

/** The index of a whole machine may be behind, so its hits are confirmed. Returns whether any had gone. */
async function dropMissing(hits: Hit[]): Promise<boolean> {
  const doubtful = hits.filter(
    ({ view }) => view.snapshot.tree instanceof DiskTree || view.snapshot.tree instanceof CandidateTree,
  );
  const found = await statAll(pathsOf(doubtful));
  const gone = doubtful.filter((_, at) => found[at] === 'missing');
  for (const view of new Set(gone.map((hit) => hit.view))) view.members = view.members.copy();
  for (const { view, id } of gone) {
    view.members.delete(id);
    if (view.snapshot.tree instanceof DiskTree) view.snapshot.tree.doubt(view.table.parentOf(id));
  }
  // All of a folder that has gone would otherwise be found out a page at a time.
  for (const { view, id } of new Map(gone.map((hit) => [hit.view.table.parentOf(hit.id), hit])).values()) {
    let top: Folder | undefined;
    for (
      let folder = view.table.parentOf(id);
      folder.parent && (await statOne(view.table.folderPath(folder))) === 'missing';
      folder = folder.parent
    )
      top = folder;
    if (top) view.members.without(rowsWithin(view.table, [top], true));
  }
  return gone.length > 0;
}

/** For a page that will not be asked for again. */
export async function stillThere<One extends Hit>(hits: One[], { gaps }: Search): Promise<One[]> {
  if (!(await dropMissing(hits))) return hits;
  gaps.add({
    code: 'changing',
    message:
      'Some hits have been deleted since they were indexed, so the page is short and the total too high. Call again.',
  });
  return hits.filter(({ view, id }) => view.members.has(id));
}

export interface NameSearch {
  query: Query;
  scope: Scope;
  order?: Order;
  withMetadata: boolean;
}

export async function searchNames(asked: NameSearch, call: Call, page: Page): Promise<Listing<FileRow>> {
  const { workspace, request } = call;
  const { query, order = orderBy('relevance') } = asked;
  const search = await request.search({
    ...asked.scope,
    asked: { filter: query.filter, order: query.order ?? order },
  });
  let { hits, total } = await find(query, search, order, page.end);
  let round = 0;
  for (; round < CONFIRMATIONS && (await dropMissing(hits.slice(page.offset))); round++) {
    ({ hits, total } = await find(query, search, order, page.end));
  }
  const shown = round < CONFIRMATIONS ? hits.slice(page.offset) : await stillThere(hits.slice(page.offset), search);
  return {
    rows: await fileRows(workspace, shown, asked.withMetadata),
    total,
    notes: [...search.notes, ...query.notes, ...(total === 0 ? await whyNothing(call, query, search) : [])],
    gaps: search.gaps,
  };
}
