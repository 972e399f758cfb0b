import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { log } from '../base/log.ts';
import { Caller } from '../tools/caller.ts';
import { GRACE_MS, type Toolbox } from '../tools/toolbox.ts';
import { listenedUris, ResourceSubscriptions } from './config-handlers.ts';
import { OpenRequests } from './open-requests.ts';
import { createServer, MAX_REQUEST_BYTES, type ServerOptions } from './server.ts';

function followListening(transport: StdioServerTransport, subscriptions: ResourceSubscriptions): void {
  const deliver = transport.onmessage;
  transport.onmessage = (message) => {
    const { id, method, params } = message as { id?: unknown; method?: string; params?: Record<string, unknown> };
    if (method === 'notifications/cancelled' && params?.requestId !== undefined) subscriptions.remove(params.requestId);
    const uris = listenedUris(message);
    if (uris) void subscriptions.addAll(uris, id).then(() => deliver?.(message));
    else deliver?.(message);
  };
}

/** Serves until the input ends, the client goes or `stop` fires, and then shuts the toolbox down in order. */
export async function serveOnStdio(toolbox: Toolbox, options: ServerOptions, stop: AbortSignal): Promise<void> {
  // The SDK drops calls in flight when its input ends, so it is not told.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  let endsInMidLine = false;
  process.stdin.on('data', (chunk: Buffer) => {
    endsInMidLine = chunk.at(-1) !== 0x0a;
  });
  // Each worker thread listens there too, and Node would take that for a leak.
  process.stdout.setMaxListeners(0);
  const transport = new StdioServerTransport(input, process.stdout, { maxBufferSize: MAX_REQUEST_BYTES });
  const subscriptions = new ResourceSubscriptions(toolbox.workspace);
  const connection = serveStdio(
    ({ era }) => createServer(toolbox, options, { era, caller: new Caller(), subscriptions }),
    {
      transport,
      onerror: (error) => log.warn(`Protocol error: ${error.message}`),
    },
  );
  followListening(transport, subscriptions);
  const requests = new OpenRequests(transport);
  await new Promise<unknown>((ended) => {
    process.stdin.once('end', ended).once('error', ended);
    stop.addEventListener('abort', ended);
    const { onclose } = transport;
    transport.onclose = () => {
      requests.forgetAll();
      ended(onclose?.());
    };
  });
  const deadline = setTimeout(() => requests.failAll('The server shut down.'), GRACE_MS);
  if (endsInMidLine && !stop.aborted) input.write('\n');
  // One turn delivers what was already read.
  await setImmediate();
  if (!stop.aborted) requests.expectNoReplies();
  // Requests need the workspace open. After a signal more calls may come, and the toolbox must begin to refuse them.
  await requests.answered((method) => !stop.aborted || method !== 'tools/call');
  await toolbox.close();
  await requests.answered();
  clearTimeout(deadline);
  await connection.close();
}
