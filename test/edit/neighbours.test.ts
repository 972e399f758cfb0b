/** Edits beside other programs, other clients and other processes. */
import { execFileSync, spawn } from 'node:child_process';
import {
  appendFileSync,
  chownSync,
  closeSync,
  linkSync,
  openSync,
  readFileSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { contest } from '../neighbour/contest.ts';
import { BIN, connect, failing } from '../support/built.ts';
import { testWith } from '../support/projects.ts';
import { folder, sandbox } from '../support/sandbox.ts';

const onLinux = test.skipIf(process.platform !== 'linux');
const replace = (more) => ({ pattern: 'old', replacement: 'new', ...more });
const serve = (disk, env) => connect('2025', ['--root', disk.root], { env });
const read = (disk, path) => readFileSync(disk.at(path), 'utf8');

onLinux(
  'no save of a hostile neighbour is lost',
  async () => {
    const { lost, litter, faults, edits, kills } = await contest(5000, Number(process.env.SEED ?? 1));
    expect({ lost, litter, faults }).toEqual({ lost: [], litter: [], faults: [] });
    expect(Math.min(edits / 20, kills)).toBeGreaterThanOrEqual(1);
  },
  240_000,
);

onLinux.each([false, true])(
  'no appended line is lost while a file is edited again and again (second link: %s)',
  async (isLinked) => {
    const disk = folder({ log: 'a\n' });
    if (isLinked) linkSync(disk.at('log'), disk.at('../twin'));
    const { call } = await serve(disk);
    const script = `let n = 0; setInterval(() => { require('fs').appendFileSync(process.argv[1], n++ + '\\n'); if (n === 200) process.exit(); }, 20)`;
    const appender = spawn(process.execPath, ['-e', script, disk.at('log')]);
    let edits = 0;
    while (appender.exitCode === null) {
      const replacement = 'a'.repeat(1 + ((edits + 1) % 5));
      edits += Number(!(await call('replace_text', { path: 'log', pattern: 'a+', replacement, regex: true })).isError);
    }
    expect(
      read(disk, 'log')
        .match(/\d+/g)
        .map(Number)
        .sort((a, b) => a - b),
    ).toEqual([...Array(200).keys()]);
    expect(edits).toBeGreaterThan(0);
  },
);

onLinux('a save between the comparison and the swap is put back, and the reply says so', async () => {
  const disk = folder({ a: 'old', b: 'old' });
  const { text } = await serve(disk, failing({ at: 2, only: 'swap', how: 'write', path: disk.at('b') }));
  expect(await text('replace_text', replace({ files: '*' }))).toMatch(/saved .*b just as it was replaced.* put back/);
  expect([read(disk, 'a'), read(disk, 'b')]).toEqual(['new', 'outside']);
});

onLinux('a file that a program keeps open for writing is not replaced under it', async () => {
  const box = sandbox({ log: 'old\n' });
  const descriptor = openSync(box.at('log'), 'a');
  expect(await box.text('replace_text', replace({ path: 'log' }))).toContain('open for writing');
  writeSync(descriptor, 'more\n');
  closeSync(descriptor);
  await box.data('replace_text', replace({ path: 'log' }));
  expect(read(box, 'log')).toBe('new\nmore\n');
});

onLinux('what reaches a displaced file late is still kept', async () => {
  const box = sandbox({ log: 'old\n' });
  const descriptor = openSync(box.at('log'), 'r');
  await box.data('replace_text', replace({ path: 'log' }));
  appendFileSync(`/proc/self/fd/${descriptor}`, 'late\n');
  closeSync(descriptor);
  await vi.waitFor(() => expect(read(box, 'log')).toBe('new\nlate\n'), 10_000);
  expect(await box.text('search_files', { query: 'log' })).toContain('Another program appended');
});

testWith(['setfacl', 'setfattr'])(
  'an ACL, attributes, the owner and a second link outlast edits, moves and undos',
  async () => {
    const box = sandbox({ acl: 'old', plain: 'old', 'd/linked': 'old' });
    const run = (...words) => execFileSync(words[0], words.slice(1), { cwd: box.root, encoding: 'utf8' });
    run('setfacl', '-m', 'u:1234:rw', 'acl', 'd');
    run('setfacl', '-d', '-m', 'u:4321:rw', '.');
    run('setfattr', '-n', 'user.note', '-v', 'kept', 'acl', 'd/linked');
    if (process.getuid() === 0) chownSync(box.at('d/linked'), 1234, 1234);
    linkSync(box.at('d/linked'), box.at('../twin'));
    const facts = (...paths) =>
      paths.map((path) => {
        const { uid, mode, nlink } = statSync(box.at(path));
        return [uid, mode, nlink, run('getfattr', '-d', '-m', '-', path).replace(/^# file.*/, '')];
      });
    const before = facts('acl', 'plain', 'd', 'd/linked');
    const { ino } = statSync(box.at('d'));
    await box.data('replace_text', replace({ files: '*' }));
    await box.data('move_file', { from: 'd', to: 'e/f' });
    await box.data('move_file', { from: 'e/f/linked', to: 'linked' });
    expect([facts('acl', 'plain', 'e/f', 'linked'), statSync(box.at('e/f')).ino]).toEqual([before, ino]);
    for (let left = 3; left > 0; left--) await box.data('undo');
    expect([facts('acl', 'plain', 'd', 'd/linked'), read(box, 'acl')]).toEqual([before, 'old']);
  },
);

test.each(['the same', 'another'])('a search in %s process sees all of an edit or none', async (which) => {
  const disk = folder(Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`f${at}`, 'old'])));
  const editor = await serve(disk);
  const reader = which === 'another' ? await serve(disk) : editor;
  const counts = new Set();
  let isEditing = true;
  const searches = [1, 2].map(async () => {
    while (isEditing)
      counts.add((await reader.text('search_text', { pattern: 'old', output: 'count' })).split('\n')[0]);
  });
  for (let round = 0; round < 5; round++) {
    await editor.text('replace_text', replace({ files: '*' }));
    await editor.text('undo');
  }
  isEditing = false;
  await Promise.all(searches);
  expect([...counts].sort()).toEqual(['150 matching lines in 150 files; most are in:', '[No matches]']);
});

