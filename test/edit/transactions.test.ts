import {
  chmodSync,
  chownSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { versionOf } from '../../src/code/source-file.ts';
import { connect, freshet, PROJECT } from '../support/built.ts';
import { echo, project } from '../support/config.ts';
import { contentsOf, folder, sandbox, toolsOn } from '../support/sandbox.ts';

const replace = (more) => ({ pattern: 'old', replacement: 'new', files: '*', ...more });
const failing = (fault) => ({
  ...process.env,
  FAIL_AT: JSON.stringify(fault),
  NODE_OPTIONS: `--require ${JSON.stringify(`${PROJECT}test/support/fail-at.cjs`)}`,
});

test('every other byte is kept, in any encoding, and what cannot be kept is refused', async () => {
  const saved = (word) => ({
    ansi: Buffer.from(`\x80é\x81 ${word}`, 'latin1'),
    be: Buffer.from(`\ufeff😀 ${word}\r\n`, 'utf16le').swap16(),
    bom: Buffer.from(`\ufeff😀 ${word}\r\n\n`),
    le: Buffer.from(`\ufeff😀 ${word}`, 'utf16le'),
  });
  const box = sandbox(saved('old'));
  expect(await box.text('replace_text', replace({ replacement: '😀' }))).toContain('cannot hold');
  await box.data('replace_text', replace());
  expect(contentsOf(box.root)).toEqual(saved('new'));
  box.write('odd', Buffer.concat([saved('old').le, Buffer.of(0)]));
  expect(await box.text('replace_text', replace())).toContain('not valid utf-16le');
});

test.skipIf(process.platform === 'win32')(
  'mode, owner and links are kept, and a read-only file stops all',
  async () => {
    const box = sandbox({ run: 'old', linked: 'old', target: 'old' });
    chmodSync(box.at('run'), 0o751);
    if (process.getuid() === 0) chownSync(box.at('run'), 1234, 1234);
    const { mode, uid } = statSync(box.at('run'));
    linkSync(box.at('linked'), box.at('../twin'));
    symlinkSync('target', box.at('link'));
    await box.data('replace_text', replace({ files: undefined, path: 'link' }));
    await box.data('replace_text', replace());
    expect([
      statSync(box.at('run')),
      readFileSync(box.at('../twin'), 'utf8'),
      lstatSync(box.at('link')).isSymbolicLink(),
    ]).toMatchObject([{ mode, uid }, 'new', true]);
    chmodSync(box.at('target'), 0o444);
    expect(await box.text('replace_text', replace({ pattern: 'new', replacement: 'x' }))).toContain('read-only');
    expect(readFileSync(box.at('run'), 'utf8')).toBe('new');
  },
);

test('the diff of a long file has its true line numbers', async () => {
  const filler = 'line\n'.repeat(500_000);
  const { data } = sandbox({ a: `${filler}old\n${filler}` });
  expect((await data('replace_text', replace())).diff).toBe('a\n@@ 500000\n line\n-old\n+new\n line');
});

test('edits stay out of other folders, git, hidden files and the config', async () => {
  const config = { import: ['tools/*.yaml'], tools: [echo('t')], exclude: ['*.pem'] };
  const box = project(config, ['tools/', '../other/']);
  symlinkSync(box.at('../other'), box.at('out'), 'junction');
  const refusals = {
    '../x': 'outside',
    'out/x': 'outside',
    '.git/hooks/x': '.git',
    'k.pem': 'hidden',
    'context.yaml': 'allow-config',
    'context.json': 'allow-config',
    'tools/new.yaml': 'allow-config',
    '.env': 'allow-config',
  };
  for (const [path, reason] of Object.entries(refusals))
    expect(await box.text('write_file', { path, content: '' }), path).toContain(reason);
  await project(config, [], { allowConfigEdits: true }).data('write_file', { path: 'tools/new.yaml', content: '' });
  expect(await sandbox([], { readOnly: true }).text('write_file', { path: 'a', content: '' })).toContain('--read-only');
});

test('random edits, then as many undos in new processes, restore the tree', async () => {
  const box = sandbox({ a: 'one', 'd/b': 'two\r\n' });
  const path = fc.constantFrom('a', 'c', 'd', 'd/b', 'e/f/g');
  const edit = fc.oneof(
    fc.record({ path, content: fc.string() }).map((args) => ['write_file', args]),
    fc.record({ from: path, to: path }).map((args) => ['move_file', args]),
    fc.constant(['replace_text', { pattern: '\\w', replacement: '$&$&', regex: true, files: '*' }]),
  );
  const states = [];
  for (const [tool, args] of fc.sample(edit, 60)) {
    const before = contentsOf(box.root);
    const { data, text } = await box.call(tool, args);
    expect(text).not.toContain('Internal');
    if (data.operation) states.push(before);
    else expect(contentsOf(box.root), text).toEqual(before);
  }
  expect(states.length).toBeGreaterThan(10);
  for (const state of states.reverse()) {
    await toolsOn([box.root]).data('undo');
    expect(contentsOf(box.root)).toEqual(state);
  }
  expect(await box.text('undo')).toBe('There is nothing to undo.');
});

test('a journal of format 1 can be undone, unless a file has changed since', async () => {
  const box = sandbox({ a: 'later' });
  const journal = join(process.env.FRESHET_HOME, 'data/journal', versionOf(box.root));
  const entry = {
    version: 1,
    id: '0123abcd',
    root: box.root,
    title: 'write_file a',
    files: [{ path: box.at('a'), before: btoa('old'), after: btoa('new'), mode: 0o100644 }],
    folders: [],
  };
  mkdirSync(journal, { recursive: true });
  writeFileSync(join(journal, '0000000001-0123abcd.json'), JSON.stringify(entry));
  expect(await box.text('undo')).toContain('would overwrite later changes to a');
  box.write('a', 'new');
  await box.data('undo', { operation: '0123abcd' });
  expect(readFileSync(box.at('a'), 'utf8')).toBe('old');
});

test.each(['kill', 'full'])(
  'a fault (%s) at each step of a write leaves all or nothing',
  async (how) => {
    const edits = [
      { tool: 'replace_text', arguments: replace() },
      { tool: 'move_file', arguments: { from: 'c', to: 'd/c' } },
    ];
    const outcomes = new Set();
    for (let at = 1; !outcomes.has('done'); at++) {
      const disk = folder({ a: 'old a', b: 'old b', c: 'c' });
      linkSync(disk.at('b'), disk.at('../twin'));
      const before = contentsOf(disk.root);
      const { status } = freshet(['call', 'apply_edits', JSON.stringify({ edits }), '--root', disk.root], {
        env: failing({ at, how }),
      });
      if (how === 'kill') await toolsOn([disk.root]).data('status');
      expect(contentsOf(disk.root), `step ${at}`).toEqual(
        status === 0 ? { a: Buffer.from('new a'), b: Buffer.from('new b'), 'd/c': before.c } : before,
      );
      outcomes.add(status === 0 ? 'done' : at);
    }
    expect(outcomes.size).toBeGreaterThan(15);
  },
  240_000,
);

test('recovery leaves what was written since, and keeps a copy of what that replaced', async () => {
  const box = sandbox({ cut: 'ne', moved: 'other', z: 'only', 'folder/': '' });
  const change = (path, before, after) => ({
    path: box.at(path),
    before: before && btoa(before),
    after: after && btoa(after),
  });
  const files = [
    change('cut', 'old', 'new'),
    change('folder', 'old', 'new'),
    change('z', undefined, 'only'),
    change('moved', 'only'),
  ];
  const data = join(process.env.FRESHET_HOME, 'data');
  mkdirSync(join(data, 'journal/pending'), { recursive: true });
  writeFileSync(
    join(data, 'journal/pending/1a.json'),
    JSON.stringify({ version: 1, id: '1a', root: box.root, title: '', files, folders: [] }),
  );
  await toolsOn([box.root], { readOnly: true }).data('status');
  expect(contentsOf(box.root)).toHaveProperty('z');
  await box.data('status');
  expect(contentsOf(box.root)).toEqual({ cut: Buffer.from('ne'), moved: Buffer.from('other'), folder: null });
  expect(readFileSync(join(data, 'recovered/1a/1-moved'), 'utf8')).toBe('only');
});

test('write_file does not overwrite what its caller has not seen', async () => {
  const box = sandbox({ 'a.py': 'x = 1\n', b: '1\n2\n', c: '1' });
  await box.data('read_symbol', { symbol: 'x' });
  for (const path of ['b', 'c']) await box.data('read_file', { path });
  for (const path of ['a.py', 'b', 'c']) box.write(path, 'x = 2\ny = 3\n');
  await box.data('read_file', { path: 'b', end_line: 1 });
  await box.data('move_file', { from: 'c', to: 'd' });
  for (const path of ['a.py', 'b', 'd']) {
    expect(await box.text('write_file', { path, content: '', check: false }), path).toContain('has changed since');
    await box.data('write_file', { path, content: '', check: false });
  }
});

test('a folder moves whole, with its empty folders and modes, and comes back so', async () => {
  const box = sandbox(['d/a', 'd/empty/']);
  chmodSync(box.at('d'), 0o700);
  const [before, { mode }] = [contentsOf(box.root), statSync(box.at('d'))];
  const edits = [
    { tool: 'write_file', arguments: { path: 'd/new', content: '' } },
    { tool: 'move_file', arguments: { from: 'd', to: 'e' } },
  ];
  await box.data('apply_edits', { edits });
  expect([Object.keys(contentsOf(box.root)), statSync(box.at('e')).mode]).toEqual([['e/a', 'e/empty', 'e/new'], mode]);
  await box.data('undo');
  expect([contentsOf(box.root), statSync(box.at('d')).mode]).toEqual([before, mode]);
});

test('only what an operation announced, and left so, is ours', async () => {
  const disk = folder({ a: 'old', b: 'old', idle: '', other: '' });
  const { text } = await connect('2025', ['--root', disk.root], {
    env: failing({ at: 6, how: 'write', path: disk.at('other') }),
  });
  await text('status');
  disk.write('idle', 'outside');
  await text('replace_text', replace());
  disk.write('b', 'again');
  expect((await text('changes')).split('\n').slice(0, -1).sort()).toEqual([
    'modified a (ours)',
    'modified b (external)',
    'modified idle (external)',
    'modified other (external)',
  ]);
  expect(await text('status')).toMatch(/operations: 1; .* announced 2 files, and 2 were found so/);
});

test('edits from two processes at once all count', async () => {
  const disk = folder({ a: '|' });
  const servers = await Promise.all([1, 2].map(() => connect('2025', ['--root', disk.root])));
  await Promise.all(
    servers.flatMap(({ call }) =>
      Array.from({ length: 15 }, () => call('replace_text', { path: 'a', pattern: '|', replacement: 'x|' })),
    ),
  );
  expect(readFileSync(disk.at('a'), 'utf8')).toBe(`${'x'.repeat(15 * 2)}|`);
});

test('git is left alone, also by --git-commits, and a worktree is edited alone', async () => {
  const box = sandbox(
    { a: 'old', staged: '', '.gitignore': 'secret\nwork', '.gitattributes': 'vault filter=crypt' },
    { gitCommits: true },
  );
  for (const command of ['init', 'add .', 'commit -m first', 'worktree add work']) box.git(...command.split(' '));
  box.write('staged', 'staged');
  box.git('add', 'staged');
  const state = () => [box.git('rev-parse', 'HEAD'), box.git('ls-files', '--stage')];
  const before = state();
  await box.data('replace_text', replace());
  for (const path of ['secret', 'vault']) await box.data('write_file', { path, content: 'hunter2' });
  const branch = box.git('branch', '--list', 'freshet/*').trim();
  expect(box.git('diff', '--name-only', 'HEAD', branch)).toBe('a\n');
  await box.data('write_file', { path: 'work/a', content: 'inner' });
  expect([readFileSync(box.at('a'), 'utf8'), readFileSync(box.at('work/a'), 'utf8')]).toEqual(['new', 'inner']);
  for (let left = 4; left > 0; left--) await box.data('undo');
  expect([state(), box.git('status', '--short')]).toEqual([before, 'M  staged\n']);
});
