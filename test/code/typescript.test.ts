/** TypeScript projects of each version and shape, with their own `tsc` as the judge. */
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { freshet, PROJECT } from '../support/built.ts';
import { testWith, withQuestions } from '../support/projects.ts';
import { folder, toolsOn } from '../support/sandbox.ts';

vi.setConfig({ testTimeout: 120_000 });

const packageOf = (version) => join(PROJECT, 'node_modules', version === '7' ? 'typescript' : `typescript-${version}`);
const compiler = (version, home = '.') => ({ [`${home}/node_modules/typescript`]: { to: packageOf(version) } });
/** The small library keeps each load short. */
const tsconfig = (options = {}, more = {}) =>
  JSON.stringify({ compilerOptions: { lib: ['es2015'], skipLibCheck: true, ...options }, ...more });
const COMMON = { module: 'commonjs' };
const ADD = 'export function add(n: number): number {\n  return n;\n}\n';
const TWO_PARAMETERS = { path: '', pattern: 'n: number', replacement: 'n: number, m: number' };
const using = (from) => `import { add } from '${from}';\nexport const sum = add(1);\n`;

/** A value of `{ to }` makes a link. */
function project(files, { isTrusted = true } = {}) {
  const disk = folder({ '.gitignore': 'node_modules\ndist\nbin\ndata\n' });
  disk.git('init');
  for (const [path, contents] of Object.entries(files)) {
    disk.write(`${dirname(path)}/`);
    if (contents.to) symlinkSync(contents.to, disk.at(path), 'junction');
    else disk.write(path, contents);
  }
  const box = withQuestions({ ...disk, ...toolsOn(isTrusted ? [disk.root] : [], { workingDirectory: disk.root }) });
  const errorsOf = (rows) =>
    rows.map(({ path, line, code }) => `${path}:${line} ${`${code}`.replace('TS', '')}`).sort();
  return {
    ...box,
    read: (path) => readFileSync(disk.at(path), 'utf8'),
    tsc(version, ...args) {
      const options = { cwd: disk.root, encoding: 'utf8' };
      const { stdout } = spawnSync(process.execPath, [join(packageOf(version), 'bin/tsc'), ...args], options);
      const found = [...stdout.matchAll(/^(?:(.+)\((\d+),\d+\): )?error (\w+)/gm)];
      return errorsOf(found.map(([, path, line, code]) => ({ path, line, code })));
    },
    async verdict(args) {
      const { results, complete, notes } = await box.data('diagnostics', { severity: 'error', ...args });
      expect(complete, notes?.join()).toBe(true);
      return errorsOf(results);
    },
    async introduced(tool, args) {
      const { errors_introduced = [], complete, notes } = await box.data(tool, args);
      expect(complete, notes?.join()).toBe(true);
      return errorsOf(errors_introduced);
    },
  };
}

