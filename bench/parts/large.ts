// Warm queries on the large tree, against plocate.
import { countMismatches, ourCells, peerCells, speedUp } from '../lib/compare.ts';
import { ROUND_TRIP, withServer } from '../lib/freshet.ts';
import { METHOD, type Measured } from '../lib/measure.ts';
import { formatRatio, type Section, type Target } from '../lib/report.ts';
import { countWithFd } from '../peers/fd.ts';
import { measurePlocate, plocate } from '../peers/plocate.ts';
import { LARGE_QUERIES, type Query } from '../queries.ts';
import { largeTree } from '../trees/large.ts';
import type { Tree } from '../trees/tree.ts';

const TIMES_PLOCATE = 2;

interface Result {
  query: Query;
  ours: Measured;
  plocate: Measured | undefined;
  /** Checks the classes that plocate cannot express. */
  fdCount: number | undefined;
}

function measureAll(tree: Tree): Promise<Result[]> {
  return withServer(tree.root, async (server) => {
    const results: Result[] = [];
    for (const query of LARGE_QUERIES) {
      results.push({
        query,
        ours: await server.measureSearch(query.freshet),
        plocate: query.plocate && (await measurePlocate(tree, query.plocate)),
        fdCount: query.plocate ? undefined : countWithFd(tree, query.fd),
      });
    }
    return results;
  });
}

function everyClassTarget(results: Result[]): Target {
  const ratios = results.flatMap(({ ours, plocate }) => speedUp(ours, plocate) ?? []);
  const reached = ratios.filter((ratio) => ratio >= TIMES_PLOCATE).length;
  return {
    goal: `${TIMES_PLOCATE}x plocate in every class that it can express`,
    result: `${reached} of ${ratios.length} classes; the lowest is ${formatRatio(Math.min(...ratios))}`,
    met: reached === ratios.length,
  };
}

export async function largeQueries(): Promise<Section> {
  const tree = largeTree();
  const results = await measureAll(tree);
  return {
    title: 'Warm queries: large',
    about: [
      `The tree is ${tree.description}.`,
      ROUND_TRIP,
      `plocate ${plocate().version} is timed as a whole command that only counts (\`plocate -c -i\`).`,
      'It must find as many as Freshet; where it cannot express the query, fd must.',
      METHOD,
    ],
    rows: results.map(({ query, ours, plocate }) => ({
      Class: query.kind,
      Query: `\`${query.freshet}\``,
      ...ourCells(ours),
      ...peerCells('plocate', ours, plocate),
    })),
    targets: [everyClassTarget(results)],
    wrongAnswers: results.flatMap(({ query, ours, plocate, fdCount }) =>
      countMismatches(query.freshet, ours.count, { plocate: plocate?.count, fd: fdCount }),
    ),
    raw: results,
  };
}
