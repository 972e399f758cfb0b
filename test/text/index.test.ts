import { existsSync, linkSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { CacheFile } from '../../src/policy/cache.ts';
import { withoutCase } from '../../src/search/text/signature.ts';
import { folder, toolsOn } from '../support/sandbox.ts';

const cacheFolder = () => join(process.env.FRESHET_HOME, 'cache/indexes');
const cached = () =>
  existsSync(cacheFolder()) ? readdirSync(cacheFolder()).map((name) => join(cacheFolder(), name)) : [];

function serve(root, options) {
  const tools = toolsOn([root], options);
  tools.workspace.start();
  const index = () => tools.workspace.textIndexes.get(tools.workspace.roots[0].tree);
  const holding = (pattern) => tools.paths('search_text', { pattern, output: 'files' });
  const built = async () => {
    await holding('anything');
    await vi.waitFor(() => expect(index().status.building).toBe(false), { timeout: 20_000, interval: 5 });
  };
  return { ...tools, holding, built, index };
}

/** Enough files for a saved index to be worth loading. */
async function manyFiles() {
  const disk = folder(Object.fromEntries(Array.from({ length: 1100 }, (_, at) => [`f${at}`, `word_${at}_end`])));
  await sleep(30);
  return disk;
}

test('letters that a pattern takes as equal get the same signature', () => {
  const letters = Array.from({ length: 0x1f000 }, (_, code) => String.fromCodePoint(code)).filter((one) =>
    /\p{Cased}/u.test(one),
  );
  const all = letters.join('');
  const apart = letters.filter(
    (letter) =>
      new Set(
        all
          .match(new RegExp(letter, 'giu'))
          .map((same) => withoutCase(same).replace(/[A-Z]/g, (one) => one.toLowerCase())),
      ).size > 1,
  );
  expect(apart).toEqual([]);
});

test.each(['auto', 'poll'])(
  'random patterns on a changing tree agree with a plain scan (--watch %s)',
  async (watch) => {
    const words = [
      'alpha',
      'Beta',
      'gamma_ray',
      'ÉCOLE',
      'école',
      'straſe',
      'STRASE',
      '日本語',
      'zq',
      'x1',
      ' ',
      ' ',
      '\n',
      '\n',
      '(',
      '$',
    ];
    const word = fc.constantFrom(...words);
    const text = fc.array(word, { maxLength: 12 }).map((parts) => parts.join(''));
    const escaped = word.map((one) => one.replace(/[($]/, '\\$&').replace('\n', '\\n'));
    const atom = fc.oneof(
      { weight: 4, arbitrary: escaped },
      fc
        .tuple(escaped, escaped, fc.constantFrom('', '?', '+', '{2}'))
        .map(([a, b, repeat]) => `(?:${a}|${b})${repeat}`),
      fc.constantFrom('.', '\\w+', '\\s', '^', '$', '\\b', '[ab]', '(?!alpha)'),
    );
    const step = fc.record({
      path: fc.constantFrom('a', 'b', 'd/a', 'd/b', 'e/f/a', 'z'),
      text: fc.option(text, { freq: 8 }),
      saved: fc.constantFrom('utf8', 'crlf', 'utf16le', 'padded'),
      source: fc.array(atom, { minLength: 1, maxLength: 3 }).map((atoms) => atoms.join('')),
      mode: fc.constantFrom('sensitive', 'insensitive'),
    });
    const disk = folder();
    const server = serve(disk.root, { watch });
    const model = new Map();
    let hits = 0;
    for (const [at, { path, text: typed, saved, source, mode }] of fc.sample(step, 500).entries()) {
      // Padding puts the text across the end of the first piece that is read.
      const contents =
        saved === 'padded' && at % 4 === 0 ? `${`${'-'.repeat(1022)}\n`.repeat(120)}${'-'.repeat(110)}${typed}` : typed;
      if (typed === null) disk.remove(path);
      else if (saved === 'utf16le') disk.write(path, Buffer.from(`\ufeff${contents}`, saved));
      else disk.write(path, saved === 'crlf' ? contents.replaceAll('\n', '\r\n') : contents);
      model.set(path, typed === null ? '' : contents);
      if (at % 25 === 0) await server.built();

      const regex = new RegExp(source, mode === 'sensitive' ? 'gmu' : 'gimu');
      const expected = [...model.keys()].sort().flatMap((name) => {
        const whole = model.get(name);
        const all = whole === '' ? [] : whole.replace(/\n$/, '').split('\n');
        const lineOf = (offset) => whole.slice(0, offset).split('\n').length;
        const spans =
          source.includes('\\n') &&
          [...whole.matchAll(regex)].map((match) => [
            lineOf(match.index),
            lineOf(match.index + Math.max(match[0].length - 1, 0)),
          ]);
        const matches = (line, number) =>
          spans ? spans.some(([from, to]) => from <= number && number <= to) : line.search(regex) >= 0;
        return all.flatMap((line, index) => (matches(line, index + 1) ? `${name}:${index + 1}:${line}` : []));
      });
      const { results } = await server.data('search_text', {
        pattern: source,
        regex: true,
        case: mode,
        max_results: 1e6,
      });
      expect(
        results.map((row) => `${row.path}:${row.line}:${row.text}`),
        source,
      ).toEqual(expected);
      hits += Math.sign(expected.length);
    }
    expect(hits).toBeGreaterThan(100);
  },
);

test('the index rules files out, through compaction, and never one that has changed', async () => {
  const disk = await manyFiles();
  linkSync(disk.at('f1'), disk.at('../other-name'));
  const server = serve(disk.root);
  await server.built();
  const { table } = server.workspace.roots[0].tree;
  expect((await server.index().narrow(table.isFile.copy(), 'word_77_end')).count()).toBeLessThan(20);

  for (let at = 0; at < 4200; at++) disk.write(`a/${at}`);
  await server.find('a');
  disk.remove('a');
  disk.remove('f0');
  await server.find('a');
  expect(table.generation).toBeGreaterThan(0);
  writeFileSync(disk.at('../other-name'), 'word_77_end');
  const { mtime } = statSync(disk.at('f78'));
  disk.write('f78', 'word_77_end');
  utimesSync(disk.at('f78'), mtime, mtime);
  expect(await server.holding('word_77_end')).toEqual(['f1', 'f77', 'f78']);
  linkSync(disk.at('f2'), disk.at('late'));
  disk.write('late', 'through the link');
  expect(await server.holding('through the link')).toEqual(['f2', 'late']);
});

test('a saved index is private, is checked against the disk, and serves a command that answers once', async () => {
  const disk = await manyFiles();
  const [first, second] = [serve(disk.root), serve(disk.root)];
  await Promise.all([first.built(), second.built()]);
  expect(cached().map((path) => statSync(path).mode & 0o777)).toEqual([0o600]);

  const { mtime } = statSync(disk.at('f78'));
  disk.write('f78', 'word_77_end');
  utimesSync(disk.at('f78'), mtime, mtime);
  const once = toolsOn([disk.root], { watch: 'poll' });
  expect(await once.paths('search_text', { pattern: 'word_77_end' })).toEqual(['f77', 'f78']);
  expect((await once.data('status')).indexes[0].text).toMatchObject({ files: 1099, building: false });
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['zeroed in part', (bytes) => bytes.fill(0, 20_000, bytes.length - 8)],
  ['empty', () => ''],
])('a saved index that is %s is built again', async (_how, damage) => {
  const disk = await manyFiles();
  await serve(disk.root).built();
  const [path] = cached();
  writeFileSync(path, damage(readFileSync(path)));
  const server = serve(disk.root);
  expect(await server.holding('word_77_end')).toEqual(['f77']);
  await server.built();
  expect(statSync(path).size).toBeGreaterThan(30_000);
});

test('the cache keeps to its size, and clears what a crash left', async () => {
  const [a, b, c, huge] = ['a', 'b', 'c', 'huge'].map((name) => new CacheFile('test', name, 250));
  for (const file of [a, b]) await file.write([new Uint8Array(100)]);
  writeFileSync(`${a.path}.1.part`, '');
  for (const path of [a.path, `${a.path}.1.part`]) utimesSync(path, 1, 1);
  await c.write([new Uint8Array(100)]);
  await huge.write([new Uint8Array(300)]);
  expect(cached().sort()).toEqual([b.path, c.path].sort());
});
