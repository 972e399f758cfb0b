import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadSettings, settingsPath } from '../src/policy/settings.ts';
import { freshet } from './support/built.ts';
import { folder } from './support/sandbox.ts';

test("search prints plain lines, all of them, with grep's exit codes", () => {
  const { root: cwd } = folder(Array.from({ length: 3000 }, (_, at) => `some-folder/some-file-${at}.txt`));
  expect(freshet(['search', 'file-2999', 'ext:txt'], { cwd })).toMatchObject({
    status: 0,
    stdout: 'some-folder/some-file-2999.txt\n',
    stderr: '',
  });
  expect(freshet(['search', '.txt'], { cwd }).stdout.trim().split('\n')).toHaveLength(3000);
  expect(freshet(['search', 'absent'], { cwd })).toMatchObject({ status: 1, stdout: '' });
  expect(freshet(['search', 'size:x'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('At column 6'),
  });
});

test('call runs any tool, and --json prints the typed data', () => {
  const { root } = folder(['a.ts']);
  const args = ['call', 'find_source_files', '{"filename": "a"}', '--root', root];
  expect(freshet(args).stdout).toBe('a.ts\n');
  expect(JSON.parse(freshet([...args, '--json']).stdout)).toEqual({
    results: [{ path: 'a.ts', name: 'a.ts', is_folder: false }],
    gaps: [],
    returned: 1,
    total_found: 1,
    next_offset: null,
    complete: true,
    notes: [],
  });
  expect(freshet([...args, '--tools', 'code']).stderr).toContain('turned off by --tools');
});

test.each([
  [['call', 'status', '{'], /not JSON/],
  [['serve'], /unknown command 'serve'/],
  [['server', '--root', 'nowhere'], /root .*nowhere does not exist/],
  [['server', '--watch', 'often'], /auto, events, poll/],
])('%j is refused', (args, message) => {
  expect(freshet(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
});

test('trust is recorded beside what the user wrote, and can be revoked', () => {
  const { root: cwd } = folder();
  writeFileSync(settingsPath(), '{\n  // mine\n  "limits": { "entries": 99 }\n}\n');
  const status = () => freshet(['call', 'status'], { cwd }).stdout;
  expect(status()).toContain('(not trusted)');
  freshet(['trust'], { cwd });
  expect(status()).toContain('(trusted)');
  expect(readFileSync(settingsPath(), 'utf8')).toContain('// mine');
  freshet(['trust', '--revoke', cwd]);
  expect(status()).toContain('(not trusted)');
  expect(loadSettings()).toMatchObject({ version: 1, limits: { entries: 99 } });
});

test('settings read the same however they were saved, and faults name their place', () => {
  const text = '\ufeff{\r\n"logging": {"level": " Info"},\r\n}';
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
    writeFileSync(settingsPath(), bytes);
    expect(loadSettings().logging.level).toBe('info');
  }
  expect(() => loadSettings('{\n"a" 1}')).toThrow(/settings.json:2:5/);
  expect(() => loadSettings('{"version": 2}')).toThrow(/newer/);
  expect(() => loadSettings('{"loging": {}}')).toThrow(/loging/);
});

test('a start uses the code that an earlier one has compiled, and does without if that is damaged or cannot be saved', () => {
  const { root, at } = folder(['a.txt']);
  const search = (home) => freshet(['search', 'a.txt'], { cwd: root, env: { ...process.env, FRESHET_HOME: home } });
  const found = { status: 0, stdout: 'a.txt\n', stderr: '' };
  expect(search(at('../home'))).toMatchObject(found);
  const [name] = readdirSync(at('../home/cache/code'));
  const saved = at(`../home/cache/code/${name}`);
  const { ino, size } = statSync(saved);
  expect(search(at('../home'))).toMatchObject(found);
  expect(statSync(saved).ino).toBe(ino);
  writeFileSync(saved, readFileSync(saved).fill(0, size >> 1));
  expect(search(at('../home'))).toMatchObject(found);
  expect(statSync(saved).ino).not.toBe(ino);
  expect(search(at('a.txt'))).toMatchObject(found);
});
