/** A source file with parts of it left out, for documents. */
import { type Declaration, type FileSyntax, isFunction, type Span } from '../../languages/common/model.ts';

export interface Abridgement {
  /** What stands for a function's body; undefined keeps it. */
  body: string | undefined;
  drops?(declaration: Declaration): boolean;
  dropsDocs?: boolean;
  dropsAttributes?: boolean;
}

/** The span with the rest of its lines, where nothing else is on them. */
export function withItsLines(text: string, [start, end]: Span): Span {
  const lineStart = start === 0 ? 0 : text.lastIndexOf('\n', start - 1) + 1;
  const rest = /[ \t]*(\r?\n|$)/y;
  rest.lastIndex = end;
  return text.slice(lineStart, start).trim() === '' && rest.test(text) ? [lineStart, rest.lastIndex] : [start, end];
}

export function abridged(text: string, { declarations }: FileSyntax, options: Abridgement): string {
  const cuts: { span: Span; stand?: string }[] = [];
  for (const declaration of declarations) {
    const { whole, doc, attributes, body, kind } = declaration;
    if (options.drops?.(declaration)) cuts.push({ span: withItsLines(text, whole) });
    if (doc && options.dropsDocs) cuts.push({ span: withItsLines(text, doc) });
    if (attributes && options.dropsAttributes) cuts.push({ span: withItsLines(text, attributes) });
    if (!body || options.body === undefined) continue;
    const source = text.slice(...body);
    if (!isFunction(declaration) && !(kind === 'property' && source.includes('\n'))) continue;
    // A docstring stays, though it is part of the body.
    if (doc && doc[0] >= body[0]) cuts.push({ span: [doc[1], body[1]] });
    else
      cuts.push({
        span: body,
        stand: source[0] === '{' ? `{ ${options.body} }` : source.startsWith('=>') ? '=> ...' : '...',
      });
  }
  let done = 0;
  let result = '';
  for (const { span, stand = '' } of cuts.sort((a, b) => a.span[0] - b.span[0] || b.span[1] - a.span[1])) {
    if (span[0] < done) continue;
    result += text.slice(done, span[0]) + stand;
    done = span[1];
  }
  return result + text.slice(done);
}
