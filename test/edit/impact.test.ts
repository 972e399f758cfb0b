/** An edit's report of errors, against a check of the whole project. */
import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROGRAMS } from '../support/programs.ts';
import { testWith, withQuestions } from '../support/projects.ts';
import { sandbox } from '../support/sandbox.ts';

const TSCONFIG = JSON.stringify({ compilerOptions: { strict: true, module: 'preserve', target: 'es2022' } });
/** A small project is checked whole, which would hide where a change is not followed. */
const bystanders = (count, name, text) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [name.replace('#', at), text]));
const project = (files) =>
  withQuestions(sandbox({ 'tsconfig.json': TSCONFIG, ...bystanders(101, 'far/#.ts', 'export {};\n'), ...files }));
const placesOf = ({ errors_introduced }) => errors_introduced.map(({ path, line }) => `${path}:${line}`).sort();

/**
 * Ways in which a module hands on a value that it has from the one before. Each is given that value as an expression,
 * and returns its code, with the import and the expression by which the next one gets it.
 */
const HAND_ONS = [
  (value, n) => [`export const v${n} = ${value};`, `import { v${n} }`, `v${n}`],
  (value, n) => [
    `export function f${n}() {\n  const kept = ${value};\n  return kept;\n}`,
    `import { f${n} as g }`,
    'g()',
  ],
  (value) => [`export default () => ${value};`, 'import any', 'any()'],
  (value) => [`function own() { return ${value}; }\nexport default own;`, 'import other', 'other()'],
  (value, n) => [`const own = ${value};\nexport { own as w${n} };`, 'import * as all', `all.w${n}`],
  (value, n) => [`export class C${n} { held = ${value}; }`, `import { C${n} }`, `new C${n}().held`],
  (value, n) => [
    `class B { get() { return ${value}; } }\nexport class D${n} extends B {}`,
    `import { D${n} }`,
    `new D${n}().get()`,
  ],
  (value, n) => [`export class S${n} { static one = ${value}; }`, `import { S${n} }`, `S${n}.one`],
  (value, n) => [
    `const own = ${value};\nexport type T${n} = typeof own;`,
    `import type { T${n} }`,
    `(0 as never as T${n})`,
  ],
  (value, n) => [`export const o${n} = { get() { return ${value}; } };`, `import { o${n} }`, `o${n}.get()`],
  (value, n) => [`export const { d${n} } = { d${n}: ${value} };`, `import { d${n} }`, `d${n}`],
  (value, n) => [`export const a${n} = 1, b${n} = { held: ${value} };`, `import { b${n} }`, `b${n}.held`],
  (value, n) => [`export const [e${n}] = [{ get: () => ${value} }];`, `import { e${n} }`, `e${n}.get()`],
  (value) => [`export default { held: ${value} };`, 'import object', 'Object.values(object)[0]'],
  (value) => [`export default { get() { return ${value}; } };`, 'import object', 'Object.values(object)[0]()'],
  (value) => [`export default class { get() { return ${value}; } }`, 'import Any', 'new Any().get()'],
  (value, n) => [`export const n${n} = { a: { b: ${value} } };`, `import { n${n} }`, `Object.values(n${n}.a)[0]`],
  (value, n) => [`export function p${n}() {}\np${n}.get = () => ${value};`, `import { p${n} }`, `p${n}.get()`],
  (value, n) => [`export function q${n}() {}\nq${n}.held = ${value};`, `import { q${n} }`, `q${n}.held`],
  (value, n) => [
    `export class P${n} { constructor(public held = ${value}) {} }`,
    `import { P${n} }`,
    `new P${n}().held`,
  ],
  (value, n) => [
    `export class A${n} { held; constructor() { this.held = ${value}; } }`,
    `import { A${n} }`,
    `new A${n}().held`,
  ],
  (value, n) => [`export const r${n} = (given = ${value}) => given;`, `import { r${n} }`, `r${n}()`],
  (value, n) => [`export const M${n} = class { held = ${value}; };`, `import { M${n} }`, `new M${n}().held`],
  (value, n) => [`export namespace N${n} { export const x = ${value}; }`, `import { N${n} }`, `N${n}.x`],
];

