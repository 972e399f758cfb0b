/** Each way of getting Freshet, tried outside the checkout. */
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BIN, connect, NEWEST_NODE, PROJECT, testOnNewestNode } from './support/built.ts';
import { folder } from './support/sandbox.ts';

const release = mkdtempSync(join(tmpdir(), 'freshet-release-'));
const released = (ending) =>
  join(
    release,
    readdirSync(release).find((name) => name.endsWith(ending)),
  );
const slowTest = (name, run) => test(name, run, 300_000);

/** With this Node first on PATH, and with the user's own npm settings. */
async function run(node, cwd, program, ...args) {
  // `npm test` hands down this checkout's own setting.
  const { npm_config_ignore_scripts, ...inherited } = process.env;
  const env = { ...inherited, HOME: process.env.REAL_HOME, PATH: dirname(node) + delimiter + process.env.PATH };
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

/** It takes the watcher, the workers, the grammars and TypeScript's servers: for `baseUrl`, the older one too. */
async function expectItWorks(command, args, env) {
  const disk = folder({
    'tsconfig.json': '{"compilerOptions": {"baseUrl": "."}}',
    'a.ts': 'export function add() {}\n',
  });
  const { text } = await connect('2026', [], {
    launch: { command, args: [...args, '--root', disk.root] },
    cwd: disk.root,
    env,
  });
  expect(await text('search_files', { query: 'regex:^a' })).toBe('a.ts');
  disk.write('b.ts', "import { add } from './a';\nadd();\n");
  expect(await text('rename_symbol', { symbol: 'add', new_name: 'plus' })).toContain('changed 2 files; no new errors');
}

beforeAll(() => run(process.execPath, PROJECT, 'npx', 'tsx', 'scripts/release.ts', release), 300_000);
afterAll(() => rmSync(release, { recursive: true }));

describe.each([
  ['this Node', process.execPath, slowTest],
  ['the newest Node', NEWEST_NODE, testOnNewestNode],
])('on %s', (_, node, testIt) => {
  const expectItInstalls = async (...args) => {
    const { root, at } = folder({ 'package.json': '{}' });
    await run(node, root, 'npm', 'install', '--prefer-offline', ...args);
    await expectItWorks(node, [at('node_modules/.bin/freshet'), 'server']);
  };

  testIt('the tarball installs with scripts off', () => expectItInstalls('--ignore-scripts', released('.tgz')));

  testIt("a git URL installs, and builds with the dependencies' scripts off", async () => {
    const repository = folder();
    for (const path of [
      'src',
      'scripts',
      'schemas',
      'package.json',
      'package-lock.json',
      'tsconfig.json',
      '.gitignore',
      '.npmrc',
    ])
      cpSync(join(PROJECT, path), repository.at(path), { recursive: true });
    for (const command of ['init', 'add .', 'commit -m all']) repository.git(...command.split(' '));
    await expectItInstalls(`git+file://${repository.root}`);
  });
});

slowTest('the bundle runs as its manifest says', async () => {
  const { root, at } = folder();
  await run(
    process.execPath,
    root,
    'npm',
    'exec',
    '--yes',
    '--',
    '@anthropic-ai/mcpb@2.1.2',
    'unpack',
    released('.mcpb'),
    root,
  );
  const [entry, command] = JSON.parse(readFileSync(at('manifest.json'))).server.mcp_config.args;
  await expectItWorks(process.execPath, [entry.replace('${__dirname}', root), command]);
});

slowTest('the executable needs no Node', () => expectItWorks(released(process.arch), ['server'], { PATH: '' }));

testOnNewestNode("the MCP Inspector's CLI lists and calls tools", async () => {
  const { root } = folder(['found.txt']);
  const inspect = ['exec', '--yes', '--', '@modelcontextprotocol/inspector@2.19.0', '--cli', BIN, '--method'];
  expect(JSON.parse(await run(NEWEST_NODE, root, 'npm', ...inspect, 'tools/list')).tools.length).toBeGreaterThan(20);
  const call = ['tools/call', '--tool-name', 'search_files', '--tool-arg', 'query=found'];
  expect(JSON.parse(await run(NEWEST_NODE, root, 'npm', ...inspect, ...call)).content[0].text).toBe('found.txt');
});
