import type { CodeCall } from '../code/call.ts';
import { SourceHistory } from '../code/history.ts';
import { LanguageServers } from '../code/servers/servers.ts';
import { Sources } from '../code/sources.ts';
import { realOrSame } from '../policy/roots.ts';
import type { Search } from '../search/view.ts';
import type { Reading } from './reading.ts';
import type { Workspace } from './workspace.ts';

/** What a workspace keeps of code between requests. */
export class CodeModel {
  readonly sources: Sources;
  readonly history: SourceHistory;
  readonly servers: LanguageServers;

  constructor(workspace: Workspace, build: { solution?: string; configuration?: string }) {
    const { changes } = workspace;
    this.sources = new Sources(changes);
    this.history = new SourceHistory(changes);
    this.servers = new LanguageServers({
      ...build,
      changes,
      sources: this.sources,
      settings: () => workspace.settings,
      isTrusted: (path) => workspace.isTrusted(path),
      treeHolding: (path) => workspace.rootTreeHolding(path),
    });
  }
}

/** `root` is the call's argument of that name. */
export function codeCall(reading: Reading, root: string | undefined): CodeCall {
  const { workspace, signal, exclusions } = reading;
  const gaps = new Set<string>();
  const searches = new Map<string | undefined, Promise<Search>>();
  return {
    sources: workspace.code.sources,
    servers: workspace.code.servers,
    signal,
    gaps,
    notes: new Set(),
    async search(path) {
      signal.throwIfAborted();
      const known = searches.get(path) ?? reading.searchContents(path, { root });
      searches.set(path, known);
      const search = await known;
      for (const gap of search.gaps) gaps.add(gap);
      return { ...search, gaps };
    },
    readable: (typed) => reading.readable(typed, root),
    hides: (path) => !exclusions.isEmpty && exclusions.hides([path, realOrSame(path)]).includes(true),
    display: (path) => workspace.display(path),
    report(activity) {
      reading.activity = () => activity;
    },
  };
}
