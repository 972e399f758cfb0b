// Scope "system" on this machine's root file system, against updatedb, fd and plocate.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { run, timeRun } from '../lib/command.ts';
import { type Server, withServer } from '../lib/freshet.ts';
import { measure, measureCall, measureCommand, median } from '../lib/measure.ts';
import { residentBytes } from '../lib/proc.ts';
import { formatCount, formatMiB, formatMs, formatRatio, type Section } from '../lib/report.ts';
import { withScratch } from '../lib/work.ts';
import { fd } from '../peers/fd.ts';
import { plocate, updatedb } from '../peers/plocate.ts';

/** Each with what plocate takes for it. */
const QUERIES: [string, string[]][] = [
  ['libstdc++.so', ['-b', 'libstdc++.so']],
  ['config', ['-b', 'config']],
  ['frobnicate', ['-b', 'frobnicate']],
  ['zq', ['-b', 'zq']],
  ['*.json', ['-b', '*.json']],
  ['test util', ['-b', '-A', 'test', 'util']],
];

const ask = (server: Server, query: string, more = {}) =>
  server.list('search_files', { query, scope: 'system', ...more });

export function machine(): Promise<Section> {
  return withScratch(async (home) => {
    const root = join(home, 'root');
    const database = join(home, 'db');
    run('mkdir', [root]);
    const indexing = [
      '--output',
      database,
      '--require-visibility',
      'no',
      '--prunepaths',
      '',
      '--prunenames',
      '',
      '--prune-bind-mounts',
      'no',
    ];
    const updatedbMs = Math.min(
      ...[1, 2].map(() =>
        timeRun('sh', ['-c', 'rm -f "$0"; exec "$@"', database, updatedb().path, ...indexing], { env: updatedb().env }),
      ),
    );
    const scan = await measureCommand(
      [fd().path, ['--unrestricted', '--one-file-system', '--fixed-strings', QUERIES[0][0], '/'], { env: fd().env }],
      0,
    );

    const built = await withServer(
      root,
      async (server) => {
        const start = performance.now();
        while (
          (await server.call('search_files', { query: 'frobnicate', scope: 'system' })).text.includes(
            'still being indexed',
          )
        );
        const buildMs = performance.now() - start;
        const isSaved = (): boolean =>
          readdirSync(home, { recursive: true }).some((path) => `${path}`.endsWith('.names'));
        while (!isSaved()) await sleep(200);
        const rows = [];
        for (const [query, args] of QUERIES) {
          const command: Parameters<typeof run> = [
            plocate().path,
            ['--database', database, '--count', '--ignore-case', ...args],
            { env: { ...plocate().env, LC_ALL: 'C' }, okCodes: [0, 1] },
          ];
          const found = (await ask(server, query)).total;
          const time = (more = {}) => measureCall(() => ask(server, query, more).then(() => found));
          rows.push({
            query,
            ours: await time(),
            withMetadata: await time({ include_metadata: true }),
            peer: await measureCommand(command, Number.parseInt(run(...command), 10)),
          });
        }
        return { buildMs, rows, entries: (await ask(server, '')).total, bytes: residentBytes(server.rpc.pid).now };
      },
      [],
      home,
    );
    const restart = await measure(() => {
      const start = performance.now();
      return withServer(
        root,
        async (server) => ({
          count: Math.sign((await ask(server, QUERIES[0][0])).total),
          ms: performance.now() - start,
        }),
        [],
        home,
      );
    });

    const { buildMs, rows, entries, bytes } = built;
    const [warm, withMetadata] = [
      median(rows.map(({ ours }) => ours.ms)),
      median(rows.map((row) => row.withMetadata.ms)),
    ];
    const least = Math.min(...rows.map(({ ours, peer }) => peer.ms / ours.ms));
    return {
      title: 'The whole machine',
      about: [
        `This machine has ${formatCount(entries)} entries, and the server ends at ${formatMiB(bytes)} MiB.`,
        'The disk changes meanwhile, and plocate leaves out tmpfs, so counts must agree only within 1%.',
      ],
      rows: rows.map(({ query, ours, withMetadata: more, peer }) => ({
        Query: `\`${query}\``,
        Found: formatCount(ours.count),
        'Freshet ms': formatMs(ours.ms),
        'With metadata': formatMs(more.ms),
        'plocate ms': formatMs(peer.ms),
        'vs plocate': formatRatio(peer.ms / ours.ms),
      })),
      targets: [
        {
          goal: 'First build: 1.5x updatedb',
          result: `${formatMs(buildMs)} ms; updatedb ${formatMs(updatedbMs)} ms`,
          met: updatedbMs >= 1.5 * buildMs,
        },
        {
          goal: 'Restart to first answer: 2x fd',
          result: `${formatMs(restart.ms)} ms; fd ${formatMs(scan.ms)} ms`,
          met: scan.ms >= 2 * restart.ms,
        },
        {
          goal: 'Warm: 2 ms, and 5 ms with metadata (medians)',
          result: `${formatMs(warm)} and ${formatMs(withMetadata)} ms`,
          met: warm <= 2 && withMetadata <= 5,
        },
        { goal: '2x plocate in every class', result: formatRatio(least), met: least >= 2 },
      ],
      wrongAnswers: rows
        .filter(({ ours, peer }) => Math.abs(ours.count - peer.count) > 2 + peer.count / 100)
        .map(({ query, ours, peer }) => `For ${query} Freshet found ${ours.count} and plocate ${peer.count}.`),
    };
  });
}
