/** For a language that looks names up while it runs, so that its server cannot trace every use. */
import type { Node } from 'web-tree-sitter';
import type { SourceText } from './source.ts';

/** What a name does where it stands. */
export type Role =
  /** It stands alone, or is declared outside a class. */
  | 'variable'
  | 'parameter'
  /** It is declared in the body of a class. */
  | 'attribute'
  /** It is looked up on a receiver, after a dot or by reflection. */
  | 'member'
  /** It labels an argument. */
  | 'keyword'
  | 'import'
  /** It is part of the path of a module in an import. */
  | 'module'
  /** A string in a module's list of exports. */
  | 'export'
  /** A string that repeats the name of the variable that its statement declares, as in `T = TypeVar("T")`. */
  | 'label'
  /** Part of a string that is a dotted name. */
  | 'path'
  /** A string that is just the name. */
  | 'name'
  /** Such a string as the key of a map. */
  | 'key'
  /** A member in the placeholder of a template, or in a string that reads as code. */
  | 'template'
  /** In a line of a doctest. */
  | 'example'
  /** Called or imported in a string that reads as code. */
  | 'code'
  /** In a text that a test compares something with. */
  | 'expected'
  /** Reflection with a name that is put together, and could be this one. */
  | 'computed'
  /** In any other string. */
  | 'text'
  | 'comment';

export interface Receiver {
  kind: 'self' | 'super' | 'literal' | 'other';
  /** The name that it ends in, if it does. */
  last?: { name: string; at: number };
  /** The name that it begins with. */
  first?: string;
}

export interface Call {
  positional: number;
  keywords: string[];
  /** It has arguments that come from a list, or keywords that come from a map. */
  spreads: ('list' | 'map')[];
}

/** Without the receiver. */
export interface Signature {
  required: number;
  positional: number;
  /** Undefined if any will do. */
  keywords: string[] | undefined;
}

export function allows(takes: NameUse['takes'], call: Call | undefined): boolean {
  if (!call || takes === undefined) return true;
  return (
    takes !== false &&
    call.positional <= takes.positional &&
    (call.spreads.length > 0 || call.positional + call.keywords.length >= takes.required) &&
    call.keywords.every((keyword) => takes.keywords?.includes(keyword) ?? true)
  );
}

export interface NameUse {
  at: number;
  role: Role;
  receiver?: Receiver;
  isQuoted?: boolean;
  isAssigned?: boolean;
  /** A string that is the whole value of a variable. */
  isConstant?: boolean;
  /** A variable that the members of a class are in scope for. */
  isInClassBody?: boolean;
  /** A member of it is taken, and it is not handed on as a value. */
  isSelectedFrom?: boolean;
  /** If it is called. */
  call?: Call;
  /** For a declaration: the calls that it allows, or false if it is no function. Undefined if that is not known. */
  takes?: Signature | false;
  /** For a label: where its variable is. */
  labelled?: number;
  /** For a keyword: the name of what is called. */
  callee?: string;
  /** For a path: the names before it. */
  qualifier?: string[];
}

export interface LateBinding {
  /** Every place of a name in a tree, and the `computed` ones. It is loaded on the worker that parses. */
  reader(): Promise<(root: Node, text: string, name: string, offsets: number[]) => NameUse[]>;
  /** Templates and settings, which can name a symbol. */
  otherFiles: { extensions: string[]; useAt(file: SourceText, at: number, name: string): NameUse };
  /** A regular expression for the lines from which this name may be put together. */
  fragmentsOf(name: string): string | undefined;
  /** A regular expression for the names that are made from that of a class, or of an attribute. */
  namedAfter(name: string, kind: 'class' | 'attribute'): string;
  /** Whether a base in this file may make data of the names of its heirs' attributes, as models and forms do. */
  isFramework(path: string): boolean;
  /** The dotted name by which a file is imported. */
  moduleOf(path: string): string[];
  /** A regular expression for the lines that import a module by its own last name, or that spell it in a string. */
  takingModule(name: string): string;
  /** Matches a file that looks its own globals up by their names. */
  selfReflection: RegExp;
  /** A regular expression for the lines that import a module, or from it. */
  importing(module: string): string;
  /** A regular expression for the lines that load a module which no import names. */
  loadingModules: string;
  /** The method that answers for the members that a class lacks. */
  forwarder: string;
}
