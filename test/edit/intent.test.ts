/** An edit changes what its caller meant, or nothing. */
import { readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { restore, testWith } from '../support/projects.ts';
import { contentsOf, sandbox } from '../support/sandbox.ts';

const read = (box, path) => readFileSync(box.at(path), 'utf8');
const functions = (...names) => names.map((name) => `function ${name}() {\n  return 1;\n}\n`).join('');
const remove = (symbol) => ({ symbol, force: true, check: false });

test('path:line means the symbol that was read there, after a change from outside and within a transaction', async () => {
  const box = sandbox({ 'a.ts': functions('a', 'b', 'c', 'd', 'e') });
  await box.data('read_file', { path: 'a.ts' });
  box.write('a.ts', functions('top', 'a', 'b', 'c', 'd', 'e'));
  // The number may be from that read, or from the caller's own grep since.
  expect(await box.text('delete_symbol', remove('a.ts:4'))).toMatch(/mean:\na.ts:7 function b\na.ts:4 function a$/);
  await box.data('delete_symbol', remove('a.ts:7 function b'));
  expect(read(box, 'a.ts')).toBe(functions('top', 'a', 'c', 'd', 'e'));
  await box.data('read_file', { path: 'a.ts' });
  const edits = ['a.ts:4', 'a.ts:7'].map((symbol) => ({ tool: 'delete_symbol', arguments: remove(symbol) }));
  await box.data('apply_edits', { edits });
  expect(read(box, 'a.ts')).toBe(functions('top', 'd', 'e'));
  expect(await box.text('delete_symbol', remove('a.ts:4'))).toContain('has changed since line 4 was shown');
  await box.data('delete_symbol', remove('a.ts:4 function d'));
  expect(read(box, 'a.ts')).toBe(functions('top', 'e'));
});

test.each([
  ['outline', { target: 'a.ts' }, 'a.ts:4'],
  ['find_symbol', { query: 'second' }, 'a.ts:4'],
  ['search_text', { pattern: 'return' }, 'a.ts:5'],
  ['find_references', { symbol: 'second' }, 'a.ts:4'],
])('a line that %s has shown is not taken for what has moved there', async (tool, args, place) => {
  const box = sandbox({ 'a.ts': functions('first', 'second') });
  await box.data(tool, args);
  box.write('a.ts', functions('top', 'first', 'second'));
  expect(await box.text('delete_symbol', remove(place))).toContain('has changed since line');
  await box.data(tool, args);
  await box.data('delete_symbol', remove(place.replace(/\d+/, (line) => Number(line) + 3)));
  expect(read(box, 'a.ts')).toBe(functions('top', 'first'));
});

test.each([
  ['a refusal', (box) => box.text('delete_symbol', remove('twin')), 'a.ts:6'],
  [
    'a diff',
    (box) => box.data('replace_text', { path: 'a.ts', pattern: 'B {', replacement: 'C {', check: false }),
    'a.ts:6',
  ],
  [
    'a read, many searches ago',
    async (box) => {
      await box.data('read_file', { path: 'a.ts' });
      for (let left = 30; left > 0; left--) await box.data('search_text', { pattern: 'class A' });
    },
    'a.ts:6',
  ],
])('a line that %s has shown is not taken for what has moved there', async (_what, show, place) => {
  const classes = 'class A {\n  twin() {}\n}\n\nclass B {\n  twin() {}\n}\n';
  const box = sandbox({ 'a.ts': classes });
  await show(box);
  box.write('a.ts', `\n\n\n\n${read(box, 'a.ts')}`);
  await box.text('delete_symbol', remove(place));
  expect(read(box, 'a.ts')).toContain('class A {\n  twin() {}');
});

test('of two declarations with one name, the one that was seen is changed', async () => {
  const source = (second) => `if a:\n    def f():\n        return 1\nelse:\n    def f():\n        return ${second}\n`;
  const box = sandbox({ 'a.py': source(2) });
  await box.data('read_file', { path: 'a.py' });
  box.write('a.py', `\n\n\n${source(2)}`);
  const edit = { part: 'body', code: 'return 3', check: false };
  const [, seen] = (await box.text('replace_symbol', { ...edit, symbol: 'a.py:5' })).split('\n');
  await box.data('replace_symbol', { ...edit, symbol: seen });
  expect(read(box, 'a.py')).toBe(`\n\n\n${source(3)}`);
});

test('path:line:column means the very name there', async () => {
  const source = (local, parameter, callee) =>
    `export function ${callee}() {}\nexport function f(${parameter}: any) {\n  const ${local} = ${parameter}.sum;\n  ${callee}();\n  return ${local};\n}\nexport function g(sum: any) {\n  return sum.count;\n}\n`;
  const box = sandbox({ 'a.ts': source('sum', 'count', 'log') });
  await box.data('read_file', { path: 'a.ts' });
  expect((await box.data('find_references', { symbol: 'a.ts:5:10' })).results).toMatchObject([
    { line: 3 },
    { line: 5 },
  ]);
  expect(await box.text('delete_symbol', remove('a.ts:3:9'))).toContain('is no declaration');
  expect(await box.text('rename_symbol', { symbol: 'a.ts:3:1', new_name: 'x' })).toContain('No name');
  expect(await box.text('rename_symbol', { symbol: 'a.ts:3:9', new_name: 'log' })).toContain('Nothing was changed');
  for (const [symbol, name] of [
    ['a.ts:5:10', 'total'],
    ['a.ts:4:3', 'say'],
    ['a.ts:2:19', 'items'],
  ]) {
    await box.data('rename_symbol', { symbol, new_name: name });
  }
  expect(read(box, 'a.ts')).toBe(source('total', 'items', 'say'));
});

testWith(['csharp-ls'])('a local of C# is renamed, and not its method', async () => {
  const source = (name) =>
    `class A\n{\n    int F()\n    {\n        var ${name} = 1;\n        return ${name};\n    }\n}\n`;
  const box = sandbox({
    'A.csproj':
      '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>',
    'A.cs': source('sum'),
  });
  restore(box, 'A.csproj');
  await box.data('rename_symbol', { symbol: 'A.cs:5:13', new_name: 'total' });
  expect(read(box, 'A.cs')).toBe(source('total'));
});

test.each([
  [undefined, 'size', 'size'],
  ['leave', 'length', 'size'],
  ['rename', 'length', 'length'],
])('a rename with unresolved %s', async (unresolved, declared, used) => {
  const source = (one, other) => `export class A {\n  ${one} = 1;\n}\nexport const f = (a: any) => a.${other};\n`;
  const box = sandbox({ 'a.ts': source('size', 'size') });
  const reply = await box.text('rename_symbol', { symbol: 'A.size', new_name: 'length', unresolved });
  expect([read(box, 'a.ts'), reply]).toEqual([source(declared, used), expect.stringContaining('a.ts:4')]);
});

test('a literal that stands in several places is refused, unless all are meant', async () => {
  const box = sandbox({ a: 'x = 1\ny = 1\n' });
  const args = { path: 'a', pattern: '1', replacement: '2' };
  expect(await box.text('replace_text', args)).toMatch(/stands in 2 places.*\na:1: x = 1\na:2: y = 1$/);
  await box.data('replace_text', { ...args, all: true });
  expect(read(box, 'a')).toBe('x = 2\ny = 2\n');
});

test('nothing unread is overwritten, and a version holds for every form of replace_text', async () => {
  const box = sandbox({ a: 'old' });
  const write = { path: 'a', content: 'mine' };
  const replace = { pattern: 'old', replacement: 'new' };
  const edits = [
    { tool: 'replace_text', arguments: { ...replace, path: 'a' } },
    { tool: 'write_file', arguments: write },
  ];
  expect(await box.text('write_file', write)).toContain('Read it before');
  expect(await box.text('apply_edits', { edits })).toContain('Read it before');
  for (const where of [{ files: '*' }, { path: '.' }])
    expect(await box.text('replace_text', { ...replace, ...where, version: '00000000' })).toContain(
      'has changed since',
    );
  expect(read(box, 'a')).toBe('old');
  await box.data('write_file', { ...write, overwrite: true });
  expect(read(box, 'a')).toBe('mine');
});

test('each step sees the files, folders and symbols of those before it', async () => {
  const box = sandbox({ 'a.ts': 'export const a = "old";\n' });
  const edits = Object.entries({
    write_file: { path: 'new/b.ts', content: 'export const b = "old";\n' },
    move_file: { from: 'a.ts', to: 'new/c.ts' },
    replace_text: { pattern: 'old', replacement: 'new', files: 'ext:ts', path: 'new' },
    replace_symbol: { symbol: 'b', path: 'new/b.ts', code: 'export const b = 2;' },
  }).map(([tool, args]) => ({ tool, arguments: args }));
  await box.data('apply_edits', { edits });
  expect([read(box, 'new/b.ts'), read(box, 'new/c.ts')]).toEqual([
    'export const b = 2;\n',
    'export const a = "new";\n',
  ]);
});

test.skipIf(process.platform === 'win32')('a link is not mistaken for its target', async () => {
  const box = sandbox({ 'd/a.txt': 'a', 'k/': '' });
  symlinkSync('../d/a.txt', box.at('k/a.txt'));
  symlinkSync('../d', box.at('k/d'));
  const before = contentsOf(box.root);
  for (const from of ['k/a.txt', 'k/d', 'k/d/', 'k'])
    expect(await box.text('move_file', { from, to: 'moved' }), from).toContain('is a link');
  expect(contentsOf(box.root)).toEqual(before);
});

test('a composed name means the decomposed file or folder that is there', async () => {
  const [file, holder] = ['é.txt', 'dü'].map((name) => name.normalize('NFD'));
  const box = sandbox({ [`${holder}/${file}`]: 'old' });
  await box.data('read_file', { path: 'dü/é.txt' });
  await box.data('write_file', { path: 'dü/é.txt', content: 'new' });
  await box.data('write_file', { path: 'dü/b', content: '' });
  expect([readdirSync(box.root), readdirSync(box.at(holder)), read(box, `${holder}/${file}`)]).toEqual([
    [holder],
    ['b', file],
    'new',
  ]);
});

test('a line that holds no symbol any longer can only mean the one that was seen', async () => {
  const box = sandbox({ 'a.ts': functions('a', 'b') });
  await box.data('read_file', { path: 'a.ts' });
  box.write('a.ts', `\n\n\n\n${functions('a', 'b')}`);
  expect(await box.text('delete_symbol', remove('a.ts:4'))).toContain('is now a.ts:8 function b');
  expect(read(box, 'a.ts').trim()).toBe(functions('a').trim());
});

test.each([
  ['search_text', { pattern: '^\\}', regex: true, context: 1 }],
  ['outline', { target: 'a.ts' }],
])('a line that %s has shown since the file changed means what is there now', async (tool, args) => {
  const box = sandbox({ 'a.ts': functions('t', 'u') });
  await box.data('read_file', { path: 'a.ts' });
  box.write('a.ts', functions('top', 't', 'u'));
  await box.data(tool, args);
  await box.data('delete_symbol', remove('a.ts:4'));
  expect(read(box, 'a.ts')).toBe(functions('top', 'u'));
});

test('the refusal of a line from an outline offers the symbol that was shown there', async () => {
  const box = sandbox({ 'a.ts': functions('first', 'second') });
  await box.data('outline', { target: 'a.ts' });
  box.write('a.ts', functions('top', 'first', 'second'));
  expect(await box.text('delete_symbol', remove('a.ts:4'))).toContain('a.ts:7 function second');
});

test.each([
  ['def f(a):\n    return a and g\n', false],
  ['def f(a, b):\n    return a\n', false],
  ['import os\n\ndef f(a):\n    if a:\n        pass\n    return a\n', false],
  ['import os\n\ndef f(a):\n    return a\n', true],
])('a symbol that a search has quoted, and that is now %j, is replaced: %s', async (now, isReplaced) => {
  const box = sandbox({ 'a.py': 'def f(a):\n    return a\n' });
  await box.data('search_text', { pattern: 'def f', context: 3 });
  box.write('a.py', now);
  // A later hit on an unchanged signature shows nothing of the body.
  await box.data('search_text', { pattern: 'def f(a):' });
  const args = { symbol: 'f', part: 'body', code: 'return 0', check: false };
  expect((await box.text('replace_symbol', args)).includes('has changed since')).toBe(!isReplaced);
  expect(read(box, 'a.py') === now).toBe(!isReplaced);
  await box.text('replace_symbol', args);
  expect(read(box, 'a.py')).toContain('return 0');
});

test.each([
  ['^', '#a\n#b\n'],
  ['$', 'a#\nb#\n'],
  ['^(.*)$', '#\n#\n'],
  ['(?![^])', 'a\nb\n#'],
])('%s finds no line after the last line end', async (pattern, expected) => {
  const box = sandbox({ a: 'a\nb\n' });
  await box.data('replace_text', { path: 'a', pattern, replacement: '#', regex: true });
  expect(read(box, 'a')).toBe(expected);
});

test('the undo of a move leaves files that were put into the folder since', async () => {
  const box = sandbox({ 'd/a': 'a', 'd/sub/b': 'b' });
  await box.data('move_file', { from: 'd', to: 'x/d' });
  box.write('x/d/mine', 'mine');
  box.write('x/d/new/too', 'too');
  const { operation } = await box.data('undo', {});
  expect(readdirSync(box.root, { recursive: true }).sort()).toEqual(
    'd d/a d/sub d/sub/b x x/d x/d/mine x/d/new x/d/new/too'.split(' '),
  );
  await box.data('undo', { operation });
  expect(readdirSync(box.root, { recursive: true }).sort()).toEqual(
    'x x/d x/d/a x/d/mine x/d/new x/d/new/too x/d/sub x/d/sub/b'.split(' '),
  );
});

test('write_file says so where it brings back a file that has gone since it was read', async () => {
  const box = sandbox({ a: 'a' });
  await box.data('read_file', { path: 'a' });
  renameSync(box.at('a'), box.at('b'));
  expect(await box.text('write_file', { path: 'a', content: 'c' })).toContain('had been moved or deleted');
});

test('a line that was cut has not been read in full', async () => {
  const box = sandbox({ a: 'word '.repeat(20_000) });
  await box.text('read_file', { path: 'a' });
  expect(await box.text('write_file', { path: 'a', content: 'mine' })).toContain('not read all of it');
});

test('a file is overwritten only once every page of it has been read', async () => {
  const box = sandbox({ a: '1\r\n2\r\n3\r\n4\r\n' });
  const write = () => box.text('write_file', { path: 'a', content: 'mine' });
  await box.data('read_file', { path: 'a', end_line: 1 });
  await box.data('read_file', { path: 'a', start_line: 3 });
  expect(await write()).toContain('not read all of it');
  await box.data('read_file', { path: 'a', start_line: 2, end_line: 2 });
  await write();
  expect(read(box, 'a')).toBe('mine');
});
