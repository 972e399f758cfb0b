import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SAMPLES } from '../code/samples.ts';
import { sandbox } from '../support/sandbox.ts';

const read = (box, path) => readFileSync(box.at(path), 'utf8');
async function edited(path, before, tool, args, files = {}) {
  const box = sandbox({ [path]: before, ...files });
  const reply = await box.call(tool, { check: false, ...args });
  return reply.isError ? reply.text : read(box, path);
}

test.each(Object.keys(SAMPLES))(
  'in %s, writing a symbol back changes nothing, and a small change only itself',
  async (path) => {
    const source = SAMPLES[path][0].replaceAll('\n', '\r\n');
    const box = sandbox({ [path]: source });
    for (const { line, kind, symbol } of (await box.data('find_symbol', { query: '.', regex: true })).results) {
      const aim = `${path}:${line} ${kind} ${symbol}`;
      for (const { text } of (await box.data('read_symbol', { symbol: aim })).results) {
        expect(await box.data('replace_symbol', { symbol: aim, code: text }), aim).toMatchObject({ operation: null });
        if (!/\b[123]\b/.test(text)) continue;
        await box.data('replace_symbol', {
          symbol: aim,
          code: text.replace(/\b[123]\b/, '7').replaceAll('\r', ''),
          check: false,
        });
        expect(read(box, path), aim).toBe(source.replace(text, text.replace(/\b[123]\b/, '7')));
        await box.data('undo', { check: false });
      }
    }
  },
);

const member = (text) => `class C\n{\n\t/// Old.\n\t[Old]\n\t${text}\n}\n`;
test.each([
  [
    'a.cs',
    member('int M() => 1;'),
    { symbol: 'M', code: 'int M()\n{\n    return 2;\n}' },
    member('int M()\n\t{\n\t\treturn 2;\n\t}'),
  ],
  [
    'a.cs',
    member('int M() => 1;'),
    { symbol: 'M', code: '/// New.\n[New]\nint M() => 1;' },
    member('int M() => 1;').replaceAll('Old', 'New'),
  ],
  [
    'a.cs',
    member('int M() => 1;'),
    { symbol: 'M', code: '[New]\nint M() => 1;' },
    member('int M() => 1;').replace('[Old', '[New'),
  ],
  [
    'a.cs',
    member('int M() => 1;'),
    { symbol: 'M', code: 'return 2;', part: 'body' },
    member('int M() {\n\t\treturn 2;\n\t}'),
  ],
  [
    'a.cs',
    member('int M() => 1;'),
    { symbol: 'M', code: 'New.', part: 'doc' },
    member('int M() => 1;').replace('Old.', 'New.'),
  ],
  [
    'a.cs',
    member('int M() => 1;'),
    { symbol: 'M', code: '', part: 'attributes' },
    member('int M() => 1;').replace('\t[Old]\n', ''),
  ],
  ['a.cs', member('int a = 1, b = 2;'), { symbol: 'b', code: 'int b = 5;' }, member('int a = 1, b = 5;')],
  ['a.cs', member('int a = 1, b = 2;'), { symbol: 'a', code: 'long a = 5;' }, /shares its statement/],
  [
    'a.cs',
    member('void M(int a) {} void M(string s) {}'),
    { symbol: 'M', code: 'void M() {}' },
    /C.M\(int\)\n.*C.M\(string\)/,
  ],
  ['a.cs', member('void M(int a) {}'), { symbol: 'M(bool)', code: 'void M() {}' }, /There is no symbol/],
  ...['export const f = () => 2;', 'const f = () => 2', 'f = () => 2'].map((code) => [
    'a.ts',
    "'😀'; export const f = () => 1;\n",
    { symbol: 'f', code },
    "'😀'; export const f = () => 2;\n",
  ]),
  ['a.ts', 'function f() {}\n', { symbol: 'f', code: 'function f( {' }, /does not parse/],
  [
    'a.ts',
    'class A {\n  f() {}\n}\n',
    { symbol: 'f', code: 'f() {\n  return `a\nb`;\n}' },
    'class A {\n  f() {\n    return `a\nb`;\n  }\n}\n',
  ],
  [
    'a.ts',
    'function f() {\r\n  a();\n  b();\r\n}\n',
    { symbol: 'f', code: 'function f() {\n  a();\n  c();\n}' },
    'function f() {\r\n  a();\n  c();\r\n}\n',
  ],
  [
    'a.py',
    'class A:\n    @x\n    def f(self):\n        """Doc."""\n        return 1\n',
    { symbol: 'f', code: 'def f(self):\n  return 2' },
    'class A:\n    @x\n    def f(self):\n        """Doc."""\n        return 2\n',
  ],
  [
    'a.py',
    'def f():\n    """Doc."""\n    return 1\n',
    { symbol: 'f', code: 'if a:\n    return 2', part: 'body' },
    'def f():\n    """Doc."""\n    if a:\n        return 2\n',
  ],
])('replace_symbol %# in %s', async (path, before, args, after) => {
  expect(await edited(path, before, 'replace_symbol', args)).toEqual(
    typeof after === 'string' ? after : expect.stringMatching(after),
  );
});

