// The checkers, and what several checks say together.
import type { Verdict } from '../problem.ts';
import type { Checker } from './checker.ts';
import { compileCommands, make } from './cpp.ts';
import { dotnet } from './dotnet.ts';
import { go } from './go.ts';
import { pyright } from './pyright.ts';
import { tsc } from './tsc.ts';

const CHECKERS = [tsc, go, dotnet, pyright, compileCommands, make];

export interface Check {
  checker: Checker;
  command: string;
}

export function checkOf(text: string): Check {
  const named = CHECKERS.find(({ name }) => text.startsWith(`${name}:`));
  if (named) return { checker: named, command: text.slice(named.name.length + 1).trim() };
  const checker = CHECKERS.find(({ command }) => command.test(text));
  if (checker) return { checker, command: text };
  const names = CHECKERS.map(({ name }) => `"${name}:"`).join(', ');
  throw new Error(`It is not known how to read the output of "${text}". Begin it with one of ${names}.`);
}

export function detectCheck(root: string): Check {
  for (const checker of CHECKERS) {
    const command = checker.detect(root);
    if (command) return { checker, command };
  }
  throw new Error(`No project was recognised in ${root}. Pass --check.`);
}

/** A file may be in two projects with different settings. Freshet may then follow either. */
export function merged(verdicts: Verdict[]): Verdict {
  const errors = verdicts.flatMap((verdict) =>
    verdict.errors.map((error) => {
      const disagrees = (other: Verdict): boolean =>
        other.wouldFind(error) && !other.errors.some(({ path, line }) => path === error.path && line === error.line);
      return verdicts.some((other) => other !== verdict && disagrees(other)) ? { ...error, isOptional: true } : error;
    }),
  );
  return {
    errors,
    covered: new Set(verdicts.flatMap(({ covered }) => [...covered])),
    wouldFind: (problem) => verdicts.some((verdict) => verdict.wouldFind(problem)),
  };
}
