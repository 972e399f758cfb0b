import { dirname, join } from 'node:path';
import type { Language } from '../languages.ts';
import type { Verdict } from '../problem.ts';
import { lastLines, type Output, type Site } from '../shell.ts';

/** How to run one kind of check, and to read what it prints. */
export interface Checker {
  /** A check that begins with this name and a colon is of this kind, whatever its command. */
  name: string;
  language: Language;
  /** Tells its commands from those of other checkers. */
  command: RegExp;
  /** The usual check of a repository, if it is of this kind. */
  detect(root: string): string | undefined;
  run(command: string, site: Site): Promise<Verdict>;
  /** Prints the compiler's version. */
  version: string;
  /** Of the repository's `files`, those that may belong to a project that no check covers. */
  inOtherProjects?(files: string[], covered: Set<string>, site: Site): Promise<string[]>;
  /** By how many lines Freshet may differ, where its server is built on another compiler. */
  slack?: number;
}

/** A check that fails and names no error has judged nothing, and must not pass for a clean one. */
export function explained(verdict: Verdict, command: string, output: Output): Verdict {
  if (output.ok || verdict.errors.length > 0) return verdict;
  throw new Error(`"${command}" failed, and no error could be read from its output:\n${lastLines(output.text)}`);
}

export function isUnder(folder: string, path: string): boolean {
  return folder === '.' || folder === '' || path === folder || path.startsWith(join(folder, '/'));
}

/** The files below a manifest, such as a nested `go.mod`, in whose folder nothing is covered. */
export function belowUncheckedManifests(manifest: RegExp, files: string[], covered: Set<string>): string[] {
  const unchecked = files
    .filter((path) => manifest.test(path))
    .map(dirname)
    .filter((folder) => ![...covered].some((path) => isUnder(folder, path)));
  return files.filter((path) => unchecked.some((folder) => isUnder(folder, path)));
}
