/** How a language's imports lead to files, and what a move means in it. */
import { dirname, relative } from 'node:path';
import { withSlashes } from '../../base/paths.ts';
import type { Import, ImportShape } from './imports.ts';
import type { Bound } from './meanings.ts';
import type { FileSyntax, Span } from './model.ts';
import type { FileNames, NameRules, TopName } from './names.ts';
import type { Declared, SourceText } from './source.ts';

export interface ParsedFile extends SourceText {
  syntax: FileSyntax;
}

export interface TextChange {
  start: number;
  end: number;
  text: string;
}

/** The files of the roots, as one moment of a request sees them. Nothing else can be read through it. */
export interface ModuleHost {
  kindAt(path: string): 'file' | 'folder' | undefined;
  realPath(path: string): string;
  text(path: string): Promise<string | undefined>;
  parsed(path: string): Promise<ParsedFile | undefined>;
  names(path: string): Promise<FileNames | undefined>;
  filesNamed(name: string): Promise<string[]>;
  filesIn(folder: string): string[];
  /** The folders from a file's own up to its root. */
  foldersAbove(path: string): Promise<string[]>;
}

export type ModuleName = Pick<ImportShape, 'module' | 'form'>;

export interface Resolved extends ModuleName {
  /** The one that it means first, then others that it may mean. A package with no file of its own is its folder. */
  files: string[];
  /** The end of the name that goes on past the module, with its dot. */
  member?: string;
  /** It means all of them together. */
  isPackage?: boolean;
  /** Unless it is relative: the folder that it is looked up in, and the start of the name that stands for that. */
  route?: { folder: string; prefix: string };
}

/** It may keep what it has read, so one serves only as long as the files stay as they are. */
export interface Resolver {
  /** Undefined for what is not in the roots. */
  resolve(importer: string, name: ModuleName): Promise<Resolved | undefined>;
  /** The name of `target` in `importer`, in the manner of `like`. Undefined if it has none. */
  specifier?(importer: string, target: string, like: Resolved | undefined): Promise<string | undefined>;
  /** A regular expression that matches a line of each file that imports this one. */
  importerPattern(path: string): Promise<string>;
  /** The module that a member of a module may be. */
  submodule?(path: string, name: string): string | undefined;
  /** Whether code outside the roots may import it, so that its names must stay. */
  isEntryPoint?(path: string): Promise<boolean>;
  /** The name by which strings and other files call it, where that is no path. */
  dottedName?(path: string): Promise<string>;
}

/** For languages in which each file imports the names that it takes from another. */
export interface Linking {
  /** A file passes on all that it imports, and offers all that it declares. */
  isOpen?: boolean;
  /** The form of a new import in this file: empty for the plain one, and undefined if the file does not show it. */
  formIn?(file: ParsedFile, names: FileNames): string | undefined;
  /** Whether imports of this form fail on loading if they make a cycle. */
  failsInCycles(form: string | undefined): boolean;
  /** The import of a module as a whole, and what code then writes before a member. `free` makes a name unique. */
  namespaceFor(module: string, like: Bound, free: (name: string) => string): { shape: ImportShape; qualifier: string };
  /** What lets other files import a name that is not exported yet. */
  offer?(file: ParsedFile, names: FileNames, declared: TopName[], form: string | undefined): TextChange[];
  /** The comment with which a file takes a type that `comment` declares in `module`. Undefined if a copy of that serves. */
  commentFor?(comment: string, name: string, module: string): string | undefined;
  /** Matches each file that may take a module's names without writing them. */
  takesUnnamed: RegExp;
  /** Whether `star` passes the name on. */
  starCovers(name: string, names: FileNames): boolean;
  /** Whether a file's names are seen everywhere, with no import. */
  isGlobal?(file: ParsedFile, names: FileNames): boolean;
  /** What a file with no imports or exports needs, so that its names stay its own. */
  moduleMarker?: ImportShape;
  /** Whether loading its file is what puts it to use, so that the old file must still load it. */
  isRegistered?(symbol: Declared): boolean;
}

/** What a moved file means for another file, or for itself. Paths and offsets are as before the move. */
export interface FileMove {
  file: ParsedFile;
  /** Where each of its imports leads. */
  resolved: Map<Import, Resolved | undefined>;
  host: ModuleHost;
  resolver: Resolver;
  /** Where a file or folder will be. */
  after(path: string): string;
}

