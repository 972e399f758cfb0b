/**
 * Runs the cases in `fixtures/edits/LANGUAGE/TOOL.txt`. A case is a title, the tool's arguments, the files before, the exact
 * reply, and the files that changed. To add one, write it up to its reply and run this with `UPDATE=1`; then read the result.
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { LANGUAGES } from '../src/languages/registry.ts';
import { PROJECT } from './support/built.ts';
import { testWith } from './support/projects.ts';
import { contentsOf, sandbox } from './support/sandbox.ts';

const FIXTURES = join(PROJECT, 'test/fixtures/edits');
const TOOLS = ['manage_imports', 'move_symbol', 'move_file'];

/** A carriage return is written as a sign, so that git and editors leave it alone. */
const shown = (text) => text.replaceAll('\r', '␍');

function parsed(text) {
  const [given] = text.split(/^(?=--- reply$)/m);
  const [head, ...sections] = given.split(/^--- before /m);
  const [title, args, needs = ''] = head.trim().split('\n');
  const files = sections.map((section) => /^(.*)\n([\s\S]*)/.exec(section.replaceAll('␍', '\r')).slice(1));
  return { given, title: title.slice(4), args: JSON.parse(args), programs: needs.split(' ').slice(1), files };
}

async function outcome(tool, { args, files }) {
  const box = sandbox(Object.fromEntries(files));
  const before = contentsOf(box.root);
  const reply = await box.text(tool, { check: false, ...args });
  const after = contentsOf(box.root);
  const changes = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort().map((path) => {
    if (!after[path]) return before[path] ? `--- gone ${path}\n` : '';
    return before[path]?.equals(after[path]) ? '' : `--- after ${path}\n${after[path]}`;
  });
  return shown(`--- reply\n${reply.replace(/Operation \w{8}/, 'Operation ID')}\n${changes.join('')}`);
}

test('each language that claims these tools has cases for each', () => {
  const claiming = LANGUAGES.filter(({ id, imports }) => imports && id !== 'tsx').map(({ id }) => id);
  expect(readdirSync(FIXTURES).sort()).toEqual(claiming.sort());
  for (const id of claiming)
    expect(readdirSync(join(FIXTURES, id)).sort()).toEqual(TOOLS.map((tool) => `${tool}.txt`).sort());
});

describe.each(readdirSync(FIXTURES).flatMap((language) => TOOLS.map((tool) => [language, tool])))(
  '%s %s',
  (language, tool) => {
    const path = join(FIXTURES, language, `${tool}.txt`);
    const cases = readFileSync(path, 'utf8').split(/\n(?==== )/);
    afterAll(() => process.env.UPDATE && writeFileSync(path, cases.join('\n')));
    for (const [at, text] of cases.entries()) {
      const fixture = parsed(text);
      testWith(fixture.programs)(fixture.title, async () => {
        const actual = fixture.given + (await outcome(tool, fixture));
        if (process.env.UPDATE) cases[at] = actual;
        else expect(actual).toBe(text);
      });
    }
  },
);
