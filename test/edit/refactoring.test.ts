import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { loadSettings } from '../../src/policy/settings.ts';
import { PROGRAMS } from '../support/programs.ts';
import { open, testWith } from '../support/projects.ts';
import { contentsOf, sandbox } from '../support/sandbox.ts';

const read = (box, path) => readFileSync(box.at(path), 'utf8');

describe.each(Object.entries(PROGRAMS))('%s', (language, { programs, library, user, uses }) => {
  testWith(programs)(
    'a rename reaches every project and goes back exactly, and an edit reports the callers that it breaks',
    async () => {
      const box = open(language);
      await box.related('add');
      box.write(user(1), `\ufeff${uses(1, 2).replaceAll('\n', '\r\n')}`);
      box.write('notes.md', 'add');
      const before = contentsOf(box.root);
      const dry = await box.data('rename_symbol', { symbol: 'add', new_name: 'plus', dry_run: true });
      expect(contentsOf(box.root)).toEqual(before);
      const renamed = await box.data('rename_symbol', { symbol: 'add', new_name: 'plus' });
      expect(renamed).toMatchObject({
        diff: dry.diff,
        errors_introduced: [],
        complete: true,
        notes: expect.arrayContaining([expect.stringContaining('notes.md:1')]),
      });
      expect(read(box, user(1))).toBe(before[user(1)].toString().replaceAll('add', 'plus'));
      expect(await box.errors()).toEqual([]);
      await box.data('rename_symbol', { symbol: 'plus', new_name: 'add' });
      expect(contentsOf(box.root)).toEqual(before);

      expect(await box.text('rename_symbol', { symbol: 'add', new_name: 'if' })).toContain('keyword');
      expect(await box.text('delete_symbol', { symbol: 'add' })).toContain(user(1));
      const { errors_introduced: errors } = await box.data('delete_symbol', { symbol: 'add', force: true });
      expect(new Set(errors.map(({ path }) => path))).toEqual(new Set([library, user(0), user(1)]));
      expect((await box.data('undo')).errors_fixed).toHaveLength(errors.length);
      expect(await box.server()).toMatchObject({ reloads: 0 });
    },
  );
});

describe('in TypeScript', () => {
  const project = (files) => sandbox({ 'tsconfig.json': PROGRAMS.typescript.files['a/tsconfig.json'], ...files });

  test('a rename follows re-exports and shorthands, and refuses clashes', async () => {
    const box = project({
      'a.ts': 'export const add = 1;\nexport const taken = 2;\n',
      'index.ts': "export { add } from './a';\n",
      'b.ts':
        "import { add } from './index';\nexport const o = { add };\nexport const f = (inner: number) => add + inner;\nconst top = 1;\n",
    });
    const before = contentsOf(box.root);
    for (const name of ['taken', 'inner', 'top'])
      expect(await box.text('rename_symbol', { symbol: 'a.ts:1', new_name: name }), name).toContain(
        'Nothing was changed',
      );
    await box.data('rename_symbol', { symbol: 'a.ts:1', new_name: 'plus' });
    expect(read(box, 'index.ts') + read(box, 'b.ts')).toMatch(
      /^export \{ plus \} .*import \{ plus \} .*\{ add: plus \}.*=> plus/s,
    );
    await box.data('rename_symbol', { symbol: 'plus', new_name: 'add' });
    expect(contentsOf(box.root)).toEqual(before);
  });

  test('symbols, files and folders move with their imports', async () => {
    const box = project({
      'x.ts': 'export const x = 1;\n',
      'a.ts':
        "import { x } from './x';\n\nconst y = 2;\n\n/** Doc. */\nexport function f() {\n  return x + y;\n}\n\nexport const z = f();\n",
      'b.ts': "import { f, z } from './a';\n\nexport const b = f() + z;\n",
    });
    expect(await box.data('move_symbol', { symbol: 'f', destination: 'lib/f.ts' })).toMatchObject({
      errors_introduced: [],
      notes: [expect.stringContaining('lib/f.ts -> a.ts -> lib/f.ts')],
    });
    expect(read(box, 'lib/f.ts')).toBe(
      "import { x } from '../x';\nimport { y } from '../a';\n\n/** Doc. */\nexport function f() {\n  return x + y;\n}\n",
    );
    await box.data('move_file', { from: 'lib', to: 'deep/er' });
    await box.data('move_file', { from: 'x.ts', to: 'deep/y.ts' });
    expect(read(box, 'b.ts')).toContain("import { z } from './a';\nimport { f } from './deep/er/f';");
    expect((await box.data('diagnostics')).results).toEqual([]);
  });

  test('steps see each other, and fail together', async () => {
    const box = project({ 'a.ts': 'export function f() {}\n' });
    const edits = [
      {
        tool: 'write_file',
        arguments: { path: 'b.ts', content: "import { f } from './a';\nexport function g() {}\n" },
      },
      { tool: 'replace_symbol', arguments: { symbol: 'g', part: 'body', code: 'f();' } },
      { tool: 'rename_symbol', arguments: { symbol: 'f', new_name: 'h' } },
    ];
    expect(await box.text('apply_edits', { edits: [...edits, edits[2]] })).toContain('No edit was made. Edit 4');
    expect(Object.keys(contentsOf(box.root))).toEqual(['a.ts', 'tsconfig.json']);
    expect(await box.text('apply_edits', { edits })).toContain('changed 2 files; no new errors');
    expect(read(box, 'b.ts')).toBe("import { h } from './a';\nexport function g() {\n  h();\n}\n");
  });
});

