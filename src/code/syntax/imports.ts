/** Puts a file's imports in order, each with the comments that belong to it, and finds where new ones begin. */
import type { Node } from 'web-tree-sitter';
import { type FoundImport, type Import, type ImportRules, isStatement } from '../../languages/common/imports.ts';
import { headerEnd } from './header.ts';

/** It is about the line below it, wherever that stands. */
const FOR_NEXT_LINE = /^#\[|@ts-(ignore|expect-error)|-next-line|disable-next|\b(biome|prettier)-ignore\b/m;
const TRAILING_COMMENT = /[ \t]*(?:(?:\/\/|#)[^\r\n]*|\/\*[^\r\n]*?\*\/(?=[ \t]*(?:[\r\n]|$)))/y;

/** `leadOf` tells where the comments and attributes directly above an offset begin. */
export function withComments(found: FoundImport[], text: string, leadOf: (offset: number) => number): Import[] {
  const sorted = found.toSorted((a, b) => a.moduleSpan[0] - b.moduleSpan[0]);
  const spans = sorted.map((one): Import['whole'] => {
    if (!isStatement(one)) return one.span;
    TRAILING_COMMENT.lastIndex = one.span[1];
    return [leadOf(one.span[0]), TRAILING_COMMENT.test(text) ? TRAILING_COMMENT.lastIndex : one.span[1]];
  });
  const areNeighbours = (at: number): boolean =>
    at >= 0 && at + 1 < spans.length && /^[ \t]*\r?\n[ \t]*$/.test(text.slice(spans[at][1], spans[at + 1][0]));
  return sorted.map((one, at) => {
    const [start, end] = spans[at];
    // Above the first of several imports, or at the top of the file, a comment is a heading.
    const isHeading = start === 0 || (areNeighbours(at) && !areNeighbours(at - 1));
    const isOwn = !isHeading || FOR_NEXT_LINE.test(text.slice(start, one.span[0]));
    return { ...one, whole: [isOwn ? start : one.span[0], end] };
  });
}

/** The end of what must stay above the imports: the header, comments that stand apart, and the language's own. */
export function importsStartIn(root: Node, rules: ImportRules | undefined, text: string): number {
  let start = headerEnd(text);
  for (let node = root.firstNamedChild; node; node = node.nextNamedSibling) {
    const end = node.startIndex + node.text.trimEnd().length;
    const isComment = node.type.endsWith('comment');
    const precedes = isComment ? /^[ \t]*\r?\n\s*\n/.test(text.slice(end, end + 200)) : rules?.precedes?.(node);
    if (typeof precedes === 'number') return precedes;
    if (precedes) start = Math.max(start, end);
    else if (!isComment) break;
  }
  TRAILING_COMMENT.lastIndex = start;
  return start > 0 && TRAILING_COMMENT.test(text) ? TRAILING_COMMENT.lastIndex : start;
}
