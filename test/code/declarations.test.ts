import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { syntaxTask } from '../../src/code/syntax/tasks.ts';
import { qualifiedName } from '../../src/languages/common/model.ts';
import { languageOf } from '../../src/languages/registry.ts';
import { sandbox } from '../support/sandbox.ts';

/** A file, and its declarations. */
const FILES = {
  'patterns.ts': [
    `export const { one, two: second, three = 3, four: { deep }, ...rest } = api;
export const [first, , [inner], ...others] = list, plain = 1;
const {
  five: fifth,
  six: sixth = 6,
  ...remains
} = api;
const { imported } = require('./a');
function f() { const { local } = api; }
`,
    `variable one; variable second; variable three; variable deep; variable rest; variable first; variable inner;
     variable others; variable plain; variable fifth; variable sixth; variable remains; function f`,
  ],
  'objects.ts': [
    `export const config = Object.freeze({
  port: 80,
  'db': { host: 'h', open: () => 1 },
  passed,
  alike: alike,
  [computed]: 1,
} as const);
export default { name: 'n' };
call({ argument: 1 });
class A { constructor(plain, private readonly id?: number) { this.inherited = 1; } }
`,
    `variable config; property config.port; property config.db; property config.db.host; function config.db.open;
     property name; class A; constructor A.constructor; field A.id`,
  ],
  'factories.js': [
    `function connect() {
  const self = {};
  self.send = function (text) {};
  self.count = 0;
  api.close = () => {};
  return self;
}
function Point(x) {
  this.x = x;
}
Point.prototype.unit = 'px';
class Cart {
  constructor() {
    this.items = [];
    this.onAdd = () => {};
    this.add = this.add.bind(this);
  }
  add() { this.items = []; }
}
(function () {
  exports.version = 1;
})();
process.env.MODE = 'a';
module.exports = function main() {};
`,
    `function connect; function connect.send; function connect.api.close; function Point; property Point.x;
     variable Point.unit; class Cart; constructor Cart.constructor; field Cart.items; method Cart.onAdd; method Cart.add;
     property version; function main`,
  ],
  'targets.py': [
    `RED, GREEN = 1, 2
(low, [middle, *high]), _ = bounds()
(
    FIRST,
    SECOND,
) = range(2)
class Point:
    def __init__(self):
        self.x, self.y = 0, 0
        local, other = 1, 2
`,
    `variable RED; variable GREEN; variable low; variable middle; variable high; variable FIRST; variable SECOND;
     class Point; constructor Point.__init__; field Point.x; field Point.y`,
  ],
  'macros.h': [
    `GEO_BEGIN_NAMESPACE
class GEO_API Forward;
class GEO_API Polygon final : public Base {
  Q_OBJECT
 public:
  GEO_API explicit Polygon(int n);
  GEO_API ~Polygon() GEO_NOEXCEPT;
  int area() const LOCKS_EXCLUDED(mutex) override;
  bool operator==(const Polygon& other) const GEO_NOEXCEPT;
  operator bool() const;
 private slots:
  void update() REQUIRES(mutex) {}
 private:
  std::vector<int> points GUARDED_BY(mutex);
  Shape* owner PT_GUARDED_BY(mutex) = nullptr;
};
struct GEO_ALIGNED(8) GEO_API Point { int x; };
GEO_API std::string describe(const Polygon& polygon);
GEO_DEPRECATED("no") GEO_API
void reset();
API Status check(int n);
DWORD WINAPI run(LPVOID data) { if (data) CALL(data); return (DWORD) LIMIT; }
namespace detail GEO_VISIBILITY(hidden) {
extern GEO_API const int limit;
}
GEO_END_NAMESPACE
`,
    `class Polygon; constructor Polygon.Polygon(int); method Polygon.~Polygon(); method Polygon.area();
     method Polygon.operator==(const Polygon&); method Polygon.operator bool(); method Polygon.update();
     field Polygon.points; field Polygon.owner; struct Point; field Point.x; function describe(const Polygon&);
     function reset(); function check(int); function run(LPVOID); namespace detail; variable detail.limit`,
  ],
  'macros.c': [
    `__BEGIN_DECLS
PyAPI_FUNC(Object *) _Py_make(int n) __THROW __nonnull ((1));
ZEXTERN int ZEXPORT deflate OF((int level, int flush));
asmlinkage int __init notrace start(void) { return 0; }
static int limit __read_mostly = 3;
struct header { __u8 kind; char __user *data; } __packed;
int SSL_READ(int n);
#ifdef A
  static size_t
  indented(size_t);
	struct header *
	tabbed(int a,
	       int b);
#endif
`,
    `function _Py_make; function deflate; function start; variable limit; struct header; field header.kind;
     field header.data; function SSL_READ; function indented; function tabbed`,
  ],
};

