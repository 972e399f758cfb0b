import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLIENTS, connect, freshet } from '../support/built.ts';
import { folder, sandbox } from '../support/sandbox.ts';

const lines = async (box, args) =>
  (await box.data('search_text', args)).results.map(({ path, line }) => `${path}:${line}`).join(' ');

test.each([
  [{ pattern: 'cart' }, 'a:1 a:2 b/c:1'],
  [{ pattern: 'Cart' }, 'a:1'],
  [{ pattern: 'cart', case: 'sensitive' }, 'a:2 b/c:1'],
  [{ pattern: 'CART', case: 'insensitive', whole_word: true }, 'a:1 b/c:1'],
  [{ pattern: 'a.b' }, 'a:3'],
  [{ pattern: '\\Wcart\\S', regex: true }, 'a:2'],
  [{ pattern: '(?i)CARTS|^A\\.', regex: true }, 'a:2 a:3'],
  [{ pattern: 'cart$', regex: true }, 'a:1 b/c:1'],
  [{ pattern: 'cart\\s+\\w', regex: true }, ''],
  [{ pattern: 'cart\\n\\S', regex: true }, 'a:1 a:2 b/c:1 b/c:2'],
  [{ pattern: 'class[\\s\\S]*?b', regex: true }, 'a:1 a:2 a:3'],
  [{ pattern: 'cart\nσοφ' }, 'b/c:1 b/c:2'],
  [{ pattern: '\\r$', regex: true }, 'b/c:1 b/c:2'],
  [{ pattern: '^$', regex: true }, 'a:4'],
  [{ pattern: '\\p{Lu}{3}\\"?', regex: true }, 'b/c:2'],
  [{ pattern: 'σοφος' }, 'b/c:2'],
  [{ pattern: 'cart', files: '/b/' }, 'b/c:1'],
  [{ pattern: 'cart', path: 'a' }, 'a:1 a:2'],
])('%j finds %s', async (args, expected) => {
  const box = sandbox({ a: 'class Cart\ntwo carts\na.b\n\n', 'b/c': 'cart\r\nΣΟΦΟΣ\r\n', d: 'axb' });
  expect(await lines(box, args)).toBe(expected);
});

test('text is found however it was saved; binaries, links and FIFOs are passed over', async () => {
  const text = 'first\r\ncafé 😀\r\n';
  const utf16 = Buffer.from(`\ufeff${text}`, 'utf16le');
  const box = sandbox({
    be: Buffer.from(utf16).swap16(),
    bin: `\0\x01\x02\x03\x04\x05${text}`,
    bom: `\ufeff${text}`,
    le: utf16,
  });
  symlinkSync(folder({ secret: text }).at('secret'), box.at('link'));
  execFileSync('mkfifo', [box.at('fifo')]);
  expect(await box.text('search_text', { pattern: 'É 😀', case: 'insensitive' })).toBe(
    ['be', 'bom', 'le'].map((name) => `${name}\n2: café 😀`).join('\n'),
  );
  expect(await lines(box, { pattern: '^first$', regex: true })).toBe('be:1 bom:1 le:1');
  expect(await box.text('search_text', { pattern: 'first', path: 'link' })).toContain('outside the roots');
});

test('context is shown once, and the three outputs agree', async () => {
  const box = sandbox({ a: '1\nx\n3\nx\n5\n6\n7\n8\nx\n', b: 'x' });
  expect(await box.text('search_text', { pattern: 'x', context: 1 })).toBe(
    'a\n1- 1\n2: x\n3- 3\n4: x\n5- 5\n8- 8\n9: x\nb\n1: x',
  );
  expect(await box.text('search_text', { pattern: 'x', output: 'files' })).toBe('a\nb');
  expect(await box.text('search_text', { pattern: 'x', output: 'count' })).toBe(
    '4 matching lines in 2 files:\n3 a\n1 b',
  );
});

test('5,000 hits, one on a 1 MB line, give a bounded reply, the true total and stable pages', async () => {
  const long = `${'a'.repeat(5e5)}needle${'b'.repeat(5e5)}\n`;
  const box = sandbox({ long, many: `${'filler '.repeat(20)}\nneedle\n`.repeat(4999) });
  const first = await box.call('search_text', { pattern: 'needle', max_results: 5000 });
  expect(first.text.length).toBeLessThan(40_000);
  expect(first.data.total_found).toBe(5000);
  expect(first.data.results[0]).toMatchObject({ column: 500_001, text: expect.stringMatching(/^…a+needleb+…$/) });
  expect(await lines(box, { pattern: 'needle', offset: 4998 })).toBe('many:9996 many:9998');
});

