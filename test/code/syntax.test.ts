import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extensionOf } from '../../src/base/paths.ts';
import { declaringPatterns } from '../../src/code/declaring.ts';
import { measuresTask, syntaxTask } from '../../src/code/syntax/tasks.ts';
import { qualifiedName } from '../../src/languages/common/model.ts';
import { languageOf } from '../../src/languages/registry.ts';
import { SAMPLES } from './samples.ts';

const job = (path, text) => ({ language: languageOf(path, text).id, text });
const parse = (path, text = SAMPLES[path][0]) => syntaxTask.run(job(path, text));

test.each(Object.keys(SAMPLES))('%s has its declarations, with LF or CRLF', async (path) => {
  const [source, expected] = SAMPLES[path];
  for (const text of [source, source.replaceAll('\n', '\r\n')]) {
    const { declarations, errors } = await parse(path, text);
    const bases = (one) => (one.bases.length > 0 ? `: ${one.bases.map(({ name }) => name).join(' ')}` : '');
    expect(declarations.map((one) => `${one.kind} ${qualifiedName(one)}${bases(one)}`)).toEqual(expected.split(/;\s+/));
    expect(errors).toEqual([]);
    for (const { name, at } of declarations)
      if (!name.includes(' ')) expect(text.startsWith(name, at), name).toBe(true);
  }
});

test.each([
  ['a.ts', '/** Adds. */', '@logged', 'add(item: T): void'],
  ['a.cs', '/// <summary>Adds.</summary>', '[Obsolete]', 'public void Add(int id)'],
  ['a.py', '"""Adds."""', '@cached', 'async def add(self, item)'],
  ['a.go', '// Add adds.', undefined, 'func (c *Cart[T]) Add(item T)'],
  ['a.rs', '/// Adds.', '#[inline]', 'fn add(&self)'],
  ['A.java', '/** Adds. */', '@Override', 'public void add(List<String> items, int... rest)'],
  ['a.c', '/* Adds. */', undefined, 'char *add(int id)'],
  ['a.php', '/** Adds. */', '#[Pure]', 'public function add(int $id): void'],
])('%s tells the parts of a function apart', async (path, ...expected) => {
  const { doc, attributes, signature, body, whole } = (await parse(path)).declarations.find(
    (one) => /^add$/i.test(one.name) && one.body,
  );
  const part = (span) => span && SAMPLES[path][0].slice(...span);
  expect([part(doc), part(attributes), signature]).toEqual(expected);
  expect(whole).toEqual([Math.min(doc[0], attributes?.[0] ?? doc[0]), body[1]]);
});

/** The names that a file of this kind might declare on the line. */
function mayDeclare(path, line) {
  const isCandidate = (name) =>
    declaringPatterns({ source: name, isWhole: true })
      .find(({ extensions }) => extensions.includes(extensionOf(path)))
      .pattern.regex.test(line);
  return [...new Set(line.match(/\w+/g))].filter(isCandidate);
}

test.each(Object.keys(SAMPLES))('no declaration in %s is taken for a use', async (path) => {
  const [text] = SAMPLES[path];
  for (const { name, at } of (await parse(path)).declarations) {
    const line = text.slice(text.lastIndexOf('\n', at) + 1, text.indexOf('\n', at) >>> 0);
    expect(mayDeclare(path, line), line).toContain(/\w+/.exec(name)[0]);
  }
});

test.each([
  ['a.py', 'x = f(y).z', ['x']],
  ['a.ts', 'x = new A(b).c(d.e);', ['x']],
  ['a.ts', '[Symbol.iterator]() {}', ['Symbol', 'iterator']],
  ['a.cs', 'Task IStore.Add(Item item) {', ['Add', 'item']],
  ['a.cs', '_store.Add(item);', []],
  ['a.h', 'struct Cart final', ['struct', 'Cart', 'final']],
  ['a.c', '\tf(void) { g(); }', ['f', 'void', 'g']],
  ['a.c', '\tf(0);', ['0']],
  ['a.cs', 'namespace Shop.Core;', ['Core']],
])('in %s, %s may declare only %j', (path, line, names) => {
  expect(mayDeclare(path, line)).toEqual(names);
});

test('a syntax error costs only what it touches', async () => {
  const { declarations, errors } = await parse('a.ts', 'function a() { let = ; ) }\nfunction b() {}\n');
  expect(declarations.map(({ name }) => name)).toEqual(['a', 'b']);
  expect(errors).not.toEqual([]);
});

test('damaged files give ranges that lie in the text and in each other', async () => {
  const damage = fc.tuple(
    fc.constantFrom(...Object.keys(SAMPLES)),
    fc.nat(),
    fc.nat(30),
    fc.constantFrom('', '{', '(', '"', '/*', '😀', '\n'),
  );
  for (const [path, at, cut, added] of fc.sample(damage, 600)) {
    const [source] = SAMPLES[path];
    const text = source.slice(0, at % source.length) + added + source.slice((at % source.length) + cut);
    for (const { whole, head, body = whole } of (await parse(path, text)).declarations) {
      const offsets = [0, whole[0], body[0], body[1], whole[1], text.length];
      expect(offsets, text).toEqual(offsets.toSorted((a, b) => a - b));
      expect(head).toBeGreaterThanOrEqual(whole[0]);
    }
    await measuresTask.run(job(path, text));
  }
});

test.each([
  ['a.ts', 'function f() { for (const a of b) { if (a && b && c) g(); else if (d) x.h(); else i(); } }'],
  ['a.cs', 'class C { void F() { foreach (var a in b) { if (a && b && c) g(); else if (d) x.h(); else i(); } } }'],
  ['a.py', 'def f():\n for a in b:\n  if a and b and c: g()\n  elif d: x.h()\n  else: i()\n'],
  ['a.go', 'package p\nfunc f() { for range b { if a && b && c { g() } else if d { x.h() } else { i() } } }'],
  ['a.rs', 'fn f() { for a in b { if a && b && c { g() } else if d { x.h() } else { i() } } }'],
  ['a.java', 'class C { void f() { for (A a : b) { if (a && b && c) g(); else if (d) x.h(); else i(); } } }'],
  ['a.c', 'void f() { while (b) { if (a && b && c) g(); else if (d) x->h(); else i(); } }'],
  ['a.php', '<?php function f() { foreach ($b as $a) { if ($a && $b && $c) g(); elseif ($d) $x->h(); else i(); } }'],
])('the same function measures the same in %s', async (path, text) => {
  const [{ cyclomatic, cognitive, calls }] = (await measuresTask.run(job(path, text))).measures;
  expect([cyclomatic, cognitive, calls.map(({ name }) => name)]).toEqual([6, 6, ['g', 'h', 'i']]);
});
