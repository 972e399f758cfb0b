import { execFile } from 'node:child_process';
import { codeOf, UserError } from '../base/errors.ts';
import { FROM_PATH_ONLY } from '../base/processes.ts';

const TIMEOUT_MS = 30_000;

export interface GitOptions {
  signal?: AbortSignal;
  /** These override the repository's config. */
  settings?: Record<string, string>;
  input?: string | Buffer;
  /** An index to use in place of the repository's own. */
  index?: string;
  /** Exit code 1 is no failure. */
  mayFindNothing?: boolean;
}

/**
 * Runs git. The repository may be a stranger's, so the programs that its
 * config can make such a command start, hooks, a file-system monitor and a fetch of missing objects, are off.
 */
export function git(
  folder: string,
  args: string[],
  { signal, settings = {}, input, index: ownIndex, mayFindNothing }: GitOptions = {},
): Promise<Buffer> {
  // Set when we are started from a git hook, and they would point git at another repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, GIT_COMMON_DIR, ...inherited } = process.env;
  const env = {
    ...inherited,
    GIT_OPTIONAL_LOCKS: '0',
    GIT_ALLOW_PROTOCOL: '',
    GIT_NO_LAZY_FETCH: '1',
    ...(ownIndex && { GIT_INDEX_FILE: ownIndex }),
  };
  // Unlike `-c`, the environment can carry any key, even one with `=` in it.
  const first = Number(inherited.GIT_CONFIG_COUNT ?? 0);
  Object.entries(settings).forEach(([key, value], at) => {
    const index = first + at;
    Object.assign(env, {
      [`GIT_CONFIG_KEY_${index}`]: key,
      [`GIT_CONFIG_VALUE_${index}`]: value,
      GIT_CONFIG_COUNT: `${index + 1}`,
    });
  });
  const options = { env, signal, encoding: 'buffer', maxBuffer: 2 ** 30, timeout: TIMEOUT_MS } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      ['-C', folder, '-c', 'core.fsmonitor=', '-c', 'core.hooksPath=/dev/null', ...args],
      { ...options, ...FROM_PATH_ONLY },
      (error, stdout, stderr) => {
        if (!error || (mayFindNothing && error.code === 1)) resolve(stdout);
        else if (codeOf(error) === 'ENOENT') reject(new UserError('git is not installed'));
        else {
          const reason = stderr.toString().trim().split('\n')[0] || error.message;
          reject(new UserError(reason));
        }
      },
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** The settings that turn off every filter which the repository's config defines. Filters are programs. */
export async function withoutFilters(folder: string): Promise<Record<string, string>> {
  const keys = await git(folder, ['config', '-z', '--name-only', '--get-regexp', '^filter\\.'], {
    mayFindNothing: true,
  });
  return Object.fromEntries(`${keys}`.split('\0').flatMap((key) => (key ? [[key, '']] : [])));
}
