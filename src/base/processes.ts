/** Child processes that end together with their descendants, and never outlive this one. */
import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from 'node:child_process';
import type { Socket } from 'node:net';
import crossSpawn from 'cross-spawn';

const IS_WINDOWS = process.platform === 'win32';
/** Windows looks for a program in the working directory first, and that may be a stranger's clone. */
export const FROM_PATH_ONLY = { windowsHide: true, cwd: IS_WINDOWS ? process.env.SystemRoot : undefined };
/** Reads lists of process groups. Its input ends when we do, even by SIGKILL, and then it kills the last list. */
const REAPER = 'while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups';

const groups = new Set<number>();
let reaper: ChildProcess | undefined;

function tellReaper(): void {
  if (!reaper) {
    const forget = (): void => {
      reaper = undefined;
    };
    reaper = spawn('/bin/sh', ['-c', REAPER], { stdio: ['pipe', 'ignore', 'ignore'], detached: true, cwd: '/' });
    reaper.on('error', forget).on('exit', forget).unref();
    (reaper.stdin as Socket).on('error', () => {}).unref();
  }
  reaper.stdin?.write(`${[...groups].map((pid) => -pid).join(' ')}\n`);
}

export function killTree(child: ChildProcess, signal: NodeJS.Signals = 'SIGKILL'): void {
  const { pid } = child;
  if (pid === undefined || !groups.has(pid)) return;
  try {
    if (!IS_WINDOWS) process.kill(-pid, signal);
    else if (spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], FROM_PATH_ONLY).status !== 0) child.kill();
  } catch {
    // Nothing of it is left.
  }
}

/** Starts a program, with no shell, as the leader of a group. When it exits, what it left running is killed. */
export function spawnTree(command: string, args: readonly string[], options: SpawnOptions): ChildProcess {
  // Starting the reaper takes a while, and in that time the child would have nobody to end it.
  if (!IS_WINDOWS && !reaper) tellReaper();
  const child = crossSpawn(command, args, { ...options, detached: !IS_WINDOWS, windowsHide: true });
  const { pid } = child;
  if (pid === undefined) return child;
  groups.add(pid);
  if (!IS_WINDOWS) tellReaper();
  return child.once('exit', () => {
    if (!IS_WINDOWS) killTree(child);
    groups.delete(pid);
    if (!IS_WINDOWS) tellReaper();
  });
}
