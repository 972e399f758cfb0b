import type { Exclusions } from '../policy/exclusions.ts';
import type { Root } from '../policy/roots.ts';
import type { Modifier } from './documents/modifiers.ts';
import type { DocumentDefinition, HttpTool, PromptDefinition, RunTool, Source } from './schema.ts';
import type { Variables } from './variables.ts';

export interface ConfigProblem {
  /** An error has cost something; a warning only may have. */
  severity: 'error' | 'warning';
  file: string;
  line: number;
  column: number;
  message: string;
  /** The tool or prompt in whose entry it lies. */
  entry?: { kind: 'tool' | 'prompt'; id: string };
}

export function describeProblem({ file, line, column, severity, message }: ConfigProblem): string {
  return `${file}:${line}:${column}: ${severity}: ${message}`;
}

/** Items are plain data, so that two versions can be compared. `folder` is that of the file that defines one. */
export type ConfigTool = (RunTool | HttpTool) & { folder: string };

export interface Prompt extends Omit<PromptDefinition, 'messages'> {
  messages: { role: 'user' | 'assistant'; content: string }[];
  /** It came from a URL, so it is kept from the environment's variables. */
  isRemote: boolean;
}

export interface Document extends Omit<DocumentDefinition, 'sources' | 'modifiers'> {
  folder: string;
  /** Each with the document's modifiers, then its own. */
  sources: { source: Source; modifiers: Modifier[] }[];
  /** What it asks for that is left out. */
  omissions: string[];
  /** Why it cannot be rendered safely at all. */
  failure?: string;
}

export interface Items {
  tools: Map<string, ConfigTool>;
  prompts: Map<string, Prompt>;
  /** By `outputPath`, as written. */
  documents: Map<string, Document>;
}

export type ItemKind = keyof Items;
export const ITEM_KINDS: readonly ItemKind[] = ['tools', 'prompts', 'documents'];

/** One version of the config. It never changes, so a call that holds it finishes on it. */
export interface Config extends Items {
  root: string;
  trusted: boolean;
  /** The config files that were read. */
  files: string[];
  variables: Variables;
  exclusions: Exclusions;
  projects: Root[];
  /** The switch that turns off the tools that write files, if one does. */
  editsOffBy?: string;
  /** Tools that are defined and not offered, with the reason. */
  withheld: Map<string, string>;
  /** Items that have just lost a part, such as a last argument or a sanitizer. Their use waits until saving stops. */
  unsettled: ReadonlySet<`${ItemKind} ${string}`>;
  problems: ConfigProblem[];
}

export function trustRemedy(root: string): string {
  return `this root is not trusted. To allow it, run: freshet trust ${root}`;
}

export interface ListedFile {
  /** Below the listed folder, with slashes. */
  path: string;
  isLink: boolean;
}

export interface FileListRequest {
  folder: string;
  /** Wildcard patterns, one of which each name must match, case aside. */
  names: string[];
  /** Whether to search an ignored folder too. Its path is below `folder`, and ends in a slash. */
  entersIgnored(path: string): boolean;
  signal?: AbortSignal;
}

/** What the config needs from the workspace. */
export interface ConfigHost {
  /** Ignored files are listed too. `gaps` says what could not be. */
  listFiles(request: FileListRequest): Promise<{ files: ListedFile[]; gaps: string[] }>;
  rootPaths(): string[];
  /** Whether some listed folder can change without `LiveConfig.treeChanged` being called. */
  isPolling(): boolean;
}
