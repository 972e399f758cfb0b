import { UserError } from '../base/errors.ts';
import { Gaps } from '../base/gaps.ts';
import type { CodeCall } from '../code/call.ts';
import { SourceHistory } from '../code/history.ts';
import { LanguageServers } from '../code/servers/servers.ts';
import { Sources } from '../code/sources.ts';
import type { Search } from '../search/view.ts';
import type { RequestScope } from './request-scope.ts';
import type { Workspace } from './workspace.ts';

/** What a workspace keeps of code between requests. */
export class CodeModel {
  readonly sources: Sources;
  readonly history: SourceHistory;
  readonly servers: LanguageServers;

  constructor(workspace: Workspace, build: { solution?: string; configuration?: string }) {
    const { changes } = workspace;
    this.sources = new Sources(changes);
    this.history = new SourceHistory(changes, undefined, () => workspace.config.latest.exclusions.requireKnown());
    this.servers = new LanguageServers({
      ...build,
      changes,
      sources: this.sources,
      settings: () => workspace.settings,
      isTrusted: (path) => workspace.isTrusted(path),
      exclusions: () => workspace.config.latest.exclusions,
      treeHolding: (path) => workspace.rootTreeHolding(path),
    });
  }
}

/** `root` is the call's argument of that name. */
export function codeCall(request: RequestScope, root: string | undefined): CodeCall {
  const { workspace, signal, exclusions } = request;
  exclusions.requireKnown();
  const gaps = new Gaps();
  const searches = new Map<string | undefined, Promise<Search>>();
  return {
    sources: {
      // Paths come from the journal and from language servers too, and not only from the caller.
      async read(path) {
        if (exclusions.hides([path])[0])
          throw new UserError(`${workspace.display(path)} is hidden by the config's exclude.`);
        return workspace.code.sources.read(path);
      },
    },
    servers: workspace.code.servers,
    signal,
    time: request.time,
    gaps,
    notes: new Set(),
    async search(path) {
      signal.throwIfAborted();
      const known = searches.get(path) ?? request.searchContents(path, { root });
      searches.set(path, known);
      const search = await known;
      for (const gap of search.gaps) gaps.add(gap);
      return { ...search, gaps };
    },
    readable: (typed) => request.readable(typed, root),
    hides: (path) => exclusions.hidesFile(path),
    display: (path) => workspace.display(path),
    report(activity) {
      request.activity = () => activity;
    },
  };
}
