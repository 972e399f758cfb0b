import { chmodSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { folder, sandbox, toolsOn } from './support/sandbox.ts';

const ago = (minutes) => new Date(Date.now() - minutes * 60_000);

describe('search_files', () => {
  test('ranks exact names first, then shallow paths', async () => {
    const box = sandbox(['b/c/util', 'b/util.ts', 'a/utils/', 'my-util.md']);
    expect(await box.text('search_files', { query: 'util' })).toBe('b/c/util\nmy-util.md\na/utils/\nb/util.ts');
  });

  test('sorts by name, path, size and time', async () => {
    const box = sandbox({ 'a/Z.x': '1', 'a.x': '333', 'b/m.x': '22' });
    for (const [at, path] of ['b/m.x', 'a/Z.x', 'a.x'].entries()) utimesSync(box.at(path), ago(at), ago(at));
    const sorted = async (sort, query = '.x') => (await box.paths('search_files', { query, sort })).join(' ');
    expect(await sorted('name')).toBe('a.x b/m.x a/Z.x');
    expect(await sorted('path')).toBe('a/Z.x a.x b/m.x');
    expect(await sorted('size')).toBe('a.x b/m.x a/Z.x');
    expect(await sorted('modified')).toBe('b/m.x a/Z.x a.x');
    expect(await sorted('name', '.x sort:size-ascending')).toBe('a/Z.x b/m.x a.x');
  });

  test('bounds a reply, tells the true total, and pages without gaps', async () => {
    const names = Array.from({ length: 5000 }, (_, at) => `folder-${at % 7}/a-rather-long-name-${at}.txt`);
    const box = sandbox(names);
    const seen = [];
    for (let offset = 0; offset !== null; ) {
      const { text, data } = await box.call('search_files', { query: '.txt', max_results: 5000, offset });
      expect(text.length).toBeLessThan(40_000);
      expect(data.total_found).toBe(5000);
      if (data.next_offset)
        expect(text).toMatch(new RegExp(`${5000 - data.next_offset} left; next page: offset=${data.next_offset}]$`));
      seen.push(...data.results.map((row) => row.path));
      offset = data.next_offset;
    }
    expect(seen.sort()).toEqual(names.sort());
  });

  test('takes numbers as text, and refuses what makes no sense', async () => {
    const box = sandbox(['a1', 'a2']);
    expect(await box.paths('search_files', { query: 'a', max_results: '1', scope: null })).toEqual(['a1']);
    expect(await box.data('search_files', { query: 'a', max_results: 0 })).toMatchObject({
      returned: 0,
      total_found: 2,
    });
    expect(await box.text('search_files', { query: 'a', max_results: -1 })).toMatch(/max_results: Too small.*>=0/);
    expect(await box.text('search_files', {})).toMatch(/query is required/);
    expect(await box.text('search_files', { query: 'a', maxResults: 1 })).toMatch(/Did you mean "max_results"/);
    expect(await box.text('search_files', { query: 'a', scope: 'curent' })).toMatch(/no scope "curent"/);
    expect(await box.text('search_file', {})).toMatch(/Did you mean "search_files"/);
  });

  test('gives the metadata that stat gives', async () => {
    const box = sandbox({ 'a.txt': 'hello' });
    const { mtimeMs, atimeMs } = statSync(box.at('a.txt'));
    const iso = (ms) => new Date(Math.floor(ms)).toISOString();
    const [row] = (await box.data('search_files', { query: 'a', include_metadata: true })).results;
    expect(row).toMatchObject({
      name: 'a.txt',
      is_folder: false,
      size: 5,
      date_modified: iso(mtimeMs),
      date_accessed: iso(atimeMs),
    });
  });

  test('explains a miss', async () => {
    const box = sandbox(['scheduler.ts', 'main.c', 'node_modules/x/hidden.js']);
    expect(await box.text('search_files', { query: 'schedluer' })).toBe(
      '[No matches]\n[Nearest to "schedluer": scheduler.ts]\n[Ignored folders were passed over: node_modules/. include_ignored searches them too.]',
    );
    expect(await box.text('search_files', { query: 'mian.c' })).toContain('Nearest to "mian.c": main.c');
    expect(await box.text('search_files', { query: 'siez:>1kb' })).toContain('Did you mean "size:"');
    expect(await box.text('search_files', { query: 'dm:2020-02' })).toContain(
      'from 2020-02-01 00:00:00 to before 2020-03-01',
    );
  });
});

describe('scopes', () => {
  test('a miss says when a path is spelt from the wrong place', async () => {
    const box = sandbox(['src/a.ts']);
    const other = folder(['b']);
    symlinkSync('src', box.at('link'));
    expect(await box.text('search_files', { query: 'src/*.ts', scope: 'path:src' })).toContain('starts below src/');
    expect(await box.text('search_files', { query: 'link/a.ts' })).toContain('is searched as src/a.ts');
    expect(await box.text('search_files', { query: other.at('b') })).toContain(`Pass scope "path:${other.root}"`);
    expect(await box.find('parent-name:src', { scope: 'path:src' })).toEqual(['src/a.ts']);
  });

  test('never leak into a sibling', async () => {
    const box = sandbox(['my app/x.a', 'my app/sub/x.b', 'my app2/y.a', 'my app2/y.b']);
    const inside = ['my app/sub/x.b', 'my app/x.a'];
    expect(await box.find('*.a|*.b', { scope: 'path:my app' })).toEqual(inside);
    expect(
      (await box.paths('search_in_project', { project_path: `${box.at('my app')}/`, pattern: '*.a|*.b' })).sort(),
    ).toEqual(inside);
    expect(await box.text('search_in_project', { project_path: 'nope', pattern: 'x' })).toMatch(/nope does not exist/);
  });

  test('outside the roots are live too, and print absolute paths', async () => {
    const box = sandbox(['a']);
    const other = folder(['b']);
    expect(await box.find('', { scope: `path:${other.root}` })).toEqual([other.at('b')]);
    other.move('b', 'c');
    expect(await box.find('', { scope: `path:${other.root}` })).toEqual([other.at('c')]);
    expect(await box.changes()).toEqual([]);
  });

  test('--no-system refuses the whole machine, however it is spelt', async () => {
    const box = sandbox([], { system: false });
    for (const scope of ['system', 'path:/'])
      expect(await box.text('search_files', { query: 'a', scope })).toContain('--no-system');
  });

  test('several roots are searched together, each entry once', async () => {
    const [first, second] = [folder(['x1', 'inner/x2']), folder(['x1'])];
    const tools = toolsOn([first.root, second.root, first.at('inner')]);
    expect(await tools.find('x')).toEqual([second.at('x1'), 'inner/x2', 'x1']);
    expect(await tools.find('dupe:')).toEqual([second.at('x1'), 'x1']);
    expect(await tools.find('x', { root: 'inner' })).toEqual(['inner/x2']);
  });
});

test('search_recent_files finds what changed minutes ago, with and without metadata', async () => {
  const box = sandbox(['new.a', 'd/newer.b', 'old.a']);
  for (const [path, minutes] of Object.entries({ 'new.a': 5, 'd/newer.b': 1, 'old.a': 25 * 60 })) {
    utimesSync(box.at(path), ago(minutes), ago(minutes));
  }
  for (const include_metadata of [true, false]) {
    expect(await box.paths('search_recent_files', { hours: 24, include_metadata })).toEqual(['d/newer.b', 'new.a']);
  }
  expect(await box.paths('search_recent_files', { hours: 26, pattern: '*.a|*.c' })).toEqual(['new.a', 'old.a']);
});

test('find_source_files strips only known extensions, and takes either spelling of one', async () => {
  const box = sandbox(['a/user.service.ts', 'user.ts', 'users.cs', 'user.md', 'userdocs', 'a/b/user.py']);
  const found = (args) => box.paths('find_source_files', args);
  expect(await found({ filename: 'user.service' })).toEqual(['a/user.service.ts']);
  expect(await found({ filename: 'user' })).toEqual(['user.ts', 'a/b/user.py', 'users.cs', 'a/user.service.ts']);
  expect(await found({ filename: 'user', extensions: 'cs, .ts' })).toEqual([
    'user.ts',
    'users.cs',
    'a/user.service.ts',
  ]);
  expect(await found({ filename: 'user.py' })).toEqual(['a/b/user.py']);
  expect(await found({ filename: '*s', language: 'C#' })).toEqual(['users.cs']);
  expect(await box.text('find_source_files', { filename: 'a', language: 'pyton' })).toContain('Did you mean "python"');
});

test('find_executable puts first what a shell would run, and lists only what can run', async () => {
  const programs = ['one/python3.12-config', 'two/python3.12', 'three/python3.12', 'tools/python3.12'];
  const box = sandbox([...programs, 'one/python3.12', 'one/python3.12.d/']);
  for (const path of programs) chmodSync(box.at(path), 0o755);
  symlinkSync('two', box.at('linked'));
  vi.stubEnv('PATH', ['one', 'missing', 'linked', 'three'].map(box.at).join(':'));
  const others = ['tools/python3.12', 'two/python3.12'];
  const exact = ['linked/python3.12', 'three/python3.12'];
  expect(await box.paths('find_executable', { name: 'python3.12' })).toEqual([
    ...exact,
    'one/python3.12-config',
    ...others,
  ]);
  expect(await box.paths('find_executable', { name: 'python3.12', exact_match: true })).toEqual([...exact, ...others]);
  expect(await box.paths('find_executable', { name: '*-conf*' })).toEqual(['one/python3.12-config']);
});

test('find_config_files groups by kind, at any depth, ignored files included', async () => {
  const box = sandbox({
    '.gitignore': '.env\nout/',
    '.env': '',
    'api/Dockerfile': '',
    'package.json': '',
    'out/x.json': '',
    'a.ts': '',
  });
  box.git('init');
  const expected = '[environment]\n.env\n[packages]\npackage.json\n[containers]\napi/Dockerfile\n[tooling]\n.gitignore';
  expect(await box.text('find_config_files', {})).toBe(expected);
  await box.find('x', { include_ignored: true });
  expect(await box.text('find_config_files', {})).toBe(expected);
  expect(await box.paths('find_config_files', { offset: 1, max_results: 2 })).toEqual([
    'package.json',
    'api/Dockerfile',
  ]);
  expect(await box.paths('find_config_files', { project_path: 'api' })).toEqual(['api/Dockerfile']);
});
