/** One language server's process, and the protocol with it. */

import type { ChildProcess } from 'node:child_process';
import { EventEmitter, setMaxListeners } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { CancellationTokenSource, createMessageConnection, type MessageConnection } from 'vscode-jsonrpc/node';
import type { ConfigurationParams, InitializeResult } from 'vscode-languageserver-protocol';
import { abortable } from '../../base/async.ts';
import { messageOf } from '../../base/errors.ts';
import { log } from '../../base/log.ts';
import { killTree, spawnTree } from '../../base/processes.ts';
import { ServerFailure } from '../../languages/common/failure.ts';
import type { Launch, ServerProcess } from '../../languages/common/server.ts';
import { pathOf } from './loaded-server.ts';

const REQUEST_LIMIT_MS = 5 * 60_000;
const CONTENT_MODIFIED = -32801;

/** Little is declared: a feature that may be registered later drops out of the answer to `initialize`. */
const CAPABILITIES = {
  general: { positionEncodings: ['utf-16'] },
  workspace: {
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true },
    // Or the server would watch by itself, and race with what it is told.
    didChangeWatchedFiles: { dynamicRegistration: true },
    fileOperations: { willRename: true },
  },
  textDocument: {
    diagnostic: { dynamicRegistration: false },
    publishDiagnostics: { versionSupport: true },
    codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ['source'] } } },
  },
};

function removeQuietly(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  } catch (error) {
    log.debug(`Could not remove ${folder}: ${messageOf(error)}`);
  }
}

export class Connection implements ServerProcess {
  capabilities: InitializeResult['capabilities'] = {};
  ending: string | undefined;
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly ended = new AbortController();
  private readonly child: ChildProcess;
  private readonly rpc: MessageConnection;

