/** The position of the lowest set bit. */
export function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

/** A set of small integers. The binary operations change this set and return it. */
export class Bitset {
  constructor(public words: Int32Array) {}

  static empty(capacity = 0): Bitset {
    return new Bitset(new Int32Array((capacity + 31) >>> 5));
  }

  /** A copy with room for the ids below `capacity`. */
  copy(capacity = this.words.length * 32): Bitset {
    const copy = Bitset.empty(capacity);
    copy.words.set(this.words.subarray(0, copy.words.length));
    return copy;
  }

  emptied(): Bitset {
    return new Bitset(new Int32Array(this.words.length));
  }

  has(id: number): boolean {
    return (this.words[id >>> 5] & (1 << id)) !== 0;
  }

  /** Negative ids, and those past the capacity, are passed over. */
  add(id: number): void {
    this.words[id >>> 5] |= 1 << id;
  }

  delete(id: number): void {
    this.words[id >>> 5] &= ~(1 << id);
  }

  addRange(start: number, end: number): void {
    if (start >= end) return;
    const { words } = this;
    const first = start >>> 5;
    const last = (end - 1) >>> 5;
    const head = -1 << start;
    const tail = -1 >>> (31 - ((end - 1) & 31));
    if (first === last) {
      words[first] |= head & tail;
      return;
    }
    words[first] |= head;
    for (let at = first + 1; at < last; at++) words[at] = -1;
    words[last] |= tail;
  }

  and(other: Bitset): this {
    const { words } = this;
    const others = other.words;
    const shared = Math.min(words.length, others.length);
    for (let at = 0; at < shared; at++) words[at] &= others[at];
    words.fill(0, shared);
    return this;
  }

  or(other: Bitset): this {
    const { words } = this;
    const others = other.words;
    const shared = Math.min(words.length, others.length);
    for (let at = 0; at < shared; at++) words[at] |= others[at];
    return this;
  }

  without(other: Bitset): this {
    const { words } = this;
    const others = other.words;
    const shared = Math.min(words.length, others.length);
    for (let at = 0; at < shared; at++) words[at] &= ~others[at];
    return this;
  }

  /** Drops the ids from `limit` on. */
  below(limit: number): this {
    this.words[limit >>> 5] &= ~(-1 << limit);
    this.words.fill(0, (limit >>> 5) + 1);
    return this;
  }

  isEmpty(): boolean {
    const { words } = this;
    for (let at = 0; at < words.length; at++) if (words[at] !== 0) return false;
    return true;
  }

  count(): number {
    const { words } = this;
    let total = 0;
    for (let at = 0; at < words.length; at++) {
      let word = words[at];
      if (word === 0) continue;
      word -= (word >>> 1) & 0x55555555;
      word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
      total += Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
    }
    return total;
  }

  forEach(visit: (id: number) => void): void {
    const { words } = this;
    for (let at = 0; at < words.length; at++) {
      for (let word = words[at]; word !== 0; word &= word - 1) visit(at * 32 + lowestBit(word));
    }
  }

  toArray(): number[] {
    return [...this.batches(Number.POSITIVE_INFINITY)][0] ?? [];
  }

  /** The members in ascending order, in batches of about `size`. */
  *batches(size: number): Generator<number[]> {
    const { words } = this;
    let batch: number[] = [];
    for (let at = 0; at < words.length; at++) {
      for (let word = words[at]; word !== 0; word &= word - 1) batch.push(at * 32 + lowestBit(word));
      if (batch.length < size) continue;
      yield batch;
      batch = [];
    }
    if (batch.length > 0) yield batch;
  }
}
