// Most rows of docs/limits.md, in the built package, with a heap of 512 MB and the test's own time limit.
// The time for a listing is in faults.test.ts, and that for an edit's check in edit/refactoring.test.ts.
// What is given back over time is in long-running.test.ts.

import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect, PROJECT, rawServer, serveHttp } from './support/built.ts';
import { document } from './support/config.ts';
import { serve } from './support/http.ts';
import { TOKEN } from './support/http-server.ts';
import { folder } from './support/sandbox.ts';

const MB = 2 ** 20;
const CAP = '--max-old-space-size=512';
const SLOW_SERVER = [process.execPath, join(PROJECT, 'test/support/slow-server.mjs')];

const filled = (megabytes, text) => Buffer.alloc(megabytes * MB, text);
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const many = (count, name, contents = '') =>
  Object.fromEntries(times(count, (at) => [name.replace('#', at), contents]));
const config = (value) => ({ 'context.yaml': typeof value === 'string' ? value : JSON.stringify(value) });
const tool = (more) => config({ tools: [{ id: 'tool', description: 'A tool', ...more }] });
const shell = (script) => tool({ commands: [{ cmd: 'sh', args: ['-c', script] }] });
const withSource = (source, more) => config({ documents: [document('d.md', source)], ...more });
const server = (name, command) => ({ languageServers: { [name]: { command } } });

/** `preload` names a script in support/. */
async function capped(files, { settings = {}, preload, env } = {}) {
  const disk = folder(files);
  writeFileSync(join(process.env.FRESHET_HOME, 'settings.json'), JSON.stringify(settings));
  const NODE_OPTIONS = preload ? `${CAP} --require "${join(PROJECT, `test/support/${preload}.cjs`)}"` : CAP;
  return { ...disk, ...(await connect('2025', ['--root', disk.root], { env: { NODE_OPTIONS, ...env } })) };
}

const RUNAWAY = `${'a'.repeat(60)}!`;
const aliases = times(20, (at) => `a${at + 1}: &a${at + 1} [${times(8, () => `*a${at}`)}]`);
const chain = Object.fromEntries(times(160, (at) => [`i${at}.json`, `{"import": ["i${at + 1}.json"]}`]));
const doubling = Object.fromEntries(times(30, (at) => [`v${at + 1}`, `{{v${at}}}{{v${at}}}`]));
const READ = ['context-get', { path: 'd.md' }];
const swap = (aim) => ['replace_text', { pattern: 'a', replacement: 'b', ...aim }];

