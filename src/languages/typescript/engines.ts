/** The processes behind the TypeScript server. Each starts when it is first asked, and all are shown the same files. */

import { fileURLToPath, pathToFileURL } from 'node:url';
import type * as lsp from 'vscode-languageserver-protocol';
import type { Launch, ServerProcess, StartServer } from '../common/server.ts';
import { type Link, spellingsOf } from './projects/links.ts';

export interface Engine extends Launch {
  /** Engines with the same key are one process. */
  key: string;
  program: string;
  /** Texts that it takes for these configs. */
  configs?: Map<string, string>;
}

interface Started {
  process: ServerProcess;
  ready: Promise<void>;
  isReady: boolean;
}

export class Engines {
  private readonly started = new Map<string, Started>();
  private readonly open = new Map<string, lsp.TextDocumentItem>();
  private stopReason: string | undefined;

  constructor(
    private readonly start: StartServer,
    private readonly links: Link[],
  ) {}

  get processes(): ServerProcess[] {
    return [...this.started.values()].map(({ process }) => process);
  }

  get ending(): string | undefined {
    return this.stopReason ?? this.processes.find(({ ending }) => ending)?.ending;
  }

  async running(engine: Engine): Promise<ServerProcess> {
    const { process, ready } = this.started.get(engine.key) ?? this.launch(engine);
    await ready;
    return process;
  }

  /** Tells each process, once for each name that the file has. */
  notify(method: string, params: object): void {
    if ('changes' in params) {
      const changes = (params.changes as lsp.FileEvent[]).flatMap((change) =>
        this.urisOf(change.uri).map((uri) => ({ ...change, uri })),
      );
      this.tellAll(method, { changes });
      return;
    }
    const { textDocument, contentChanges } = params as lsp.DidOpenTextDocumentParams &
      Partial<lsp.DidChangeTextDocumentParams>;
    for (const uri of this.urisOf(textDocument.uri)) {
      const document = { ...textDocument, uri };
      if (method === 'textDocument/didClose') this.open.delete(uri);
      else this.open.set(uri, { ...this.open.get(uri), ...document, ...contentChanges?.[0] });
      this.tellAll(method, { ...params, textDocument: document });
    }
  }

  stop(reason = 'was stopped'): void {
    this.stopReason ??= this.ending ?? reason;
    for (const process of this.processes) process.stop(reason);
  }

  private urisOf(uri: string): string[] {
    return this.links.length === 0
      ? [uri]
      : spellingsOf(this.links, fileURLToPath(uri)).map((path) => pathToFileURL(path).href);
  }

  /** One that is still starting has read nothing yet, and is shown the open files when it is ready. */
  private tellAll(method: string, params: object): void {
    for (const { process, isReady } of this.started.values()) if (isReady) process.notify(method, params);
  }

  private launch(engine: Engine): Started {
    const process = this.start(engine.program, engine);
    if (this.stopReason) process.stop(this.stopReason);
    const ready = process.initialize().then(() => {
      const configs = [...(engine.configs ?? [])].map(([path, text]) => ({
        uri: pathToFileURL(path).href,
        languageId: 'json',
        version: 0,
        text,
      }));
      for (const textDocument of [...configs, ...this.open.values()])
        process.notify('textDocument/didOpen', { textDocument });
      started.isReady = true;
    });
    const started = { process, ready, isReady: false };
    this.started.set(engine.key, started);
    return started;
  }
}