test('a bare undo takes back the edit of its own client, and another only once that has gone', async () => {
  const disk = folder({ a: 'old', b: 'old' });
  const [first, second] = await Promise.all([serve(disk), serve(disk)]);
  await first.text('replace_text', replace({ path: 'a' }));
  await second.text('replace_text', replace({ path: 'b' }));
  await first.text('undo');
  expect([read(disk, 'a'), read(disk, 'b')]).toEqual(['old', 'new']);
  expect(await first.text('undo')).toContain('still connected');
  await second.client.close();
  await first.text('undo');
  expect(read(disk, 'b')).toBe('old');
});

test('an edit that waits for a language server holds up no other', async () => {
  const disk = folder({ 'a.rs': 'fn f() {}', b: 'old' });
  const command = [process.execPath, fileURLToPath(new URL('../support/slow-server.mjs', import.meta.url))];
  writeFileSync(
    join(process.env.FRESHET_HOME, 'settings.json'),
    JSON.stringify({ languageServers: { rust: { command } } }),
  );
  const [slow, other] = await Promise.all([serve(disk), serve(disk)]);
  slow.call('rename_symbol', { symbol: 'f', new_name: 'g', dry_run: true }).catch(() => {});
  await vi.waitFor(async () => expect(await slow.text('status')).toContain('ready'), 20_000);
  expect(await other.text('replace_text', replace({ path: 'b' }))).toContain('changed 1 file');
  expect(await slow.text('undo', { operation: 'none' })).toContain('no operation');
});

test('a full data folder fails one edit, and leaves no lock behind', async () => {
  const disk = folder({ a: 'old' });
  const [full, other] = await Promise.all([serve(disk, failing({ at: 2, only: 'locks', how: 'full' })), serve(disk)]);
  expect(await full.text('replace_text', replace({ path: 'a' }))).toContain('cannot write to its data folder: ENOSPC');
  expect(await other.text('replace_text', replace({ path: 'a' }))).toContain('changed 1 file');
});

onLinux('a wait for the lock ends, and names the holder', async () => {
  const disk = folder({ a: 'old', b: 'old' });
  const [stuck, other] = await Promise.all([serve(disk, failing({ at: 1, only: 'swap', how: 'stop' })), serve(disk)]);
  onTestFinished(() => process.kill(stuck.pid, 'SIGCONT'));
  const held = stuck.text('replace_text', replace({ path: 'a' }), { timeout: 100_000 });
  await vi.waitFor(() => expect(readFileSync(`/proc/${stuck.pid}/stat`, 'utf8')).toContain(') T '), 20_000);
  expect(await other.text('replace_text', replace({ path: 'b' }))).toContain(
    `"replace_text a" of process ${stuck.pid}`,
  );
  process.kill(stuck.pid, 'SIGCONT');
  expect(await held).toContain('changed 1 file');
});

onLinux('a call that has waited for a writer which then dies does not see half of its edit', async () => {
  const disk = folder({ a: 'old', b: 'old' });
  const [stuck, other] = await Promise.all([serve(disk, failing({ at: 2, only: 'swap', how: 'stop' })), serve(disk)]);
  stuck.text('replace_text', replace({ files: '*' })).catch(() => {});
  await vi.waitFor(() => expect(read(disk, 'a')).toBe('new'), 20_000);
  const search = other.text('search_text', { pattern: 'old', output: 'files' });
  await other.client.ping();
  process.kill(stuck.pid, 'SIGKILL');
  expect(await search).toMatch(/cut short by a crash.*\na\nb$/);
});

onLinux('an edit of more files than may be open at once is entered in the journal', () => {
  const disk = folder(Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`f${at}`, 'old'])));
  const call = (...args) =>
    execFileSync(
      'sh',
      ['-c', 'ulimit -n 512; exec "$@"', 'sh', process.execPath, BIN, 'call', ...args, '--root', disk.root],
      { encoding: 'utf8' },
    );
  expect(call('replace_text', JSON.stringify(replace({ files: '*' })))).toMatch(/^f0\n.*changed 600 files/s);
  expect(call('undo')).toMatch(/^f0\n.*Undid operation/s);
});
