import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { restore, testWith } from '../support/projects.ts';
import { folder, sandbox, toolsOn } from '../support/sandbox.ts';

const SECRET = 'export const key = "hunter2" as const;\nexport const table = { hunter2: 1 };\n';
const GLOBAL = 'declare const key: "hunter2";\n';
const USE = 'export const a: 0 = key;\n';
const using = (name) => `import { key } from '${name}';\n${USE}`;
const tsconfig = (options = {}, more = {}) =>
  JSON.stringify({ compilerOptions: { module: 'preserve', resolveJsonModule: true, ...options }, ...more });

/** A stranger's clone. A value of `{ to }` makes a link, and null a pipe. */
function clone(files) {
  const disk = folder({ 'tsconfig.json': tsconfig() });
  const add = (more) => {
    for (const [path, contents] of Object.entries(more)) {
      disk.write(`${dirname(path)}/`);
      disk.remove(path);
      if (contents === null) execFileSync('mkfifo', [disk.at(path)]);
      else if (contents.to) symlinkSync(contents.to, disk.at(path));
      else disk.write(path, contents);
    }
  };
  add(files);
  return { ...disk, add, ...toolsOn([], { workingDirectory: disk.root }) };
}

async function expectWithheld(reply) {
  const whole = JSON.stringify(await reply);
  expect(whole).not.toMatch(/hunter2|2retnuh/i);
  expect(whole).toContain('[withheld');
}

test.each(
  Object.entries({
    'an import': { 'a.ts': using('./secret') },
    'a JSON import': { 'a.ts': `import all from './secret.json';\nexport const a: 0 = all;` },
    'a re-export': { 'a.ts': using('./b'), 'b.ts': "export * from './secret.js';" },
    'an ignored file': { 'a.ts': using('./.gen/b'), '.gen/b.ts': "export * from '../secret';", '.gitignore': '.gen' },
    'property names': { 'a.ts': "import { table } from './secret';\nexport const a: typeof table = {};" },
    'a transformation': {
      'a.ts': `import type { key } from './secret';
type Back<S> = S extends \`\${infer A}\${infer B}\` ? \`\${Back<B>}\${Uppercase<A>}\` : '';
export const a: Back<typeof key> = 0;`,
    },
    paths: { 'a.ts': using('@/secret'), 'tsconfig.json': tsconfig({ paths: { '@/*': ['./*'] } }) },
    globals: { 'a.ts': USE, 'secret.globals.d.ts': GLOBAL },
    rootDirs: {
      'a.ts': using('./k'),
      'secrets/k.ts': SECRET,
      'tsconfig.json': tsconfig({ rootDirs: ['.', 'secrets'] }),
    },
    moduleSuffixes: { 'a.ts': using('./sec'), 'tsconfig.json': tsconfig({ moduleSuffixes: ['ret', ''] }) },
    'a namespace': {
      'a.ts': 'export const a: 0 = N.k;',
      'secret2.ts': 'namespace N {\nexport const k = "hunter2";\n}',
    },
    'a literal that another source has too': { 'a.ts': using('./secret'), 'b.ts': '// "hunter2"' },
    'a link': { 'a.ts': using('./b'), 'b.ts': { to: 'secret.ts' } },
  }),
)('no message quotes an excluded file through %s', async (_, files) => {
  const secrets = { 'secret.ts': SECRET, 'secret.json': '{"hunter2": 1}', 'context.yaml': 'exclude: ["secret*"]' };
  await expectWithheld(clone({ ...secrets, ...files }).call('diagnostics', {}));
});

