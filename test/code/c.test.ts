import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { testWith, withQuestions } from '../support/projects.ts';
import { sandbox } from '../support/sandbox.ts';

const test = testWith(['clangd']);

/** `compiled` gives each source's compiler and options. */
function built(files, compiled, folder = 'build') {
  const box = withQuestions(sandbox({ '.gitignore': 'build\nout\n', ...files }));
  const compile = (commands) => {
    const entries = Object.entries(commands).map(([file, command]) => ({
      directory: box.at(folder),
      file: box.at(file),
      command: `${command} -o x.o -c "${box.at(file)}"`,
    }));
    box.write(`${folder}/compile_commands.json`, JSON.stringify(entries));
  };
  compile(compiled);
  return { ...box, compile };
}

const CLEAN = { complete: true, results: [] };
const places = (findings) => findings.map(({ path, line }) => `${path}:${line}`);

test('a file with no command gets no errors and is named, until it has one', async () => {
  const files = {
    'a.c': 'int a;\n',
    'win.c': '#include <windows.h>\nHANDLE WINAPI f(IN x) {{\n',
    'win.h': 'DWORD d;\n',
  };
  const box = built(files, { 'a.c': 'gcc' });
  const { results, notes } = await box.data('diagnostics');
  expect(results).toEqual([]);
  expect(notes).toEqual([expect.stringContaining('Not judged: win.c, win.h. build/compile_commands.json has no')]);
  box.compile({ 'a.c': 'gcc', 'win.c': 'gcc' });
  expect(await box.errors()).toEqual(['win.c:1']);
  expect(await box.text('diagnostics')).toContain('the rest of win.c was not judged');
});

test('a header is judged with what its includer has declared and defined', async () => {
  const files = {
    'src/a.c': '#include <stddef.h>\n#define MODE 2\n#include "lib/outer.h"\nint f(void) { return g(0); }\n',
    'include/lib/outer.h': '#ifndef O\n#define O\ntypedef int id;\n#include "inner.h"\n#endif\n',
    'include/lib/inner.h':
      '#pragma once\n#include "k.h"\n#if MODE == 2\nstatic inline id g(size_t n) {\n  return n + K;\n}\n#else\n#error no mode\n#endif\n',
    'include/lib/k.h': 'enum { K };\n',
  };
  const box = built(files, { 'src/a.c': 'gcc -I../include -Wall -Werror' });
  expect(await box.data('diagnostics')).toMatchObject(CLEAN);
  const edit = { path: 'include/lib/inner.h', pattern: 'n + K', replacement: 'n + nope' };
  for (const dry_run of [true, false]) {
    const { errors_introduced, complete } = await box.data('replace_text', { ...edit, dry_run });
    expect([places(errors_introduced), complete]).toEqual([['include/lib/inner.h:5'], true]);
  }
});

test('a header is judged through an includer that really gets to it', async () => {
  const files = {
    'x.c': '#ifdef NEVER\n#include "x.h"\n#include "y.h"\n#endif\n',
    'z.c': 'struct s {\n#include "x.h"\n};\n',
    'x.h': 'int a : 1;\nnope b;\n',
    'y.h': 'nope c;\n',
  };
  const box = built(files, { 'x.c': 'gcc', 'z.c': 'gcc' });
  expect(await box.errors({ path: 'x.h' })).toEqual(['x.h:2']);
  expect(await box.text('diagnostics', { path: 'y.h' })).toContain('Not judged: y.h.');
});

test('a verdict lasts only while all that the unit includes is the same', async () => {
  const files = {
    'a.c': '#include <a.h>\nint a = K;\n',
    'second/a.h': '#include "k.inc"\n',
    'second/k.inc': 'enum { K };\n',
  };
  const box = built(files, { 'a.c': 'gcc -I../first -I ../second' });
  for (const [path, broken, mended] of [
    ['second/k.inc', '', files['second/k.inc']],
    ['first/a.h', '', '#define K 1\n'],
  ]) {
    expect(await box.errors({ path: 'a.c' })).toEqual([]);
    box.write(path, broken);
    expect(await box.errors({ path: 'a.c' })).toEqual(['a.c:2']);
    box.write(path, mended);
  }
});

