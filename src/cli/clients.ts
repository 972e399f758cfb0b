/** Where each MCP client keeps its user's servers, and how ours is written there. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { isRecord, parseJson } from '../base/json.ts';

export interface Launch {
  command: string;
  args: string[];
}

export interface Client {
  file(): string;
  /** Sets our command and arguments, and keeps all else. Throws if the text cannot be understood. */
  register(text: string, launch: Launch): string;
  /** It starts servers in no project. */
  needsRoot?: boolean;
}

function applicationFolder(name: string): string {
  const { APPDATA, XDG_CONFIG_HOME } = process.env;
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support', name);
  return process.platform === 'win32'
    ? join(APPDATA || join(homedir(), 'AppData', 'Roaming'), name)
    : join(XDG_CONFIG_HOME || join(homedir(), '.config'), name);
}

function checkPlace(whole: unknown, section: string): void {
  const servers = isRecord(whole) && whole[section];
  const entry = isRecord(servers) ? servers.freshet : servers;
  if (entry !== undefined && !isRecord(entry)) throw new Error(`${section} does not hold servers by name`);
  if (entry?.url) throw new Error('its entry for freshet has a url. Remove the entry first');
}

function inJson(section: string, more: object = { type: 'stdio' }): Client['register'] {
  return (text, launch) => {
    let result = text.trim() ? text : '{}\n';
    const { value = {} } = parseJson(result);
    checkPlace(value, section);
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent[0] === ' ' ? indent.length : 4 };
    for (const [key, setting] of Object.entries({ ...more, ...launch }))
      result = applyEdits(result, modify(result, [section, 'freshet', key], setting, { formattingOptions }));
    return result;
  };
}

/** No library edits TOML and keeps its comments. So this edits lines, and the parser checks that nothing else changed. */
function inToml(text: string, launch: Launch): string {
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = `${end}command = ${JSON.stringify(launch.command)}${end}args = ${JSON.stringify(launch.args)}`;
  const table = /^([ \t]*\[\s*mcp_servers\s*\.\s*(?:freshet|"freshet")\s*\].*)((?:\r?\n(?![ \t]*\[).*)*)/m;
  const keys = /\r?\n[ \t]*(?:command\s*=.*|args\s*=\s*\[(?:"(?:\\.|[^"\\])*"|'[^']*'|#.*|[^\]"'#])*\].*)/g;
  const result = table.test(text)
    ? text.replace(table, (_, heading: string, body: string) => heading + lines + body.replace(keys, ''))
    : `${text.trim() && text.trimEnd() + end + end}[mcp_servers.freshet]${lines}${end}`;
  const read = (one: string): Record<string, unknown> =>
    structuredClone(parseToml(one, { integersAsBigInt: 'asNeeded' }));
  const before = read(text);
  checkPlace(before, 'mcp_servers');
  const servers = before.mcp_servers as Record<string, object> | undefined;
  if (servers?.freshet && !table.test(text))
    throw new Error('its entry for freshet is no [mcp_servers.freshet] table. Remove the entry first');
  if (
    !isDeepStrictEqual(read(result), {
      ...before,
      mcp_servers: { ...servers, freshet: { ...servers?.freshet, ...launch } },
    })
  )
    throw new Error('its entry for freshet has an unusual form');
  return result;
}

export const CLIENTS: Record<string, Client> = {
  'claude-code': {
    file: () => join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
    register: inJson('mcpServers'),
  },
  'claude-desktop': {
    file: () => join(applicationFolder('Claude'), 'claude_desktop_config.json'),
    register: inJson('mcpServers', {}),
    needsRoot: true,
  },
  cursor: { file: () => join(homedir(), '.cursor', 'mcp.json'), register: inJson('mcpServers') },
  vscode: { file: () => join(applicationFolder('Code'), 'User', 'mcp.json'), register: inJson('servers') },
  codex: { file: () => join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml'), register: inToml },
};
