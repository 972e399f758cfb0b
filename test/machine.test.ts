import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadSettings } from '../src/policy/settings.ts';
import { compileQuery } from '../src/search/query/compile.ts';
import { PathCache } from '../src/tree/table.ts';
import { DiskTree } from '../src/workspace/machine/disk-tree.ts';
import { decodeList } from '../src/workspace/machine/everything-wire.ts';
import { connect } from './support/built.ts';
import { folder, sandbox } from './support/sandbox.ts';
import { encodeList } from './windows/everything-lists.mjs';

function diskTree(root, answersOnce, strategy = 'auto') {
  const tree = new DiskTree(root, { answersOnce, strategy, limits: loadSettings().limits });
  onTestFinished(() => tree.close());
  const paths = async () => {
    const { alive, release } = await tree.snapshot();
    release();
    return alive
      .toArray()
      .map((id) => new PathCache(tree.table).of(id).slice(root.length + 1))
      .sort();
  };
  return { tree, paths };
}

test('a saved disk answers at once, says how old it is, catches up, and is then watched', async () => {
  const disk = folder(['a/old', 'a/é', 'b/c/gone']);
  await diskTree(disk.root, true, 'poll').paths();
  disk.write('a/new');
  disk.remove('b/c');
  const now = ['a', 'a/new', 'a/old', 'a/é', 'b'];
  expect(await diskTree(disk.root, true, 'poll').paths()).toEqual(now);

  const { tree, paths } = diskTree(disk.root, false);
  expect(await paths()).toContain('b/c/gone');
  expect(tree.caveats.notes[0]).toContain('last checked at');
  await vi.waitFor(() => expect(tree.caveats.notes.join()).not.toContain('last checked'));
  disk.write('b/later');
  expect(await paths()).toEqual([...now, 'b/later']);
});

test('a server searches the whole machine on its own thread, confirms its hits, and saves the index', async () => {
  const name = `freshet-needle-${process.pid}`;
  const [root, outside] = [folder([`${name}.in`]), folder([`${name}.out`, `${name}.gone`])];
  const { call, text } = await connect('2026', ['--root', root.root, '--json', '--watch', 'poll']);
  const found = async () =>
    (await call('search_files', { query: name, scope: 'system', sort: 'name' })).structuredContent.results.map(
      ({ path }) => path,
    );
  await expect.poll(found, { timeout: 200_000 }).toHaveLength(3);
  outside.remove(`${name}.gone`);
  expect(await found()).toEqual([`${name}.in`, outside.at(`${name}.out`)]);
  expect(await text('status')).toMatch(/also \/\n {2}index: \d+ entries/);
  const cache = join(process.env.FRESHET_HOME, 'cache/indexes');
  await expect
    .poll(async () => (await found()) && existsSync(cache) && readdirSync(cache).join(), { timeout: 200_000 })
    .toMatch(/\.names$/);
}, 450_000);

test('what Everything is asked finds at least what the query does', async () => {
  const box = sandbox(['a.ts', 'ab.js', 'b.ts', 'src/ba.TS', 'src/c', 'é.ts']);
  const term = fc.constantFrom(
    'a',
    'b',
    '*.ts',
    'ext:js',
    'src/',
    'src/b',
    'regex:^a.',
    'exact:c',
    'stem:b',
    'é',
    'case:TS',
    'file:',
  );
  const { query } = fc.letrec((tie) => ({
    query: fc.oneof(
      { maxDepth: 2 },
      term,
      fc.tuple(tie('query'), fc.constantFrom(' ', '|', ' !'), tie('query')).map((parts) => `<${parts.join('')}>`),
    ),
  }));
  let narrowed = 0;
  for (const text of fc.sample(query, 200)) {
    const { everythingQuery = '' } = compileQuery(text).filter;
    expect(await box.find(everythingQuery), `${text} as ${everythingQuery}`).toEqual(
      expect.arrayContaining(await box.find(text)),
    );
    narrowed += Number(everythingQuery !== '');
  }
  expect(narrowed).toBeGreaterThan(80);
});

test.each([undefined, 'size'])("Everything's replies are read, and damaged ones refused (sorted by %s)", (sortedBy) => {
  const items = ['C:\\a\\é.txt', 'C:', '\\\\host\\share\\b'].map((path) => ({
    path,
    isFolder: false,
    ...(sortedBy && { size: 5, mtimeMs: 1000 }),
  }));
  const query = { search: '', most: 10, sortedBy };
  const whole = encodeList(items, Boolean(sortedBy));
  expect(decodeList(whole, query)).toEqual({ total: 3, items });
  for (const [at, byte, cut] of fc.sample(fc.tuple(fc.nat(whole.length - 1), fc.nat(255), fc.nat(3)), 5000)) {
    const damaged = Buffer.from(whole).fill(byte, at, at + 1);
    try {
      expect(decodeList(cut === 0 ? damaged.subarray(0, at) : damaged, query).items.length).toBeLessThanOrEqual(10);
    } catch (error) {
      expect(error.name).toBe('RangeError');
    }
  }
});
