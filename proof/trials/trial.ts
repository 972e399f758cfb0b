import type { Random } from '../../bench/lib/random.ts';
import type { Freshet } from '../client.ts';
import type { Copy } from '../copy.ts';
import type { Judge } from '../judge.ts';
import type { Language } from '../languages.ts';
import type { Outcome } from '../outcome.ts';
import type { Verdict } from '../problem.ts';
import type { Symbols } from '../symbols.ts';

/** What every trial works with. Each finds the tree clean, and leaves it so. */
export interface Subject {
  freshet: Freshet;
  /** The copy that Freshet serves. */
  tree: Copy;
  judge: Judge;
  language: Language;
  symbols: Symbols;
  /** The verdict on the clean tree. */
  clean: Verdict;
  /** The files that git does not ignore. */
  files: Set<string>;
  inNoProject: Set<string>;
}

export type Judged = Omit<Outcome, 'trial'>;

/** It gives nothing if the repository has no symbol that suits it. */
export type Trial = (subject: Subject, random: Random, round: number) => Promise<Judged[]>;
