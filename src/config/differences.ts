import { Exclusions } from '../policy/exclusions.ts';
import { type Config, ITEM_KINDS, type ItemKind } from './model.ts';
import { Variables } from './variables.ts';

const summaries = new WeakMap<object, string>();

function summaryOf(item: object): string {
  const summary = summaries.get(item) ?? JSON.stringify(item);
  summaries.set(item, summary);
  return summary;
}

/** For each kind that differs, how: "1 added, 2 changed". */
export function differences(before: Config, after: Config): Map<ItemKind, string> {
  const found = new Map<ItemKind, string>();
  for (const kind of ITEM_KINDS) {
    const counts = { added: 0, changed: 0, removed: 0 };
    for (const [id, item] of after[kind]) {
      const earlier = before[kind].get(id);
      if (!earlier) counts.added++;
      else if (earlier !== item && summaryOf(earlier) !== summaryOf(item)) counts.changed++;
    }
    for (const id of before[kind].keys()) if (!after[kind].has(id)) counts.removed++;
    const words = Object.entries(counts).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
    if (words.length > 0) found.set(kind, words.join(', '));
  }
  return found;
}

/** `after`, and also what it would take away. A half-written file can be valid, so removals wait until saving has stopped. */
export function withoutRemovals(before: Config, after: Config): Config {
  const both = <T>(a: ReadonlyMap<string, T>, b: ReadonlyMap<string, T>): Map<string, T> => new Map([...a, ...b]);
  const [old, fresh] = [before.variables.sources, after.variables.sources];
  const environment = fresh.environment && { ...old.environment, ...fresh.environment };
  const gone = before.projects.filter(({ path }) => !after.projects.some((project) => project.path === path));
  return {
    ...after,
    tools: new Map([...both(before.tools, after.tools)].filter(([id]) => !after.withheld.has(id))),
    prompts: both(before.prompts, after.prompts),
    documents: both(before.documents, after.documents),
    variables: new Variables({ ...fresh, environment, declared: both(old.declared, fresh.declared) }),
    exclusions: new Exclusions(both(before.exclusions.tests, after.exclusions.tests), after.exclusions.bases),
    projects: [...after.projects, ...gone],
  };
}
