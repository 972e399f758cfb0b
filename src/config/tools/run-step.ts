import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { codeOf, messageOf } from '../../base/errors.ts';
import { killTree, spawnTree } from '../../base/processes.ts';
import type { CommandLine } from './command-line.ts';
import type { Step, StepLimits } from './steps.ts';

const MAX_OUTPUT_BYTES = 16 * 2 ** 20;
/** Between asking a command to end and making it. Also how long its pipes may stay open after it has ended. */
const GRACE_MS = 500;

function launchFailure({ program, cwd }: CommandLine, error: unknown): string {
  if (!existsSync(cwd)) return `the working folder ${cwd} does not exist`;
  if (codeOf(error) !== 'ENOENT') return messageOf(error);
  return `${program} was not found${/\s/.test(program) ? '; cmd is the executable alone, and its arguments go in args' : ''}`;
}

function run(line: CommandLine, { timeoutMs, signal }: StepLimits): ReturnType<Step['run']> {
  return new Promise((resolve) => {
    const failed = (error: unknown): void =>
      resolve({
        success: false,
        exit_code: null,
        output: '',
        outcome: `could not start: ${launchFailure(line, error)}`,
      });
    let child: ReturnType<typeof spawnTree>;
    try {
      child = spawnTree(line.program, line.args, { cwd: line.cwd, env: line.env, stdio: ['ignore', 'pipe', 'pipe'] });
    } catch (error) {
      failed(error);
      return;
    }

    let stopped: string | undefined;
    const timers = [setTimeout(() => stop(`timed out after ${timeoutMs / 1000} s`), timeoutMs)];
    const stop = (reason: string): void => {
      if (stopped) return;
      stopped = reason;
      killTree(child, 'SIGTERM');
      timers.push(setTimeout(() => killTree(child), GRACE_MS));
    };
    const cancel = (): void => stop('cancelled');
    signal.addEventListener('abort', cancel);

    let size = 0;
    const streams = [child.stdout, child.stderr].map((stream) => {
      const chunks: Buffer[] = [];
      stream?.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= MAX_OUTPUT_BYTES) chunks.push(chunk);
        else stop(`its output passed ${MAX_OUTPUT_BYTES / 2 ** 20} MB`);
      });
      return { stream, chunks };
    });
    child.on('error', failed);
    // A daemon that has left the group may hold the pipes for ever.
    child.on('exit', () => timers.push(setTimeout(() => streams.map(({ stream }) => stream?.destroy()), GRACE_MS)));
    child.on('close', (code, killedBy) => {
      for (const timer of timers) clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
      const texts = streams.map(({ chunks }) => stripVTControlCharacters(Buffer.concat(chunks).toString()));
      const output = texts[0] && texts[1] && !texts[0].endsWith('\n') ? texts.join('\n') : texts.join('');
      const outcome = stopped ? `stopped: ${stopped}` : code === null ? `killed by ${killedBy}` : `exit code ${code}`;
      resolve({ success: code === 0 && !stopped, exit_code: stopped ? null : code, output, outcome });
    });
  });
}

export function runStep(line: CommandLine): Step {
  return { shown: line.shown, run: (limits) => run(line, limits) };
}
