import { execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { settingsPath, updateTrustedRoots } from '../../src/policy/settings.ts';
import { connect, freshet } from '../support/built.ts';
import { document, echo, project, prompt, yaml } from '../support/config.ts';
import { folder, toolsOn } from '../support/sandbox.ts';

const FILES = { '.env': 'KEY=hunter2', 'a.ts': 'export function add() {}\n' };
const WITHHELD = 'withheld until the config is mended';
const EXCLUDE = 'exclude:\n  patterns: [.env]\n';
const read = (box, path = '.env') => box.text('read_file', { path });

test('a config that is broken at the start withholds all contents, says where, and serves again once mended', async () => {
  const box = project(`${EXCLUDE}tools: a: b\n`, FILES);
  for (const [name, args] of Object.entries({
    read_file: { path: 'a.ts' },
    search_text: { pattern: 'KEY' },
    search_files: { query: 'content:hunter2' },
    find_symbol: { query: 'add' },
    diagnostics: {},
    write_file: { path: 'b.ts', content: '' },
    undo: {},
  })) {
    expect(await box.text(name, args), name).toMatch(/withheld until the config is mended.*context\.yaml:3:9/);
  }
  expect(await box.find('a.ts')).toEqual(['a.ts']);
  expect(await box.text('status')).toContain('context.yaml:3:9');
  box.write('context.yaml', EXCLUDE);
  expect(await read(box, 'a.ts')).toContain('function add');
  expect(await read(box)).toContain('is hidden');
});

test.each([
  ['a bad entry', 'exclude: {patterns: ["/(/"]}'],
  ['an unknown key', 'exclude: {files: [.env]}'],
  ['exclude under a tool', 'tools:\n  - id: t\n    exclude:\n      patterns: [.env]\n'],
  ['exclude under variables', 'variables:\n  a: b\n  exclude: [.env]\n'],
  ['a key with no space after it', 'exclude:\n  patterns:[.env]\n'],
  ['a key that is a comment', '#exclude:\n  patterns: [.env]\n'],
  ['a key that is a comment, after a list', 'tools:\n  - id: t\n# exclude:\n  - .env\n'],
  ['a variable', 'exclude: ["${SECRETS}"]'],
  ['a bad regular expression with no slashes', "exclude: ['(\\.env$']"],
  ['a variable of the shell', 'exclude: [$PWD/.env]'],
  ['a full-width colon', 'exclude：\n  paths: [.env]\n'],
  ['a full-width colon on one line', 'exclude：[.env]\n'],
  ['a full-width colon after paths', 'exclude:\n  paths： [.env]\n'],
  ['paths left under variables', 'variables:\n  a: b\n  paths: [.env]\n'],
  ['paths left in an item', 'tools:\n- id: t\n  paths: [.env]\n'],
  ['paths left after a list', 'tools:\n  - id: t\n  paths: [.env]\n'],
  ['UTF-16 with no byte order mark', Buffer.from(EXCLUDE, 'utf16le')],
  ['patterns beside exclude', 'exclude:\npatterns: [.env]\n'],
  ['merged entries', 'exclude:\n  patterns:\n    - a.pem\n      - .env\n'],
  ['entries with no dashes', 'exclude:\n  a.pem\n  .env\n'],
  ['a dash with no space', 'exclude:\n  -.env\n'],
  ['a list at the top', '- exclude: [.env]\n'],
  ['an oversized file', `${EXCLUDE}#${' '.repeat(5 * 2 ** 20)}`],
])('%s withholds contents', async (_, config) => {
  expect(await read(toolsOn([folder({ ...FILES, 'context.yaml': config }).root]))).toContain(WITHHELD);
});

test.each(['{"exclude": [".env"], "exclude": []}', '{"exclude": {"paths": [".env"], "paths": []}}'])(
  'a key given twice in %s withholds contents',
  async (config) => {
    expect(await read(project('', { ...FILES, 'context.json': config }))).toMatch(/context\.json:1:\d+.*twice/);
  },
);

test.each([
  ...['.env, *.pem', '[.env *.pem]', '".env, *.pem"', '["{*.pem, .env}"]'].map(
    (list) => `exclude:\n  patterns: ${list}`,
  ),
  ...['.env,', '.env# secrets', '.env // secrets', '“.env”', '.env"', '.env\u200b'].map(
    (one) => `exclude:\n  - ${one}`,
  ),
  ...['**/.env', '*.env', '<root>/.env', '${ROOT_PATH}/.env'].map((path) => `exclude:\n  paths: ["${path}"]`),
  'exclusions:\n  patterns: [.env]',
  'excludePatterns: [.env]',
  'exclude.paths: [.en]',
  'variables:\n  a: |\n    text\n    exclude:\n      patterns: [.env]\n',
])('%j hides what it plainly means, and no more', async (config) => {
  const box = project('', FILES);
  box.write('context.yaml', config.replace('<root>', box.root.replaceAll('\\', '/')));
  expect(await read(box)).toContain('is hidden');
  expect(await read(box, 'a.ts')).toContain('function add');
});

test('quotes make one name of several words, and without them a warning tells what else is hidden', async () => {
  const box = project('exclude: ["my notes", "a, b"]', { 'my notes': '', 'a, b': '', notes: 'public', b: 'public' });
  for (const name of ['my notes', 'a, b']) expect(await read(box, name)).toContain('is hidden');
  for (const name of ['notes', 'b']) expect(await read(box, name)).toContain('public');
  box.write('context.yaml', 'exclude: [my notes]');
  for (const name of ['my notes', 'notes']) expect(await read(box, name)).toContain('is hidden');
  expect(await box.text('status')).toContain('also hides my and notes');
});

test.each([
  ['a syntax error in a config that hides nothing', 'tools: ['],
  ['a name with a dash in it', 'exclude: ["a - b.txt"]'],
  ['an argument called exclude', yaml({ tools: [echo('t', [], { schema: { properties: { exclude: {} } } })] })],
  ['an example in a prompt', yaml({ prompts: [prompt('p', 'Write:\nexclude:\n  - a.ts\n')] })],
  ['a fenced example', yaml({ prompts: [prompt('p', '```\nexclude:\n  patterns: [a.ts]\n```\n')] })],
  ['a syntax error beside the option --exclude', 'tools:\n  - id: a: b\n    args:\n      - --exclude\n      - x\n'],
  ['a section that is all comment', '# exclude:\n#   patterns: [a.ts]\ntools: []\n'],
  ['a variable called paths', 'variables:\n  paths: src\n'],
  ['a key called include', 'include: [a.ts]'],
])('%s withholds nothing', async (_, config) => {
  expect(await read(project(config, FILES), 'a.ts')).toContain('function add');
});

test('a dangling link or a pipe in place of the config withholds contents for as long as it is there', async () => {
  const disk = folder(FILES);
  const box = toolsOn([disk.root]);
  for (const make of [(path) => symlinkSync('gone.yaml', path), (path) => execFileSync('mkfifo', [path])]) {
    expect(await read(box)).toContain('hunter2');
    make(disk.at('context.yaml'));
    expect(await read(box)).toContain(WITHHELD);
    disk.remove('context.yaml');
  }
});

test('a broken save keeps the last good exclude, unless it also changes exclude', async () => {
  const box = project(EXCLUDE, { ...FILES, 'k.pem': 'hunter2' });
  await box.loaded();
  box.write('context.yaml', `${EXCLUDE}tools: [`);
  expect(await read(box, 'a.ts')).toContain('function add');
  box.write('context.yaml', 'exclude:\n  patterns: [.env, k.pem]\ntools: [');
  expect(await read(box, 'k.pem')).toContain(WITHHELD);
});

test('a change of trust while the config is broken uncovers nothing', async () => {
  const box = project(`tools: []\n${EXCLUDE}`, FILES, { trusted: false });
  await box.loaded();
  box.write('context.yaml', 'tools: [');
  await updateTrustedRoots(() => [box.root]);
  expect(await read(box)).toContain('is hidden');
});

test('a PHP config with exclude withholds contents until another config has taken that over', async () => {
  const box = project('', { ...FILES, 'context.php': "<?php return ['exclude' => ['patterns' => ['.env']]];" });
  expect(await read(box)).toMatch(/withheld until.*context\.php/);
  box.write('context.yaml', EXCLUDE);
  expect(await read(box, 'a.ts')).toContain('function add');
});

test.each(['project', 'root'])("a further %s is under the first root's exclude, and under its own", async (kind) => {
  const other = folder({ ...FILES, 'k.pem': 'hunter2', 'context.yaml': 'exclude: [k.pem]' });
  const projects = kind === 'project' ? [{ name: 'other', path: other.root }] : [];
  const first = folder({ 'k.pem': 'public', 'context.yaml': yaml({ exclude: ['.env'], projects }) });
  const box = toolsOn(kind === 'root' ? [first.root, other.root] : [first.root]);
  for (const name of ['.env', 'k.pem']) expect(await read(box, other.at(name))).toContain('is hidden');
  expect(await box.paths('search_text', { pattern: 'hunter2' })).toEqual([]);
  expect(await read(box, 'k.pem')).toContain('public');
  other.write('context.yaml', 'exclude: [k.pem, a.ts');
  expect(await read(box, other.at('a.ts'))).toContain(WITHHELD);
});

test('prompts, documents, undo and changes give out nothing of a file that has since been hidden', async () => {
  const config = {
    prompts: [{ id: 'p', messages: [{ role: 'user', file: 'p.md' }] }, prompt('plain')],
    documents: [document('d.md', { type: 'file', sourcePaths: ['a.ts'] })],
  };
  const box = project(config, { ...FILES, 'p.md': 'Hello', 'gone.ts': 'function hunter2() {}' });
  const { cursor } = await box.data('status');
  await box.data('replace_text', { path: 'a.ts', pattern: 'add', replacement: 'sum', check: false });
  expect(await box.messages('p')).toEqual(['Hello']);
  box.write('context.yaml', yaml({ ...config, exclude: ['a.ts', 'p.md'] }));
  await expect(box.messages('p')).rejects.toThrow('is hidden');
  expect(await box.text('undo')).toContain('is hidden');
  box.write('context.yaml', yaml({ ...config, exclude: ['/(/'] }));
  box.remove('gone.ts');
  await expect(box.messages('p')).rejects.toThrow(WITHHELD);
  await expect(box.read('d.md')).rejects.toThrow(WITHHELD);
  expect(await box.messages('plain')).toEqual(['plain']);
  expect(await box.text('changes', { since: cursor })).toContain('deleted gone.ts (external)\n');
});

test.each([
  ['freshet trust --revoke', (root) => freshet(['trust', '--revoke', root])],
  ['settings that cannot be read', () => writeFileSync(settingsPath(), '{')],
])('with reloading off, %s ends trust at the next call', async (_, revoke) => {
  const other = folder({ 'o.txt': 'hunter2' });
  const config = {
    tools: [echo('t')],
    prompts: [prompt('p', '${KEY}')],
    projects: [{ name: 'other', path: other.root }],
  };
  const disk = folder({ ...FILES, 'context.yaml': yaml(config) });
  freshet(['trust', disk.root]);
  const { client, text } = await connect('2025', [], { cwd: disk.root, env: { MCP_HOT_RELOAD: 'false' } });
  const replies = async () => [
    await text('t', {}),
    await text('read_file', { path: other.at('o.txt') }),
    (await client.getPrompt({ name: 'p' })).messages[0].content.text,
  ];
  const containing = (...texts) => texts.map((part) => expect.stringContaining(part));
  expect(await replies()).toEqual(containing('[]', 'hunter2', 'hunter2'));
  revoke(disk.root);
  expect(await replies()).toEqual(containing('not trusted', 'outside the roots', '${KEY}'));
});

test('with reloading off, a new exclude holds, and nothing else changes', async () => {
  vi.stubEnv('MCP_HOT_RELOAD', 'false');
  const box = project({ tools: [echo('t', ['old'])] }, FILES);
  await box.loaded();
  box.write('context.yaml', yaml({ tools: [echo('t', ['new'])], exclude: ['.env'] }));
  expect(await read(box)).toContain('is hidden');
  expect(await box.argv('t')).toEqual(['old']);
});

test.each([
  [{ MCP_FILE_OPERATIONS: 'false' }, '', true, 'MCP_FILE_OPERATIONS'],
  [{}, 'MCP_FILE_OPERATIONS=0', false, 'MCP_FILE_OPERATIONS'],
  [{ MCP_FILE_OPERATIONS: 'flase' }, '', true, 'MCP_FILE_OPERATIONS, whose value is neither true nor false'],
  [{ MCP_FILE_OPERATIONS: '"false"' }, '', true, 'neither true nor false'],
  [{ MCP_FILE_OPERATIONS: 'On' }, '', true, undefined],
  [{}, 'MCP_FILE_WRITE=false', true, 'MCP_FILE_WRITE'],
  [{ MCP_PROJECT_COMMON: 'true' }, 'MCP_FILE_OPERATIONS=true', false, 'MCP_PROJECT_COMMON'],
  [{ MCP_PROJECT_COMMON: 'true' }, 'MCP_FILE_OPERATIONS=true', true, undefined],
])('%j with the env file "%s", trusted: %s, turns edits off by %s', async (env, file, isTrusted, offBy) => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const disk = folder({ '.env': file });
  const box = toolsOn(isTrusted ? [disk.root] : [], { workingDirectory: disk.root });
  const writers = (await box.toolbox.list()).filter(({ annotations }) => !annotations.readOnlyHint);
  expect(writers.length === 0).toBe(offBy !== undefined);
  expect(await box.text('write_file', { path: 'a.txt', content: 'a' })).toContain(offBy ?? 'changed 1 file');
});