test('a Python file moves with its importers, and a C# file with its old-style project', async () => {
  const project = (...names) =>
    `<Project>\r\n${names.map((name) => `  <Compile Include="${name}" />\r\n`).join('')}</Project>`;
  const box = sandbox({
    'p/__init__.py': '',
    'p/a.py': 'from .c import y\n',
    'p/c.py': 'from .a import x\n',
    'p/q/__init__.py': '',
    'm.py': 'from p.a import x\nimport p.a\n',
    'O.csproj': project('A.cs'),
    'A.cs': '',
  });
  expect(await box.text('move_file', { from: 'p/a.py', to: 'p/q/b.py', check: false })).toContain('+import p.q.b\n');
  expect(['p/q/b.py', 'p/c.py', 'm.py'].map((path) => read(box, path).split(' ')[1])).toEqual(['..c', '.q.b', 'p.q.b']);
  await box.data('move_file', { from: 'A.cs', to: 'Sub/B.cs', check: false });
  await box.data('write_file', { path: 'C.cs', content: '', check: false });
  expect(read(box, 'O.csproj')).toBe(project('Sub\\B.cs', 'C.cs'));
});

describe('in Python', () => {
  const source =
    'from __future__ import annotations\nimport typing as t\n\nif t.TYPE_CHECKING:\n    from .user import U\n\nLIMIT = A = 1\n\n\ndef typed(u: U):\n    return u\n\n\ndef limited():\n    return LIMIT\n\n\nlimited()\n';
  const files = { 'p/__init__.py': '', 'p/a.py': source, 'p/b.py': 'LIMIT = 99\n', 'p/user.py': 'from . import a\n' };

  test('a move keeps imports for types as such, and follows "from . import"', async () => {
    const box = sandbox(files);
    await box.data('move_symbol', { symbol: 'typed', destination: 'p/c.py', check: false });
    expect(read(box, 'p/c.py')).toMatch(
      /^from __future__ import annotations\n.*TYPE_CHECKING:\n {4}from .user import U\n/s,
    );
    await box.data('move_file', { from: 'p/a.py', to: 'p/z.py', check: false });
    expect(read(box, 'p/user.py')).toBe('from . import z as a\n');
  });

  test('what would change the meaning of the program is refused', async () => {
    const { text } = sandbox(files);
    expect(await text('move_symbol', { symbol: 'limited', destination: 'p/b.py' })).toContain('another of that name');
    expect(await text('move_symbol', { symbol: 'limited', destination: 'p/c.py' })).toContain('import cycle');
    expect(await text('delete_symbol', { symbol: 'LIMIT', path: 'p/a.py', force: true })).toContain('shares its');
  });
});

test('statements cannot spill out of an arrow, and a string keeps its lines', async () => {
  const box = sandbox({ 'a.ts': 'const f = (x) => x;\n', 'b.py': 'def g():\n    pass\n' });
  const body = (symbol, code) => box.text('replace_symbol', { symbol, code, part: 'body', check: false });
  expect(await body('f', 'log(x); x++')).toContain('needs braces');
  await body('g', 'run(\n    """a\nb"""\n)');
  expect(read(box, 'b.py')).toContain('"""a\nb"""');
});

testWith(PROGRAMS.go.programs)('a Go method that only an interface reaches is not deleted', async () => {
  const main =
    'package main\n\nimport (\n\t"fmt"\n\t"os"\n)\n\ntype T int\n\nfunc (T) String() string { return os.Args[0] }\n\nfunc main() { fmt.Println(T(1)) }\n';
  const box = sandbox({ 'go.mod': 'module m\n\ngo 1.21\n', 'main.go': main });
  expect(await box.text('delete_symbol', { symbol: 'T.String' })).toContain('was not deleted');
  await box.data('manage_imports', { path: 'main.go', add: ['io'], check: false });
  expect(read(box, 'main.go')).toContain('"fmt"\n\t"io"\n\t"os"');
});

