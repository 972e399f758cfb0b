/** A compile takes seconds. Its outcome is kept for as long as the unit and all that it includes have the same contents. */
import { lastUsed } from '../../base/collections.ts';
import type { Compiled } from './in-context.ts';

const KEPT = 4000;

/** `unit` is the source whose compile it came from, and `contents` stands for all that the compile read. */
interface Verdict extends Compiled {
  unit: string;
  contents: string;
}

/** Undefined if it is not known what the unit includes. */
export type ContentsOf = (unit: string) => Promise<string | undefined>;

export class Verdicts {
  private readonly byPath = lastUsed<Verdict>(KEPT);

  async of(path: string, contentsOf: ContentsOf): Promise<Compiled | undefined> {
    const known = this.byPath.get(path);
    return known && known.contents === (await contentsOf(known.unit)) ? known : undefined;
  }

  /** Nothing is kept if a file changes during the compile, since it is not known which version was read. */
  async keeping<T extends Compiled | undefined>(
    path: string,
    unit: string,
    contentsOf: ContentsOf,
    compile: () => Promise<T>,
  ): Promise<T> {
    const contents = await contentsOf(unit);
    const compiled = await compile();
    // An error may be for want of a library, and nothing tells of an install.
    const isClean = compiled?.diagnostics.every(({ severity }) => severity !== 1);
    if (compiled && isClean && contents && contents === (await contentsOf(unit)))
      this.byPath.set(path, { ...compiled, unit, contents });
    return compiled;
  }
}
