import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { generatedFiles } from '../scripts/generated-files.ts';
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

test('only mcp/ knows the SDK, and only one file watches', () => {
  expect(new Set(filesWith(/from '@modelcontextprotocol/).map(roomOf))).toEqual(new Set(['mcp']));
  expect(filesWith(/\bwatch(File)?\b[^;]*from 'node:fs/)).toEqual(['watch/events.ts']);
});

test.each(Object.entries(generatedFiles()))('%s is up to date (npm run docs)', (path, text) => {
  expect(readFileSync(join(PROJECT, path), 'utf8')).toBe(text);
});
