import {
  type JSONRPCMessage,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
  type RequestId,
  type Transport,
} from '@modelcontextprotocol/server';

interface Envelope {
  id?: RequestId;
  method?: string;
  params?: { requestId?: RequestId; _meta?: object };
}

function failure(id: RequestId, message: string): JSONRPCMessage {
  return { jsonrpc: '2.0', id, error: { code: ProtocolErrorCode.InternalError, message } };
}

/** A tool's failure is a result, so that the model gets to read it. */
function failedCall(id: RequestId, text: string, { params }: Envelope): JSONRPCMessage {
  const isModern = PROTOCOL_VERSION_META_KEY in (params?._meta ?? {});
  const result = { content: [{ type: 'text', text }], isError: true, ...(isModern && { resultType: 'complete' }) };
  return { jsonrpc: '2.0', id, result };
}

/** Follows the requests on a transport that have no reply yet, so that a shutdown leaves none unanswered. */
export class OpenRequests {
  private readonly received = new Map<RequestId, Envelope>();
  private readonly sent = new Set<RequestId>();
  private canReply = true;
  private onAnswer: (() => void) | undefined;

  constructor(private readonly transport: Transport) {
    const deliver = transport.onmessage;
    const send = transport.send.bind(transport);
    transport.onmessage = (message) => {
      const { id, method, params } = message as Envelope;
      if (method === 'notifications/cancelled') this.forget(params?.requestId);
      else if (id !== undefined && method === undefined) this.sent.delete(id);
      // A subscription is answered when the connection closes.
      else if (id !== undefined && method && method !== 'subscriptions/listen')
        this.received.set(id, message as Envelope);
      deliver?.(message);
    };
    transport.send = async (message, options) => {
      const { id, method } = message as Envelope;
      if (id !== undefined && method) this.sent.add(id);
      try {
        await send(message, options);
      } finally {
        if (!method) this.forget(id);
        else if (!this.canReply) this.expectNoReplies();
      }
    };
  }

  /** Resolves once no request with such a method is open. */
  async answered(counts: (method: string) => boolean = () => true): Promise<void> {
    while ([...this.received.values()].some(({ method = '' }) => counts(method))) {
      await new Promise<void>((resolve) => {
        this.onAnswer = resolve;
      });
    }
  }

  /** Fails our own requests, now and from now on, so that nothing waits for a client whose input has ended. */
  expectNoReplies(): void {
    this.canReply = false;
    for (const id of this.sent) this.transport.onmessage?.(failure(id, 'Its input has ended.'));
  }

  /** Cancels the work on each open request, and answers it with this error. */
  failAll(message: string): void {
    for (const [requestId, request] of [...this.received]) {
      this.transport.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
      const reply =
        request.method === 'tools/call' ? failedCall(requestId, message, request) : failure(requestId, message);
      // A client that has gone needs no answer.
      this.transport.send(reply).catch(() => {});
    }
  }

  forgetAll(): void {
    for (const id of this.received.keys()) this.forget(id);
  }

  private forget(id: RequestId | undefined): void {
    if (id !== undefined && this.received.delete(id)) this.onAnswer?.();
  }
}
