// `npm run proof`: judges Freshet by a repository's own compiler. See docs/proof.md.
import { existsSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { ENTRY } from '../bench/lib/freshet.ts';
import { progress } from '../bench/lib/work.ts';
import { prove, TRIALS } from './prove.ts';
import { PROJECTS } from './registry.ts';
import { type Result, table } from './report.ts';

const DEFAULT_ROUNDS = 5;
/** Among a dozen replies, one refusal is already 8%. */
const BRIEF_SHARE = 0.75;

interface Flags {
  check?: string[];
  tests?: string;
  seed: number;
  rounds?: number;
  server: string;
  only?: string[];
  json?: string;
  registry?: boolean;
}

/** npm runs a script in the package's folder, but paths are meant from where it was called. */
const fromCaller = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

function kinds(text: string): string[] {
  const names = text.split(',');
  if (names.every((name) => Object.hasOwn(TRIALS, name))) return names;
  throw new InvalidArgumentError(`The kinds are ${Object.keys(TRIALS).join(', ')}.`);
}

async function main(folder: string | undefined, flags: Flags): Promise<void> {
  const { check: checks = [], tests, seed, rounds, server, only } = flags;
  if (Boolean(folder) === Boolean(flags.registry)) throw new Error('Pass either a folder or --registry.');
  if (!existsSync(server)) throw new Error(`${server} is missing. Run "npm run build".`);
  const common = { seed, server, only, print: console.log, progress };
  const results: Result[] = [];
  if (folder)
    results.push(
      await prove({ ...common, folder: fromCaller(folder), checks, tests, rounds: rounds ?? DEFAULT_ROUNDS }),
    );
  for (const project of flags.registry ? PROJECTS : [])
    results.push(
      await prove({
        ...common,
        ...project,
        folder: project.folder(),
        rounds: rounds ?? project.rounds,
        requiredShare: BRIEF_SHARE,
      }),
    );

  if (flags.json) writeFileSync(flags.json, JSON.stringify(results, null, 1));
  for (const { name, counts, failures } of results) {
    if (counts.unjudged > 0)
      console.log(`${name}: ${counts.unjudged} reported errors lie where the checker did not look.`);
    console.log(`${name} ${failures.length === 0 ? 'passes.' : `fails. ${failures.join(' ')}`}`);
  }
  console.log(`\n${table(results)}`);
  process.exitCode = results.some(({ failures }) => failures.length > 0) ? 1 : 0;
}

// An orderly exit removes the copies.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(2));

await new Command('npm run proof --')
  .description("Compares Freshet's answers and edits with a repository's own compiler, on a copy.")
  .argument('[folder]', 'the repository, with its dependencies installed')
  .option('--check <command>', 'its check; may be repeated (default: detected)', (one, all: string[] = []) => [
    ...all,
    one,
  ])
  .option('--tests <command>', 'its tests, run after an edit that should change no behaviour')
  .option('--seed <number>', 'for the choice of symbols', wholeNumber, 1)
  .option('--rounds <number>', `each round tries each kind once (default: ${DEFAULT_ROUNDS})`, wholeNumber)
  .option('--only <kinds>', `some of ${Object.keys(TRIALS).join(',')}`, kinds)
  .option('--server <path>', 'another build of freshet.js', fromCaller, ENTRY)
  .option('--json <file>', 'write every reply and its judgement there', fromCaller)
  .option('--registry', 'run briefly on small projects from npm and Debian')
  .action(main)
  .parseAsync()
  .catch((error) => {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 2;
  });