test('an inferred type is followed through any chain of modules', async () => {
  const links = fc.array(fc.record({ way: fc.nat(HAND_ONS.length - 1), hasBarrel: fc.boolean() }), {
    minLength: 3,
    maxLength: 6,
  });
  const property = fc.asyncProperty(links, async (chain) => {
    const files = { 'm0.ts': 'export function origin() {\n  return 1;\n}\n' };
    let [head, value] = ["import { origin } from './m0';", 'origin()'];
    for (const [at, { way, hasBarrel }] of chain.entries()) {
      const [code, nextImport, nextValue] = HAND_ONS[way](value, at);
      files[`m${at + 1}.ts`] = `${head}\n${code}\n`;
      const passed = code.includes('default') ? '{ default }' : '*';
      if (hasBarrel) files[`b${at}/index.ts`] = `export ${passed} from '../m${at + 1}';\n`;
      [head, value] = [`${nextImport} from './${hasBarrel ? `b${at}` : `m${at + 1}`}';`, nextValue];
    }
    const box = project({ ...files, 'last.ts': `${head}\nexport const end: number = ${value};\n` });
    expect(await box.errors()).toEqual([]);
    const reply = await box.data('replace_text', { path: 'm0.ts', pattern: '1', replacement: "'one'" });
    expect([reply.complete, placesOf(reply)]).toEqual([true, ['last.ts:2']]);
    await box.toolbox.close();
  });
  // A file that is reached is checked whatever the reason, so only a further link shows whether the change was passed on.
  const examples = HAND_ONS.map((_, way) => [[0, way, 0, 0].map((one) => ({ way: one, hasBarrel: false }))]);
  await fc.assert(property, {
    examples,
    numRuns: examples.length + 20,
    seed: Number(process.env.SEED ?? 1),
    endOnFailure: true,
  });
}, 240_000);

test.each([
  ['module.exports = { held: origin() };', 'Object.values(m)[0]'],
  ['exports.get = () => origin();', 'm.get()'],
  ['class A { constructor() { this.held = origin(); } }\nmodule.exports = A;', 'new m().held'],
  ['class A { set() { this.held = origin(); } }\nmodule.exports = { A };', 'new m.A().held'],
  ['function f() {}\nf.held = origin();\nmodule.exports = f;', 'm.held'],
  ['const held = origin();\nmodule.exports = Object.assign({}, { held });', 'm.held'],
  ['module.exports = () => origin();', 'm()'],
  ['module.exports.held = origin();', 'm.held'],
])('CommonJS hands on an inferred type: %s', async (code, value) => {
  const compilerOptions = { checkJs: true, noEmit: true, module: 'node16', target: 'es2022', strict: false };
  const box = project({
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'm0.js': 'exports.origin = () => 1;\n',
    'm1.js': `const { origin } = require('./m0');\n${code}\n`,
    'last.js': `const m = require('./m1');\n/** @type {number} */ const end = ${value};\n`,
  });
  expect(await box.errors()).toEqual([]);
  const reply = await box.data('replace_text', { path: 'm0.js', pattern: '1', replacement: "'one'" });
  expect([reply.complete, placesOf(reply)]).toEqual([true, ['last.js:2']]);
});

test.each([
  ['renamed', 'rename_symbol', { symbol: 'Box.size', new_name: 'length' }],
  ['deleted', 'delete_symbol', { symbol: 'Box.size', force: true }],
  ['given a parameter', 'replace_text', { path: 'box.ts', pattern: 'size()', replacement: 'size(unit: string)' }],
])('a method that is %s breaks a file that names neither it nor its class', async (_, tool, args) => {
  const box = project({
    'box.ts': 'export class Box {\n  size(): number {\n    return 1;\n  }\n}\n',
    'make.ts': "import { Box } from './box';\nexport const make = (): Box => new Box();\n",
    'weigh.ts': 'export function weigh(_thing: { size(): number }): void {}\n',
    'use.ts': "import { make } from './make';\nimport { weigh } from './weigh';\nweigh(make());\n",
  });
  expect(placesOf(await box.data(tool, args))).toEqual(['use.ts:3']);
});

