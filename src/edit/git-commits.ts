/** Records operations on a branch of their own. HEAD, the index and the work tree are not touched. */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { grouped } from '../base/collections.ts';
import { withSlashes } from '../base/paths.ts';
import { localTime } from '../base/text.ts';
import { realOrSame } from '../policy/roots.ts';
import { readSmallFile } from '../tree/disk.ts';
import { type GitOptions, git, withoutFilters } from '../tree/git.ts';
import { gitFoldersOf } from '../tree/repository.ts';
import type { Operation } from '../watch/operations.ts';
import type { FileChange } from './disk/actions.ts';
import type { Entry } from './journal/journal.ts';

const MAX_ATTRIBUTES_BYTES = 2 ** 24;

async function topOf(path: string): Promise<string> {
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  return realOrSame(`${await git(folder, ['rev-parse', '--show-toplevel'])}`.trim());
}

/**
 * Writes one side of the files into a scratch work tree, with the attributes that apply to them. Staging them from there
 * leaves line ends, encodings and modes to git. `hash-object` would not do: it ignores what the index already has.
 */
async function layOut(workTree: string, top: string, files: FileChange[], side: 'before' | 'after'): Promise<void> {
  const write = (path: string, bytes: Buffer, mode?: number): void => {
    const copy = join(workTree, relative(top, path));
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, bytes, { mode: (mode ?? 0) & 0o100 ? 0o700 : 0o600 });
  };
  mkdirSync(workTree);
  const attributes = new Set<string>();
  for (const { path, mode, [side]: bytes } of files) {
    if (!bytes) continue;
    write(path, bytes, mode ?? statSync(path, { throwIfNoEntry: false })?.mode);
    for (let below = path; below.length > top.length; below = dirname(below))
      attributes.add(join(dirname(below), '.gitattributes'));
  }
  for (const { path } of files) attributes.delete(path);
  for (const path of attributes) {
    const bytes = await readSmallFile(path, MAX_ATTRIBUTES_BYTES);
    if (bytes) write(path, bytes);
  }
}

/** Turns off every filter, whatever the attributes say by then, and what would refuse or skip a file. */
async function stagingSettings(top: string): Promise<Record<string, string>> {
  return {
    ...(await withoutFilters(top)),
    'core.safecrlf': 'false',
    'core.ignoreStat': 'false',
  };
}

export class GitRecorder {
  private readonly branch = `freshet/${localTime(Date.now())
    .replace(/\W/g, '')
    .replace(/^\d{8}/, '$&-')}-${process.pid}`;

  /** Returns what to tell the caller. */
  async record({ files, title }: Entry, operation: Operation): Promise<string> {
    const tops = new Map<string, string>();
    for (const { path } of files) if (!tops.has(dirname(path))) tops.set(dirname(path), await topOf(path));
    for (const [top, own] of grouped(files, ({ path }) => tops.get(dirname(path)) as string)) {
      const scratch = mkdtempSync(join(tmpdir(), 'freshet-index-'));
      await this.commit(top, own, title, scratch).finally(() => rmSync(scratch, { recursive: true }));
      const ref = join((await gitFoldersOf(top)).common, 'refs', 'heads', this.branch);
      if (existsSync(ref)) operation.expect(ref, readFileSync(ref));
    }
    return `Committed to the branch ${this.branch}.`;
  }

  private async commit(top: string, files: FileChange[], title: string, scratch: string): Promise<void> {
    const index = join(scratch, 'index');
    const run = async (args: string[], options: GitOptions = {}): Promise<string> =>
      `${await git(top, args, { index, ...options })}`.trim();
    const resolved = (name: string): Promise<string> => run(['rev-parse', '--verify', '--quiet', name]).catch(() => '');
    const nameOf = ({ path }: FileChange): string => withSlashes(relative(top, path));
    const ref = `refs/heads/${this.branch}`;
    let parent = (await resolved(ref)) || (await resolved('HEAD'));
    await run(['read-tree', parent || '--empty']);
    // An ignored file may hold secrets, and so may one that a filter would encrypt. Filters are programs, and are not run.
    const input = files.map(nameOf).join('\0');
    const listed = async (args: string[]): Promise<string[]> =>
      (await run([...args, '-z', '--stdin'], { input, mayFindNothing: true })).split('\0');
    const filtered = (await listed(['check-attr', 'filter'])).filter(
      (_, at, all) => at % 3 === 0 && !/^(unspecified|unset)$/.test(all[at + 2]),
    );
    const ignored = [...(await listed(['check-ignore'])), ...filtered];
    const recorded = files.filter((file) => !ignored.includes(nameOf(file)));
    const staging = await stagingSettings(top);
    const hasIdentity = await run(['var', 'GIT_COMMITTER_IDENT']).catch(() => '');
    const settings = {
      'commit.gpgSign': 'false',
      ...(!hasIdentity && { 'user.name': 'Freshet', 'user.email': 'freshet@localhost' }),
    };
    let tree = await run(['write-tree']);
    // What others have changed in these files goes in first, so that the operation's commit shows only itself.
    for (const [side, message] of [
      ['before', 'Changes from outside Freshet'],
      ['after', title],
    ] as const) {
      const workTree = join(scratch, side);
      await layOut(workTree, top, recorded, side);
      const update = (flags: string[], own: FileChange[]): Promise<string> =>
        run(['--work-tree', workTree, 'update-index', ...flags, '-z', '--stdin'], {
          input: own.map((file) => `${nameOf(file)}\0`).join(''),
          settings: staging,
        });
      const gone = recorded.filter((file) => !file[side]);
      if (gone.length > 0) await update(['--force-remove'], gone);
      await update(
        ['--add', '--replace'],
        recorded.filter((file) => file[side]),
      );
      const earlier = tree;
      tree = await run(['write-tree']);
      if (tree !== earlier)
        parent = await run(['commit-tree', tree, ...(parent ? ['-p', parent] : [])], { input: message, settings });
    }
    if (parent) await run(['update-ref', ref, parent]);
  }
}
