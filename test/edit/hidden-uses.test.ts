/** Uses that no compiler sees. An edit follows them, or says where they are. */
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testWith } from '../support/projects.ts';
import { sandbox } from '../support/sandbox.ts';

const python = testWith(['pyright-langserver']);
const run = (box, path) => execFileSync(process.execPath, [box.at(path)], { encoding: 'utf8' });

test('a constant and a method of a prototype are renamed through CommonJS', async () => {
  const box = sandbox({
    'c.js':
      'const MAX = 256;\nfunction Old() {}\nOld.prototype.inc = function () { return 1; };\nmodule.exports = { MAX, Old };\n',
    'u.js':
      "const { MAX, Old } = require('./c');\nconst c = require('./c');\nconsole.log(MAX + c.MAX + new Old().inc());\n",
  });
  await box.data('rename_symbol', { symbol: 'c.js:1', new_name: 'MOST' });
  await box.data('rename_symbol', { symbol: 'Old.inc', new_name: 'step' });
  expect(readFileSync(box.at('u.js'), 'utf8')).not.toMatch(/MAX|inc/);
  expect(run(box, 'u.js')).toBe('513\n');
  const reply = await box.data('replace_text', { path: 'c.js', pattern: '{ MOST, ', replacement: '{ ' });
  expect(reply.gaps).toMatchObject([{ code: 'unchecked', paths: ['u.js'] }]);
});

const OPTIONS =
  'export interface Options { host: string; port?: number; close?(): void }\nexport declare function connect(o: Options): void;\n';

test.each([
  ['Options.port', "const o = { host: 'h', port: 1 };\nconnect(o);"],
  ['Options.port', "const port = 1;\nconst o = { host: 'h', port };\nconnect(o);"],
  ['Options.port', "export function f() {\n  const o = { host: 'h', port: 1 };\n  connect(o);\n}"],
  ['Options.close', "class Link { host = ''; close() {} }\nconnect(new Link());"],
  ['Link.close', "class Link { host = ''; close() {} }\nconnect(new Link());"],
])('%s is not renamed past a value that fits without being tied to it: %s', async (symbol, user) => {
  const box = sandbox({ 'tsconfig.json': '{}', 'a.ts': OPTIONS + user });
  expect(await box.text('rename_symbol', { symbol, new_name: 'other' })).toMatch(/^Nothing was renamed/);
});

test('an optional member is renamed where its namesakes have types of their own', async () => {
  const user =
    'interface Ship { port: string }\nconst ship: Ship = { port: "" };\nconst { port } = ship;\nconnect({ host: port, port: 1 });';
  const box = sandbox({ 'tsconfig.json': '{}', 'a.ts': OPTIONS + user });
  expect(await box.text('rename_symbol', { symbol: 'Options.port', new_name: 'other' })).toContain('in 2 places');
});

test.each([
  ['toJSON', /JavaScript itself calls/],
  ['onClick', /put together.*a.js:4/],
])('%s is neither renamed nor deleted unasked', async (symbol, reason) => {
  const box = sandbox({
    'a.js': "export class A {\n  toJSON() {}\n  onClick() {}\n  fire(kind) { this['on' + kind](); }\n}\n",
  });
  expect(await box.text('rename_symbol', { symbol, new_name: 'other' })).toMatch(reason);
  expect(await box.text('delete_symbol', { symbol })).toMatch(reason);
  expect((await box.data('rename_symbol', { symbol, new_name: 'other', unresolved: 'leave' })).complete).toBe(false);
});

test('a move takes no name across a cycle of CommonJS', async () => {
  const box = sandbox({
    'a.js':
      "class A { go() { return helper(); } }\nmodule.exports = A;\nconst B = require('./b');\nconst helper = () => 1;\n",
    'b.js': "class B {}\nmodule.exports = B;\nconst A = require('./a');\n",
  });
  expect(await box.text('move_symbol', { symbol: 'helper', destination: 'b.js' })).toMatch(/across the import cycle/);
});

test.each([
  ['t/a.js', "join(__dirname, 'data', 'rows.txt');"],
  ['t/a.py', 'Path(__file__).parent / "data" / "rows.txt"'],
  ['t/a.py', 'os.path.join(os.path.dirname(__file__), "data")'],
])('a path that %s joins is left to do, whichever end moves: %s', async (path, code) => {
  for (const [from, to] of [
    ['t/data', 't/cases'],
    [path, path.replace('t/', 'other/')],
  ]) {
    const box = sandbox({ [path]: `${code}\n`, 't/data/rows.txt': '' });
    expect((await box.data('move_file', { from, to, check: false })).gaps).toMatchObject([{ code: 'left-undone' }]);
  }
});

