import { chmodSync, chownSync, linkSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { connect, failing } from '../support/built.ts';
import { echo, project } from '../support/config.ts';
import { contentsOf, folder, sandbox, toolsOn } from '../support/sandbox.ts';

const replace = (more) => ({ pattern: 'old', replacement: 'new', files: '*', ...more });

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

test.each([0, 1, 2].map((step) => step + 3 * Number(process.env.SEED ?? 1)))(
  'random transactions (%i) do what their steps do one by one, and can be undone and redone',
  async (seed) => {
    const files = { a: 'one', 'd/b': 'two\r\n', 'd/h/i': 'three' };
    const [box, oracle] = [sandbox(files), sandbox(files)];
    const path = fc.constantFrom('a', 'c', 'd', 'd/b', 'd/h', 'e', 'e/b', 'e/f/g');
    const step = fc.oneof(
      fc
        .record({ path, content: fc.stringMatching(/^[a-c]{1,3}$/), overwrite: fc.constant(true) })
        .map((args) => ['write_file', args]),
      { weight: 3, arbitrary: fc.record({ from: path, to: path }).map((args) => ['move_file', args]) },
      fc
        .constantFrom('*', '/d/', 'wfn:b|wfn:g', 'content:b', 'size:<4')
        .map((files) => ['replace_text', { pattern: '^.', replacement: 'b$&', regex: true, files }]),
    );
    const filesOf = ({ root }) => Object.entries(contentsOf(root)).filter(([, bytes]) => bytes);
    const states = [];
    for (const steps of fc.sample(fc.array(step, { minLength: 4, maxLength: 10 }), { numRuns: 25, seed })) {
      const edits = [];
      for (const [tool, args] of steps)
        if (!(await oracle.call(tool, args)).isError) edits.push({ tool, arguments: args });
      if (edits.length === 0) continue;
      const before = contentsOf(box.root);
      const { operation } = await box.data('apply_edits', { edits });
      expect(filesOf(box), JSON.stringify(edits)).toEqual(filesOf(oracle));
      if (!operation) continue;
      const after = contentsOf(box.root);
      const undone = await box.data('undo');
      expect(contentsOf(box.root), JSON.stringify(edits)).toEqual(before);
      await box.data('undo', { operation: undone.operation });
      expect(contentsOf(box.root), JSON.stringify(edits)).toEqual(after);
      states.push(before);
    }
    expect(states.length).toBeGreaterThan(10);
    await box.toolbox.close();
    for (const state of states.reverse()) {
      await toolsOn([box.root]).data('undo');
      expect(contentsOf(box.root)).toEqual(state);
    }
    expect(await toolsOn([box.root]).text('undo')).toBe('There is nothing to undo.');
  },
);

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

test('a folder move is undone even if the old folder is there again, and a file may become a folder', async () => {
  const box = sandbox({ 'd/a': 'a', f: 'f' });
  await box.data('move_file', { from: 'd', to: 'e' });
  box.write('d/log', 'log');
  await box.data('undo');
  const before = contentsOf(box.root);
  expect(Object.keys(before)).toEqual(['d/a', 'd/log', 'f']);
  const edits = [
    ['f', 't'],
    ['t', 'f/index'],
    ['d', 'e'],
    ['e/a', 'd'],
  ].map(([from, to]) => ({ tool: 'move_file', arguments: { from, to } }));
  await box.data('apply_edits', { edits });
  expect(Object.keys(contentsOf(box.root))).toEqual(['d', 'e/log', 'f/index']);
  await box.data('undo');
  expect(contentsOf(box.root)).toEqual(before);
});

test('two links to one file are replaced together', async () => {
  const box = sandbox({ a: 'old' });
  linkSync(box.at('a'), box.at('b'));
  await box.data('replace_text', replace());
  expect(readFileSync(box.at('b'), 'utf8')).toBe('new');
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
  await box.data('write_file', { path: 'work/a', content: 'inner', overwrite: true });
  expect([readFileSync(box.at('a'), 'utf8'), readFileSync(box.at('work/a'), 'utf8')]).toEqual(['new', 'inner']);
  for (let left = 4; left > 0; left--) await box.data('undo');
  expect([state(), box.git('status', '--short')]).toEqual([before, 'M  staged\n']);
});
