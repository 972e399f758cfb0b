// fff's text search, in a process of its own, so that its memory can be read. Prints one line of JSON.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Measured, measureCall } from '../lib/measure.ts';
import { residentBytes } from '../lib/proc.ts';
import type { TextQuery } from '../text-queries.ts';
import { Finder } from './fff-finder.ts';

export interface FffText {
  buildMs: number;
  bytes: number;
  results: Measured[];
}

const [installDir, root, queries] = process.argv.slice(2);
const start = performance.now();
const finder = new Finder(installDir, root, true);
while (!finder.hasTextIndex) await sleep(5);
const buildMs = performance.now() - start;
const results: Measured[] = [];
for (const query of JSON.parse(queries) as TextQuery[]) results.push(await measureCall(() => finder.grep(query)));
console.log(JSON.stringify({ buildMs, bytes: residentBytes(process.pid).now, results } satisfies FffText));
finder.close();
