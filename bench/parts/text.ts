// Text searches on a warm index, against ripgrep and fff; and what the index costs.
import { countMismatches, ourCells, peerCells } from '../lib/compare.ts';
import { type Server, withServer } from '../lib/freshet.ts';
import { geometricMean, METHOD, type Measured, measureCall } from '../lib/measure.ts';
import { residentBytes } from '../lib/proc.ts';
import { formatMiB, formatMs, formatRatio, type Section, type Target } from '../lib/report.ts';
import { withScratch } from '../lib/work.ts';
import { FFF_VERSION, measureFffText } from '../peers/fff.ts';
import { measureRipgrep, ripgrep } from '../peers/ripgrep.ts';
import type { TextQuery } from '../text-queries.ts';
import type { Tree } from '../trees/tree.ts';

const PAGE = 100;

async function timeIndexing(server: Server): Promise<number> {
  await server.call('status');
  const start = performance.now();
  await server.indexText();
  return performance.now() - start;
}

function measureFreshet(tree: Tree, queries: TextQuery[]) {
  return withScratch(async (home) => {
    const spawnedAt = performance.now();
    const first = async (server: Server) => {
      const buildMs = await timeIndexing(server);
      const readyMs = performance.now() - spawnedAt;
      const results: Measured[] = [];
      const totals: number[] = [];
      for (const query of queries) {
        const result = await measureCall(() => server.searchText(query));
        results.push(result);
        totals.push(query.all ? result.count : await server.searchText({ ...query, all: true }));
      }
      return { buildMs, readyMs, results, totals, bytes: residentBytes(server.rpc.pid).now };
    };
    return {
      ...(await withServer(tree.root, first, [], home)),
      restoreMs: await withServer(tree.root, timeIndexing, [], home),
    };
  });
}

function atLeast(goal: string, ratio: number, times: number): Target {
  return { goal, result: formatRatio(ratio), met: ratio >= times };
}

/** The targets are set for a tree as large as the kernel's. */
export async function textQueries(tree: Tree, queries: TextQuery[], isLarge: boolean): Promise<Section> {
  const scans: Measured[] = [];
  for (const query of queries) scans.push(await measureRipgrep(tree, query));
  const isIndexed = ({ reach }: TextQuery): boolean => reach === 'selective' || reach === 'broad';
  const fff = measureFffText(tree.root, queries.filter(isIndexed));
  const freshet = await measureFreshet(tree, queries);
  const results = queries.map((query, at) => ({
    query,
    ours: freshet.results[at],
    ripgrep: scans[at],
    fff: fff.results[queries.filter(isIndexed).indexOf(query)],
  }));
  const ratios = (peer: 'ripgrep' | 'fff', counts: (query: TextQuery) => boolean): number[] =>
    results.filter(({ query }) => counts(query)).map((result) => result[peer].ms / result.ours.ms);
  const [overRipgrep, overFff] = isLarge ? [30, 5] : [2, 2];
  const costs: Target[] = [
    {
      goal: 'From the start to a whole index, ahead of fff',
      result: `${formatMs(freshet.readyMs)} ms; fff ${formatMs(fff.buildMs)} ms`,
      met: freshet.readyMs < fff.buildMs,
    },
    {
      goal: 'Restoring the index 5x as quick as building it',
      result: `${formatMs(freshet.restoreMs)} ms; ${formatMs(freshet.buildMs)} ms`,
      met: freshet.buildMs >= 5 * freshet.restoreMs,
    },
    {
      goal: "Resident memory after all queries, half of fff's",
      result: `${formatMiB(freshet.bytes)} MiB; fff ${formatMiB(fff.bytes)} MiB`,
      met: freshet.bytes <= fff.bytes / 2,
    },
  ];
  return {
    title: `Text search: ${tree.name}`,
    about: [
      `The tree is ${tree.description}. Freshet is timed as a whole MCP round trip, for ${PAGE} lines or the full count.`,
      `ripgrep ${ripgrep().version} is timed as a whole command that counts lines, and its totals must be Freshet's.`,
      `fff ${FFF_VERSION} is called in process, with its defaults. It passes over files above 10 MB, so its counts are not checked.`,
      METHOD,
    ],
    rows: results.map(({ query, ours, ripgrep: scan, fff: indexed }) => ({
      Class: query.kind,
      Pattern: `\`${query.pattern}\``,
      ...ourCells(ours),
      ...peerCells('ripgrep', ours, scan),
      ...peerCells('fff', ours, indexed),
    })),
    targets: [
      atLeast(
        `Selective queries: ${overRipgrep}x ripgrep (geometric mean)`,
        geometricMean(ratios('ripgrep', ({ reach }) => reach === 'selective')),
        overRipgrep,
      ),
      atLeast(`Indexed queries: ${overFff}x fff (geometric mean)`, geometricMean(ratios('fff', isIndexed)), overFff),
      atLeast('Indexed queries: none slower than fff', Math.min(...ratios('fff', isIndexed)), 1),
      atLeast(
        'Short literals: at least 0.5x ripgrep',
        Math.min(...ratios('ripgrep', ({ reach }) => reach === 'short')),
        0.5,
      ),
      ...(isLarge ? costs : []),
    ],
    wrongAnswers: results.flatMap(({ query, ours, ripgrep: { count } }, at) => [
      ...countMismatches(query.pattern, freshet.totals[at], { ripgrep: count }),
      ...countMismatches(query.pattern, ours.count, { ripgrep: query.all ? count : Math.min(count, PAGE) }),
    ]),
    raw: { results, freshet, fff },
  };
}
