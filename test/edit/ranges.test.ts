import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { restore, testWith } from '../support/projects.ts';
import { sandbox } from '../support/sandbox.ts';

const ODD_HEADS = {
  'a stray CR': '/* a\rb */\n',
  'a line separator': '/* a\u2028b\u0085c\fd */\n',
  'a byte order mark': '\ufeff',
};

test.each(Object.entries(ODD_HEADS))('a move and a rename change the right text below %s', async (_name, head) => {
  const user = (module, name) =>
    `${head}import { ${name} } from './${module}';\nconst keep = 'abcdefghijklmnopqrstuvwxyz';\n${name}(keep);\n`;
  const box = sandbox({
    'tsconfig.json': '{}',
    'a/first.ts': '',
    'a/second.ts': '',
    'price.ts': `${head}export function total(x: string) {}\n`,
    'user.ts': user('price', 'total'),
  });
  await box.data('move_file', { from: 'price.ts', to: 'cost.ts' });
  expect(readFileSync(box.at('user.ts'), 'utf8')).toBe(user('cost', 'total'));
  await box.data('rename_symbol', { symbol: 'total', new_name: 'sum' });
  expect(readFileSync(box.at('user.ts'), 'utf8')).toBe(user('cost', 'sum'));
  box.write('user.ts', `${head}\nnope();\n`);
  expect((await box.data('diagnostics', { path: 'user.ts' })).results).toMatchObject([
    { line: head.split('\n').length + 1, column: 1 },
  ]);
});

const PROJECTS = {
  'csharp-ls': (head, name) => ({
    'A.csproj':
      '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>',
    'A.cs': `${head}class A { public static void ${name}() {} }\n`,
    'B.cs': `${head}class B { void Use() { A.${name}(); } }\n`,
  }),
  gopls: (head, name) => ({
    'go.mod': 'module m\n\ngo 1.21\n',
    'a.go': `${head}package m; func ${name}() {}\n`,
    'b.go': `${head}package m; func Use() { ${name}() }\n`,
  }),
  clangd: (head, name) => ({ 'a.c': `${head}void ${name}(void) {}\nvoid use(void) { ${name}(); }\n` }),
  'pyright-langserver': (head, name) => ({
    'a.py': `${head.replace(/\/\*|\*\//g, '"""')}def ${name}(): pass\n`,
    'b.py': `${head.replace(/\/\*|\*\//g, '"""')}from a import ${name}\n${name}()\n`,
  }),
};

for (const [program, filesOf] of Object.entries(PROJECTS)) {
  testWith([program])(`${program} is understood, however it counts lines`, async () => {
    const head = `\ufeff${ODD_HEADS['a stray CR']}${ODD_HEADS['a line separator']}`;
    const box = sandbox(filesOf(head, 'Total'));
    if (program === 'csharp-ls') restore(box, 'A.csproj');
    await box.data('rename_symbol', { symbol: 'Total', new_name: 'Sum' });
    for (const [path, text] of Object.entries(filesOf(head, 'Sum')))
      expect(readFileSync(box.at(path), 'utf8')).toBe(text);
  });
}

test('a range that does not hold what was asked about is refused', async () => {
  const box = sandbox({
    'tsconfig.json': '{}',
    'a.ts': 'export const a = 1;\n',
    'b.ts': "import { a } from './a';\nconst keep = a + 1;\n",
  });
  await box.data('diagnostics');
  const { connection } = box.workspace.code.servers.sessions[0].session.server;
  const request = connection.request.bind(connection);
  connection.request = async (method, ...rest) => {
    const answer = await request(method, ...rest);
    return method === 'workspace/willRenameFiles'
      ? JSON.parse(
          JSON.stringify(answer)
            .replaceAll('"line":0', '"line":1')
            .replaceAll(/"character":(\d+)/g, (_, at) => `"character":${at - 10}`),
        )
      : answer;
  };
  expect(await box.text('move_file', { from: 'a.ts', to: 'c.ts' })).toContain('does not fit the text');
  expect(await box.find('ext:ts')).toEqual(['a.ts', 'b.ts']);
});
