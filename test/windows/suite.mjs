// The built package on Windows, spoken to over stdio. run.mjs starts it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { test as untimed } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

const test = (name, body) => untimed(name, { timeout: 45_000 }, body);
const here = (path) => join(import.meta.dirname, path);

async function serve(context, files = {}, flags = [], settings = {}) {
  const outer = fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), 'freshet-test-')));
  const at = (path) => join(outer, 'My Project', path);
  const write = (path, text = '') => {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), text);
  };
  for (const [path, text] of Object.entries({ '../home/settings.json': JSON.stringify(settings), first: '', ...files }))
    write(path, text);
  const env = { ...process.env, FRESHET_HOME: at('../home'), PATH: `${at('bin')};${process.env.PATH}` };
  const child = spawn(
    process.execPath,
    [here('../../dist/freshet.js'), 'server', '--json', '--root', at('').toLowerCase(), ...flags],
    { env },
  );
  context.after(() => child.kill());
  child.stderr.resume();
  const waiting = [];
  createInterface({ input: child.stdout }).on('line', (line) =>
    waiting[JSON.parse(line).id]?.(JSON.parse(line).result),
  );
  const request = (method, params) =>
    new Promise((resolve) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: waiting.push(resolve) - 1, method, params })}\n`),
    );
  await request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  });
  const call = (name, args) => request('tools/call', { name, arguments: args });
  const text = async (name, args) => (await call(name, args)).content[0].text;
  const find = async (query, more) => {
    const { structuredContent: data } = await call('search_files', { query, sort: 'path', ...more });
    assert.ok(data.results, data.error);
    return data.results.map(({ path }) => path);
  };
  return { at, write, text, find, read: (path) => fs.readFileSync(at(path), 'utf8') };
}

test('search takes either separator, any case, drive letters and long paths', async (context) => {
  const long = `${'deep folder\\'.repeat(25)}far.txt`;
  const { at, find, text } = await serve(context, {
    'src/App.cs': 'class App {}\r\n',
    [long]: 'needle',
    'bin/tool.cmd': '',
  });
  for (const query of ['src\\app', 'src/*.cs', `"${at('src')}\\"`])
    assert.deepEqual(await find(query), ['src\\App.cs'], query);
  for (const path of ['SRC', at('src').replaceAll('\\', '/'), `\\\\?\\${at('src')}`])
    assert.deepEqual(await find('', { scope: `path:${path}` }), ['src\\App.cs'], path);
  assert.equal(await text('search_text', { pattern: 'needle' }), `${long}\n1: needle`);
  assert.equal(await text('find_executable', { name: 'tool', exact_match: true }), 'bin\\tool.cmd');
  assert.equal(await text('find_symbol', { query: 'App' }), 'src\\App.cs:1 class App');
});

for (const strategy of ['poll', 'events']) {
  test(`changes show at once, case-only renames too (--watch ${strategy})`, async (context) => {
    const { at, write, find, text } = await serve(context, { '.git/keep': '' }, ['--watch', strategy]);
    await find('');
    // Wine reports only from folders that came after the watch, and only once it has seen them.
    fs.mkdirSync(at('d'));
    await sleep(100);
    for (let round = 0; round < 20; round++) {
      write(`d/file${round}`, `word_${round}_end`);
      assert.deepEqual(await find(`exact:file${round}`), [`d\\file${round}`]);
      assert.match(await text('search_text', { pattern: `word_${round}_end` }), /^d\\file/);
      // In two steps, since Wine ignores a rename that changes only case.
      fs.renameSync(at(`d/file${round}`), at('d/between'));
      fs.renameSync(at('d/between'), at(`d/FILE${round}`));
      assert.deepEqual(await find(`exact:file${round}`), [`d\\FILE${round}`]);
    }
    fs.rmSync(at('d'), { recursive: true });
    assert.deepEqual(await find('file'), []);
  });
}

test('a config reloads, a .cmd tool gets its arguments as text, and a hung one is ended', async (context) => {
  const tool = (id, cmd, args) => ({
    id,
    description: id,
    timeout: 5,
    schema: { properties: { x: {} } },
    commands: [{ cmd, args }],
  });
  const { write, text, at } = await serve(context, { 'bin/show.cmd': '@echo got %1\r\n' });
  const tools = [
    tool('show', 'show', ['{{x}}']),
    tool('hang', process.execPath, ['-e', 'setInterval(() => {}, 1000)']),
  ];
  write('context.yaml', `\ufeff${JSON.stringify({ tools })}\r\n`);
  assert.match(await text('show', { x: 'a & echo b> made' }), /got "a & echo b> made"/);
  assert.match(await text('show', { x: '"& echo b> made &"' }), /would become part of code/);
  assert.equal(fs.existsSync(at('made')), false);
  assert.match(await text('hang'), /timed out/);
});

test('edits keep CRLF, change only the case of a name, and reach a file that is open', async (context) => {
  const { at, text, read } = await serve(context, { 'a.cs': 'class A\r\n{\r\n    int x;\r\n}\r\n' });
  const held = fs.openSync(at('a.cs'));
  await text('add_member', { target: 'A', code: 'int y;', check: false });
  fs.closeSync(held);
  assert.equal(read('a.cs'), 'class A\r\n{\r\n    int x;\r\n    int y;\r\n}\r\n');
  assert.match(await text('move_file', { from: 'a.cs', to: 'A.cs', check: false }), /changed 2 files/);
  assert.ok(fs.readdirSync(at('')).includes('A.cs'));
  for (const _ of [1, 2]) assert.match(await text('undo', { check: false }), /Undid/);
  assert.ok(fs.readdirSync(at('')).includes('a.cs'));
  assert.equal(read('a.cs'), 'class A\r\n{\r\n    int x;\r\n}\r\n');
  assert.match(await text('write_file', { path: '.GIT./x', content: '' }), /inside \.git/);
});

test('a language server is understood, however it spells a URI', async (context) => {
  const command = [process.execPath, here('uri-server.mjs')];
  const { text } = await serve(context, { 'a b/é.rs': 'fn add() {}\nfn f() { add() }\n' }, [], {
    languageServers: { rust: { command } },
  });
  assert.equal(await text('find_references', { symbol: 'add' }), 'a b\\é.rs\n1: fn add() {}\n2: fn f() { add() }');
});

test('Everything answers for the machine while it can, and our own index otherwise', async (context) => {
  const { at, write, text, find } = await serve(context, { 'needle.txt': '', 'needle.md': 'longer' }, [], {
    limits: { entries: 2000 },
  });
  const items = ['needle.txt', 'needle.md', 'needle.gone'].map((name) => ({
    path: at(name),
    isFolder: false,
    size: name.length,
    mtimeMs: 0,
  }));
  const start = async (state) => {
    write('../state.json', JSON.stringify({ items, ...state }));
    const child = spawn(process.execPath, [here('everything-stand-in.mjs'), at('../state.json')]);
    context.after(() => child.kill());
    assert.equal(`${(await once(child.stdout, 'data'))[0]}`.trim(), 'ready');
    return child;
  };
  const system = { query: 'needle', scope: 'system' };
  const first = await start();
  assert.deepEqual(await find('needle !*.md', { scope: 'system' }), ['needle.txt']);
  assert.match(
    await text('search_files', { ...system, sort: 'size' }),
    /^needle.txt\nneedle.md\n\[Answered by Everything/,
  );
  assert.equal(fs.readFileSync(at('../state.json.log'), 'utf8').split('\n', 2).join(), '1 "needle",2 "needle"');
  first.kill();
  await once(first, 'exit');
  assert.match(await text('search_files', system), /own index: Everything is not running/);
  await start({ isLoading: true });
  assert.match(await text('search_files', system), /own index: Everything is still loading/);
  write('../state.json', JSON.stringify({ items, isGarbled: true }));
  assert.match(await text('search_files', system), /own index: Everything gave a reply that could not be read/);
  write('../state.json', JSON.stringify({ items }));
  assert.match(await text('search_files', system), /Answered by Everything/);
});
