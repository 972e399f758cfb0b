// Saving context.yaml under a running server: how soon it shows, and whether anything piles up.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Server, withServer } from '../lib/freshet.ts';
import { median } from '../lib/measure.ts';
import { openHandles, residentBytes, settle } from '../lib/proc.ts';
import { formatCount, formatMiB, formatMs, type Section } from '../lib/report.ts';
import { withScratch } from '../lib/work.ts';

const TOOLS = 100;
const NOTICES = 20;
const SAVES = 1000;
const RELOADS = 10_000;

/** One tool describes and prints the version. Every other save is by rename, as editors do it. */
function save(root: string, version: number): void {
  const tool = (index: number): string => {
    const word = index === version % TOOLS || index === 0 ? `v${version}.` : 'same';
    return `  - id: tool-${index}
    description: Prints ${word}
    schema:
      properties:
        count: { type: integer, default: 1 }
    commands:
      - cmd: echo
        args: [${word}, "{{count}}"]
`;
  };
  const path = join(root, 'context.yaml');
  const target = version % 2 === 0 ? path : `${path}.new`;
  writeFileSync(target, `tools:\n${Array.from({ length: TOOLS }, (_, index) => tool(index)).join('')}`);
  if (target !== path) renameSync(target, path);
}

const ASKS = {
  list: async (server: Server) => JSON.stringify(await server.rpc.request('tools/list', {})),
  call: async (server: Server) => (await server.call('tool-0')).text,
};

async function play(root: string, server: Server) {
  let version = 0;
  const saveAndAsk = async (ask: (server: Server) => Promise<string>, rounds: number) => {
    const samples: number[] = [];
    let stale = 0;
    while (samples.length < rounds) {
      save(root, ++version);
      const start = performance.now();
      if (!(await ask(server)).includes(`v${version}.`)) stale++;
      samples.push(performance.now() - start);
    }
    return { stale, samples };
  };
  const usage = async () => {
    await settle();
    return { bytes: residentBytes(server.rpc.pid).now, ...openHandles(server.rpc.pid) };
  };

  await ASKS.list(server);
  const notices: number[] = [];
  while (notices.length < NOTICES) {
    await sleep(50);
    const start = performance.now();
    await new Promise((resolve) => {
      server.rpc.onNotification = resolve;
      save(root, ++version);
    });
    notices.push(performance.now() - start);
  }
  const list = await saveAndAsk(ASKS.list, SAVES);
  const call = await saveAndAsk(ASKS.call, SAVES);
  const before = await usage();
  const soak = await saveAndAsk(ASKS.list, RELOADS);
  return { notices, list, call, soak, before, after: await usage() };
}

export async function reload(): Promise<Section> {
  const result = await withScratch((root) => {
    save(root, 0);
    return withServer(root, (server) => play(root, server));
  });
  const { notices, list, call, soak, before, after } = result;
  const stale = list.stale + call.stale + soak.stale;
  const row = (name: string, samples: number[]) => ({
    Measure: name,
    Rounds: formatCount(samples.length),
    'Median ms': formatMs(median(samples)),
    'Worst ms': formatMs(Math.max(...samples)),
  });
  const slower = Math.max(median(list.samples), median(call.samples));
  const growth = (key: 'watches' | 'descriptors') => `${before[key]} to ${after[key]} ${key}`;
  return {
    title: 'Reloading context.yaml',
    about: [`The config has ${TOOLS} tools, and each save changes some. A call includes running \`echo\`.`],
    rows: [
      row('Save to notification', notices),
      row('Save, then list', list.samples),
      row('Save, then call', call.samples),
    ],
    targets: [
      { goal: 'Notified within 250 ms', result: `${formatMs(median(notices))} ms`, met: median(notices) <= 250 },
      { goal: 'No stale answer', result: formatCount(stale), met: stale === 0 },
      { goal: 'List or call within 20 ms of a save', result: `${formatMs(slower)} ms`, met: slower < 20 },
      {
        goal: `No growth over ${formatCount(RELOADS)} reloads (memory: within 10%)`,
        result: `${formatMiB(before.bytes)} to ${formatMiB(after.bytes)} MiB, ${growth('watches')}, ${growth('descriptors')}`,
        met:
          after.bytes < before.bytes * 1.1 &&
          after.watches <= before.watches &&
          after.descriptors <= before.descriptors,
      },
    ],
    wrongAnswers: stale > 0 ? [`${stale} answers missed the save before them.`] : [],
    raw: result,
  };
}
