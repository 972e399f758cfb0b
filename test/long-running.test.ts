/** What a server that runs for weeks has to give back. */
import { readdirSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runTask } from '../src/base/workers.ts';
import { SourceHistory } from '../src/code/history.ts';
import { syntaxTask } from '../src/code/syntax/tasks.ts';
import { ChangeLog } from '../src/watch/change-log.ts';
import { PROGRAMS } from './support/programs.ts';
import { open, testWith } from './support/projects.ts';
import { sandbox } from './support/sandbox.ts';

function passMinutes(minutes) {
  const now = performance.now.bind(performance);
  const spy = vi.spyOn(performance, 'now');
  const before = spy.getMockImplementation() ?? now;
  spy.mockImplementation(() => before() + minutes * 60_000);
  onTestFinished(() => spy.mockRestore());
}

test('a deleted file leaves the cache of sources with the next read', async () => {
  const files = { 'gone/deep/a.rs': 'fn a() {}', 'b.rs': 'fn b() {}' };
  const box = sandbox(files);
  const read = (path) => box.workspace.code.sources.read(box.at(path));
  await box.find('');
  const [gone, staying] = [await read('gone/deep/a.rs'), await read('b.rs')];
  expect(staying.bytes.buffer.byteLength).toBe(files['b.rs'].length);
  box.remove('gone');
  await box.find('');
  expect(await read('b.rs')).toBe(staying);
  box.write('gone/deep/a.rs', files['gone/deep/a.rs']);
  expect(await read('gone/deep/a.rs')).not.toBe(gone);
});

test('the budget for earlier versions holds for empty files too', async () => {
  const names = Array.from({ length: 10 }, (_, at) => `${at}.rs`);
  const box = sandbox(names);
  const history = new SourceHistory(new ChangeLog(), 2000);
  await history.record(await box.workspace.rootTreeHolding(box.root));
  const known = await Promise.all(names.map((name) => history.before({ path: box.at(name), kind: 'modified' }, 0)));
  expect(known.filter(Boolean)).toHaveLength(3);
});

test('a call that is cancelled while its server loads keeps no hold on the table', async () => {
  const box = open('typescript');
  const cancel = new AbortController();
  const waiting = box.call('find_references', { symbol: 'a/lib.ts:9' }, { signal: cancel.signal });
  await vi.waitUntil(async () => (await box.workspace.code.servers.status()).length > 0, {
    interval: 0,
    timeout: 20_000,
  });
  cancel.abort();
  expect((await waiting).text).toContain('cancelled');
  await box.related('add');
  await expect.poll(() => box.workspace.roots[0].tree.inUse).toBe(false);
});

test('ignored folders are watched only while somebody asks for them', async () => {
  const box = sandbox({ '.gitignore': 'deps\nout', 'deps/a/x': '', 'out/b/x': '' });
  box.git('init');
  const entries = async () => (await box.data('status')).indexes[0].entries;
  const closed = await entries();
  expect(await box.find('file:x wfn:x', { include_ignored: true })).toEqual(['deps/a/x', 'out/b/x']);
  passMinutes(20);
  await box.find('x', { scope: 'path:out' });
  passMinutes(20);
  expect(await entries()).toBe(closed + 2);
  box.write('deps/a/y');
  expect(await box.find('', { scope: 'path:deps/a' })).toEqual(['deps/a/x', 'deps/a/y']);
  passMinutes(40);
  expect(await entries()).toBe(closed);
  expect((await box.data('status')).indexes[0].watch.watched_folders).toBe(1);
});

test('a language server follows generated sources, however they came to be ignored or watched', async () => {
  const box = open('typescript', { 'b/more.ts': "export { g } from './gen/g';", 'b/gen/g.ts': 'export const g = 1;' });
  box.git('init');
  let exported = true;
  const expectFollowed = async () => {
    exported = !exported;
    box.write('b/gen/g.ts', exported ? 'export const g = 1;' : 'export {};');
    expect(await box.errors()).toEqual(exported ? [] : ['b/more.ts:1']);
  };
  expect(await box.errors()).toEqual([]);
  box.write('.gitignore', 'gen');
  await box.find('');
  await expectFollowed();
  const { reloads } = await box.server();
  for (const minutes of [20, 20, 20]) {
    passMinutes(minutes);
    await expectFollowed();
  }
  expect(await box.server()).toMatchObject({ reloads });
  passMinutes(40);
  await box.find('');
  await expectFollowed();
});

