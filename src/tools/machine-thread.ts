/** A server searches the whole machine on a thread of its own, with its own queue of events, so that the roots never wait for it. */
import { createRequire } from 'node:module';
import { type MessagePort, Worker } from 'node:worker_threads';
import { abortable } from '../base/async.ts';
import type { ReplyLimits } from '../base/reply-size.ts';
import type { Root } from '../policy/roots.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Reply } from './tool.ts';
import type { CallOptions, Toolbox } from './toolbox.ts';

const UNUSED_MS = 30 * 60_000;

type Request =
  | ({ id: number; name: string; args: unknown; mustHide?: string[]; roots: Root[] } & Partial<ReplyLimits>)
  | { id: number; isCancelled: true };
type Answer = { id: number; reply?: Reply; progress?: string };

export function isMachineWide(args: unknown): boolean {
  const { scope, project_path } = (args ?? {}) as Record<string, unknown>;
  const top = '([\\\\/]|[a-z]:[\\\\/])';
  return (
    new RegExp(`^\\s*(system|path:\\s*${top})\\s*$`, 'i').test(`${scope}`) ||
    new RegExp(`^${top}$`, 'i').test(`${project_path}`)
  );
}

export class MachineThread {
  private worker: Worker | undefined;
  private expiry: NodeJS.Timeout | undefined;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private lastId = 0;

  constructor(private readonly workspace: Workspace) {}

  get isRunning(): boolean {
    return this.worker !== undefined;
  }

  async call(
    name: string,
    args: unknown,
    { progress, replyLimit, sendsData, mustHide }: CallOptions,
    signal: AbortSignal,
  ): Promise<Reply> {
    const worker = this.worker ?? this.start();
    const id = ++this.lastId;
    if (name !== 'status') this.expiry?.refresh();
    const reply = new Promise<Reply>((resolve) => {
      this.waiting.set(id, (answer) => (answer.reply ? resolve(answer.reply) : progress?.(answer.progress as string)));
    });
    worker.ref();
    worker.postMessage({
      id,
      name,
      args,
      replyLimit,
      sendsData,
      mustHide,
      roots: this.workspace.ownRoots,
    } satisfies Request);
    try {
      return await abortable(reply, signal);
    } finally {
      this.waiting.delete(id);
      if (signal.aborted) worker.postMessage({ id, isCancelled: true } satisfies Request);
      if (this.waiting.size === 0) worker.unref();
    }
  }

  /** Gives back its memory and its watches. The next call starts it again, from what it has saved. */
  stop(reason = 'it was stopped'): void {
    clearTimeout(this.expiry);
    void this.worker?.removeAllListeners('exit').terminate();
    this.worker = undefined;
    const text = `The index of the machine gave no answer: ${reason}. Call again.`;
    for (const [id, answer] of this.waiting) answer({ id, reply: { text, data: { error: text }, isError: true } });
  }

  private start(): Worker {
    const { options, settings } = this.workspace;
    const workerData = { ...options, settings, workingDirectory: options.workingDirectory ?? process.cwd() };
    this.worker = new Worker(createRequire(import.meta.url).resolve('#machine'), { workerData, execArgv: [] })
      .on('message', (answer: Answer) => this.waiting.get(answer.id)?.(answer))
      .on('error', (error) => this.stop(error.message));
    this.expiry = setTimeout(() => this.stop(), UNUSED_MS).unref();
    return this.worker;
  }
}

/** The other end. */
export function serveMachine(toolbox: Toolbox, port: MessagePort): void {
  const running = new Map<number, AbortController>();
  const { workspace } = toolbox;
  port.on('message', async (request: Request) => {
    const { id } = request;
    if ('isCancelled' in request) return running.get(id)?.abort();
    if (JSON.stringify(request.roots) !== JSON.stringify(workspace.ownRoots)) workspace.setRoots(request.roots);
    const { signal } = running.set(id, new AbortController()).get(id) as AbortController;
    const progress = (text: string): void => port.postMessage({ id, progress: text } satisfies Answer);
    const reply = await toolbox.call(request.name, request.args, { ...request, signal, progress });
    running.delete(id);
    port.postMessage({ id, reply } satisfies Answer);
  });
}
