/** Faults that cannot be brought about on a real disk at will are injected into `fs`. */
import { describe, expect, test, vi } from 'vitest';
import { parseMounts } from '../src/tree/mounts.ts';
import { sandbox } from './support/sandbox.ts';

const faults = vi.hoisted(() => ({ watch: undefined, list: undefined, stat: undefined, mounts: '' }));

vi.mock('node:fs', async (original) => {
  const fs = await original();
  const MOUNTINFO = -1;
  return {
    ...fs,
    watch: (path, ...rest) =>
      faults.watch?.(path, (listener = rest[1]) => fs.watch(path, rest[0], listener)) ?? fs.watch(path, ...rest),
    lstatSync: (path, options) =>
      Object.assign(fs.lstatSync(path, options) ?? 'missing', faults.stat?.(path)).valueOf(),
    openSync: (path, ...rest) => (path === '/proc/self/mountinfo' ? MOUNTINFO : fs.openSync(path, ...rest)),
    readSync: (descriptor, ...rest) =>
      descriptor === MOUNTINFO
        ? Buffer.from(faults.mounts).copy(rest[0], rest[1], rest[3])
        : fs.readSync(descriptor, ...rest),
  };
});
vi.mock('node:fs/promises', async (original) => {
  const fs = await original();
  return { ...fs, readdir: async (path, options) => (await faults.list?.(path)) ?? fs.readdir(path, options) };
});

function inject(kind, fault, { onTestFinished }) {
  const before = faults[kind];
  faults[kind] = fault;
  onTestFinished(() => {
    faults[kind] = before;
  });
}

const watchOf = async (box) => (await box.data('status')).indexes[0].watch;

test('when watches run out, the rest is polled', async (context) => {
  const refuse = (path) => {
    if (path.endsWith('/late')) throw Object.assign(new Error('no space'), { code: 'ENOSPC' });
  };
  inject('watch', refuse, context);
  const box = sandbox(['early/a', 'late/a']);
  await box.find('');
  box.write('late/b');
  box.write('late/a', 'grown');
  expect(await box.find('late/')).toEqual(['late/a', 'late/b']);
  expect(await box.find('size:5')).toEqual(['late/a']);
  expect(await box.changes()).toContain('modified late/a');
  expect(await watchOf(box)).toMatchObject({ strategy: 'mixed', polled_folders: 1 });
  expect(await box.text('status')).toContain('out of watches');
});

test('a watch that dies is restarted, and nothing is lost meanwhile', async (context) => {
  const watchers = new Map();
  inject('watch', (path, watch) => watchers.set(path, watch()).get(path), context);
  const box = sandbox(['d/a']);
  await box.find('');
  watchers.get(box.at('d')).close();
  box.write('d/b');
  watchers.get(box.at('d')).emit('error', new Error('gone'));
  expect(await box.find('d/')).toEqual(['d/a', 'd/b']);
  box.write('d/c');
  expect(await box.find('d/')).toEqual(['d/a', 'd/b', 'd/c']);
  expect(await watchOf(box)).toMatchObject({ strategy: 'events', restarts: 1 });
});

test('a network mount is polled from the start', async (context) => {
  const box = sandbox(['local/a', 'net/a']);
  inject('mounts', `40 1 0:50 / ${box.at('net')} rw - nfs4 server:/ rw\n`, context);
  inject('watch', (path, watch) => (path.includes('/net') ? watch(() => {}) : undefined), context);
  const { remoteMountOf } = await import('../src/tree/mounts.ts');
  await expect.poll(() => remoteMountOf(box.at('net')), { timeout: 3000 }).toBeDefined();
  await box.find('');
  box.write('net/b');
  expect(await box.find('net/')).toEqual(['net/a', 'net/b']);
  expect(await box.text('status')).toContain('is a nfs4 mount');
});

test('a source that is silent for no known reason is found out by the audit', async (context) => {
  inject('watch', (path, watch) => (path.includes('/project') ? watch(() => {}) : undefined), context);
  const box = sandbox(['a']);
  await box.find('');
  box.write('b');
  const { tree } = box.workspace.roots[0];
  await expect.poll(() => tree.watchStatus.strategy, { timeout: 10_000 }).toBe('poll');
  box.write('c');
  expect(await box.find('')).toEqual(['a', 'b', 'c']);
});

test('where events never come, the self-test chooses polling', async (context) => {
  inject('watch', (_path, watch) => watch(() => {}), context);
  vi.resetModules();
  const box = (await import('./support/sandbox.ts')).sandbox(['a']);
  await box.find('');
  box.write('b');
  expect(await box.find('')).toEqual(['a', 'b']);
  expect(await watchOf(box)).toMatchObject({ strategy: 'poll', polling_because: ['events failed the self-test'] });
});

test('a listing that never returns gives a partial answer that names the folder', async (context) => {
  let release = () => {};
  const hang = new Promise((resolve) => {
    release = resolve;
  });
  inject('list', (path) => (path.endsWith('/stuck') ? hang : undefined), context);
  const box = sandbox(['stuck/a', 'fine/b']);
  const partial = {
    results: [{ path: 'fine/b' }],
    complete: false,
    notes: [expect.stringMatching(/stuck: the listing did not return/)],
  };
  expect(await box.data('search_files', { query: 'file:' })).toMatchObject(partial);
  expect(await box.data('search_files', { query: 'file:' })).toMatchObject(partial);
  release();
  await expect.poll(() => box.find('file:')).toEqual(['fine/b', 'stuck/a']);
});

test('a timestamp out of range costs only its own field', async (context) => {
  inject('stat', (path) => (path.endsWith('odd.x') ? { mtimeMs: 9e18 } : undefined), context);
  const { results } = await sandbox(['odd.x', 'plain.x']).data('search_files', { query: '.x', include_metadata: true });
  expect(results).toMatchObject([{ date_modified: null, size: 0 }, { date_modified: expect.any(String) }]);
});

describe('the mount table', () => {
  test('keeps local mounts only where they lie inside special ones', () => {
    const lines = [
      '1 0 0:1 / / rw - ext4 a rw',
      '2 1 0:2 / /my\\040nas rw shared:1 - fuse.sshfs a rw',
      '3 1 0:3 / /dev rw - devtmpfs a rw',
      '4 3 0:4 / /dev/shm rw - tmpfs a rw',
    ];
    expect(parseMounts(lines.join('\n')).map(({ path, nature }) => `${path} ${nature}`)).toEqual([
      '/dev/shm local',
      '/my nas remote',
      '/dev virtual',
    ]);
  });
});
