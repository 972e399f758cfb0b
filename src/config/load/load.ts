/** One load of the config: from files to a `Config`. It runs no command, and never waits for the network. */
import { resolve } from 'node:path';
import { homeIn } from '../home.ts';
import type { ConfigInputs } from '../inputs.ts';
import { type Config, type ConfigHost, type ConfigTool, trustRemedy } from '../model.ts';
import type { RemoteFiles } from '../remote-files.ts';
import { switchOffBy, Variables } from '../variables.ts';
import type { ConfigFile } from './config-node.ts';
import { buildDocuments } from './documents.ts';
import { addImported, exclusionsOf, type RootConfig, readRootConfig } from './exclude.ts';
import { type Entries, Importer, joined, noEntries, withoutHidden } from './imports.ts';
import { projectRoots } from './projects.ts';
import { Reader } from './reader.ts';
import { buildPrompts, buildTools } from './tools-and-prompts.ts';

export interface LoadRequest {
  /** The config as it would be with no files. */
  empty: Config;
  /** The files that may hold it, in order. */
  candidates: string[];
  /** The workspace's roots. The `exclude` of each one's own config holds in it. */
  roots: string[];
  /** Undefined where the config must not see it. */
  environment: NodeJS.ProcessEnv | undefined;
  /** The `--env` file, as typed. */
  envFile: string | undefined;
  /** Whether a folder is trusted. */
  trusts(folder: string): boolean;
  builtInTools: readonly string[];
  /** Where bad items and files find their last good version. */
  earlier: Config;
  earlierFiles: ReadonlyMap<string, ConfigFile>;
  /** Reloading is off. */
  isFrozen: boolean;
  inputs: ConfigInputs;
  host: ConfigHost;
  remote: RemoteFiles;
}

export interface Loaded {
  config: Config;
  files: ReadonlyMap<string, ConfigFile>;
  sawCutFile: boolean;
}

/** Of a further root's config, only `exclude` is used, and only its faults are reported. */
async function readFurtherRoot(root: string, request: LoadRequest, main: Reader): Promise<RootConfig> {
  const { trusts, inputs, host, earlierFiles, isFrozen } = request;
  const reader = new Reader({ root, trusted: trusts(root) }, inputs, host, earlierFiles, isFrozen);
  const { candidates } = homeIn(root);
  await inputs.addLinks(candidates);
  const config = await readRootConfig(reader, candidates, root);
  for (const [path, file] of reader.goodFiles) main.goodFiles.set(path, file);
  main.problems.push(...config.faults);
  return config;
}

function whyWithheld(tool: ConfigTool, { trusted, root }: Config, variables: Variables): string | undefined {
  if (!trusted) return trustRemedy(root);
  const switches = ['MCP_CUSTOM_TOOLS_ENABLE', ...(tool.type === 'run' ? ['MCP_TOOL_COMMAND_EXECUTION'] : [])];
  const [offBy] = switches.flatMap((name) => switchOffBy(name, (one) => variables.setting(one)) ?? []);
  return offBy && `it is turned off by ${offBy}`;
}

export async function load(request: LoadRequest): Promise<Loaded> {
  const { empty, earlier } = request;
  const reader = new Reader(empty, request.inputs, request.host, request.earlierFiles, request.isFrozen);
  const own = await readRootConfig(reader, request.candidates);
  const rootFiles = own.files;

  const declared = new Map<string, string>();
  const paths = {
    ROOT_PATH: empty.root,
    CONFIG_PATH: rootFiles[0]?.file.path ?? '',
    ENV_PATH: resolve(empty.root, request.envFile ?? '.env'),
  };
  const variables = new Variables({ declared, paths, environment: request.environment });
  const ownExclusions = exclusionsOf([own], [empty.root], earlier.exclusions);
  const importer = new Importer(reader, request.remote, variables, declared, ownExclusions);
  const parts: Entries[] = [];
  for (const file of rootFiles) {
    const entries = (await file.attempt('config', () => importer.entriesOf(file))) ?? noEntries();
    if (entries.documents.length > 0 && parts.some((part) => part.documents.length > 0)) {
      file
        .at('documents')
        .report('Only the first config file with documents supplies them; these are left out.', 'warning');
      entries.documents = [];
    }
    parts.push(entries);
  }
  await addImported(own, reader, importer.imported);
  const entries = withoutHidden(joined(parts), exclusionsOf([own], [empty.root], earlier.exclusions));

  const tools = await buildTools(entries.tools, earlier.tools, request.builtInTools, variables);
  const withheld = new Map<string, string>();
  for (const [id, tool] of tools) {
    const reason = whyWithheld(tool, empty, variables);
    if (reason) withheld.set(id, reason);
    if (reason) tools.delete(id);
  }
  const projects = await projectRoots(rootFiles, reader, variables);
  const bases = [...new Set([empty.root, ...request.roots, ...projects.map(({ path }) => path)])];
  const configs = [own];
  for (const root of bases.slice(1)) configs.push(await readFurtherRoot(root, request, reader));
  const exclusions = exclusionsOf(configs, bases, earlier.exclusions);
  const config: Config = {
    ...empty,
    files: [...importer.loaded],
    variables,
    tools,
    withheld,
    prompts: await buildPrompts(entries.prompts, earlier.prompts, { reader, importer, variables, exclusions }),
    documents: await buildDocuments(entries.documents, earlier.documents, rootFiles),
    projects,
    exclusions,
    problems: [...empty.problems, ...reader.problems],
  };
  return { config, files: reader.goodFiles, sawCutFile: reader.sawCutFile };
}
