// Write to an indexed file, search for the new text at once, and count the answers that miss it.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withServer } from '../lib/freshet.ts';
import { median } from '../lib/measure.ts';
import { Random } from '../lib/random.ts';
import { formatCount, formatMs, type Section } from '../lib/report.ts';
import { kernelTree } from '../trees/kernel.ts';

const ROUNDS = 10_000;
const FILES = 500;

export async function textFreshness(): Promise<Section> {
  const { root } = kernelTree();
  const folder = join(root, 'text-churn');
  const random = new Random();
  const samples: number[] = [];
  let stale = 0;
  mkdirSync(folder, { recursive: true });
  try {
    for (let file = 0; file < FILES; file++) writeFileSync(join(folder, `${file}`), 'nothing yet\n');
    await withServer(root, async (server) => {
      await server.indexText();
      while (samples.length < ROUNDS) {
        const pattern = `written_${random.below(2 ** 30).toString(36)}_${samples.length}_end`;
        const file = random.below(FILES);
        writeFileSync(join(folder, `${file}`), `${pattern}\n`);
        const start = performance.now();
        if ((await server.call('search_text', { pattern })).text !== `text-churn/${file}\n1: ${pattern}`) stale++;
        samples.push(performance.now() - start);
      }
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
  return {
    title: 'Freshness of text',
    about: [
      `Each round overwrites one of ${FILES} files in the kernel's tree, and searches the whole tree with no pause.`,
    ],
    rows: [{ Rounds: formatCount(ROUNDS), Stale: formatCount(stale), 'Median ms': formatMs(median(samples)) }],
    targets: [{ goal: `0 stale of ${formatCount(ROUNDS)}`, result: formatCount(stale), met: stale === 0 }],
    wrongAnswers: stale > 0 ? [`${stale} answers missed the write before them.`] : [],
    raw: samples,
  };
}
