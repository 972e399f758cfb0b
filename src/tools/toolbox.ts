import { setMaxListeners } from 'node:events';
import { abortable } from '../base/async.ts';
import { messageOf, UserError } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { REPLY_LIMIT, type ReplyLimits, shortened } from '../base/reply-size.ts';
import { didYouMean, listSome } from '../base/text.ts';
import { type Config, describeProblem } from '../config/model.ts';
import type { Write } from '../edit/journal/write-log.ts';
import { withWholeEdits } from '../edit/whole-edits.ts';
import { RequestScope } from '../workspace/request-scope.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { BUILT_IN_TOOLS } from './built-in.ts';
import { Caller } from './caller.ts';
import { configuredTool, DOCUMENT_TOOLS, offersDocumentTools } from './config-tools.ts';
import { withinLimit } from './cut-reply.ts';
import { newDraft } from './edit/edit-tool.ts';
import { isMachineWide, MachineThread } from './machine-thread.ts';
import { NOTICE_ROOM, withGap, withNotices } from './notices.ts';
import { noteRows } from './shown-rows.ts';
import type { Reply, Tool, ToolGroup } from './tool.ts';

const PROGRESS_MS = 250;
/** What accepted calls get at shutdown. */
export const GRACE_MS = 5000;

export interface ToolboxOptions {
  groups?: ToolGroup[];
  readOnly?: boolean;
}

export interface CallOptions extends Partial<ReplyLimits> {
  signal?: AbortSignal;
  /** Called every so often while the call lasts. */
  progress?(message: string): void;
  caller?: Caller;
  /** The rules of `exclude` that are in force on the calling thread, which may have kept an earlier config. */
  mustHide?: string[];
}

/** Runs tools for any caller. Errors, cancellation, progress and shutdown are handled here, for all of them. */
export class Toolbox {
  private readonly running = new Map<Promise<Reply>, AbortController>();
  private readonly machine: MachineThread;
  /** For calls that name none. */
  private readonly ownCaller = new Caller();
  private closing = false;

  constructor(
    readonly workspace: Workspace,
    private readonly options: ToolboxOptions = {},
  ) {
    this.machine = new MachineThread(workspace);
    workspace.onOutOfWatches = () => this.machine.stop('a root needs its watches');
  }

  async list(): Promise<Tool[]> {
    return this.offered(await this.workspace.config.current());
  }

  /** Never rejects: a failure is a reply too. */
  call(name: string, args: unknown, options: CallOptions = {}): Promise<Reply> {
    const controller = new AbortController();
    // Each piece of work that is under way listens.
    setMaxListeners(0, controller.signal);
    const cancel = (): void => controller.abort(new UserError('The call was cancelled.'));
    if (options.signal?.aborted) cancel();
    options.signal?.addEventListener('abort', cancel);
    const { caller = this.ownCaller } = options;
    const reply = this.run(name, args, options, controller)
      .then((answer) => {
        if (options.signal?.aborted) return answer;
        noteRows({ workspace: this.workspace, caller }, answer);
        return withNotices(answer, caller);
      })
      .finally(() => {
        options.signal?.removeEventListener('abort', cancel);
        this.running.delete(reply);
      });
    this.running.set(reply, controller);
    return reply;
  }

  /** Refuses new calls, gives accepted ones a few seconds, and closes the workspace. */
  async close(): Promise<void> {
    this.closing = true;
    const timer = setTimeout(() => {
      for (const controller of this.running.values()) controller.abort(new UserError('The server shut down.'));
    }, GRACE_MS);
    await Promise.all(this.running.keys());
    clearTimeout(timer);
    this.machine.stop();
    this.ownCaller.disconnect();
    this.workspace.close();
  }

  private withheldBy({ group, annotations }: Tool, { editsOffBy }: Config): string | undefined {
    const { groups, readOnly } = this.options;
    if (groups && group !== 'workspace' && !groups.includes(group)) return '--tools';
    if (editsOffBy && group === 'edit' && !annotations.readOnlyHint) return editsOffBy;
    return readOnly && !annotations.readOnlyHint ? '--read-only' : undefined;
  }

  private offered(config: Config): Tool[] {
    const builtIn = BUILT_IN_TOOLS.filter((tool) => !DOCUMENT_TOOLS.includes(tool) || offersDocumentTools(config));
    return [...builtIn, ...[...config.tools.values()].map(configuredTool)].filter(
      (tool) => !this.withheldBy(tool, config),
    );
  }

