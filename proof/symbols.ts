// The symbols of a repository, and the random choice among them.
import type { Random } from '../bench/lib/random.ts';
import { type Declaration, declarationsIn } from './declarations.ts';
import type { Language } from './languages.ts';

/** Of picks, the share that goes to names which other files hold too. */
const SHARED = 0.8;

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

function count(counts: Map<string, number>, names: Iterable<string>): void {
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
}

export class Symbols {
  readonly #all: Declaration[] = [];
  readonly #texts = new Map<string, string>();
  readonly #hits = new Map<string, number>();
  readonly #filesWith = new Map<string, number>();
  readonly #methods = new Map<string, number>();

  /** Names are counted in every file. Symbols are picked only from those that `isTarget`. */
  async add(path: string, text: string, language: Language, isTarget: boolean): Promise<void> {
    const words = wordsOf(text);
    count(this.#hits, words);
    count(this.#filesWith, new Set(words));
    if (!isTarget) return;
    const declarations = await declarationsIn(path, text, language);
    this.#texts.set(path, text);
    this.#all.push(...declarations);
    count(
      this.#methods,
      declarations.filter(({ kind }) => kind === 'method').map(({ name }) => name),
    );
  }

  /** The clean text of its file. */
  textOf({ path }: Declaration): string {
    return this.#texts.get(path) ?? '';
  }

  /** Each kind gets the same chance, and methods that several types declare are a kind of their own. */
  pick(random: Random, fits: (one: Declaration) => boolean = () => true): Declaration | undefined {
    const all = this.#all.filter(fits);
    const shared = all.filter(({ name }) => (this.#filesWith.get(name) ?? 0) > 1);
    const pool = random.fraction() < SHARED && shared.length > 0 ? shared : all;
    if (pool.length === 0) return undefined;
    const groupOf = ({ kind, name }: Declaration): string =>
      kind === 'method' && (this.#methods.get(name) ?? 0) > 1 ? 'override' : kind;
    const group = random.pick([...new Set(pool.map(groupOf))].sort());
    return random.pick(pool.filter((one) => groupOf(one) === group));
  }

  /** Whether its name stands anywhere outside its own declaration. */
  isNamedElsewhere(one: Declaration): boolean {
    const own = wordsOf(this.textOf(one).slice(one.start, one.end)).filter((word) => word === one.name);
    return (this.#hits.get(one.name) ?? 0) > own.length;
  }

  /** Whether nothing else in its file has its name, as an overload does. */
  isAloneInFile(one: Declaration): boolean {
    return !this.#all.some((other) => other !== one && other.path === one.path && other.name === one.name);
  }

  /** Whether it needs something of its file, and its file needs it. */
  wouldMakeCycle(one: Declaration): boolean {
    const text = this.textOf(one);
    const inside = new Set(wordsOf(text.slice(one.start, one.end)));
    return (
      wordsOf(`${text.slice(0, one.start)} ${text.slice(one.end)}`).includes(one.name) &&
      this.#all.some((other) => other !== one && other.path === one.path && other.isTopLevel && inside.has(other.name))
    );
  }
}
