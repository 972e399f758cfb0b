import { readFileSync, symlinkSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { BIN, connect, freshet } from './support/built.ts';
import { contentsOf, folder } from './support/sandbox.ts';

function home(files) {
  const disk = folder(files);
  const env = { ...process.env, HOME: disk.root, XDG_CONFIG_HOME: '', CODEX_HOME: '', CLAUDE_CONFIG_DIR: '' };
  return {
    ...disk,
    run: (...args) => freshet(args, { env, cwd: disk.root }),
    read: (path) => readFileSync(disk.at(path), 'utf8'),
  };
}

test.each([
  ['claude-code', '.claude.json', 'mcpServers'],
  ['Claude Desktop', '.config/Claude/claude_desktop_config.json', 'mcpServers'],
  ['cursor', '.cursor/mcp.json', 'mcpServers'],
  ['vscode', '.config/Code/User/mcp.json', 'servers'],
])('install %s keeps other entries and comments, and its entry starts a server', async (client, path, section) => {
  const saved = `\ufeff{\r\n\t// Mine\r\n\t"${section}": {\r\n\t\t"other": { "command": "x" },\r\n\t\t"freshet": { "env": { "A": "1" } }\r\n\t}\r\n}\r\n`;
  const { run, read, at } = home({ [path]: saved, 'my work/found.txt': '' });
  expect(parse(run('install', client, '--print').stdout)[section].freshet.args).toEqual([BIN, 'server']);
  expect(read(path)).toBe(saved);
  expect(run('install', client, '--root', 'my work', '--no-system').status).toBe(0);
  expect(read(path)).toMatch(/^\ufeff\{\r\n\t\/\/ Mine\r\n([^\n]*\r\n)*$/);
  const { other, freshet: entry } = parse(read(path).slice(1))[section];
  expect([other, entry.env, entry.args.slice(2)]).toEqual([
    { command: 'x' },
    { A: '1' },
    ['--root', at('my work'), '--no-system'],
  ]);
  const { text } = await connect('2025', [], { launch: { command: entry.command, args: entry.args } });
  expect(await text('search_files', { query: 'found' })).toBe('found.txt');
});

test('install codex adds its table, and then changes only its own keys', () => {
  const { run, read, write } = home({ '.codex/config.toml': '# Mine\nmodel = "m"\n' });
  run('install', 'codex');
  write(
    '.codex/config.toml',
    `${read('.codex/config.toml')}enabled = true # Kept\n\n[mcp_servers.other]\ncommand = "x"\n`,
  );
  run('install', 'codex', '--read-only');
  expect(read('.codex/config.toml')).toMatch(/# Mine.*# Kept/s);
  expect(parseToml(read('.codex/config.toml')).mcp_servers).toEqual({
    freshet: { command: process.execPath, args: [BIN, 'server', '--read-only'], enabled: true },
    other: { command: 'x' },
  });
});

test("a client's file that cannot be understood is left alone", () => {
  const { run, root } = home({ '.cursor/mcp.json': '{"a": ', '.codex/config.toml': 'mcp_servers = { freshet = {} }' });
  const before = contentsOf(root);
  for (const client of ['cursor', 'codex']) expect(run('install', client).stderr).toContain('was left as it is');
  expect(contentsOf(root)).toEqual(before);
});

test('doctor names what is missing, and why a path is not in the results', () => {
  const config = 'exclude: ["*.pem"]\ntools: [{id: t}]';
  const disk = home({
    '.gitignore': 'out/',
    'out/a': '',
    'src/a.go': '',
    'k.pem': '',
    bin: '\0',
    'context.yaml': config,
  });
  disk.git('init');
  symlinkSync('src', disk.at('link'));
  const reasons = {
    'src/a.go': 'is searched.',
    'out/a': 'ignored by .gitignore:1:out/',
    'k.pem': "config's exclude",
    bin: 'is binary',
    'link/a.go': 'through a link',
    '..': 'outside the roots',
    none: 'cannot be found',
  };
  const lines = freshet(['doctor', ...Object.keys(reasons)], { cwd: disk.root })
    .stdout.trimEnd()
    .split('\n');
  expect(lines).toEqual(Object.values(reasons).map((reason) => expect.stringContaining(reason)));
  const { stdout, status } = freshet(['doctor'], { cwd: disk.root, env: { ...process.env, PATH: '' } });
  expect(stdout).toMatch(/watches.*freshet trust.*!! .*freshet setup go.*!! .*context.yaml:2/s);
  expect(status).toBe(1);
});