test.each([
  ['a.ts', 'class A {}\n', { target: 'A', code: 'f() {\n    g();\n}' }, 'class A {\n\tf() {\n\t\tg();\n\t}\n}\n'],
  [
    'a.ts',
    'class A {\n  a = 1; // one\n  c = 3;\n}\n',
    { target: 'A', code: 'b = 2;', after: 'a' },
    'class A {\n  a = 1; // one\n  b = 2;\n  c = 3;\n}\n',
  ],
  ['a.ts', 'enum E {\n  A,\n}\n', { target: 'E', code: 'B' }, 'enum E {\n  A,\n  B,\n}\n'],
  ['a.ts', 'class A { f() {} }', { target: 'A', code: 'f() {}' }, /exists already/],
  [
    'a.py',
    'class A:\n    pass\n',
    { target: 'A', code: 'def f(self):\n    pass' },
    'class A:\n    def f(self):\n        pass\n',
  ],
  ['a.py', 'x = 1\n', { target: 'a.py', code: 'def f(): ...' }, 'x = 1\n\n\ndef f(): ...\n'],
  [
    'a.go',
    'package p\n\ntype A struct{}\n',
    { target: 'A', code: 'func (A) F() {\n  g()\n}' },
    'package p\n\ntype A struct{}\n\nfunc (A) F() {\n\tg()\n}\n',
  ],
  [
    'a.rs',
    'struct A;\nimpl A {\n    fn f() {}\n}\n',
    { target: 'A', code: 'fn g() {}' },
    'struct A;\nimpl A {\n    fn f() {}\n    fn g() {}\n}\n',
  ],
  [
    'P.cs',
    'partial class P\n{\n    int a;\n}\n',
    { target: 'P', code: 'int b;' },
    'partial class P\n{\n    int a;\n    int b;\n}\n',
  ],
  ['P.cs', 'partial class P { }', { target: 'P', code: 'int made;' }, /A.g.cs:1 field P.made exists/],
  ['a.c', 'int z;\n#ifdef T\nint a;\n#endif\n', { target: 'a.c', code: 'int b;' }, /#endif\nint b;\n$/],
  [
    'a.h',
    '#pragma once\n#ifndef A\n// A.\n#define A\nint a;\n#else\n#error\n#endif\n// A.\n',
    { target: 'a.h', code: 'int b;' },
    /int a;\nint b;\n#else/,
  ],
  [
    'a.h',
    '#ifndef A_H\n#define A_H\nint a;\n#endif\n',
    { target: 'a.h', code: 'int b;' },
    '#ifndef A_H\n#define A_H\nint a;\nint b;\n#endif\n',
  ],
  [
    'a.h',
    '#ifdef __cplusplus\nextern "C" {\n#endif\nint a;\n#ifdef __cplusplus\n}\n#endif\n',
    { target: 'a.h', code: 'int b;' },
    /int a;\nint b;\n#ifdef/,
  ],
])('add_member %# in %s', async (path, before, args, after) => {
  const files = { '.editorconfig': '[*.ts]\nindent_style = tab', 'A.g.cs': 'partial class P { int made; }' };
  expect(await edited(path, before, 'add_member', args, files)).toEqual(
    typeof after === 'string' ? after : expect.stringMatching(after),
  );
});

test.each([
  [
    'A.java',
    'class A {\n  int a;\n\n  /** Doc. */\n  void f() { f(); }\n\n  int b;\n}\n',
    'f',
    'class A {\n  int a;\n\n  int b;\n}\n',
  ],
  ['A.java', 'class A { int a = 1, b = 2; }', 'a', 'class A { int b = 2; }'],
  ['A.java', 'class A { void f() {}\n void g() { f(); } }', 'f', /A.java:2: void g/],
  ['A.java', 'class A { void f() {}\n String s = "f"; }', 'f', /A.java:2/],
  ['a.ts', 'export function f() {}\nexport const o = { f: 1 }.f;\n', 'a.ts:1', 'export const o = { f: 1 }.f;\n'],
  ['a.c', 'static ATOMIC size_t n = 0;\nint b;\n', 'n', 'int b;\n'],
  ['a.c', '#define M(x) do { \\\n  /* Why. */ \\\n  x; } while (0)\nint b;\n', 'M', 'int b;\n'],
  ['a.c', 'int f() {\n  int a;\n', 'f', /does not parse to its end/],
  ['a.c', 'static A size_t n = 0;\n', 'n', /may be declared in a file that does not parse: a.c:1/],
])('delete_symbol %# in %s', async (path, before, symbol, after) => {
  expect(await edited(path, before, 'delete_symbol', { symbol })).toEqual(
    typeof after === 'string' ? after : expect.stringMatching(after),
  );
});

test.each([
  [
    'a.ts',
    "import { a, b } from './x';\n\nf();\n",
    { add: ["import { c } from './x';", "import d from 'd';"], remove: 'a' },
    "import { b, c } from './x';\nimport d from 'd';\n\nf();\n",
  ],
  ['a.ts', "import { z, y, unused } from './x';\nz(y);\n", { organize: true }, "import { y, z } from './x';\nz(y);\n"],
  ['a.py', '"""Doc."""\n\nx = 1\n', { add: ['os', 'os'] }, '"""Doc."""\n\nimport os\n\nx = 1\n'],
  [
    'a.go',
    'package p\n\nimport (\n\t"fmt"\n\t"io"\n)\n',
    { add: 'os', remove: 'fmt' },
    'package p\n\nimport (\n\t"io"\n\t"os"\n)\n',
  ],
  [
    'a.cs',
    'using B;\r\nusing Old;\r\nclass C {}',
    { add: ['A', 'System'], remove: 'Old', organize: true },
    'using System;\r\nusing A;\r\nusing B;\r\nclass C {}',
  ],
  [
    'a.c',
    '#include <a.h>\n#ifdef TEST\n#include <b.h>\n#endif\n',
    { add: 'b.h' },
    '#include <a.h>\n#include <b.h>\n#ifdef TEST\n#include <b.h>\n#endif\n',
  ],
  ['a.py', 'import a\nclass A: pass\nimport z\n', { add: 'b' }, 'import a\nimport b\nclass A: pass\nimport z\n'],
  [
    'a.c',
    '#ifndef G\n#define G\n#endif\nint a;\n',
    { add: 'b.h' },
    '#ifndef G\n#define G\n#endif\n\n#include <b.h>\nint a;\n',
  ],
  [
    'a.h',
    '#ifndef G\r\n#define G\r\n#endif\r\n',
    { add: 'b.h' },
    '#ifndef G\r\n#define G\r\n\r\n#include <b.h>\r\n#endif\r\n',
  ],
  [
    'a.cs',
    '#if NET\nusing A;\nclass C {}\n#endif\n',
    { add: ['A', 'B'] },
    '#if NET\nusing A;\nusing B;\nclass C {}\n#endif\n',
  ],
  ['a.cs', '#define A\nclass C {}', { add: 'B' }, '#define A\n\nusing B;\nclass C {}'],
])('manage_imports %# in %s', async (path, before, args, after) => {
  expect(await edited(path, before, 'manage_imports', { path, ...args })).toBe(after);
});

test.each([
  [{ pattern: 'a\nb', replacement: '$1\nc' }, '$1\r\nc a\r\n'],
  [{ pattern: '^(b) (a)$', replacement: '$2 $1', regex: true }, 'a\r\na b\r\n'],
  [
    { pattern: 'a', replacement: 'x', expected_count: 1 },
    'Expected 1, and found 2. Nothing was changed.\na.txt:1: a\na.txt:2: b a',
  ],
  [{ pattern: '(b) a', replacement: '\\$<>1', regex: true }, 'a\r\n\\1\r\n'],
  [{ pattern: '(b) a', replacement: '\\1', regex: true }, expect.stringContaining('For the group, write $1')],
  [{ pattern: 'A', replacement: 'x' }, 'The pattern was not found; case and spaces count. Nothing was changed.'],
])('replace_text %j', async (args, after) => {
  expect(await edited('a.txt', 'a\r\nb a\r\n', 'replace_text', { files: '*.txt', ...args })).toEqual(after);
});

test('a target that has changed from outside is refused and shown, and one beside it is not', async () => {
  const source = (a, b) => `class C { int A() { return ${a}; }\n int B() { return ${b}; } }`;
  const box = sandbox({ 'C.java': source(1, 1) });
  const replace = (value, more) =>
    box.text('replace_symbol', { symbol: 'A', code: `int A() { return ${value}; }`, ...more });
  const [{ version }] = (await box.data('read_symbol', { symbol: 'A' })).results;
  box.write('C.java', source(1, 2));
  await replace(3);
  await replace(4);
  expect(read(box, 'C.java')).toBe(source(4, 2));
  expect(await replace(5, { version })).toContain('has changed since');
  box.write('C.java', source(6, 2));
  expect(await replace(7)).toMatch(/has changed since.*return 6/s);
  await box.call('read_file', { path: 'C.java' });
  box.write('C.java', source(8, 8));
  expect(await box.text('write_file', { path: 'C.java', content: '' })).toContain('has changed since');
  expect(read(box, 'C.java')).toBe(source(8, 8));
});

test('new code that is complex, or like other code, is pointed out', async () => {
  const body = (name) => `int ${name}(int a) { ${'if (a > 1 && check(a)) a--; '.repeat(8)}return a; }`;
  const box = sandbox({ 'A.java': 'class A { }', 'B.java': `class B { ${body('old')} }` });
  expect(await box.text('add_member', { target: 'A', code: body('fresh') })).toMatch(
    /No language server.*is complex: cyclomatic 17.*like B.java:1 method B.old/s,
  );
});
