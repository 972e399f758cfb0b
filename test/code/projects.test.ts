import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { connect } from '../support/built.ts';
import { csproj, PROGRAMS } from '../support/programs.ts';
import { open, restore, testWith, withQuestions } from '../support/projects.ts';
import { folder, toolsOn } from '../support/sandbox.ts';

const isRunning = (pid) => {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
};

describe('typescript', () => {
  test('a config, an install and a generated or outside file each show in the next answer', async () => {
    const source =
      "import { g } from './gen/g';\nimport { o } from '../../outside/o';\nimport { p } from 'p';\nexport const sum = (x) => g + o + p + x;\n";
    const box = open('typescript', {
      '.gitignore': 'gen\nnode_modules',
      'b/more.ts': source,
      'b/gen/g.ts': 'export const g = 1;',
      '../outside/o.ts': 'export const o = 1;',
    });
    box.git('init');
    expect(await box.errors()).toEqual(['b/more.ts:3', 'b/more.ts:4']);
    box.write('node_modules/p/index.d.ts', 'export const p: number;');
    expect(await box.errors()).toEqual(['b/more.ts:4']);
    box.write('b/tsconfig.json', PROGRAMS.typescript.files['b/tsconfig.json'].replace('true', 'false'));
    expect(await box.server()).toMatchObject({ reload_pending: true, reloads: 1 });
    expect(await box.errors()).toEqual([]);
    box.write('b/tsconfig.json', readFileSync(box.at('b/tsconfig.json')));
    box.write('b/gen/g.ts', 'export {};');
    box.write('../outside/o.ts', 'export {};');
    expect(await box.errors()).toEqual(['b/more.ts:1', 'b/more.ts:2']);
    expect(await box.server()).toMatchObject({ reload_pending: false, reloads: 2 });
  });

  test('a folder gets the errors of its own configs and of those that they extend, and no others', async () => {
    const extending = '{"extends": "../shared/base.json"}';
    const box = open('typescript', {
      'shared/base.json': '{"compilerOptions":\n{"target": "es1"}}',
      'a/tsconfig.json': extending,
      'b/tsconfig.json': extending,
      'c/tsconfig.json': '{"compilerOptions": {"strikt": true}}',
      'c/src/c.ts': 'export {};',
      'shared/s.ts': 'export {};',
    });
    for (const path of ['a', 'shared']) expect(await box.errors({ path })).toEqual(['shared/base.json:2']);
    expect(await box.errors({ path: 'c/src' })).toEqual(['c/tsconfig.json:1']);
    expect(await box.errors()).toEqual(['c/tsconfig.json:1', 'shared/base.json:2']);
  });

  test('errors of a base config in a linked package, and of missing files, come and go', async () => {
    const box = open('typescript', {
      'shared/base.json': '{}',
      'node_modules/': '',
      'a/tsconfig.json': '{"extends": "shared/base.json"}',
    });
    symlinkSync(box.at('shared'), box.at('node_modules/shared'), 'junction');
    expect(await box.errors({ path: 'a' })).toEqual([]);
    for (const [path, text, errors] of [
      ['shared/base.json', '{"compilerOptions": {"bad": 1}}', [expect.stringMatching(/shared.base\.json:1$/)]],
      ['shared/base.json', '{}', []],
      ['a/tsconfig.json', '{"extends": "./gone.json"}', ['a/tsconfig.json:1']],
      ['a/gone.json', '{"files": ["lib.ts", "new.ts"]}', ['a/tsconfig.json:1']],
      ['a/new.ts', '', []],
    ]) {
      box.write(path, text);
      expect(await box.errors({ path: 'a' }), text).toEqual(errors);
    }
  });

  test('a use that no project covers is found, and one that cannot be resolved is named', async () => {
    const box = open('typescript', {
      'loose/x.js': "import { add as plus } from '../a/lib';\nplus(1);",
      'loose/y.js': "import { add } from '../a/lib';",
      'b/other.ts': '// add\nexport const set = new Set().add(1);',
    });
    expect(await box.related('add')).toEqual(
      expect.arrayContaining(['loose/x.js:1', 'loose/x.js:2', 'loose/y.js:1', 'b/user0.ts:3']),
    );
    box.write('b/vague.ts', 'export const f = (x: any) => x.add();');
    box.write('page.vue', 'add(1)');
    await expect(box.related('add')).rejects.toThrow('b/vague.ts:1, page.vue:1');
    expect(await box.text('read_symbol', { symbol: 'Set.add' })).toContain('add(value: T): this;');
  });

  test.skipIf(process.platform !== 'linux').each(['SIGTERM', 'SIGKILL'])('no server outlives %s', async (signal) => {
    const { call, pid } = await connect('2026', ['--root', folder(PROGRAMS.typescript.files).root, '--json']);
    expect((await call('find_references', { symbol: 'add' })).structuredContent).toMatchObject({
      total_found: 2,
      complete: true,
    });
    const [server] = (await call('status')).structuredContent.language_servers;
    expect(isRunning(server.pid)).toBe(true);
    process.kill(pid, signal);
    await expect.poll(() => isRunning(server.pid), { timeout: 5000 }).toBe(false);
  });
});

