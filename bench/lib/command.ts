// Running other programs.
import { spawnSync } from 'node:child_process';

interface RunOptions {
  cwd?: string;
  /** Added to this process's environment. */
  env?: Record<string, string>;
  /** Search programs exit with 1 when they find nothing. */
  okCodes?: number[];
}

export type Command = [program: string, args: string[], options?: RunOptions];

/** Runs a program to its end and returns its output. */
export function run(program: string, args: string[], { cwd, env, okCodes = [0] }: RunOptions = {}): string {
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: 1 << 30,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  if (error || status === null || !okCodes.includes(status)) {
    throw new Error(`${[program, ...args].join(' ')} failed: ${error?.message ?? stderr.trim()}`);
  }
  return stdout;
}

/** Like `run`, for a program that may be missing or fail. */
export function tryRun(program: string, args: string[], options?: RunOptions): string | undefined {
  try {
    return run(program, args, options);
  } catch {
    return undefined;
  }
}

const STOPWATCH = 'start=$EPOCHREALTIME; "$@" >/dev/null; code=$?; echo $start $EPOCHREALTIME; exit $code';

/**
 * Milliseconds that one run takes, with its output discarded. A shell starts and times it,
 * because forking a process as large as this one would cost a fast peer more than its own work.
 */
export function timeRun(program: string, args: string[], options?: RunOptions): number {
  const output = run('bash', ['-c', STOPWATCH, 'bash', program, ...args], options);
  // Dropping the locale's decimal mark leaves microseconds.
  const [start, end] = output.split(' ').map((time) => Number(time.replace(/\D/g, '')));
  if (!start || !end) throw new Error('Timing a command needs bash 5 or later.');
  return (end - start) / 1000;
}
