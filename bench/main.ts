// The benchmark: `npm run bench [-- PART...]`. The report goes to stdout, progress to stderr.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeMachine } from './lib/machine.ts';
import { renderSection, type Section } from './lib/report.ts';
import { PROJECT_DIR, progress } from './lib/work.ts';
import { code, olderCode } from './parts/code.ts';
import { codeFreshness, symbols } from './parts/code-freshness.ts';
import { freshness } from './parts/freshness.ts';
import { generate } from './parts/generate.ts';
import { growth } from './parts/growth.ts';
import { idle } from './parts/idle.ts';
import { interfaces } from './parts/interfaces.ts';
import { kernelQueries } from './parts/kernel.ts';
import { largeQueries } from './parts/large.ts';
import { machine } from './parts/machine.ts';
import { memory } from './parts/memory.ts';
import { reload } from './parts/reload.ts';
import { serving } from './parts/serving.ts';
import { startup } from './parts/startup.ts';
import { textQueries } from './parts/text.ts';
import { textFreshness } from './parts/text-freshness.ts';
import { KERNEL_TEXT_QUERIES, SMALL_TEXT_QUERIES } from './text-queries.ts';
import { kernelGitTree, kernelTree } from './trees/kernel.ts';
import { smallTree } from './trees/small.ts';

const PARTS = new Map<string, () => Promise<Section>>([
  ['kernel', () => kernelQueries(kernelTree())],
  ['kernel-git', () => kernelQueries(kernelGitTree())],
  ['large', largeQueries],
  ['startup', startup],
  ['memory', memory],
  ['freshness', freshness],
  ['idle', idle],
  ['text', () => textQueries(kernelTree(), KERNEL_TEXT_QUERIES, true)],
  ['text-small', () => textQueries(smallTree(), SMALL_TEXT_QUERIES, false)],
  ['text-freshness', textFreshness],
  ['code', code],
  ['code-older', olderCode],
  ['symbols', symbols],
  ['code-freshness', codeFreshness],
  ['machine', machine],
  ['serving', serving],
  ['interfaces', () => interfaces('small')],
  ['interfaces-large', () => interfaces('large')],
  ['growth', growth],
  ['reload', reload],
  ['generate', generate],
]);

function selectParts(names: string[]): [string, () => Promise<Section>][] {
  const unknown = names.find((name) => !PARTS.has(name));
  if (unknown !== undefined) throw new Error(`Unknown part "${unknown}". The parts: ${[...PARTS.keys()].join(', ')}.`);
  return [...PARTS].filter(([name]) => names.length === 0 || names.includes(name));
}

/** Keeps the raw samples behind the medians. */
function save(name: string, section: Section): void {
  const folder = join(PROJECT_DIR, '.bench');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(section)}\n`);
}

async function main(names: string[]): Promise<void> {
  const parts = selectParts(names);
  if (process.platform !== 'linux') throw new Error('The benchmark needs Linux: it uses /proc and Debian packages.');
  console.log(`# Freshet benchmark\n\n${describeMachine()}\n`);
  for (const [name, run] of parts) {
    progress(`Running ${name}`);
    const section = await run();
    console.log(`${renderSection(section)}\n`);
    save(name, section);
    // A missed speed target is a finding; a wrong answer makes the timings meaningless.
    if (section.wrongAnswers?.length) process.exitCode = 1;
  }
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