test.each([
  [
    'entries',
    () => many(3000, '#'),
    ['search_files', { query: 'zzz' }],
    /index is full/,
    { settings: { limits: { entries: 300 } } },
  ],
  [
    'a line of .gitignore',
    () => ({ '.git/HEAD': 'ref: a', '.gitignore': '*'.repeat(50_000), a: '' }),
    ['search_files', { query: 'exact:a' }],
    /^a$/m,
  ],
  ['the length of a query', () => ({}), ['search_files', { query: 'a '.repeat(160_000) }], /longer than 32000/],
  ['the depth of a query', () => ({}), ['search_files', { query: `${'<'.repeat(640)}a` }], /deeper than 64/],
  ['the terms of a query', () => ({}), ['search_files', { query: '<a|b>'.repeat(100) }], /more than 2000 terms/],
  ['a pattern on names', () => [RUNAWAY], ['search_files', { query: 'regex:"(a+)+$"' }], /took too long/],
  ['the length of a pattern', () => ({}), ['search_text', { pattern: 'a'.repeat(160_000) }], /longer than 16000/],
  ['a pattern on text', () => ({ a: RUNAWAY }), ['search_text', { pattern: '(a+)+$', regex: true }], /spent 2 s/],
  ['a line', () => ({ a: filled(140, 'a') }), ['search_text', { pattern: 'b' }], /Incomplete.*over 128 MB/],
  ['a line just below it', () => ({ a: filled(120, 'a') }), ['search_text', { pattern: 'aaa' }], /^1: aaa/m],
  ['a file to read', () => ({ a: filled(70, 'a\n') }), ['read_file', { path: 'a' }], /over 64 MB/],
  ['a reply', () => ({ a: filled(60, 'abcdefghi\n') }), ['read_file', { path: 'a' }], /next page: start_line=/],
  ['a file to parse', () => ({ 'a.ts': filled(40, 'let a;\n') }), ['outline', { target: 'a.ts' }], /over 4 MB/],
  [
    'files to parse',
    () => ({ ...many(3100, 'b#.py'), ...many(7, 'a#.py', filled(3.9, '#')) }),
    ['analyze', {}],
    /first 3000 of 3107/,
  ],
  ['files to check', () => many(5100, '#.rs'), ['diagnostics', {}], /first 5000 of 5100/],
  [
    'the time to check',
    () => many(100, '#.rs'),
    ['diagnostics', {}],
    /Time ran out with 9\d of 100/,
    { settings: server('rust', SLOW_SERVER), preload: 'hurry', env: { HURRY_UP_TO: '40000' } },
  ],
  [
    'the time to load',
    () => ({ 'a.py': 'a = 1' }),
    ['diagnostics', {}],
    /python server is still loading/,
    { settings: server('python', [process.execPath, '-e', 'process.stdin.resume()', '--']), preload: 'hurry' },
  ],
  [
    'the time to answer',
    () => ({ 'a.rs': 'fn a() {}' }),
    ['find_references', { symbol: 'a' }],
    /text alone.*(no answer within the 45 s|is still loading)/,
    { settings: server('rust', SLOW_SERVER), preload: 'hurry' },
  ],
  ['the files of an edit', () => many(5100, '#', 'a'), swap({ files: '*' }), /at most 5000 files/],
  ['the bytes of an edit', () => many(4, '#', filled(20, 'a'.padEnd(9999))), swap({ files: '*' }), /64 MB together/],
  ['an edit just below it', () => ({ a: `a${filled(60, 'bcdefghij\n')}` }), swap({ path: 'a' }), /changed 1 file/],
  [
    'the steps of an edit',
    () => ({}),
    ['apply_edits', { edits: times(2000, () => ({ tool: 'undo', arguments: {} })) }],
    /200/,
  ],
  ['the files of a move', () => many(2100, 'a/#'), ['move_file', { from: 'a', to: 'b' }], /At most 2000 files/],
  ['the size of a config', () => config('#'.repeat(40 * MB)), ['status'], /at most 4 MB/],
  [
    'the files of a config',
    () => ({ ...many(5100, 'i/#.json', '{}'), ...config({ import: ['i/*.json'] }) }),
    ['status'],
    /at most 5000 files/,
  ],
  ['imports', () => ({ ...chain, ...config({ import: ['i0.json'] }) }), ['status'], /more than 16 deep/],
  ['aliases', () => config(['a0: &a0 [x]', ...aliases].join('\n')), ['status'], /expand too far/],
  [
    'a variable',
    () => withSource({ type: 'text', content: '{{v30}}' }, { variables: { v0: 'x', ...doubling } }),
    READ,
    /more than 1 MB/,
  ],
  [
    "a config's pattern on paths",
    () => ({ [RUNAWAY]: '', ...config({ exclude: { patterns: ['/(a+)+$/'] } }) }),
    ['search_files', { query: '' }],
    /took too long/,
  ],
  [
    "a config's pattern on texts",
    () => ({ 'a.txt': RUNAWAY, ...withSource({ type: 'file', sourcePaths: ['.'], contains: '/(a+)+$/' }) }),
    READ,
    /took too long/,
  ],
  ['the time of a command', () => shell('sleep 1000'), ['tool'], /timed out after 30 s/, { preload: 'hurry' }],
  ['the output of a command', () => shell('yes'), ['tool'], /passed 16 MB/],
  [
    'a file of a source',
    () => ({ a: filled(160, 'a\n'), ...withSource({ type: 'file', sourcePaths: ['a'] }) }),
    READ,
    /over 16 MB: a/,
  ],
  [
    'the files of a source',
    () => ({ ...many(20, 'a/#.txt', filled(15, 'a\n')), ...withSource({ type: 'file', sourcePaths: ['a'] }) }),
    READ,
    /more than 128 MB/,
  ],
])('%s', async (_, files, call, expected, options) => {
  const { text } = await capped(files(), options);
  expect(await text(...call)).toMatch(expected);
  expect(await text('status')).toContain('root ');
});

test("a config's requests", async () => {
  const tree = times(20_000, (at) => ({ path: `${at}.ts`, mode: '100644', type: 'blob', sha: 'a' }));
  const answers = { '/large': filled(160, 'a'), '/loop': [302, { location: '/loop' }, ''], '/silent': undefined };
  const { url, requests } = await serve(({ url: path }) =>
    path in answers ? answers[path] : JSON.stringify({ tree, truncated: false }),
  );
  const tools = Object.keys(answers).map((path) => ({
    id: path.slice(1),
    description: path,
    type: 'http',
    requests: [{ url: url + path }],
    ...(path !== '/silent' && { timeout: 20 }),
  }));
  const files = withSource({ type: 'github', repository: 'ann/app', sourcePaths: ['.'] }, { tools });
  const hurried = await capped(files, { preload: 'hurry' });
  expect(await hurried.text('silent')).toContain('within 30 s');
  const { text } = await capped(files, { env: { GITHUB_API_URL: url } });
  expect(await text('large')).toContain('larger than 16 MB');
  expect(await text('loop')).toContain('more than 5 times');
  expect(await text(...READ)).toContain('the limit is 2000');
  expect(requests.length).toBeLessThan(10);
});

