import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

/** The file after the edit, or the refusal. */
async function edited(path, before, tool, args, files = {}) {
  const box = sandbox({ [path]: before, ...files });
  const reply = await box.call(tool, { check: false, ...args });
  return reply.isError ? reply.text : readFileSync(box.at(path), 'utf8');
}

const PARSERS = 'export class K {\n  static parse(s: string) { return s }\n  parse() { return 2 }\n}\n';

test.each([
  ['k.ts', PARSERS],
  ['k.js', 'function K() {}\nK.parse = function () {};\nK.prototype.parse = function () {};\n'],
  ['k.php', '<?php class K {\n  public $parse;\n  function parse() {}\n}\n'],
  ['k.rs', '\nstruct K { parse: u8 }\nimpl K { fn parse(&self) {} }\n'],
  ['k.rs', 'struct K;\nimpl A for K { fn parse(&self) {} }\nimpl B for K { fn parse(&self) {} }\n'],
  ['k.c', '\nstruct parse { int a; };\nint parse(void) { return 1; }\n'],
])('in %s, namesakes that are two symbols are ambiguous', async (path, text) => {
  expect(await edited(path, text, 'delete_symbol', { symbol: 'parse' })).toMatch(/ambiguous.*\nk\.\w+:2 .*\nk\.\w+:3 /);
});

test('a static method is renamed and added apart from its namesake', async () => {
  const rename = (symbol) => edited('k.ts', PARSERS, 'rename_symbol', { symbol, new_name: 'from' });
  expect(await rename('K.parse')).toContain('ambiguous');
  expect(await rename('k.ts:2 method K.parse')).toBe(PARSERS.replace('parse', 'from'));
  const add = (code) => edited('k.ts', 'class K {\n  parse() {}\n}\n', 'add_member', { target: 'K', code });
  expect(await add('static parse() {}')).toContain('  static parse() {}');
  expect(await add('parse() {}')).toContain('exists already');
});
