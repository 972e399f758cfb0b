/** Keeps one server in step with one root. It does nothing until a request needs it, and then catches up first. */

import { basename, dirname, join } from 'node:path';
import { abortable, limiter } from '../../base/async.ts';
import { messageOf } from '../../base/errors.ts';
import type { Gap } from '../../base/gaps.ts';
import { log } from '../../base/log.ts';
import { foldersUpFrom, isWithin } from '../../base/paths.ts';
import { RangeMisfit, ServerFailure, withheldFor } from '../../languages/common/failure.ts';
import { filesOf, isSourceOf, projectFileTest } from '../../languages/common/project-files.ts';
import type { Project, ServerDefinition, ServerProcess, StartServer } from '../../languages/common/server.ts';
import type { Reached } from '../../languages/common/walk.ts';
import { statAll } from '../../tree/disk.ts';
import { isRacy } from '../../tree/stamps.ts';
import { type Change, type ChangeLog, netChanges } from '../../watch/change-log.ts';
import type { LiveTree } from '../../watch/live-tree.ts';
import type { Sources } from '../sources.ts';
import { GeneratedFolders } from './generated-folders.ts';
import { LoadedServer } from './loaded-server.ts';
import { type Guards, Reach } from './reach/reach.ts';
import { TrackedFiles } from './tracked-files.ts';
import { UnwatchedInputs } from './unwatched-inputs.ts';

const IDLE_MS = 30 * 60_000;
const MAX_FAILURES = 4;
const MAX_TRIES = 3;
const RETRY_RELOAD_MS = 60_000;
const FAILURE_WINDOW_MS = 3 * 60_000;

export interface SessionHost extends Guards, Pick<Project, 'solution' | 'configuration'> {
  changes: ChangeLog;
  sources: Sources;
}

export interface SessionStatus {
  name: string;
  root: string;
  state: 'loading' | 'ready' | 'stopped' | 'failed';
  pid?: number;
  reload_pending: boolean;
  reloads: number;
  restarts: number;
  problems: string[];
}

/** A root as it is now, with nothing watched for a server. */
export async function projectOf(
  definition: ServerDefinition,
  tree: LiveTree,
  program: string,
  guards: Guards,
): Promise<Project> {
  const snapshot = await tree.snapshot('files');
  try {
    const files = filesOf(snapshot, definition);
    return { root: tree.path, program, isTrusted: guards.isTrusted(tree.path), isWatched: () => false, ...files };
  } finally {
    snapshot.release();
  }
}

export class Session {
  private server: LoadedServer | undefined;
  private loading: ServerProcess | undefined;
  private cursor = 0;
  private projects = new TrackedFiles();
  private unwatched: UnwatchedInputs | undefined;
  private mustReload = false;
  /** Why the last load failed. An older server may still be answering. */
  private failure: string | undefined;
  private lastReason = '';
  private failedAt: number[] = [];
  private readonly counts = { reloads: 0, restarts: 0 };
  private idleTimer: NodeJS.Timeout | undefined;
  private isClosed = false;
  private readonly inTurn = limiter(1);
  private readonly isProjectFile: (name: string) => boolean;
  readonly generated: GeneratedFolders;
  private readonly reach: Reach;
  /** As of the last time that the server caught up. */
  private reached: Reached = {};

  constructor(
    readonly definition: ServerDefinition,
    readonly tree: LiveTree,
    private readonly program: string,
    private readonly host: SessionHost,
  ) {
    this.isProjectFile = projectFileTest(definition);
    this.generated = new GeneratedFolders(tree, definition);
    this.reach = new Reach(definition, tree, program, host);
  }

  get isLoading(): boolean {
    return !this.server || this.loading !== undefined;
  }

  get problems(): (Gap & { message: string })[] {
    const stale =
      this.server && this.failure ? [`${this.failure} Answers come from the projects as they were before.`] : [];
    return this.quotable([...stale, ...(this.server?.plan.problems ?? [])]).map((message, at) => ({
      code: at < stale.length ? 'stale-project' : 'project-error',
      message,
    }));
  }

  async status(): Promise<SessionStatus> {
    const { server, failure } = this;
    // What is hidden may have changed since the last question.
    if (!this.loading && this.problems.length > 0)
      this.reached = { ...(await this.reach.of().catch(() => ({}))), ...this.reached };
    const isRunning = server !== undefined && !server.connection.ending;
    const { changes, complete } = this.unseen();
    const hasNews = !complete || changes.some((change) => this.isNewProjectFile(change));
    return {
      name: this.definition.name,
      root: this.tree.path,
      state: this.loading ? 'loading' : isRunning ? 'ready' : failure ? 'failed' : 'stopped',
      pid: (this.loading ?? (isRunning ? server.connection : undefined))?.pid,
      reload_pending: isRunning && (this.mustReload || hasNews || (await this.projects.changed(false)).length > 0),
      ...this.counts,
      problems: !server && failure ? this.quotable([failure]) : this.problems.map(({ message }) => message),
    };
  }

