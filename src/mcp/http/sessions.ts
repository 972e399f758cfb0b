/** Clients of the 2025 protocol. Each needs a session, or it would get no notifications and could not cancel. */
import { randomUUID } from 'node:crypto';
import {
  isInitializeRequest,
  type McpServer,
  type RequestId,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { responseFor } from './guard.ts';

const MAX_SESSIONS = 256;
const IDLE_MS = 30 * 60_000;
const OVERTAKEN_MS = 10_000;

interface Message {
  id?: RequestId;
  method?: string;
  params?: { requestId?: RequestId };
}

interface Session {
  transport: WebStandardStreamableHTTPServerTransport;
  /** Its requests and streams that are open. With any, it is not idle. */
  open: number;
  expiry: NodeJS.Timeout;
  /** The ids of calls that were cancelled lately. Each message has its own request, so a call may yet follow. */
  cancelled: LRUCache<RequestId, true>;
}

/** A cancelled call gets no reply, yet only a reply makes the SDK forget it. With its stream closed, this one goes nowhere. */
async function forget(transport: Session['transport'], id: RequestId): Promise<void> {
  transport.closeSSEStream(id);
  await transport.send({ jsonrpc: '2.0', id, result: {} }).catch(() => {});
}

export class Sessions {
  /** The least recently used first. */
  private readonly all = new Map<string, Session>();

  constructor(private readonly create: () => McpServer) {}

  /** `ended` resolves when the response has been sent or given up. */
  async answer(request: Request, parsedBody: unknown, ended: Promise<unknown>): Promise<Response> {
    const id = request.headers.get('mcp-session-id');
    if (!id) return this.begin(request, parsedBody);
    const session = this.all.get(id);
    if (!session) return responseFor({ status: 404, message: 'The session has ended. Initialize a new one.' });
    this.all.delete(id);
    this.all.set(id, session);
    session.open++;
    void ended.then(() => {
      session.open--;
      session.expiry.refresh();
    });
    const message = (parsedBody ?? {}) as Message;
    if (message.method && message.id !== undefined && session.cancelled.has(message.id))
      return Response.json({
        jsonrpc: '2.0',
        id: message.id,
        error: { code: -32000, message: 'The call was cancelled.' },
      });
    const cancelled = message.method === 'notifications/cancelled' ? message.params?.requestId : undefined;
    if (cancelled !== undefined) session.cancelled.set(cancelled, true);
    const response = await session.transport.handleRequest(request, { parsedBody });
    if (cancelled !== undefined) await forget(session.transport, cancelled);
    if (request.method !== 'GET' || !response.ok) return response;
    // The headers go out with the first bytes. And a stream that was dropped must free its place for the next at once.
    const opening = new TransformStream({ start: (stream) => stream.enqueue(Buffer.from(': open\n\n')) });
    return new Response(response.body?.pipeThrough(opening, { signal: request.signal }), response);
  }

  async close(): Promise<void> {
    await Promise.all([...this.all.values()].map(({ transport }) => transport.close()));
  }

  private async begin(request: Request, parsedBody: unknown): Promise<Response> {
    if (!isInitializeRequest(parsedBody))
      return responseFor({
        status: 400,
        message: 'Send initialize first, and then the Mcp-Session-Id that it returns.',
      });
    if (this.all.size >= MAX_SESSIONS) {
      const idle = [...this.all.values()].find(({ open }) => open === 0);
      if (!idle) return responseFor({ status: 429, message: `All ${MAX_SESSIONS} sessions are in use.` });
      void idle.transport.close();
    }
    const id = randomUUID();
    const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => id });
    const expiry = setTimeout(() => this.all.get(id)?.open === 0 && transport.close(), IDLE_MS).unref();
    this.all.set(id, { transport, open: 0, expiry, cancelled: new LRUCache({ max: 64, ttl: OVERTAKEN_MS }) });
    transport.onclose = () => {
      clearTimeout(expiry);
      this.all.delete(id);
    };
    await this.create().connect(transport);
    const response = await transport.handleRequest(request, { parsedBody });
    if (!response.ok) await transport.close();
    return response;
  }
}