test('a file that is reached only through others has its old errors told from its new ones', async () => {
  for (const dry_run of [true, false]) {
    const box = project({
      'm0.ts': 'export const origin = () => 1;\n',
      'm1.ts': "import { origin } from './m0';\nexport const held = origin();\n",
      'last.ts': "import { held } from './m1';\nexport const old: 0 = 1;\nexport const end: number = held;\n",
    });
    const reply = await box.data('replace_text', { path: 'm0.ts', pattern: '1', replacement: "'one'", dry_run });
    expect([reply.complete, placesOf(reply)]).toEqual([true, ['last.ts:3']]);
    expect(await box.errors()).toEqual(dry_run ? ['last.ts:2'] : ['last.ts:2', 'last.ts:3']);
  }
});

test('a change of very many files has their users checked', async () => {
  const numbers = Array.from({ length: 20 }, (_, at) => at);
  const box = project({
    ...Object.fromEntries(numbers.map((at) => [`m${at}.ts`, `export const v${at}: number = 0 as never;\n`])),
    'use.ts': "import { v19 } from './m19';\nv19.toFixed();\n",
  });
  const reply = await box.data('replace_text', { files: 'm*.ts', pattern: 'number', replacement: 'string' });
  expect(placesOf(reply)).toEqual(['use.ts:2']);
});

test('re-exports, imported data and project files', async () => {
  const box = project({
    'a.ts': 'export const one = 1;\n',
    'b.ts': 'export const two = 2;\n',
    'index.ts': "export * from './a';\nexport * from './b';\n",
    'data.json': '{ "port": 1 }\n',
    'use.ts': "import data from './data.json';\nimport { two } from '.';\nexport const sum = data.port + two;\n",
  });
  const tried = async (tool, args) => placesOf(await box.data(tool, { ...args, dry_run: true }));
  expect(await tried('replace_text', { path: 'index.ts', pattern: "export * from './b';", replacement: '' })).toEqual([
    'use.ts:2',
  ]);
  expect(await tried('add_member', { target: 'a.ts', code: 'export const two = 3;' })).toEqual(['index.ts:2']);
  expect(placesOf(await box.data('replace_text', { path: 'data.json', pattern: 'port', replacement: 'host' }))).toEqual(
    ['use.ts:3'],
  );
  const reply = await box.data('replace_text', { path: 'tsconfig.json', pattern: 'es2022', replacement: 'es2015' });
  expect(reply.gaps).toMatchObject([{ code: 'unchecked', paths: ['tsconfig.json'] }]);
});

test('a body whose type is stated has only its own file checked', async () => {
  const box = project({
    'a.ts': 'export function one(): number {\n  return 1;\n}\n',
    'b.ts': "import { one } from './a';\nexport const two = one();\n",
  });
  expect(await box.text('replace_text', { path: 'a.ts', pattern: '1', replacement: '2' })).toContain(
    'no new errors in 1 checked file',
  );
});

testWith(PROGRAMS.python.programs)('in Python, a type is followed through results, fields and aliases', async () => {
  const box = sandbox({
    'a.py': 'def origin():\n    return 1\n',
    'b.py': 'from a import origin as first\n\n\nclass Holder:\n    def load(self):\n        self.held = first()\n',
    'c.py': 'import b\n\n\ndef fetch():\n    return b.Holder().held\n',
    'd.py': 'from c import *\n',
    'e.py': 'from d import fetch\n\nend: int = fetch()\n',
  });
  const reply = await box.data('replace_text', { path: 'a.py', pattern: '1', replacement: '"one"' });
  expect([reply.complete, placesOf(reply)]).toEqual([true, ['e.py:3']]);
});

const PUT = 'export function put(n: number): void {}\n';
const TO_STRING = ['n: number', 'n: string'];

