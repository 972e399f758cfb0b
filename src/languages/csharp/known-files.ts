import { availableParallelism } from 'node:os';
import { dirname, relative, sep } from 'node:path';
import { whileThereAre } from '../../base/async.ts';
import { isWithin } from '../../base/paths.ts';
import { readSmallText } from '../../tree/disk.ts';
import type { Change } from '../../watch/change-log.ts';
import { type Evaluation, evaluate } from './msbuild.ts';

export class KnownFiles {
  readonly evaluations = new Map<string, Evaluation>();

  constructor(private readonly env: Record<string, string>) {}

  /** Also evaluates the projects that these refer to. */
  evaluateAll(projects: string[]): Promise<void> {
    const all = new Set(projects);
    const queue = [...all];
    return whileThereAre(
      () => queue.pop(),
      Math.max(1, availableParallelism() - 1),
      async (project) => {
        const evaluation = await evaluate(project, this.env);
        this.evaluations.set(project, evaluation);
        for (const reference of evaluation.references) if (all.size < all.add(reference).size) queue.push(reference);
      },
    );
  }

  async hasGenerator(project: string): Promise<boolean> {
    for (const path of this.evaluations.get(project)?.sources ?? [])
      if (/\[[\w.]*\bGenerator\b/.test(await readSmallText(path))) return true;
    return false;
  }

  ownersOf(path: string): string[] {
    return [...this.evaluations].filter(([, { sources }]) => sources.has(path)).map(([project]) => project);
  }

  async route({ path, kind }: Change): Promise<'send' | 'ignore' | 'reload'> {
    const owners = this.ownersOf(path);
    if (owners.length > 1) return 'reload';
    if (owners.length === 1 && kind !== 'created') {
      if (kind === 'deleted') this.evaluations.get(owners[0])?.sources.delete(path);
      return 'send';
    }
    if (kind !== 'created') return 'ignore';
    const above = [...this.evaluations.keys()]
      .filter((project) => isWithin(dirname(project), path))
      .sort((a, b) => dirname(b).length - dirname(a).length);
    if (above.some((project) => /^(bin|obj)$/i.test(relative(dirname(project), path).split(sep)[0]))) return 'ignore';
    for (const [project, known] of this.evaluations) {
      const isPlain =
        known.takesAllSources &&
        !relative(dirname(project), path)
          .split(sep)
          .some((name) => /^\.[^.]/.test(name));
      if (isPlain && above.includes(project)) known.sources.add(path);
      else if (
        !isPlain &&
        (above.includes(project) || [...known.sources].some((other) => dirname(other) === dirname(path)))
      ) {
        if ((await evaluate(project, this.env)).sources.has(path)) known.sources.add(path);
      }
    }
    const taking = this.ownersOf(path);
    if (taking.length === 0) return 'ignore';
    const isOnlyNearest =
      taking.length === 1 && taking[0] === above[0] && dirname(above[1] ?? '') !== dirname(above[0]);
    return isOnlyNearest ? 'send' : 'reload';
  }
}