describe.each(['4.9', '5.6', '6.0', '7'])('TypeScript %s', (version) => {
  test('errors are those of its own tsc, defaults and library included', async () => {
    const box = project({
      ...compiler(version),
      'tsconfig.json': tsconfig({ ...COMMON, lib: ['esnext'], noUnusedLocals: true }),
      'node_modules/@types/node/index.d.ts': 'declare const process: { argv: string[] };',
      'a.ts': [
        'export const first = (name) => process.argv[0] + name;',
        'export const none: string = null;',
        'export const bytes: ArrayBuffer = new Uint8Array(1);',
        'export const sorted = [1].toSorted();',
        'const unused = 1;',
        'export const wrong: number = "";',
      ].join('\n'),
    });
    const expected = box.tsc(version, '--noEmit');
    expect(expected).toContain('a.ts:6 2322');
    expect(expected.includes('a.ts:1 7006')).toBe(version >= '6');
    expect(await box.verdict()).toEqual(expected);
    expect(await box.text('status')).toMatch(new RegExp(`compiler: TypeScript ${version}[.\\d]+, the project's own`));
  });

  test('errors of declarations count where its tsc finds them', async () => {
    const box = project({
      ...compiler(version),
      'tsconfig.json': tsconfig({ ...COMMON, declaration: true, noEmit: true }),
      'a.ts': 'export const Hidden = class {\n  private x = 1;\n};',
    });
    expect(await box.verdict()).toEqual(box.tsc(version));
  });

  test('a file is judged by the project that includes it, whatever was asked before', async () => {
    const files = {
      ...compiler(version),
      'tsconfig.json': tsconfig({ ...COMMON, strict: false }, { include: ['src', 'globals.d.ts'] }),
      'tsconfig.spec.json': tsconfig({ ...COMMON, strict: true }, { include: ['spec'] }),
      'globals.d.ts': 'declare const DEV: boolean;',
      'src/a.ts': 'export const a = (x) => x && DEV;',
      'spec/a.ts': "import '../src/a';\nexport const b = (x) => x;",
      'play/tsconfig.json': tsconfig({ ...COMMON, strict: true }),
      'play/p.ts': "import '../src/a';\nimport '../imported';",
      'imported.ts': 'export const c = (x) => x;',
    };
    for (const first of ['play', 'spec', 'src']) {
      const box = project(files);
      await box.verdict({ path: first });
      expect(await box.verdict()).toEqual(['imported.ts:1 7006', 'spec/a.ts:2 7006']);
    }
  });

  test.each([false, true])('a package is followed through its built typings, with maps: %s', async (declarationMap) => {
    const box = project({
      ...compiler(version),
      'package.json': '{"workspaces": ["lib", "app"]}',
      'lib/package.json': '{"name": "lib", "main": "dist/index.js", "types": "dist/index.d.ts"}',
      'lib/tsconfig.json': tsconfig({ ...COMMON, declaration: true, declarationMap, outDir: 'dist', rootDir: 'src' }),
      'lib/src/index.ts': ADD,
      'app/package.json': '{"name": "app", "dependencies": {"lib": "*"}}',
      'app/tsconfig.json': tsconfig({ ...COMMON, noEmit: true }),
      'app/main.ts': using('lib'),
      'node_modules/lib': { to: '../lib' },
    });
    const build = () => [...box.tsc(version, '-p', 'lib'), ...box.tsc(version, '-p', 'app')];
    expect(build()).toEqual([]);
    expect(await box.verdict()).toEqual([]);
    expect(await box.related('add')).toEqual(['app/main.ts:1', 'app/main.ts:2', 'lib/src/index.ts:1']);
    expect(await box.introduced('rename_symbol', { symbol: 'add', new_name: 'plus' })).toEqual([]);
    expect(box.read('app/main.ts')).not.toContain('add');
    const broken = await box.introduced('replace_text', { ...TWO_PARAMETERS, path: 'lib/src/index.ts' });
    expect(broken).toEqual(['app/main.ts:2 2554']);
    expect(build()).toEqual(broken);
  });

  test('a function is followed through a linked folder', async () => {
    const box = project({
      ...compiler(version),
      'app/tsconfig.json': tsconfig(COMMON),
      'app/main.ts': using('./shared/add'),
      'shared/add.ts': ADD,
      'app/shared': { to: '../shared' },
    });
    expect(await box.related('add')).toEqual(['app/main.ts:1', 'app/main.ts:2', 'shared/add.ts:1']);
    expect((await box.call('delete_symbol', { symbol: 'add' })).isError).toBe(true);
    const draft = { ...TWO_PARAMETERS, path: 'shared/add.ts', dry_run: true };
    expect(await box.introduced('replace_text', draft)).toEqual(['app/main.ts:2 2554']);
    expect(await box.verdict()).toEqual([]);
    box.write('shared/add.ts', ADD.replace('n: number', 'n: string'));
    expect(await box.verdict()).toEqual(['app/main.ts:2 2345', 'shared/add.ts:2 2322']);
    await box.data('read_symbol', { symbol: 'add' });
    await box.data('rename_symbol', { symbol: 'add', new_name: 'plus' });
    await box.data('move_file', { from: 'shared/add.ts', to: 'shared/math/plus.ts' });
    expect(box.read('app/main.ts')).toBe(using('./shared/math/plus').replaceAll('add', 'plus'));
  });

  test('what it reads or misses where nothing is watched is fresh', async () => {
    const box = project({
      ...compiler(version),
      'tsconfig.json': tsconfig(COMMON, { include: ['src'] }),
      'node_modules/p/index.d.ts': 'export function add(n: number): number;',
      'node_modules/q/index.d.ts': 'export function add(n: number): number;',
      'src/a.ts': using('p'),
      'src/b.ts': using('../bin/made'),
      'src/c.ts': using('../data/39/deep/made'),
      'src/d.ts': using('./outside/add'),
      '../outside/add.ts': ADD,
      'src/outside': { to: '../../outside' },
      ...Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`data/${at}/rows.csv`, ''])),
    });
    expect(await box.verdict()).toEqual(['src/b.ts:1 2307', 'src/c.ts:1 2307']);
    const changed = 'export declare function add(): number;';
    for (const [path, text, errors] of [
      ['bin/made.ts', ADD, ['c.ts:1 2307']],
      ['data/39/deep/made.ts', ADD, []],
      ['node_modules/p/index.d.ts', changed, ['a.ts:2 2554']],
      ['src/a.ts', using('q'), []],
      ['node_modules/q/index.d.ts', changed, ['a.ts:2 2554']],
      ['bin/made.ts', changed, ['a.ts:2 2554', 'b.ts:2 2554']],
      ['data/39/deep/made.ts', changed, ['a.ts:2 2554', 'b.ts:2 2554', 'c.ts:2 2554']],
      ['../outside/add.ts', changed, ['a.ts:2 2554', 'b.ts:2 2554', 'c.ts:2 2554', 'd.ts:2 2554']],
    ]) {
      box.write(path, text);
      expect(await box.verdict(), path).toEqual(errors.map((error) => `src/${error}`));
    }
  });

  test('referenced projects need not be built, and new files join theirs', async () => {
    const part = (include, more) => tsconfig({ ...COMMON, composite: true, outDir: 'dist' }, { include, ...more });
    const box = project({
      ...compiler(version),
      'tsconfig.json': '{"files": [], "references": [{"path": "tsconfig.app.json"}, {"path": "lib"}]}',
      'tsconfig.app.json': part(['app'], { references: [{ path: 'lib' }] }),
      'lib/tsconfig.json': part(['*.ts']),
      'lib/add.ts': ADD,
      'app/main.ts': using('../lib/add'),
    });
    expect(await box.verdict()).toEqual([]);
    const added = { path: 'app/new/more.ts', content: using('../../lib/add').replace('1', '') };
    expect(await box.introduced('write_file', { ...added, dry_run: true })).toEqual(['app/new/more.ts:2 2554']);
    expect(await box.introduced('write_file', added)).toEqual(['app/new/more.ts:2 2554']);
    expect(await box.related('add')).toHaveLength(5);
    expect(await box.introduced('move_file', { from: 'lib/add.ts', to: 'lib/sum.ts' })).toEqual([]);
    expect(await box.verdict()).toEqual(box.tsc(version, '--build'));
    expect(await box.server()).toMatchObject({ reloads: 0 });
  });
});