test.each(['MCP_CUSTOM_TOOLS_ENABLE', 'MCP_TOOL_COMMAND_EXECUTION'])('%s=disabled withholds tools', async (name) => {
  vi.stubEnv(name, 'disabled');
  expect(await project({ tools: [echo('t')] }).text('t', {})).toContain(`${name}, whose value is neither`);
});

test('an entry of exclude that may have been misread withholds all contents', async () => {
  const config = Buffer.concat([Buffer.from('exclude: [données]\n# '), Buffer.of(0xff)]);
  const box = toolsOn([folder({ 'context.yaml': config, données: 'secret' }).root]);
  expect(await box.text('read_file', { path: 'données' })).toMatch(/withheld.*context.yaml:1:11.*stray bytes/);
});

test('the exclude of an imported file holds, also for Markdown that was imported before it', async () => {
  const box = project(
    { import: [{ path: 'notes', format: 'md' }, { path: 'shared/rules.yaml' }] },
    {
      ...FILES,
      'notes/open.md': 'Open',
      'notes/private.md': 'hunter2',
      'shared/rules.yaml': 'exclude:\n  patterns: [.env, private.md]\n',
    },
  );
  expect(await read(box)).not.toContain('hunter2');
  expect(await read(box, 'a.ts')).toContain('add()');
  const documents = await box.text('context', {});
  expect(documents).toContain('open');
  expect(documents).not.toContain('private');
});

