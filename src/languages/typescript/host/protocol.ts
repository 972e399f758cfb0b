/** What Freshet and its host for TypeScript 6 and older tell each other, beyond the Language Server Protocol. */

import type { Diagnostic } from 'vscode-languageserver-protocol';
import type { BuiltPackage } from '../projects/built-files.ts';
import type { FileSet } from '../projects/file-set.ts';
import type { Link } from '../projects/links.ts';

export interface ProjectSetup {
  config: string;
  /** The path of `typescript.js`. */
  library: string;
  fileSet: FileSet;
  /** Whether any file belongs to it. Only such projects are searched. */
  isActive: boolean;
  /** Configs to add to its `references`. */
  buildsOn: string[];
}

export interface HostSetup {
  projects: ProjectSetup[];
  looseFiles: string[];
  /** The library for files that are in no project. */
  looseLibrary: string;
  links: Link[];
  builtPackages: BuiltPackage[];
}

/** Goes with each request about a file: the configs to look for it in, in order. */
export interface InProjects {
  projects: string[];
  /** The config whose options it gets if none of those has it. */
  near?: string;
}

export interface Report {
  items: Diagnostic[];
}

/** What a compiler has read, and what it has looked for in vain. */
export interface Lookups {
  read: string[];
  absent: string[];
}

/** The protocol's kinds of event. */
export const FILE_CREATED = 1;
export const FILE_CHANGED = 2;

/** Gives the `Lookups` since the last such request. */
export const LOOKUPS = 'freshet/lookups';
/** Gives the errors of `InProjects` that lie in no source. */
export const PROJECT_ERRORS = 'freshet/projectErrors';
/** Gives the `Report` on a file of no project, under the options of the config `near`. */
export const OUTSIDER_ERRORS = 'freshet/outsiderErrors';
