import { dirname } from 'node:path';
import { abortable, Pacer } from '../base/async.ts';
import type { Bitset } from '../base/bitset.ts';
import { Countdown } from '../base/countdown.ts';
import { NoSuchPath, UserError } from '../base/errors.ts';
import { Gaps } from '../base/gaps.ts';
import { childPath, isWithin } from '../base/paths.ts';
import { BUILT_IN_SERVERS } from '../languages/registry.ts';
import type { Exclusions } from '../policy/exclusions.ts';
import { outsideRoots, realFolder, realPlace, typedPath } from '../policy/roots.ts';
import type { Filter } from '../search/filters/filter.ts';
import type { Order } from '../search/order.ts';
import type { Search, View } from '../search/view.ts';
import { isKind, statOne } from '../tree/disk.ts';
import { rowsWithin } from '../tree/subtrees.ts';
import { type Folder, Kind, NO_ENTRY } from '../tree/table.ts';
import type { Freshness, LiveTree, Snapshot } from '../watch/live-tree.ts';
import { hiddenRows } from './hidden-rows.ts';
import { CandidateTree } from './machine/machine.ts';
import type { Workspace } from './workspace.ts';

/** Clients give up on a call after a minute. */
const CALL_LIMIT_MS = 45_000;

export interface Scope {
  /** One root or worktree in place of all the roots. A relative `folder` starts there. */
  root?: string;
  folder?: string;
  system?: boolean;
  /** What will be asked, so that another engine can pick candidates for it. */
  asked?: { filter: Filter; order?: Order };
  includeIgnored?: boolean;
  freshness?: Freshness;
}

/** One request's way to the workspace. Whatever it hands out has passed the barrier, and holds until `release`. */
export class RequestScope {
  /** What the request is busy with, for progress reports. */
  activity: () => string = () => 'Working';
  /** For language servers. A command has nobody who would give up on it, and no later call that its load could serve. */
  readonly time: Countdown;
  private readonly held: Promise<Snapshot>[] = [];
  private isReleased = false;

  constructor(
    readonly workspace: Workspace,
    readonly signal: AbortSignal,
    /** What the config hides. Nothing that is handed out shows it. */
    readonly exclusions: Exclusions,
  ) {
    this.time = new Countdown(workspace.isStarted ? CALL_LIMIT_MS : Number.POSITIVE_INFINITY);
  }

  /** For a caller that shows no entries: nothing is hidden. */
  barrier(tree: LiveTree, freshness?: Freshness): Promise<Snapshot> {
    // Work may outlive a cancelled call. Nobody would release its snapshot, and the table would never shrink again.
    if (this.isReleased) return Promise.reject(new UserError('The call has ended.'));
    const snapshot = tree.snapshot(freshness);
    this.held.push(snapshot);
    this.activity = () => `${tree.ready ? 'Searching' : 'Indexing'} ${tree.path}: ${tree.table.liveCount} entries`;
    return abortable(snapshot, this.signal);
  }

  async snapshot(tree: LiveTree, freshness?: Freshness): Promise<Snapshot> {
    const whole = await this.barrier(tree, freshness);
    const { exclusions } = this;
    if (exclusions.isEmpty) return whole;
    const hidden = await hiddenRows(tree.table, exclusions, tree.isRoot, new Pacer(this.signal));
    const hides = exclusions.hides(whole.problems.map(({ path }) => childPath(path, '')));
    const problems = whole.problems.filter((_, at) => !hides[at]);
    return {
      ...whole,
      problems,
      alive: whole.alive.copy().without(hidden),
      searched: whole.searched.copy().without(hidden),
    };
  }

  async search(scope: Scope): Promise<Search> {
    const machine = scope.system
      ? await this.workspace.machine.treesFor(scope.asked?.filter, scope.asked?.order)
      : undefined;
    const views = machine
      ? ((await Promise.all(machine.trees.map((tree) => this.view(tree, tree.path, {})))) as View[])
      : await this.views(scope);
    const caveats = views.map(({ snapshot }) => snapshot.caveats);
    const notes = [...(machine?.note ? [machine.note] : []), ...caveats.flatMap((caveat) => caveat.notes)];
    if (this.exclusions.refusal) notes.push(this.exclusions.refusal);
    const gaps = new Gaps(caveats.flatMap((caveat) => caveat.gaps));
    for (const { snapshot, basePath } of views) {
      const problems = snapshot.problems.filter(({ path }) => isWithin(basePath, path) || isWithin(path, basePath));
      for (const { path, reason } of problems.sort((a, b) => (a.path < b.path ? -1 : 1)))
        gaps.add({
          code: 'unreadable',
          places: [this.workspace.display(path)],
          message: (paths) => `Not searched in full: ${paths}: ${reason}.`,
        });
    }
    return { views, gaps, notes, pacer: new Pacer(this.signal), display: (path) => this.workspace.display(path) };
  }

