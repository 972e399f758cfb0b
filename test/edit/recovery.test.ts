import {
  cpSync,
  existsSync,
  linkSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { versionOf } from '../../src/base/hash.ts';
import { failing, freshet, PROJECT } from '../support/built.ts';
import { contentsOf, folder, toolsOn } from '../support/sandbox.ts';

const replace = { pattern: 'old', replacement: 'new', files: '*' };
const call = (disk, tool, args, env) => freshet(['call', tool, JSON.stringify(args), '--root', disk.root], { env });
const texts = (disk) =>
  Object.fromEntries(Object.entries(contentsOf(disk.root)).map(([path, bytes]) => [path, `${bytes}`]));
const idIn = (text) => /undo with operation "(\w+)"/.exec(text)[1];

test.each(['kill', 'full'])(
  'a fault (%s) at each step of a write leaves all or nothing',
  async (how) => {
    const edits = [
      { tool: 'move_file', arguments: { from: 'c', to: 'd/c' } },
      { tool: 'move_file', arguments: { from: 'e', to: 'f' } },
      { tool: 'replace_text', arguments: { ...replace, replacement: 'n' } },
      { tool: 'write_file', arguments: { path: 'c', content: 'fresh' } },
    ];
    const after = { a: 'n a', b: 'n b', c: 'fresh', 'd/c': 'c', 'f/g': 'n g' };
    let outcomes = '';
    for (let at = 1; !outcomes.endsWith('......'); at++) {
      const disk = folder({ a: 'old a', b: 'old b', c: 'c', 'e/g': 'old g' });
      linkSync(disk.at('b'), disk.at('../twin'));
      const before = texts(disk);
      const { status } = call(disk, 'apply_edits', { edits }, failing({ at, how }));
      const tools = toolsOn([disk.root]);
      const reply = await tools.text('status');
      const isDone = texts(disk).a === after.a;
      expect(texts(disk), `step ${at}: ${reply}`).toEqual(isDone ? after : before);
      if (how === 'full' && !reply.includes('cut short')) expect(status === 0, `step ${at}`).toBe(isDone);
      if (isDone) await tools.data('undo');
      expect(texts(disk), `step ${at}`).toEqual(before);
      outcomes += status === 0 ? '.' : 'x';
    }
    expect(outcomes.split('x').length).toBeGreaterThan(25);
  },
  300_000,
);

test.skipIf(!existsSync('/dev/shm'))('a move to another file system that is killed at any swap loses no file', () => {
  for (let at = 1, status = null; status === null; at++) {
    const [disk, other] = [folder({ 'd/a': 'a', 'd/b': 'b' }), mkdtempSync('/dev/shm/freshet-')];
    onTestFinished(() => rmSync(other, { recursive: true }));
    const run = (tool, args, env) =>
      freshet(['call', tool, JSON.stringify(args), '--root', disk.root, '--root', other], { env });
    ({ status } = run('move_file', { from: 'd', to: join(other, 'd') }, failing({ at, only: 'swap', how: 'kill' })));
    const { stdout } = run(status === null ? 'status' : 'undo', {});
    expect([texts(disk), readdirSync(other), at > 4], stdout).toEqual([{ 'd/a': 'a', 'd/b': 'b' }, [], status === 0]);
  }
});

function killedMidway(isInGit) {
  const disk = folder(Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`f${at}`, 'old'])));
  for (const command of isInGit ? ['init', 'add .', 'commit -m first'] : []) disk.git(...command.split(' '));
  call(disk, 'replace_text', replace, failing({ at: 21, only: 'swap', how: 'kill' }));
  const written = () => Object.values(texts(disk)).filter((text) => text === 'new').length;
  expect(written()).toBe(20);
  return { ...disk, written, search: () => freshet(['search', 'f1', '--root', disk.root]).stderr };
}

test('a recovery is reported, also by a search, stays in status, and can be undone', () => {
  const disk = killedMidway(true);
  const notice = disk.search();
  expect([notice, disk.written(), disk.git('status', '--short')]).toEqual([
    expect.stringContaining('taken back the 20 of its 60 files'),
    0,
    '',
  ]);
  expect(disk.search()).toBe('');
  expect(call(disk, 'status', {}).stdout).toContain('taken back the 20');
  call(disk, 'undo', { operation: idIn(notice) });
  expect(disk.written()).toBe(20);
});

