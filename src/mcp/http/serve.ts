import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../base/errors.ts';
import type { Toolbox } from '../../tools/toolbox.ts';
import { createServer, type ServerOptions } from '../server.ts';
import { createEndpoint } from './endpoint.ts';
import { ENDPOINT, guard, inUrl } from './guard.ts';

const LAST_REPLIES_MS = 1000;

export interface HttpOptions extends ServerOptions {
  host: string;
  port: number;
  token: string;
}

/** Resolves once it listens. `close` shuts the toolbox down in order. */
export async function serveOnHttp(
  toolbox: Toolbox,
  options: HttpOptions,
): Promise<{ url: string; close(): Promise<void> }> {
  const { host, port, token } = options;
  const { workspace } = toolbox;
  if (workspace.acceptsClientRoots)
    throw new UserError('Over HTTP, clients share the roots and cannot set them. Name one with --root DIR.');
  workspace.isShared = true;
  const endpoint = createEndpoint(workspace, (peer) => createServer(toolbox, options, peer), guard(host, token));
  const server = createHttpServer({ keepAliveTimeout: 65_000 }, endpoint.listener).listen(port, host);
  await once(server, 'listening').catch((error) => {
    throw new UserError(
      `Cannot listen on ${inUrl(host)}:${port}: ${messageOf(error)}. --host and --port choose another place.`,
    );
  });
  return {
    url: `http://${inUrl(host)}:${(server.address() as AddressInfo).port}${ENDPOINT}`,
    async close() {
      const closed = once(server.close(), 'close');
      await toolbox.close();
      await Promise.race([closed, sleep(LAST_REPLIES_MS)]);
      await endpoint.close();
      server.closeAllConnections();
    },
  };
}
