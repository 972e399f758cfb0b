import { type Bitset, lowestBit } from '../../base/bitset.ts';
import type { Search, View } from '../view.ts';

/** One condition of a query. It works on a whole set of rows at a time. */
export interface Filter {
  /** Roughly the nanoseconds that it spends on a candidate. */
  cost: number;
  /** Roughly the share of candidates that pass. */
  share: number;
  /** A search in Everything's own syntax that finds at least all that passes. */
  everythingQuery?: string;
  /** It judges an entry by others, so a table of candidates alone would mislead it. */
  needsAll?: boolean;
  /** Drops from `rows` what an index rules out, at almost no cost. */
  prune?(view: View, rows: Bitset, search: Search): Promise<void>;
  /** Returns a new set: those of `candidates` that pass. */
  select(view: View, candidates: Bitset, search: Search): Bitset | Promise<Bitset>;
}

export const EVERYTHING: Filter = { cost: 0, share: 1, select: (_view, candidates) => candidates.copy() };
export const FOLDERS: Filter = { cost: 0.1, share: 0.1, select: ({ table }, rows) => rows.copy().and(table.isFolder) };
export const FILES: Filter = {
  cost: 0.1,
  share: 0.9,
  select: ({ table }, rows) => rows.copy().without(table.isFolder),
};

/** The plan: first the filter that rules out the most rows for its cost, since later ones see only what is left. */
export function allOf(...filters: Filter[]): Filter {
  if (filters.length <= 1) return filters[0] ?? EVERYTHING;
  const pricePerDrop = ({ cost, share }: Filter): number => cost / (1.001 - share);
  const plan = filters.toSorted((a, b) => pricePerDrop(a) - pricePerDrop(b));
  let cost = 0;
  let share = 1;
  for (const filter of plan) {
    cost += share * filter.cost;
    share *= filter.share;
  }
  return {
    cost,
    share,
    everythingQuery: plan.flatMap(({ everythingQuery }) => everythingQuery ?? []).join(' ') || undefined,
    needsAll: plan.some(({ needsAll }) => needsAll),
    async select(view, candidates, search) {
      // So the first scan reads only the blocks that may hold every term.
      const indexed = plan.slice(1).filter(({ prune }) => prune);
      let left = indexed.length > 0 ? candidates.copy() : candidates;
      for (const filter of indexed) await filter.prune?.(view, left, search);
      for (const filter of plan) {
        if (search.pacer.due) await search.pacer.pause();
        left = await filter.select(view, left, search);
        if (left.isEmpty()) break;
      }
      return left;
    },
  };
}

export function anyOf(...filters: Filter[]): Filter {
  if (filters.length === 1) return filters[0];
  const plan = filters.toSorted((a, b) => a.cost - b.cost);
  return {
    cost: plan.reduce((sum, filter) => sum + filter.cost, 0),
    share: 1 - plan.reduce((missed, filter) => missed * (1 - filter.share), 1),
    everythingQuery:
      plan.length > 0 && plan.every(({ everythingQuery }) => everythingQuery)
        ? `<${plan.map(({ everythingQuery }) => `<${everythingQuery}>`).join('|')}>`
        : undefined,
    needsAll: plan.some(({ needsAll }) => needsAll),
    async select(view, candidates, search) {
      const left = candidates.copy();
      for (const filter of plan) {
        if (search.pacer.due) await search.pacer.pause();
        left.without(await filter.select(view, left, search));
      }
      return candidates.copy().without(left);
    },
  };
}

export function not(filter: Filter): Filter {
  return {
    cost: filter.cost,
    share: 1 - filter.share,
    needsAll: filter.needsAll,
    select: async (view, candidates, search) =>
      candidates.copy().without(await filter.select(view, candidates, search)),
  };
}

type Narrow = (first: number, word: number) => number;

const WORDS_PER_SLICE = 256;

/** Narrows each word of `candidates` that is not empty, in slices. `first` is the id of the word's bit 0. */
export async function narrowWords(candidates: Bitset, { pacer }: Search, narrow: Narrow): Promise<Bitset> {
  const result = candidates.emptied();
  for (let from = 0; from < result.words.length; from += WORDS_PER_SLICE) {
    narrowSlice(candidates.words, result.words, from, narrow);
    if (pacer.due) await pacer.pause();
  }
  return result;
}

function narrowSlice(words: Int32Array, into: Int32Array, from: number, narrow: Narrow): void {
  const to = Math.min(words.length, from + WORDS_PER_SLICE);
  for (let at = from; at < to; at++) if (words[at] !== 0) into[at] = narrow(at * 32, words[at]);
}

export function narrowWord(first: number, word: number, passes: (id: number) => boolean): number {
  let kept = 0;
  for (let rest = word; rest !== 0; rest &= rest - 1) if (passes(first + lowestBit(rest))) kept |= rest & -rest;
  return kept;
}

export function narrowRows(candidates: Bitset, search: Search, passes: (id: number) => boolean): Promise<Bitset> {
  return narrowWords(candidates, search, (first, word) => narrowWord(first, word, passes));
}

/** A filter that tests rows one by one. */
export function rowFilter(cost: number, testFor: (view: View) => (id: number) => boolean): Filter {
  return { cost, share: 0.3, select: (view, candidates, search) => narrowRows(candidates, search, testFor(view)) };
}