/** What a file needs after a move, beyond new names of modules. It is asked for once the files have moved. */
export type FollowUp = (resolver: Resolver) => Promise<{
  changes: TextChange[];
  /** Names that are to leave their statements, for a new one beside it. */
  splits: { from: Import; local: string; shape: ImportShape }[];
  added: ImportShape[];
  /** Offsets of what could not follow. */
  left: number[];
}>;

export interface ModuleRules {
  resolver?(host: ModuleHost): Resolver;
  /** Without these, every word of the code counts as a use, and no unused import is taken out. */
  names?: NameRules;
  linking?: Linking;

  /** What a new file needs before the first declaration that it takes from `source`. */
  newFile?(source: ParsedFile, path: string, host: ModuleHost): Promise<string> | string;
  /** Without `linking`: whether all that sees a symbol still does after it moves, and it sees all that it did. */
  keepsScope?(symbol: Declared, destination: ParsedFile): boolean;
  /** Without `linking`: imports that the destination needs besides the source's, and which of those it does not. */
  importsFor?(source: ParsedFile, destination: ParsedFile): { extra: string[]; isNeedless(one: Import): boolean };
  /** What is still to do if the scope is not kept, apart from the uses. It goes on from "Left to do:". */
  leftBySymbolMove?(symbol: Declared, destination: ParsedFile, isNew: boolean): string | undefined;
  /** An import may be at work though its name is never written, as a trait's is. */
  hasUnseenUses?: boolean;
  /** The file's imports, each with the name that it really binds, where the text does not show that. */
  withBindings?(file: ParsedFile, names: FileNames): Import[];
  /** Whether its statement declares others too, where the syntax does not tell. */
  sharesStatement?(symbol: Declared): boolean;

  /** Its imports may lead to files of no language. */
  importsAnyFile?: boolean;
  /** The language server knows of other places that name a moved file. */
  asksServer?: boolean;
  /** Names of build files whose paths follow a move. */
  buildFiles?: RegExp;
  /** An expression for the folder of the file that it stands in. */
  ownFolder?: RegExp;
  /** A comment that the build reads, and that may name a file. */
  directive?: RegExp;
  followUp?(move: FileMove): Promise<FollowUp>;
  /** What the place of a file says of its code, and a move does not change. `isHarmless` if the build does not mind. */
  leftByMove?(move: FileMove): Promise<{ message: string; isHarmless?: boolean } | undefined>;
  /** Adds a file to a project that lists its files, or takes it out. */
  listInProject?(
    host: ModuleHost,
    path: string,
    isListed: boolean,
  ): Promise<{ project: string; span: Span; text: string } | undefined>;
}

/** Remembers a function's results by its argument. */
export function remembered<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as T;
  };
}

/** The first namespace or package that a file declares, with `separator` between its parts. */
export function namespaceOf({ declarations }: FileSyntax, separator: string): string | undefined {
  const found = declarations.find(({ kind }) => kind === 'namespace');
  return found && [...found.containers, found.name].join(separator);
}

/** From a file's folder, with slashes, and beginning with a dot. */
export function relativePath(from: string, target: string): string {
  const path = withSlashes(relative(dirname(from), target));
  return /^\.\.(\/|$)/.test(path) ? path : path ? `./${path}` : '.';
}

/** Whether the file changes its folder. */
export function leavesFolder({ file, after }: FileMove): boolean {
  return dirname(after(file.path)) !== dirname(file.path);
}

/**
 * The name that leads from `importer` to `target`, for an import that was resolved as `like`. It stays as it is only if it is
 * still found in the same way, since another way may be a mere guess. Undefined if no name leads there.
 */
export async function moduleLike(
  resolver: Resolver,
  importer: string,
  target: string,
  like: Resolved,
): Promise<string | undefined> {
  const resolved = async (module: string): Promise<Resolved | undefined> => {
    const found = await resolver.resolve(importer, { module, form: like.form });
    return found?.files.includes(target) ? found : undefined;
  };
  const kept = await resolved(like.module);
  if (kept && kept.route?.folder === like.route?.folder) return like.module;
  const module = await resolver.specifier?.(importer, target, like);
  return module !== undefined && (await resolved(module)) ? module : undefined;
}
