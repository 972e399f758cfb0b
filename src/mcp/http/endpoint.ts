/** Answers HTTP requests of both protocol eras from one toolbox. */

import { once } from 'node:events';
import type { RequestListener } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, isLegacyRequest, type McpServer } from '@modelcontextprotocol/server';
import { log } from '../../base/log.ts';
import { Caller } from '../../tools/caller.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { changedLists, listenedUris, ResourceSubscriptions } from '../config-handlers.ts';
import { MAX_REQUEST_BYTES, type Peer } from '../server.ts';
import { type guard, responseFor } from './guard.ts';
import { Sessions } from './sessions.ts';

const MAX_OPEN_REQUESTS = 1024;

export interface Endpoint {
  listener: RequestListener;
  close(): Promise<void>;
}

export function createEndpoint(
  workspace: Workspace,
  create: (peer: Peer) => McpServer,
  refusalOf: ReturnType<typeof guard>,
): Endpoint {
  const onerror = (error: Error): void => log.info(`Protocol error: ${error.message}`);
  const sessions = new Sessions(() =>
    create({ era: 'legacy', caller: new Caller(), subscriptions: new ResourceSubscriptions(workspace) }),
  );
  const crowd = new Caller(true);
  const modern = createMcpHandler(() => create({ era: 'modern', caller: crowd }), { legacy: 'reject', onerror });
  const listened = new ResourceSubscriptions(workspace);
  listened.onUpdate = (uri) => modern.notify.resourceUpdated(uri);
  const stopAnnouncing = workspace.config.onChange((...change) => {
    for (const list of changedLists(...change)) {
      modern.notify[`${list}Changed`]();
      log.info(`Sent ${list}/list_changed to those who listen`);
    }
  });

  const answer = async (request: Request, ended: Promise<unknown>): Promise<Response> => {
    const parsedBody: unknown = request.method === 'POST' ? await request.json().catch(() => null) : undefined;
    if (parsedBody === null) return responseFor({ status: 400, message: 'The body is not a JSON message.' });
    if (await isLegacyRequest(request, parsedBody)) return sessions.answer(request, parsedBody, ended);
    const uris = listenedUris(parsedBody);
    if (uris) {
      await listened.addAll(uris, request);
      void ended.then(() => listened.remove(request));
    }
    return modern.fetch(request, { parsedBody });
  };

  let open = 0;
  const listener: RequestListener = async (incoming, outgoing) => {
    const isBusy = open >= MAX_OPEN_REQUESTS;
    const refusal = refusalOf(incoming) ?? (isBusy && { status: 429, message: `${open} requests are open already.` });
    if (refusal) {
      // Before its body is read.
      const response = responseFor(refusal);
      outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.text());
      return;
    }
    open++;
    const done = (): number => open--;
    const ended = once(outgoing, 'close').then(done, done);
    const fetch = (request: Request): Promise<Response> => answer(request, ended);
    await toNodeHandler({ fetch }, { onerror, maxRequestBodySize: MAX_REQUEST_BYTES })(incoming, outgoing);
  };
  return {
    listener,
    async close() {
      stopAnnouncing();
      await Promise.all([sessions.close(), modern.close()]);
    },
  };
}