test('a header that leaves a brace open has an error', async () => {
  const box = built({ 'a.cpp': '#include "a.h"\n', 'a.h': 'namespace n {\nint f();\n' }, { 'a.cpp': 'g++' });
  expect(await box.errors({ path: 'a.h' })).toEqual(['a.h:2']);
});

test("what only clang objects to in GCC's command is no error", async () => {
  const files = {
    'a.cpp': '#include <optional>\n#include "a.h"\nstd::optional<int> a = N;\nclass C { int unused; };\n',
    'a.h': 'inline std::optional<const char *> b = S;\n',
    'b.cpp': 'void f() { int unused; }\n',
    '.clangd': 'CompileFlags:\n  CompilationDatabase: out\n',
  };
  const command = 'g++ -Wall -Werror -fconserve-stack -Wlogical-op "-DN=(1 + 2)" -DS=\\"s\\"';
  expect(await built(files, { 'a.cpp': command, 'b.cpp': command }, 'out').errors()).toEqual(['b.cpp:1']);
});

test('a database that cannot be read is named', async () => {
  const box = built({ 'a.c': 'int a = N;\n' }, {});
  box.write('build/compile_commands.json', '[{');
  const { results, notes } = await box.data('diagnostics');
  expect([results, notes]).toEqual([[], [expect.stringContaining('is no valid compilation database')]]);
});

test('with no database, only a file whose includes need flags is not judged', async () => {
  const box = withQuestions(
    sandbox({
      'a.c': '#include <stdio.h>\n#include "a.h"\nint a = nope;\n',
      'a.h': 'FILE *f;\n',
      'b.c': '#include "lib.h"\nlib_t b;\n',
      'c.c': '#include "typo.h"\nlib_t c;\n',
      'include/lib.h': 'typedef int lib_t;\n',
    }),
  );
  expect(await box.errors()).toEqual(['a.c:3', 'c.c:1']);
  expect(await box.text('diagnostics')).toContain('Not judged: b.c. Its includes are not found');
});

const BRANCHES = {
  'a.h': 'int add(int n);\n',
  'a.c': '#include "a.h"\nint add(int n) { return n; }\nint other(void) { return 1; }\n',
  'b.c': '#include "a.h"\nint f(void) {\n#ifdef OTHER\n  return add(1);\n#else\n  return add(2);\n#endif\n}\n',
};
const branches = () => built(BRANCHES, { 'a.c': 'gcc', 'b.c': 'gcc' });

test('an inactive branch is named, and makes incomplete only the edits that bear on it', async () => {
  const box = branches();
  expect(await box.data('diagnostics')).toMatchObject({ ...CLEAN, notes: [expect.stringMatching(/out: b.c:4\.$/)] });
  const doubt = async (path, pattern, replacement) => {
    const { complete, notes } = await box.data('replace_text', { path, pattern, replacement, dry_run: true });
    return complete ? undefined : notes.join();
  };
  expect(await doubt('b.c', 'add(2)', 'add(3)')).toBeUndefined();
  expect(await doubt('a.c', 'return n', 'return -n')).toBeUndefined();
  expect(await doubt('b.c', 'add(1)', 'nonsense')).toContain('was not judged: b.c:4.');
  expect(await doubt('a.h', 'int n', 'long n')).toContain('was not judged: b.c:4.');
});

test('a use in an inactive branch stops a rename, unless the caller says what to do', async () => {
  const box = branches();
  await box.data('diagnostics');
  expect(await box.data('rename_symbol', { symbol: 'other', new_name: 'second' })).toMatchObject({ complete: true });
  expect(await box.text('rename_symbol', { symbol: 'add', new_name: 'plus' })).toMatch(/Nothing was renamed.*\nb.c:4/);
  await box.data('rename_symbol', { symbol: 'add', new_name: 'plus', unresolved: 'rename' });
  expect(readFileSync(box.at('b.c'), 'utf8')).toBe(BRANCHES['b.c'].replaceAll('add', 'plus'));
});
