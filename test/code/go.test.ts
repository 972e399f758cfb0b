import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeEach, expect, vi } from 'vitest';
import { testWith, withQuestions } from '../support/projects.ts';
import { sandbox } from '../support/sandbox.ts';

const test = testWith(['gopls', 'go']);
const MODULE = 'module example.com/m\n\ngo 1.21\n';
const LIBRARY = 'package m\n\nfunc Add(n int) int { return n }\n';
const inside = (name, head = '') => `${head}package m\n\nfunc ${name}() { Add(1) }\n`;
const outside = (name, head = '') => `${head}package ${name}\n\nimport "example.com/m"\n\nfunc main() { m.Add(1) }\n`;
const open = (files) => withQuestions(sandbox({ 'go.mod': MODULE, 'lib.go': LIBRARY, ...files }));
const read = (box, path) => readFileSync(box.at(path), 'utf8');
const RENAME = { symbol: 'Add', new_name: 'Plus' };
const NEW_PARAMETER = { path: 'lib.go', pattern: 'n int', replacement: 'n, k int' };

beforeEach(() => void vi.stubEnv('GOPROXY', 'off'));

const ELSEWHERE = {
  'a_windows.go': inside('a'),
  'b.go': inside('b', '//go:build darwin && arm64\n\n'),
  'gen.go': outside('main', '//go:build ignore\n\n'),
  'nested/go.mod': 'module n\n\ngo 1.21\n\nrequire example.com/m v0.0.0\n\nreplace example.com/m => ../\n',
  'nested/x.go': outside('main'),
  'testdata/x.go': outside('main'),
};

test('a rename reaches the files of other builds', async () => {
  const box = open(ELSEWHERE);
  expect(await box.data('rename_symbol', RENAME)).toMatchObject({ complete: true, errors_introduced: [] });
  expect(await box.paths('search_text', { pattern: 'Add' })).toEqual([]);
});

test('an edit reports the builds that it breaks, and what compiled outside any', async () => {
  const box = open(ELSEWHERE);
  const { errors_introduced, complete } = await box.data('replace_text', NEW_PARAMETER);
  expect(errors_introduced.map(({ path }) => path).sort()).toEqual(
    Object.keys(ELSEWHERE).filter((path) => path.endsWith('.go')),
  );
  expect(complete).toBe(true);
  expect(await box.text('diagnostics')).toContain('Not judged: gen.go, testdata/x.go.');
});

test("a file behind the project's own tag is compiled with it, and stops a rename", async () => {
  const box = open({
    't.go': inside('t', '//go:build slow && !quick\n\n'),
    'u.go': inside('u', '//go:build e2e\n\n'),
  });
  expect(await box.data('diagnostics')).toMatchObject({ complete: true, results: [] });
  expect(await box.text('rename_symbol', RENAME)).toMatch(/Nothing was renamed.*\nt.go:5.*\nu.go:5/);
  expect(await box.text('delete_symbol', { symbol: 'Add' })).toContain('t.go:5');
  const draft = { path: 't.go', pattern: 'Add(1)', replacement: 'Add()', dry_run: true };
  expect(await box.text('replace_text', draft)).toMatch(/t.go:5:\d+ error: With -tags=slow: not enough/);
  await box.data('replace_text', NEW_PARAMETER);
  expect(await box.errors()).toEqual(['t.go:5', 'u.go:5']);
});

test('a file for an older Go is compiled in place of its successor', async () => {
  const box = open({ 'new.go': inside('f', '//go:build go1.21\n\n'), 'old.go': inside('f', '//go:build !go1.21\n\n') });
  expect(await box.data('diagnostics')).toMatchObject({ complete: true, results: [] });
  await box.data('replace_text', NEW_PARAMETER);
  expect(await box.errors()).toEqual(['new.go:5', 'old.go:5']);
});

test('a function is renamed together with its versions for other systems', async () => {
  const own = 'package m\n\nfunc open() {}\n';
  const files = { 'o.go': `//go:build !windows\n\n${own}`, 'o_windows.go': `${own}\nvar _ = open\n` };
  const box = open({ ...files, 's.go': 'package m\n\nvar _ = open\n', 'p/o_windows.go': own });
  await box.data('rename_symbol', { symbol: 'o.go:5', new_name: 'begin' });
  expect(await box.paths('search_text', { pattern: 'open' })).toEqual(['p/o_windows.go']);
});