test.each(
  Object.entries({
    'an import': { 'a.ts': using('../out/secret') },
    'escapes and comments': { 'a.ts': `import { key } from /* ' */ "\\x2e\\u002e/out/secret";\n${USE}` },
    'a reference': { 'a.ts': `/// <reference path="../out/globals.d.ts" />\n${USE}` },
    files: { 'a.ts': USE, 'tsconfig.json': tsconfig({}, { files: ['a.ts', '../out/globals.d.ts'] }) },
    include: { 'a.ts': USE, 'tsconfig.json': tsconfig({}, { include: ['.', '../out/*.d.ts'] }) },
    extends: { 'a.ts': USE, 'tsconfig.json': tsconfig({}, { extends: '../out/base.json' }) },
    paths: { 'a.ts': using('x/secret'), 'tsconfig.json': tsconfig({ paths: { 'x/*': ['../out/*'] } }) },
    'dots in an alias': { 'a.ts': using('x/../out/secret'), 'tsconfig.json': tsconfig({ paths: { 'x/*': ['./*'] } }) },
    'a link to a folder': { 'a.ts': using('./lib/secret'), lib: { to: '../out' } },
    'a package': { 'a.ts': using('p'), 'node_modules/p/index.d.ts': "export * from '../../../out/secret';" },
    "a package's types": { 'a.ts': using('p'), 'node_modules/p/package.json': '{"types": "../../../out/secret.ts"}' },
    "another project's package": { 'a.ts': using('../out/node_modules/p') },
  }),
)('no reply quotes a file outside an untrusted root through %s', async (_, files) => {
  const box = clone({
    '../out/secret.ts': SECRET,
    '../out/globals.d.ts': GLOBAL,
    '../out/base.json': '{"compilerOptions": {"hunter2": true}}',
    '../out/node_modules/p/index.ts': SECRET,
    ...files,
  });
  await expectWithheld(box.call('diagnostics', {}));
  for (const tool of ['read_symbol', 'find_references'])
    expect(JSON.stringify(await box.call(tool, { symbol: 'key' }))).not.toContain('hunter2');
});

test('messages are whole while no source is hidden, and edits withhold only their own', async () => {
  const box = clone({
    'context.yaml': 'exclude: [secret.ts, .env, node_modules]',
    '.env': '',
    '../node_modules/p/index.d.ts': 'export const key: "public";',
    'a.ts': using('p'),
  });
  const whole = `Type '"public"' is not assignable to type '0'.`;
  expect(await box.text('diagnostics')).toContain(whole);
  box.write('secret.ts', SECRET);
  for (const dry_run of [true, false]) {
    const reply = await box.call('write_file', { path: 'b.ts', content: using('./secret'), dry_run });
    await expectWithheld(reply);
    expect(reply.data.errors_introduced.map(({ path }) => path)).toEqual(['b.ts']);
  }
  box.write('c.ts', 'export const c: number = nope;');
  expect(await box.text('diagnostics')).toMatch(/Cannot find name 'nope'\.\n.*such as secret\.ts/s);
  box.remove('secret.ts');
  expect(await box.text('diagnostics')).toContain(whole);
});

test('beside hidden sources, a message keeps the names of visible ones and the literals of its own file', async () => {
  const box = clone({
    'context.yaml': 'exclude: [tests, "*.config.*"]',
    'tests/a.ts': SECRET,
    'vite.config.ts': '',
    'store.ts': 'interface Basket { apples: number }\nexport declare const store: Promise<Basket>;',
    'a.ts': `import { store } from './store';\n(await store).pears;\nexport const a: 0 = 'ripe';`,
  });
  const reply = await box.text('diagnostics');
  expect(reply).toContain("Property 'pears' does not exist on type 'Basket'.");
  expect(reply).toContain(`Type '"ripe"' is not assignable to type '0'.`);
  expect(reply).not.toContain('withheld');
});

test('no message quotes an excluded file that only a package of a trusted root leads to', async () => {
  const box = sandbox({
    'context.yaml': 'exclude: [dist]',
    'tsconfig.json': tsconfig({}, { include: ['src'] }),
    'src/a.ts': using('p'),
    'node_modules/p/index.d.ts': "export * from '../../dist/secret';",
    'dist/secret.ts': SECRET,
  });
  await expectWithheld(box.call('diagnostics', {}));
});

const mapped = (url) => `export declare const x: 1;\n//# sourceMappingURL=${url}`;
const MAP = '{"version": 3, "sources": ["../out/y"], "mappings": "AAAA"}';