  /**
   * Runs `ask` on a server that has seen every change so far. Calls take turns. If the server dies, or
   * answers for a text that has changed meanwhile, it is asked again. `doubt` is told of the files that never held still.
   */
  use<T>(signal: AbortSignal, doubt: (paths: string[]) => void, ask: (server: LoadedServer) => Promise<T>): Promise<T> {
    const run = async (): Promise<T> => {
      clearTimeout(this.idleTimer);
      try {
        for (let tries = 1; ; tries++) {
          signal.throwIfAborted();
          const startedAt = Date.now();
          const server = await this.caughtUp();
          signal.throwIfAborted();
          const [outcome] = await Promise.allSettled([ask(server)]);
          const outdated = await this.outdatedIn(server, startedAt);
          const misfit = outdated.find((path) => server.edited.has(path));
          this.mustReload ||= Boolean(server.plan.isSpoiled?.());
          const hasAnswered = !server.connection.ending && !server.mustAskAgain && !server.plan.isSpoiled?.();
          server.endTurn();
          if (!(hasAnswered && outdated.length === 0) && tries < MAX_TRIES) continue;
          const { name } = this.definition;
          if (outcome.status === 'rejected') throw outcome.reason;
          if (!hasAnswered) throw new ServerFailure(`The ${name} server gave no sound answer in ${MAX_TRIES} tries.`);
          if (misfit) throw new RangeMisfit(`${misfit} kept changing while the ${name} server answered. Call again.`);
          if (outdated.length > 0) doubt(outdated);
          return outcome.value;
        }
      } finally {
        this.stopWhenIdle();
        setTimeout(() => this.unwatched?.learn()).unref();
      }
    };
    return abortable(this.inTurn(run), signal);
  }