  private find(name: string, config: Config): Tool {
    const configured = config.tools.get(name);
    const tool = configured ? configuredTool(configured) : BUILT_IN_TOOLS.find((known) => known.name === name);
    const flag = tool && this.withheldBy(tool, config);
    const reason = flag ? `it is turned off by ${flag}` : config.withheld.get(name);
    if (reason) throw new UserError(`The tool "${name}" is not offered: ${reason}`);
    if (tool && (!DOCUMENT_TOOLS.includes(tool) || offersDocumentTools(config))) return tool;
    const problem = config.problems.find(({ entry }) => entry?.kind === 'tool' && entry.id === name);
    if (problem) throw new UserError(`The tool "${name}" could not be loaded. ${describeProblem(problem)}`);
    const names = [...this.offered(config).map((known) => known.name), ...config.withheld.keys()];
    const error = config.problems.find(({ severity }) => severity === 'error');
    const hint =
      didYouMean(name, names) ||
      (error ? ` The config has an error: ${describeProblem(error)}` : ` The tools are: ${listSome(names, 40)}.`);
    throw new UserError(`There is no tool "${name}".${hint}`);
  }

  private whenQuiet(request: RequestScope, caller: Caller, config: Config): Promise<() => Write[]> {
    const { workspace } = this;
    return workspace.recovery.whenQuiet({
      client: caller,
      signal: request.signal,
      mayWrite: () => this.offered(config).some(({ group }) => group === 'edit'),
      newDraft: () => newDraft({ request, caller }),
      describe: (path) => (request.exclusions.hides([path])[0] ? 'a hidden file' : workspace.display(path)),
    });
  }

  private async run(name: string, args: unknown, options: CallOptions, controller: AbortController): Promise<Reply> {
    const { workspace } = this;
    const { signal } = controller;
    const { progress, replyLimit = REPLY_LIMIT, sendsData, caller = this.ownCaller } = options;
    const limits = { replyLimit: replyLimit - NOTICE_ROOM * (sendsData ? 2 : 1), sendsData };
    let request: RequestScope | undefined;
    const ticker = progress && setInterval(() => progress(request?.activity() ?? 'Loading the config'), PROGRESS_MS);
    const started = performance.now();
    try {
      if (this.closing) throw new UserError('The server is shutting down, and takes no more calls.');
      const config = await abortable(workspace.config.settledFor('tools', name), signal);
      if (options.mustHide?.some((rule) => !config.exclusions.tests.has(rule)))
        throw new UserError(
          'The saved config lacks rules of exclude that are in force. Mend it (see status), or restart.',
        );
      request = new RequestScope(workspace, signal, config.exclusions);
      const whenQuiet = this.whenQuiet.bind(this, request, caller, config);
      const tool = this.find(name, config);
      if (tool.group === 'search' && workspace.isStarted && workspace.allowsSystem && isMachineWide(args)) {
        clearInterval(ticker);
        return await this.machine.call(
          name,
          args,
          { ...options, mustHide: [...config.exclusions.tests.keys()] },
          signal,
        );
      }
      const askMachine = this.machine.isRunning
        ? (): Promise<Reply> => this.machine.call(name, args, {}, signal)
        : undefined;
      const call = { workspace, config, request, ...limits, caller, askMachine, whenQuiet };
      const answer = async (): Promise<Reply> => withinLimit(await tool.call(args, call), limits);
      if (workspace.options.keepsMachine || tool.group === 'edit') return await answer();
      // A config's command must not run twice.
      if (!BUILT_IN_TOOLS.includes(tool)) return await whenQuiet().then(answer);
      const { result, gap } = await withWholeEdits(workspace, signal, answer, whenQuiet);
      return gap ? withGap(result, gap) : result;
    } catch (error) {
      const isExpected = error instanceof UserError;
      if (!isExpected) log.error(`${name} failed: ${error instanceof Error ? error.stack : error}`);
      const text = shortened(isExpected ? error.message : `Internal error: ${messageOf(error)}`, REPLY_LIMIT / 2);
      return withinLimit({ text, data: { error: text }, isError: true }, limits);
    } finally {
      clearInterval(ticker);
      request?.release();
      // Its questions to a language server may still be waiting for their turn.
      if (request?.time.hasFired) controller.abort(new UserError('The call has ended.'));
      log.debug(`${name} took ${(performance.now() - started).toFixed(1)} ms`);
    }
  }
}
