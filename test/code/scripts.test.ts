import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { interpreterOf } from '../../src/languages/common/shebang.ts';
import { testWith, withQuestions } from '../support/projects.ts';
import { sandbox } from '../support/sandbox.ts';

test.each([
  ['#!/usr/bin/python3.11 -u\n', 'python'],
  ['#! /usr/bin/env python3\r\n', 'python'],
  ['#!/usr/bin/env -S A=1 node --no-warnings', 'node'],
  ['#!/bin/sh\npython', 'sh'],
  ['# python', undefined],
])('the interpreter of %j', (text, name) => expect(interpreterOf(text)).toBe(name));

testWith(['pyright-langserver'])('a Python script is a source like any other', async () => {
  const script = '#!/usr/bin/env python3\nfrom lib import add\n\n\ndef nightly():\n    return add(1)\n';
  const box = withQuestions(
    sandbox({
      'lib.py': 'def add(n: int):\n    return n\n',
      'bin/nightly': script,
      'bin/other': '#!/bin/sh\nadd 1\n',
    }),
  );
  expect(await box.text('find_symbol', { query: 'nightly' })).toContain('bin/nightly');
  expect(await box.related('add')).toEqual(['bin/nightly:2', 'bin/nightly:6', 'lib.py:1']);
  expect(await box.errors()).toEqual([]);
  box.write('bin/nightly', `${script}add("x")\n`);
  expect(await box.errors()).toEqual(['bin/nightly:7']);
  expect(await box.data('rename_symbol', { symbol: 'add', new_name: 'plus' })).toMatchObject({ complete: true });
  expect(readFileSync(box.at('bin/nightly'), 'utf8')).not.toContain('add');
  await box.data('rename_symbol', { symbol: 'nightly', new_name: 'daily' });
  box.write('bin/nightly', '#!/bin/sh\nplus\n');
  expect(await box.related('plus')).toEqual(['lib.py:1']);
  box.write('bin/weekly', script.replaceAll('add', 'plus'));
  expect(await box.related('plus')).toHaveLength(3);
  box.remove('bin/weekly');
  expect(await box.related('plus')).toEqual(['lib.py:1']);
});

test('so is a Node script', async () => {
  const script = "#!/usr/bin/env node\nconst { add } = require('../lib.js');\nfunction cli() {\n  add(1);\n}\n";
  const box = withQuestions(
    sandbox({ 'lib.js': 'function add(n) {}\nmodule.exports = { add };\n', 'bin/cli': script }),
  );
  expect(await box.text('outline', { target: 'bin/cli' })).toContain('function cli');
  expect(await box.related('add')).toContain('bin/cli:4');
  box.write('bin/cli', `${script}add(2);\n`);
  expect(await box.related('add')).toContain('bin/cli:6');
});