test('further indexes are dropped when there are too many, and when they are not used', async () => {
  const { text, at } = await capped(many(80, '../other/#/file'), { preload: 'hurry' });
  for (let place = 0; place < 80; place++)
    expect(await text('search_in_project', { project_path: at(`../other/${place}`), pattern: 'file' })).toMatch(
      /file$/,
    );
  expect((await text('status')).match(/^also /gm)).toHaveLength(8);
  await vi.waitFor(async () => expect(await text('status')).not.toContain('also '), { timeout: 30_000, interval: 500 });
});

test.skipIf(process.platform !== 'linux')('further indexes leave most watches to the roots', async () => {
  const { text, at } = await capped(many(1000, '../other/#/'), { preload: 'few-watches' });
  await text('search_in_project', { project_path: at('../other'), pattern: 'none' });
  const [, watched, polled] = /^also .*?(\d+) folders watched, (\d+) polled/ms.exec(await text('status')).map(Number);
  expect([watched > 90, watched <= 100, watched + polled]).toEqual([true, true, 1001]);
});

test('the log of changes', async () => {
  const { text, at } = await capped(many(2000, '#.py'));
  const [, since] = /cursor (\S+)/.exec(await text('status'));
  for (let round = 0; round < 55; round++) {
    for (let file = 0; file < 2000; file++) writeFileSync(at(`${file}.py`), `a = ${round}`, { flag: 'r+' });
    await text('search_files', { query: 'none' });
  }
  expect(await text('changes', { since })).toMatch(/only the last 100000 changes.*200 of 2000 shown/s);
  expect(await text('diagnostics', { since })).toContain('older than the log');
});

test('what the text index does not cover is scanned, and the cache keeps its size', async () => {
  const words = (seed) => times(20_000, (at) => (at * seed).toString(36)).join(' ');
  const indexes = join(process.env.FRESHET_HOME, 'cache/indexes');
  for (const seed of [7919, 104_729, 1_299_709]) {
    const files = { ...many(12, '#', words(seed)), ...(seed === 7919 && { large: `${filled(70, 'a\n')}needle` }) };
    const { text, stderr } = await capped(files, {
      settings: { limits: { cacheMegabytes: 2 }, logging: { level: 'info' } },
    });
    await text('search_text', { pattern: 'needle' });
    await vi.waitFor(() => expect(stderr()).toContain('Indexed the text'), 20_000);
    expect(await text('search_text', { pattern: 'needle' })).toContain('large' in files ? 'large\n' : 'No matches');
  }
  await vi.waitFor(() => expect(readdirSync(indexes)).toEqual([expect.stringMatching(/\.text$/)]));
  expect(statSync(join(indexes, readdirSync(indexes)[0])).size).toBeLessThan(2 * MB);
});

test('documents followed', async () => {
  const { client } = await capped({});
  const outcomes = await Promise.allSettled(
    times(10_000, (at) => client.subscribeResource({ uri: `ctx://document/${at}` })),
  );
  expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(1000);
  expect(outcomes.at(-1).reason.message).toContain('At most 1000');
});

test('a request on stdio', async () => {
  const { ready, child, exited } = rawServer(['--root', folder().root], { env: { ...process.env, NODE_OPTIONS: CAP } });
  await ready;
  child.stdin.on('error', () => {}).write(filled(160, 'a'));
  expect(await exited).toEqual([0, null]);
});

describe('HTTP', () => {
  const initialize = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const BODY = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: initialize });

  /** With no body, a POST stays open. */
  function send(url, method, more, body) {
    const accept = 'application/json, text/event-stream';
    const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json', accept, ...more };
    const sent = request(url, { method, headers, agent: false }).on('error', () => {});
    onTestFinished(() => sent.destroy());
    if (body === undefined) sent.flushHeaders();
    else sent.end(body);
    return { sent, response: new Promise((resolve) => sent.on('response', (response) => resolve(response.resume()))) };
  }
  const start = async () => (await serveHttp(['--root', folder().root], { NODE_OPTIONS: CAP })).url;
  const begin = (url) => send(url, 'POST', {}, BODY).response;

  test('open requests', async () => {
    const url = await start();
    const held = times(1024, () => send(url, 'POST').sent);
    await expect.poll(async () => (await begin(url)).statusCode, { timeout: 20_000 }).toBe(429);
    for (const sent of held) sent.destroy();
    await expect.poll(async () => (await begin(url)).statusCode, { timeout: 20_000 }).toBe(200);
  });

  test('sessions', async () => {
    const url = await start();
    const listen = ({ headers }) => send(url, 'GET', { 'mcp-session-id': headers['mcp-session-id'] }, '').response;
    const first = await begin(url);
    for (let idle = 0; idle < 2560; idle++) await begin(url);
    expect((await listen(first)).statusCode).toBe(404);
    for (let busy = 0; busy < 256; busy++) await listen(await begin(url));
    expect((await begin(url)).statusCode).toBe(429);
  });
});
