/** What syntax tells of a file. It is plain data, and all offsets are in UTF-16 units. */

import { countUpTo } from '../../base/collections.ts';
import type { Import } from './imports.ts';

export type Span = [start: number, end: number];

const TYPE_KINDS = ['class', 'interface', 'struct', 'enum', 'type'] as const;
const FUNCTION_KINDS = ['function', 'method', 'constructor'] as const;
export const KINDS = ['namespace', ...TYPE_KINDS, ...FUNCTION_KINDS, 'property', 'field', 'variable', 'macro'] as const;
/** `impl` is Rust's block of methods, which declares no name. */
export type SymbolKind = (typeof KINDS)[number] | 'impl';

export interface Mention {
  name: string;
  at: number;
}

export interface Declaration extends Mention {
  kind: SymbolKind;
  /** The place of the declaration around it, or -1. */
  parent: number;
  /** The names of all that holds it, outermost first. */
  containers: string[];
  /** The types of its parameters, in languages that tell overloads by them. */
  parameters?: string[];
  /** From its comments, through its attributes, to its end. */
  whole: Span;
  /** Where it begins once those are passed. */
  head: number;
  doc?: Span;
  attributes?: Span;
  body?: Span;
  /** Its own part of a statement that declares several names. */
  share?: Span;
  /** That part cannot be replaced or removed alone, as in `a = b = 1` or Go's `a, b int`. */
  isInseparable?: boolean;
  /** Its head on one line. */
  signature: string;
  /** The types that it extends or implements. */
  bases: Mention[];
  /** It only announces what is defined elsewhere. */
  isPrototype: boolean;
  /** The parser has made up its end, so it may really go further. */
  isCut: boolean;
  /** It lies in a function. */
  isLocal: boolean;
}

export interface FileSyntax {
  /** In order of their starts. */
  declarations: Declaration[];
  /** In order. */
  imports: Import[];
  /** The end of what must stay above them. */
  importsStart: number;
  /** Comments and the text of strings: starts and ends by turns, in order. */
  prose: number[];
  /** Where the first few syntax errors are. */
  errors: number[];
}

export function isType({ kind }: Declaration): boolean {
  return (TYPE_KINDS as readonly string[]).includes(kind);
}

export function isFunction({ kind }: Declaration): boolean {
  return (FUNCTION_KINDS as readonly string[]).includes(kind);
}

export function qualifiedName({ containers, name, parameters }: Declaration): string {
  return [...containers, name].join('.') + (parameters ? `(${parameters.join(', ')})` : '');
}

export function isProse({ prose }: FileSyntax, offset: number): boolean {
  return countUpTo(prose, offset) % 2 === 1;
}

/** The innermost declaration around an offset. */
export function enclosing({ declarations }: FileSyntax, offset: number): Declaration | undefined {
  return declarations.findLast(({ whole, share = whole }) => share[0] <= offset && offset < share[1]);
}