  async warmUp(): Promise<void> {
    if (this.idleTimer) return;
    this.stopWhenIdle();
    await this.inTurn(() => this.caughtUp());
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.idleTimer);
    this.loading?.stop();
    this.stop();
  }

  private stop(): void {
    this.server?.connection.stop();
    this.server = undefined;
    this.unwatched = undefined;
  }

  private stopWhenIdle(): void {
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.inTurn(async () => this.stop()), IDLE_MS).unref();
  }

  private quotable(problems: string[]): string[] {
    const { forbiddenProject } = this.reached;
    if (!forbiddenProject || problems.length === 0) return problems;
    return [`The ${this.definition.name} server had trouble with the load. ${withheldFor(forbiddenProject)}`];
  }

  /** A server that would read a device or a pipe is not started, and one that runs is stopped. */
  private async checkReach(changes: Change[] | undefined): Promise<void> {
    try {
      await this.reach.catchUp(changes);
      const reached = await this.reach.of();
      // It may still hold what it has read.
      this.mustReload ||= this.reached.forbidden !== undefined && reached.forbidden === undefined;
      this.reached = reached;
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  /** The files that the last turn's answers point into, and that have changed since the server was last told. */
  private async outdatedIn({ cited }: LoadedServer, turnStart: number): Promise<string[]> {
    const paths = [...cited];
    // A `stat` of these few is cheaper than the barrier, where that has to poll.
    if (!(await statAll(paths)).some((found) => isRacy(found, turnStart))) return [];
    (await this.tree.snapshot('files')).release();
    const changed = new Set(this.unseen().changes.map(({ path }) => path));
    return paths.filter((path) => changed.has(path));
  }

  private unseen(): { changes: Change[]; complete: boolean } {
    const { changes, complete } = this.host.changes.since(this.cursor);
    return { changes: netChanges(changes.filter(({ root }) => root === this.tree.path)), complete };
  }

  private isNewProjectFile({ path, ignored, isFolder }: Change): boolean {
    return !ignored && !isFolder && this.isProjectFile(basename(path)) && !this.projects.has(path);
  }

  /** Whether the log tells of this source, or of the sources in this folder. */
  private isLogged(path: string): boolean {
    return this.generated.isWatched(isSourceOf(this.definition, path) ? dirname(path) : path);
  }

  private async caughtUp(): Promise<LoadedServer> {
    if (this.isClosed) throw new ServerFailure('The language servers have been shut down.');
    const ending = this.server?.connection.ending;
    if (ending) {
      this.failed(`The ${this.definition.name} server ${ending.replace(/\.?$/, '.')}`);
      this.counts.restarts++;
      this.stop();
    }
    await this.unwatched?.learn();
    const hasUnseenSources = await this.generated.passBarrier(() => this.unseen().changes);
    const { changes, complete } = this.unseen();
    this.cursor = this.host.changes.end;
    await this.checkReach(complete ? changes : undefined);
    const [changed] = [
      ...(await this.projects.changed(true)),
      ...((await this.unwatched?.appeared()) ?? []).filter((path) => !this.isLogged(path)),
      ...changes.filter((change) => this.isNewProjectFile(change)).map(({ path }) => path),
    ];
    if (changed) this.failedAt = [];
    this.mustReload ||= changed !== undefined || !complete || hasUnseenSources;
    this.mustReload ||= this.failure !== undefined && (this.failedAt.at(-1) ?? 0) < Date.now() - RETRY_RELOAD_MS;
    try {
      if (this.server) await this.send(this.server, changes);
    } catch {
      this.mustReload = true;
    }
    if (this.server && this.mustReload) {
      log.info(`Reloading the ${this.definition.name} server${changed ? `, since ${changed} has changed` : ''}`);
      this.counts.reloads++;
    }
    if (!this.server || this.mustReload) await this.load();
    if (!this.server) throw new ServerFailure(this.quotable([`${this.failure}`])[0]);
    return this.server;
  }

  private async send(server: LoadedServer, logged: Change[]): Promise<void> {
    // A server knows a script only while it is open.
    const changes = logged.filter(
      ({ path, isFolder }) => !isFolder && (isSourceOf(this.definition, path) || server.isOpen(path)),
    );
    changes.push(...((await this.unwatched?.changes()) ?? []));
    const sent: Change[] = [];
    for (const change of changes) {
      const route = await server.plan.route?.(change);
      this.mustReload ||= route === 'reload';
      if (route === undefined || route === 'send') sent.push(change);
    }
    const losesAnchor = sent.some(({ kind, path }) => kind === 'deleted' && server.isAnchor(path));
    await server.send(sent);
    if (losesAnchor && !this.mustReload) {
      const { anchors } = await this.definition.plan(await this.project());
      await this.anchor(server, anchors);
    }
  }

  private async project(): Promise<Project> {
    const { solution, configuration } = this.host;
    const project = await projectOf(this.definition, this.tree, this.program, this.host);
    return { ...project, solution, configuration, isWatched: this.generated.isWatched };
  }

  private async anchor(server: LoadedServer, paths: string[] = []): Promise<void> {
    for (const path of paths) {
      const file = await this.host.sources.read(path).catch(() => undefined);
      if (file) server.anchor(file);
    }
  }

  private failed(reason: string): void {
    log.warn(reason);
    this.failure = reason;
    this.lastReason = reason;
    this.failedAt.push(Date.now());
  }

  /** The cursor and the inputs are taken first, so what changes during the load is still news afterwards. */
  private async load(): Promise<void> {
    const { definition, tree } = this;
    this.mustReload = false;
    this.failedAt = this.failedAt.filter((time) => time > Date.now() - FAILURE_WINDOW_MS);
    if (this.failedAt.length >= MAX_FAILURES) {
      this.failure = `${this.lastReason} It keeps failing, and rests for a few minutes or until a project file changes.`;
      return;
    }
    const startedAt = Date.now();
    const earlierInputs = this.projects.paths.filter((path) => !isWithin(tree.path, path));
    try {
      const [project, { Connection }] = await Promise.all([this.project(), import('./connection.ts')]);
      const plain = definition.projectFiles.filter((name) => !name.includes('*'));
      const above = foldersUpFrom(tree.path).flatMap((folder) => plain.map((name) => join(folder, name)));
      const projects = new TrackedFiles();
      await projects.add([...project.projectFiles, ...above]);
      this.projects = projects;
      const plan = await definition.plan(project);
      await projects.add(plan.inputs ?? []);
      const unwatched = new UnwatchedInputs(plan, projects, startedAt);
      await unwatched.addSources(project.links);
      if (this.isClosed) return;

      const start: StartServer = (program, launch) =>
        new Connection(definition.name, [program, ...launch.args], tree.path, launch);
      this.loading = plan.connect?.(start) ?? start(this.program, plan);
      const server = new LoadedServer(definition, plan, this.loading, this.host.sources, this.reach, () =>
        unwatched.learn(),
      );
      await this.loading.initialize();
      await this.anchor(server, plan.anchors);
      await plan.loaded?.(this.loading);
      if (this.loading.ending) throw new ServerFailure(`it ${this.loading.ending}`);
      this.stop();
      Object.assign(this, { server, unwatched, failure: undefined });
      log.info(`The ${definition.name} server has loaded ${tree.path} in ${Date.now() - startedAt} ms`);
    } catch (error) {
      this.loading?.stop();
      // The old server still rests on these.
      if (this.server) await this.projects.add(earlierInputs, startedAt);
      if (!this.isClosed)
        this.failed(
          `The ${definition.name} server could not load ${tree.path}: ${messageOf(error).replace(/\.?$/, '.')}`,
        );
    } finally {
      this.loading = undefined;
    }
  }
}
