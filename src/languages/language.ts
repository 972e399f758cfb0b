/**
 * All that Freshet knows of one language. Shared code asks for these capabilities, and never which language it has.
 * Each is optional: without it, shared code does the plainest thing or refuses.
 */

import type { EditRules } from './common/edits.ts';
import type { Grammar } from './common/grammar.ts';
import type { ImpactRules } from './common/impact.ts';
import type { ImportRules } from './common/imports.ts';
import type { Manifest } from './common/manifest.ts';
import type { ModuleRules } from './common/modules.ts';
import type { ServerDefinition } from './common/server.ts';
import type { SymbolRules } from './common/symbols.ts';

export interface Language {
  /** Also the name of its grammar. */
  id: string;
  /** Languages of one family refer to each other, and share a server of that name. */
  family: string;
  /** As messages call it. */
  title: string;
  /** Other names that a user may type for it. */
  aliases?: string[];
  extensions: string[];
  /** A file with no extension is in this language if its shebang names one of these, with or without a version. */
  interpreters?: string[];
  /** It takes a file with another language's extension, if the text fits. */
  shares?: { extension: string; text: RegExp };
  /** Extensions of code that can use its symbols, and that its server does not read. */
  neighbours?: string[];
  manifest?: Manifest;
  syntax: {
    /** The grammar's file in its package, without `.wasm`. */
    wasm: string;
    /** It is loaded on the worker that parses. */
    grammar(): Promise<Grammar>;
  };
  symbols: SymbolRules;
  edits: EditRules;
  imports?: ImportRules;
  modules?: ModuleRules;
  impact?: ImpactRules;
  server?: ServerDefinition;
}
