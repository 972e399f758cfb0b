import { expect, test } from 'vitest';
import { document, project } from '../support/config.ts';
import { sandbox } from '../support/sandbox.ts';
import { SAMPLES } from './samples.ts';

const samples = (...paths) => Object.fromEntries(paths.map((path) => [path, SAMPLES[path][0]]));
const shop = () =>
  sandbox({ ...samples('a.cs'), 'b.cs': 'namespace Shop.Core { partial class Cart { void Drop() => Add(2); } }\n' });

test.each(Object.keys(SAMPLES))('every symbol of %s is found, and is accepted as printed', async (path) => {
  const box = sandbox(samples(path));
  const { results } = await box.data('find_symbol', { query: '.', regex: true });
  expect(results.length).toBe(SAMPLES[path][1].split(';').filter((one) => !one.includes('impl ')).length);
  for (const { line, kind, symbol, name } of results) {
    for (const typed of [`${path}:${line} ${kind} ${symbol}`, symbol]) {
      const read = await box.data('read_symbol', { symbol: typed });
      expect(read.results[0], typed).toMatchObject({ symbol, text: expect.stringContaining(name) });
    }
  }
});

test('overloads are told apart, partial types joined, and slips forgiven aloud', async () => {
  const box = shop();
  expect(await box.text('read_symbol', { symbol: 'Add' })).toContain(
    'a.cs:15 method Shop.Core.Cart.Add(int)\na.cs:16 method Shop.Core.Cart.Add(string, int[])',
  );
  expect(await box.text('read_symbol', { symbol: 'Cart.Add(int id)' })).toMatch(
    /^\[a.cs:13-15 method Shop.Core.Cart.Add\(int\), version \w{8}\]\n {4}\/\/\/ <summary>.*\n.*\n.*\n\[By name: used in Cart.Drop\]$/,
  );
  expect((await box.data('read_symbol', { symbol: ['Cart<T>', 'a.cs:9 b'] })).results.map(({ path }) => path)).toEqual([
    'a.cs',
    'b.cs',
    'a.cs',
  ]);
  for (const symbol of ['cart.drop', 'Cart.Dorp'])
    expect(await box.text('read_symbol', { symbol })).toContain('this is Shop.Core.Cart.Drop()');
  expect(await box.text('find_symbol', { query: 'Chnaged' })).toContain('Shop.Core.Cart.Changed');
});

test('outline shows projects and types, and drops detail to fit', async () => {
  const box = shop();
  box.write(
    'Shop.csproj',
    '<Project><TargetFramework>net10.0</TargetFramework><ProjectReference Include="..\\Lib\\Lib.csproj" /></Project>',
  );
  expect(await box.text('outline', { depth: 1 })).toBe(
    'project Shop (Shop.csproj); net10.0; projects: Lib\n./\n  Shop.Core: Cart, Item, Colour',
  );
  expect(await box.text('outline', { target: 'Cart' })).toMatch(
    /^a.cs\n7: public partial class Cart.*\n {2}9: int a = 1, b = 2\n.*b.cs\n.*Drop/s,
  );
  for (let at = 0; at < 300; at++) box.write(`many/f${at}.cs`, SAMPLES['a.cs'][0].replaceAll('Cart', `Cart${at}`));
  expect(await box.text('outline', { target: 'Shop' })).toMatch(/Cart299.*leaves out members/s);
});

test('analyze ranks functions, and finds look-alikes', async () => {
  const body = (name, item) =>
    `function ${name}(list) { let sum = 0; for (const ${item} of list) { if (${item}.price > 0 && ${item}.ok) sum += ${item}.price * 2; } return round(sum, 2); }`;
  const box = sandbox({ 'a.js': `function plain() {}\n${body('total', 'item')}`, 'b.js': body('cost', 'each') });
  expect(await box.text('analyze', { target: 'a.js' })).toMatch(
    /^a.js:2 total: cyclomatic 4, cognitive 4, 1 line, calls 1\na.js:1 plain/,
  );
  expect(await box.text('analyze', { target: 'cost', report: 'duplicates' })).toBe(
    'b.js:1 cost (1 line) is 100% like a.js:2 total',
  );
});

test('read_file gives exact text, in pages, and only inside the roots', async () => {
  const box = sandbox({
    'a.txt': Buffer.from('\ufeffone\r\ntwo\r\n', 'utf16le'),
    long: 'line\n'.repeat(20_000),
    '../secret': '',
  });
  expect(await box.data('read_file', { path: 'a.txt', start_line: 2 })).toMatchObject({
    text: 'two\r\n',
    total_lines: 2,
  });
  expect(await box.text('read_file', { path: 'long' })).toMatch(
    /line\n\[13\d{3} lines left; next page: start_line=6\d{3}\]$/,
  );
  expect(await box.text('read_file', { path: '../secret' })).toContain('outside the roots');
});

test('changes names the symbols that changed since each cursor', async () => {
  const box = sandbox({ 'a.py': 'class A:\n    def f(self): pass\n    def g(self): pass\n' });
  await box.call('status');
  box.write('a.py', 'class A:\n    def f(self): return 1\nclass B:\n    x = 1\n');
  const { text, data } = await box.call('changes');
  expect(text).toContain('modified a.py (external): ~A.f, +B, -A.g');
  box.write('a.py', 'class A:\n    def f(self): return 1\nclass B:\n    x = 2\n');
  expect(await box.text('changes', { since: data.cursor })).toContain('(external): ~B.x\n');
});

test('documents can show signatures, in any language or by the rules for PHP', async () => {
  const source = (modifier) => ({ type: 'file', sourcePaths: ['src'], treeView: false, modifiers: [modifier] });
  const filter = { name: 'php-content-filter', options: { exclude_properties: ['size'], keep_doc_comments: false } };
  const documents = [
    document('all', source('signatures')),
    document('php', source('php-signature')),
    document('filter', source(filter)),
  ];
  const box = project({ documents }, { 'src/a.php': SAMPLES['a.php'][0], 'src/a.py': SAMPLES['a.py'][0] });
  expect(await box.read('all')).toMatch(/void\n {4}\{ \/\* \.\.\. \*\/ \}.*"""Adds."""\n```/s);
  expect(await box.read('php')).not.toMatch(/drop|\$local/);
  expect(await box.read('filter')).not.toMatch(/\$size|Adds\. \*\/|\$local/);
  expect(await box.read('filter')).toContain('drop');
});

test('find_symbol in a long C file agrees with a parse of all of it', async () => {
  const text = Array.from({ length: 60 }, (_, at) => SAMPLES['a.c'][0].replace(/add|point|cart/g, `$&${at}_`)).join(
    '\n',
  );
  const found = (args) => sandbox({ 'a.c': text }).text('find_symbol', args);
  for (const name of ['add31_', 'point7_', 'cart59_', 'cart0_'])
    expect(await found({ query: name })).toBe(await found({ query: `^${name}$`, regex: true }));
});