test.each([
  [
    'finished by hand and committed',
    60,
    (disk) => [
      Object.keys(texts(disk)).map((path) => texts(disk)[path] === 'old' && disk.write(path, 'new')),
      disk.git('commit', '-am', 'done'),
    ],
  ],
  ['committed as it is', 20, (disk) => [disk.git('add', '-A'), disk.git('commit', '-m', 'half')]],
  ['saved again with the same text', 20, (disk) => disk.write('f0', 'new')],
  ['built upon', 20, (disk) => disk.write('other', 'uses it')],
])('an edit that has been %s is left alone, until the user takes it back', (_what, written, accept) => {
  const disk = killedMidway(true);
  accept(disk);
  const state = disk.git('status', '--short');
  const notice = disk.search();
  expect([notice, disk.written(), disk.git('status', '--short')]).toEqual([
    expect.stringContaining('It was left so'),
    written,
    state,
  ]);
  call(disk, 'undo', { operation: idIn(notice) });
  expect(disk.written()).toBe(0);
});

test('a command in a part of the root only tells, and one in a folder above it recovers', () => {
  const disk = folder({ 'in/a': 'old', 'in/part/b': 'old', 'in/z': 'old' });
  const search = (root) => freshet(['search', 'b', '--root', disk.at(root)]).stderr;
  call({ root: disk.at('in') }, 'replace_text', replace, failing({ at: 3, only: 'swap', how: 'kill' }));
  expect([search('in/part'), texts(disk)['in/part/b']]).toEqual([
    expect.stringContaining(`may edit ${disk.at('in')} `),
    'new',
  ]);
  call(disk, 'undo', { operation: idIn(search('.')) });
  expect(Object.values(texts(disk))).toEqual(['new', 'new', 'old']);
});

test.each([
  ['a file put into a moved folder', (disk) => disk.write('e/mine', 'mine')],
  ['a line taken out of a file that was written in place', (disk) => disk.write('a', 'new\n')],
])('%s after the crash is left alone', (_what, work) => {
  const disk = folder({ a: 'old\nend\n', 'd/x': 'x', z: 'old' });
  linkSync(disk.at('a'), disk.at('../twin'));
  const edits = [
    { tool: 'move_file', arguments: { from: 'd', to: 'e' } },
    { tool: 'replace_text', arguments: replace },
  ];
  call(disk, 'apply_edits', { edits }, failing({ at: 2, only: 'swap', how: 'kill' }));
  work(disk);
  const state = texts(disk);
  expect([call(disk, 'status', {}).stdout, texts(disk)]).toEqual([expect.stringContaining('It was left so'), state]);
});

test('an unfinished edit can be finished, around what others have changed', () => {
  const disk = killedMidway(false);
  disk.write('f9', 'mine');
  const { stdout } = call(disk, 'undo', { operation: idIn(disk.search()), finish: true });
  expect([stdout, disk.written(), texts(disk).f9]).toEqual([expect.stringContaining('left alone: f9'), 59, 'mine']);
});

test('a server that may not write only tells, and a bare undo does not reach past a recovery', async () => {
  const disk = killedMidway(false);
  expect([
    await toolsOn([disk.root], { readOnly: true }).text('search_files', { query: 'f1' }),
    disk.written(),
  ]).toEqual([expect.stringContaining('was cut short'), 20]);
  expect([await toolsOn([disk.root]).text('undo'), disk.written()]).toEqual([
    expect.stringContaining('Nothing more was undone'),
    0,
  ]);
});

test('a journal and settings that release 0.1.0 wrote open whole', async () => {
  const stored = join(PROJECT, 'test/fixtures/format-1');
  const home = process.env.FRESHET_HOME;
  const disk = folder(['e/empty/']);
  cpSync(join(stored, 'project'), disk.root, { recursive: true });
  cpSync(join(stored, 'home'), home, { recursive: true });
  // They name their root by its path, and the journal's folder is named after that.
  for (const path of readdirSync(home, { recursive: true }).filter((name) => name.endsWith('.json')))
    writeFileSync(join(home, path), readFileSync(join(home, path), 'utf8').replaceAll('/project', disk.root));
  renameSync(join(home, 'data/journal', versionOf('/project')), join(home, 'data/journal', versionOf(disk.root)));

  const tools = toolsOn([], { workingDirectory: disk.root });
  const { roots, notes } = await tools.data('status');
  expect([roots[0].trusted, tools.workspace.settings]).toMatchObject([
    true,
    { logging: { level: 'error' }, limits: { entries: 5000 } },
  ]);
  await tools.data('undo', { operation: idIn(notes[0]) });
  for (let left = 3; left > 0; left--) await tools.data('undo');
  expect(texts(disk)).toEqual({ 'a.txt': 'old a\n', 'd/b.txt': 'old b\r\n', 'd/empty': 'null' });
  expect(await tools.text('undo')).toBe('There is nothing to undo.');
});
