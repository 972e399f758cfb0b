// One run of the proof on one repository.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Random } from '../bench/lib/random.ts';
import { checkOf, detectCheck } from './checkers/index.ts';
import { Freshet } from './client.ts';
import { Copy } from './copy.ts';
import { Judge } from './judge.ts';
import { countsOf, failuresOf, type Outcome } from './outcome.ts';
import { describeOutcome, listProblems, type Result } from './report.ts';
import { Symbols } from './symbols.ts';
import { clean, planted } from './trials/diagnostics.ts';
import { addParameter, moveFile, moveSymbol, remove, rename } from './trials/edits.ts';
import type { Subject, Trial } from './trials/trial.ts';

export const TRIALS: Record<string, Trial> = {
  clean,
  planted,
  rename,
  'move-file': moveFile,
  'move-symbol': moveSymbol,
  delete: remove,
  parameter: addParameter,
};

export interface Options {
  folder: string;
  name?: string;
  /** Detected if there is none. */
  checks: string[];
  tests?: string;
  seed: number;
  rounds: number;
  /** Of the replies, the share that must be complete. Default: the language's. */
  requiredShare?: number;
  /** Kinds of trial. Default: all. */
  only?: string[];
  /** The path of `freshet.js`. */
  server: string;
  /** Is given each disagreement as it is found. */
  print(text: string): void;
  progress(text: string): void;
}

async function prepare(options: Options, scratch: string, freshet: Freshet): Promise<Subject> {
  const original = realpathSync(options.folder);
  const checks = options.checks.length > 0 ? options.checks.map(checkOf) : [detectCheck(original)];
  const [served, checked] = ['served', 'checked'].map((side) => join(scratch, side, basename(original)));
  const [cache, home] = ['cache', 'home'].map((name) => join(scratch, name));
  for (const folder of [cache, home]) mkdirSync(folder);
  const tree = new Copy(original, served);
  const judge = new Judge(checks, options.tests, new Copy(original, checked), cache);
  const files = tree.putInGit();

  const start = performance.now();
  const verdict = await judge.check(tree);
  const seconds = Math.round((performance.now() - start) / 1000);
  const { language } = judge.checker;
  const sources = files.filter((path) => language.files.test(path));
  const judged = new Set(sources.filter((path) => verdict.wouldFind({ path, line: 1, message: '' })));
  const commands = checks.map(({ command }) => `"${command}"`).join(' and ');
  if (judged.size === 0)
    throw new Error(`${commands} checked no file of ${original} to the end.\n${listProblems(verdict.errors)}`);
  options.progress(
    `${commands} took ${seconds} s, judged ${judged.size} of ${sources.length} sources, and gave ${verdict.errors.length} errors`,
  );
  const failing = await judge.failingTests();
  if (failing) throw new Error(`The tests must pass on the clean tree, but ${failing}`);

  const symbols = new Symbols();
  for (const path of sources) await symbols.add(path, tree.read(path) ?? '', language, judged.has(path));
  const inNoProject = await judge.inNoProject(files, verdict);
  await freshet.start(options.server, tree.root, home);
  return { freshet, tree, judge, language, symbols, clean: verdict, files: new Set(files), inNoProject };
}

export async function prove(options: Options): Promise<Result> {
  const { seed, rounds, only, folder, name = basename(folder) } = options;
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'freshet-proof-')));
  const removeScratch = (): void => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  process.once('exit', removeScratch);
  const freshet = new Freshet();
  try {
    const subject = await prepare(options, scratch, freshet);
    const outcomes: Outcome[] = [];
    for (let round = 1; round <= rounds; round++) {
      options.progress(`${name}: round ${round} of ${rounds}`);
      for (const [number, [kind, trial]] of Object.entries(TRIALS).entries()) {
        if (only && !only.includes(kind)) continue;
        // Each trial has its own numbers, so that it picks the same when it runs without the others.
        const random = new Random((seed * 1009 + round) * 101 + number);
        for (const judged of await trial(subject, random, round)) {
          const outcome = { trial: `${name}, seed ${seed}, round ${round}, ${kind}`, ...judged };
          outcomes.push(outcome);
          const text = describeOutcome(outcome);
          if (text) options.print(text);
        }
      }
    }
    const counts = countsOf(outcomes);
    const failures = failuresOf(counts, options.requiredShare ?? subject.language.requiredShare);
    return { name, compiler: await subject.judge.compiler(), seed, rounds, counts, failures, outcomes };
  } finally {
    await freshet.close();
    process.off('exit', removeScratch);
    removeScratch();
  }
}