test('a method that has to fit an interface is renamed with it', async () => {
  const sized = (name) => `type ${name} struct{}\n\nfunc (${name}) Size() int { return 0 }\n`;
  const box = open({
    'a.go': `package m\n\n${sized('A')}`,
    'i.go': `package m\n\ntype I interface{ Size() int }\n\nvar _ = []I{A{}, B{}}\n\n${sized('B')}`,
  });
  const reply = await box.data('rename_symbol', { symbol: 'A.Size', new_name: 'Length' });
  expect(reply).toMatchObject({ complete: true, errors_introduced: [] });
  expect(await box.paths('search_text', { pattern: 'Size' })).toEqual([]);
});

test('what no build compiles gets no errors', async () => {
  const box = open({
    'testdata/bad.go': 'package x\n\nfunc {',
    'testdata/m/go.mod': 'nonsense',
    'tools.go': '//go:build tools\n\npackage m\n\nimport _ "example.com/none"\n',
  });
  const { results, notes } = await box.data('diagnostics');
  expect(results).toEqual([]);
  expect(notes.join()).toContain('Not judged: testdata/bad.go, tools.go.');
});

test('a broken go.mod is named with its line, until it is mended', async () => {
  const box = open({});
  expect(await box.errors()).toEqual([]);
  box.write('go.mod', `${MODULE}\nrequir x\n`);
  expect(await box.text('diagnostics')).toContain('go.mod\n5:1 error: unknown directive: requir');
  expect(await box.text('find_references', { symbol: 'Add' })).toContain('rejects go.mod:5');
  expect(await box.text('rename_symbol', RENAME)).toContain('rejects go.mod:5');
  expect(read(box, 'lib.go')).toBe(LIBRARY);
  box.write('go.mod', MODULE);
  expect(await box.data('diagnostics')).toMatchObject({ complete: true, results: [] });
});

test('a dependency that is not downloaded is named once, and what does not need it is judged', async () => {
  const uses = (name) => `package p\n\nimport "example.com/dep/x"\n\nvar ${name} = x.Y\n`;
  const box = open({
    'go.mod': `${MODULE}\nrequire example.com/dep v1.0.0\n`,
    'p/a.go': uses('A'),
    'p/b.go': uses('B'),
    'bad.go': 'package m\n\nvar _ = Add()\n',
  });
  const { results, notes } = await box.data('diagnostics');
  expect(results.map(({ path }) => path)).toEqual(['bad.go']);
  expect(notes).toEqual([expect.stringMatching(/Not judged: p\/a.go, p\/b.go. .* not downloaded/)]);
});

for (const [fault, files] of Object.entries({
  'an import cycle': {
    'a/a.go': 'package a\n\nimport _ "example.com/m/b"\n',
    'b/b.go': 'package b\n\nimport _ "example.com/m/a"\n',
  },
  'an import that no module provides': { 'a.go': 'package m\n\nimport _ "example.com/none"\n' },
  'an internal package of another': {
    'a.go': 'package m\n\nimport _ "example.com/m/b/internal/c"\n',
    'b/internal/c/c.go': 'package c\n',
  },
  'an import of a program': {
    'a.go': 'package m\n\nimport _ "example.com/m/b"\n',
    'b/b.go': 'package main\n\nfunc main() {}\n',
  },
  'two packages in a folder': { 'z.go': 'package other\n' },
  'no package clause': { 'z.go': 'func f() {}\n' },
  'a function without a body': { 'a.go': 'package m\n\nfunc F()\n' },
  'a missing embedded file': { 'a.go': 'package m\n\nimport _ "embed"\n\n//go:embed none.txt\nvar S string\n' },
  'a program without main': { 'c/c.go': 'package main\n\nfunc F() {}\n' },
  'an error in an external test': { 'a_test.go': 'package m_test\n\nimport "example.com/m"\n\nvar _ = m.Add()\n' },
  'a feature of a later Go': { 'a.go': 'package m\n\nfunc F() {\n\tfor range 3 {\n\t}\n}\n' },
})) {
  test(`${fault} is an error, as it is for the go command`, async () => {
    const box = open({});
    expect(await box.errors()).toEqual([]);
    for (const [path, text] of Object.entries(files)) box.write(path, text);
    const fails = (verb) => spawnSync('go', [verb, './...'], { cwd: box.root }).status !== 0;
    expect(fails('build') || fails('vet')).toBe(true);
    expect(await box.errors()).not.toEqual([]);
  });
}
