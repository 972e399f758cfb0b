// Where the errors that Freshet reports differ from a checker's.
import type { CheckerError, Place, Problem, Verdict } from './problem.ts';

export interface Disagreement {
  /** Reported, and known to be untrue or, for an edit, not new. */
  falseErrors: Problem[];
  missedErrors: CheckerError[];
  /** Reported where the checker has nothing to say. */
  unjudged: Problem[];
}

/** What an edit does to the errors that were there before it. */
export interface Renaming {
  /** Each moved file's old path, and its new one. */
  paths?: Record<string, string>;
  /** An old name and the new one, which is found nowhere else. */
  name?: [before: string, after: string];
}

export interface ErrorsByAge {
  added: CheckerError[];
  old: CheckerError[];
  /** Old errors whose message or line reads otherwise now. It is fair to call them new, or not to. */
  altered: CheckerError[];
}

/** Compilers word an error differently, and give one or several for a line, so only places are compared. */
function isAt(error: CheckerError, place: Place, slack: number): boolean {
  return [error, ...(error.alsoAt ?? [])].some(
    ({ path, line }) => path === place.path && Math.abs(line - place.line) <= slack,
  );
}

function missed(errors: CheckerError[], reported: Problem[], slack: number): CheckerError[] {
  const unreported = errors.filter((error) => !error.isOptional && !reported.some((one) => isAt(error, one, slack)));
  return [...new Map(unreported.map((error) => [`${error.path}:${error.line}`, error])).values()];
}

/** `isInScope` tells the files that were asked about, and `isInNoProject` those in which any error is invented. */
export function compareDiagnostics(
  reported: Problem[],
  verdict: Verdict,
  {
    isInScope,
    isInNoProject,
    slack = 0,
  }: { isInScope(path: string): boolean; isInNoProject(path: string): boolean; slack?: number },
): Disagreement {
  const unconfirmed = reported.filter((one) => !verdict.errors.some((error) => isAt(error, one, slack)));
  const isFalse = (one: Problem): boolean => verdict.wouldFind(one) || isInNoProject(one.path);
  const due = verdict.errors.filter((error) => [error, ...(error.alsoAt ?? [])].every(({ path }) => isInScope(path)));
  return {
    falseErrors: unconfirmed.filter(isFalse),
    missedErrors: missed(due, reported, slack),
    unjudged: unconfirmed.filter((one) => !isFalse(one)),
  };
}

/** Pairs the errors after an edit with those before it. Line numbers play no part, since edits shift them. */
export function byAge(before: CheckerError[], after: CheckerError[], { paths = {}, name }: Renaming = {}): ErrorsByAge {
  const plain = (text = ''): string => (name ? text.replaceAll(name[1], name[0]) : text).trim();
  let earlier = before.map((error) => ({ ...error, path: paths[error.path] ?? error.path }));
  let added = after;
  const pair = (...fields: ('path' | 'code' | 'message' | 'source')[]): CheckerError[] => {
    const keyOf = (error: CheckerError): string => fields.map((field) => plain(error[field])).join('\n');
    const waiting = new Map<string, CheckerError[]>();
    for (const error of earlier) waiting.set(keyOf(error), [...(waiting.get(keyOf(error)) ?? []), error]);
    const paired = new Set(added.filter((error) => waiting.get(keyOf(error))?.shift()));
    earlier = [...waiting.values()].flat();
    added = added.filter((error) => !paired.has(error));
    return [...paired];
  };
  // The second pass finds those that went to another file with their symbol.
  const old = [...pair('path', 'code', 'message', 'source'), ...pair('code', 'message', 'source')];
  const altered = [...pair('path', 'code', 'source'), ...pair('path', 'code', 'message'), ...pair('code', 'source')];
  return { added, old, altered };
}

/** Compares the errors that an edit says it introduced with those that the checker has gained. */
export function compareEdit(reported: Problem[], ages: ErrorsByAge, after: Verdict, slack = 0): Disagreement {
  const fair = [...ages.added, ...ages.altered];
  const unconfirmed = reported.filter((one) => !fair.some((error) => isAt(error, one, slack)));
  const isFalse = (one: Problem): boolean => after.wouldFind(one);
  return {
    falseErrors: unconfirmed.filter(isFalse),
    missedErrors: missed(ages.added, reported, slack),
    unjudged: unconfirmed.filter((one) => !isFalse(one)),
  };
}
