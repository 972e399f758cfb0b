/** Edits, undos, kills and recoveries, through the built server, while another program saves the same files. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Random } from '../../bench/lib/random.ts';
import { BIN, clientOf } from '../support/http-server.ts';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  );

export async function contest(saves, seed) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'freshet-neighbour-')));
  const [root, trash, pending] = ['root', 'trash', 'home/data/journal/pending'].map((name) => join(top, name));
  for (const folder of [root, trash, pending]) mkdirSync(folder, { recursive: true });
  for (let at = 0; at < 16; at++) writeFileSync(join(root, `${at}.txt`), 'mark o\n');
  const random = new Random(seed + 1);
  const below = (limit) => random.below(limit);
  const tally = { saves, edits: 0, kills: 0, recoveries: 0, slips: 0, copies: [], faults: [] };
  const server = {};
  const start = async () => {
    const env = { ...process.env, FRESHET_HOME: join(top, 'home') };
    const transport = new StdioClientTransport({
      command: process.execPath,
      args: [BIN, 'server', '--root', root],
      env,
    });
    Object.assign(server, { client: clientOf('2025', {}), transport });
    await server.client.connect(transport);
  };
  const call = async (name, args) => {
    const { text } = (await server.client.callTool({ name, arguments: args })).content[0];
    tally.edits += Number(/\[Operation \w+ changed/.test(text));
    tally.recoveries += text.match(/^\[Operation \w+ .* was cut short by a crash/gm)?.length ?? 0;
    tally.slips += text.match(/^\[Another program (saved|appended)/gm)?.length ?? 0;
    tally.copies.push(...[...text.matchAll(/is kept in (\S+\.txt)/g)].map(([, path]) => path));
    if (/Internal error|The edit failed/.test(text)) tally.faults.push(text);
    const [, unfinished] = /call undo with operation "(\w+)"/.exec(text) ?? [];
    if (unfinished && name !== 'status') await call('undo', { operation: unfinished, finish: below(2) === 0 });
    return text;
  };
  const name = () => `${below(24)}.txt`;
  const mark = () => ({ pattern: 'mark o+', replacement: `mark ${'o'.repeat(1 + below(40))}`, regex: true });
  const move = () => ({ from: name(), to: name() });
  const EDITS = [
    () => ['replace_text', { ...mark(), path: name() }],
    () => ['replace_text', { ...mark(), files: `wfn:${name()}|wfn:${name()}|wfn:${name()}` }],
    () => ['move_file', move()],
    // By way of a move, since write_file would rightly replace a file that a refusal has shown.
    () => [
      'apply_edits',
      {
        edits: [
          { tool: 'write_file', arguments: { path: 'new', content: 'mark o\n' } },
          { tool: 'move_file', arguments: { from: 'new', to: name() } },
        ],
      },
    ],
    () => [
      'apply_edits',
      {
        edits: [
          { tool: 'replace_text', arguments: { ...mark(), path: name() } },
          { tool: 'move_file', arguments: move() },
        ],
      },
    ],
    () => ['undo', {}],
  ];
  const kill = async (edit) => {
    let isAnswered = false;
    const answer = edit
      .catch(() => {})
      .then(() => {
        isAnswered = true;
      });
    while (!isAnswered && readdirSync(pending).length === 0) await sleep(0);
    if (isAnswered) return;
    for (const until = performance.now() + below(40) / 10; performance.now() < until; );
    process.kill(server.transport.pid, 'SIGKILL');
    await answer;
    await server.client.close();
    tally.kills++;
    await start();
  };

  await start();
  const script = fileURLToPath(new URL('neighbour.mjs', import.meta.url));
  const neighbour = spawn(process.execPath, ['--import', 'tsx', script, root, trash, `${saves}`, `${seed}`], {
    stdio: 'inherit',
    env: { ...process.env, PENDING: pending },
  });
  const ended = once(neighbour, 'exit');
  try {
    while (neighbour.exitCode === null && neighbour.signalCode === null) {
      const edit = call(...EDITS[below(EDITS.length)]());
      await (below(25) === 0 ? kill(edit) : edit);
    }
    if ((await ended)[0] !== 0) throw new Error('The neighbour failed.');
    await sleep(1200);
    while ((await call('status', {})).startsWith('['));
    const places = [...filesIn(root), ...filesIn(trash), ...new Set(tally.copies)];
    const found = new Set(places.flatMap((path) => readFileSync(path, 'utf8').match(/^save \d+$/gm) ?? []));
    const lost = Array.from({ length: saves }, (_, at) => `save ${at}`).filter((line) => !found.has(line));
    const litter = readdirSync(root).filter((entry) => !/^\d+\.txt$/.test(entry));
    return { ...tally, copies: new Set(tally.copies).size, lost, litter };
  } finally {
    neighbour.kill();
    await server.client.close();
    rmSync(top, { recursive: true, force: true });
  }
}
