// Realistic names that rarely repeat, made by recombining the words of real ones.
import { parse } from 'node:path';
import type { Random } from '../lib/random.ts';

/** Words are added to a stem until it is this long. With an extension, a name then has about 19 bytes. */
const FILE_STEM_LENGTH = 14;
const FOLDER_LENGTH = 10;

export class NameMaker {
  // Both lists keep their repeats, so that what is common in the samples is common in the result.
  readonly #words: string[];
  readonly #extensions: string[];
  readonly #random: Random;

  constructor(samplePaths: Iterable<string>, random: Random) {
    const samples = Array.from(samplePaths, (path) => parse(path));
    this.#words = samples.flatMap(({ name }) => name.match(/[A-Za-z0-9]+/g) ?? []);
    this.#extensions = samples.map(({ ext }) => ext);
    this.#random = random;
  }

  file(): string {
    return this.#stem(FILE_STEM_LENGTH) + this.#random.pick(this.#extensions);
  }

  folder(): string {
    return this.#stem(FOLDER_LENGTH);
  }

  /** Has at least two words, so it is never a name like `vendor`, which search programs pass over. */
  #stem(minLength: number): string {
    const separator = this.#random.pick(['_', '-']);
    let stem = this.#random.pick(this.#words);
    do stem += separator + this.#random.pick(this.#words);
    while (stem.length < minLength);
    return stem;
  }
}