describe('without a working server', () => {
  const { files, user, uses } = PROGRAMS.python;
  const withCommand = (command, roots) => {
    const disk = folder({ ...files, [user(0)]: `${uses(0, 1)}# add\n` });
    writeFileSync(
      join(process.env.FRESHET_HOME, 'settings.json'),
      JSON.stringify({ languageServers: { python: { command } } }),
    );
    return toolsOn(roots ?? [disk.root], { workingDirectory: disk.root });
  };

  test.each([
    [['no-such-server'], undefined, 'is not installed'],
    [[process.execPath, '-e', 'process.exit(3)', '--'], undefined, 'exit code 3'],
    [['no-such-server'], [], 'freshet trust'],
  ])('%j answers from syntax and text, and says why', async (command, roots, reason) => {
    const tools = withCommand(command, roots);
    const incomplete = { complete: false, notes: [expect.stringContaining(reason)] };
    expect(await tools.data('find_references', { symbol: 'add' })).toMatchObject({ total_found: 4, ...incomplete });
    expect(await tools.data('diagnostics')).toMatchObject(incomplete);
    expect((await tools.data('find_references', { symbol: 'Shape', relation: 'subtypes' })).results).toMatchObject([
      { symbol: 'Square' },
    ]);
  });

  test('one that keeps dying is given a rest, and one that hangs holds up no other tool', async () => {
    const dying = withCommand([process.execPath, '-e', '', '--']);
    for (let tries = 0; tries < 4; tries++) await dying.call('diagnostics');
    expect(await dying.text('diagnostics')).toContain('keeps failing');

    const hanging = withCommand([process.execPath, '-e', 'setInterval(() => {}, 1000)', '--']);
    const cancel = new AbortController();
    const waiting = hanging.call('find_references', { symbol: 'add' }, { signal: cancel.signal });
    await vi.waitFor(async () => expect(await hanging.text('status')).toContain('loading'));
    expect(await hanging.text('read_symbol', { symbol: 'add' })).toContain('def add');
    cancel.abort();
    expect((await waiting).text).toContain('cancelled');
  });
});

describe('csharp', () => {
  const { programs, uses, files } = PROGRAMS.csharp;

  testWith(programs)('an analyzer that is not built does no harm, and a generator that is not is named', async () => {
    const reference = '<ProjectReference Include="../G/G.csproj" OutputItemType="Analyzer" />';
    const box = open('csharp', { 'A/A.csproj': csproj(reference), 'G/G.csproj': csproj(), 'G/G.cs': 'class G {}' });
    expect(await box.related('Lib.add')).toEqual(['A/Lib.cs:7', 'A/Lib.cs:11', 'B/User0.cs:5']);
    box.write('G/G.cs', '[Generator] class G {}');
    box.write('G/G.csproj', `${csproj()}\n`);
    await expect(box.related('Lib.add')).rejects.toThrow(/G.csproj is not built.*dotnet build/);
  });

  const needing = testWith(programs);

  needing('projects are followed: several solutions, frameworks, restores, removals and references', async () => {
    const box = open('csharp', {
      'A/A.csproj': csproj('', '<TargetFrameworks>net10.0;net10.0-windows</TargetFrameworks>'),
      'One.slnx': '<Solution><Project Path="A/A.csproj" /></Solution>',
      'Two.slnx': '<Solution><Project Path="B/B.csproj" /></Solution>',
      'C/C.csproj': csproj('<Compile Remove="Old/**" />', '<TargetFramework>net10.0-windows</TargetFramework>'),
      'C/User1.cs': uses(1, 1),
    });
    await expect(box.related('add')).rejects.toThrow(/not restored.*dotnet restore.*C\/User1.cs:5/s);
    box.write(
      'C/C.csproj',
      readFileSync(box.at('C/C.csproj'), 'utf8').replace(
        '<Compile',
        '<ProjectReference Include="../A/A.csproj" /><Compile',
      ),
    );
    restore(box, 'C');
    expect(await box.related('add')).toEqual(['A/Lib.cs:7', 'A/Lib.cs:11', 'B/User0.cs:5', 'C/User1.cs:5']);

    box.write('C/Old/User2.cs', uses(2, 1));
    box.write('C/User3.cs', `${uses(3, 1)}class Printer { void Print() => System.Console.Beep(); }`);
    expect(await box.data('find_references', { symbol: 'add' })).toMatchObject({
      total_found: 5,
      notes: [expect.stringContaining('C/Old/User2.cs:5')],
    });
    expect(await box.text('read_symbol', { symbol: 'Console.Beep' })).toContain('public static void Beep()');
    expect(await box.server()).toMatchObject({ reloads: 1 });
  });

  needing('a change during the load is not lost, and a failed reload keeps the old answers', async () => {
    const disk = folder({ 'A.csproj': csproj(), 'Lib.cs': files['A/Lib.cs'] });
    restore(disk, 'A.csproj');
    const box = withQuestions({ ...disk, ...toolsOn([disk.root]) });
    const first = box.call('find_references', { symbol: 'add' });
    await vi.waitFor(async () => expect(await box.server()).toMatchObject({ state: 'loading' }), { timeout: 10_000 });
    box.write('User0.cs', uses(0, 1));
    await first;
    expect(await box.related('add')).toHaveLength(3);
    box.write('A.csproj', '<Project');
    expect(await box.data('find_references', { symbol: 'add' })).toMatchObject({
      total_found: 3,
      notes: [expect.stringContaining('as they were before')],
    });
  });
});
