// The built server, through the SDK's client, and what the proof reads from its replies.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Problem } from './problem.ts';
import { cleanEnvironment } from './shell.ts';

const TIMEOUT_MS = 300_000;

interface Data {
  complete?: boolean;
  notes?: string[];
  gaps?: { code: string; message: string; paths?: string[] }[];
  results?: Problem[];
  next_offset?: number | null;
  operation?: string | null;
  errors_introduced?: Problem[];
  cut?: Record<string, number>;
}

export interface Reply {
  tool: string;
  args: object;
  text: string;
  /** An error result, or none at all. */
  isRefusal: boolean;
  isComplete: boolean;
  /** Why it is incomplete. */
  reasons: string[];
  /** The errors that `diagnostics` lists, or that an edit introduced. */
  errors: Problem[];
  /** It counted more errors than it had room for. */
  isCut: boolean;
  operation?: string;
  nextOffset?: number;
}

/** Whether a refusal to delete says that the symbol is in use. Refusals have no typed cause, so this reads the text. */
export function saysItIsUsed({ text }: Reply): boolean {
  return /\bis used\b|implements an interface|\boverrides\b/.test(text);
}

export class Freshet {
  readonly #client = new Client({ name: 'freshet-proof', version: '1' });

  /** Naming the root trusts it. */
  async start(entry: string, root: string, home: string): Promise<void> {
    const env = { ...cleanEnvironment(), FRESHET_HOME: home, FRESHET_DAEMON: '0' };
    const args = [entry, 'server', '--root', root, '--json'];
    await this.#client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: root, env }));
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async call(tool: string, args: object): Promise<Reply> {
    const result = await this.#client
      .callTool({ name: tool, arguments: { ...args } }, { timeout: TIMEOUT_MS })
      .catch((error) => ({ isError: true, content: [{ text: `No reply came: ${error}` }], structuredContent: {} }));
    const data = (result.structuredContent ?? {}) as Data;
    const gaps = data.gaps?.map(({ code, message, paths = [] }) =>
      [`${code}: ${message}`, ...paths.slice(0, 5)].join(' '),
    );
    return {
      tool,
      args,
      text: result.content.map((part) => ('text' in part ? part.text : '')).join('\n'),
      isRefusal: Boolean(result.isError),
      isComplete: !result.isError && data.complete === true,
      reasons: gaps?.length ? gaps : (data.notes ?? []),
      errors: (data.errors_introduced ?? data.results ?? []).map((one) => ({ ...one, code: one.code?.toString() })),
      isCut: data.cut?.errors_introduced !== undefined,
      operation: data.operation ?? undefined,
      nextOffset: data.next_offset ?? undefined,
    };
  }

  async readWhole(path: string): Promise<void> {
    for (let line: string | undefined = '1'; line; ) {
      const { text } = await this.call('read_file', { path, start_line: Number(line) });
      const next: string | undefined = /start_line=(\d+)\W*$/.exec(text)?.[1];
      line = next === line ? undefined : next;
    }
  }

  /** All pages of errors as one reply, with the text of the first. */
  async diagnostics(path: string): Promise<Reply> {
    const args = { ...(path !== '.' && { path }), severity: 'error', max_results: 1000 };
    const reply = await this.call('diagnostics', args);
    for (let offset = reply.nextOffset; offset !== undefined; ) {
      const page = await this.call('diagnostics', { ...args, offset });
      if (page.isRefusal) return page;
      reply.errors.push(...page.errors);
      reply.isComplete &&= page.isComplete;
      reply.reasons = [...new Set([...reply.reasons, ...page.reasons])];
      if (page.nextOffset !== undefined && page.nextOffset <= offset)
        return { ...page, isRefusal: true, isComplete: false, text: `The pages do not get past offset ${offset}.` };
      offset = page.nextOffset;
    }
    return reply;
  }
}
