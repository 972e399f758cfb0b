import { chmodSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test } from 'vitest';
import { CLIENTS, connect, freshet, PROJECT, rawServer } from './support/built.ts';
import { folder } from './support/sandbox.ts';

const CATASTROPHIC = { query: 'regex:^(a+)+$' };
const TRAP = `${'a'.repeat(60)}!`;

describe.each(CLIENTS)('a %s client', (kind) => {
  test('lists the tools, and gets fresh answers and clear errors', async () => {
    const disk = folder(['src/a.ts']);
    const { client, call, text, stderr } = await connect(kind, ['--root', disk.root]);
    if (kind !== 'v1') expect(client.getNegotiatedProtocolVersion().slice(0, 4)).toBe(kind);
    const { tools } = await client.listTools();
    expect(tools.find((tool) => tool.name === 'search_files')).toMatchObject({
      annotations: { readOnlyHint: true },
      inputSchema: { required: ['query'] },
    });
    expect(JSON.stringify(tools).length).toBeLessThan(18_000);
    expect(await text('search_files', { query: '*.ts' })).toBe('src/a.ts');
    disk.write('b.ts');
    const answers = await Promise.all(Array.from({ length: 50 }, () => text('search_files', { query: '*.ts' })));
    expect(new Set(answers)).toEqual(new Set(['b.ts\nsrc/a.ts']));
    expect(await call('search_files', { query: 'a |' })).toMatchObject({ isError: true });
    expect(stderr()).toBe('');
  });

  test('is answered while a catastrophic pattern runs, which reports progress and is stopped', async () => {
    const { call, text } = await connect(kind, ['--root', folder([TRAP, 'b']).root]);
    const events = [];
    const slow = call('search_files', CATASTROPHIC, { onprogress: () => events.push('progress') });
    void slow.then(() => events.push('stopped'));
    expect(await text('search_files', { query: 'regex:^b' })).toBe('b');
    expect(events).not.toContain('stopped');
    expect(await slow).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('took too long') }] });
    expect(events).toContain('progress');
  });

  test('lends its roots to a server that was started in the home folder', async () => {
    const [home, project] = [folder(['private']), folder(['mine'])];
    const listRoots = () => ({ roots: [{ uri: pathToFileURL(project.root).href }] });
    const { text } = await connect(kind, [], {
      cwd: home.root,
      env: { HOME: home.root },
      capabilities: { roots: {} },
      prepare: (client) => client.setRequestHandler(kind === 'v1' ? ListRootsRequestSchema : 'roots/list', listRoots),
    });
    expect(await text('search_files', { query: '' })).toBe('mine');
    expect(await text('status')).toContain(`root ${project.root} (not trusted)`);
  });
});

test('in the home folder, with no root, nothing is crawled unasked', async () => {
  const home = folder(['private']);
  const { call, text } = await connect('2025', ['--json'], { cwd: home.root, env: { HOME: home.root } });
  expect(await text('search_files', { query: 'private' })).toMatch(/has no root.*--root DIR/);
  expect((await call('status')).structuredContent).toMatchObject({ roots: [], indexes: [] });
  expect(await text('search_files', { query: 'private', scope: 'path:~' })).toBe(home.at('private'));
});

test('events that overflow the queue while the process is stopped are all made up for', async () => {
  const disk = folder({ 'burst/': '', edited: 'one' });
  const { child, text } = rawServer(['server', '--root', disk.root]);
  await text('search_files', { query: 'size:3' });
  const count = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8')) + 2000;
  child.kill('SIGSTOP');
  for (let at = 0; at < count; at++) disk.write(`burst/f${at}`);
  disk.write('edited', 'three');
  child.kill('SIGCONT');
  expect(await text('search_files', { query: 'burst/', max_results: 0 })).toContain(`0 of ${count} shown`);
  expect(await text('search_files', { query: 'size:5' })).toBe('edited');
  expect(await text('changes', { offset: count })).toContain('modified edited');
  expect(await text('status')).toContain('1 rescan');
});

test('a forbidden folder is named, and the rest is searched', () => {
  const disk = folder(['open/a', 'locked/a']);
  // Nothing is forbidden to root, so then the test runs a copy of the package as nobody.
  for (const path of ['dist', 'package.json']) cpSync(PROJECT + path, disk.at(`../${path}`), { recursive: true });
  chmodSync(dirname(disk.root), 0o755);
  chmodSync(disk.at('locked'), 0);
  const user = { uid: process.getuid() || 65_534, env: { FRESHET_HOME: disk.at('../none') }, cwd: disk.root };
  const result = freshet(['search', 'exact:a'], { bin: disk.at('../dist/freshet.js'), ...user });
  chmodSync(disk.at('locked'), 0o755);
  expect(result).toMatchObject({
    stdout: 'open/a\n',
    stderr: expect.stringContaining('locked: permission denied'),
    status: 2,
  });
});

describe('shutdown', () => {
  test('at the end of input, accepted calls are still answered', async () => {
    const { child, text, exited } = rawServer([], { cwd: folder(['a']).root });
    const answer = text('search_files', { query: 'regex:a' });
    child.stdin.end();
    expect(await answer).toBe('a');
    expect(await exited).toEqual([0, null]);
  });

  test('after SIGTERM, new calls are refused and accepted ones end', async () => {
    const { child, text, exited } = rawServer(['server'], { cwd: folder([TRAP]).root });
    const accepted = text('search_files', CATASTROPHIC);
    await text('status');
    child.kill('SIGTERM');
    await expect.poll(() => text('status')).toContain('shutting down');
    expect(await accepted).toContain('took too long');
    expect(await exited).toEqual([0, null]);
  });
});

test('the log file of the settings rotates', async () => {
  const home = folder({
    'settings.json': '{"logging": {"level": "debug", "file": "logs/f.log", "maxFileKilobytes": 1, "keptFiles": 2}}',
  });
  const { text, client, stderr } = await connect('2025', ['--root', folder().root], {
    env: { FRESHET_HOME: home.root },
  });
  for (let round = 0; round < 150; round++) await text('status');
  await client.close();
  expect(readFileSync(home.at('logs/f.log.1'), 'utf8')).toContain('debug status took');
  expect([2, 3].map((age) => existsSync(home.at(`logs/f.log.${age}`)))).toEqual([true, false]);
  expect(stderr()).toBe('');
});
