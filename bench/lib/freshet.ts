// The built server, driven as an MCP client drives it.

import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TextQuery } from '../text-queries.ts';
import { type Measured, measureCall } from './measure.ts';
import { RpcClient } from './rpc.ts';
import { PROJECT_DIR, workDir } from './work.ts';

export const ENTRY = join(PROJECT_DIR, 'dist/freshet.js');

export const ROUND_TRIP = 'Freshet is timed as a whole MCP round trip over stdio, for the first page and the total.';

interface ToolResult {
  content: { text?: string }[];
  structuredContent?: unknown;
  isError?: boolean;
}

export interface Listing {
  rows: string[];
  total: number;
}

export class Server {
  readonly rpc: RpcClient;

  constructor(rpc: RpcClient) {
    this.rpc = rpc;
  }

  /** `data` is there only when the server was started with `--json`. */
  async call(name: string, args: object = {}): Promise<{ text: string; data: unknown }> {
    const result = (await this.rpc.request('tools/call', { name, arguments: args })) as ToolResult;
    const text = result.content.map((part) => part.text ?? '').join('\n');
    if (result.isError) throw new Error(`${name} ${JSON.stringify(args)} failed: ${text}`);
    return { text, data: result.structuredContent };
  }

  /** Calls a tool that returns a list, and reads it from the text, as a model would. */
  async list(name: string, args: object): Promise<Listing> {
    const { text } = await this.call(name, args);
    const rows = text.split('\n').filter((line) => line !== '' && !line.startsWith('['));
    const total = text.match(/^\[\d+ of (\d+) shown/m)?.[1];
    return { rows, total: total === undefined ? rows.length : Number(total) };
  }

  searchFiles(query: string): Promise<Listing> {
    return this.list('search_files', { query });
  }

  /** The lines on the first page or, with `all`, in the whole tree. */
  async searchText({ pattern, regex, all }: TextQuery): Promise<number> {
    const { text } = await this.call('search_text', { pattern, regex, output: all ? 'count' : 'lines' });
    return all ? Number(text.match(/^\d+/)?.[0] ?? 0) : (text.match(/^\d+: /gm)?.length ?? 0);
  }

  /** Asks for the text index with a search of few files, and waits until it covers the tree. */
  async indexText(): Promise<void> {
    await this.call('search_text', { pattern: 'anything', files: 'depth:0' });
    for (let state = 'so far'; state.includes('so far'); await sleep(20)) state = (await this.call('status')).text;
  }

  measureSearch(query: string): Promise<Measured> {
    return measureCall(async () => (await this.searchFiles(query)).total);
  }
}

/** Runs `use` on a new server, and ends it afterwards. It has no settings and no caches, unless `keptHome` has. */
export async function withServer<T>(
  root: string,
  use: (server: Server) => Promise<T>,
  flags: string[] = [],
  keptHome?: string,
) {
  if (!existsSync(ENTRY)) throw new Error(`${ENTRY} is missing. Run "npm run build".`);
  const home = keptHome ?? mkdtempSync(join(workDir(), 'home-'));
  const rpc = new RpcClient(process.execPath, [ENTRY, 'server', '--root', root, ...flags], { FRESHET_HOME: home });
  try {
    await rpc.initialize();
    return await use(new Server(rpc));
  } finally {
    await rpc.close();
    if (!keptHome) rmSync(home, { recursive: true, force: true });
  }
}
