import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { generatedFiles } from '../scripts/generated-files.ts';
import { LANGUAGES } from '../src/languages/registry.ts';
import { PROJECT } from './support/built.ts';

/** A folder imports only from the rows below its own. */
const ROWS = [
  ['start.ts', 'worker.ts', 'machine.ts'],
  ['cli'],
  ['mcp'],
  ['tools'],
  ['workspace'],
  ['config', 'edit'],
  ['code'],
  ['languages'],
  ['search'],
  ['watch'],
  ['tree'],
  ['policy'],
  ['base'],
];

const sources = readdirSync(join(PROJECT, 'src'), { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => ({ path, text: readFileSync(join(PROJECT, 'src', path), 'utf8') }));
const roomOf = (path) => path.split('/')[0];
const rowOf = (path) => ROWS.findIndex((row) => row.includes(roomOf(path)));
const filesWith = (pattern) => sources.filter(({ text }) => pattern.test(text)).map(({ path }) => path);

test('imports point downwards', () => {
  const imports = sources.flatMap(({ path, text }) =>
    [...text.matchAll(/(?:from |import\()'(\.[^']+\.ts)'/g)].map(([, target]) => [path, join(dirname(path), target)]),
  );
  expect(imports.length).toBeGreaterThan(100);
  expect(sources.filter(({ path }) => rowOf(path) < 0)).toEqual([]);
  expect(imports.filter(([from, to]) => roomOf(from) !== roomOf(to) && rowOf(to) <= rowOf(from))).toEqual([]);
});

test("only a language's own folder and the registry name it", () => {
  const families = new Set(LANGUAGES.map(({ family }) => family));
  const folderOf = (path) =>
    roomOf(path) === 'languages' && families.has(path.split('/')[1]) ? path.split('/')[1] : undefined;
  const shared = sources.filter(({ path }) => !folderOf(path) && !/^languages\/(registry|file-types)\.ts$/.test(path));
  // A lone 'c' is also a flag of commands, so it counts only beside a language.
  const ids = LANGUAGES.map(({ id }) => id)
    .filter((id) => id !== 'c')
    .join('|');
  const naming = new RegExp(
    `(?:===|!==|case|Named\\(|sOf\\() ?'(?:${ids})'|(?:family|\\.id) [!=]== '\\w+'(?<=language.*)|/\\^\\((?:\\w+\\|)*(?:${ids})[|)].*language|/(?:${[...families].join('|')})/[\\w-]+\\.ts'`,
  );
  expect(naming.test("file.language?.id === 'c'")).toBe(true);
  expect(shared.filter(({ text }) => naming.test(text)).map(({ path }) => path)).toEqual([]);
  const crossings = sources.filter(
    ({ path, text }) => folderOf(path) && [...families].some((other) => text.includes(`'../${other}/`)),
  );
  expect(crossings.map(({ path }) => path)).toEqual([]);
});

test('only mcp/ knows the SDK, and only one file watches', () => {
  expect(new Set(filesWith(/from '@modelcontextprotocol/).map(roomOf))).toEqual(new Set(['mcp']));
  expect(filesWith(/\bwatch(File)?\b[^;]*from 'node:fs/)).toEqual(['watch/events.ts']);
});

test.each(Object.entries(generatedFiles()))('%s is up to date (npm run docs)', (path, text) => {
  expect(readFileSync(join(PROJECT, path), 'utf8')).toBe(text);
});