test('inputs that a language server no longer has cause no reload', async () => {
  const box = open('typescript', { 'b/tsconfig.json': '{"extends": "../../old.json"}', '../old.json': '{}' });
  await box.errors();
  box.write('b/tsconfig.json', '{}');
  await box.errors();
  box.write('../old.json', '{"files": []}');
  await box.errors();
  expect(await box.server()).toMatchObject({ reloads: 1 });
});

test('a removed worktree gives up its index and its language server unasked', async () => {
  const box = open('typescript');
  for (const command of ['init', 'add .', 'commit -m first', 'worktree add tree']) box.git(...command.split(' '));
  await box.errors({ root: 'tree' });
  const { pid } = await box.server();
  box.git('worktree', 'remove', 'tree');
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), { timeout: 10_000 });
  expect(box.workspace.furtherTrees).toEqual([]);
  box.git('worktree', 'add', 'tree');
  expect(await box.find('lib.ts', { root: 'tree' })).toEqual(['tree/a/lib.ts']);
});

test.skipIf(process.platform !== 'linux')('the threads of a burst end, though tasks keep coming', async () => {
  const parse = (lines) => runTask(syntaxTask, { language: 'rust', text: 'fn f() {}\n'.repeat(lines) });
  const threads = () => readdirSync('/proc/self/task').length;
  await Promise.all(Array.from({ length: 6 }, () => parse(30_000)));
  const peak = threads();
  passMinutes(1);
  await expect.poll(() => parse(1).then(threads), { timeout: 20_000, interval: 200 }).toBeLessThanOrEqual(peak - 4);
});

testWith(['clangd'])('clangd starts afresh once many files have gone', async () => {
  const box = open('cpp', Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`old/${at}.c`, ''])));
  const before = await box.related('add');
  box.remove('old/0.c');
  await box.related('add');
  expect(await box.server()).toMatchObject({ reloads: 0 });
  box.remove('old');
  expect(await box.related('add')).toEqual(before);
  expect(await box.server()).toMatchObject({ reloads: 1 });
});

for (const language of ['cpp', 'python']) {
  testWith(PROGRAMS[language].programs)(`the ${language} server leaves no temporary files`, async () => {
    const box = open(language, { '../temporary/': '' });
    vi.stubEnv('TMPDIR', box.at('../temporary'));
    onTestFinished(() => vi.unstubAllEnvs());
    await box.errors();
    expect(readdirSync(box.at('../temporary'))).not.toEqual([]);
    await box.toolbox.close();
    expect(readdirSync(box.at('../temporary'))).toEqual([]);
  });
}

test('the journal of a root that is no longer edited goes after its 30 days', async () => {
  const journal = join(process.env.FRESHET_HOME, 'data', 'journal');
  const entries = () => readdirSync(journal, { recursive: true }).filter((path) => path.endsWith('.json'));
  const editNewRoot = () => sandbox().data('write_file', { path: 'a.txt', content: 'a' });
  const age = (entry, days) => {
    const time = new Date(Date.now() - days * 86_400_000);
    for (const path of [entry, dirname(entry)]) utimesSync(join(journal, path), time, time);
  };
  await editNewRoot();
  await editNewRoot();
  const [old, recent] = entries();
  age(old, 31);
  age(recent, 29);
  await editNewRoot();
  expect(readdirSync(journal)).not.toContain(dirname(old));
  expect(entries()).toContain(recent);
});

test('a new ignored folder costs a reload only if it holds sources, even when a search has seen it first', async () => {
  const box = open('typescript', {
    '.gitignore': 'tmp*',
    'b/more.ts': "export * from './tmp1/x';\nexport * from './tmp2/x';",
  });
  box.git('init');
  await box.errors();
  box.write('b/tmp1/run.log');
  expect(await box.errors()).toEqual(['b/more.ts:1', 'b/more.ts:2']);
  box.write('b/tmp1/x.ts', 'export {};');
  expect(await box.errors()).toEqual(['b/more.ts:2']);
  expect(await box.server()).toMatchObject({ reloads: 0 });
  box.write('b/tmp2/x.ts', 'export {};');
  expect(await box.find('', { scope: 'path:b/tmp2' })).toEqual(['b/tmp2/x.ts']);
  expect(await box.errors()).toEqual([]);
});
