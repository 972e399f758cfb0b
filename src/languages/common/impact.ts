/** How far a change to one declaration can be felt. Without a rule, the widest reach is assumed. */
import { isFunction, type Mention } from './model.ts';
import type { ParsedFile } from './modules.ts';
import type { Declared, SourceText } from './source.ts';

/** What a file's default export is called among its exports. */
export const DEFAULT_EXPORT = 'default';

export interface ImpactRules {
  /** Whether its users see only its head, so that nothing in its body decides its type. */
  statesItsType?(part: Declared): boolean;
  /** The name by which other files reach a declaration of the top level; undefined if they cannot. Default: its own. */
  exportedAs?(part: Declared): string | undefined;
  /** Whether a statement of the file may offer a name to others, going by a quick look. */
  mayExport?(file: SourceText): boolean;
  /** Whether a value can stand for its type, or fail to, by this member alone. Default: all but plain methods. */
  shapesItsType?(member: Declared): boolean;
  /** A value fits wherever it has the members that are asked for. */
  isStructural?: boolean;
  /** Whether other files can name a declaration of the top level only by importing it. */
  needsImport?(part: Declared): boolean;
  /** Whether the comment or string at this offset of a declaration may state a type. */
  hasTypesInProse?(part: Declared, offset: number): boolean;
  /** Further members whose types a function's body decides. */
  membersSetBy?(part: Declared): Mention[];
  /** What a change does beyond its declarations and imports: to all that the file offers, or to any file. */
  widerEffect?(before: ParsedFile, after: ParsedFile): 'module' | 'all' | undefined;
  /** Whether the importers of a module can hold it as one value. */
  modulesAreValues?: boolean;
  /** No file is global: one can feel a change to another only through a chain of imports. */
  dependsOnlyByImport?: boolean;
  /** What a file imports, its importers get too. */
  passesImportsOn?: boolean;
  /** A use of what has gone is an error there, and its unknown type causes none further on. */
  unknownIsSilent?: boolean;
  /** Whether the file is one that only includes see into. */
  isPrivate?(file: SourceText): boolean;
}

/** For languages in which only these words leave a type to the body. */
export function statedUnless(words: RegExp): (part: Declared) => boolean {
  return ({ declaration }) =>
    (isFunction(declaration) || declaration.kind === 'property') && !words.test(declaration.signature);
}

export function isPlainMethod({ declaration: { kind, body, name } }: Declared): boolean {
  return kind === 'method' && body !== undefined && /^(?!__)[\p{L}\p{N}_$#]+$/u.test(name);
}

/** For `shapesItsType`, where the language or its library calls methods of these names for code that does not name them. */
export function unlessPlainAndNot(implicit: RegExp): (member: Declared) => boolean {
  return (member) => !isPlainMethod(member) || implicit.test(member.declaration.name);
}

/** From where it begins to its body. */
export function headOf({ file, declaration: { head, body, whole } }: Declared): string {
  return file.text.slice(head, body?.[0] ?? whole[1]);
}
