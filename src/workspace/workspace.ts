import { basename, dirname } from 'node:path';
import { UserError } from '../base/errors.ts';
import { isWithin, pathBelow, printable } from '../base/paths.ts';
import { chooseRoots, isTrusted, type Root, realFolder, typedPath } from '../policy/roots.ts';
import { loadSettings, type Settings } from '../policy/settings.ts';
import { isLinkedWorktree } from '../tree/repository.ts';
import { ChangeLog } from '../watch/change-log.ts';
import type { WatchStrategy } from '../watch/coverage.ts';
import { LiveTree } from '../watch/live-tree.ts';
import { TreeCache } from './tree-cache.ts';

export interface WorkspaceOptions {
  /** The roots that the user named. */
  roots?: string[];
  workingDirectory?: string;
  watch?: WatchStrategy;
  /** False forbids searching the whole machine. */
  system?: boolean;
  settings?: Settings;
}

export interface LiveRoot extends Root {
  tree: LiveTree;
}

export const NO_ROOTS =
  'Freshet was started in a home folder or at the top of the disk, so it has no root. Pass scope "path:DIR", or start it with --root DIR.';

/** Everything that a process knows of the disk. All of its clients share it. */
export class Workspace {
  readonly changes = new ChangeLog();
  readonly settings: Settings;
  roots: LiveRoot[] = [];
  /** With no root of its own, it takes a client's. */
  readonly acceptsClientRoots: boolean;
  /** Worktrees nested in a root, and folders outside the roots. */
  readonly otherTrees = new TreeCache();
  private readonly workingDirectory: string;

  constructor(private readonly options: WorkspaceOptions = {}) {
    this.settings = options.settings ?? loadSettings();
    this.workingDirectory = options.workingDirectory ?? process.cwd();
    this.setRoots(chooseRoots(options.roots ?? [], this.workingDirectory));
    this.acceptsClientRoots = this.roots.length === 0;
  }

  /** Begins to watch the roots. Without this, the first request does. */
  start(): void {
    for (const { tree } of this.roots) tree.start();
  }

  /** Starts and stops only the difference. */
  setRoots(wanted: Root[]): void {
    const running = new Map(this.roots.map(({ path, tree }) => [path, tree]));
    this.roots = wanted.map((root) => ({ ...root, tree: running.get(root.path) ?? this.newTree(root.path, 'root') }));
    for (const [path, tree] of running) if (!wanted.some((root) => root.path === path)) tree.close();
  }

  isTrusted(root: Root): boolean {
    return isTrusted(root, this.settings);
  }

  /** What relative paths, in requests and replies, start from. */
  get basePath(): string {
    return this.roots[0]?.path ?? this.workingDirectory;
  }

  /** A path as replies print it: relative to the first root when inside it. */
  display(path: string): string {
    const below = this.roots.length > 0 ? pathBelow(this.roots[0].path, path) : undefined;
    return printable(below === '' ? '.' : (below ?? path));
  }

  /** The trees that a call with this `root` argument acts on. */
  async rootTrees(root: string | undefined): Promise<LiveTree[]> {
    if (this.roots.length === 0) throw new UserError(NO_ROOTS);
    if (root === undefined) return this.roots.map(({ tree }) => tree);
    const typed = typedPath(root, this.basePath);
    const known =
      this.roots.find(({ path }) => path === typed) ?? this.roots.find(({ path }) => basename(path) === root.trim());
    if (known) return [known.tree];
    const path = realFolder(typed, 'The root');
    const tree = await this.rootTreeHolding(path);
    if (tree?.path === path) return [tree];
    const roots = this.roots.map((other) => other.path).join(', ');
    throw new UserError(`${path} is neither a root nor a git worktree inside one. The roots are: ${roots}.`);
  }

  /** The tree of the innermost root or nested worktree that holds this real path. */
  async rootTreeHolding(path: string): Promise<LiveTree | undefined> {
    const holding = this.roots.filter((root) => isWithin(root.path, path));
    const [root] = holding.sort((a, b) => b.path.length - a.path.length);
    for (let folder = path; root && folder !== root.path; folder = dirname(folder)) {
      if (await isLinkedWorktree(folder)) return this.otherTrees.get(folder, () => this.newTree(folder, 'root'));
    }
    return root?.tree;
  }

  get allowsSystem(): boolean {
    return this.options.system !== false;
  }

  outsideTree(path: string): LiveTree {
    const isWholeDisk = dirname(path) === path;
    if (isWholeDisk && !this.allowsSystem) {
      throw new UserError('Searching the whole machine is turned off (--no-system). Pass scope "path:DIR" instead.');
    }
    return this.otherTrees.get(path, () => this.newTree(path, isWholeDisk ? 'disk' : 'outside'));
  }

  close(): void {
    this.setRoots([]);
    this.otherTrees.close();
  }

  private newTree(path: string, role: 'root' | 'outside' | 'disk'): LiveTree {
    return new LiveTree(
      path,
      {
        strategy: this.options.watch ?? 'auto',
        maxEntries: this.settings.limits.entries,
        // Whoever searches a whole disk wants all of it, as in Everything.
        useIgnoreRules: role !== 'disk',
        log: role === 'root' ? this.changes : undefined,
      },
      role === 'root' && this.roots.length > 0 ? this.changes.mark() : 0,
    );
  }
}
