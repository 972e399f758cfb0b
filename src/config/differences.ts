import type { Root } from '../policy/roots.ts';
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
  if (before.editsOffBy !== after.editsOffBy && !found.has('tools'))
    found.set('tools', `edits are ${after.editsOffBy ? 'off' : 'on'}`);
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

/** Prompts and documents can hold the text of files, so none is kept once more is hidden. */
function hidesMore({ exclusions: before }: Config, { exclusions: after }: Config): boolean {
  return after.fault !== undefined || [...after.tests.keys()].some((rule) => !before.tests.has(rule));
}

/** While reloading is off: the first version, under all the guards that the files have had since. */
export function withGuardsOf(first: Config, now: Config): Config {
  const kept = <T>(items: Map<string, T>, left: Map<string, T>): Map<string, T> =>
    hidesMore(first, now) ? new Map([...items].filter(([id]) => left.has(id))) : items;
  const repointed = (project: Root): Root =>
    now.projects.find(({ link }) => link !== undefined && link === project.link) ?? project;
  return {
    ...first,
    tools: new Map([...first.tools].filter(([id]) => !now.withheld.has(id))),
    withheld: new Map([...first.withheld, ...now.withheld]),
    prompts: kept(first.prompts, now.prompts),
    documents: kept(first.documents, now.documents),
    projects: first.projects.map(repointed),
    exclusions: now.exclusions.keeping(first.exclusions),
    editsOffBy: now.editsOffBy ?? first.editsOffBy,
    problems: now.problems,
  };
}

/** `after`, and also what it would take away. A half-written file can be valid, so removals wait until saving has stopped. */
export function withoutRemovals(before: Config, after: Config, sawCutFile: boolean): Config {
  const both = <T>(a: ReadonlyMap<string, T>, b: ReadonlyMap<string, T>): Map<string, T> => new Map([...a, ...b]);
  const [old, fresh] = [before.variables.sources, after.variables.sources];
  const environment = fresh.environment && { ...old.environment, ...fresh.environment };
  const gone = before.projects.filter(
    ({ path, link }) => !after.projects.some((project) => project.path === path || (link && project.link === link)),
  );
  const texts = hidesMore(before, after) ? after : before;
  return {
    ...after,
    tools: new Map([...both(before.tools, after.tools)].filter(([id]) => !after.withheld.has(id))),
    prompts: both(texts.prompts, after.prompts),
    documents: both(texts.documents, after.documents),
    variables: new Variables({ ...fresh, environment, declared: both(old.declared, fresh.declared) }),
    exclusions: after.exclusions.keeping(before.exclusions),
    editsOffBy: after.editsOffBy ?? before.editsOffBy,
    projects: [...after.projects, ...gone],
    unsettled: unsettledItems(before, after, sawCutFile),
  };
}
