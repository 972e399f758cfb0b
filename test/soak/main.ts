// The soak, for Linux: `npm run soak [-- SECONDS]`, with SEED in the environment. It exits with 1 on any fault.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../../bench/lib/measure.ts';
import { commandOf, descendantsOf, openHandles, residentBytes, startOf } from '../../bench/lib/proc.ts';
import { Random } from '../../bench/lib/random.ts';
import { httpClient, httpServer } from '../support/http-server.ts';
import { choresOf, MAIN } from './chores.ts';
import { configWith, disturbancesOf } from './disturbances.ts';

const seconds = Number(process.argv[2] ?? 1800);
const seed = Number(process.env.SEED ?? 1);
const NAMES = Array.from({ length: 20 }, (_, at) => `c${at}`);
const isLong = seconds >= 600;
/** From the second quarter to the last. A heap takes minutes to reach its working size. */
const GROWTH = { memory: isLong ? 1.15 : 2, watches: 1.15, descriptors: 1.5, threads: 1.5 };

/** Several times what the project's files need. It is passed if the rows of deleted ones stay. */
const MAX_INDEX_BYTES = 2 ** 20;

const outer = realpathSync(mkdtempSync(join(tmpdir(), 'freshet-soak-')));
const root = join(outer, 'project');

function createProject() {
  const write = (path, text) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: root,
      stdio: 'pipe',
    });
  for (const name of NAMES) write(`${name}/main.ts`, MAIN);
  const files = {
    'tsconfig.json': '{}',
    '.gitignore': 'node_modules',
    'counter.txt': '|',
    'burst/0': '',
    'app/package.json': '{}',
  };
  for (const [path, text] of Object.entries({ ...files, 'context.yaml': configWith('first') })) write(path, text);
  git('init');
  for (const branch of ['one', 'two']) {
    write(`${branch}/package.json`, '{"name": "library", "version": "1.0.0"}');
    write(`${branch}/${branch}.txt`, '');
    git('checkout', '-b', branch);
    rmSync(join(root, 'branch'), { recursive: true, force: true });
    for (let file = 0; file < 200; file++) write(`branch/${branch}${file % 10}/${file}.txt`, branch);
    git('add', 'branch');
    git('commit', '-m', branch);
  }
}

createProject();
const server = await httpServer(['--root', root, '--json'], { FRESHET_HOME: join(outer, 'home') });
const { pid } = server;
const tally = { calls: 0, incomplete: 0, increments: 0, kills: 0, killedAt: 0, indexBytes: 0 };
const faults = [];

async function keepDoing(name, at, tasksOf, pauseMs) {
  const kind = ['v1', '2025', '2026'][at % 3];
  const connect = async () => {
    const connected = await httpClient(kind, server.url);
    if (kind !== '2026') await connected.subscribeResource({ uri: 'ctx://document/notes.md' });
    return connected;
  };
  let client = await connect();
  const random = new Random(seed * 100 + at);
  let last = 'no call';
  const call = async (tool, args = {}, options = {}) => {
    const rest = kind === 'v1' ? [undefined, options] : [options];
    const { structuredContent: data, isError } = await client.callTool({ name: tool, arguments: args }, ...rest);
    tally.calls++;
    last = `${tool} ${JSON.stringify(args)} ${data.notes ?? ''}`;
    assert.ok(!isError, data.error);
    if (tool === 'status') tally.indexBytes = data.indexes[0].bytes;
    if (data.complete === false) tally.incomplete++;
    if (!args.max_results || !data.next_offset) return data;
    const { results } = await call(tool, { ...args, offset: data.next_offset }, options);
    return { ...data, results: [...data.results, ...results] };
  };
  const tasks = tasksOf({ root, name, random, call, tally, pid });
  while (Date.now() < deadline && faults.length < 10) {
    await random
      .pick(tasks)()
      .catch((error) => faults.push(`${name}, after ${last}: ${error.message}`));
    await sleep(random.below(pauseMs));
    if (random.below(50) === 0) client = await client.close().then(connect);
  }
  await client.close();
}

/** The log of changes and the earlier versions of sources are bounded, but would take the whole run to fill. */
async function fillHistory() {
  const client = await httpClient('2026', server.url);
  for (let round = 0; round < 70; round++) {
    const folder = join(root, `burst/early${round}`);
    mkdirSync(folder);
    for (let file = 0; file < 1000; file++) writeFileSync(join(folder, `${file}.rs`), 'fn f() {}');
    await client.callTool({ name: 'changes', arguments: { max_results: 1 } });
    rmSync(folder, { recursive: true });
  }
  await client.close();
}

if (isLong) await fillHistory();
const deadline = Date.now() + seconds * 1000;
const samples = [];
const children = new Map();
const sampler = setInterval(() => {
  const threads = readdirSync(`/proc/${pid}/task`).length;
  samples.push({
    memory: residentBytes(pid).now / 2 ** 20,
    threads,
    ...openHandles(pid),
  });
  for (const child of descendantsOf(pid)) children.set(child, startOf(child));
}, 500);
await Promise.all([
  ...NAMES.map((name, at) => keepDoing(name, at, choresOf, 2000)),
  keepDoing('others', 20, disturbancesOf, 800),
]);
clearInterval(sampler);

const [exitCode] = await server.stop();
await sleep(1000);
const counted = readFileSync(join(root, 'counter.txt'), 'utf8').split('\n').length - 1;
if (tally.kills === 0) faults.push('No language server was killed.');
if (tally.indexBytes > MAX_INDEX_BYTES) faults.push(`The index has grown to ${tally.indexBytes} bytes.`);
if (counted !== tally.increments) faults.push(`The shared file has ${counted} of ${tally.increments} edits.`);
if (exitCode !== 0 || /error/i.test(server.stderr()))
  faults.push(`It exited with ${exitCode}, and logged: ${server.stderr()}`);
for (const [child, start] of children)
  if (start && startOf(child) === start) faults.push(`Process ${child} was left behind: ${commandOf(child)}`);
for (const [measure, most] of Object.entries(GROWTH)) {
  const quarters = [1, 2, 3, 4].map((end) =>
    median(
      samples.slice(((end - 1) * samples.length) / 4, (end * samples.length) / 4).map((sample) => sample[measure]),
    ),
  );
  console.log(`${measure}, by quarter: ${quarters.map(Math.round).join(', ')}`);
  if (quarters[3] > quarters[1] * most) faults.push(`The ${measure} grew.`);
}
console.log(
  `${tally.calls} calls, ${tally.incomplete} of them marked incomplete; ${counted} shared edits; ${tally.kills} servers killed`,
);
console.log(faults.join('\n') || 'No faults.');
rmSync(outer, { recursive: true, force: true });
process.exit(faults.length > 0 ? 1 : 0);
