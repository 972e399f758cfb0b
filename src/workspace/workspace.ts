import { basename, dirname, join } from 'node:path';
import { messageOf, UserError } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { isWithin, pathBelow, printable } from '../base/paths.ts';
import type { Rendered } from '../config/documents/render.ts';
import { requireDocument } from '../config/documents/resources.ts';
import { homeIn, type NamedHome, namedHome } from '../config/home.ts';
import { LiveConfig, type Places } from '../config/live-config.ts';
import type { ConfigHost, Document } from '../config/model.ts';
import { Recovery } from '../edit/recovery.ts';
import { Editor } from '../edit/transaction.ts';
import {
  chooseRoots,
  followed,
  isTrusted,
  outsideRoots,
  type Root,
  realFile,
  realFolder,
  typedPath,
} from '../policy/roots.ts';
import { loadSettings, type Settings } from '../policy/settings.ts';
import { TextIndex } from '../search/text/text-index.ts';
import { isLinkedWorktree } from '../tree/repository.ts';
import { ChangeLog } from '../watch/change-log.ts';
import type { WatchStrategy } from '../watch/coverage.ts';
import { SPARE_WATCHES, watchCount } from '../watch/events.ts';
import { LiveTree } from '../watch/live-tree.ts';
import { CodeModel } from './code-model.ts';
import { listFiles } from './list-files.ts';
import { Machine } from './machine/machine.ts';
import { TreeCache } from './tree-cache.ts';

export interface WorkspaceOptions {
  /** The roots that the user named. */
  roots?: string[];
  workingDirectory?: string;
  /** What `-c` and `--env` name. */
  configFile?: string;
  envFile?: string;
  /** What `--load-solution` and `--build-configuration` name. */
  solution?: string;
  configuration?: string;
  /** The names that a config's tools cannot take. */
  builtInTools?: readonly string[];
  /** False where the caller prints the config's problems itself. */
  logsProblems?: boolean;
  watch?: WatchStrategy;
  /** False forbids searching the whole machine. */
  system?: boolean;
  /** True on the thread that keeps a server's index of the machine. */
  keepsMachine?: boolean;
  readOnly?: boolean;
  gitCommits?: boolean;
  allowConfigEdits?: boolean;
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
  readonly config: LiveConfig;
  readonly code: CodeModel;
  readonly editor: Editor;
  readonly recovery: Recovery;
  /** Several clients use it at once. */
  isShared = false;
  settings: Settings;
  /** The user's or the client's, then the config's projects. */
  roots: LiveRoot[] = [];
  /** As they were given. One that was given by a link may lead elsewhere by now. */
  ownRoots: Root[] = [];
  isStarted = false;
  /** Called when a root finds the system out of watches. */
  onOutOfWatches: (() => void) | undefined;
  private wholeMachine: Machine | undefined;
  /** From now on, a new root cannot answer for the cursors that have been given out. */
  private isPastStartUp = false;
  /** With no root of its own, it takes a client's. */
  readonly acceptsClientRoots: boolean;
  /** Worktrees nested in a root, and folders outside the roots. */
  readonly otherTrees = new TreeCache(() => {
    this.code.servers.prune();
    this.config.treeChanged();
  });
  readonly configHost: ConfigHost = {
    listFiles: (request) => listFiles(this, request),
    rootPaths: () => this.roots.map(({ path }) => path),
    isPolling: () =>
      this.otherTrees.isFull ||
      [...this.roots.map(({ tree }) => tree), ...this.otherTrees.trees].some(
        (tree) => tree.watchStatus.strategy !== 'events',
      ),
  };
  /** For the trees whose text has been searched. */
  readonly textIndexes = new WeakMap<LiveTree, TextIndex>();
  private readonly workingDirectory: string;
  /** `ownRoots`, where they lead now. */
  private followedRoots: Root[] = [];
  /** Why a root's link cannot be followed. Its earlier target must not answer in its place. */
  private lostRoot: UserError | undefined;

  constructor(readonly options: WorkspaceOptions = {}) {
    this.settings = options.settings ?? loadSettings();
    this.workingDirectory = options.workingDirectory ?? process.cwd();
    const { roots = [], configFile, envFile, builtInTools = [], logsProblems = true, watch = 'auto' } = options;
    const named = configFile === undefined ? undefined : namedHome(configFile, this.workingDirectory);
    const solution = options.solution && realFile(typedPath(options.solution, this.workingDirectory));
    this.code = new CodeModel(this, { solution, configuration: options.configuration });
    this.editor = new Editor({
      changes: this.changes,
      sources: this.code.sources,
      rootPaths: () => this.roots.map(({ path }) => path),
      treeHolding: (path) => this.rootTreeHolding(path),
      gitCommits: Boolean(options.gitCommits),
    });
    this.recovery = new Recovery(this.editor);
    this.config = new LiveConfig({
      host: this.configHost,
      places: () => this.configPlaces(named),
      trust: () => {
        this.rereadSettings();
        return (folder) => this.isTrusted(folder);
      },
      apply: () => {
        this.setRoots(this.ownRoots);
        this.isPastStartUp = this.roots.length > 0;
      },
      envFile,
      builtInTools,
      logsProblems,
      watch,
    });
    const own = named ? [...roots, named.folder] : roots;
    this.setRoots(chooseRoots(own.length === 0 && solution ? [dirname(solution)] : own, this.workingDirectory));
    this.acceptsClientRoots = this.roots.length === 0;
  }

