import { chunksOf } from '../base/async.ts';
import { pathBelow, withSlashes } from '../base/paths.ts';
import { withTimeLimit } from '../base/time-limit.ts';

/** Tests a path below a root, written with slashes. A folder's ends in one. */
export type PathTest = (path: string) => boolean;

/** The files that a config's `exclude` hides from every tool. What is below a hidden folder is hidden too. */
export class Exclusions {
  static readonly NONE = new Exclusions(new Map(), []);

  constructor(
    /** By the text that each came from. */
    readonly tests: ReadonlyMap<string, PathTest>,
    /** The folders that paths are taken from: the config's own first, then the projects. */
    readonly bases: readonly string[],
  ) {}

  get isEmpty(): boolean {
    return this.tests.size === 0;
  }

  equals(other: Exclusions): boolean {
    const summary = ({ tests, bases }: Exclusions): string => JSON.stringify([[...tests.keys()].sort(), bases]);
    return summary(this) === summary(other);
  }

  /**
   * For each absolute path, whether it is hidden; a folder's ends in a separator. Paths outside the config's folders
   * are taken from `otherBase`, or not hidden at all. With `parentsKnown`, the folders above are not tested again.
   */
  hides(paths: readonly string[], options: { otherBase?: string; parentsKnown?: boolean } = {}): boolean[] {
    if (this.isEmpty) return paths.map(() => false);
    const tests = [...this.tests.values()];
    const hidesBelow = (path: string): boolean => {
      if (tests.some((test) => test(path))) return true;
      const parent = path.slice(0, path.lastIndexOf('/', path.length - 2) + 1);
      return !options.parentsKnown && parent.length > 1 && hidesBelow(parent);
    };
    const hides = (path: string): boolean => {
      const base = [...this.bases, options.otherBase].find((folder) => folder && pathBelow(folder, path) !== undefined);
      const below = base && pathBelow(base, path);
      return Boolean(below) && hidesBelow(withSlashes(below as string));
    };
    return chunksOf(paths, 2048).flatMap((batch) => withTimeLimit('A pattern under exclude', () => batch.map(hides)));
  }
}
