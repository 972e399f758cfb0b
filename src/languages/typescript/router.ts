/** One server to the rest of Freshet. It puts each question to the compiler that should answer it. */

import { dirname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type * as lsp from 'vscode-languageserver-protocol';
import { isWithin, withUpperDrive } from '../../base/paths.ts';
import { ServerFailure } from '../common/failure.ts';
import type { ProjectError, ServerProcess, StartServer } from '../common/server.ts';
import type { EngineChoice } from './engine-choice.ts';
import { type Engine, Engines } from './engines.ts';
import { isAboutComponent, isOnlyAboutEmit } from './excused.ts';
import {
  FILE_CHANGED,
  FILE_CREATED,
  LOOKUPS,
  type Lookups,
  OUTSIDER_ERRORS,
  PROJECT_ERRORS,
  type Report,
} from './host/protocol.ts';
import { isNative } from './projects/compilers.ts';
import { isScript } from './projects/file-set.ts';
import type { Layout, TsProject } from './projects/layout.ts';
import { spellingsOf } from './projects/links.ts';
import { holdsUnderAnyOptions, mayBeAlias } from './unconfigured.ts';

const configsOf = (projects: TsProject[]): string[] => projects.map(({ config }) => config.path);
const about = (path: string): object => ({ textDocument: { uri: pathToFileURL(path).href } });
const isEmpty = (answer: unknown): boolean => answer === null || (Array.isArray(answer) && answer.length === 0);

export class Router implements ServerProcess {
  readonly capabilities = {
    definitionProvider: true,
    implementationProvider: true,
    diagnosticProvider: { interFileDependencies: true, workspaceDiagnostics: false },
  };
  /** How each file was last judged. */
  readonly verdicts = new Map<string, { project: TsProject; lacksComponents: boolean }>();
  /** Those whose files a native compiler has read. */
  readonly readNatively = new Set<TsProject>();
  /** The sources that are checked with `stat`. */
  readonly unwatched = new Set<string>();
  private readonly engines: Engines;
  private hostHasRead = false;

  constructor(
    private readonly layout: Layout,
    private readonly choice: EngineChoice,
    start: StartServer,
  ) {
    this.engines = new Engines(start, layout.links);
  }

  get pid(): number | undefined {
    return this.engines.processes[0]?.pid;
  }

  get ending(): string | undefined {
    return this.engines.ending;
  }

  /** Where two compilers share the work, a call may well need only one. */
  async initialize(): Promise<void> {
    if (this.choice.translations.size === 0 && this.choice.navigator !== this.choice.host) await this.navigator();
  }

  stop(reason?: string): void {
    this.engines.stop(reason);
  }

  notify(method: string, params: object): void {
    // Whether such a file was there when TypeScript 7 looked is not known, and it passes over a change to one that was not.
    const changes = (params as Partial<lsp.DidChangeWatchedFilesParams>).changes?.map(({ uri, type }) => ({
      uri,
      type: type === FILE_CHANGED && this.unwatched.has(fileURLToPath(uri)) ? FILE_CREATED : type,
    }));
    this.engines.notify(method, changes ? { changes } : params);
  }

  /** Errors are pulled, and no message matters. */
  async next(): Promise<undefined> {}
  onMessage(): void {}
  onNotification(): void {}

  async request<T>(method: string, params: object, signal?: AbortSignal): Promise<T> {
    const { uri } = (params as Partial<lsp.TextDocumentPositionParams>).textDocument ?? {};
    const path = uri && fileURLToPath(uri);
    if (path && method === 'textDocument/diagnostic') return (await this.errorsOf(path, signal)) as T;
    const { navigator, host, translations } = this.choice;
    const near = path && this.layout.aliasesFor(path)?.config.path;
    const askHost = (): Promise<T> =>
      this.askHost(
        method,
        { ...params, near, projects: path ? configsOf(this.layout.candidatesFor(path)) : [] },
        signal,
      );
    const isInOlderProject = translations.size > 0 && (!path || this.layout.ownerOf(path));
    // How a moved file's imports are written depends on the real options. And TypeScript 7 understands less of JavaScript.
    if (navigator === host || near || (path ? isScript(path) : isInOlderProject)) return askHost();
    const answer = await (await this.navigator()).request<T>(method, params, signal);
    // The older compiler may know a value that TypeScript 7 has no type for.
    return isInOlderProject && isEmpty(answer) && method !== 'textDocument/implementation' ? askHost() : answer;
  }

  async errorsOfOlder(projects: TsProject[]): Promise<[string, ProjectError[]][]> {
    return projects.length > 0 ? this.askHost(PROJECT_ERRORS, { projects: configsOf(projects) }) : [];
  }

  /** Under the options of the nearest config. Undefined where those do not tell what the file imports. */
  async outsiderErrors(path: string, signal: AbortSignal): Promise<lsp.Diagnostic[] | undefined> {
    const near = this.layout.nearestTo(path);
    if (!near) return undefined;
    const params = { ...about(path), near: near.config.path };
    const report = await this.askHost<Report | null>(OUTSIDER_ERRORS, params, signal);
    return report?.items.some(mayBeAlias) ? undefined : report?.items.filter(holdsUnderAnyOptions);
  }

  /** The host's, since the last call. */
  async lookups(): Promise<Lookups> {
    if (!this.hostHasRead || this.ending) return { read: [], absent: [] };
    this.hostHasRead = false;
    return (await this.engines.running(this.choice.host)).request(LOOKUPS, {});
  }

  private navigator(): Promise<ServerProcess> {
    for (const project of this.layout.active) this.readNatively.add(project);
    return this.engines.running(this.choice.navigator);
  }

  private async askHost<T>(method: string, params: object, signal?: AbortSignal): Promise<T> {
    const host = await this.engines.running(this.choice.host);
    this.hostHasRead = true;
    return host.request<T>(method, params, signal).finally(() => {
      this.hostHasRead = true;
    });
  }

  private async errorsOf(path: string, signal?: AbortSignal): Promise<Report> {
    for (const project of this.layout.candidatesFor(path)) {
      for (const engine of this.choice.judgesOf(project)) {
        const report = isNative(project.compiler)
          ? await this.nativeErrors(engine, project, path, signal)
          : await this.askHost<Report | null>(
              'textDocument/diagnostic',
              { ...about(path), projects: configsOf([project]) },
              signal,
            );
        if (!report) continue;
        const items = report.items.filter((one) => !isAboutComponent(project, one));
        this.verdicts.set(path, { project, lacksComponents: items.length < report.items.length });
        return { items: items.filter(({ code }) => !isOnlyAboutEmit(project, path, code)) };
      }
      // Under a project that only imports it, it would get errors that its own does not give.
      if (isNative(project.compiler) && project.includes(path))
        throw new ServerFailure(
          'TypeScript 7 does not take the config that includes such a file for its project.',
          'no-project',
        );
    }
    this.verdicts.delete(path);
    if (!this.layout.isUnconfigured(path))
      throw new ServerFailure(
        'No tsconfig.json or jsconfig.json includes such a file, and no project imports it.',
        'no-project',
      );
    const plain = await this.engines.running(this.choice.plain);
    const { items } = await plain.request<Report>('textDocument/diagnostic', about(path), signal);
    return { items: items.filter(holdsUnderAnyOptions) };
  }

  /** TypeScript 7 picks the project by itself, so its answer counts only if it has picked this one. */
  private async nativeErrors(
    engine: Engine,
    project: TsProject,
    path: string,
    signal?: AbortSignal,
  ): Promise<Report | null> {
    const { layout } = this;
    const process = await this.engines.running(engine);
    for (const one of layout.active) if (isNative(one.compiler)) this.readNatively.add(one);
    for (const spelling of spellingsOf(layout.links, path)) {
      const { configFilePath } = await process.request<{ configFilePath: string }>(
        'custom/projectInfo',
        about(spelling),
        signal,
      );
      const picked = configFilePath ? layout.at(withUpperDrive(resolve(configFilePath))) : undefined;
      // It prefers a config above the file that only imports it. That one's `tsc` checks the file too.
      const isAbove =
        picked?.compiler.path === project.compiler.path && isWithin(dirname(picked.config.path), spelling);
      if (picked === project || isAbove) return process.request('textDocument/diagnostic', about(spelling), signal);
    }
    return null;
  }
}
