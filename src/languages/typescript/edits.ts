import { escapeRegExp } from '../../base/glob.ts';
import { C_KEYWORDS, type EditRules } from '../common/edits.ts';
import type { Span } from '../common/model.ts';
import type { SourceText } from '../common/source.ts';

/** `{ a: b }` becomes `{ a }` when `b` is renamed to `a`, as the opposite rename has spelt it out. */
function withShorthand({ text }: SourceText, [start, end]: Span, newName: string): Span {
  const [before, after] = [text.slice(Math.max(0, start - 200), start), text.slice(end, end + 200)];
  const word = escapeRegExp(newName);
  const key = /^\s*[,}]/.test(after) ? new RegExp(`(?<=[{,]\\s*)${word}: $`).exec(before)?.[0] : undefined;
  const value = /[{,]\s*$/.test(before) ? new RegExp(`^: ${word}(?=\\s*[,}])`).exec(after)?.[0] : undefined;
  // Only between braces: in a list of parameters, the same words are a name and its type.
  const opener = /([{(])[^{}()]*$/.exec(before.replace(/\([^()]*\)|\{[^{}]*\}/g, ''))?.[1];
  return opener === '(' ? [start, end] : [start - (key?.length ?? 0), end + (value?.length ?? 0)];
}

export const edits: EditRules = {
  indent: '  ',
  keywords: `${C_KEYWORDS} await catch class debugger delete export extends false finally function import in instanceof let new null static super this throw true try typeof var with yield`,
  nameSigns: { anywhere: '$', first: '#' },
  membersMayBeKeywords: true,
  namespacesAreBlocks: true,
  exportPrefix: /^export (default )?/,
  statementStart: /^(export )?(const|let|var|type) /m,
  shortenRename: withShorthand,
};