  constructor(
    readonly name: string,
    [program, ...args]: string[],
    private readonly root: string,
    private readonly plan: Launch,
  ) {
    const scratch = plan.leavesTemporaryFiles ? mkdtempSync(join(tmpdir(), 'freshet-server-')) : undefined;
    if (scratch) this.events.once('end', () => removeQuietly(scratch));
    const env = { ...process.env, ...(scratch && { TMPDIR: scratch, TMP: scratch, TEMP: scratch }), ...plan.env };
    this.child = spawnTree(program, args, { cwd: root, env, stdio: 'pipe' });
    setMaxListeners(0, this.ended.signal);
    let lastWords = '';
    this.child.stderr?.on('data', (chunk) => {
      lastWords = (lastWords + chunk).slice(-400);
    });
    this.child.stdin?.on('error', () => {});
    this.child.on('error', (error) => this.end(`could not start: ${error.message}`));
    this.child.on('exit', (code, signal) =>
      this.end(`ended (${signal ?? `exit code ${code}`}). ${lastWords.trim().split('\n').at(-1)}`.trim()),
    );
    this.rpc = createMessageConnection(this.child.stdout as Readable, this.child.stdin as Writable);
    this.rpc.onRequest((method, params) => this.answer(method, params));
    this.rpc.onNotification((method, params) => this.hear(method, params));
    this.rpc.onUnhandledProgress((params) => this.hear('$/progress', params));
    plan.listen?.(this);
    this.rpc.listen();
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  async initialize(): Promise<void> {
    const { capabilities } = await this.request<InitializeResult>('initialize', {
      processId: process.pid,
      rootUri: pathToFileURL(this.root).href,
      workspaceFolders: this.folders,
      capabilities: {
        ...CAPABILITIES,
        ...this.plan.otherCapabilities,
        textDocument: { ...CAPABILITIES.textDocument, ...this.plan.capabilities },
      },
      initializationOptions: this.plan.initializationOptions,
    });
    this.capabilities = capabilities;
    this.notify('initialized', {});
  }

  async request<T>(method: string, params: object, signal?: AbortSignal, limitMs = REQUEST_LIMIT_MS): Promise<T> {
    const cancellation = new CancellationTokenSource();
    const timer = setTimeout(() => this.stop(`gave no answer in ${limitMs / 1000} s`), limitMs).unref();
    try {
      for (let tries = 1; ; tries++) {
        this.ended.signal.throwIfAborted();
        try {
          const answer = abortable(this.rpc.sendRequest<T>(method, params, cancellation.token), this.ended.signal);
          return await (signal ? abortable(answer, signal) : answer);
        } catch (error) {
          if ((error as { code?: number }).code !== CONTENT_MODIFIED || tries === 3) throw error;
        }
      }
    } catch (error) {
      if (signal?.aborted) cancellation.cancel();
      signal?.throwIfAborted();
      // Writing to a process that has just died fails before its exit is heard of.
      if (/EPIPE|closed|destroyed/.test(messageOf(error))) this.stop('ended');
      this.ended.signal.throwIfAborted();
      throw new ServerFailure(
        `The ${this.name} server refused ${method}: ${messageOf(error).split('\n', 2).join(' ')}`,
      );
    } finally {
      clearTimeout(timer);
    }
  }

  notify(method: string, params: object): void {
    try {
      this.rpc.sendNotification(method, params).catch(() => {});
    } catch {
      // It has ended, which the next request reports.
    }
  }

  next<T>(event: 'message' | 'diagnostics', test: (value: T) => boolean, limitMs: number): Promise<T | undefined> {
    return new Promise((resolve) => {
      const finish = (value?: T): void => {
        clearTimeout(timer);
        this.events.off(event, listener).off('end', finish);
        resolve(value);
      };
      const listener = (value: T): unknown => test(value) && finish(value);
      const timer = setTimeout(finish, this.ending ? 0 : limitMs);
      this.events.on(event, listener).on('end', finish);
    });
  }

  onMessage(listener: (text: string) => void): void {
    this.events.on('message', listener);
  }

  onNotification(listener: (method: string, params: unknown) => void): void {
    this.events.on('notification', listener);
  }

  /** No server here has anything to save, so it is not asked to shut down. */
  stop(reason = 'was stopped'): void {
    killTree(this.child);
    this.end(reason);
  }

  private get folders(): object[] {
    return (this.plan.folders ?? [{ path: this.root }]).map(({ path }) => ({
      uri: pathToFileURL(path).href,
      name: basename(path),
    }));
  }

  private end(reason: string): void {
    if (this.ending) return;
    this.ending = reason;
    this.ended.abort(new ServerFailure(`The ${this.name} server ${reason}`));
    this.events.emit('end');
    this.rpc.dispose();
  }

  private answer(method: string, params: unknown): unknown {
    if (method === 'workspace/workspaceFolders') return this.folders;
    if (method === 'workspace/applyEdit') return { applied: false };
    if (method === 'client/registerCapability') {
      const { registrations } = params as { registrations: { method: string }[] };
      const offersPull = registrations.some((one) => one.method === 'textDocument/diagnostic');
      if (offersPull)
        this.capabilities.diagnosticProvider = { interFileDependencies: true, workspaceDiagnostics: false };
    }
    if (method !== 'workspace/configuration') return null;
    return (params as ConfigurationParams).items.map(({ section = '', scopeUri }) => {
      const scope = scopeUri && pathOf(scopeUri);
      return (
        this.plan.folders?.find(({ path }) => path === scope)?.settings?.[section] ??
        this.plan.settings?.[section] ??
        null
      );
    });
  }

  private hear(method: string, params: unknown): void {
    this.events.emit('notification', method, params);
    if (method === 'textDocument/publishDiagnostics') {
      this.events.emit('diagnostics', params);
    } else if (method === 'window/logMessage' || method === 'window/showMessage') {
      const { message } = params as { message: string };
      log.debug(`${this.name} server: ${message}`);
      this.events.emit('message', message);
    }
  }
}
