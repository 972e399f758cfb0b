/** What Freshet has to know of a language server. Each file in `languages/` fills this in. */
import type { Change } from '../../watch/change-log.ts';
import type { Connection } from './connection.ts';
import type { ImportRules } from './reach/walk.ts';

export const LOAD_LIMIT_MS = 15 * 60_000;

export interface Project {
  root: string;
  /** Those of the root that are not ignored, in order of path. */
  projectFiles: string[];
  sourceFiles: string[];
  /** Sources that are links. Their targets change with no event for them. */
  links: string[];
  /** The server's own executable. */
  program: string;
  /** From the command line. */
  solution?: string;
  configuration?: string;
}

/** Files that a load rests on, wherever they lie and whether or not they exist. */
export interface Inputs {
  /** A change to one of these, or to the list of such a folder, needs a new load. */
  projects: string[];
  /** Sources that no root's watcher covers. */
  sources: string[];
}

export interface ProjectError {
  path: string;
  line: number;
  column: number;
  code?: string;
  message: string;
}

/** One load of a root. */
export interface Plan {
  args: string[];
  env?: Record<string, string>;
  /** It clears away its temporary files only if asked to shut down, so it gets a folder for them that goes with it. */
  leavesTemporaryFiles?: boolean;
  /** Further capabilities of ours, under `textDocument`. */
  capabilities?: object;
  initializationOptions?: unknown;
  /** By section, for `workspace/configuration`. */
  settings?: Record<string, unknown>;
  /** Besides the project files, and files of their names in the folders above the root. */
  inputs?: string[];
  /** Kept open, because a server loads only the projects of open files. */
  anchors?: string[];
  /** Resolves when answers are whole, and rejects if the load has failed. */
  loaded?(connection: Connection): Promise<void>;
  /** What only the load can tell. It is asked for after the first answer. */
  laterInputs?(): Promise<Inputs>;
  /** What to do about a change to a source file. Default: send it. */
  route?(change: Change): Promise<'send' | 'ignore' | 'reload'>;
  /** Called before changes are sent. It gives what to wait for afterwards. */
  takenIn?(connection: Connection, changes: Change[]): Promise<unknown> | undefined;
  /** Why the server cannot answer for this file, if it cannot. */
  obstacle?(path: string): string | undefined;
  /** For each project file, its errors and those of the files that it builds on. `laterInputs` fills it. */
  projectErrors?: Map<string, ProjectError[]>;
  /** What keeps answers from being whole, each with its remedy. */
  problems?: Set<string>;
}

export interface ServerDefinition {
  /** That of the family of languages. */
  name: string;
  extensions: string[];
  /** Extensions of files that sources import, and that it is not asked about. */
  otherSources?: string[];
  /** Wildcards for the names of files whose change needs a new load. */
  projectFiles: string[];
  /** The name or path of its executable. */
  program(): string;
  /** How to get it: a command that installs it into a folder, or else advice. */
  install: ((folder: string) => { command: string[]; env?: Record<string, string> }) | string;
  /** False only if it runs none of a project's code. */
  needsTrust: boolean;
  /** Whether a file must be open before it is asked about, may be, or must not be. */
  opening: 'needed' | 'possible' | 'harmful';
  /** It knows only open files, as they were when opened. So all are closed on a change, and asked one by one. */
  knowsOnlyOpenFiles?: boolean;
  /** What it takes for the end of a line, where that is not what the protocol says. */
  lineBreaks?: RegExp;
  /** The code of the error with which it gives up on the rest of a file. */
  givesUpWith?: string;
  /** Its errors depend on the order in which it has met the files, and any change makes it start afresh. */
  errorsDependOnOrder?: boolean;
  /** It leaves some references out of a rename, in a language where the bare new name will do for each. */
  renamesInPart?: boolean;
  /** How a project leads it to files. A server that runs in a root that is not trusted needs this. */
  imports?: ImportRules;
  /** A source can take in a file of any name. */
  includesAnyFile?: boolean;
  /** The quote in which it puts whatever it cites, up to a colon. Default: any word of a message may come from a file. */
  quoteMark?: string;
  plan(project: Project): Promise<Plan>;
}