test('the deletion of a member of an enum says that the next one has another number', async () => {
  const box = sandbox({ 'a.ts': 'export enum Level { Low, Middle, High }\n' });
  expect(await box.text('delete_symbol', { symbol: 'Middle' })).toContain('High has another number');
});

python('only the last field of a dataclass is deleted unasked', async () => {
  const box = sandbox({
    'a.py': 'from dataclasses import dataclass\n@dataclass\nclass P:\n    x: int\n    y: int = 0\n    z: int = 5\n',
  });
  expect(await box.text('delete_symbol', { symbol: 'P.y' })).toContain('by position');
  expect(await box.text('delete_symbol', { symbol: 'P.z' })).toContain('changed 1 file');
});

python('a doctest is renamed with its function', async () => {
  const box = sandbox({
    'a.py': 'def twice(n):\n    """Says it twice.\n\n    >>> twice(1)\n    2\n    """\n    return 2 * n\n',
  });
  await box.data('rename_symbol', { symbol: 'twice', new_name: 'double' });
  expect(readFileSync(box.at('a.py'), 'utf8')).toMatch(/it twice.*>>> double\(1\)/s);
});

python('a special method is followed to those who only hold a value of its class', async () => {
  const far = Object.fromEntries(Array.from({ length: 21 }, (_, at) => [`far/m${at}.py`, '']));
  const box = sandbox({
    ...far,
    'a.py': 'class Bag:\n    def __len__(self):\n        return 0\ndef make():\n    return Bag()\n',
    'z.py': 'from a import make\nlen(make())\n',
  });
  const reply = await box.data('replace_text', { path: 'a.py', pattern: '__len__', replacement: 'size' });
  expect(reply.errors_introduced).toMatchObject([{ path: 'z.py', line: 2 }]);
});

test('a module that is required under another name keeps that name', async () => {
  const box = sandbox({
    'a.js': 'module.exports = parse;\nfunction parse() { return 1; }\n',
    'u.js': "var parseAll = require('./a');\nconsole.log(parseAll());\n",
  });
  await box.data('rename_symbol', { symbol: 'parse', new_name: 'read' });
  expect(run(box, 'u.js')).toBe('1\n');
});

test('a CommonJS package keeps its form and its entry point', async () => {
  const box = sandbox({
    'package.json': '{"name": "p"}',
    'index.js': "const fs = require('fs');\nmodule.exports = fs;\n",
  });
  const add = (statement) => box.text('manage_imports', { path: 'index.js', add: [statement], check: false });
  expect(await add('node:path')).toContain('loads its modules with require');
  expect(await add("const path = require('node:path');")).toContain('changed 1 file');
  expect(await box.text('move_file', { from: 'index.js', to: 'lib/index.js', check: false })).toMatch(
    /^\[Incomplete.*needs a main/,
  );
});

testWith(['gopls'])('Go: what the standard library looks up, and what iota counts', async () => {
  const box = sandbox({
    'go.mod': 'module m\n\ngo 1.21\n',
    'a.go':
      'package m\n\ntype T int\n\nfunc (T) String() string { return "" }\n\nconst (\n\tLow = iota\n\tMiddle\n\tHigh\n)\n',
  });
  expect(await box.text('rename_symbol', { symbol: 'String', new_name: 'Text' })).toMatch(
    /^Nothing was renamed.*run time/,
  );
  expect(await box.text('delete_symbol', { symbol: 'Middle' })).toContain('High has another number');
});

testWith(['clangd'])('C: a name that a macro uses is renamed, and one that it pastes together is not', async () => {
  const box = sandbox({
    'a.c':
      'void logit(int n) {}\nint do_alpha(void) { return 1; }\n#define LOG(n) logit(n)\n#define X(n) do_##n()\nvoid f(void) { LOG(X(alpha)); logit(2); }\n',
  });
  expect(await box.text('rename_symbol', { symbol: 'do_alpha', new_name: 'first' })).toMatch(/^Nothing was renamed/);
  expect(await box.text('find_references', { symbol: 'do_alpha' })).toMatch(/^\[Incomplete.*put together/);
  expect(await box.text('rename_symbol', { symbol: 'logit', new_name: 'note', unresolved: 'rename' })).toContain(
    'no new errors',
  );
  expect(readFileSync(box.at('a.c'), 'utf8')).not.toContain('logit');
});

test('a media type is not taken for a path into a moved folder of its name', async () => {
  const box = sandbox({ 'text/rows.csv': '', 'a.json': '["text/html"]', 'b.json': '["text/rows"]' });
  expect((await box.data('move_file', { from: 'text', to: 'words' })).gaps).toMatchObject([{ paths: ['b.json'] }]);
});
