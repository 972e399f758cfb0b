import { dirname, resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { LOG_LEVELS, type LogLevel, openLog } from '../base/log.ts';
import { typedPath } from '../policy/roots.ts';
import { loadSettings, settingsPath } from '../policy/settings.ts';
import { BUILT_IN_TOOLS } from '../tools/built-in.ts';
import { TOOL_GROUPS, type ToolGroup } from '../tools/tool.ts';
import { Toolbox } from '../tools/toolbox.ts';
import { WATCH_STRATEGIES, type WatchStrategy } from '../watch/coverage.ts';
import { Workspace } from '../workspace/workspace.ts';

/** The flags that every command takes. */
export interface Flags {
  root?: string[];
  configFile?: string;
  env?: string;
  workDir?: string;
  loadSolution?: string;
  buildConfiguration?: string;
  tools?: ToolGroup[];
  readOnly?: boolean;
  gitCommits?: boolean;
  allowConfigEdits?: boolean;
  system: boolean;
  watch: WatchStrategy;
  json?: boolean;
  logLevel?: LogLevel;
  logFile?: string;
}

function toolGroups(list: string): ToolGroup[] {
  return list.split(',').map((name) => {
    const group = TOOL_GROUPS.find((known) => known === name.trim().toLowerCase());
    if (!group) throw new InvalidArgumentError(`The groups are ${TOOL_GROUPS.join(', ')}.`);
    return group;
  });
}

/** grep has its own meanings for the short forms. */
export function addFlags(program: Command, hasShortForms = true): Command {
  const short = (letter: string): string => (hasShortForms ? `-${letter}, ` : '');
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  return program
    .option(
      '--root <dir>',
      'a folder to serve; repeat it for more (default: that of -c, or the working directory)',
      collect,
    )
    .option(`${short('c')}--config-file <path>`, 'a config file, or the folder that holds context.yaml')
    .option(`${short('e')}--env <file>`, "an env file, from the config's folder")
    .option(`${short('w')}--work-dir <dir>`, 'where generate writes (default: .context beside the config)')
    .option('--load-solution <file>', 'load only this .sln, .slnx or .csproj, and at once')
    .option('--build-configuration <name>', 'for C#, such as Release')
    .option('--tools <groups>', `offer only some of ${TOOL_GROUPS.join(',')}`, toolGroups)
    .option('--read-only', 'offer no tool that edits or runs commands')
    .option('--git-commits', 'also record each edit on a branch freshet/<time>')
    .option('--allow-config-edits', "let edits change the files that define this server's tools")
    .option('--no-system', 'refuse to search the whole machine')
    .addOption(new Option('--watch <strategy>', 'how changes are noticed').choices(WATCH_STRATEGIES).default('auto'))
    .option('--json', 'print the typed data; as a server, add it to each reply')
    .addOption(new Option('--log-level <level>', 'default: warn, or info with a log file').choices(LOG_LEVELS))
    .option('--log-file <path>', 'log to this file, which rotates');
}

/** A command's own flags, and the shared ones from before and after its name. */
export function flagsOf<Own extends Flags>(command: Command): Own {
  const before = command.parent?.opts<Flags>() ?? {};
  const after = Object.entries(command.opts()).filter(
    ([name]) => command.getOptionValueSource(name) !== 'default' || !(name in before),
  );
  const roots = [...(command.parent?.opts().root ?? []), ...(command.opts().root ?? [])];
  return { ...before, ...Object.fromEntries(after), root: roots.length > 0 ? roots : undefined } as Own;
}

/** Puts the flags and the user's settings together. Nothing is crawled yet. */
export async function openToolbox(flags: Flags, purpose: 'server' | 'call' | 'config'): Promise<Toolbox> {
  const { logging } = loadSettings();
  const file = flags.logFile
    ? resolve(flags.logFile)
    : logging.file && typedPath(logging.file, dirname(settingsPath()));
  await openLog({ ...logging, level: flags.logLevel ?? logging.level, file });
  // A command that answers once has no use for watches.
  const watch = purpose === 'server' ? flags.watch : 'poll';
  const workspace = new Workspace({
    roots: flags.root,
    configFile: flags.configFile,
    envFile: flags.env,
    solution: flags.loadSolution,
    configuration: flags.buildConfiguration,
    builtInTools: BUILT_IN_TOOLS.map(({ name }) => name),
    logsProblems: purpose !== 'config',
    system: flags.system,
    readOnly: flags.readOnly,
    gitCommits: flags.gitCommits,
    allowConfigEdits: flags.allowConfigEdits,
    watch,
  });
  return new Toolbox(workspace, { groups: flags.tools, readOnly: flags.readOnly });
}

/** Fires on the signals that ask a process to end. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.once(name, () => controller.abort());
  return controller.signal;
}
