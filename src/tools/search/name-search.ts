/** What the tools that search by name have in common. */
import { sep } from 'node:path';
import { printable } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { type Filter, FOLDERS } from '../../search/filters/filter.ts';
import { find } from '../../search/find.ts';
import { nearestNames } from '../../search/names/suggest.ts';
import { type Order, orderBy } from '../../search/order.ts';
import { type Query, queryOf } from '../../search/query/compile.ts';
import type { Search } from '../../search/view.ts';
import type { Scope } from '../../workspace/reading.ts';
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
  if (views.every(({ members }) => members.isEmpty())) return [];
  const folders = await describe(FOLDERS);
  const matches = query && (await describe(query.filter));
  return [
    ...(matches ? [`Ignored, but matching: ${matches}. Pass include_ignored to get them.`] : []),
    ...(folders ? [`Ignored folders were passed over: ${folders}. include_ignored searches them too.`] : []),
  ];
}

async function whyNothing(workspace: Workspace, query: Query, search: Search): Promise<string[]> {
  const notes = [...query.hints];
  for (const name of query.names.slice(0, 3)) {
    const near = await nearestNames(name, search);
    if (near.length > 0) notes.push(`Nearest to "${name}": ${near.map(printable).join(', ')}`);
  }
  return [...notes, ...(await ignoredNotes(workspace, search, query))];
}

export interface NameSearch {
  query: Query;
  scope: Scope;
  order?: Order;
  withMetadata: boolean;
}

export async function searchNames(
  request: NameSearch,
  { workspace, reading }: Call,
  page: Page,
): Promise<Listing<FileRow>> {
  const { query, order = orderBy('relevance') } = request;
  const search = await reading.search(request.scope);
  const { hits, total } = await find(query, search, order, page.end);
  return {
    rows: await fileRows(workspace, hits.slice(page.offset), request.withMetadata),
    total,
    notes: total === 0 ? [...query.notes, ...(await whyNothing(workspace, query, search))] : query.notes,
    gaps: search.gaps,
  };
}
