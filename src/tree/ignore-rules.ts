import { join, sep } from 'node:path';
import { childPath, foldersUpFrom, pathBelow, withSlashes } from '../base/paths.ts';
import { statAll } from './disk.ts';
import type { Child } from './disk-tasks.ts';
import { IgnoreFile } from './gitignore.ts';
import { isLinkedWorktree, Repository, readGitFile } from './repository.ts';
import { InputFiles } from './stamps.ts';
import { Kind } from './table.ts';

/** What is passed over outside git: version-control and dependency folders. */
const PASSED_OVER = new Set(
  '.git .hg .svn .jj .bzr _darcs node_modules bower_components jspm_packages .pnpm-store .venv venv .tox'.split(' '),
);

/** The names whose coming, going or changing alters the rules of their folder. */
export const RULE_NAMES = new Set(['.gitignore', '.git']);

/** `tracked`: a rule matches, but git tracks the entry or something in it, so it is searched all the same. */
export type Verdict = 'searched' | 'ignored' | 'tracked';

/** What decides on the children of a folder. Folders that add nothing share their parent's object. */
export type FolderRules =
  | { mode: 'all-searched' | 'all-ignored' | 'outside-git' | 'other-worktree' }
  | { mode: 'tracked-only'; repository: Repository }
  | { mode: 'git'; repository: Repository; layers: { folder: string; file: IgnoreFile }[] };

export const ALL_SEARCHED: FolderRules = { mode: 'all-searched' };
const ALL_IGNORED: FolderRules = { mode: 'all-ignored' };
const OUTSIDE_GIT: FolderRules = { mode: 'outside-git' };
const OTHER_WORKTREE: FolderRules = { mode: 'other-worktree' };

export type Judge = (name: string, isFolder: boolean) => Verdict;

function gitPrefix(base: string, folder: string): string {
  const below = pathBelow(base, folder);
  return below ? `${withSlashes(below)}/` : '';
}

/** Judges the children of the folder at `path`. */
export function judgeOf(rules: FolderRules, path: string): Judge {
  if (rules.mode === 'all-searched') return () => 'searched';
  if (rules.mode === 'outside-git') {
    return (name, isFolder) => (isFolder && PASSED_OVER.has(name) ? 'ignored' : 'searched');
  }
  if (!('repository' in rules)) return () => 'ignored';

  const { repository } = rules;
  const unlessTracked: Judge = (name, isFolder) =>
    repository.tracks(gitPrefix(repository.top, path) + name, isFolder) ? 'tracked' : 'ignored';
  if (rules.mode === 'tracked-only') return unlessTracked;
  const layers = rules.layers.map(({ folder, file }) => ({ prefix: gitPrefix(folder, path), file }));
  return (name, isFolder) => {
    if (name === '.git') return 'ignored';
    for (const { prefix, file } of layers) {
      const ignored = file.judge(prefix, name, isFolder);
      if (ignored !== undefined) return ignored ? unlessTracked(name, isFolder) : 'searched';
    }
    return 'searched';
  };
}

/** What a subfolder starts from, given the verdict on it. */
export function inheritedRules(rules: FolderRules, verdict: Verdict): FolderRules {
  if (verdict === 'ignored') return ALL_IGNORED;
  return verdict === 'tracked' && rules.mode === 'git' ? { mode: 'tracked-only', repository: rules.repository } : rules;
}

/** The ignore rules of one tree, and the repositories that they come from. */
export class IgnoreRules {
  private readonly repositories = new Map<string, Repository>();
  /** The `.git` and `.gitignore` of the folders above the root. */
  private aboveRoot = new InputFiles();

  constructor(
    private readonly rootPath: string,
    private readonly enabled: boolean,
  ) {}

  get problems(): { path: string; reason: string }[] {
    return [...this.repositories.values()].flatMap(({ top, exists, problem }) =>
      exists && problem ? [{ path: top, reason: `tracked files that match an ignore rule (${problem})` }] : [],
    );
  }

  /** What the root inherits from a work tree that begins above it. */
  async forRoot(): Promise<FolderRules> {
    if (!this.enabled) return ALL_SEARCHED;
    const ancestors = foldersUpFrom(this.rootPath).slice(1).reverse();
    const dotGits = await statAll([...ancestors, this.rootPath].map((path) => join(path, '.git')));
    const topAt = dotGits.findLastIndex((found) => typeof found !== 'string');
    const inWorkTree = topAt < 0 ? [] : ancestors.slice(topAt);
    this.aboveRoot = new InputFiles();
    await this.aboveRoot.add(
      ...ancestors.slice(topAt + 1).map((path) => join(path, '.git', 'HEAD')),
      ...inWorkTree.map((path) => join(path, '.gitignore')),
    );

    let rules = OUTSIDE_GIT;
    for (const path of inWorkTree) {
      if (path === inWorkTree[0]) rules = await this.enterRepository(path, rules);
      rules = await withIgnoreFile(rules, path);
      const [name] = (pathBelow(path, this.rootPath) as string).split(sep);
      // Someone who asks for an ignored folder wants what is in it.
      if (judgeOf(rules, path)(name, true) !== 'searched') return OUTSIDE_GIT;
    }
    return rules;
  }

  /** Adds what a folder's own `.git` and `.gitignore` say to the rules that it inherits. */
  async forFolder(inherited: FolderRules, path: string, children: Child[]): Promise<FolderRules> {
    if (!this.enabled) return inherited;
    let rules = inherited;
    const dotGit = children.find((child) => child.name === '.git');
    if (dotGit?.kind === Kind.file && path !== this.rootPath && (await isLinkedWorktree(path))) return OTHER_WORKTREE;
    if (dotGit && rules !== ALL_IGNORED) rules = await this.enterRepository(path, rules);
    else this.forget(path);
    return children.some((child) => child.name === '.gitignore') ? withIgnoreFile(rules, path) : rules;
  }

  forget(path: string): void {
    this.repositories.delete(path);
  }

  /** Checks what no event covers. Returns the folders whose rules changed, and whether any tracked files did. */
  async refresh(): Promise<{ folders: string[]; tracked: boolean }> {
    const folders = (await this.aboveRoot.changed()).length > 0 ? [this.rootPath] : [];
    let tracked = false;
    for (const repository of this.repositories.values()) {
      const changed = await repository.refresh();
      if (changed.rules) folders.push(repository.top);
      tracked ||= changed.tracked;
    }
    return { folders, tracked };
  }

  private async enterRepository(top: string, otherwise: FolderRules): Promise<FolderRules> {
    const repository = this.repositories.get(top) ?? (await Repository.open(top));
    this.repositories.set(top, repository);
    if (!repository.exists) return otherwise;
    const excludes = repository.excludes.filter((file) => file.text !== '');
    return { mode: 'git', repository, layers: excludes.map((file) => ({ folder: top, file })) };
  }
}

async function withIgnoreFile(rules: FolderRules, folder: string): Promise<FolderRules> {
  if (rules.mode !== 'git') return rules;
  const text = await readGitFile(childPath(folder, '.gitignore'), false);
  if (text === '') return rules;
  return { ...rules, layers: [{ folder, file: new IgnoreFile(text, rules.repository.ignoreCase) }, ...rules.layers] };
}
