import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';

export type KeyPath = readonly PropertyKey[];

/** The value of a text, with the way back from any part of it to its place. */
export interface Parsed {
  value: unknown;
  /** The offset of the part at `path`, or of the nearest part above it that exists. */
  offsetOf(path: KeyPath): number;
}

export class ParseFailure extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** Both from 1. */
export function lineAndColumn(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split('\n');
  return { line: lines.length, column: lines[lines.length - 1].length + 1 };
}

/** JSON as people write it, with comments and final commas. An empty text has the value undefined. */
export function parseJson(text: string): Parsed {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length > 0)
    throw new ParseFailure(`Not valid JSON (${printParseErrorCode(errors[0].error)})`, errors[0].offset);
  const offsetOf = (path: KeyPath): number => {
    const node = tree && findNodeAtLocation(tree, [...path] as (string | number)[]);
    if (node) return (node.parent?.type === 'property' ? node.parent : node).offset;
    return path.length > 0 ? offsetOf(path.slice(0, -1)) : 0;
  };
  // The parser's objects have no prototype; their clones are ordinary ones.
  return { value: tree && structuredClone(getNodeValue(tree)), offsetOf };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
