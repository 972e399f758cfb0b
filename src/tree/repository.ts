import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { encodeName } from '../base/paths.ts';
import { readSmallFile } from './disk.ts';
import { git } from './git.ts';
import { IgnoreFile } from './gitignore.ts';
import { InputFiles } from './stamps.ts';

/** Git too passes over a larger ignore file. */
const MAX_RULE_FILE_BYTES = 100 * 2 ** 20;

const utf8 = new TextDecoder();

/** The text of one of git's own small files, as git reads it; empty if it is not a readable regular file. */
export async function readGitFile(path: string, followLinks = true): Promise<string> {
  return utf8.decode(await readSmallFile(path, MAX_RULE_FILE_BYTES, { followLinks }));
}

export interface GitFolders {
  /** Holds `HEAD` and `index`. */
  own: string;
  /** Holds the config and `info/exclude`. It differs from `own` in a linked worktree. */
  common: string;
}

/** Where `top/.git` leads (see gitrepository-layout(5)). */
export async function gitFoldersOf(top: string): Promise<GitFolders> {
  const dotGit = join(top, '.git');
  const own = resolve(top, /^gitdir: (.*)/.exec(await readGitFile(dotGit))?.[1].trimEnd() ?? dotGit);
  return { own, common: resolve(own, (await readGitFile(join(own, 'commondir'))).trimEnd()) };
}

export async function isLinkedWorktree(folder: string): Promise<boolean> {
  const { own, common } = await gitFoldersOf(folder);
  return own !== common;
}

/** What a git work tree adds to its `.gitignore` files: further rules, and the tracked files that no rule hides. */
export class Repository {
  /** False for a `.git` that holds no repository, or none yet. */
  exists = false;
  ignoreCase = false;
  /** `info/exclude`, then the user's own ignore file. */
  excludes: IgnoreFile[] = [];
  /** Why the tracked files are not known. */
  problem: string | undefined;
  /** The paths in git's index, in its order, each ending in NUL. */
  private tracked: Buffer = Buffer.alloc(0);
  private trackedInputs = new InputFiles();
  private ruleInputs = new InputFiles();

  private constructor(readonly top: string) {}

  static async open(top: string): Promise<Repository> {
    const repository = new Repository(top);
    const folders = await gitFoldersOf(top);
    await Promise.all([repository.loadRules(folders), repository.loadTracked(folders)]);
    return repository;
  }

  /** Reads again whatever has changed, and says what now differs. */
  async refresh(): Promise<{ rules: boolean; tracked: boolean }> {
    const rulesStale = (await this.ruleInputs.changed()).length > 0;
    const trackedStale = rulesStale || (await this.trackedInputs.changed()).length > 0;
    if (!trackedStale) return { rules: false, tracked: false };
    const summary = (): string =>
      JSON.stringify([this.exists, this.ignoreCase, this.excludes.map((file) => file.text)]);
    const before = { rules: summary(), tracked: this.tracked };
    const folders = await gitFoldersOf(this.top);
    await Promise.all([rulesStale && this.loadRules(folders), this.loadTracked(folders)]);
    return { rules: summary() !== before.rules, tracked: !this.tracked.equals(before.tracked) };
  }

  /** Whether git tracks this file, or anything in this folder. The path is below `top`, with slashes. */
  tracks(path: string, isFolder: boolean): boolean {
    return this.hasPrefix(`${path}\0`) || (isFolder && this.hasPrefix(`${path}/`));
  }

  private hasPrefix(text: string): boolean {
    const prefix = encodeName(text);
    const { tracked } = this;
    for (let low = 0, high = tracked.length; low < high; ) {
      const middle = (low + high) >>> 1;
      const start = middle === 0 ? 0 : tracked.lastIndexOf(0, middle - 1) + 1;
      const order = prefix.compare(tracked, start, Math.min(start + prefix.length, tracked.length));
      if (order === 0) return true;
      if (order < 0) high = start;
      else low = tracked.indexOf(0, start) + 1;
    }
    return false;
  }

  private async loadRules({ own, common }: GitFolders): Promise<void> {
    const userFolder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');
    const configs = [join(common, 'config'), join(userFolder, 'config'), join(homedir(), '.gitconfig')];
    this.ruleInputs = new InputFiles();
    await this.ruleInputs.add(join(own, 'HEAD'), ...configs);
    this.exists = (await readGitFile(join(own, 'HEAD'))) !== '';

    // Git exits with 1 when neither key is set; any other failure also shows when the index is read.
    const query = ['config', '-z', '--path', '--get-regexp', '^core\\.(excludesfile|ignorecase)$'];
    const output = await git(this.top, query).catch(() => '');
    const settings = new Map(`${output}`.split('\0').map((item) => item.split('\n', 2) as [string, string]));
    this.ignoreCase = /^(true|yes|on|1)$/i.test(settings.get('core.ignorecase') ?? '');
    const userExcludes = resolve(this.top, settings.get('core.excludesfile') ?? join(userFolder, 'ignore'));
    const files = [join(common, 'info', 'exclude'), userExcludes];
    await this.ruleInputs.add(...files);
    const texts = await Promise.all(files.map((file) => readGitFile(file)));
    this.excludes = texts.map((text) => new IgnoreFile(text, this.ignoreCase));
  }

  private async loadTracked({ own }: GitFolders): Promise<void> {
    this.trackedInputs = new InputFiles();
    await this.trackedInputs.add(join(own, 'index'));
    try {
      this.tracked = await git(this.top, ['ls-files', '-z']);
      this.problem = undefined;
    } catch (error) {
      this.problem = messageOf(error);
    }
  }
}
