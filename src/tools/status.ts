import { shortened } from '../base/reply-size.ts';
import { listSome, localTime, plural } from '../base/text.ts';
import type { SessionStatus } from '../code/servers/session.ts';
import type { LiveConfig } from '../config/live-config.ts';
import { type Config, type ConfigProblem, describeProblem } from '../config/model.ts';
import { recentNotices } from '../edit/journal/notices.ts';
import { NameIndex } from '../search/names/name-index.ts';
import type { TextIndexStatus } from '../search/text/text-index.ts';
import type { LiveTree, Problem, WatchStatus } from '../watch/live-tree.ts';
import { NO_ROOTS } from '../workspace/workspace.ts';
import { defineTool } from './tool.ts';

const MAX_PROBLEMS = 30;
const MAX_NOTICES = 5;

interface IndexStatus {
  path: string;
  entries: number;
  bytes: number;
  ready: boolean;
  /** Once its text has been searched. */
  text?: TextIndexStatus;
  watch: WatchStatus;
  problems: Problem[];
}

function megabytes(bytes: number): string {
  return `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

function describeIndex({ entries, bytes, ready, text, watch, problems }: IndexStatus): string[] {
  const folders = `${plural(watch.watched_folders, 'folder')} watched, ${watch.polled_folders} polled`;
  return [
    `  index: ${plural(entries, 'entry', 'entries')}${ready ? '' : ' so far'}, ${megabytes(bytes)}`,
    ...(text
      ? [`  text index: ${plural(text.files, 'file')}${text.building ? ' so far' : ''}, ${megabytes(text.bytes)}`]
      : []),
    `  watch: ${watch.strategy} (${folders}; ${plural(watch.rescans, 'rescan')}, ${plural(watch.restarts, 'restart')}): ${watch.guarantee}`,
    ...watch.polling_because.map((reason) => `  polling because: ${reason}`),
    ...(problems.length > 0
      ? [`  not searched: ${listSome(problems.map(({ path, reason }) => `${path} (${reason})`))}`]
      : []),
  ];
}

function describeServer({ name, root, state, reload_pending, reloads, restarts, problems }: SessionStatus): string[] {
  const counts = `${plural(reloads, 'reload')}${reload_pending ? ', and one pending' : ''}, ${plural(restarts, 'restart')}`;
  return [
    `${name} server for ${root}: ${state}; ${counts}`,
    ...problems.slice(0, MAX_PROBLEMS).map((problem) => `  ${shortened(problem, 600)}`),
  ];
}

interface ConfigStatus {
  files: string[];
  tools: number;
  prompts: number;
  documents: number;
  /** For each tool that is not offered, why. */
  withheld: Record<string, string>;
  hot_reload: boolean;
  reloads: number;
  problems: ConfigProblem[];
}

function configStatus(
  { files, tools, prompts, documents, withheld, problems }: Config,
  live: LiveConfig,
): ConfigStatus {
  const counts = { tools: tools.size, prompts: prompts.size, documents: documents.size };
  return {
    files,
    ...counts,
    withheld: Object.fromEntries(withheld),
    hot_reload: live.reloadsOn,
    reloads: live.reloads,
    problems,
  };
}

function describeConfig({
  files,
  tools,
  prompts,
  documents,
  withheld,
  hot_reload,
  reloads,
  problems,
}: ConfigStatus): string[] {
  if (files.length + problems.length === 0) return ['config: none'];
  const counts = [plural(tools, 'tool'), plural(prompts, 'prompt'), plural(documents, 'document')].join(', ');
  const idsWith = (reason: string): string[] => Object.keys(withheld).filter((id) => withheld[id] === reason);
  return [
    `config ${listSome(files, 3)}: ${counts}; ${hot_reload ? plural(reloads, 'reload') : 'reloading is off'}`,
    ...[...new Set(Object.values(withheld))].map((reason) => `  not offered: ${listSome(idsWith(reason))}: ${reason}`),
    ...problems.slice(0, MAX_PROBLEMS).map((problem) => `  ${shortened(describeProblem(problem), 600)}`),
    ...(problems.length > MAX_PROBLEMS
      ? [`  and ${problems.length - MAX_PROBLEMS} more; "freshet check" lists them all`]
      : []),
  ];
}

export const status = defineTool(
  {
    name: 'status',
    group: 'workspace',
    description:
      'The roots, how each is watched and what that guarantees, index sizes, language servers, and problems of the config.',
    input: {},
  },
  async (_args, { workspace, config, request, askMachine }) => {
    const statusOf = async (tree: LiveTree, isRoot: boolean): Promise<IndexStatus> => {
      // The others are reported as they stand: checking a whole disk takes long.
      if (isRoot) await request.barrier(tree);
      const { table, path, ready, problems, watchStatus: watch } = tree;
      const text = workspace.textIndexes.get(tree)?.status;
      return {
        path,
        entries: table.liveCount,
        bytes: table.bytes + NameIndex.of(table).bytes,
        ready,
        text,
        watch,
        problems,
      };
    };
    const further = (): Promise<IndexStatus>[] => workspace.furtherTrees.map((tree) => statusOf(tree, false));
    if (workspace.options.keepsMachine) return { text: '', data: { indexes: await Promise.all(further()) } };
    const roots = workspace.roots.map((root) => ({ path: root.path, trusted: workspace.isTrusted(root.path) }));
    const indexes = await Promise.all([
      ...workspace.roots.map(({ tree }) => statusOf(tree, true)),
      ...further(),
      ...(((await askMachine?.())?.data as { indexes?: IndexStatus[] })?.indexes ?? []),
    ]);
    for (const { tree } of workspace.roots) await workspace.code.history.record(tree);
    const compilers: { root: string; compiler: string }[] = [];
    for (const { path, tree } of workspace.roots)
      for (const compiler of await workspace.code.servers.compilersOf(tree)) compilers.push({ root: path, compiler });
    const { changes } = workspace;
    const data = {
      roots,
      indexes,
      compilers,
      language_servers: await workspace.code.servers.status(),
      config: configStatus(config, workspace.config),
      operations: workspace.editor.operations,
      last_operation: workspace.editor.last,
      notices: [
        ...recentNotices(workspace.editor.host.rootPaths())
          .slice(-MAX_NOTICES)
          .map(({ name, text }) => `${localTime(Number.parseInt(name, 10))} ${text}`),
        ...workspace.recovery.leftAlone,
      ],
      changes: changes.end,
      cursor: changes.formatCursor(changes.end),
    };
    const lines = indexes.flatMap((index, at) => [
      at < roots.length
        ? `root ${index.path} (${roots[at].trusted ? 'trusted' : 'not trusted'})`
        : `also ${index.path}`,
      ...describeIndex(index),
      ...compilers.filter(({ root }) => root === roots[at]?.path).map(({ compiler }) => `  compiler: ${compiler}`),
    ]);
    if (roots.length === 0) lines.unshift(NO_ROOTS);
    lines.push(...data.language_servers.flatMap(describeServer));
    lines.push(...describeConfig(data.config));
    const last = data.last_operation;
    lines.push(
      `operations: ${data.operations}${last ? `; the last, ${last.id}, announced ${plural(last.expected, 'file')}, and ${last.actual} were found so` : ''}`,
    );
    lines.push(...data.notices.map((notice) => `  ${notice}`));
    lines.push(`changes: ${data.changes} logged; cursor ${data.cursor}`);
    return { text: lines.join('\n'), data };
  },
);
