import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test, vi } from 'vitest';
import { isBinary } from '../../src/base/binary.ts';
import { decode } from '../../src/base/encoding.ts';
import { SourceFile } from '../../src/code/source-file.ts';
import { sandbox } from '../support/sandbox.ts';

const source = (words) => `class Menu {\n  string title = "${words}";\n}\n`;
const saved = (words, encoding) => iconv.encode(source(words), encoding);
const withStrayByte = (text) => Buffer.concat([Buffer.from(`${text}// `), Buffer.of(0xe9), Buffer.from(' end\n')]);
const MARKED_WESTERN = Buffer.concat([Buffer.from('\ufeff'), saved('Préférences', 'cp1252')]);
const PADDING = '// Only ASCII is here.\n'.repeat(12_000);
const DOCUMENT = 'documents: [{ description: All, outputPath: all.md, sources: [{ type: file, sourcePaths: [src] }] }]';

async function indexed(box) {
  await box.call('search_text', { pattern: 'anything' });
  await vi.waitFor(
    async () => expect(JSON.stringify(await box.data('status', {}))).toMatch(/"building":false/),
    10_000,
  );
}

test('valid UTF-8 and marked files are never a guess', () => {
  const encodings = fc.constantFrom('utf-8', 'utf-16le', 'utf-16be', 'utf-32le', 'utf-32be');
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), encodings, (text, encoding) => {
      expect(decode(Buffer.from(text))).toEqual({ text, encoding: 'utf-8' });
      const file = new SourceFile('a', iconv.encode(`\ufeff${text}`, encoding));
      expect([file.text, file.encoding, file.doubt()]).toEqual([text, encoding, undefined]);
      expect(file.withText(`${text}é`).bytes).toEqual(iconv.encode(`\ufeff${text}é`, encoding));
    }),
  );
});

test.each(['Préférences', 'café', 'Größe', 'año', '© 2020', '5 €', 'it’s “so”', 'ação', 'blåbær', '20 °C', 'déjà vu'])(
  'a short Windows-1252 source with %s is read rightly, and takes accents',
  (words) => {
    const file = new SourceFile('a', saved(words, 'cp1252'));
    expect(file.text).toBe(source(words));
    for (const added of ['Réglages', 'Paramètres', `${words} à côté`])
      expect(file.withText(source(added)).bytes).toEqual(saved(added, 'cp1252'));
  },
);

test.each([
  ['windows-1252', 'Préférences', 'Paramètres', ''],
  ['windows-1252', 'Préférences', 'Réglages', PADDING],
  ['gb18030', '获取用户的名称和地址', '获取用户的电话和地址', PADDING],
  ['cp932', '日本語のソースを表示します', '日本語のコメントを表示します', ''],
])('every tool sees one text in %s (%#)', async (encoding, words, others, before) => {
  const bytes = (text) => iconv.encode(before + source(text), encoding);
  const box = sandbox({ 'src/a.cs': bytes(words), 'b.cs': saved('Größe', 'cp1252'), 'context.yaml': DOCUMENT });
  const line = before.split('\n').length + 1;
  for (const _ of ['scanned', 'indexed']) {
    const { results, notes, complete } = await box.data('search_text', { pattern: words });
    expect([results.map((row) => `${row.path}:${row.line}`), complete]).toEqual([[`src/a.cs:${line}`], true]);
    expect(notes.join()).toMatch(new RegExp(`guess: src/a.cs \\(${encoding}\\).*Nothing matched.*b.cs`));
    await indexed(box);
  }
  expect(await box.text('search_files', { query: `content:"${words}"` })).toMatch(/^src.a.cs\n.*is a guess/);
  expect(await box.text('read_file', { path: 'src/a.cs', start_line: line })).toMatch(
    new RegExp(`${words}.*is a guess`, 's'),
  );
  expect(await box.text('read_symbol', { symbol: 'Menu', path: 'src' })).toContain(`is a guess: ${encoding}`);
  const document = JSON.stringify(await box.data('context-get', { path: 'all.md' }));
  expect(document).toContain(words);
  expect(document).toContain(`is a guess: ${encoding}`);
  await box.data('replace_text', { pattern: words, replacement: others, files: 'ext:cs' });
  expect(readFileSync(box.at('src/a.cs')).equals(bytes(others))).toBe(true);
});

test.each([
  ['UTF-8 with a stray byte', 'Préférences', withStrayByte(source('Préférences'))],
  ['UTF-8 with a distant stray byte', 'Préférences', withStrayByte(source('Préférences') + PADDING)],
  ['a word of GBK', '你好', saved('你好', 'gbk')],
  ['Windows-1251', 'Настройки', saved('Настройки программы', 'cp1251')],
  ['Windows-1250', 'Zażółć', saved('Zażółć', 'cp1250')],
  ['UTF-16 LE without a mark', 'title', saved('x', 'utf-16le')],
  ['UTF-16 BE without a mark', '用户', saved('获取用户的名称', 'utf-16be')],
  ['Windows-1252 after a UTF-8 mark', 'Préférences', MARKED_WESTERN],
  ['ASCII appended to UTF-16', 'title', Buffer.concat([saved('x', 'utf-16').subarray(0, 20), Buffer.from('title')])],
  ['a line of ASCII after UTF-16', 'needle', Buffer.concat([saved('x', 'utf-16'), Buffer.from('needle\r\n')])],
  ['UTF-16 after ASCII', 'needle', Buffer.concat([Buffer.from(`${PADDING}\n`), Buffer.from('needle\r\n', 'utf16le')])],
  ['eight NULs in a string', 'title', Buffer.from(source('\0'.repeat(8)) + PADDING)],
  ['eight NULs in Windows-1252', 'Préférences', saved(`Préférences${'\0'.repeat(8)}`, 'cp1252')],
  ['control characters in a short file', 'needle', Buffer.from('x="\0\x01\x02";needle')],
  ['a log that begins with NULs', 'needle', Buffer.from(`${'\0'.repeat(9000)}needle`)],
  ['a script with a payload', 'needle', Buffer.from(`#!/bin/sh\necho needle\n${'\0\xff\x01'.repeat(999)}`, 'latin1')],
  ['text with many NULs', 'title', Buffer.from('title\0a\0b\0\0c')],
])('%s is found or named, and no replacement skips it', async (_, pattern, bytes) => {
  const box = sandbox({ 'odd.cs': bytes, 'plain.cs': pattern });
  for (const output of ['files', 'lines']) {
    const { results, notes } = await box.data('search_text', { pattern, output });
    if (results.length < 2) expect(notes.join()).toMatch(/Incomplete.*odd.cs.*matches when read as/);
    await indexed(box);
  }
  expect((await box.data('search_text', { pattern: 'absent' })).complete).toBe(true);
  expect(await box.text('replace_text', { pattern, replacement: 'x', files: '*' })).toContain('odd.cs');
});

