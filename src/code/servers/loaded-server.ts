/** A server that has loaded a root: the questions that it can be asked, in terms of files and offsets. */

import { isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type * as lsp from 'vscode-languageserver-protocol';
import { abortable } from '../../base/async.ts';
import { extensionOf, withUpperDrive } from '../../base/paths.ts';
import { RangeMisfit, ServerFailure } from '../../languages/common/failure.ts';
import type { Span } from '../../languages/common/model.ts';
import {
  type Examination,
  type Plan,
  SCRIPT_MARK,
  type ServerDefinition,
  type ServerProcess,
} from '../../languages/common/server.ts';
import { realOrSame } from '../../policy/roots.ts';
import type { Change } from '../../watch/change-log.ts';
import { type Position, SourceFile } from '../source-file.ts';
import type { Sources } from '../sources.ts';
import { Positions } from './positions.ts';
import type { Reach } from './reach/reach.ts';
import { SecondLook } from './second-look.ts';

const MAX_SHOWN_AFRESH = 100;

export interface Site {
  file: SourceFile;
  at: number;
}

const CHANGE_TYPES = { created: 1, modified: 2, deleted: 3 };
const PUSH_LIMIT_MS = 60_000;

export function uriOf(path: string): string {
  return isAbsolute(path) ? pathToFileURL(path).href : path;
}

/** Servers go by extensions, so a script is shown under a name that has one, and that no file has. */
function documentUriOf({ path, language }: SourceFile): string {
  return uriOf(language && !extensionOf(path) ? `${path}${SCRIPT_MARK}${language.extensions[0]}` : path);
}

/** Servers spell drive letters and escapes in their own ways. */
export function pathOf(uri: string): string {
  if (!uri.startsWith('file:')) return uri;
  const [path] = fileURLToPath(uri).split(SCRIPT_MARK);
  return withUpperDrive(path);
}

export class LoadedServer {
  /** Least recently used first. */
  private readonly open = new Map<string, SourceFile>();
  private readonly anchors = new Set<string>();
  /** Good until the server is next told of a change. */
  private readonly knownDiagnostics = new Map<string, lsp.Diagnostic[]>();
  private readonly secondLook = new SecondLook();
  private readonly overlay = new Map<string, SourceFile>();
  private readonly positions: Positions;
  private version = 0;
  /** The files that the answers of this turn have pointed into. The session checks that none has changed meanwhile. */
  readonly cited = new Set<string>();
  /** Those of them that it would have edited. */
  readonly edited = new Set<string>();
  /** Whether an answer of this turn was for a text that the server has since been given anew. */
  mustAskAgain = false;

  constructor(
    readonly definition: ServerDefinition,
    readonly plan: Plan,
    readonly connection: ServerProcess,
    private readonly sources: Sources,
    private readonly reach: Reach,
    /** Resolves once the plan has told of its inputs. */
    readonly learn: () => Promise<void>,
  ) {
    this.positions = new Positions(definition.lineBreaks);
  }

  endTurn(): void {
    this.cited.clear();
    this.edited.clear();
    this.mustAskAgain = false;
  }

  positionOf({ file, at }: Site): Position {
    return this.positions.positionOf(file, at);
  }

  /**
   * Where a range of the server's lies in the file. Every range comes through here, and one that the text has no room
   * for, or that does not hold what `fits` expects, is refused.
   */
  async spanOf(file: SourceFile, range: lsp.Range, fits?: (span: Span) => boolean | Promise<boolean>): Promise<Span> {
    this.cite(file);
    if (fits) this.edited.add(file.path);
    // Some servers count a byte order mark as a character.
    const shifts = range.start.line === 0 && file.bytes[0] === 0xef ? [0, 1] : [0];
    for (const shift of shifts) {
      const [start, end] = [range.start, range.end].map(({ line, character }) =>
        this.positions.offsetOf(file, { line, character: Math.max(0, line === 0 ? character - shift : character) }),
      );
      if (start === undefined || end === undefined || end < start) continue;
      if (!fits || (await fits([start, end]))) return [start, end];
    }
    throw new RangeMisfit(
      `The ${this.definition.name} server gave a range that does not fit the text of ${file.path}, at line ${range.start.line + 1}.`,
    );
  }

  /** A file that it could read now, and that no reply may quote. Any of its messages could, in a shape that nobody can foresee. */
  async forbiddenFile(): Promise<string | undefined> {
    return (await this.reach.of([...this.overlay.values()])).forbidden;
  }

  /** Keeps a file open, and with it its project loaded. */
  anchor(file: SourceFile): void {
    if (this.definition.opening !== 'possible') return;
    this.anchors.add(file.path);
    this.show(file);
  }

  isOpen(path: string): boolean {
    return this.open.has(path);
  }

  isAnchor(path: string): boolean {
    return this.anchors.has(path);
  }

  /** Tells of changes on disk. They go one by one where a file that has gone again could spoil a batch. */
  async send(changes: Change[]): Promise<void> {
    if (changes.length === 0) return;
    const { connection, definition } = this;
    this.knownDiagnostics.clear();
    this.secondLook.reset();
    if (definition.knowsOnlyOpenFiles) for (const path of [...this.open.keys()]) this.close(path);
    const takenIn = this.plan.takenIn?.(connection, changes);
    for (const { path } of changes.filter((change) => this.open.has(change.path) || this.plan.mustShow?.(change))) {
      const file = await this.sources.read(path).catch(() => undefined);
      // To open a file is not to change it, so its importers would stay as they are.
      if (file && !this.open.has(path)) this.show(new SourceFile(path, Buffer.alloc(0)));
      // A script may have lost its shebang.
      if (file && (extensionOf(path) || file.language === this.open.get(path)?.language)) this.show(file);
      else this.close(path);
    }
    const events = changes.map(({ path, kind }) => ({ uri: uriOf(path), type: CHANGE_TYPES[kind] }));
    for (const batch of definition.opening === 'harmful' ? events.map((event) => [event]) : [events]) {
      connection.notify('workspace/didChangeWatchedFiles', { changes: batch });
    }
    await takenIn;
  }

  /** Runs `use` while the server takes these versions for the files. */
  async withOverlay<T>(files: SourceFile[], use: () => Promise<T>): Promise<T> {
    if (files.length === 0) return use();
    // These too may import what the server would never come back from.
    await this.reach.of(files);
    const known = files.filter(({ path }) => !this.plan.obstacle?.(path));
    const added = known.filter(({ path }) => !this.anchors.has(path));
    for (const { path } of added) this.anchors.add(path);
    // TypeScript builds its program anew for each file that is opened with other imports, and once for all changes.
    // And for pyright, to open a file is not to change it, so its importers would keep the types that they have.
    const opensFirst = this.definition.opening === 'possible' || this.definition.errorsDependOnOrder;
    for (const { path } of opensFirst ? added : []) {
      const onDisk = await this.sources.read(path).catch(() => undefined);
      if (onDisk) this.show(onDisk);
    }
    for (const file of known.toSorted((a, b) => Number(this.open.has(a.path)) - Number(this.open.has(b.path)))) {
      this.overlay.set(file.path, file);
      this.show(file);
    }
    this.knownDiagnostics.clear();
    this.secondLook.reset();
    try {
      return await use();
    } finally {
      this.overlay.clear();
      for (const { path } of added) this.close(path);
      const now = await Promise.all(known.map(({ path }) => this.sources.read(path).catch(() => undefined)));
      await this.send(known.map(({ path }, at) => ({ path, kind: now[at] ? 'modified' : 'deleted' }) as Change));
    }
  }

  request<T>(method: string, file: SourceFile, params: object, signal: AbortSignal): Promise<T | null> {
    const obstacle = this.plan.obstacle?.(file.path);
    if (obstacle) return Promise.reject(new ServerFailure(obstacle, 'no-project'));
    const uri = documentUriOf(file);
    const mustBeOpen =
      this.definition.opening === 'needed' || uri.includes(SCRIPT_MARK) || this.plan.needsOpening?.(file);
    if (mustBeOpen && !this.anchors.has(file.path)) this.show(file);
    return this.connection.request(method, { textDocument: { uri }, ...params }, signal);
  }

  async sites(
    method: 'definition' | 'typeDefinition' | 'references' | 'implementation',
    { file, at }: Site,
    signal: AbortSignal,
  ): Promise<Site[]> {
    const { knowsOnlyOpenFiles } = this.definition;
    const asked = method === 'definition' && knowsOnlyOpenFiles ? 'declaration' : method;
    const params = {
      position: this.positionOf({ file, at }),
      ...(method === 'references' && { context: { includeDeclaration: true } }),
    };
    const found = await this.request<lsp.Location | lsp.Location[]>(`textDocument/${asked}`, file, params, signal);
    const files = new Map<string, SourceFile | undefined>();
    const sites: Site[] = [];
    for (const { uri, range } of [found ?? []].flat()) {
      if (!files.has(uri)) files.set(uri, await this.fileAt(uri, signal));
      const holder = files.get(uri);
      const isDoubtful = knowsOnlyOpenFiles && method === 'references' && holder?.path !== file.path;
      if (!holder || isDoubtful) continue;
      const [start] = await this.spanOf(holder, { start: range.start, end: range.start });
      sites.push({ file: holder, at: start });
    }
    return sites;
  }

  async diagnostics(file: SourceFile, signal: AbortSignal): Promise<lsp.Diagnostic[]> {
    const known = this.knownDiagnostics.get(file.path);
    if (known) return known;
    const unchecked = await this.plan.whyUnchecked?.(file.path);
    if (unchecked) throw unchecked;
    const examination = this.examinationOf(file, signal);
    const shown = this.overlay.get(file.path) ?? file;
    const found = await (this.plan.judge?.(shown, examination) ?? examination.ask());
    const placed = found.map((one) => this.withOurLines(shown, one));
    if (!this.mustAskAgain && !this.plan.restsOnOtherFiles?.(shown)) this.knownDiagnostics.set(file.path, placed);
    return placed;
  }

  /** Before the errors of these files are asked for. Each fresh start costs the server its types, so all come at once. */
  async prepareToJudge(paths: string[]): Promise<void> {
    for (const path of this.definition.errorsDependOnOrder ? paths.slice(0, MAX_SHOWN_AFRESH) : []) {
      const file = this.overlay.get(path) ?? (await this.sources.read(path).catch(() => undefined));
      if (file && !this.knownDiagnostics.has(path) && this.secondLook.isUnknown(file)) this.showAfresh(file);
    }
  }

  /** Has the server parse it again, and drop what it has noted of it. */
  private showAfresh(file: SourceFile): void {
    this.show(new SourceFile(file.path, Buffer.from(`${file.text}\n`)));
    this.show(file);
  }

  /** See `Plan.judgeOutsider`. */
  async outsiderDiagnostics(file: SourceFile, signal: AbortSignal): Promise<lsp.Diagnostic[] | undefined> {
    const shown = this.overlay.get(file.path) ?? file;
    const found = await this.plan.judgeOutsider?.(shown, this.examinationOf(file, signal));
    return found?.map((one) => this.withOurLines(shown, one));
  }

  private examinationOf(file: SourceFile, signal: AbortSignal): Examination {
    const shown = this.overlay.get(file.path) ?? file;
    const askAfresh = (): Promise<lsp.Diagnostic[]> => {
      this.showAfresh(shown);
      return this.reportedFor(file, signal);
    };
    const ask = async (): Promise<lsp.Diagnostic[]> => {
      const found = await this.reportedFor(file, signal);
      return this.definition.errorsDependOnOrder ? this.secondLook.confirm(shown, found, askAfresh) : found;
    };
    return { link: this.connection, signal, drafts: [...this.overlay.values()], ask };
  }

  /** What it passes over in a file that it has just been asked about. */
  async inactiveIn(file: SourceFile, signal: AbortSignal): Promise<Span[]> {
    return (await this.plan.inactiveIn?.(file, this.connection, signal)) ?? [];
  }

  private async reportedFor(file: SourceFile, signal: AbortSignal): Promise<lsp.Diagnostic[]> {
    const found = this.connection.capabilities.diagnosticProvider
      ? (await this.request<lsp.FullDocumentDiagnosticReport>('textDocument/diagnostic', file, {}, signal))?.items
      : await abortable(this.pushedFor(file), signal);
    if (!found) throw new ServerFailure(`The ${this.definition.name} server gave no diagnostics for ${file.path}.`);
    return found;
  }

  /** A problem is reported even if its place is past the end of its line. */
  private withOurLines(file: SourceFile, diagnostic: lsp.Diagnostic): lsp.Diagnostic {
    this.cite(file);
    const at = this.positions.offsetOf(file, diagnostic.range.start);
    return at === undefined
      ? diagnostic
      : { ...diagnostic, range: { ...diagnostic.range, start: file.positionOf(at) } };
  }

  private cite(file: SourceFile): void {
    const { path, encoding } = file;
    if (!this.overlay.has(path)) this.cited.add(path);
    // Servers read the disk as UTF-8, so in any other file they may count other characters than we do.
    const { opening, knowsOnlyOpenFiles } = this.definition;
    if (encoding === 'utf-8' || opening === 'harmful' || knowsOnlyOpenFiles || this.open.has(path)) return;
    this.anchors.add(path);
    this.show(file);
    this.mustAskAgain = true;
  }

  /** Opens the file anew, and waits for what is pushed for that very version. */
  private async pushedFor(file: SourceFile): Promise<lsp.Diagnostic[] | undefined> {
    const shown = this.anchors.has(file.path) ? (this.open.get(file.path) ?? file) : file;
    this.hide(file.path);
    this.show(shown);
    const { version } = this;
    const isAnswer = (pushed: lsp.PublishDiagnosticsParams): boolean =>
      pathOf(pushed.uri) === file.path &&
      (pushed.version === version || (pushed.version === undefined && !this.definition.knowsOnlyOpenFiles));
    return (await this.connection.next('diagnostics', isAnswer, PUSH_LIMIT_MS))?.diagnostics;
  }

  private async fileAt(uri: string, signal: AbortSignal): Promise<SourceFile | undefined> {
    if (uri.startsWith('file:'))
      return (
        this.overlay.get(pathOf(uri)) ??
        (this.reach.isOutside(realOrSame(pathOf(uri))) ? undefined : this.sources.read(pathOf(uri)))
      );
    const { virtualFiles } = this.definition;
    const text =
      virtualFiles && uri.startsWith(virtualFiles.scheme) && (await virtualFiles.read(this.connection, uri, signal));
    return text ? new SourceFile(uri, Buffer.from(text)) : undefined;
  }

  private show(file: SourceFile): void {
    const { path } = file;
    const before = this.open.get(path);
    this.open.delete(path);
    this.open.set(path, file);
    if (before?.text === file.text) return;
    // A lone CR ends a line in the protocol. clangd agrees in its answers, but not when it reads a question.
    const text = this.definition.lineBreaks ? file.text : file.text.replace(/\r(?!\n)/g, '\n');
    const document = { uri: documentUriOf(file), version: ++this.version };
    const languageId = this.definition.languageIds?.[extensionOf(path)] ?? file.language?.id ?? this.definition.name;
    if (before)
      this.connection.notify('textDocument/didChange', { textDocument: document, contentChanges: [{ text }] });
    else this.connection.notify('textDocument/didOpen', { textDocument: { ...document, languageId, text } });
    const most = this.anchors.size + (this.definition.knowsOnlyOpenFiles ? 16 : 128);
    for (const other of this.open.keys()) if (this.open.size > most && !this.anchors.has(other)) this.close(other);
  }

  private close(path: string): void {
    this.anchors.delete(path);
    this.hide(path);
  }

  private hide(path: string): void {
    const file = this.open.get(path);
    this.open.delete(path);
    if (file) this.connection.notify('textDocument/didClose', { textDocument: { uri: documentUriOf(file) } });
  }
}
