/** Imports as data, and what a language says of reading and writing them. */
import type { Node } from 'web-tree-sitter';
import type { FileSyntax, Span } from './model.ts';

export interface Binding {
  /** `namespace` binds a module itself, and `star` all of its names. */
  kind: 'named' | 'default' | 'namespace' | 'star';
  /** What the module calls it. For a namespace, the module that is bound. */
  name: string;
  /** What it is called here. Empty if it gets no name. */
  local: string;
  isTypeOnly?: boolean;
}

export interface ImportedName extends Binding {
  span: Span;
}

/** An import, wherever it stands. This is enough to print one. */
export interface ImportShape {
  /**
   * A `reexport` passes names on. A `load` is an expression, or a mention in a type, and binds nothing.
   * A `patch` changes the module for others, as a mock or an augmentation does.
   */
  kind: 'import' | 'reexport' | 'load' | 'patch';
  /** As written, without quotes. */
  module: string;
  names: Binding[];
  /** The language's own word for a way of importing, such as `require` or `static`. */
  form?: string;
  isTypeOnly?: boolean;
  /** As written: `with { type: 'json' }`. */
  attributes?: string;
}

/** One module that a file names. */
export interface Import extends ImportShape {
  /** Its statement; its line of a group; or, in an expression, the module's name. */
  span: Span;
  /** The same, with the comments and attributes that belong to it. */
  whole: Span;
  moduleSpan: Span;
  names: ImportedName[];
  /** The list of names that others can join, with its brackets. */
  list?: Span;
  /** Its own part of a statement that imports several modules. */
  share?: Span;
  /** The statement in whose brackets it is a line. */
  group?: Span;
  /** The function that it is nested in. */
  scope?: Span;
  isConditional?: boolean;
  /** Its block would be empty without it. */
  isAlone?: boolean;
}

export type FoundImport = Omit<Import, 'whole'>;

/** A statement whose manner a new one follows. */
export interface Example {
  text: string;
  statement: Import;
}

export interface ImportRules {
  /** In any order. */
  read(root: Node, text: string): FoundImport[];
  /** Whether a node at the top of a file must stay above the imports. With a number, they begin at that offset in it. */
  precedes?(node: Node): boolean | number;
  /** The statement for what a caller has typed in place of one, if that can be a module. */
  statementFor(module: string): string | undefined;
  /** `examples` show the style, the best first. */
  print?(shape: ImportShape, examples: Example[]): string;
  /** A typed statement is printed anew, so that it gets the style of the file. */
  isRestyled?: boolean;
  /** The block for imports that only a type checker reads, and the import that it needs. */
  typeBlock?: { needs: string; opening: string };
  /** For a language that gathers imports in one statement: an import as a line of that, and the statement. */
  group?: { lineOf(statement: string): string; around(lines: string): string };
  /** Whether it must stand above those for which this is false. */
  leads?(one: ImportShape): boolean;
  /** What imports are sorted by. Undefined for one that nothing may cross. Without this, imports are not organised. */
  sortKey?(one: ImportShape): string | undefined;
  /** What `organize` takes from the language server: its edit as it is, or only which names are unused. */
  fromServer?: 'edit' | 'unused';
}

/** Whether it is a statement, and no part of an expression. */
export function isStatement({ kind }: ImportShape): boolean {
  return kind === 'import' || kind === 'reexport';
}

export function holds([start, end]: Span, offset: number): boolean {
  return start <= offset && offset < end;
}

export function importAt({ imports }: FileSyntax, offset: number): Import | undefined {
  return imports.find(({ span }) => holds(span, offset));
}

export function spanOf({ startIndex, endIndex }: Node): Span {
  return [startIndex, endIndex];
}

/** A module that is named by a node, with or without quotes of one character. */
export function moduleIn(node: Node, isQuoted = false): Pick<Import, 'module' | 'moduleSpan'> {
  const margin = Number(isQuoted);
  return {
    module: isQuoted ? node.text.slice(1, -1) : node.text,
    moduleSpan: [node.startIndex + margin, node.endIndex - margin],
  };
}

/** What the nodes around an import make of it. */
export function standingOf(
  node: Node,
  functions: string[],
  conditions: string[],
): Pick<Import, 'scope' | 'isConditional'> {
  let isConditional = false;
  for (let above = node.parent; above; above = above.parent) {
    if (functions.includes(above.type)) return { scope: spanOf(above), isConditional };
    isConditional ||= conditions.includes(above.type);
  }
  return { isConditional };
}

/** Whether it is in a branch of an `#if`, other than one around all of the file. */
export function isUnderDirective(node: Node): boolean {
  for (let above = node.parent; above?.parent; above = above.parent) {
    const isWholeFile = !above.parent.parent && above.parent.namedChildren.filter((one) => !one.isExtra).length === 1;
    if (/^preproc_(if|el)/.test(above.type) && !isWholeFile) return true;
  }
  return false;
}

/** The named nodes at the matches of a pattern. It spares visiting every call of a file for the few that import. */
export function nodesAt(root: Node, text: string, pattern: RegExp): Node[] {
  return [...text.matchAll(pattern)].flatMap(
    ({ 0: word, index }) => root.namedDescendantForIndex(index, index + word.length) ?? [],
  );
}

/** `name`, or `name as local`. */
export function withAlias({ name, local }: Binding, word = ' as '): string {
  return name === local ? name : name + word + local;
}
