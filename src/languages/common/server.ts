/** What Freshet has to know of a language server. A language's `server.ts` fills this in. */

import type { Diagnostic, ServerCapabilities } from 'vscode-languageserver-protocol';
import type { Gap } from '../../base/gaps.ts';
import type { Change } from '../../watch/change-log.ts';
import type { ServerFailure } from './failure.ts';
import type { Span } from './model.ts';
import type { SourceText } from './source.ts';
import type { ImportRules } from './walk.ts';

export const LOAD_LIMIT_MS = 15 * 60_000;
/** In the name under which a server is shown a script that has no extension. */
export const SCRIPT_MARK = '.freshet-script.';

/** A running server, as a plan sees it. */
export interface ServerLink {
  readonly capabilities: ServerCapabilities;
  /** Why the process has ended, once it has. */
  readonly ending: string | undefined;
  request<T>(method: string, params: object, signal?: AbortSignal, limitMs?: number): Promise<T>;
  notify(method: string, params: object): void;
  /** Resolves to the first event from now on that passes, or to undefined after the time. */
  next<T>(event: 'message' | 'diagnostics', test: (value: T) => boolean, limitMs: number): Promise<T | undefined>;
  /** Hears each line that the server logs or shows. */
  onMessage(listener: (text: string) => void): void;
  /** Hears all else that it sends unasked, progress included. */
  onNotification(listener: (method: string, params: unknown) => void): void;
}

/** What a plan has at hand to find the errors of one file. */
export interface Examination {
  link: ServerLink;
  signal: AbortSignal;
  /** The versions that the server takes for files, and that are not on disk. */
  drafts: SourceText[];
  /** What the server says when it is simply asked. */
  ask(): Promise<Diagnostic[]>;
}

/** A running server, as its owner sees it. */
export interface ServerProcess extends ServerLink {
  readonly pid: number | undefined;
  initialize(): Promise<void>;
  stop(reason?: string): void;
}

export interface Project {
  root: string;
  /** Those of the root that are not ignored, in order of path. */
  projectFiles: string[];
  sourceFiles: string[];
  /** Sources that are links. Their targets change with no event for them. */
  links: string[];
  /** The links of any other name, such as those to folders. */
  otherLinks: string[];
  /** Whether the project's own code may run. */
  isTrusted: boolean;
  /** Whether events tell of every change to the files of a folder. */
  isWatched(folder: string): boolean;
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
  /** What the server has looked for in vain. If one comes where no event tells of it, that needs a new load. */
  absent?: string[];
}

export interface ProjectError {
  path: string;
  line: number;
  column: number;
  code?: string;
  message: string;
}

/** How a server's process is started. */
export interface Launch {
  args: string[];
  env?: Record<string, string>;
  /** It clears away its temporary files only if asked to shut down, so it gets a folder for them that goes with it. */
  leavesTemporaryFiles?: boolean;
  /** Further capabilities of ours, under `textDocument`. */
  capabilities?: object;
  /** Those under `window` and `experimental`. */
  otherCapabilities?: object;
  initializationOptions?: unknown;
  /** By section, for `workspace/configuration`. */
  settings?: Record<string, unknown>;
  /** The server's workspace folders, each with settings of its own. Default: the root. */
  folders?: { path: string; settings?: Record<string, unknown> }[];
  /** Called before the server is first spoken to, so that nothing it says is missed. */
  listen?(connection: ServerLink): void;
}

export type StartServer = (program: string, launch: Launch) => ServerProcess;

export interface LibraryFile {
  path: string;
  /** Its values reach only a project that imports this module. */
  onlyThrough?: string;
}

