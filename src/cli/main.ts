import { CommanderError } from 'commander';
import { UserError } from '../base/errors.ts';
import { closeLog } from '../base/log.ts';
import { callsReturn } from '../tree/deadline.ts';
import { program } from './program.ts';

/** As in grep: 0 for success, 1 for "nothing found", 2 for trouble. */
const TROUBLE = 2;

function flushed(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write('', resolve));
}

/** Runs the command, and ends the process. `hasRun` is not called after a mere help text or a refusal. */
export async function main(hasRun: () => Promise<void>): Promise<never> {
  // A reader that has seen enough, such as `head`, is no error.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    await program().parseAsync();
    await hasRun();
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : TROUBLE;
    else {
      process.stderr.write(`freshet: ${error instanceof UserError ? error.message : (error as Error).stack}\n`);
      process.exitCode = TROUBLE;
    }
  }
  await Promise.all([closeLog(), flushed(process.stdout), flushed(process.stderr)]);
  if (!(await callsReturn())) process.kill(process.pid, 'SIGKILL');
  process.exit();
}