test('a full page stops the search, and the pages still join', async () => {
  const names = Array.from({ length: 900 }, (_, at) => `d${at % 7}/f${at}`);
  const box = sandbox(Object.fromEntries(names.map((name) => [name, 'hit\n'])));
  const seen = [];
  for (let offset = 0; offset !== null; ) {
    const page = await box.data('search_text', { pattern: 'h.t', regex: true, offset, max_results: 250 });
    if (offset === 0) expect(page.total_found).toBe(null);
    seen.push(...page.results.map(({ path }) => path));
    offset = page.next_offset;
  }
  expect(seen).toEqual(names.sort());
});

test('what cannot be searched is named', async () => {
  const box = sandbox({ huge: 'text\n'.repeat(2000), small: 'text\n' });
  truncateSync(box.at('huge'), 200 * 2 ** 20);
  expect(await box.data('search_text', { pattern: 'text\n', output: 'files' })).toMatchObject({
    results: [{ path: 'small' }],
    complete: false,
    notes: [expect.stringContaining('huge')],
  });
});

test('a miss says what was passed over, and exclude holds', async () => {
  const box = sandbox({ 'node_modules/m.js': 'needle', 'k.pem': 'needle', 'context.yaml': 'exclude: ["*.pem"]' });
  expect(await box.text('search_text', { pattern: 'needle' })).toContain('node_modules/');
  expect(await lines(box, { pattern: 'needle', include_ignored: true })).toBe('node_modules/m.js:1');
  expect(await box.text('search_text', { pattern: 'needle', path: 'k.pem' })).toContain('hidden');
  expect(await box.text('search_text', { pattern: '[[:digit:]]', regex: true })).toContain('dialect');
  expect(await box.text('search_text', { pattern: 'a|b.*' })).toContain('Pass regex');
});

test('a runaway pattern is stopped, can be cancelled, and holds up no other call', async () => {
  const box = sandbox({ slow: `${'a'.repeat(60)}!` });
  const args = { pattern: '^(a+)+$', regex: true };
  const stopped = box.text('search_text', args);
  const cancelled = box.call('search_text', args, { signal: AbortSignal.timeout(100) });
  expect(await Promise.race([stopped, box.text('search_files', { query: 'slow' })])).toBe('slow');
  expect((await cancelled).text).toContain('cancelled');
  expect(await stopped).toMatch(/spent 2 s on .*slow/);
});

test.each([
  ['content:hello', 'a.txt b.md'],
  ['ext:txt !content:world', 'ansi.txt wide.txt'],
  ['case:content:Hello', 'a.txt'],
  ['content:<hello world>', 'a.txt'],
  ['regex:content:^wor', 'a.txt'],
  ['ww:content:hell', ''],
  ['prefix:content:hell', 'a.txt b.md'],
  ['wildcards:content:h?llo*d', 'a.txt'],
  ['exact:content:hello', 'b.md'],
  ['utf16content:wide', 'wide.txt'],
  ['ansicontent:café€', 'ansi.txt'],
])('the query %s finds %s', async (query, expected) => {
  const wide = Buffer.from('wide', 'utf16le');
  const box = sandbox({
    'a.txt': 'Hello\nworld\n',
    'b.md': 'hello',
    'wide.txt': wide,
    'ansi.txt': Buffer.from('café\x80', 'latin1'),
  });
  expect((await box.find(query)).join(' ')).toBe(expected);
});

test('content: reads nothing outside the roots', async () => {
  const scope = `path:${folder({ secret: 'x' }).root}`;
  expect(await sandbox().text('search_files', { query: 'content:x', scope })).toContain('outside the roots');
});

describe('the built package', () => {
  test.each(CLIENTS)('gives a %s client fresh answers', async (kind) => {
    const disk = folder({ a: 'before' });
    const { text } = await connect(kind, ['--root', disk.root]);
    expect(await text('search_text', { pattern: 'before' })).toBe('a\n1: before');
    await expect.poll(() => text('status')).toContain('text index: 1 file,');
    disk.write('a', 'after!');
    expect(await text('search_text', { pattern: 'after' })).toBe('a\n1: after!');
  });

  test('greps as grep does', () => {
    const { root } = folder({ 'a.ts': 'one\ntwo words\n', 'b.md': 'sword' });
    const grep = (...args) => {
      const { stdout, status } = freshet(['grep', ...args], { cwd: root });
      return [stdout, status];
    };
    expect(grep('word')).toEqual(['a.ts:2:two words\nb.md:1:sword\n', 0]);
    expect(grep('-C1', '-w', 'two')).toEqual(['a.ts-1-one\na.ts:2:two words\n', 0]);
    expect(grep('-c', '-E', 'one|two')).toEqual(['2\n', 0]);
    expect(grep('-l', 'word', 'b.md')).toEqual(['b.md\n', 0]);
    expect([grep('absent'), grep('-E', '(')]).toEqual([
      ['', 1],
      ['', 2],
    ]);
  });
});