test.each([
  ['x.d.ts.map', { 'x.d.ts': mapped('x.d.ts.map'), 'x.d.ts.map': null }],
  ['x.d.ts.map', { 'x.d.ts': '', 'x.d.ts.map': null }],
  ['out/m', { 'x.d.ts': mapped('../out/m'), '../out/m': null }],
  ['out/y', { 'x.d.ts': mapped('m'), m: MAP, '../out/y': null }],
  ['out/y', { 'x.d.ts': mapped(`data:application/json;base64,${btoa(MAP)}`), '../out/y': null }],
  ['x.ts', { 'x.ts': { to: '/dev/zero' } }],
  ['x.ts', { 'x.ts': null }],
  ['tsconfig.json', { 'tsconfig.json': null }],
  ['package.json', { 'package.json': null }],
  ['node_modules/p/index.d.ts', { 'node_modules/p/index.d.ts': null }],
  ['bin/y.ts', { 'bin/y.ts': null }],
  ['out/z.ts', { '../out/z.ts': null }],
  ['/dev/zero', { 'tsconfig.json': tsconfig({}, { extends: '/dev/zero' }) }],
])('a device or pipe at %s is named and not opened, before or after the server has started', async (name, files) => {
  for (const isRunning of [false, true]) {
    const box = clone({ '.gitignore': 'bin' });
    box.write('a.ts', `import './x';\nimport 'p';\nimport './bin/y';\nimport '${box.at('../out/z')}';`);
    if (isRunning) expect((await box.data('diagnostics')).complete).toBe(true);
    // The compiler lists its inputs after the first answer, and this waits for that.
    if (isRunning) await box.data('diagnostics');
    box.add(files);
    const { complete, notes } = await box.data('diagnostics');
    expect([complete, notes.join()]).toEqual([false, expect.stringContaining(name)]);
    expect((await box.data('status')).language_servers[0].pid).toBeUndefined();
  }
});

test('a draft that imports a pipe is not put to the server', async () => {
  const box = clone({ 'a.ts': '', '../z.ts': null });
  const reply = await box.text('write_file', { path: 'b.ts', content: "import '../z';", dry_run: true });
  expect(reply).toContain('z.ts, which is a device, a pipe or the like');
});

const PROJECT =
  '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>';

for (const [programs, files] of [
  [
    ['pyright-langserver'],
    {
      'secret.py': 'from typing import Literal\nKEY: Literal["hunter2"] = "hunter2"\n',
      'a.py': 'from secret import KEY\na: int = KEY\n',
    },
  ],
  [
    ['pyright-langserver'],
    {
      'p/secret.py': 'from typing import Final\nKEY: Final = "hunter2"\n',
      'p/__init__.py': '__all__ = ["secret"]\n',
      'a.py': 'from p import *\na: int = secret.KEY\n',
    },
  ],
  [
    ['clangd'],
    { 'secret.h': '#define K hunter2\n', 't.def': '#include "secret.h"\n', 'a.c': '#include "t.def"\nint a = K;' },
  ],
  [['clangd'], { secret: '#error hunter2\n', 'a.c': '#include "secret"\n' }],
  [['clangd'], { 'secret.h': '#define KEY "hunter2"\n', 'a.c': '#include "secret.h"\n_Static_assert(0, KEY);\n' }],
  [
    ['gopls', 'go'],
    {
      'go.mod': 'module m\n',
      'secret.go': 'package m\nconst Key = "hunter2"\n',
      'a.go': 'package m\nvar A int = Key\n',
    },
  ],
  [
    ['csharp-ls', 'dotnet'],
    {
      'A.csproj': PROJECT,
      'secret.cs': 'class S { public const string Key = "hunter2"; }',
      'A.cs': '[System.Obsolete(S.Key)] class A {}\nclass B : A {}',
    },
  ],
]) {
  testWith(programs)(`no message of ${programs[0]} quotes an excluded file, with ${Object.keys(files)}`, async () => {
    const box = sandbox(files);
    if (files['A.csproj']) restore(box, 'A.csproj');
    expect(await box.text('diagnostics')).toContain('hunter2');
    box.write('context.yaml', 'exclude: ["secret*"]');
    await expectWithheld(box.call('diagnostics', {}));
  });
}

testWith(['csharp-ls', 'dotnet'])('hiding bin and obj costs no message about visible code', async () => {
  const box = sandbox({
    'A.csproj': PROJECT,
    'A.cs': 'class A { int F() => Nope(); }',
    'context.yaml': 'exclude: [bin, obj]',
  });
  restore(box, 'A.csproj');
  expect(await box.text('diagnostics')).toContain("The name 'Nope' does not exist in the current context");
});