/** One load of a root. */
export interface Plan extends Launch {
  /** For a server that is made of several processes. Default: one, started as the plan says. */
  connect?(start: StartServer): ServerProcess;
  /** Besides the project files, and files of their names in the folders above the root. */
  inputs?: string[];
  /** Kept open, because a server loads only the projects of open files. */
  anchors?: string[];
  /** Whether the server knows this file only once it is open, though it knows others. */
  needsOpening?(file: SourceText): boolean;
  /** Resolves when answers are whole, and rejects if the load has failed. */
  loaded?(connection: ServerLink): Promise<void>;
  /** What only the load can tell. It is asked for after the first answer. */
  laterInputs?(): Promise<Inputs>;
  /** Those that have been added since the last call. It is asked for after each answer. */
  newInputs?(): Promise<Inputs>;
  /** What to do about a change to a source file. Default: send it. */
  route?(change: Change): Promise<'send' | 'ignore' | 'reload'>;
  /** Whether the server would pass over the news of this change, so that the file must be opened. */
  mustShow?(change: Change): boolean;
  /** Called before changes are sent. It gives what to wait for afterwards. */
  takenIn?(connection: ServerLink, changes: Change[]): Promise<unknown> | undefined;
  /** Whether its answers have shown that it must be loaded anew, and asked again. */
  isSpoiled?(): boolean;
  /** Whether a file's errors may change with files that are no sources, so that they are not kept. */
  restsOnOtherFiles?(file: SourceText): boolean;
  /** Whether a hover shows the whole of a type that is inferred, also under a draft. */
  tellsInferredTypes?: boolean;
  /** Whether the build takes in a source that git ignores. Default: it is not known to. */
  compiles?(path: string): boolean;
  /** Why the server cannot answer for this file, if it cannot. */
  obstacle?(path: string): string | undefined;
  /** Why what the server says of this file's errors would not be what the build says, if so. */
  whyUnchecked?(path: string): Promise<ServerFailure | undefined> | ServerFailure | undefined;
  /** The file's errors, where asking the server is not all that it takes. It may throw `NotJudged`. */
  judge?(file: SourceText, examination: Examination): Promise<Diagnostic[]>;
  /**
   * The errors of a file of no project, under the settings of the nearest one. Only the difference that an edit makes to them
   * is believed. Undefined if not even that could be.
   */
  judgeOutsider?(file: SourceText, examination: Examination): Promise<Diagnostic[] | undefined>;
  /** Whether the compiler looks only at the syntax of a file that has just been judged. */
  isUntyped?(file: SourceText): boolean;
  /** The stretches that the build leaves out of a file that has just been judged. */
  leftOutOf?(path: string): Span[] | undefined;
  /** Those that the server passes over in an open file, and where it can only guess what a name means. */
  inactiveIn?(file: SourceText, connection: ServerLink, signal: AbortSignal): Promise<Span[]>;
  /** How the errors that it has just given for this file may differ from the build's. */
  caveat?(path: string): Gap | undefined;
  /** The errors of the wanted project files, and of the files that those build on. */
  projectErrors?(isWanted: (projectFile: string) => boolean): Promise<ProjectError[]>;
  /** The files of libraries that may declare a member of this name. Undefined if they are not known, or very many. */
  libraryFilesWith?(name: string): Promise<LibraryFile[] | undefined>;
  /** What keeps answers from being whole, each with its remedy. */
  problems?: Set<string>;
}

export interface ServerDefinition {
  /** That of the family of languages. */
  name: string;
  extensions: string[];
  /** Extensions of files that sources import, and that it is not asked about. */
  otherSources?: string[];
  /** By extension, where the protocol's name for the language is not its id. */
  languageIds?: Record<string, string>;
  /** Sources that are no files, such as decompiled ones. Their URIs serve as their paths. */
  virtualFiles?: {
    scheme: string;
    read(server: ServerLink, uri: string, signal: AbortSignal): Promise<string | undefined>;
  };
  /** Wildcards for the names of files whose change needs a new load. */
  projectFiles: string[];
  /** The name or path of its executable. */
  program(): string;
  /** The folder of its own library, where that is not beside the executable. */
  library?(): string;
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
  /** How many files it checks in a second or two. */
  quickFiles?: number;
  /** It is quicker to ask it for the types that an edit may have changed than to have their users checked. */
  isSlowToCheck?: boolean;
  /** The words of a message that stay the same in any order. */
  gistOf?(message: string): string;
  /** It gives the errors from before an edit just as well afterwards, if it is shown the files as they were. */
  looksBack?: boolean;
  /** It leaves some references out of a rename, in a language where the bare new name will do for each. */
  renamesInPart?: boolean;
  /** How a project leads it to files. A server that runs in a root that is not trusted needs this. */
  imports?: ImportRules;
  /** A source can take in a file of any name. */
  includesAnyFile?: boolean;
  /** The quote in which it puts whatever it cites, up to a colon. Default: any word of a message may come from a file. */
  quoteMark?: string;
  /** Its plan's inputs name every file that it reads or misses, so no large ignored folder is searched for sources. */
  tellsWhatItReads?: boolean;
  /** Names each compiler that would judge the root, and for what. It runs nothing. */
  compilers?(project: Project): Promise<string[]>;
  plan(project: Project): Promise<Plan>;
}
