// How time and memory grow from 500,000 entries to five million.
import { withServer } from '../lib/freshet.ts';
import { residentBytes } from '../lib/proc.ts';
import { formatCount, formatMiB, formatMs, formatRatio, type Section } from '../lib/report.ts';
import { generatedTree } from '../trees/large.ts';

export async function growth(): Promise<Section> {
  const results = [];
  for (const { root, entries } of [500_000, 5_000_000].map(generatedTree)) {
    const start = performance.now();
    results.push(
      await withServer(root, async (server) => {
        const { total } = await server.searchFiles('');
        const buildMs = performance.now() - start;
        const queryMs = (await server.measureSearch('config')).ms;
        return { entries, total, buildMs, queryMs, bytes: residentBytes(server.rpc.pid).peak };
      }),
    );
  }
  const [small, large] = results;
  const measures = [
    ['buildMs', 'First answer'],
    ['queryMs', 'Warm query'],
    ['bytes', 'Peak memory'],
  ] as const;
  return {
    title: 'Growth',
    about: ['Each generated tree is served as a root. Folders beyond the limit of watches are polled at each query.'],
    rows: results.map(({ entries, buildMs, queryMs, bytes }) => ({
      Entries: formatCount(entries),
      'First answer ms': formatMs(buildMs),
      'Warm query ms': formatMs(queryMs),
      'Peak MiB': formatMiB(bytes),
    })),
    targets: measures.map(([key, name]) => ({
      goal: `${name}: at most 11x`,
      result: formatRatio(large[key] / small[key]),
      met: large[key] <= 11 * small[key],
    })),
    wrongAnswers: results
      .filter(({ entries, total }) => entries !== total)
      .map(({ entries, total }) => `Found ${total} of ${entries} entries.`),
  };
}