  /** Begins to watch the roots and the config. Without this, each request catches up by itself. */
  start(): void {
    this.isStarted = true;
    for (const { tree } of this.roots) this.startTree(tree);
    if (this.options.solution) this.code.servers.warmUp(join(this.basePath, 'any.cs'));
    this.config.start().catch((error) => log.error(`Could not load the config: ${messageOf(error)}`));
  }

  /** Starts and stops only the difference. */
  setRoots(own: Root[]): void {
    this.ownRoots = own;
    this.followLinks();
    const projects = own.length > 0 ? this.config.latest.projects : [];
    const running = new Map(this.roots.map(({ path, tree }) => [path, tree]));
    const roots = new Map<string, LiveRoot>();
    for (const root of [...this.followedRoots, ...projects]) {
      if (roots.has(root.path)) continue;
      const tree = running.get(root.path) ?? this.newTree(root.path, 'root');
      if (!running.delete(root.path) && this.isStarted) this.startTree(tree);
      roots.set(root.path, { ...root, tree });
    }
    this.roots = [...roots.values()];
    for (const tree of running.values()) tree.close();
    this.code.servers.prune();
  }

  isTrusted(path: string): boolean {
    return isTrusted(path, this.followedRoots, this.settings);
  }

  async render({ outputPath }: Document, signal?: AbortSignal): Promise<Rendered> {
    const { renderDocument } = await import('../config/documents/render.ts');
    const config = await this.config.settledFor('documents', outputPath);
    return renderDocument(requireDocument(config, outputPath), { config, host: this.configHost, signal });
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
    if (this.lostRoot) throw this.lostRoot;
    if (root === undefined) return this.roots.map(({ tree }) => tree);
    const typed = typedPath(root, this.basePath);
    const known =
      this.roots.find(({ path, link }) => path === typed || link === typed) ??
      this.roots.find(({ path, alias }) => (alias ?? basename(path)) === root.trim());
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

  textIndexOf(tree: LiveTree): TextIndex {
    if (!this.roots.some(({ path }) => isWithin(path, tree.path))) throw new UserError(outsideRoots(tree.path));
    const maxCacheBytes = this.settings.limits.cacheMegabytes * 2 ** 20;
    const builds = (): boolean => tree.isRoot && this.isStarted;
    const index = this.textIndexes.get(tree) ?? new TextIndex(tree, { changes: this.changes, builds, maxCacheBytes });
    // A tree that stands in for a part of a root logs no changes, so an index of it is good for one search.
    if (tree.isRoot) this.textIndexes.set(tree, index);
    return index;
  }

  get allowsConfigEdits(): boolean {
    return Boolean(this.options.allowConfigEdits);
  }

  get allowsSystem(): boolean {
    return this.options.system !== false;
  }

  get machine(): Machine {
    if (!this.allowsSystem)
      throw new UserError('Searching the whole machine is turned off (--no-system). Pass scope "path:DIR" instead.');
    const { keepsMachine, watch = 'auto' } = this.options;
    this.wholeMachine ??= new Machine({
      answersOnce: !keepsMachine,
      strategy: keepsMachine ? watch : 'poll',
      limits: this.settings.limits,
    });
    return this.wholeMachine;
  }

  /** Those that are no root's. */
  get furtherTrees(): LiveTree[] {
    return [...this.otherTrees.trees, ...(this.wholeMachine?.trees ?? [])];
  }

  outsideTree(path: string): LiveTree {
    return dirname(path) === path
      ? this.machine.disk(path)
      : this.otherTrees.get(path, () => this.newTree(path, 'outside'));
  }

  close(): void {
    this.config.close();
    this.editor.close();
    this.setRoots([]);
    this.otherTrees.close();
    this.wholeMachine?.close();
    this.code.servers.close();
  }

  private startTree(tree: LiveTree): void {
    tree.start();
    void this.code.history.record(tree);
  }

  private followLinks(): void {
    this.lostRoot = undefined;
    this.followedRoots = this.ownRoots.map((root) => {
      try {
        return followed(root);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        this.lostRoot ??= error;
        return root;
      }
    });
  }

  /** The config loads anew when these differ, and that sets the roots. */
  private configPlaces(named: NamedHome | undefined): Places | undefined {
    this.followLinks();
    const roots = this.followedRoots.map(({ path }) => path);
    if (roots.length === 0) return undefined;
    // The folder that `-c` names is the last of the roots.
    return { ...(named ? homeIn(roots[roots.length - 1], named.file) : homeIn(roots[0])), roots };
  }

  /** Trust can be given or taken back while the server runs. */
  private rereadSettings(): void {
    try {
      this.settings = (!this.options.keepsMachine && this.options.settings) || loadSettings();
    } catch (error) {
      this.settings = { ...this.settings, trustedRoots: [] };
      log.warn(
        `${messageOf(error)}. Until that is mended, the settings trust no folder; the rest of them stay in use.`,
      );
    }
  }

  private newTree(path: string, role: 'root' | 'outside'): LiveTree {
    return new LiveTree(
      path,
      {
        strategy: this.options.watch ?? 'auto',
        maxEntries: this.settings.limits.entries,
        useIgnoreRules: true,
        mayWatch: role === 'root' ? undefined : () => watchCount() < SPARE_WATCHES,
        onOutOfWatches: () => this.onOutOfWatches?.(),
        log: role === 'root' ? this.changes : undefined,
        onEvent: () => this.config.treeChanged(),
        onGone: () => this.otherTrees.expire(path),
      },
      role === 'root' && this.isPastStartUp ? this.changes.mark() : 0,
    );
  }
}