test.each([
  [
    'a module that is held as a value',
    {
      'a.ts': PUT,
      'z.ts': "import * as api from './a';\nexport const z: Record<string, (n: number) => void> = api;\n",
    },
    TO_STRING,
  ],
  [
    'a module that is passed on as a value',
    {
      'a.ts': PUT,
      'b.ts': "export * from './a';\n",
      'c.ts': "export * as store from './b';\n",
      'z.ts': "import { store } from './c';\nObject.values(store)[0](1);\n",
    },
    TO_STRING,
  ],
  ...[
    ['export function pick<T>(x: T): T { return x as never; }\n', ['x: T)', 'x: T[])']],
    ['export function pick(x: number[]) { return x; }\n', ['x: number[]', 'x: unknown']],
  ].map(([code, change]) => [
    `a result that follows from a parameter: ${change[1]}`,
    {
      'a.ts': code,
      'b.ts': "import { pick } from './a';\nexport const picked = pick([1]);\n",
      'z.ts': "import { picked } from './b';\npicked.length;\n",
    },
    change,
  ]),
  [
    'a script that becomes a module',
    { 'a.ts': 'declare const VERSION: string;\n', 'z.ts': 'export {};\nVERSION.length;\n' },
    ['declare', "import './z';\ndeclare"],
  ],
  [
    'a generated source that git ignores',
    { '.gitignore': 'z.ts\n', 'a.ts': PUT, 'z.ts': "import { put } from './a';\nput(1);\n" },
    TO_STRING,
  ],
])('a change reaches a file that does not name it, through %s', async (_, files, [pattern, replacement]) => {
  const box = project(files);
  box.git('init');
  const reply = await box.data('replace_text', { path: 'a.ts', pattern, replacement });
  expect([reply.complete, placesOf(reply)]).toEqual([true, ['z.ts:2']]);
  expect(await box.errors()).toEqual(['z.ts:2']);
});

test('a project file that is edited beside a new source is still named as unchecked', async () => {
  const edits = [
    { tool: 'replace_text', arguments: { path: 'tsconfig.json', pattern: 'true', replacement: 'false' } },
    { tool: 'write_file', arguments: { path: 'new.ts', content: 'export {};\n' } },
  ];
  expect((await project({}).data('apply_edits', { edits })).gaps).toMatchObject([{ paths: ['tsconfig.json'] }]);
});

test('diagnostics since a change to imported data looks at its users', async () => {
  const box = project({ 'd.json': '{"a": 1}', 'z.ts': "import d from './d.json';\nd.a;\n" });
  const { cursor } = await box.data('changes');
  box.write('d.json', '{"b": 1}');
  expect(await box.errors({ since: cursor })).toEqual(['z.ts:2']);
});

test('a user in a template language is named as unchecked', async () => {
  const box = project({ 'a.ts': PUT, 'page.astro': "---\nimport { put } from './a';\nput(1);\n---\n" });
  const reply = await box.data('replace_text', { path: 'a.ts', pattern: TO_STRING[0], replacement: TO_STRING[1] });
  for (const { gaps } of [reply, await box.data('diagnostics')])
    expect(gaps).toMatchObject([{ paths: ['page.astro'] }]);
});

const GO = { 'go.mod': 'module m\n\ngo 1.21\n' };
const PYTHON = bystanders(21, 'far/m#.py', '');

for (const [name, server, path, files, [pattern, replacement], broken] of [
  [
    'a build constraint',
    'gopls',
    'a.go',
    { ...GO, 'a.go': 'package m\n\nfunc helper() {}\n', 'z.go': 'package m\nvar _ = helper\n' },
    ['package', '//go:build plan9\n\npackage'],
    'z.go:2',
  ],
  [
    '__all__',
    'pyright-langserver',
    'a.py',
    { ...PYTHON, 'a.py': '__all__ = ["one", "two"]\none = two = 1\n', 'z.py': 'from a import *\nprint(two)\n' },
    [', "two"', ''],
    'z.py:2',
  ],
  [
    'a protocol',
    'pyright-langserver',
    'a.py',
    {
      ...PYTHON,
      'a.py': 'class Box:\n    def put(self, n: int) -> None: ...\n',
      'b.py':
        'from typing import Protocol\nclass Store(Protocol):\n    def put(self, n: int) -> None: ...\ndef use(store: Store) -> None: ...\n',
      'z.py': 'from a import Box; from b import use\nuse(Box())\n',
    },
    ['n: int', 'n: str'],
    'z.py:2',
  ],
  [
    'a range',
    'clangd',
    'a.hpp',
    {
      'a.hpp': 'struct Row {\n  int *begin() { return 0; }\n  int *end() { return 0; }\n};\n',
      'z.cpp': '#include "a.hpp"\nvoid f(Row row) { for (int n : row) {} }\n',
    },
    ['begin', 'first'],
    'z.cpp:2',
  ],
  [
    'an operator',
    'clangd',
    'a.hpp',
    {
      'a.hpp': 'struct V {};\ninline V operator+(V a, V) { return a; }\n',
      'z.cpp': '#include "a.hpp"\nV f(V a) { return a + a; }\n',
    },
    ['operator+', 'operator-'],
    'z.cpp:2',
  ],
]) {
  testWith([server])(`a change reaches a file that does not name it, through ${name}`, async () => {
    const reply = await sandbox(files).data('replace_text', { path, pattern, replacement });
    expect(placesOf(reply)).toEqual([broken]);
  });
}

