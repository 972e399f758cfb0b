// Warm queries on a kernel tree, against fff and fd.
import { countMismatches, ourCells, peerCells, speedUp } from '../lib/compare.ts';
import { ROUND_TRIP, withServer } from '../lib/freshet.ts';
import { geometricMean, METHOD, type Measured, measureCall } from '../lib/measure.ts';
import { formatCount, formatRatio, type Section, type Target } from '../lib/report.ts';
import { countWithFd, fd, measureFd } from '../peers/fd.ts';
import { FFF_VERSION, withFff } from '../peers/fff.ts';
import { KERNEL_QUERIES, type Query } from '../queries.ts';
import type { Tree } from '../trees/tree.ts';

interface Result {
  query: Query;
  ours: Measured;
  fd: Measured;
  fff: Measured | undefined;
}

function measureAll(tree: Tree): Promise<Result[]> {
  return withFff(tree.root, (finder) =>
    withServer(tree.root, async (server) => {
      const results: Result[] = [];
      for (const query of KERNEL_QUERIES) {
        const { fff } = query;
        results.push({
          query,
          ours: await server.measureSearch(query.freshet),
          fd: await measureFd(tree, query.fd),
          fff: fff && (await measureCall(() => finder.search(fff).totalMatched)),
        });
      }
      return results;
    }),
  );
}

function meanTarget(results: Result[], peer: 'fff' | 'fd', times: number): Target {
  const ratios = results.flatMap((result) => speedUp(result.ours, result[peer]) ?? []);
  const mean = geometricMean(ratios);
  return {
    goal: `${times}x ${peer}, as the geometric mean of ${ratios.length} queries`,
    result: formatRatio(mean),
    met: mean >= times,
  };
}

export async function kernelQueries(tree: Tree): Promise<Section> {
  const results = await measureAll(tree);
  return {
    title: `Warm queries: ${tree.name}`,
    about: [
      `The tree is ${tree.description}: ${formatCount(countWithFd(tree, []))} entries.`,
      ROUND_TRIP,
      `fff ${FFF_VERSION} is called in process; it is fuzzy and lists only files, so its counts are not checked.`,
      `fd ${fd().version} is timed as a whole command, and must find as many as Freshet.`,
      METHOD,
    ],
    rows: results.map(({ query, ours, fff, fd }) => ({
      Class: query.kind,
      Query: `\`${query.freshet}\``,
      ...ourCells(ours),
      ...peerCells('fff', ours, fff),
      ...peerCells('fd', ours, fd),
    })),
    targets: [meanTarget(results, 'fff', 10), meanTarget(results, 'fd', 50)],
    wrongAnswers: results.flatMap(({ query, ours, fd }) =>
      countMismatches(query.freshet, ours.count, { fd: fd.count }),
    ),
    raw: results,
  };
}
