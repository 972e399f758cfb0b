import { chunksOf } from '../base/async.ts';
import { UserError } from '../base/errors.ts';
import { pathBelow, withSlashes } from '../base/paths.ts';
import { withTimeLimit } from '../base/time-limit.ts';
import { realOrSame } from './roots.ts';

/** Tests a path below a root, written with slashes. A folder's ends in one. */
export type PathTest = (path: string) => boolean;

export interface ExcludeRule {
  test: PathTest;
  /** A further root whose own config has the rule. It holds only there. */
  root?: string;
}

/** The files that a config's `exclude` hides from every tool. What is below a hidden folder is hidden too. */
export class Exclusions {
  static readonly NONE = new Exclusions(new Map(), []);

  constructor(
    /** By the text that each came from. */
    readonly tests: ReadonlyMap<string, ExcludeRule>,
    /** The folders that paths are taken from: the config's own first, then the other roots. */
    readonly bases: readonly string[],
    /** The place and cause of a fault that may have cost a rule. Any file could then be one that was to be hidden. */
    readonly fault?: string,
  ) {}

  get isEmpty(): boolean {
    return this.tests.size === 0;
  }

  /** Why no file's contents are given out, if that is so. */
  get refusal(): string | undefined {
    return (
      this.fault &&
      `The contents of files are withheld until the config is mended, since it is not known what its exclude hides. ${this.fault}`
    );
  }

  /** Every way to the contents of files passes here. */
  requireKnown(): void {
    if (this.refusal) throw new UserError(this.refusal);
  }

  equals(other: Exclusions): boolean {
    const summary = ({ tests, bases, fault }: Exclusions): string =>
      JSON.stringify([[...tests.keys()].sort(), bases, fault]);
    return summary(this) === summary(other);
  }

  /** These, and the rules of an earlier version too. */
  keeping(earlier: Exclusions): Exclusions {
    const bases = [...new Set([...this.bases, ...earlier.bases])];
    return new Exclusions(new Map([...earlier.tests, ...this.tests]), bases, this.fault);
  }

  withFault(fault: string | undefined): Exclusions {
    return new Exclusions(this.tests, this.bases, fault);
  }

  /** Whether a file is hidden, under this name or where its links lead. */
  hidesFile(path: string): boolean {
    return !this.isEmpty && this.hides([path, realOrSame(path)]).includes(true);
  }

  /**
   * For each absolute path, whether it is hidden; a folder's ends in a separator. Paths outside the config's folders
   * are taken from `otherBase`, or not hidden at all. With `parentsKnown`, the folders above are not tested again.
   */
  hides(paths: readonly string[], options: { otherBase?: string; parentsKnown?: boolean } = {}): boolean[] {
    if (this.isEmpty) return paths.map(() => false);
    const rules = [...this.tests.values()];
    const hidesBelow = (test: PathTest, path: string): boolean => {
      if (test(path)) return true;
      const parent = path.slice(0, path.lastIndexOf('/', path.length - 2) + 1);
      return !options.parentsKnown && parent.length > 1 && hidesBelow(test, parent);
    };
    const hides = (path: string): boolean => {
      const base = [...this.bases, options.otherBase].find((folder) => folder && pathBelow(folder, path) !== undefined);
      const belowBase = base && pathBelow(base, path);
      return rules.some(({ test, root }) => {
        const below = root ? pathBelow(root, path) : belowBase;
        return Boolean(below) && hidesBelow(test, withSlashes(below as string));
      });
    };
    return chunksOf(paths, 2048).flatMap((batch) => withTimeLimit('A pattern under exclude', () => batch.map(hides)));
  }
}
