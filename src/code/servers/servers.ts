/** The language servers of a workspace: at most one process for each root and language. */

import { abortable } from '../../base/async.ts';
import type { Countdown } from '../../base/countdown.ts';
import { extensionOf, isWithin } from '../../base/paths.ts';
import { ServerAbsent, ServerFailure } from '../../languages/common/failure.ts';
import { findProgram } from '../../languages/common/programs.ts';
import { isSourceOf } from '../../languages/common/project-files.ts';
import type { ServerDefinition } from '../../languages/common/server.ts';
import { BUILT_IN_SERVERS, extensionsOf, sourceExtensionOf } from '../../languages/registry.ts';
import type { Settings } from '../../policy/settings.ts';
import type { LiveTree } from '../../watch/live-tree.ts';
import type { CodeCall } from '../call.ts';
import type { SourceFile } from '../source-file.ts';
import { configuredPlan } from './configured-plan.ts';
import type { LoadedServer } from './loaded-server.ts';
import { projectOf, Session, type SessionHost, type SessionStatus } from './session.ts';

/** Every answer of the server repeats these. */
const NAMED_PROBLEMS = 2;

export interface ServersHost extends SessionHost {
  settings(): Settings;
  treeHolding(path: string): Promise<LiveTree | undefined>;
}

/** A user's entry replaces the command of a built-in server, or defines another. */
function definitionsOf({ languageServers }: Settings): ServerDefinition[] {
  const own = Object.entries(languageServers).map(([name, entry]): ServerDefinition => {
    const builtIn = BUILT_IN_SERVERS.find((known) => known.name === name);
    const [program, ...args] = entry.command;
    const extensions =
      entry.extensions?.map((extension) => extension.replace(/^\./, '').toLowerCase()) ?? extensionsOf(name);
    // Another server for the same files may be a fork, and these allowances do no harm if it is not.
    const replaced = BUILT_IN_SERVERS.find((known) => known.extensions.some((one) => extensions.includes(one)));
    return {
      errorsDependOnOrder: replaced?.errorsDependOnOrder,
      renamesInPart: replaced?.renamesInPart,
      ...builtIn,
      name,
      extensions,
      projectFiles: entry.projectFiles ?? builtIn?.projectFiles ?? [],
      program: () => program,
      install: `Check languageServers.${name}.command in the settings.`,
      needsTrust: true,
      compilers: undefined,
      opening: builtIn?.opening ?? 'needed',
      async plan(project) {
        const known = await builtIn?.plan(project);
        // The user's program answers everything, in place of the compilers that the plan would choose.
        const plan = known
          ? { ...known, connect: undefined, caveat: undefined, judgeOutsider: undefined }
          : configuredPlan(name);
        const { initializationOptions = plan.initializationOptions } = entry;
        return {
          ...plan,
          args: [...args, ...plan.args],
          initializationOptions,
          settings: { ...plan.settings, ...entry.settings },
        };
      },
    };
  });
  return [...own, ...BUILT_IN_SERVERS.filter(({ name }) => !Object.hasOwn(languageServers, name))];
}

export function missingServerAdvice({ name, install }: ServerDefinition): string {
  return typeof install === 'string' ? install : `To install it, run: freshet setup ${name}`;
}

function lateFailure({ definition: { name }, tree, isLoading }: Session, { ms }: Countdown): ServerFailure {
  return isLoading
    ? new ServerFailure(
        `The ${name} server is still loading ${tree.path}. The load goes on, so call again later.`,
        'loading',
      )
    : new ServerFailure(`The ${name} server gave no answer within the ${ms / 1000} s of a call.`, 'timeout');
}

export class LanguageServers {
  private sessions: { session: Session; setUp: string }[] = [];

  constructor(private readonly host: ServersHost) {}

  get definitions(): ServerDefinition[] {
    return definitionsOf(this.host.settings());
  }

  /** The text is needed only for a script that is not on disk. */
  definitionFor(path: string, text?: string): ServerDefinition | undefined {
    const extension = sourceExtensionOf(path, text);
    return this.definitions.find(({ extensions }) => extensions.includes(extension));
  }

  status(): Promise<SessionStatus[]> {
    this.prune();
    return Promise.all(this.sessions.map(({ session }) => session.status()));
  }

  /** The compilers that judge a root, where a language has a choice of them. */
  async compilersOf(tree: LiveTree): Promise<string[]> {
    const names: string[] = [];
    for (const definition of this.definitions) {
      const program = definition.compilers && findProgram(definition.program());
      const project = program && (await projectOf(definition, tree, program, this.host));
      if (!project || project.sourceFiles.length === 0) continue;
      const projectFiles = project.projectFiles.filter((path) => !this.host.exclusions().hidesFile(path));
      names.push(...((await definition.compilers?.({ ...project, projectFiles })) ?? []));
    }
    return names;
  }

  /** The same for all files of one server. */
  async keyOf(path: string): Promise<string> {
    return `${this.definitionFor(path)?.name ?? extensionOf(path)} ${(await this.host.treeHolding(path))?.path}`;
  }

