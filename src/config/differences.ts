import { Exclusions } from '../policy/exclusions.ts';
import { type Config, type Document, ITEM_KINDS, type ItemKind } from './model.ts';
import { Variables } from './variables.ts';

const summaries = new WeakMap<object, string>();

function summaryOf(item: object): string {
  const summary = summaries.get(item) ?? JSON.stringify(item);
  summaries.set(item, summary);
  return summary;
}

/** What a client's list shows of a document depends on variables too. */
function listingOf(config: Config, kind: ItemKind, id: string): string {
  return kind === 'documents' ? config.variables.expandSettled((config.documents.get(id) as Document).description) : '';
}

/** For each kind that differs, how: "1 added, 2 changed". */
export function differences(before: Config, after: Config): Map<ItemKind, string> {
  const found = new Map<ItemKind, string>();
  for (const kind of ITEM_KINDS) {
    const counts = { added: 0, changed: 0, removed: 0 };
    for (const [id, item] of after[kind]) {
      const earlier = before[kind].get(id);
      if (!earlier) counts.added++;
      else if (summaryOf(earlier) !== summaryOf(item) || listingOf(before, kind, id) !== listingOf(after, kind, id))
        counts.changed++;
    }
    for (const id of before[kind].keys()) if (!after[kind].has(id)) counts.removed++;
    const words = Object.entries(counts).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
    if (words.length > 0) found.set(kind, words.join(', '));
  }
  return found;
}

/** Whether some list or map has fewer entries than it had. */
function hasLostParts(before: unknown, after: unknown): boolean {
  if (typeof before !== 'object' || before === null) return false;
  const parts = Object.entries(before);
  if (typeof after !== 'object' || after === null) return parts.length > 0;
  return (
    Object.keys(after).length < parts.length || parts.some(([key, part]) => hasLostParts(part, Reflect.get(after, key)))
  );
}

function unsettledItems(before: Config, after: Config, sawCutFile: boolean): Config['unsettled'] {
  const unsettled = new Set(before.unsettled);
  for (const kind of ['tools', 'documents'] as const) {
    for (const [id, item] of after[kind]) {
      const earlier = before[kind].get(id);
      if (earlier && summaryOf(earlier) !== summaryOf(item) && (sawCutFile || hasLostParts(earlier, item)))
        unsettled.add(`${kind} ${id}`);
    }
  }
  return unsettled;
}

/** `after`, and also what it would take away. A half-written file can be valid, so removals wait until saving has stopped. */
export function withoutRemovals(before: Config, after: Config, sawCutFile: boolean): Config {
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
    unsettled: unsettledItems(before, after, sawCutFile),
  };
}