test('a moved file that Go embeds is left to do', async () => {
  const box = sandbox({
    ...GO,
    'a.go': 'package m\n\nimport _ "embed"\n\n//go:embed a.txt\nvar text string\n',
    'a.txt': '',
  });
  const reply = await box.data('move_file', { from: 'a.txt', to: 'b.txt', check: false });
  expect(reply.gaps).toMatchObject([{ code: 'left-undone', paths: ['a.go'] }]);
});

testWith(['pyright-langserver'])('in Python, a body is followed only if its inferred type has changed', async () => {
  const box = sandbox({
    ...PYTHON,
    'a.py': 'def size():\n    return 1\nclass Box:\n    def fill(self) -> None:\n        self.held = size()\n',
    'b.py': 'from a import Box\ndef peek(box: Box):\n    return box.held\n',
    'z.py': 'from b import *\nend: int = peek(Box())\n',
  });
  const edit = { path: 'a.py', pattern: 'return 1', dry_run: true };
  expect(await box.text('replace_text', { ...edit, replacement: 'return int()' })).toContain('no new errors in');
  expect(await box.text('replace_text', { ...edit, replacement: 'pass\n    return 1' })).toContain('in 1 checked file');
  expect(placesOf(await box.data('replace_text', { ...edit, replacement: 'return "a"' }))).toEqual(['z.py:2']);
});

testWith(['clangd'])("a header's template is judged where it is instantiated", async () => {
  const box = withQuestions(
    sandbox({
      'a.h': 'template <class T> struct Box {\n  int get(T t) { return t.value(); }\n};\n',
      'z.cpp': '#include "a.h"\nstruct V { int value() { return 1; } };\nint main() { return Box<V>().get(V()); }\n',
    }),
  );
  expect(await box.errors()).toEqual([]);
  const reply = await box.data('replace_text', { path: 'a.h', pattern: 't.value', replacement: 't.other' });
  expect(reply.errors_introduced).toMatchObject([{ path: 'z.cpp', message: expect.stringContaining('other') }]);
});

testWith(['gopls'])('Go recovers from an import cycle, and follows what is embedded', async () => {
  const box = withQuestions(
    sandbox({
      ...GO,
      'a/a.go': 'package a\n\nimport _ "embed"\n\n//go:embed a.txt\nvar Text string\n',
      'a/a.txt': '',
      'b/b.go': 'package b\n\nimport "m/a"\n\nvar _ = a.Text\n',
    }),
  );
  expect(placesOf(await box.data('manage_imports', { path: 'a/a.go', add: ['import _ "m/b"'] }))).not.toEqual([]);
  await box.data('undo');
  expect(await box.errors()).toEqual([]);
  rmSync(box.at('a/a.txt'));
  expect(await box.errors()).toEqual(['a/a.go:5']);
  box.write('a/a.txt', '');
  expect(await box.errors()).toEqual([]);
  expect(placesOf(await box.data('manage_imports', { path: 'a/a.go', remove: ['embed'] }))).toHaveLength(1);
});

test('an error that moves with its code is neither introduced nor fixed', async () => {
  const box = project({ 'a.ts': 'export const kept = 1;\nexport const wrong: 0 = 1;\n' });
  const reply = await box.data('move_symbol', { symbol: 'wrong', destination: 'b.ts' });
  expect([reply.errors_introduced, reply.errors_fixed]).toEqual([[], []]);
});
