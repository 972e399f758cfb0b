// The project's own checks and tests. They run in a second copy, so that Freshet never sees what they write.
import type { Checker } from './checkers/checker.ts';
import { type Check, merged } from './checkers/index.ts';
import type { Copy } from './copy.ts';
import type { Verdict } from './problem.ts';
import { lastLines, type Site, shell } from './shell.ts';

export class Judge {
  readonly checker: Checker;
  readonly #checks: Check[];
  readonly #tests: string | undefined;
  readonly #copy: Copy;
  readonly #site: Site;

  constructor(checks: Check[], tests: string | undefined, copy: Copy, cache: string) {
    this.checker = checks[0].checker;
    if (checks.some(({ checker }) => checker.language !== this.checker.language))
      throw new Error('The checks are for different languages. Make one run for each.');
    this.#checks = checks;
    this.#tests = tests;
    this.#copy = copy;
    this.#site = { root: copy.root, cache };
  }

  /** Checks the tree as it is in `tree`. Nothing that an earlier build made is left to hide an error. */
  async check(tree: Copy): Promise<Verdict> {
    this.#copy.restore();
    this.#copy.take(tree.changes(), tree.root);
    const verdicts: Verdict[] = [];
    for (const { checker, command } of this.#checks) verdicts.push(await checker.run(command, this.#site));
    const verdict = merged(verdicts);
    const paths = new Set(verdict.errors.map(({ path }) => path));
    const lines = new Map([...paths].map((path) => [path, this.#copy.read(path)?.split('\n')]));
    const errors = verdict.errors.map((error) => ({ ...error, source: lines.get(error.path)?.[error.line - 1] }));
    return { ...verdict, errors };
  }

  /** Runs the tests on the tree that was last checked, and returns the end of their output if they fail. */
  async failingTests(): Promise<string | undefined> {
    if (!this.#tests) return undefined;
    const { ok, text } = await shell(this.#tests, this.#site);
    return ok ? undefined : `"${this.#tests}" fails:\n${lastLines(text)}`;
  }

  /** The files of the checker's language that neither the checks nor any other project includes. */
  async inNoProject(files: string[], { covered }: Verdict): Promise<Set<string>> {
    const uncovered = files.filter((path) => this.checker.language.files.test(path) && !covered.has(path));
    if (uncovered.length === 0) return new Set();
    const others = new Set(await this.checker.inOtherProjects?.(files, covered, this.#site));
    return new Set(uncovered.filter((path) => !others.has(path)));
  }

  async compiler(): Promise<string> {
    const { text } = await shell(this.checker.version, this.#site);
    const program = this.checker.version.split(' ')[0];
    return `${program} ${/\d+\.\d+(\.\d+)?/.exec(text)?.[0] ?? ''}`.trim();
  }
}