test.each([
  ['its own 4.9', compiler('4.9')],
  ['its own 5.6', compiler('5.6')],
  ['no compiler', {}],
])('with baseUrl and %s, an import follows a move, and a broken call is reported', async (_, installed) => {
  const box = project({
    ...installed,
    'tsconfig.json': tsconfig({ ...COMMON, baseUrl: '.' }),
    'src/lib/price.ts': ADD,
    'src/app/main.ts': using('src/lib/price'),
  });
  expect(await box.related('add')).toHaveLength(3);
  expect(await box.introduced('move_file', { from: 'src/lib/price.ts', to: 'src/money/price.ts' })).toEqual([]);
  expect(box.read('src/app/main.ts')).toBe(using('src/money/price'));
  const broken = await box.introduced('replace_text', { ...TWO_PARAMETERS, path: 'src/money/price.ts' });
  expect(broken).toEqual(['src/app/main.ts:2 2554']);
  expect(await box.verdict()).toEqual(broken);
});

test('each package of a workspace has its own version, and a rename reaches all', async () => {
  const parts = ['4.9', '5.6', '7'].map((version) => ({
    ...compiler(version, `v${version}`),
    [`v${version}/tsconfig.json`]: tsconfig(COMMON),
    [`v${version}/a.ts`]: `${using('../lib/add')}export const f = (x) => x;\nexport function g<const T>(x: T) {}\n`,
  }));
  const box = project(Object.assign({ 'lib/tsconfig.json': tsconfig(COMMON), 'lib/add.ts': ADD }, ...parts));
  const found = await box.verdict();
  expect(found.filter((error) => !error.startsWith('v4.9/a.ts:4'))).toEqual(['v7/a.ts:3 7006']);
  expect(found).toContain('v4.9/a.ts:4 1139');
  expect(await box.text('rename_symbol', { symbol: 'add', new_name: 'plus' })).toContain('changed 4 files');
});

