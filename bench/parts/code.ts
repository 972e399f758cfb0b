// References and renames in rxjs, against two other MCP servers.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OPERATE, withOlderRxjs, withRxjs } from '../lib/code-trees.ts';
import { type Server, withServer } from '../lib/freshet.ts';
import { median } from '../lib/measure.ts';
import { treeBytes } from '../lib/proc.ts';
import { formatCount, formatMiB, formatMs, formatRatio, type Section, type Target } from '../lib/report.ts';
import { progress } from '../lib/work.ts';
import { BRIDGES, cclsp, type Navigator } from '../peers/lsp-bridges.ts';
import { filesIn } from '../trees/tree.ts';

const REFERENCES = 139;
const PATIENCE_MS = 10_000;
const ROUNDS = 7;

const freshet: Navigator = {
  name: 'Freshet',
  open: (root, use) => withServer(root, use),
  async references(server) {
    const { text } = await server.call('find_references', { symbol: OPERATE.name });
    return { count: text.match(/^\d+: /gm)?.length ?? 0, bytes: Buffer.byteLength(text) };
  },
  rename: (server, _root, symbol, new_name) => server.call('rename_symbol', { symbol, new_name, check: false }),
};

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function medianOf(rounds: number, work: (round: number) => Promise<number>): Promise<number> {
  const samples: number[] = [];
  while (samples.length < rounds && !samples.some(Number.isNaN)) samples.push(await work(samples.length));
  return samples.some(Number.isNaN) ? Number.NaN : median(samples);
}

const usesOf = (root: string, name: string): number =>
  [...filesIn(join(root, 'src'))].filter((path) => new RegExp(`\\b${name}[(<]`).test(readFileSync(path, 'utf8')))
    .length;

/** NaN stands for a wrong answer. A peer is asked until its answer is whole; Freshet's first must be. */
async function untilWhole(
  navigator: Navigator,
  server: Server,
  root: string,
  count: number,
  start = performance.now(),
): Promise<number> {
  while ((await navigator.references(server, root)).count !== count) {
    if (navigator === freshet || performance.now() - start > PATIENCE_MS) return Number.NaN;
    await sleep(10);
  }
  return performance.now() - start;
}

const addUse = (root: string): void =>
  appendFileSync(join(root, 'src/internal/operators/map.ts'), 'operate(() => {});\n');

async function measureNavigator(navigator: Navigator) {
  progress(`Measuring ${navigator.name}`);
  const until = (server: Server, root: string, count: number, start?: number): Promise<number> =>
    untilWhole(navigator, server, root, count, start);
  const renaming = async (
    server: Server,
    root: string,
    from: string,
    to: string,
    start = performance.now(),
  ): Promise<number> => {
    await navigator.rename(server, root, from, to).catch(() => {});
    const ms = performance.now() - start;
    return usesOf(root, from) === 0 && usesOf(root, to) > 60 ? ms : Number.NaN;
  };
  const cold = (work: (server: Server, root: string, start: number) => Promise<number>): Promise<number> =>
    medianOf(navigator === freshet ? 5 : 1, () =>
      withRxjs((root) => {
        const start = performance.now();
        return navigator.open(root, (server) => work(server, root, start));
      }),
    );
  const first = await cold((server, root, start) => until(server, root, REFERENCES, start));
  const firstRename = await cold((server, root, start) => renaming(server, root, OPERATE.name, 'operate2', start));
  return withRxjs((root) =>
    navigator.open(root, async (server) => {
      await until(server, root, REFERENCES);
      const warm = await medianOf(3 * ROUNDS, () => until(server, root, REFERENCES));
      const { bytes } = await navigator.references(server, root);
      const edited = await medianOf(ROUNDS, (round) => {
        addUse(root);
        return until(server, root, REFERENCES + round + 1);
      });
      const memory = treeBytes(server.rpc.pid);
      const nameAt = (round: number): string => OPERATE.name + (round || '');
      const rename = await medianOf(ROUNDS, (round) => renaming(server, root, nameAt(round), nameAt(round + 1)));
      return { name: navigator.name, first, warm, edited, memory, bytes, rename, firstRename };
    }),
  );
}

function measureChecks(): Promise<{ rename: number; member: number }> {
  return withRxjs((root) =>
    withServer(root, async (server) => ({
      rename: await medianOf(ROUNDS, (round) =>
        timed(() =>
          server.call('rename_symbol', { symbol: OPERATE.name + (round || ''), new_name: OPERATE.name + (round + 1) }),
        ),
      ),
      member: await medianOf(3 * ROUNDS, (round) =>
        timed(() =>
          server.call('replace_symbol', {
            symbol: 'Subject.asObservable',
            part: 'body',
            code: `return new Observable<T>(() => void ${round});`,
          }),
        ),
      ),
    })),
  );
}

