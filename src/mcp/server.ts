import { McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { VERSION } from '../base/version.ts';
import type { Caller } from '../tools/caller.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { ClientRoots } from './client-roots.ts';
import { type ResourceSubscriptions, serveNotices, servePrompts, serveResources } from './config-handlers.ts';

export const MAX_REQUEST_BYTES = 16 * 2 ** 20;

export interface ServerOptions {
  /** Add the typed data to each reply. */
  json?: boolean;
}

const INSTRUCTIONS = `Every answer reflects the disk as it was when you asked, or says how it falls short; nothing needs reloading.
Files: search_files in place of find or globbing, search_text in place of grep.
Code: outline for a map, find_symbol and read_symbol in place of request whole files, find_references for uses, diagnostics in place of a build. A symbol is Cart.add, Cart.Add(int) or path:line.
Edits are atomic, report the errors that they cause (check: false skips that), take dry_run, and can be undone. One is refused if its target has changed since you read it, or differs from the version that you pass.
changes tells what was touched since a cursor. Relative paths start at the first root (see status).`;

function progressReporter({ mcpReq }: ServerContext): ((message: string) => void) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (message) => {
    const params = { progressToken, progress: ++progress, message };
    // A client that has gone needs no progress.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}

/** The other end. One that makes a single request has no subscriptions. */
export interface Peer {
  era: 'legacy' | 'modern';
  caller: Caller;
  subscriptions?: ResourceSubscriptions;
}

/** The protocol's face of a toolbox. It keeps no state of the workspace. */
export function createServer(
  toolbox: Toolbox,
  options: ServerOptions,
  { era, caller, subscriptions }: Peer,
): McpServer {
  const mcp = new McpServer({ name: 'freshet', version: VERSION }, { instructions: INSTRUCTIONS });
  const { server } = mcp;
  const listChanged = true;
  server.registerCapabilities({
    tools: { listChanged },
    prompts: { listChanged },
    resources: { listChanged, subscribe: true },
  });
  servePrompts(server, toolbox.workspace);
  serveResources(server, toolbox.workspace);
  if (subscriptions) {
    serveNotices(server, toolbox.workspace, subscriptions);
    const { onclose } = server;
    server.onclose = () => {
      onclose?.();
      caller.disconnect();
    };
  }
  const clientRoots = new ClientRoots(server, era, toolbox.workspace);

  server.setRequestHandler('tools/list', async () => ({
    tools: (await toolbox.list()).map(({ name, description, annotations, inputSchema }) => ({
      name,
      description,
      annotations,
      inputSchema: inputSchema() as { type: 'object' },
    })),
  }));

  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const question = toolbox.workspace.acceptsClientRoots && (await clientRoots.settle(context));
    if (question) return question;
    const call = {
      signal: context.mcpReq.signal,
      progress: progressReporter(context),
      caller,
      sendsData: options.json,
    };
    const { text, data, isError } = await toolbox.call(params.name, params.arguments, call);
    return {
      content: [{ type: 'text', text }],
      ...(isError && { isError }),
      ...(options.json && { structuredContent: data as Record<string, unknown> }),
    };
  });
  return mcp;
}