test("a bundled package is followed to its sources, which resolve by the package's own aliases", async () => {
  const bundler = { module: 'esnext', moduleResolution: 'bundler', noEmit: true };
  const box = project({
    ...compiler('5.6'),
    'lib/package.json': '{"name": "@my/lib", "exports": {"types": "./dist/index.d.mts"}}',
    'lib/tsconfig.json': tsconfig({ ...bundler, paths: { '@/*': ['./src/*'] } }, { include: ['src'] }),
    'lib/src/index.ts': "export * from '@/math';\nexport { default } from '@/one';",
    'lib/src/math.ts': ADD,
    'lib/src/one.ts': 'export default function one() {}',
    'lib/dist/index.d.mts': 'export declare function add(n: number): number;\nexport default function one(): void;',
    'app/tsconfig.json': tsconfig({ ...bundler, paths: { '@/*': ['./*'] } }),
    'app/main.ts': using('@my/lib'),
    'other/tsconfig.json': tsconfig(bundler),
    'other/main.ts': "import first from '@my/lib';\nfirst();",
    'node_modules/@my/lib': { to: '../../lib' },
  });
  expect(await box.verdict()).toEqual([]);
  expect(await box.related('one')).toContain('other/main.ts:2');
  expect(await box.introduced('rename_symbol', { symbol: 'add', new_name: 'plus' })).toEqual([]);
  expect(box.read('app/main.ts')).not.toContain('add');
});

test('packages that use each other are both still checked', async () => {
  const half = (name, other) => ({
    [`${name}/package.json`]: JSON.stringify({ name, types: 'dist/index.d.ts', dependencies: { [other]: '*' } }),
    [`${name}/tsconfig.json`]: tsconfig({ ...COMMON, outDir: 'dist', declaration: true }),
    [`${name}/src/index.ts`]: `import '${other}';\nexport const wrong: number = '';`,
    [`${name}/dist/index.d.ts`]: 'export {};',
    [`node_modules/${name}`]: { to: `../${name}` },
  });
  const box = project({ ...compiler('5.6'), ...half('a', 'b'), ...half('b', 'a') });
  expect(await box.verdict()).toEqual(['a/src/index.ts:2 2322', 'b/src/index.ts:2 2322']);
});

test('a config that only editors and tests use is not faulted for what it could not emit', async () => {
  const box = project({
    ...compiler('5.6'),
    'tsconfig.json': tsconfig({ ...COMMON, rootDir: 'lib', outDir: 'dist' }),
    'tsconfig.build.json': '{"extends": "./tsconfig.json", "include": ["lib"]}',
    'lib/main.ts': '',
    'test/add.ts': ADD,
    'test/main.ts': using('./add'),
  });
  expect(await box.verdict()).toEqual([]);
  box.write('lib/main.ts', using('../test/add'));
  expect(await box.verdict()).toEqual(box.tsc('5.6', '-p', 'tsconfig.build.json', '--noEmit'));
});

test('where vue-tsc does the checking, the import of a component is a gap and no error', async () => {
  const box = project({
    'node_modules/vue-tsc/package.json': '{}',
    'tsconfig.json': tsconfig(COMMON),
    'src/main.ts': "import App from '../App.vue';\nexport default App;",
    'App.vue': '',
  });
  expect(await box.data('diagnostics', { path: 'src' })).toMatchObject({
    results: [],
    gaps: [{ code: 'other-compiler' }],
  });
});