export async function code(): Promise<Section> {
  const results = [];
  for (const navigator of [freshet, ...BRIDGES]) results.push(await measureNavigator(navigator));
  const checks = await measureChecks();
  const [ours, ...peers] = results;
  const target = (goal: string, key: Exclude<keyof typeof ours, 'name'>, times: number): Target => {
    const best = Math.min(...peers.map((peer) => peer[key]).filter(Number.isFinite));
    return {
      goal: `${goal}: ${times}x the best peer`,
      result: Number.isFinite(best) ? formatRatio(best / ours[key]) : 'no peer was right',
      met: best / ours[key] >= times,
    };
  };
  const ms = (value: number): string => (Number.isNaN(value) ? 'wrong' : formatMs(value));
  return {
    title: 'References and renames',
    about: [
      `\`${OPERATE.name}\` has ${REFERENCES} references in 70 files of rxjs. A peer is asked again, for up to 10 s, until its answer is whole.`,
      `Renames are timed without Freshet's check for errors; with it, one takes ${formatMs(checks.rename)} ms.`,
    ],
    rows: results.map((result) => ({
      Server: result.name,
      'Spawn to references': ms(result.first),
      Warm: ms(result.warm),
      'After an edit': ms(result.edited),
      MiB: formatMiB(result.memory),
      'Reply bytes': formatCount(result.bytes),
      'Spawn to rename': ms(result.firstRename),
      'Warm rename': ms(result.rename),
    })),
    targets: [
      target('Spawn to references', 'first', 5),
      target('Warm references', 'warm', 5),
      target('References after an edit', 'edited', 5),
      target('Memory', 'memory', 2),
      { goal: 'A reply of at most 10,300 bytes', result: formatCount(ours.bytes), met: ours.bytes <= 10_300 },
      target('Spawn to rename', 'firstRename', 5),
      target('Warm rename', 'rename', 2),
      {
        goal: 'One member, with its error report, in 50 ms',
        result: `${formatMs(checks.member)} ms`,
        met: checks.member < 50,
      },
    ],
    wrongAnswers: Object.values(ours).some(Number.isNaN) ? ['One of the answers of Freshet was not whole.'] : [],
    raw: { results, checks },
  };
}

/** Freshet and cclsp, each on a copy of its own, take turns. */
function measureOlder(resolution: string): Promise<{ warm: number[]; edited: number[] }> {
  type Side = { navigator: Navigator; server: Server; root: string };
  const withSide = <T>(navigator: Navigator, use: (side: Side) => Promise<T>): Promise<T> =>
    withOlderRxjs(resolution, (root) => navigator.open(root, (server) => use({ navigator, server, root })));
  const inTurns = async (sides: Side[], edits: boolean): Promise<number[]> => {
    const samples = sides.map((): number[] => []);
    for (let round = 1; round <= 3 * ROUNDS; round++) {
      for (const [at, { navigator, server, root }] of sides.entries()) {
        if (edits) addUse(root);
        samples[at].push(await untilWhole(navigator, server, root, REFERENCES + (edits ? round : 0)));
      }
    }
    // The first round of all has the load in it.
    return samples.map((one) => (one.slice(1).some(Number.isNaN) ? Number.NaN : median(one.slice(1))));
  };
  return withSide(freshet, (ours) =>
    withSide(cclsp, async (peer) => ({
      warm: await inTurns([ours, peer], false),
      edited: await inTurns([ours, peer], true),
    })),
  );
}

export async function olderCode(): Promise<Section> {
  const cases = [
    { name: 'Traced by 7', ...(await measureOlder('node')) },
    { name: 'Traced by 5.6', ...(await measureOlder('classic')) },
  ];
  const target = (goal: string, [ours, peer]: number[]): Target => ({
    goal: `${goal}: 2x cclsp`,
    result: formatRatio(peer / ours),
    met: peer / ours >= 2,
  });
  return {
    title: 'References in a TypeScript 5 project',
    about: [
      'rxjs with TypeScript 5.6 installed, `baseUrl` and `moduleResolution: node`. With `classic`, for which 7 has no equivalent, 5.6 traces names too.',
    ],
    rows: cases.map(({ name, warm, edited }) => ({
      Project: name,
      Warm: formatMs(warm[0]),
      'cclsp, warm': formatMs(warm[1]),
      'After an edit': formatMs(edited[0]),
      'cclsp, after an edit': formatMs(edited[1]),
    })),
    targets: cases.flatMap(({ name, warm, edited }) => [
      target(`${name}, warm`, warm),
      target(`${name}, after an edit`, edited),
    ]),
    wrongAnswers: cases.some(({ warm, edited }) => Number.isNaN(warm[0] + edited[0]))
      ? ['One of the answers of Freshet was not whole.']
      : [],
    raw: cases,
  };
}
