/** One load of the config: from files to a `Config`. It runs no command, and never waits for the network. */
import { join, resolve } from 'node:path';
import { parse as parseEnv } from 'dotenv';
import { messageOf } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { Exclusions } from '../../policy/exclusions.ts';
import type { ConfigInputs } from '../inputs.ts';
import { type Config, type ConfigHost, type ConfigTool, trustRemedy } from '../model.ts';
import type { RemoteFiles } from '../remote-files.ts';
import { isFalse, Variables } from '../variables.ts';
import { buildDocuments } from './documents.ts';
import { type Entries, Importer, joined, noEntries } from './imports.ts';
import type { ConfigFile, Place } from './place.ts';
import { Reader } from './reader.ts';
import { buildPrompts, buildTools } from './tools-and-prompts.ts';
import { excludeTests, projectRoots } from './workspace-sections.ts';

const MAX_ENV_VALUE = 2 ** 20;

export interface LoadRequest {
  /** The config as it would be with no files. */
  empty: Config;
  /** The files that may hold it, in order. */
  candidates: string[];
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

/** A `.env` can make a command run any code, so the launch folder's is read only if that folder is trusted. */
async function environmentOf(reader: Reader, { envFile, trusts }: LoadRequest): Promise<NodeJS.ProcessEnv> {
  const { root } = reader.reach;
  const launch = process.cwd();
  const { DOTENV_PATH } = process.env;
  const named = envFile && resolve(root, envFile);
  const nearby = DOTENV_PATH
    ? resolve(DOTENV_PATH)
    : (isWithin(root, launch) || trusts(launch)) && join(launch, '.env');
  const values: Record<string, string> = {};
  for (const path of new Set([join(root, '.env'), nearby, named])) {
    if (!path) continue;
    const report = (message: string): void =>
      void reader.problems.push({ severity: 'error', file: path, line: 1, column: 1, message });
    // Python users often name a folder `.env`, so only the file that was asked for must be readable.
    const text = await reader
      .text(path)
      .catch((error) => (path === named ? report(messageOf(error)) : undefined) ?? '');
    if (text === undefined && path === named) report('The env file does not exist.');
    for (const [name, value] of Object.entries(parseEnv(text ?? ''))) {
      const isVerbatim = text?.includes(`'${value}'`);
      const earlier = (reference: string, other: string): string => process.env[other] ?? values[other] ?? reference;
      values[name] = isVerbatim ? value : value.replace(/\$\{(\w+)\}/g, earlier).slice(0, MAX_ENV_VALUE);
    }
  }
  const { FRESHET_TOKEN, ...inherited } = process.env;
  return { ...values, ...inherited };
}

function whyWithheld(tool: ConfigTool, { trusted, root }: Config, variables: Variables): string | undefined {
  if (!trusted) return trustRemedy(root);
  const switches = ['MCP_CUSTOM_TOOLS_ENABLE', ...(tool.type === 'run' ? ['MCP_TOOL_COMMAND_EXECUTION'] : [])];
  const off = switches.find((name) => isFalse(variables.setting(name)));
  return off && `${off} is off`;
}

export async function load(request: LoadRequest): Promise<Loaded> {
  const { empty, earlier } = request;
  const reader = new Reader(empty, request.inputs, request.host, request.earlierFiles, request.isFrozen);
  const rootFiles: Place[] = [];
  for (const path of request.candidates) {
    const file = await reader.config(path);
    if (file && file !== 'broken') rootFiles.push(file);
  }

  const declared = new Map<string, string>();
  const paths = {
    ROOT_PATH: empty.root,
    CONFIG_PATH: rootFiles[0]?.file.path ?? '',
    ENV_PATH: resolve(empty.root, request.envFile ?? '.env'),
  };
  const variables = new Variables({
    declared,
    paths,
    environment: empty.trusted ? await environmentOf(reader, request) : undefined,
  });
  const hidingTests = await excludeTests(rootFiles, earlier.exclusions.tests);
  const importer = new Importer(reader, request.remote, variables, declared, new Exclusions(hidingTests, [empty.root]));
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
  const entries = joined(parts);

  const tools = await buildTools(entries.tools, earlier.tools, request.builtInTools, variables);
  const withheld = new Map<string, string>();
  for (const [id, tool] of tools) {
    const reason = whyWithheld(tool, empty, variables);
    if (reason) withheld.set(id, reason);
    if (reason) tools.delete(id);
  }
  const projects = await projectRoots(rootFiles, reader, variables);
  const bases = [...new Set([empty.root, ...projects.map(({ path }) => path)])];
  const config: Config = {
    ...empty,
    files: [...importer.loaded],
    variables,
    tools,
    withheld,
    prompts: await buildPrompts(entries.prompts, earlier.prompts, { reader, importer, variables }),
    documents: await buildDocuments(entries.documents, earlier.documents, rootFiles),
    projects,
    exclusions: new Exclusions(hidingTests, bases),
    problems: [...empty.problems, ...reader.problems],
  };
  return { config, files: reader.goodFiles, sawCutFile: reader.sawCutFile };
}
