import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { folder, sandbox, toolsOn } from './support/sandbox.ts';

function gitLists(box) {
  const paths = box.git('ls-files', '-zco', '--exclude-standard').split('\0');
  return paths.filter((path) => path !== '' && existsSync(box.at(path))).sort();
}

describe.each(['events', 'poll'])('with --watch %s', (watch) => {
  test('the searched set is what git lists, through every kind of change to the rules', async () => {
    const box = sandbox(
      ['a/deps/x', 'a/b/deps/y', 'a/x.log', 'a/keep.log', 'top.log', 'out/gen/1', 'out/gen/2', 'node_modules/m'],
      { watch },
    );
    box.write('a/.gitignore', '/deps/\n*.log\n!keep.log\n');
    expect(await box.find('file:')).toEqual(expect.arrayContaining(['a/x.log', 'a/deps/x']));
    const steps = [
      () => box.git('init'),
      () => box.write('a/.gitignore', '\ufeffdeps/\r\n*.tmp \r\n'),
      () => box.write('.gitignore', 'out\n'),
      () => box.git('add', '-f', 'out/gen/1'),
      () => box.write('out/gen/3'),
      () => box.git('rm', '--cached', 'out/gen/1'),
      () => box.write('.git/info/exclude', 'top.*\n'),
      () => box.git('config', 'core.excludesFile', box.at('../mine')),
      () => box.write('../mine', 'keep.log\n'),
      () => box.remove('a/.gitignore'),
      () => box.write('a/deps/z'),
    ];
    for (const step of steps) {
      step();
      expect(await box.find('file:'), `${step}`).toEqual(gitLists(box));
    }
    box.remove('.git');
    expect(await box.find('file: !.git')).toHaveLength(9);
  });
});

test('ignored folders are neither crawled nor watched until asked for', async () => {
  const box = sandbox({ '.gitignore': 'deps/\n*.log', 'deps/a/b/x': '', 'deps/c/x': '', 'x.log': '' });
  box.git('init');
  const watched = async () => (await box.data('status')).indexes[0].watch.watched_folders;
  expect(await box.text('search_files', { query: 'x' })).toMatch(
    /Ignored, but matching: x.log.*\n.*passed over: deps\//,
  );
  expect(await watched()).toBe(1);
  expect(await box.find('x', { scope: 'path:deps/a' })).toEqual(['deps/a/b/x']);
  expect(await watched()).toBe(4);
  box.write('deps/a/b/x2');
  expect(await box.find('x* !.git/', { include_ignored: true })).toEqual([
    'deps/a/b/x',
    'deps/a/b/x2',
    'deps/c/x',
    'x.log',
  ]);
  expect(await box.find('x')).toEqual([]);
});

test('a folder that becomes ignored loses its watches, and is not called empty or deleted', async () => {
  const box = sandbox(['deps/a/x', 'logs/x.log']);
  box.git('init');
  await box.find('');
  box.write('.gitignore', 'deps\n*.log');
  expect(await box.find('empty:')).toEqual([]);
  expect((await box.data('status')).indexes[0].watch.watched_folders).toBe(2);
  expect(await box.changes()).toEqual(['created .gitignore']);
});

test('a root inside a work tree follows the rules above it, unless they hide all of it', async () => {
  const repository = folder({ '.gitignore': '*.log\nout/', 'pkg/a.log': '', 'pkg/a.ts': '', 'out/b.log': '' });
  repository.git('init');
  const inner = toolsOn([repository.at('pkg')]);
  expect(await inner.find('')).toEqual(['a.ts']);
  expect(await toolsOn([repository.at('out')]).find('')).toEqual(['b.log']);
  repository.write('.gitignore', '*.ts');
  expect(await inner.find('')).toEqual(['a.log']);
});

test('a nested repository has its own rules, and a nested worktree is a root of its own', async () => {
  const box = sandbox({ '.gitignore': '*.log', 'x.ts': '' });
  box.git('init');
  box.git('add', '.');
  box.git('commit', '-m', 'first');
  await box.find('');
  box.git('worktree', 'add', 'trees/one');
  box.git('init', 'nested');
  box.write('nested/x.log');
  expect(await box.find('x.')).toEqual(['nested/x.log', 'x.ts']);
  expect(await box.find('x.', { root: 'trees/one' })).toEqual(['trees/one/x.ts']);
  box.write('trees/one/x.js');
  expect(await box.find('x.', { scope: 'path:trees/one' })).toEqual(['trees/one/x.js', 'trees/one/x.ts']);
  expect(await box.changes()).not.toContain('created trees/one/x.js');
  expect(await box.text('search_files', { query: 'x.js' })).toContain('worktrees were passed over: trees/one');
  expect(await box.text('changes', { root: 'trees/one' })).toMatch(/not yet watched.*\ncreated trees\/one\/x.js/);
});

test("no program that a repository's config names is run", async () => {
  const box = sandbox({ '.gitignore': '*.log', 'a.log': '' });
  box.git('init');
  box.git('add', '-f', '.');
  box.git('config', 'core.fsmonitor', `touch ${box.at('ran')}; false`);
  expect(await box.find('')).toEqual(['.gitignore', 'a.log']);
  expect(existsSync(box.at('ran'))).toBe(false);
  box.git('status');
  expect(existsSync(box.at('ran'))).toBe(true);
});

test('random ignore files hide what git hides', async () => {
  const names = ['a', 'b', 'ab', 'a.b', 'b a', '[a]', '-'];
  const files = names.flatMap((name) => [`d/${name}`, `a/${name}/${name}`, `a/${name}/d/ab`, `b/b/${name}`]);
  const box = sandbox(files);
  box.git('init');
  const piece = fc.constantFrom(
    ...'a b d . / / * * ? ** [ab] [!a] [a-c] [[:punct:]] [ ] \\ \\[ - #'.split(' '),
    ' ',
    '\\ ',
  );
  const line = fc.tuple(fc.constantFrom('', '', '!'), fc.array(piece, { minLength: 1, maxLength: 5 }));
  const file = fc.array(line, { maxLength: 4 }).map((lines) => lines.map((parts) => parts.flat().join('')).join('\n'));
  const agrees = async (top, inner) => {
    // Git lets stars after a plain start cross folders (`a**/b`), against its own manual.
    fc.pre(!/[^/*\n]\*\*/.test(`${top}\n${inner}`));
    box.write('.gitignore', top);
    box.write('a/.gitignore', inner);
    expect(await box.find('file:')).toEqual(gitLists(box));
  };
  await fc.assert(fc.asyncProperty(file, file, agrees), { numRuns: 300 });
});

test.each(['events', 'poll'])(
  'changes judges files by the rules that came with them, with --watch %s',
  async (watch) => {
    const box = sandbox({ '.gitignore': '*.gen\nlib/' }, { watch });
    box.git('init');
    await box.changes();
    const { cursor } = await box.data('changes');
    for (const path of ['new.gen', 'x.o', 'lib/code.ts']) box.write(path);
    box.write('.gitignore', '*.o\nlib/');
    box.git('add', '-f', 'lib');
    expect(await box.changes(cursor)).toEqual([
      'created lib',
      'created lib/code.ts',
      'created new.gen',
      'modified .gitignore',
    ]);
  },
);

test('an absurd line in .gitignore costs only itself', async () => {
  const box = sandbox({ '.gitignore': `${'x'.repeat(70_000)}\n*.o`, 'a.o': '', 'a.c': '' });
  box.git('init');
  expect(await box.find('a.')).toEqual(['a.c']);
});
