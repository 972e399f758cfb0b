import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { testWith, withQuestions } from '../support/projects.ts';
import { sandbox } from '../support/sandbox.ts';

const test = testWith(['pyright-langserver', 'python3']);

/** Makes an environment, with these files in its folder of packages. */
function environment(box, path, installed) {
  execFileSync('python3', ['-m', 'venv', '--without-pip', box.at(path)]);
  const packages = `${path}/lib/${readdirSync(box.at(`${path}/lib`))[0]}/site-packages`;
  for (const [name, text] of Object.entries(installed)) box.write(`${packages}/${name}`, text);
}

function project(files) {
  const box = withQuestions(sandbox({ '.gitignore': '.venv\nvenv\nenv\n', ...files }));
  box.git('init');
  return box;
}

test('each project has its own environment and config', async () => {
  const box = project({
    'backend/pyproject.toml': '[project]\nname = "backend"\n',
    'backend/src/shop/__init__.py': 'import web\n\nport: int = web.PORT\n',
    'backend/tests/test_shop.py': 'import shop\nimport jobs\n',
    'backend/bin/nightly': '#!/usr/bin/env python3\nimport web\nimport shop\n',
    'worker/requirements.txt': '',
    'worker/main.py': 'import jobs\nimport web\n\nport: str = web.PORT\n',
    'bare/main.py': 'import only\n',
    'strict/pyrightconfig.json': '{"typeCheckingMode": "strict"}',
    'strict/a.py': 'def f(\n    x) -> None: ...\n',
    'old/setup.py': '',
    'old/src/legacy.py': '',
    'old/tests/test_old.py': 'import legacy\n',
  });
  environment(box, 'backend/.venv', { 'web.py': 'PORT = 1\n' });
  environment(box, 'bare/venv', { 'only.py': '' });
  const constant = ['backend/tests/test_shop.py:2', 'strict/a.py:2', 'strict/a.py:2'];
  expect(await box.errors()).toEqual([...constant, 'worker/main.py:1', 'worker/main.py:2']);
  environment(box, 'worker/env', { 'jobs.py': '', 'web.py': 'PORT = "1"\n' });
  expect(await box.errors()).toEqual(constant);
  box.write('backend/src/jobs.py');
  expect(await box.errors()).toEqual(constant.slice(1));
});

test('the members of a workspace see each other, also after a change', async () => {
  for (const config of ['', '[tool.pyright]\n']) {
    const box = project({
      'pyproject.toml': '[tool.uv.workspace]\nmembers = ["packages/*"]\n',
      'packages/core/pyproject.toml': config,
      'packages/core/src/core/__init__.py': 'def add(n: int): ...\n',
      'packages/app/pyproject.toml': config,
      'packages/app/src/app/__init__.py': 'from core import add\n\nadd(1)\n',
    });
    const sources = ['core', 'app'].map((name) => box.at(`packages/${name}/src`));
    environment(box, '.venv', { 'members.pth': sources.join('\n') });
    expect(await box.errors()).toEqual([]);
    const edit = { path: 'packages/core/src/core/__init__.py', pattern: 'int', replacement: 'str' };
    const dry = await box.data('replace_text', { ...edit, dry_run: true });
    expect([dry.complete, dry.errors_introduced.length]).toEqual(config ? [false, 0] : [true, 1]);
    expect((await box.data('replace_text', edit)).errors_introduced).toHaveLength(1);
    await box.data('rename_symbol', { symbol: 'add', new_name: 'plus' });
    expect(await box.related('plus')).toHaveLength(3);
  }
});

test('files that the config leaves out get no errors, and stay fresh', async () => {
  const box = project({
    'pyproject.toml': '[tool.pyright]\ninclude = ["src"]\nexclude = ["**/*_old.py"]\n',
    'src/a.py': 'from made.b import n\n\nm: int = n\n',
    'src/a_old.py': 'import missing\n',
    'tests/test_a.py': 'import missing\n',
  });
  expect(await box.errors()).toEqual(['src/a.py:1']);
  expect(await box.text('diagnostics', { path: 'tests' })).toContain('pyproject.toml leaves');
  box.write('made/b.py', 'n = 1\n');
  expect(await box.errors()).toEqual([]);
  box.write('made/b.py', 'n = ""\n');
  expect(await box.errors()).toEqual(['src/a.py:3']);
});

test("the name of a model's field may be data", async () => {
  const box = project({ 'a.py': 'from orm import Model\n\n\nclass Book(Model):\n    shelf_mark = 1\n' });
  environment(box, '.venv', { 'orm.py': 'class Model: ...\n' });
  expect(await box.text('delete_symbol', { symbol: 'shelf_mark' })).toContain('was not deleted');
  const rename = { symbol: 'shelf_mark', new_name: 'mark' };
  expect(await box.text('rename_symbol', rename)).toMatch(/^Nothing was renamed.*derives from Model/);
  expect(await box.data('rename_symbol', { ...rename, unresolved: 'leave' })).toMatchObject({ complete: false });
  expect(await box.text('rename_symbol', { symbol: 'Model', new_name: 'Base' })).toContain('There is no symbol');
});

test('a project with no config of its own follows the one above it', async () => {
  const box = project({
    'pyrightconfig.json': '{"reportAssignmentType": "none"}',
    'api/requirements.txt': '',
    'api/a.py': 'import web\n\nn: int = ""\nnope\n',
  });
  environment(box, 'api/.venv', { 'web.py': '' });
  expect(await box.errors()).toEqual(['api/a.py:4']);
});

testWith(['pyright-langserver'])('an edit reports what it breaks in tests that the config leaves out', async () => {
  const box = sandbox({
    'pyrightconfig.json': '{"include": ["shop"]}',
    'shop/price.py': 'def net(gross: int) -> int:\n    return gross\n',
    'tests/test_price.py': 'from shop.price import net\nnet("old")\nnet(1)\n',
  });
  const reply = await box.data('replace_text', {
    path: 'shop/price.py',
    pattern: 'gross: int',
    replacement: 'gross: str',
  });
  expect(reply.complete).toBe(true);
  expect(reply.errors_introduced.map(({ path, line }) => `${path}:${line}`)).toEqual([
    'shop/price.py:2',
    'tests/test_price.py:3',
  ]);
});

test('an error that pyright came upon from another file does not outlast its cause', async () => {
  const box = project({
    'a.py': 'class Kind: ...\n',
    'b.py': 'from a import Kind\ndef make():\n    return Kind()\n',
    'c.py': 'from a import Kind\nfrom b import make\nprint(make(), Kind)\n',
  });
  // At first, b.py has never been asked about.
  for (const asked of [['c.py'], ['b.py', 'c.py']]) {
    box.write('a.py', '');
    for (const path of asked) expect(await box.errors({ path })).toEqual([`${path}:1`]);
    box.write('a.py', 'class Kind: ...\n');
    expect(await box.errors()).toEqual([]);
  }
});
