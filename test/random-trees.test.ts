/** Random file operations and random queries, against a walk of the disk and the plainest reading of each query. */
import { lstatSync, readdirSync, symlinkSync } from 'node:fs';
import { basename } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sandbox } from './support/sandbox.ts';

const plain = (text) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
const glob = (pattern) => {
  const wild = { '**/': '(.*/)?', '*': '[^/]*', '?': '[^/]', '.': '\\.' };
  return plain(pattern).replace(/\*\*\/|[*?.]/g, (token) => wild[token]);
};

const syllable = fc.constantFrom('a', 'b', 'Ab', 'abc', 'é', '.c', '_');
const word = fc.array(syllable, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
const pattern = fc
  .array(fc.oneof(syllable, fc.constantFrom('*', '?')), { minLength: 1, maxLength: 4 })
  .map((parts) => parts.join('').replace(/\*+/g, '*'));
const path = fc
  .tuple(fc.array(fc.constantFrom('a', 'Ab', 'é'), { maxLength: 3 }), fc.oneof(word, fc.constantFrom('a', 'Ab')))
  .map((parts) => parts.flat().join('/'));
const small = fc.nat(3);

const term = fc.oneof(
  word.map((text) => [text, (entry) => plain(entry.name).includes(plain(text))]),
  word.map((text) => [`case:diacritics:${text}`, (entry) => entry.name.includes(text)]),
  word.map((text) => [`exact:${text}`, (entry) => plain(entry.name) === plain(text)]),
  word.map((text) => [`path:${text}`, (entry) => plain(entry.path).includes(plain(text))]),
  pattern.map((text) => [`wildcards:${text}`, (entry) => new RegExp(`^${glob(text)}$`).test(plain(entry.name))]),
  fc
    .array(fc.oneof(syllable, fc.constant('')), { minLength: 2, maxLength: 3 })
    .map((parts) => parts.join('/'))
    .map((text) => [text, (entry) => plain(`/${entry.path}`).includes(plain(text))]),
  fc
    .tuple(fc.array(fc.oneof(pattern, fc.constant('**')), { minLength: 1, maxLength: 2 }), pattern)
    .map((parts) => parts.flat().join('/'))
    .map((text) => [`wildcards:${text}`, (entry) => new RegExp(`(^|/)${glob(text)}$`).test(plain(entry.path))]),
  fc
    .array(fc.constantFrom('a', 'bc', 'a?', '(ab|_)', '[bc]', '\\.', '.+', '(abc)*', '$'), {
      minLength: 1,
      maxLength: 4,
    })
    .map((parts) => parts.join(''))
    .map((text) => [`regex:"${text}"`, (entry) => new RegExp(text).test(plain(entry.name))]),
  fc.constant(['ext:c', (entry) => !entry.isFolder && entry.name.endsWith('.c')]),
  fc.constant(['folder:', (entry) => entry.isFolder]),
  fc.constant(['empty:', (entry) => entry.children?.length === 0]),
  small.map((size) => [`size:>${size}`, (entry) => !entry.isFolder && entry.size > size]),
  small.map((depth) => [`depth:${depth}`, (entry) => entry.path.split('/').length === depth + 1]),
  word.map((text) => [`child:${text}`, (entry) => entry.children?.some((name) => plain(name).includes(plain(text)))]),
);
const { query } = fc.letrec((tie) => ({
  query: fc.oneof(
    { maxDepth: 2 },
    term,
    tie('query').map(([text, passes]) => [`!<${text} >`, (entry) => !passes(entry)]),
    fc.tuple(tie('query'), tie('query')).map(([a, b]) => [`${a[0]} ${b[0]}`, (entry) => a[1](entry) && b[1](entry)]),
    fc
      .tuple(tie('query'), tie('query'))
      .map(([a, b]) => [`<${a[0]} >|<${b[0]} >`, (entry) => a[1](entry) || b[1](entry)]),
  ),
}));

const write = fc.tuple(fc.constant('write'), path, fc.string({ maxLength: 5 }));
const operation = fc.oneof(
  write,
  write,
  fc.tuple(fc.constantFrom('remove', 'move', 'move', 'link'), path, path),
  fc.tuple(
    fc.constant('write'),
    path.map((name) => `${name}/`),
  ),
);

function walk(box, folder = '') {
  return readdirSync(box.at(folder)).flatMap((name) => {
    const path = folder + name;
    const stats = lstatSync(box.at(path));
    const children = stats.isDirectory() ? readdirSync(box.at(path)) : undefined;
    const entry = { path, name: basename(path), size: stats.size, isFolder: stats.isDirectory(), children };
    return [entry, ...(children ? walk(box, `${path}/`) : [])];
  });
}

test.each(['events', 'poll'])('every answer equals a walk of the disk, with --watch %s', async (watch) => {
  const box = sandbox([], { watch });
  const operations = { ...box, link: (name) => symlinkSync('nowhere', box.at(name)) };
  const known = new Set();
  let cursor = (await box.data('changes')).cursor;
  let hits = 0;
  for (const [steps, [text, passes]] of fc.sample(fc.tuple(fc.array(operation, { maxLength: 4 }), query), 1200)) {
    for (const [name, ...args] of steps) {
      try {
        operations[name](...args);
      } catch {
        // The random paths do not always allow it.
      }
    }
    const entries = walk(box);
    const expected = entries.filter(passes).map((entry) => entry.path);
    expect(await box.find(text), text).toEqual(expected.sort());
    hits += expected.length;

    // The log, replayed, gives the same set of entries.
    const changes = await box.data('changes', { since: cursor, max_results: 1e6 });
    for (const { path, is_folder, change } of changes.results)
      known[change === 'deleted' ? 'delete' : 'add'](`${path} ${is_folder}`);
    expect([...known].sort()).toEqual(entries.map(({ path, isFolder }) => `${path} ${isFolder}`).sort());
    cursor = changes.cursor;
  }
  expect(hits).toBeGreaterThan(10_000);
});
