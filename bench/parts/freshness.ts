// Change a file, ask for it at once, and count the answers that miss the change.
import { withServer } from '../lib/freshet.ts';
import { median } from '../lib/measure.ts';
import { formatCount, formatMs, type Section } from '../lib/report.ts';
import { FFF_VERSION, withFff } from '../peers/fff.ts';
import { Churn } from '../trees/churn.ts';
import { kernelGitTree, kernelTree } from '../trees/kernel.ts';
import type { Tree } from '../trees/tree.ts';

/** The paths whose names hold a word. */
type Search = (word: string) => Promise<string[]>;

interface Contender {
  name: string;
  rounds: number;
  open(root: string, use: (search: Search) => Promise<void>): Promise<void>;
}

const FRESHET: Contender = {
  name: 'Freshet',
  rounds: 10_000,
  open: (root, use) => withServer(root, (server) => use(async (word) => (await server.searchFiles(word)).rows)),
};

const FFF: Contender = {
  name: `fff ${FFF_VERSION}`,
  rounds: 30,
  open: (root, use) =>
    withFff(root, (finder) =>
      use(async (word) => {
        const paths = finder.search({ fuzzy: word }).items.map((item) => item.relativePath);
        // Near misses are what a fuzzy search is for, and say nothing of freshness.
        return paths.filter((path) => path.includes(word));
      }),
    ),
};

async function play(tree: Tree, contender: Contender) {
  const stale: string[] = [];
  const samples: number[] = [];
  const churn = new Churn(tree.root);
  try {
    await contender.open(tree.root, async (search) => {
      // The first answer waits for the crawl, which would see the first change without any watching.
      await search('probe');
      while (samples.length < contender.rounds) {
        const { kind, word, path } = churn.next();
        const start = performance.now();
        const found = (await search(word)).join(', ');
        samples.push(performance.now() - start);
        if (found !== (path ?? ''))
          stale.push(`after a ${kind}, ${found || 'nothing'} in place of ${path ?? 'nothing'}`);
      }
    });
  } finally {
    churn.remove();
  }
  return { tree, contender, stale, samples };
}

export async function freshness(): Promise<Section> {
  const results = [];
  for (const tree of [kernelTree(), kernelGitTree()]) {
    for (const contender of [FRESHET, FFF]) results.push(await play(tree, contender));
  }
  const ours = results.filter(({ contender }) => contender === FRESHET);
  return {
    title: 'Freshness',
    about: [
      'Each round creates, renames or deletes a file, and searches for it with no pause.',
      'An answer is stale unless it lists exactly what is on the disk.',
    ],
    rows: results.map(({ tree, contender, stale, samples }) => ({
      Tree: tree.name,
      Program: contender.name,
      Rounds: formatCount(samples.length),
      Stale: formatCount(stale.length),
      'Median ms': formatMs(median(samples)),
    })),
    targets: ours.map(({ tree, stale }) => ({
      goal: `0 stale of ${formatCount(FRESHET.rounds)} on ${tree.name}`,
      result: formatCount(stale.length),
      met: stale.length === 0,
    })),
    wrongAnswers: ours.flatMap(({ tree, stale }) =>
      stale.slice(0, 1).map((first) => `The first stale answer on ${tree.name}: ${first}.`),
    ),
    raw: results,
  };
}
