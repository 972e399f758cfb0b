import { createContext, Script } from 'node:vm';
import { codeOf, UserError } from './errors.ts';

const LIMIT_MS = 500;
let runner: { script: Script; context: { work?: () => unknown } } | undefined;

/**
 * Runs brief synchronous work that uses a config's patterns, and stops it if one of them runs away.
 * A call costs some 50 µs, so give it a batch. `what` names the patterns in the error.
 */
export function withTimeLimit<T>(what: string, work: () => T): T {
  runner ??= { script: new Script('work()'), context: createContext({}) };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout: LIMIT_MS });
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new UserError(`${what} took too long and was stopped. Nested repeats such as (a+)+ are the usual cause.`);
  } finally {
    runner.context.work = undefined;
  }
}
