import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { linkSync, utimesSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BIN, connect } from './support/built.ts';
import { folder, sandbox } from './support/sandbox.ts';

const SOON = { timeout: 10_000 };
const found = (box, pattern) => box.paths('search_text', { pattern });

async function indexed(files) {
  const box = sandbox(files);
  box.workspace.start();
  await found(box, 'anything');
  const index = box.workspace.textIndexOf(box.workspace.roots[0].tree);
  await expect.poll(() => index.status.files, SOON).toBe(Object.keys(files).length);
  return { ...box, cursor: (await box.data('changes')).cursor };
}

/** Maps a file in another process. Returns the function that writes at its start. */
function mapped(path) {
  const code = `import mmap, sys
file = open(sys.argv[1], 'r+b')
map = mmap.mmap(file.fileno(), 0)
for line in sys.stdin:
    map[:len(line)] = line.encode()
    print(flush=True)`;
  const child = spawn('python3', ['-c', code, path]);
  onTestFinished(() => child.kill());
  return async (text) => {
    child.stdin.write(`${text}\n`);
    await once(child.stdout, 'data');
  };
}

test('writes through a memory map are found, also those that move no time', async () => {
  const box = await indexed({ a: 'x'.repeat(40), b: 'other' });
  const write = mapped(box.at('a'));
  for (const word of ['aardvark', 'buffalo', 'cheetah']) {
    await write(word);
    await expect.poll(() => found(box, word), SOON).toEqual(['a']);
    await sleep(400);
  }
  expect(await box.changes(box.cursor)).toEqual(['modified a']);
  expect(await box.text('status')).toContain('memory map');
}, 40_000);

test('a new file that is mapped and written again before any sweep is found', async () => {
  const box = await indexed({ b: 'other' });
  await sleep(100);
  box.write('a', 'x'.repeat(40));
  const write = mapped(box.at('a'));
  await write('aardvark');
  // The last event comes after the page was dirtied.
  utimesSync(box.at('a'), new Date(), new Date());
  const { cursor } = await box.data('changes');
  await write('buffalo');
  await expect.poll(() => box.changes(cursor), SOON).toEqual(['modified a']);
});

test('a write through a newer hard link is found, with no call in between', async () => {
  const box = await indexed({ a: 'old text', b: 'other' });
  linkSync(box.at('a'), box.at('../twin'));
  writeFileSync(box.at('../twin'), 'aardvark!');
  const { changes } = box.workspace;
  await expect.poll(() => changes.since(changes.parseCursor(box.cursor)).changes.length, SOON).toBe(1);
  expect([await found(box, 'aardvark'), await box.find('size:9')]).toEqual([['a'], ['a']]);
});

test.each([
  ['search_text', { pattern: 'aardvark' }],
  ['search_files', { query: 'size:9' }],
  ['changes', {}],
])('sweeps stop in a long pause, and %s waits for one after it', async (tool, args) => {
  const box = await indexed({ a: 'old text' });
  await box.find('size:8');
  const now = performance.now.bind(performance);
  let skipped = 600_000;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + skipped);
  onTestFinished(() => clock.mockRestore());
  await sleep(2000);
  linkSync(box.at('a'), box.at('../twin'));
  writeFileSync(box.at('../twin'), 'aardvark!');
  const { end } = box.workspace.changes;
  await sleep(1500);
  expect(box.workspace.changes.end).toBe(end);
  skipped *= 2;
  expect(await box.paths(tool, args)).toEqual(['a']);
});

test('a sweep does not report again what events have', async () => {
  const box = await indexed({ a: 'old', b: 'old' });
  box.write('a', 'new');
  box.write('new/deep/c', 'new');
  await box.data('replace_text', { path: 'b', pattern: 'old', replacement: 'new' });
  const { cursor } = await box.data('changes');
  await sleep(2500);
  expect(await box.changes(cursor)).toEqual([]);
});

test('a mount and an unmount are seen by the next call', async (context) => {
  const canMount = spawnSync('unshare', ['-m', 'true']).status === 0;
  if (!canMount && !process.env.CI) context.skip('this user cannot make a mount namespace');
  const disk = folder({ 'sub/a': 'aardvark', file: 'aardvark' });
  const other = folder({ a: 'buffalo', file: 'buffalo' });
  const launch = { command: 'unshare', args: ['-m', process.execPath, BIN, 'server', '--root', disk.root] };
  const { text, pid } = await connect('2025', [], { launch });
  const inside = (script) =>
    execFileSync('nsenter', ['-m', '-t', `${pid}`, 'sh', '-ec', script, 'sh', disk.root, other.root]);
  const holders = async (pattern) =>
    (await text('search_text', { pattern, output: 'files' })).split('\n').filter((line) => !line.startsWith('['));
  expect(await holders('aardvark')).toEqual(['file', 'sub/a']);
  await sleep(500);
  for (const [script, expected] of [
    ['mount --bind "$2" "$1/sub"', ['sub/a', 'sub/file']],
    ['echo buffalo > "$1/sub/new"', ['sub/a', 'sub/file', 'sub/new']],
    ['umount "$1/sub"', []],
    ['mount --bind "$2/file" "$1/file"', ['file']],
    ['umount "$1/file"; mount -t tmpfs none "$1/sub"; echo buffalo > "$1/sub/one"', ['sub/one']],
    ['umount "$1/sub"; mount -t tmpfs none "$1/sub"; echo buffalo > "$1/sub/two"', ['sub/two']],
    ['umount "$1/sub"; mount --bind "$2" "$1"', ['a', 'file', 'new']],
    ['umount "$1"', []],
  ]) {
    inside(script);
    expect(await holders('buffalo'), script).toEqual(expected);
  }
});
