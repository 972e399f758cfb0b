/** How a language's declarations make symbols, and how those are found and used. */
import type { LateBinding } from './late-binding.ts';
import type { Declaration, Mention } from './model.ts';
import type { Declared, SourceText } from './source.ts';

/** What stands before and after a name that is surely not being declared. */
export type Use = [before: RegExp, after: RegExp];

export const ANY = /(?:)/;
export const CALLED_ON_SOMETHING: Use = [/\./, /\(/];
export const IN_EXPRESSION_OR_TYPE: Use[] = [
  [/[<(]|[=:] |\b(?:new|extends|implements|instanceof|typeof) /, ANY],
  // Not in a computed or quoted name, such as `[Symbol.iterator]`.
  [/(?<![[."'])/, /\./],
];
/** Unless it ends the name of a namespace. */
export const SELECTED: Use = [/(?<!\b(?:namespace|package) [\w.]*)\./, /[),;]/];
export const TYPE_OF_A_NAME: Use = [
  /(?<!\b(?:class|interface|struct|record|enum|implicit|explicit)\s+)/,
  / (?!checked|extends|implements|permits|where)[A-Za-z_]/,
];

/** A hit of a symbol's name that leads to nothing in another file. */
export interface Namesake extends Mention, Omit<Declared, 'declaration'> {
  /** What it declares, if that is a symbol. */
  declared: Declared | undefined;
}

export interface SymbolRules {
  /** Most files that hold a name need no parsing, since these tell from a line alone. Default: a call of a member. */
  uses?: Use[];
  /** Nothing is nested across this text, so a long file can be parsed in the stretches between. */
  topLevelEnd?: string;
  /** Where two declarations of one dotted name clash, and where a type's members may lie. Default: the file. */
  scope?: 'folder' | 'project';
  /** A map of the code groups types by their namespace, and not by their file. */
  groupsByNamespace?: boolean;
  /** Overloads are told apart by the types of their parameters. */
  hasOverloads?: boolean;
  /** A prototype belongs to a definition in another file. */
  hasHeaders?: boolean;
  /** A type has every interface whose methods it has, though nothing says so. */
  hasImplicitInterfaces?: boolean;
  /** The marks around a string. Default: single and double quotes. */
  quotes?: string;
  /** Namesakes in one container are different symbols if this differs. */
  lookupSpace?(part: Declared): string;
  /** Whether other files may hold more parts of it. */
  isPartial?(declaration: Declaration): boolean;
  /** Another declaration that the same statement makes, where neither can go without the other. */
  declaredAlongside?(part: Declared): Declaration | undefined;
  /** Whether two declarations are one symbol, each in builds that leave the other out. */
  areVariants?(one: Declared, other: Declared): boolean;
  /** Whether a member of a subtype with its name overrides it. Default: yes. */
  isOverridable?(part: Declared): boolean;
  /** Whether a member leaves its work to those that override it. */
  isAbstract?(part: Declared): boolean;
  /** Its server takes a member and its overrides for strangers, so Freshet finds the family. */
  hasUnfollowedOverrides?: boolean;
  /** Whether any type that has this one's members counts as one of its kind. */
  isStructural?(type: Declaration): boolean;
  /** The file that would declare the same symbols once more, for their types. For such a file, itself. */
  stubOf?(path: string): string;
  /** Whether a file is an installed one, though it lies in a root. */
  isLibrary?(path: string): boolean;
  /** Why something may use it, though nothing names it. With `isCertain`, something does. */
  hiddenUseOf?(part: Declared, edit: 'rename' | 'delete'): { reason: string; isCertain?: boolean } | undefined;
  /** Whether it gets its value from its place among others, though it is in no enum. */
  isNumberedByPlace?(part: Declared): boolean;
  /** A pattern for code that may put its name together. `lateBinding` does that more closely. */
  computedName?(declaration: Declaration): string | undefined;
  /** Whether one may stand for the other at run time, though the server sees nothing between them. */
  mayFitUnseen?(own: Declared, other: Namesake): boolean;
  lateBinding?: LateBinding;
  /** Whether a file only describes what a build made of other sources. */
  isBuiltTypings?(path: string): boolean;
  /** Namesakes that one import brings in together, and that go their own ways otherwise, if this differs. */
  meaningOf?(declaration: Declaration): string;
  /** A quick test of whether the name here may be given another. The imports and exports of the file then tell. */
  mayGetAlias?(file: SourceText, at: number, name: string): boolean;
  /** Whether the name here becomes what its file exports with no name. */
  isDefaultExport?(file: SourceText, at: number): boolean;
  /** Matches the end of the text before a quoted name, if that is looked up as a member. */
  reflection?: RegExp;
  /** What stands between a name and its alias, if the server follows no aliases. */
  unfollowedAlias?: string;
  /** The name of a file that stands for its folder, without its extension. */
  folderFile?: string;
  /** The method that making an instance calls, where its server does not count that as a use. */
  initializer?: string;
}
