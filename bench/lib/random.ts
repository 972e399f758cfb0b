/** A seeded generator (Marsaglia's xorshift), so that every machine gets the same trees and the same edits. */
export class Random {
  #state: number;

  constructor(seed = 0) {
    this.#state = 0x2545f491 ^ Math.imul(seed, 0x9e3779b1);
  }

  /** In [0, 1). */
  fraction(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  pick<T>(items: readonly T[]): T {
    const item = items[this.below(items.length)];
    if (item === undefined) throw new Error('There is nothing to pick from.');
    return item;
  }
}
