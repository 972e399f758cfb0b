import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseCompiler } from '../proof/checkers/cpp.ts';
import { parseDotnet } from '../proof/checkers/dotnet.ts';
import { parseGoList } from '../proof/checkers/go.ts';
import { checkOf, merged } from '../proof/checkers/index.ts';
import { parsePyright } from '../proof/checkers/pyright.ts';
import { parseTsc } from '../proof/checkers/tsc.ts';
import { byAge, compareDiagnostics, compareEdit } from '../proof/compare.ts';
import { Copy } from '../proof/copy.ts';
import { declarationsIn, withParameter } from '../proof/declarations.ts';
import { CPP, GO, PYTHON, TYPESCRIPT } from '../proof/languages.ts';
import { countsOf, failuresOf } from '../proof/outcome.ts';
import { describeProblem } from '../proof/problem.ts';
import { prove } from '../proof/prove.ts';
import { BIN, PROJECT } from './support/built.ts';

const at = (path, line, more = {}) => ({ path, line, message: 'wrong', ...more });
const places = (problems) => problems.map(({ path, line }) => `${path}:${line}`);
const verdict = (errors, judged) => ({
  errors,
  covered: new Set(judged),
  wouldFind: ({ path }) => judged.includes(path),
});

function folderWith(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'freshet-judged-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

describe('comparing', () => {
  test('an error is false only where the checker looked, or in a file of no project', () => {
    const found = compareDiagnostics(
      [at('a', 1), at('a', 2), at('unchecked', 1), at('loose', 1)],
      verdict([at('a', 1), at('a', 7), at('a', 8, { isOptional: true }), at('outside', 1)], ['a', 'outside']),
      { isInScope: (path) => path !== 'outside', isInNoProject: (path) => path === 'loose' },
    );
    expect(places(found.falseErrors)).toEqual(['a:2', 'loose:1']);
    expect(places(found.missedErrors)).toEqual(['a:7']);
    expect(places(found.unjudged)).toEqual(['unchecked:1']);
  });

  test('old errors stay old when lines shift, a file or symbol moves, or a name changes', () => {
    const before = [
      at('a', 1, { source: 'one()' }),
      at('a', 2, { source: 'two()' }),
      at('b', 3, { source: 'add()', message: 'add is wrong' }),
    ];
    const after = [
      at('moved', 4, { source: 'three()' }),
      at('moved', 5, { source: 'one()' }),
      at('new', 1, { source: '  two()' }),
      at('b', 3, { source: 'addProof()', message: 'addProof is wrong' }),
      at('b', 9, { source: 'addProof()', message: 'addProof is wrong' }),
    ];
    const ages = byAge(before, after, { paths: { a: 'moved' }, name: ['add', 'addProof'] });
    expect(places(ages.added)).toEqual(['moved:4', 'b:9']);
    expect(ages.altered).toEqual([]);
  });

  test('an edit must report the new errors, may report reworded ones, and must not report old ones', () => {
    const before = [at('a', 1, { source: 'old' }), at('a', 2, { source: 'call', message: 'needs 2' })];
    const after = [before[0], { ...before[1], message: 'needs 3' }, at('a', 3, { source: 'new' })];
    const compare = (reported) => compareEdit(reported, byAge(before, after), verdict(after, ['a']));
    expect(compare([at('a', 3)])).toEqual({ falseErrors: [], missedErrors: [], unjudged: [] });
    const found = compare([at('a', 1), at('a', 2)]);
    expect([places(found.falseErrors), places(found.missedErrors)]).toEqual([['a:1'], ['a:3']]);
  });

  test('an error that only one of two projects gives for a file is optional', () => {
    const { errors } = merged([verdict([at('both', 1), at('own', 1)], ['both', 'own']), verdict([], ['both'])]);
    expect(errors.map(({ isOptional }) => Boolean(isOptional))).toEqual([true, false]);
  });

  test('refusals count against the share unless they are right, and faults fail only complete replies', () => {
    const failures = (outcome) =>
      failuresOf(countsOf([outcome, ...Array(9).fill({ reply: { isComplete: true } })]), 0.95).join(' ');
    const refusal = { isRefusal: true, isComplete: false };
    expect(failures({ reply: refusal, isRightRefusal: true })).toBe('');
    expect(failures({ reply: refusal })).toBe('Fewer than 95% of the replies are complete.');
    expect(failures({ reply: { isComplete: false }, missedErrors: [at('a', 1)] })).not.toContain('misses');
    expect(failures({ reply: { isComplete: true }, missedErrors: [at('a', 1)] })).toContain('misses');
    expect(failuresOf(countsOf([]), 0.95)).toEqual(['No reply was judged.']);
  });
});

describe('checkers', () => {
  test('a command tells its checker', () => {
    const commands = ['npx tsc -b', 'go vet ./...', 'out/compile_commands.json', 'make -k', 'pyright: make types'];
    expect(commands.map((text) => checkOf(text).checker.name)).toEqual([
      'tsc',
      'go',
      'compile-commands',
      'make',
      'pyright',
    ]);
    expect(() => checkOf('npm run check')).toThrow('Begin it with one of');
  });

  test('tsc has checked no types in a project with a syntax error', () => {
    const output = [
      "a/x.ts(3,1): error TS1005: ';' expected.",
      '/r/a/x.ts',
      'b/(y).ts(2,5): error TS2322: Wrong.',
      '  More.',
      '/r/b/(y).ts',
    ];
    const { errors, covered, wouldFind } = parseTsc(output.join('\n'), '/r');
    expect(errors.map(describeProblem)).toEqual(["a/x.ts:3 1005: ';' expected.", 'b/(y).ts:2 2322: Wrong.']);
    expect([...covered].map((path) => wouldFind(at(path, 1)))).toEqual([false, true]);
    expect(wouldFind(at('b/(y).ts', 1, { code: '9007' }))).toBe(false);
  });

  test('pyright gives errors of several lines, warnings, and its files', () => {
    const output = [
      '/r/a.py',
      '  /r/a.py:1:2 - warning: Odd (reportOdd)',
      '  /r/a.py:3:5 - error: Wrong',
      '  \u00a0\u00a0Very (reportWrong)',
      '12ms: file:///r/a.py',
      '0ms: file:///r/b%20c.py',
    ];
    const { errors, covered } = parsePyright(output.join('\n'), '/r');
    expect(errors.map(describeProblem)).toEqual(['a.py:3 reportWrong: Wrong Very']);
    expect([...covered]).toEqual(['a.py', 'b c.py']);
  });

  test('Go has not judged the dependents of a broken package', () => {
    const failure = { Err: '# m/a\na/a.go:4:2: x redeclared\n\ta/a.go:2:2: other declaration of x\n' };
    const packages = [
      { Dir: '/r/a', GoFiles: ['a.go'], Error: failure },
      { Dir: '/r/b', GoFiles: ['b.go'], DepsErrors: [failure] },
      { Dir: '/r/c', GoFiles: ['c.go'], Export: '/cache/c' },
    ];
    const { errors, covered, wouldFind } = parseGoList(
      packages.map((one) => JSON.stringify(one, null, 1)).join('\n'),
      '/r',
    );
    expect(errors).toEqual([
      { path: 'a/a.go', line: 4, message: 'x redeclared', alsoAt: [{ path: 'a/a.go', line: 2 }] },
    ]);
    expect([...covered].filter((path) => wouldFind(at(path, 1)))).toEqual(['a/a.go', 'c/c.go']);
  });

  test('Go may report a missing argument at the end of the call', () => {
    const root = folderWith({ 'a.go': 'var _ = f("é", func() {\n\tg(")") // )\n})\n' });
    const listed = { Dir: root, Error: { Err: '# m\n./a.go:1:17: not enough arguments in call to f' } };
    expect(places(parseGoList(JSON.stringify(listed), root).errors[0].alsoAt)).toEqual(['a.go:3']);
  });

  test("only a C++ unit's first error is due, there or where its template is used", () => {
    const output = [
      'In file included from ../a.cc:1:',
      '../a.cc:9:3:   required from here',
      '../a.h:2:7: error: no match',
      '../a.cc:4:1: warning: unused',
      '../a.cc:12:1: fatal error: b.h: No such file',
    ];
    expect(parseCompiler(output.join('\n'), '/r', '/r/build')).toMatchObject([
      { path: 'a.h', line: 2, isOptional: false, alsoAt: [{ path: 'a.cc', line: 9 }] },
      { path: 'a.cc', line: 12, isOptional: true },
    ]);
  });

  test('dotnet has judged only the projects that compiled', () => {
    const compiling = (name) => [
      `Target "CoreCompile" in file "/sdk/Core.targets" from project "/r/${name}/${name}.csproj" (target "Compile" depends on it):`,
      `    /sdk/Roslyn/bincore/csc /noconfig /out:obj/${name}.dll ${name}.cs "Two words.cs" /warnaserror+`,
    ];
    const error = "/r/B/B.cs(3,9): error CS0103: No 'x' [/r/B/B.csproj::TargetFramework=net10.0]";
    const { errors, covered, wouldFind } = parseDotnet(
      [...compiling('A'), ...compiling('B'), error, error].join('\n'),
      '/r',
    );
    expect(errors.map(describeProblem)).toEqual(["B/B.cs:3 CS0103: No 'x'"]);
    expect([...covered].filter((path) => wouldFind(at(path, 1)))).toEqual(['A/A.cs', 'A/Two words.cs']);
  });
});

test.each([
  ['a.ts', TYPESCRIPT, 'class A { m(a = 1) { const local = 1; } }', 'type A, method m', 'm(P, a = 1)'],
  ['a.py', PYTHON, 'X = 1\nclass A:\n  def m(self, *a): y = 1', 'constant X, type A, method m', 'm(self, P, *a)'],
  ['a.go', GO, 'package a\ntype A int\nfunc (a A) m() {}', 'type A, method m', 'm(P)'],
  ['a.cc', CPP, 'struct Box;\nBox::Box() {}\nint *Box::m(int a) { int b = 1; }', 'method m', 'm(P, int a)'],
])('the declarations of %s', async (path, language, text, names, edited) => {
  const found = await declarationsIn(path, text, language);
  expect(found.map(({ kind, name }) => `${kind} ${name}`).join(', ')).toBe(names);
  expect(withParameter(text, found.at(-1), 'P')).toContain(edited);
});

test('a copy leads into itself, sees each change, and is put back', async () => {
  const original = folderWith({ 'lib/a.ts': 'a', 'node_modules/x/index.js': 'x' });
  writeFileSync(join(original, 'commands.json'), `${original}/lib`);
  symlinkSync('../lib', join(original, 'node_modules/relative'));
  symlinkSync(join(original, 'lib'), join(original, 'node_modules/absolute'));
  const copy = new Copy(original, join(folderWith(), 'copy'));
  for (const name of ['relative', 'absolute'])
    expect(realpathSync(join(copy.root, 'node_modules', name))).toBe(join(copy.root, 'lib'));
  expect(copy.read('commands.json')).toBe(`${copy.root}/lib`);

  copy.write('lib/a.ts', 'b');
  mkdirSync(join(copy.root, 'empty'));
  rmSync(join(copy.root, 'commands.json'));
  expect(copy.changes()).toEqual(['commands.json', 'empty', 'lib/a.ts']);
  expect(readFileSync(join(original, 'lib/a.ts'), 'utf8')).toBe('a');
  copy.restore();
  expect(copy.changes()).toEqual([]);

  // A file's time is coarser than the clock.
  await sleep(20);
  copy.write('node_modules/x/index.js', 'y');
  expect(copy.changedDependencies()).toEqual(['node_modules/x/index.js']);
  expect(readFileSync(join(original, 'node_modules/x/index.js'), 'utf8')).toBe('x');
});

describe('a whole run', { timeout: 180_000 }, () => {
  const FILES = {
    'tsconfig.json':
      '{"compilerOptions": {"strict": true, "module": "esnext", "moduleResolution": "bundler", "types": []}}',
    'lib.ts': 'export function add(n: number): number {\n  return n;\n}\n\nexport {};\n',
    'user.ts': "import { add } from './lib';\n\nadd(1);\n",
  };

  /** The real server, but `lie` may change each typed reply on its way out. */
  function lyingServer(lie) {
    const source = `import { appendFileSync } from 'node:fs';
      import { spawn } from 'node:child_process';
      import { createInterface } from 'node:readline';
      const server = spawn(process.execPath, [${JSON.stringify(BIN)}, ...process.argv.slice(2)], { stdio: [0, 'pipe', 2] });
      for await (const line of createInterface({ input: server.stdout })) {
        const message = JSON.parse(line);
        const data = message.result?.structuredContent;
        if (data) { ${lie} }
        console.log(JSON.stringify(message));
      }`;
    return join(folderWith({ 'liar.mjs': source }), 'liar.mjs');
  }

  async function run(options) {
    const printed = [];
    const result = await prove({
      folder: folderWith(FILES),
      checks: [`"${join(PROJECT, 'node_modules/.bin/tsc')}" --noEmit`],
      seed: 1,
      rounds: 1,
      server: BIN,
      print: (text) => printed.push(text),
      progress: () => {},
      ...options,
    });
    return { ...result, printed: printed.join('\n') };
  }

  test('the real server passes', async () => {
    const { counts, failures, printed } = await run({});
    expect([printed, failures]).toEqual(['', []]);
    expect(counts).toMatchObject({ replies: 10, complete: 10, rightRefusals: 1 });
  });

  test.each([
    ['invents an error', 'clean', "data.results?.push({ path: 'lib.ts', line: 2, message: 'No.' })", 'FALSE ERRORS'],
    ['hides an error', 'planted', 'data.results = []', 'MISSED ERRORS'],
    ['hides what an edit broke', 'parameter', 'data.errors_introduced = []', 'BROKEN WITHOUT A WORD'],
    ['calls every reply incomplete', 'clean', 'data.complete = false', 'INCOMPLETE'],
    ['leaves a byte behind', 'rename', "if (data.operation) appendFileSync('user.ts', ' ')", 'NOT PUT BACK'],
  ])('a server that %s fails', async (_, kind, lie, heading) => {
    const { failures, printed } = await run({ server: lyingServer(lie), only: [kind] });
    expect(printed).toContain(heading);
    expect(failures).not.toEqual([]);
  });

  test('a rename that compiles and fails the tests is a broken build', async () => {
    const { counts } = await run({ only: ['rename'], tests: 'grep "function add(" lib.ts' });
    expect(counts.inComplete.brokenBuilds).toBe(1);
  });

  test('a check that judges nothing is no pass', async () => {
    await expect(run({ checks: ['tsc: false'] })).rejects.toThrow('no error could be read');
    await expect(run({ checks: ['tsc: true'] })).rejects.toThrow('checked no file');
  });
});