test('a file that its mark does not fit carries the doubt, and is not written', async () => {
  const box = sandbox({ 'a.cs': MARKED_WESTERN });
  expect(await box.text('read_file', { path: 'a.cs' })).toMatch(/not valid utf-8, which its byte order mark.*line 2/);
  const halfPair = Buffer.from('\ufeffa\ud800b', 'utf16le');
  for (const bytes of [
    MARKED_WESTERN,
    halfPair,
    saved('x', 'utf-16').subarray(0, -1),
    Buffer.of(0, 0, 254, 255, 1, 2, 3, 4),
  ]) {
    const file = new SourceFile('a', bytes);
    expect(file.doubt()).toContain('is a guess');
    expect(() => file.withText(`x${file.text}`)).toThrow();
  }
});

test('find_symbol names a source that counts as binary', async () => {
  const box = sandbox({ 'a.ts': `export function padded() {\n  return '${'\0'.repeat(8)}';\n}\n` });
  expect(await box.text('find_symbol', { query: 'padded' })).toMatch(/a.ts: it counts as binary/);
});

test('UTF-8 with a stray byte takes ASCII, and gains no invalid bytes', () => {
  const file = new SourceFile('a', withStrayByte(source('Préférences')));
  expect(file.doubt()).toContain('UTF-8 with stray bytes, the first on line 4');
  expect(file.withText(file.text.replace('title', 'name')).bytes).toEqual(
    withStrayByte(source('Préférences').replace('title', 'name')),
  );
  for (const added of ['Réglages', 'é', '你'])
    expect(() => file.withText(file.text.replace('title', added))).toThrow('is a guess');
});

test('whatever is guessed, an edit is refused or puts no wrong character into the file', () => {
  const samples = [
    ...['表示', 'ソ', '能', '表', '予定表', 'ソースを表示します'].map((words) => [words, 'cp932']),
    ...['你好', '设置', '中', '获取用户的名称和地址'].map((words) => [words, 'gbk']),
    ['功能', 'big5'],
    ['설정', 'cp949'],
    ['Привет', 'cp1251'],
  ];
  const edits = fc.tuple(fc.nat(50), fc.nat(2), fc.constantFrom('', 'x', '/', 'é', '用'));
  fc.assert(
    fc.property(fc.constantFrom(...samples), edits, ([words, encoding], [at, length, added]) => {
      const file = new SourceFile('a', saved(words, encoding));
      let after = file;
      try {
        after = file.withText(file.text.slice(0, at) + added + file.text.slice(at + length));
      } catch (error) {
        expect(error.message).toContain('is a guess');
      }
      const beyondAscii = iconv.decode(after.bytes, encoding).match(/[^\0-\x7f]/g) ?? [];
      expect(beyondAscii.filter((one) => !(words + added).includes(one))).toEqual([]);
    }),
    { numRuns: 2000 },
  );
});

test('a source with a NUL in a string is text to every tool', async () => {
  const text = (name) => `export function ${name}() {\n  return 'a\0b';\n}\n`;
  const box = sandbox({ 'a.ts': text('joined') });
  expect(await box.paths('search_text', { pattern: 'joined' })).toEqual(['a.ts']);
  expect(await box.text('outline', { target: 'a.ts' })).toContain('joined');
  expect((await box.data('read_file', { path: 'a.ts' })).text).toBe(text('joined'));
  await box.data('replace_text', { pattern: 'joined', replacement: 'glued', files: '*' });
  expect(readFileSync(box.at('a.ts'), 'utf8')).toBe(text('glued'));
});

test('real binaries are passed over, and leave a search complete', async () => {
  const program = readFileSync(process.execPath).subarray(0, 200_000);
  const noise = Buffer.from(fc.sample(fc.noBias(fc.nat(255)), { numRuns: 4000, seed: 1 }));
  const header = Buffer.from(
    `\x7fELF\x02\x01\x01${'\0'.repeat(9)}\x03\0>\0\x01${'\0'.repeat(50)}${'Error\0'.repeat(999)}`,
  );
  const files = { program, header, noise, 'a.tar': Buffer.from(`a.txt${'\0'.repeat(500)}ELF`) };
  expect(Object.values(files).map(isBinary)).toEqual([true, true, true, true]);
  expect(await sandbox(files).text('search_text', { pattern: 'E' })).toBe('[No matches]');
});
