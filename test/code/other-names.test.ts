/** Symbols that are used under another name, or through another declaration. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROGRAMS } from '../support/programs.ts';
import { open, testWith, withQuestions } from '../support/projects.ts';
import { sandbox } from '../support/sandbox.ts';

const tsconfig = '{"compilerOptions": {"allowJs": true, "module": "preserve", "noEmit": true, "types": []}}';
const project = (files) => withQuestions(sandbox({ 'tsconfig.json': tsconfig, ...files }));
const read = (box, path) => readFileSync(box.at(path), 'utf8');

test('a type and a value of one name are renamed together, and deleted apart', async () => {
  const box = project({
    'a.ts': 'export const Id = 1;\nexport type Id = number;\nexport const Un = 1;\nexport type Un = string;\n',
    'b.ts': "import { Id } from './a';\nexport const x: Id = Id;\n",
  });
  await box.data('delete_symbol', { symbol: 'a.ts:4:13' });
  await box.data('rename_symbol', { symbol: 'a.ts:2:13', new_name: 'Key' });
  expect(read(box, 'a.ts')).toBe('export const Key = 1;\nexport type Key = number;\nexport const Un = 1;\n');
  expect(await box.errors()).toEqual([]);
});

test('CommonJS names are followed, and renamed on both sides', async () => {
  const user = `const { add, other } = require('./lib');
const { add: plus } = require('./lib');
add(require('./lib').add());
plus();
other();
require('./one').single();
`;
  const box = project({
    'lib.js': 'function add() {}\nfunction inner() {}\nmodule.exports = { add, other: inner };\n',
    'one.js': 'exports.single = function () {};\n',
    'user.js': user,
  });
  expect(await box.related('add')).toContain('user.js:4');
  expect(await box.related('inner')).toContain('user.js:5');
  await box.data('rename_symbol', { symbol: 'add', new_name: 'sum' });
  await box.data('rename_symbol', { symbol: 'single', new_name: 'sole' });
  expect(read(box, 'lib.js')).toContain('{ sum, other: inner }');
  expect(read(box, 'user.js')).toBe(user.replaceAll('add', 'sum').replace('single', 'sole'));
});

test('a default export is found by the imports of its file', async () => {
  const box = project({
    'a.ts': 'export default function first() {}\n',
    'b.ts': 'export default function second() {}\n',
    'c.ts': 'export default function third() {}\n',
    'd.ts': 'export default function fourth() {}\n',
    'user.ts': "import('./a').then((m) => m.default());\nexport const lazy = () => import('./b');\n",
    'View.vue': "<script>\nimport Other from './c';\n</script>\n",
  });
  expect(await box.related('first')).toEqual(['a.ts:1', 'user.ts:1']);
  for (const symbol of ['first', 'second', 'third'])
    expect(await box.text('delete_symbol', { symbol }), symbol).toContain('was not deleted');
  await box.data('delete_symbol', { symbol: 'fourth' });
});

test('a member that is looked up by a string is not renamed behind its back', async () => {
  const box = project({ 'a.ts': "export class A {\n  only() {}\n}\nexport const f = (a: any) => a['only']();\n" });
  expect(await box.text('rename_symbol', { symbol: 'A.only', new_name: 'one' })).toContain('Nothing was renamed');
});

test('the overrides of other classes are no uses of an override', async () => {
  const heir = (name) => `export class ${name} extends A {\n  m() {}\n}\n`;
  const box = project({ 'a.ts': `class A {\n  m() {}\n}\n${heir('B')}${heir('C')}` });
  await box.data('delete_symbol', { symbol: 'B.m' });
  box.write('b.ts', "import { B } from './a';\nnew B().m();\n");
  expect(await box.text('delete_symbol', { symbol: 'C.m' })).toContain('b.ts:2');
});

testWith(PROGRAMS.cpp.programs)('virtual functions are one family', async () => {
  const box = open('cpp', {
    'x.cpp':
      '#include "lib.hpp"\nstruct Circle : Shape {\n  int area() override;\n};\nint Circle::area() { return 1; }\n',
    'y.cpp': '#include "lib.hpp"\nint g(Shape& s) { return s.area(); }\nstruct Other { int area(); };\n',
    'z.cpp': '#include <exception>\nstruct E : std::exception { const char* what() const noexcept override; };\n',
  });
  expect(await box.text('delete_symbol', { symbol: 'Circle.area' })).toContain('y.cpp:2');
  expect(await box.text('rename_symbol', { symbol: 'E.what', new_name: 'why' })).toContain('in a library');
  const reply = await box.data('rename_symbol', { symbol: 'Circle.area', new_name: 'extent' });
  expect(reply).toMatchObject({ complete: true, errors_introduced: [] });
  expect(['lib.hpp', 'x.cpp', 'y.cpp'].map((path) => read(box, path).match(/area/g))).toEqual([null, null, ['area']]);
});
