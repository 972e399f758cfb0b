import type { Metadata } from '../../tree/disk-tasks.ts';
import { type EntryTable, Kind } from '../../tree/table.ts';
import { fold } from '../fold.ts';
import type { MatchOptions } from '../names/text-pattern.ts';
import type { Search, View } from '../view.ts';
import { type Filter, narrowRows } from './filter.ts';
import { createdAt, isReadOnly, loadMetadata, statReadable } from './metadata.ts';
import { stemOf } from './name.ts';

/** NaN is an unknown value, which nothing shares. */
type Value = string | number;

export interface Property {
  needs?: 'metadata' | 'stat';
  of(table: EntryTable, id: number, found: Metadata): Value;
}

export const DUPLICATE_PROPERTIES: Record<string, Property> = {
  name: { of: (table, id) => table.name(id) },
  stem: { of: stemOf },
  size: { needs: 'metadata', of: (table, id) => table.size(id) },
  dm: { needs: 'metadata', of: (table, id) => table.mtimes[id] },
  dc: { needs: 'stat', of: (_table, _id, found) => createdAt(found) },
  da: { needs: 'stat', of: (_table, _id, found) => found.atimeMs },
  attrib: {
    needs: 'stat',
    of: (table, id, found) =>
      `${table.isFolder.has(id)} ${table.kinds[id] === Kind.link} ${table.name(id)[0] === '.'} ${isReadOnly(found)}`,
  },
};

/** Entries that share all these properties with another one, anywhere in the search. */
export function duplicateFilter(properties: Property[], { caseSensitive, diacritics }: MatchOptions): Filter {
  const compare = async (search: Search): Promise<Map<View, Set<number>>> => {
    const shared = new Map(search.views.map((view) => [view, new Set<number>()]));
    const firstWith = new Map<string, { view: View; id: number }>();
    for (const view of search.views) {
      const add = (id: number, found?: Metadata): boolean => {
        const values = properties.map((property) => property.of(view.table, id, found as Metadata));
        if (values.some(Number.isNaN)) return false;
        const key = fold(values.join('/'), caseSensitive, diacritics);
        const first = firstWith.get(key);
        if (!first) firstWith.set(key, { view, id });
        else for (const one of [first, { view, id }]) shared.get(one.view)?.add(one.id);
        return true;
      };
      if (properties.some(({ needs }) => needs === 'metadata')) await loadMetadata(view, view.members, search);
      if (properties.some(({ needs }) => needs === 'stat')) await statReadable(view, view.members, search, add);
      else await narrowRows(view.members, search, add);
    }
    return shared;
  };
  let compared: Promise<Map<View, Set<number>>> | undefined;
  return {
    cost: 2000,
    share: 0.3,
    needsAll: true,
    async select(view, candidates, search) {
      compared ??= compare(search);
      const shared = (await compared).get(search.views.find(({ base }) => base === view.base) as View);
      return narrowRows(candidates, search, (id) => shared?.has(id) ?? false);
    },
  };
}
