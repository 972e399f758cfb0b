// The cost of starting, and of sharing a server over HTTP.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { httpClient, httpServer } from '../../test/support/http-server.ts';
import { ENTRY } from '../lib/freshet.ts';
import { median, type Sample } from '../lib/measure.ts';
import { residentBytes } from '../lib/proc.ts';
import { formatCount, formatMiB, formatMs, formatRatio, type Section } from '../lib/report.ts';
import { RpcClient } from '../lib/rpc.ts';
import { npmPackage, PROJECT_DIR, withScratch } from '../lib/work.ts';
import { kernelTree } from '../trees/kernel.ts';
import { smallTree } from '../trees/small.ts';

const FILESYSTEM = ['@modelcontextprotocol/server-filesystem', '2026.8.31'] as const;

const ROUNDS = 21;

async function toToolList(args: string[], home: string): Promise<Sample> {
  const start = performance.now();
  const rpc = new RpcClient(process.execPath, args, { FRESHET_HOME: home }, { isQuiet: true });
  await rpc.initialize();
  const list = await rpc.request('tools/list', {});
  const ms = performance.now() - start;
  await rpc.close();
  return { ms, count: Buffer.byteLength(JSON.stringify(list)) };
}

/** They take turns, since a machine's speed drifts by more than they differ. */
async function inTurns(trials: Record<string, () => Promise<Sample>>): Promise<(Sample & { name: string })[]> {
  const all = Object.entries(trials).map(([name, trial]) => ({ name, trial, runs: [] as Sample[] }));
  for (let round = 0; round <= ROUNDS; round++) for (const { trial, runs } of all) runs.push(await trial());
  return all.map(({ name, runs: [warmUp, ...runs] }) => ({
    name,
    count: warmUp.count,
    ms: median(runs.map(({ ms }) => ms)),
  }));
}

/** The same 400 searches, from so many clients at once. */
async function memoryWith(clients: number, home: string): Promise<number> {
  const server = await httpServer(['--root', kernelTree().root], { FRESHET_HOME: home });
  const work = async (_: unknown, at: number): Promise<void> => {
    const client = await httpClient(at % 2 ? '2026' : '2025', server.url);
    for (let call = 0; call < 400 / clients; call++)
      await client.callTool({ name: 'search_files', arguments: { query: `${call % 20} ext:c` } });
    await client.close();
  };
  await Promise.all(Array.from({ length: clients }, work));
  const bytes = residentBytes(server.pid).now;
  await server.stop();
  return bytes;
}

export function serving(): Promise<Section> {
  return withScratch(async (home) => {
    const empty = join(home, 'empty.mjs');
    buildSync({
      entryPoints: [join(PROJECT_DIR, 'bench/peers/empty-server.mjs')],
      bundle: true,
      minify: true,
      format: 'esm',
      platform: 'node',
      outfile: empty,
    });
    const { root } = smallTree();
    const filesystem = join(npmPackage(...FILESYSTEM), 'node_modules', FILESYSTEM[0], 'dist/index.js');
    const starts = await inTurns({
      'Freshet on rxjs': () => toToolList([ENTRY, 'server', '--root', root], home),
      'Freshet on the kernel': () => toToolList([ENTRY, 'server', '--root', kernelTree().root], home),
      'An empty bundled SDK server': () => toToolList([empty], home),
      "Freshet's very first start, with no saved code": () =>
        toToolList([ENTRY, 'server', '--root', root], mkdtempSync(join(home, 'new-'))),
      'server-filesystem': () => toToolList([filesystem, root], home),
    });
    const [small, large, least] = starts;
    const [one, twenty] = [await memoryWith(1, home), await memoryWith(20, home)];
    const slowest = Math.max(small.ms, large.ms) / least.ms;
    return {
      title: 'Starting and sharing',
      about: [`Times are medians of ${ROUNDS} starts, which the servers make in turns, after one each to warm up.`],
      rows: starts.map(({ name, ms, count }) => ({
        Server: name,
        'Spawn to tools/list ms': formatMs(ms),
        'List bytes': formatCount(count),
      })),
      targets: [
        { goal: 'At most 1.2x the time of the empty server', result: formatRatio(slowest), met: slowest <= 1.2 },
        {
          goal: '20 HTTP clients on the kernel: at most 1.25x the memory of one',
          result: `${formatMiB(twenty)} and ${formatMiB(one)} MiB`,
          met: twenty <= 1.25 * one,
        },
      ],
    };
  });
}
