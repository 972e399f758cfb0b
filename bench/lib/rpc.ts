// A bare JSON-RPC client over a child's stdio, so that no SDK's overhead is part of a timing.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

const REPLY_LIMIT_MS = 300_000;
const EXIT_LIMIT_MS = 10_000;

interface Message {
  id?: number;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

export class RpcClient {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #waiting = new Map<number, (reply: Message) => void>();
  readonly #ended: Promise<void>;
  #failure: string | undefined;
  readonly #isQuiet: boolean;
  #lastId = 0;
  /** Hears the method of each notification. */
  onNotification: ((method: string) => void) | undefined;

  constructor(
    program: string,
    args: string[],
    env: Record<string, string>,
    options: { cwd?: string; isQuiet?: boolean } = {},
  ) {
    this.#isQuiet = Boolean(options.isQuiet);
    this.#child = spawn(program, args, {
      cwd: options.cwd,
      env: { ...process.env, ...env },
      stdio: ['pipe', 'pipe', options.isQuiet ? 'ignore' : 'inherit'],
    });
    // A broken pipe means that the child has ended, which `close` reports better.
    this.#child.stdin.on('error', () => {});
    this.#child.on('error', (error) => this.#fail(error.message));
    this.#ended = new Promise((resolve) => {
      this.#child.on('close', (code, signal) => {
        this.#fail(`the server ended (${signal ?? `exit code ${code}`})`);
        resolve();
      });
    });
    createInterface({ input: this.#child.stdout }).on('line', (line) => this.#receive(line));
  }

  get pid(): number {
    if (this.#child.pid === undefined) throw new Error('The server did not start.');
    return this.#child.pid;
  }

  async initialize(): Promise<void> {
    const clientInfo = { name: 'freshet-bench', version: '1' };
    await this.request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
    this.notify('notifications/initialized');
  }

  notify(method: string): void {
    this.#send({ method });
  }

  request(method: string, params: object): Promise<unknown> {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.#fail(`no reply in ${REPLY_LIMIT_MS / 1000} s`), REPLY_LIMIT_MS);
      this.#waiting.set(id, ({ result, error }) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        if (error) reject(new Error(`${method} ${JSON.stringify(params)} failed: ${error.message}`));
        else resolve(result);
      });
      if (this.#failure === undefined) this.#send({ id, method, params });
      else this.#fail(this.#failure);
    });
  }

  async close(): Promise<void> {
    this.#child.stdin.end();
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), EXIT_LIMIT_MS);
    await this.#ended;
    clearTimeout(timer);
  }

  /** For a peer that does not end with its input. Its own children end with theirs. */
  async kill(): Promise<void> {
    this.#child.kill('SIGKILL');
    await this.#ended;
  }

  #send(message: object): void {
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  #receive(line: string): void {
    let message: Message;
    try {
      message = JSON.parse(line);
    } catch {
      if (!this.#isQuiet) this.#fail(`the server wrote a line that is not JSON: ${line}`);
      return;
    }
    if (message.method !== undefined) this.onNotification?.(message.method);
    else if (message.id !== undefined) this.#waiting.get(message.id)?.(message);
  }

  /** Fails every open request, and all later ones. */
  #fail(reason: string): void {
    this.#failure ??= reason;
    for (const answer of this.#waiting.values()) answer({ error: { message: this.#failure } });
  }
}