test.each([
  [`${EXCLUDE}tools: a: b\n`, WITHHELD],
  ['tools: a: b\n', 'hunter2'],
])('with the broken import %j, a read gives "%s"', async (text, expected) => {
  expect(await read(project({ import: ['rules.yaml'] }, { ...FILES, 'rules.yaml': text }))).toContain(expected);
});

test("an imported entry that begins at the root holds from the imported file's folder too", async () => {
  const box = project(
    { import: ['api/context.yaml'] },
    { 'api/context.yaml': 'exclude:\n  patterns: [/keys]\n', 'api/keys/a': 'hunter2', 'web/keys/a': 'open' },
  );
  expect(await read(box, 'api/keys/a')).not.toContain('hunter2');
  expect(await read(box, 'web/keys/a')).toContain('open');
});

test('a folder between slashes gets a warning, and the spelling that it gives hides no more than the folder', async () => {
  const files = { 'dist/a': 'hunter2', 'distance.js': 'open' };
  expect((await project({ exclude: { patterns: ['/dist/'] } }, files).problems()).join()).toContain('write /dist/**');
  const box = project({ exclude: { patterns: ['/dist/**'] } }, files);
  expect(await box.problems()).toEqual([]);
  expect(await read(box, 'dist/a')).not.toContain('hunter2');
  expect(await read(box, 'distance.js')).toContain('open');
});
