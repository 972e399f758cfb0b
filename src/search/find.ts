import type { Bitset } from '../base/bitset.ts';
import { anyOf } from './filters/filter.ts';
import { loadMetadata } from './filters/metadata.ts';
import { nameFilter, stemFilter, WHOLE } from './filters/name.ts';
import { type Hit, type Order, Ranking } from './order.ts';
import type { Query } from './query/compile.ts';
import type { Search } from './view.ts';

const WORDS_PER_SLICE = 2048;

export interface Found {
  /** The first hits, in order. */
  hits: Hit[];
  total: number;
  /** All the hits, for each view. */
  rows: Bitset[];
}

/** Runs a query over the views of a search, and returns its first `wanted` hits. */
export async function find(query: Query, search: Search, defaultOrder: Order, wanted: number): Promise<Found> {
  const order = query.order ?? defaultOrder;
  const cap = query.count ?? Number.POSITIVE_INFINITY;
  const ranking = new Ranking(order, Math.min(wanted, cap), search.views);
  const exactFilter = query.rankStems ? stemFilter : nameFilter;
  const isExact = order.key === 'relevance' && anyOf(...query.names.map((name) => exactFilter(name, WHOLE)));
  const all: Bitset[] = [];
  let total = 0;
  for (const view of search.views) {
    const rows = await query.filter.select(view, view.members, search);
    all.push(rows);
    const count = rows.count();
    total += count;
    if (count === 0) continue;
    if (order.key === 'size' || order.key === 'modified') await loadMetadata(view, rows, search);
    const exact = isExact && query.names.length > 0 ? await isExact.select(view, rows, search) : undefined;
    for (let at = 0; at < rows.words.length; at += WORDS_PER_SLICE) {
      ranking.offer(view, rows, exact, at, Math.min(at + WORDS_PER_SLICE, rows.words.length));
      if (search.pacer.due) await search.pacer.pause();
    }
  }
  return { hits: ranking.finish(), total: Math.min(total, cap), rows: all };
}
