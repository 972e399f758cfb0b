/** Records operations on a branch of their own. HEAD, the index and the work tree are not touched. */
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { grouped } from '../base/collections.ts';
import { withSlashes } from '../base/paths.ts';
import { localTime } from '../base/text.ts';
import { realOrSame } from '../policy/roots.ts';
import { type GitOptions, git } from '../tree/git.ts';
import { gitFoldersOf } from '../tree/repository.ts';
import type { Operation } from '../watch/operations.ts';
import type { FileChange } from './disk/actions.ts';
import type { Entry } from './journal/journal.ts';

async function topOf(path: string): Promise<string> {
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  return realOrSame(`${await git(folder, ['rev-parse', '--show-toplevel'])}`.trim());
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
      await this.commit(top, own, title, join(scratch, 'index')).finally(() => rmSync(scratch, { recursive: true }));
      const ref = join((await gitFoldersOf(top)).common, 'refs', 'heads', this.branch);
      if (existsSync(ref)) operation.expect(ref, readFileSync(ref));
    }
    return `Committed to the branch ${this.branch}.`;
  }

  private async commit(top: string, files: FileChange[], title: string, index: string): Promise<void> {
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
      (_, at, all) => at % 3 === 0 && all[at + 2] !== 'unspecified',
    );
    const ignored = [...(await listed(['check-ignore'])), ...filtered];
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
      const lines: string[] = [];
      for (const file of files.filter((one) => !ignored.includes(nameOf(one)))) {
        const blob = file[side] && (await run(['hash-object', '-w', '--no-filters', '--stdin'], { input: file[side] }));
        lines.push(
          `${blob ? `${(file.mode ?? 0) & 0o100 ? 100755 : 100644} ${blob}` : `0 ${'0'.repeat(tree.length)}`}\t${nameOf(file)}\0`,
        );
      }
      await run(['update-index', '-z', '--index-info'], { input: lines.join('') });
      const earlier = tree;
      tree = await run(['write-tree']);
      if (tree !== earlier)
        parent = await run(['commit-tree', tree, ...(parent ? ['-p', parent] : [])], { input: message, settings });
    }
    if (parent) await run(['update-ref', ref, parent]);
  }
}
