import type { FileListRequest, ListedFile } from '../config/model.ts';
import { Exclusions } from '../policy/exclusions.ts';
import { allOf, anyOf, FILES } from '../search/filters/filter.ts';
import { nameFilter } from '../search/filters/name.ts';
import { queryPaths } from '../search/view.ts';
import { foldersAmong, rowsWithin } from '../tree/subtrees.ts';
import { Kind } from '../tree/table.ts';
import { RequestScope } from './request-scope.ts';
import type { Workspace } from './workspace.ts';

/** Lists a folder for the config, from the live index. The config applies its own `exclude`. */
export async function listFiles(
  workspace: Workspace,
  request: FileListRequest,
): Promise<{ files: ListedFile[]; gaps: string[] }> {
  const { folder, names, entersIgnored, signal = new AbortController().signal } = request;
  const scope = new RequestScope(workspace, signal, Exclusions.NONE);
  try {
    for (let round = 0; ; round++) {
      const search = await scope.search({ folder });
      const [view] = search.views;
      const { table, snapshot } = view;
      const paths = queryPaths(view, false);
      const ignored = view.passedOver();
      const entered = foldersAmong(table, ignored).filter((one) => entersIgnored(paths.prefix(one).slice(1)));
      const opened = entered.map((one) => snapshot.tree.openIgnored(table.folderPath(one)));
      if (opened.includes(true) && round < 2) continue;

      const candidates = ignored
        .or(view.members)
        .or(rowsWithin(table, entered, true))
        .and(snapshot.alive);
      const byName = anyOf(...names.map((name) => nameFilter(name, { wildcards: true })));
      const ids = (await allOf(FILES, byName).select(view, candidates, search)).toArray();
      const files = ids
        .filter((id) => table.kinds[id] !== Kind.special)
        .map((id) => ({ path: paths.of(id).slice(1), isLink: table.kinds[id] === Kind.link }));
      return { files, gaps: search.gaps.messages };
    }
  } finally {
    scope.release();
  }
}