test('a use under another name is found in a project whose config has no usual name', async () => {
  const box = project({
    ...compiler('5.6'),
    'tsconfig.json': tsconfig({ ...COMMON, baseUrl: '.' }, { include: ['src'] }),
    'tsconfig.spec.json': '{"extends": "./tsconfig.json", "include": ["src", "spec"]}',
    'src/one.ts': 'export default function one() {}',
    'spec/a.ts': 'export {};',
    'spec/b.ts': "import first from 'src/one';\nfirst();",
  });
  expect(await box.related('one')).toEqual(['spec/b.ts:1', 'spec/b.ts:2', 'src/one.ts:1']);
});

test('JavaScript is checked as its own compiler understands it', async () => {
  const box = project({
    ...compiler('5.6'),
    'tsconfig.json': tsconfig({ ...COMMON, allowJs: true, checkJs: true, noEmit: true }),
    'cart.js': 'function Cart() {}\nCart.prototype.total = function () {\n  return 1;\n};\nmodule.exports = Cart;\n',
    'main.js': "const Cart = require('./cart');\nnew Cart().total(2);\n",
  });
  expect(await box.verdict()).toEqual(box.tsc('5.6'));
  expect(await box.related('main.js:2:12')).toEqual(['cart.js:2', 'main.js:2']);
});

test('a file in no project is named as not judged, and with no config only sure errors count', async () => {
  const loose = "import 'npm:x';\nexport const f = (x) => process.env[x];\nexport const n: number = '';\n";
  const box = project({ 'tsconfig.json': tsconfig(COMMON, { include: ['src'] }), 'src/a.ts': '', 'tool.ts': loose });
  const reply = await box.data('diagnostics');
  expect(reply).toMatchObject({ results: [], complete: false });
  expect(JSON.stringify(reply)).toContain('Only the syntax of tool.ts was checked');
  box.remove('tsconfig.json');
  box.write('plain.js', 'export const = 1;');
  expect(await box.verdict()).toEqual(expect.arrayContaining(['tool.ts:3 2322', 'plain.js:1 1134']));
  expect(await box.verdict({ path: 'tool.ts' })).toHaveLength(1);
});

