// A seeded stream of creations, renames and deletions, in a scratch folder of a tree.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../lib/random.ts';

const SCRATCH = 'churn';
const FOLDERS = ['a', 'a/b', 'c', 'c/d'].map((folder) => join(SCRATCH, folder));
const INITIAL_FILES = 200;

export interface Change {
  kind: 'create' | 'rename' | 'delete';
  /** In the name of the changed file, before and after, and in no other. */
  word: string;
  /** Where that file is now, relative to the root. */
  path: string | undefined;
}

export class Churn {
  readonly #root: string;
  readonly #random = new Random();
  readonly #paths = new Map<string, string>();
  #serial = 0;

  /** Starts with some files, so that an index built from now on has something to lose. */
  constructor(root: string) {
    this.#root = root;
    this.remove();
    for (const folder of FOLDERS) mkdirSync(join(root, folder), { recursive: true });
    while (this.#paths.size < INITIAL_FILES) this.#create();
  }

  /** Makes one change, and returns when the system call has. */
  next(): Change {
    const kind = this.#random.pick(['create', 'rename', 'delete'] as const);
    if (kind === 'create' || this.#paths.size === 0) return this.#create();
    const [word, path] = this.#random.pick([...this.#paths]);
    if (kind === 'rename') {
      renameSync(join(this.#root, path), this.#place(word));
    } else {
      rmSync(join(this.#root, path));
      this.#paths.delete(word);
    }
    return { kind, word, path: this.#paths.get(word) };
  }

  remove(): void {
    rmSync(join(this.#root, SCRATCH), { recursive: true, force: true });
  }

  #create(): Change {
    const word = `probe${this.#serial}x`;
    writeFileSync(this.#place(word), word);
    return { kind: 'create', word, path: this.#paths.get(word) };
  }

  /** Gives `word` a path that was never used, and returns it in full. */
  #place(word: string): string {
    const path = join(this.#random.pick(FOLDERS), `${word}-${this.#serial++}.txt`);
    this.#paths.set(word, path);
    return join(this.#root, path);
  }
}
