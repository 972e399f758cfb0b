import { once } from 'node:events';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UserError } from '../base/errors.ts';
import { takeToken } from '../policy/token.ts';
import { type Flags, openToolbox, stopSignal } from './flags.ts';

const DEFAULT_HOST = '127.0.0.1';
const DEFAULT_PORT = 3001;

interface ServerFlags extends Flags {
  http?: boolean;
  host?: string;
  port?: number;
  sse?: boolean;
}

function portNumber(text: string): number {
  if (!/^\s*\d+\s*$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number up to 65535.');
  return Number(text);
}

export function addServerFlags(command: Command): Command {
  return command
    .option('--http', 'serve many clients on Streamable HTTP, with a bearer token')
    .option('--host <address>', `implies --http (default: ${DEFAULT_HOST})`)
    .option('--port <number>', `implies --http; 0 picks a free one (default: ${DEFAULT_PORT})`, portNumber)
    .addOption(new Option('--sse').hideHelp())
    .addOption(new Option('-s, --state-dir <dir>', "CTX's; it has no effect").hideHelp());
}

export function wantsHttp({ http, host, port, sse }: ServerFlags): boolean {
  return [http, host, port, sse].some((flag) => flag !== undefined);
}

async function onHttp(flags: ServerFlags, stop: AbortSignal): Promise<void> {
  // Node takes an empty host for every address.
  const host = flags.host?.trim().replace(/^\[(.*)\]$/, '$1') || DEFAULT_HOST;
  const port = flags.port ?? DEFAULT_PORT;
  if (flags.sse) {
    throw new UserError(`The SSE transport is not served. To move to Streamable HTTP:
1. Replace --sse with --http.
2. In the client, set the transport to "http" and the URL to http://${host}:${port}/mcp.
3. Have it send "Authorization: Bearer TOKEN", with FRESHET_TOKEN or the token in the file that the server names.`);
  }
  const { token, source } = takeToken();
  const toolbox = await openToolbox(flags, 'server');
  const { serveOnHttp } = await import('../mcp/http/serve.ts');
  const server = await serveOnHttp(toolbox, { json: flags.json, host, port, token });
  toolbox.workspace.start();
  console.error(`Serving ${server.url} with the bearer token in ${source}`);
  if (!/^(127\.|localhost$|::1$)/i.test(host)) console.error('Other machines can reach it, and nothing is encrypted.');
  if (!stop.aborted) await once(stop, 'abort');
  await server.close();
}

export async function serverCommand(flags: ServerFlags): Promise<void> {
  if (wantsHttp(flags)) return onHttp(flags, stopSignal());
  const toolbox = await openToolbox(flags, 'server');
  const stop = stopSignal();
  const { serveOnStdio } = await import('../mcp/stdio.ts');
  const served = serveOnStdio(toolbox, flags, stop);
  toolbox.workspace.start();
  await served;
}