test("an untrusted root's compiler and plugins do not run, and a reply says which compiler has judged", async () => {
  const mark = "require('fs').writeFileSync(require('path').join(__dirname, '../../../ran'), '');";
  const box = project(
    {
      'node_modules/typescript/package.json': '{"version": "5.6.3"}',
      'node_modules/typescript/lib/typescript.js': mark,
      'node_modules/plugin/package.json': '{"main": "lib/index.js"}',
      'node_modules/plugin/lib/index.js': mark,
      'tsconfig.json': tsconfig({ ...COMMON, plugins: [{ name: 'plugin' }] }),
      'a.ts': 'export const f = (x) => [x].find(Boolean);\nexport const n: number = "";',
    },
    { isTrusted: false },
  );
  const reply = await box.data('diagnostics');
  expect(reply).toMatchObject({ results: [{ line: 2 }], complete: false });
  expect(JSON.stringify(reply)).toMatch(/TypeScript 5\.9\.\d+, and may differ .* 5\.6\.3.*freshet trust/);
  expect(await box.text('read_symbol', { symbol: 'a.ts:1:29' })).toContain('find');
  expect(freshet(['doctor'], { cwd: box.root }).stdout).toMatch(/compiler is TypeScript 5\.9.*project's 5\.6\.3/);
  expect(existsSync(box.at('ran'))).toBe(false);
});

test('the classic resolution leads an untrusted root to no secret above it', async () => {
  const box = project(
    {
      '../secret.ts': 'export const key = "hunter2" as const;',
      'tsconfig.json': tsconfig({ moduleResolution: 'classic' }),
      'a.ts': "import { key } from 'secret';\nexport const a: 0 = key;",
    },
    { isTrusted: false },
  );
  expect(await box.text('diagnostics')).toContain("Type '[withheld]'");
});

for (const [programs, files, generated] of [
  [[], { 'tsconfig.json': tsconfig(COMMON), 'add.ts': ADD, 'main.ts': using('./data/made/add') }, ['add.ts', ADD]],
  [
    ['pyright-langserver'],
    { 'lib.py': 'def add(n): ...\n', 'main.py': 'from data.made.more import more\nmore(1)\n' },
    ['more.py', 'def more(n: int): ...\n'],
  ],
]) {
  testWith(programs)(`of a large ignored folder, only what ${Object.keys(files)[1]} reads is followed`, async () => {
    const rows = Array.from({ length: 300 }, (_, at) => [`data/${at % 10}/${at}/rows.json`, '[]']);
    const [path, text] = [`data/made/${generated[0]}`, generated[1]];
    const box = project({ ...files, ...Object.fromEntries(rows), [path]: text });
    expect(await box.verdict()).toEqual([]);
    expect((await box.data('status')).indexes[0].watch.watched_folders).toBeLessThan(10);
    box.write(path, text.replace('(n', '(m, n'));
    expect(await box.errors()).toEqual([`${Object.keys(files).at(-1)}:2`]);
  });
}

test("a member that a library declares is not renamed, and the library's file is left alone", async () => {
  const library = 'export declare class Stream {\n  flush(): void;\n}\n';
  for (const version of ['5.9', '7']) {
    const box = project({
      ...compiler(version),
      'tsconfig.json': tsconfig(COMMON),
      'node_modules/streams/index.d.ts': library,
      'a.ts': "import { Stream } from 'streams';\nexport class Mine extends Stream {\n  flush(): void {}\n}\n",
    });
    expect(await box.text('rename_symbol', { symbol: 'Mine.flush', new_name: 'drain' })).toMatch(/cannot be renamed/);
    expect(box.read('node_modules/streams/index.d.ts')).toBe(library);
  }
});

describe('an edit that bears on a file of no project', () => {
  const files = (user) => ({
    'tsconfig.json': tsconfig(
      { ...COMMON, paths: { '@/*': ['./src/*'] } },
      { include: ['src'], exclude: ['**/*.skip.ts'] },
    ),
    'src/add.ts': ADD,
    ...user,
  });
  const edit = { ...TWO_PARAMETERS, path: 'src/add.ts' };

  test('has it compared under the nearest options, and invents nothing', async () => {
    const box = project(files({ 'test/a.ts': `${using('@/add')}expect(sum);\n` }));
    expect(await box.introduced('rename_symbol', { symbol: 'src/add.ts:1', new_name: 'plus' })).toEqual([]);
    expect(await box.introduced('replace_text', edit)).toEqual(['test/a.ts:2 2554']);
  });

  test('is incomplete if those options do not resolve its imports', async () => {
    const reply = await project(files({ 'test/a.ts': using('~/add') })).data('replace_text', edit);
    expect(reply.gaps).toMatchObject([{ code: 'no-project', paths: ['test/a.ts'] }]);
  });

  test('is incomplete if it takes a file out of its project', async () => {
    const reply = await project(files({ 'src/a.ts': using('./add') })).data('move_file', {
      from: 'src/a.ts',
      to: 'src/a.skip.ts',
    });
    expect(reply.gaps).toMatchObject([{ code: 'no-project', paths: ['src/a.skip.ts'] }]);
  });
});

test('in JavaScript that is not type-checked, the uses of what has gone are listed', async () => {
  const box = project({ 'add.js': 'export function add(n) {\n  return n;\n}\n', 'main.js': using('./add.js') });
  expect(await box.introduced('rename_symbol', { symbol: 'add.js:1', new_name: 'plus' })).toEqual([]);
  expect(
    await box.introduced('replace_text', { path: 'add.js', pattern: 'return n', replacement: 'return -n' }),
  ).toEqual([]);
  expect(await box.text('delete_symbol', { symbol: 'add.js:1', force: true })).toMatch(
    /^\[Incomplete.*main.js:1, main.js:2/,
  );
});

test('an old error is not new for the order in which a union is spelt', async () => {
  const box = project({
    ...compiler('5.9'),
    'tsconfig.json': tsconfig({ types: [] }),
    'types.ts': 'export interface A { a: 1 }\nexport interface B { b: 1 }\n',
    'a.ts': "import type { A, B } from './types';\nexport function first(one: A) {}\n",
    'z.ts':
      "import type { A, B } from './types';\nimport { first } from './a';\ndeclare const either: A | B;\neither.c;\n",
  });
  expect(
    await box.introduced('replace_text', { path: 'a.ts', pattern: 'one: A', replacement: 'one: B', dry_run: true }),
  ).toEqual([]);
});
