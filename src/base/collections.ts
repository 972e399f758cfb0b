import { LRUCache } from 'lru-cache';

export function addTo<T, Key>(groups: Map<Key, T[]>, key: Key, item: T): void {
  if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
}

/** `Map.groupBy`, which Node 20 lacks. */
export function grouped<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

/** Keeps only so many values. With the library's `max`, room for all of them would be taken at once. */
export function lastUsed<Value extends NonNullable<unknown>>(most: number): LRUCache<string, Value> {
  return new LRUCache({ maxSize: most, sizeCalculation: () => 1 });
}

/** How many of these ascending numbers are at most `limit`. */
export function countUpTo(sorted: readonly number[], limit: number): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