  async holds(path: string): Promise<boolean> {
    return (await this.host.treeHolding(path)) !== undefined;
  }

  /** Whether some server takes a file of this kind as a source, or as data that its sources bring in. */
  mayRead(path: string): boolean {
    return this.definitions.some((definition) => isSourceOf(definition, path));
  }

  /** Whether a file is outside the roots, or is installed in one. A root may itself be an installed package. */
  async isLibrary({ path, language }: SourceFile): Promise<boolean> {
    const tree = await this.host.treeHolding(path);
    return !tree || Boolean(language?.symbols.isLibrary?.(path.slice(tree.path.length)));
  }

  /** Whether there is a server for the file that may run. */
  canServe(path: string): Promise<boolean> {
    return this.sessionFor(path).then(
      () => true,
      () => false,
    );
  }

  /** Asks the server of the file at `path`. What keeps it from whole answers goes among the call's gaps. */
  async ask<T>(code: CodeCall, path: string, question: (server: LoadedServer) => Promise<T>): Promise<T> {
    const session = await this.sessionFor(path);
    code.report(`Waiting for the ${session.definition.name} server to load ${session.tree.path}`);
    const doubt = (paths: string[]): void => {
      code.gaps.add({
        code: 'changing',
        places: paths.map((one) => (code.hides(one) ? 'a hidden file' : code.display(one))),
        message: (files) =>
          `${files} kept changing while the ${session.definition.name} server answered, so places there may be off.`,
      });
    };
    const answer = session.use(code.signal, doubt, async (server) => {
      code.report(`Asking the ${session.definition.name} server`);
      const { problems } = session;
      for (const problem of problems.slice(0, NAMED_PROBLEMS)) code.gaps.add(problem);
      if (problems.length > NAMED_PROBLEMS)
        code.gaps.add({
          code: 'project-error',
          message: `status lists ${problems.length - NAMED_PROBLEMS} more such problems.`,
        });
      const drafted = (code.drafted?.() ?? []).filter(
        (file) => this.definitionFor(file.path, file.text)?.name === session.definition.name,
      );
      return server.withOverlay(drafted, () => question(server));
    });
    return abortable(answer, code.time.signal).catch((error) => {
      throw code.time.hasFired && error === code.time.signal.reason ? lateFailure(session, code.time) : error;
    });
  }

  /** The sources that git ignores and that are compiled all the same, for the server of this file. None if it cannot tell. */
  async ignoredSources(code: CodeCall, like: string): Promise<string[]> {
    try {
      const { generated } = await this.sessionFor(like);
      const compiled = await this.ask({ ...code, drafted: undefined }, like, async ({ plan }) =>
        plan.compiles ? (await generated.sources()).filter(plan.compiles) : [],
      );
      return compiled.filter((path) => !code.hides(path));
    } catch (error) {
      // Whoever goes on to ask it reports that.
      if (error instanceof ServerFailure) return [];
      throw error;
    }
  }

  /** Has a server start on its load, while the caller does something else. */
  warmUp(path: string): void {
    this.sessionFor(path)
      .then((session) => session.warmUp())
      .catch(() => {});
  }

  /** Ends the servers whose root has gone, or whose trust or settings have changed. */
  prune(): void {
    this.sessions = this.sessions.filter(({ session, setUp }) => {
      const { tree, definition } = session;
      const isWanted = !tree.isClosed && setUp === this.setUpOf(definition, tree);
      if (!isWanted) session.close();
      return isWanted;
    });
  }

  close(): void {
    for (const { session } of this.sessions.splice(0)) session.close();
  }

  private setUpOf({ name }: ServerDefinition, tree: LiveTree): string {
    return JSON.stringify([this.host.settings().languageServers[name], this.host.isTrusted(tree.path)]);
  }

  private async sessionFor(path: string): Promise<Session> {
    const definition = this.definitionFor(path);
    if (!definition)
      throw new ServerAbsent(
        `No language server is set up for .${extensionOf(path)} files; languageServers in the settings adds one.`,
        'unsupported-language',
      );
    const tree = await this.host.treeHolding(path);
    if (!tree) throw new ServerAbsent(`${path} is outside the roots.`, 'no-project');
    this.prune();
    const { name } = definition;
    const running = this.sessions.find(({ session }) => session.tree === tree && session.definition.name === name);
    if (running) return running.session;
    if (definition.needsTrust && !this.host.isTrusted(tree.path)) {
      throw new ServerAbsent(
        `The ${name} server can run a project's code, and this root is not trusted. To allow it, run: freshet trust ${tree.path}`,
      );
    }
    const program = findProgram(definition.program());
    if (!program)
      throw new ServerAbsent(
        `The ${name} server, ${definition.program()}, is not installed. ${missingServerAdvice(definition)}`,
      );
    const { solution } = this.host;
    const host = { ...this.host, solution: solution && isWithin(tree.path, solution) ? solution : undefined };
    const session = new Session(definition, tree, program, host);
    this.sessions.push({ session, setUp: this.setUpOf(definition, tree) });
    return session;
  }
}