const parse = (path, text) => syntaxTask.run({ language: languageOf(path, text).id, text });
const listed = ({ declarations }) => declarations.map((one) => `${one.kind} ${qualifiedName(one)}`);

test.each(Object.entries(FILES))('%s has its declarations, with LF or CRLF', async (path, [source, expected]) => {
  for (const text of [source, source.replaceAll('\n', '\r\n')]) {
    const syntax = await parse(path, text);
    expect(listed(syntax)).toEqual(expected.split(/;\s+/));
    expect(syntax.errors).toEqual([]);
  }
});

test.each(Object.entries(FILES))('each of %s is found, written back, and deleted or refused', async (path, [text]) => {
  const box = sandbox({ [path]: text });
  const before = await parse(path, text);
  for (const one of before.declarations) {
    const symbol = `${path}:${text.slice(0, one.at).split('\n').length} ${one.kind} ${qualifiedName(one)}`;
    expect(await box.text('find_symbol', { query: one.name })).toContain(symbol);
    await box.data('read_symbol', { symbol });
    await box.data('replace_symbol', { symbol, code: text.slice(...one.whole), check: false });
    expect(readFileSync(box.at(path), 'utf8')).toBe(text);

    const reply = await box.call('delete_symbol', { symbol, force: true, check: false });
    if (one.isInseparable) {
      expect(reply.text).toContain('shares its statement');
      continue;
    }
    const after = await parse(path, readFileSync(box.at(path), 'utf8'));
    const [start, end] = one.share ?? one.whole;
    const staying = before.declarations.filter(({ at }) => at < start || at >= end);
    expect([listed(after), after.errors], symbol).toEqual([listed({ declarations: staying }), []]);
    await box.data('undo', {});
  }
});

test('a macro goes with the declaration that it decorates, and one that is a statement stays', async () => {
  const box = sandbox({
    'a.cpp': 'REGISTER(a)\nGEO_API Status f() REQUIRES(m);\nAPI int g();\nextern "C" int i();\nint h();\n',
  });
  for (const symbol of ['f', 'g', 'i']) await box.data('delete_symbol', { symbol, force: true, check: false });
  expect(readFileSync(box.at('a.cpp'), 'utf8')).toBe('REGISTER(a)\nint h();\n');
});

test('a field that a constructor declares is renamed in all its uses', async () => {
  const box = sandbox({
    'a.ts': 'export class A {\n  constructor(readonly id: number) {}\n}\n',
    'b.js': "import { A } from './a';\nexport class B {\n  constructor() {\n    this.size = new A(1).id;\n  }\n}\n",
    'c.js': "import { B } from './b';\nnew B().size;\n",
    'tsconfig.json': '{"compilerOptions": {"allowJs": true, "noEmit": true}}',
  });
  await box.data('rename_symbol', { symbol: 'A.id', new_name: 'key' });
  await box.data('rename_symbol', { symbol: 'B.size', new_name: 'length' });
  expect(await box.paths('search_text', { pattern: 'id|size', regex: true })).toEqual([]);
});

test('a change to the value of a pattern is checked in the users of its names', async () => {
  const box = sandbox({
    'a.ts': 'export const { one, two } = { one: 1, two: 2 };\n',
    'b.ts': "import { one } from './a';\nexport const n: number = one;\n",
    'tsconfig.json': '{}',
  });
  expect(await box.text('replace_text', { path: 'a.ts', pattern: '1', replacement: "'1'" })).toContain('b.ts:2');
  expect(await box.text('rename_symbol', { symbol: 'two', new_name: 'second' })).toContain('no new errors');
});
