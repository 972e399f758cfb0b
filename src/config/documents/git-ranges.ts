/** Turns the `commit` of a `git_diff` source into the revisions that git compares. */
import { UserError } from '../../base/errors.ts';
import { parseDates } from '../../search/query/dates.ts';
import type { Span } from '../../search/query/ranges.ts';

/** Runs git in the repository, and gives its trimmed output. */
export type Git = (...args: string[]) => Promise<string>;

export interface Comparison {
  /** The arguments of `git diff`. */
  revisions: string[];
  /** Only this path counts. */
  path?: string;
  title?: string;
}

const PERIODS: Record<string, string> = {
  today: 'today',
  yesterday: 'yesterday',
  'last-24h': 'last24hours',
  'last-week': 'last1week',
  'last-2weeks': 'last2weeks',
  'last-month': 'last1month',
  'last-quarter': 'last3months',
  'last-year': 'last1year',
};
const STASH_MESSAGES: Record<string, string> = {
  'before-pull': 'before pull',
  wip: 'WIP',
  untracked: 'untracked',
  index: 'index',
};

async function commitOf(git: Git, revision: string): Promise<string> {
  return git('rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`).catch(() => {
    throw new UserError(`The repository has no revision "${revision}".`);
  });
}

function emptyTree(git: Git): Promise<string> {
  return git('hash-object', '-t', 'tree', '--stdin');
}

/** The last `count` commits up to a revision. The very first commit is compared with nothing. */
async function commitsUpTo(git: Git, revision: string, count: number): Promise<Comparison> {
  const last = await commitOf(git, revision);
  return { revisions: [await commitOf(git, `${last}~${count}`).catch(() => emptyTree(git)), last] };
}

/** By the dates of commits, and not by the reflog, which a fresh clone lacks. */
async function period(git: Git, dates: string): Promise<Comparison> {
  const { from, below } = parseDates(dates, new Date()) as Span;
  const lastBefore = async (ms: number): Promise<string> =>
    (await git('rev-list', '-1', '--first-parent', `--before=@${Math.ceil(ms / 1000) - 1} +0000`, 'HEAD')) ||
    emptyTree(git);
  return { revisions: [await lastBefore(from), await lastBefore(below)] };
}

async function stashes(git: Git, which: string): Promise<Comparison[]> {
  const log = await git('log', '-g', '--no-show-signature', '--format=%H %gs', 'refs/stash', '--').catch(() => '');
  const all = log
    .split('\n')
    .filter(Boolean)
    .map((line, at) => {
      const [hash] = line.split(' ');
      return { revisions: [`${hash}^`, hash], title: `stash@{${at}}:${line.slice(hash.length)}` };
    });
  if (which === 'all') return all;
  if (/^latest-\d+$/.test(which)) return all.slice(0, Number(which.slice('latest-'.length)));
  if (/^(|last|\d+)$/.test(which)) return all.slice(Number(which) || 0).slice(0, 1);
  const words = which.startsWith('/') ? which.slice(1) : STASH_MESSAGES[which];
  if (typeof words !== 'string') throw new UserError(`Cannot read "stash-${which}" as a stash.`);
  return all.filter(({ title }) => title.includes(words)).slice(0, 1);
}

export async function comparisonsOf(git: Git, commit: string): Promise<Comparison[]> {
  const word = commit.toLowerCase();
  if (word === 'staged') return [{ revisions: ['--cached'] }];
  if (word === 'unstaged') return [{ revisions: [] }];
  if (Object.hasOwn(PERIODS, word)) return [await period(git, PERIODS[word])];
  const count = /^(?:wip|last(?:-(\d+))?)$/.exec(word);
  if (count) return [await commitsUpTo(git, 'HEAD', Number(count[1] ?? 1))];
  const stash = /^stash(?:[-:](.+)|@\{(.+)\})?$/.exec(commit);
  if (stash) return stashes(git, stash[1] ?? stash[2] ?? '');
  const branch = /^(main|master|develop)-diff$/.exec(word);
  if (branch) return [{ revisions: [`${await commitOf(git, branch[1])}...HEAD`] }];

  const [, prefix, rest] = /^([^:]+):(.+)$/.exec(commit) ?? [];
  if (prefix === 'date') return [await period(git, rest)];
  if (prefix === 'since') return [{ revisions: [await commitOf(git, rest), 'HEAD'] }];
  if (prefix === 'tag' || prefix === 'branch') return [await commitsUpTo(git, rest, 1)];
  if (prefix) return [{ ...(await commitsUpTo(git, prefix, 1)), path: rest }];
  const range = /^(.*?)(\.{2,3})(.*)$/.exec(commit);
  if (!range) return [await commitsUpTo(git, commit, 1)];
  return [
    { revisions: [(await commitOf(git, range[1] || 'HEAD')) + range[2] + (await commitOf(git, range[3] || 'HEAD'))] },
  ];
}