test('with a slow server, an edit checks the likeliest files and says that it left the rest', async () => {
  const command = [process.execPath, fileURLToPath(new URL('../support/slow-server.mjs', import.meta.url))];
  const settings = loadSettings(JSON.stringify({ languageServers: { rust: { command } } }));
  const users = Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`m${at}.rs`, 'fn g(a: Cart) {}']));
  const box = sandbox({ 'a.rs': 'struct Cart { size: u8 }', ...users, 'z.rs': 'fn g() { x.size }' }, { settings });
  const reply = await box.data('replace_symbol', { symbol: 'Cart.size', code: 'size: u16' });
  expect(reply).toMatchObject({ complete: false, notes: [expect.stringMatching(/likeliest \d+ of 102 files/)] });
  // Its errors count how often it has been asked, so each file that was asked twice has one that is new.
  expect(reply.errors_introduced.map(({ path }) => path)).toEqual(reply.errors_fixed.map(({ path }) => path));
  expect(reply.errors_introduced.slice(0, 2)).toMatchObject([{ path: 'a.rs' }, { path: 'z.rs' }]);
});

testWith(PROGRAMS.python.programs)("a rename reaches a file that pyright's config leaves out", async () => {
  const old = PROGRAMS.python.uses(1, 2);
  const box = open('python', { 'pyrightconfig.json': '{"exclude": ["old.py"]}', 'old.py': old });
  await box.data('rename_symbol', { symbol: 'add', new_name: 'plus' });
  expect(read(box, 'old.py')).toBe(old.replaceAll('add', 'plus'));
});

testWith(PROGRAMS.csharp.programs)('a C# type that moves to another namespace can still see its old one', async () => {
  const box = open('csharp', {
    'A/Old.cs': 'namespace Shop.Old;\n\nclass Stays {}\n\nclass Moves : Stays {}\n',
    'A/New.cs': 'namespace Shop.New;\n',
  });
  const reply = await box.data('move_symbol', { symbol: 'Moves', destination: 'A/New.cs' });
  expect([reply.errors_introduced, read(box, 'A/New.cs')]).toEqual([[], expect.stringContaining('using Shop.Old;')]);
});

test('an old error is not taken for a new one when a rename changes its words', async () => {
  const box = sandbox({ 'tsconfig.json': '{}', 'a.ts': 'export class Cart {}\nnew Cart().missing;\n' });
  const reply = await box.data('rename_symbol', { symbol: 'Cart', new_name: 'Basket' });
  expect(reply).toMatchObject({ errors_introduced: [], errors_fixed: [] });
  expect(await box.text('diagnostics')).toContain("on type 'Basket'");
});

test.each([
  ['export default function make(a) {}', ['(a)', '(a, b)'], "import build from './lib';\nbuild(1);"],
  [
    'export function old(a) {}',
    ['(a)', '(a, b)'],
    "import { fresh } from './middle';\nfresh(1);",
    "export { old as fresh } from './lib';",
  ],
  [
    'function inner() { return 1; }\nexport const outer = () => inner();',
    ['1', "''"],
    "import { outer } from './lib';\nouter() * 2;",
  ],
  [
    'export class Base { constructor(a) {} }',
    ['(a)', '(a, b)'],
    "import { Kid } from './middle';\nnew Kid(1);",
    "import { Base } from './lib';\nexport class Kid extends Base {}",
  ],
  ['export function f(o?: { m(): void }) { return 1; }', ['1', "''"], "import { f } from './lib';\nf() * 2;"],
  [
    "export type Mode = 'a' | 'b';",
    ["'b'", "'c'"],
    "import type { Job } from './middle';\n(job: Job) => job.mode === 'b';",
    "import type { Mode } from './lib';\nexport interface Job { mode: Mode }",
  ],
])('an edit reports a user that it breaks from afar: %s', async (lib, [pattern, replacement], user, middle = '') => {
  const tsconfig = '{"compilerOptions": {"strict": false}}';
  const box = sandbox({ 'tsconfig.json': tsconfig, 'lib.ts': lib, 'middle.ts': middle, 'user.ts': user });
  const reply = await box.data('replace_text', { path: 'lib.ts', pattern, replacement });
  expect(reply.errors_introduced).toMatchObject([{ path: 'user.ts', line: 2 }]);
});

test('an edit of very many symbols has the users of the last one checked', async () => {
  const names = Array.from({ length: 300 }, (_, at) => `${'long'.repeat(20)}${at}`);
  const declared = (value) => names.map((name) => `const ${name} = ${value};\n`).join('');
  const box = sandbox({ 'tsconfig.json': '{}', 'lib.ts': declared(1), 'user.ts': `${names.at(-1)} * 2;` });
  const reply = await box.data('write_file', { path: 'lib.ts', content: declared("''"), overwrite: true });
  expect(reply).toMatchObject({ complete: true, errors_introduced: [{ path: 'user.ts' }] });
});