  /** The real path of a file or folder whose contents may be read: one inside a root, and not hidden. */
  async readable(typed: string, root?: string): Promise<{ path: string; isFolder: boolean }> {
    const { workspace } = this;
    this.exclusions.requireKnown();
    if (BUILT_IN_SERVERS.some(({ virtualFiles }) => virtualFiles && typed.startsWith(virtualFiles.scheme)))
      throw new UserError('That is decompiled source, and no file. read_symbol reads it by its name.');
    const asked = typedPath(typed, (await workspace.rootTrees(root))[0].path);
    const found = await statOne(asked, { followLinks: true });
    const path = found === 'unreadable' ? asked : realPlace(asked);
    if (!workspace.roots.some((known) => isWithin(known.path, path))) throw new UserError(outsideRoots(path));
    const isFolder = isKind(found, Kind.folder);
    const isHidden = this.exclusions
      .hides([asked, path].map((one) => (isFolder ? childPath(one, '') : one)))
      .includes(true);
    if (isHidden) throw new UserError(`${typed} is hidden by the config's exclude.`);
    if (typeof found !== 'string') return { path, isFolder };
    throw found === 'missing'
      ? new NoSuchPath(`${asked} does not exist.`)
      : new UserError(`${asked} is forbidden, or does not answer.`);
  }

  /** A search of contents: in the roots, or in one file or folder of them. */
  async searchContents(typed: string | undefined, scope: Pick<Scope, 'root' | 'includeIgnored'>): Promise<Search> {
    this.exclusions.requireKnown();
    if (!typed?.trim()) return this.search(scope);
    const { path, isFolder } = await this.readable(typed, scope.root);
    const search = await this.search({ ...scope, folder: isFolder ? path : dirname(path) });
    if (isFolder) return search;
    let [view] = search.views;
    if (view.table.findPath(path) === NO_ENTRY) {
      // The index is full, or the folder cannot be listed.
      const alone = new CandidateTree(dirname(path), [{ path, isFolder: false }]);
      view = (await this.view(alone, alone.path, {})) as View;
    }
    const members = view.members.emptied();
    members.add(view.table.findPath(path));
    return { ...search, gaps: new Gaps(), views: [{ ...view, members, passedOver: () => members.emptied() }] };
  }

  release(): void {
    this.isReleased = true;
    this.time.clear();
    const ignore = (): void => {};
    for (const snapshot of this.held.splice(0)) snapshot.then((taken) => taken.release(), ignore);
  }

  private async views(scope: Scope): Promise<View[]> {
    const { workspace } = this;
    if (scope.folder === undefined) {
      const trees = await workspace.rootTrees(scope.root);
      const views = await Promise.all(trees.map((tree) => this.view(tree, tree.path, scope)));
      return withoutOverlap(views as View[]);
    }
    const isRootless = scope.root === undefined && workspace.roots.length === 0;
    const base = isRootless ? workspace.basePath : (await workspace.rootTrees(scope.root))[0].path;
    const typed = typedPath(scope.folder, base);
    // Resolving links blocks, so first make sure that the place answers at all.
    if ((await statOne(typed, { followLinks: true })) === 'unreadable') {
      throw new UserError(`The folder ${typed} is forbidden, or does not answer.`);
    }
    const path = realFolder(typed, 'The folder');
    if (this.exclusions.hides([childPath(path, '')])[0])
      throw new UserError(`The folder ${typed} is hidden by the config's exclude.`);
    const tree = await workspace.rootTreeHolding(path);
    const view = tree && (await this.view(tree, path, scope));
    // A root's index may not reach the folder, if it is full or a folder on the way cannot be listed.
    const isCutShort =
      view?.base.parent &&
      view.table.liveCount >= workspace.settings.limits.entries &&
      view.snapshot.problems.some((problem) => isWithin(path, problem.path));
    return [view && !isCutShort ? view : ((await this.view(workspace.outsideTree(path), path, scope)) as View)];
  }

  private async view(tree: LiveTree, basePath: string, scope: Scope): Promise<View | undefined> {
    const { table } = tree;
    const isIgnored = (folder: Folder | undefined): boolean => !folder || table.ignored.has(folder.entry);
    if (scope.includeIgnored) tree.openIgnored(basePath);
    let snapshot = await this.snapshot(tree, scope.freshness);
    const showsIgnored = scope.includeIgnored || isIgnored(table.findFolder(basePath));
    if (showsIgnored && tree.openIgnored(basePath)) snapshot = await this.snapshot(tree, scope.freshness);

    const base = table.findFolder(basePath);
    if (!base) return undefined;
    if (tree instanceof CandidateTree) snapshot = { ...snapshot, searched: tree.namedAmong(snapshot.searched) };
    const below = base.parent ? snapshot.alive.copy().and(rowsWithin(table, [base], true)) : snapshot.alive;
    const members = showsIgnored ? below : base.parent ? below.copy().and(snapshot.searched) : snapshot.searched;
    const passedOver = (): Bitset => {
      const rows = below.copy().and(table.ignored).without(members);
      rows.forEach((id) => {
        if (isIgnored(table.parentOf(id))) rows.delete(id);
      });
      return rows;
    };
    return {
      snapshot,
      table,
      base,
      basePath,
      members,
      passedOver,
      folders: () => below.copy().and(table.isFolder),
      textIndex: () => {
        this.exclusions.requireKnown();
        return this.workspace.textIndexOf(tree);
      },
    };
  }
}

/** Where one root lies in another, its entries are left to the inner one. */
function withoutOverlap(views: View[]): View[] {
  if (views.length === 1) return views;
  return views.map((view) => {
    const inner = views.flatMap((other) => (other === view ? [] : (view.table.findFolder(other.basePath) ?? [])));
    const theirs = rowsWithin(view.table, inner, true);
    return {
      ...view,
      members: view.members.copy().without(theirs),
      passedOver: () => view.passedOver().without(theirs),
    };
  });
}
