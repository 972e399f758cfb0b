/** Orders hits, and picks the first few without sorting the rest. Every order ends with the path, so pages are stable. */
import { type Bitset, lowestBit } from '../base/bitset.ts';
import { UserError } from '../base/errors.ts';
import type { EntryTable, Folder } from '../tree/table.ts';
import { fold, LOWER } from './fold.ts';
import type { View } from './view.ts';

export const SORT_KEYS = ['relevance', 'name', 'path', 'size', 'modified'] as const;
export type SortKey = (typeof SORT_KEYS)[number];

export interface Order {
  key: SortKey;
  descending: boolean;
}

/** The largest and the newest come first unless asked otherwise. */
export function orderBy(key: SortKey): Order {
  return { key, descending: key === 'size' || key === 'modified' };
}

/** Reads the value of `sort:`. */
export function parseOrder(text: string): Order {
  const [, name, direction] = /^(.*?)(?:-(asc|desc)(?:ending)?)?$/s.exec(text.toLowerCase()) as RegExpExecArray;
  const key = SORT_KEYS.find((known) => known === name.replace(/^(dm|date-?modified)$/, 'modified'));
  if (!key)
    throw new UserError(`sort: takes one of ${SORT_KEYS.join(', ')}, with -ascending or -descending if you like.`);
  return direction ? { key, descending: direction === 'desc' } : orderBy(key);
}

export interface Hit {
  view: View;
  id: number;
  /** What the order looks at first; lower comes first. */
  score: number;
}

/** The order of the table's own runs, which is that of JavaScript's strings. */
function compareSiblings(table: EntryTable, a: number, b: number): number {
  if (!table.late.has(a) && !table.late.has(b)) return a - b;
  return table.name(a) < table.name(b) ? -1 : 1;
}

/** Name by name, so that a folder is followed by all that it holds. */
export function comparePaths(table: EntryTable, a: number, b: number): number {
  let inA = table.parentOf(a);
  let inB = table.parentOf(b);
  const deeper = inA.depth - inB.depth;
  while (inA !== inB) {
    const climbA = inA.depth >= inB.depth;
    if (inB.depth >= inA.depth) {
      b = inB.entry;
      inB = inB.parent as Folder;
    }
    if (climbA) {
      a = inA.entry;
      inA = inA.parent as Folder;
    }
  }
  return a === b ? deeper : compareSiblings(table, a, b);
}

function compareNames(left: EntryTable, a: number, right: EntryTable, b: number): number {
  if (left.nonAscii.has(a) || right.nonAscii.has(b)) {
    const [first, second] = [fold(left.name(a)), fold(right.name(b))];
    return first === second ? 0 : first < second ? -1 : 1;
  }
  const [endA, endB] = [left.nameStarts[a + 1], right.nameStarts[b + 1]];
  let atA = left.nameStarts[a];
  let atB = right.nameStarts[b];
  for (; atA < endA && atB < endB; atA++, atB++) {
    const apart = LOWER[left.nameBytes[atA]] - LOWER[right.nameBytes[atB]];
    if (apart !== 0) return apart;
  }
  return endA - atA - (endB - atB);
}

const NOT_EXACT = 1 << 16;

/** Collects the first `wanted` hits of several views. */
export class Ranking {
  private hits: Hit[] = [];
  /** Once enough hits are known, the last that is still wanted. */
  private last: Hit | undefined;
  private readonly sign: number;

  constructor(
    private readonly order: Order,
    private readonly wanted: number,
    private readonly views: View[],
  ) {
    this.sign = order.descending ? -1 : 1;
  }

  /** Offers the rows of some words of `rows`. Sizes and times must be loaded if the order needs them. */
  offer(view: View, rows: Bitset, exact: Bitset | undefined, fromWord: number, toWord: number): void {
    const { table } = view;
    const { words } = rows;
    let worst = this.last?.score ?? Number.POSITIVE_INFINITY;
    for (let at = fromWord; at < toWord; at++) {
      for (let word = words[at]; word !== 0; word &= word - 1) {
        const id = at * 32 + lowestBit(word);
        const score = this.scoreOf(table, view.base, id, exact);
        if (score > worst) continue;
        const hit = { view, id, score };
        if (this.last && this.compare(hit, this.last) > 0) continue;
        if (this.hits.push(hit) < this.wanted * (this.last ? 2 : 1)) continue;
        this.last = this.finish().at(-1);
        worst = this.last?.score ?? Number.NEGATIVE_INFINITY;
      }
    }
  }

  finish(): Hit[] {
    this.hits = this.hits.sort(this.compare).slice(0, this.wanted);
    return this.hits;
  }

  private scoreOf(table: EntryTable, base: Folder, id: number, exact: Bitset | undefined): number {
    const { key } = this.order;
    if (key === 'relevance')
      return this.sign * (table.parentOf(id).depth - base.depth + (exact?.has(id) ? 0 : NOT_EXACT));
    const value = key === 'size' ? table.size(id) : key === 'modified' ? table.mtimes[id] : 0;
    return Number.isNaN(value) ? Number.MAX_VALUE : this.sign * value;
  }

  private readonly compare = (a: Hit, b: Hit): number => {
    if (a.score !== b.score) return a.score < b.score ? -1 : 1;
    const { key } = this.order;
    const byName = key === 'name' ? compareNames(a.view.table, a.id, b.view.table, b.id) : 0;
    if (byName !== 0) return this.sign * byName;
    const byPath =
      a.view === b.view
        ? comparePaths(a.view.table, a.id, b.id)
        : this.views.indexOf(a.view) - this.views.indexOf(b.view);
    return key === 'path' ? this.sign * byPath : byPath;
  };
}
