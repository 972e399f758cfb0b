// An error, as a checker or Freshet states it.

export interface Place {
  /** Relative to the root. It is empty for an error of the whole project. */
  path: string;
  line: number;
}

export interface Problem extends Place {
  code?: string;
  message: string;
}

export interface CheckerError extends Problem {
  /** Other places at which a compiler may fairly report the same error, such as where a macro is used. */
  alsoAt?: Place[];
  /** It shows that the build is broken, but Freshet need not list it. */
  isOptional?: boolean;
  /** The text of its line, by which it is known again after lines have shifted. */
  source?: string;
}

/** What a checker found in one state of the tree. */
export interface Verdict {
  errors: CheckerError[];
  /** The files that belong to the checked projects. */
  covered: Set<string>;
  /** Whether the checker got far enough that it would have given this error, were it true. */
  wouldFind(problem: Problem): boolean;
}

export function describeProblem({ path, line, code, message }: Problem): string {
  return `${path}:${line} ${code ? `${code}: ` : ''}${message}`;
}
