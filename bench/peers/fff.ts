// fff keeps a watched index in memory, and is called in this process, with no protocol in between.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { run } from '../lib/command.ts';
import type { Sample } from '../lib/measure.ts';
import { lazy, npmPackage, workDir } from '../lib/work.ts';
import type { TextQuery } from '../text-queries.ts';
import { FFF_LIMIT_MS, FFF_PACKAGE, Finder } from './fff-finder.ts';
import type { FffText } from './fff-text.ts';

export const FFF_VERSION = '0.11.0';

const installDir = lazy(() => npmPackage(FFF_PACKAGE, FFF_VERSION));

/** Runs `use` once fff has scanned `root` and is watching it. */
export async function withFff<T>(root: string, use: (finder: Finder) => Promise<T>): Promise<T> {
  const finder = new Finder(installDir(), root);
  try {
    const deadline = performance.now() + FFF_LIMIT_MS;
    while (!finder.watching) {
      if (performance.now() > deadline) throw new Error(`fff did not start to watch ${root}.`);
      await sleep(50);
    }
    return await use(finder);
  } finally {
    finder.close();
  }
}

/** Bundled, as Freshet is, so that it does not pay for a TypeScript loader. */
function bundled(name: string): string {
  const outfile = join(workDir(), `peers/${name}.mjs`);
  const source = fileURLToPath(new URL(`${name}.ts`, import.meta.url));
  buildSync({ entryPoints: [source], outfile, bundle: true, platform: 'node', format: 'esm' });
  return outfile;
}

const onceProgram = lazy(() => bundled('fff-once'));

export function measureFffText(root: string, queries: TextQuery[]): FffText {
  return JSON.parse(run(process.execPath, [bundled('fff-text'), installDir(), root, JSON.stringify(queries)]));
}

/** From spawning a Node process to the answer that it gets from fff. */
export async function firstAnswerFromFff(root: string, query: string): Promise<Sample> {
  const args = [onceProgram(), installDir(), root, query];
  const start = performance.now();
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  let answer: Sample | undefined;
  child.stdout.once('data', (count: Buffer) => {
    answer = { ms: performance.now() - start, count: Number(count.toString()) };
  });
  await once(child, 'close');
  if (!answer) throw new Error(`fff ended without an answer for ${root}.`);
  return answer;
}
