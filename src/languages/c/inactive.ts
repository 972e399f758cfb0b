/** The branches of `#if` that clangd has passed over. Every version of it gives their lines as tokens of comments. */
import { pathToFileURL } from 'node:url';
import type { SemanticTokens } from 'vscode-languageserver-protocol';
import type { Span } from '../common/model.ts';
import type { ServerLink } from '../common/server.ts';
import type { SourceText } from '../common/source.ts';

const CONDITION = /^[ \t]*#[ \t]*(?:if|el|endif)/m;
const NUMBERS_PER_TOKEN = 5;

export const LINE_BREAK = /\r\n|[\r\n]/g;

/** From 0, in a document that is open. */
export async function inactiveLines(
  { path, text }: SourceText,
  link: ServerLink,
  signal: AbortSignal,
): Promise<Set<number>> {
  const lines = new Set<number>();
  const comment = link.capabilities.semanticTokensProvider?.legend.tokenTypes.indexOf('comment');
  if (comment === undefined || !CONDITION.test(text)) return lines;
  const textDocument = { uri: pathToFileURL(path).href };
  const tokens = await link.request<SemanticTokens | null>(
    'textDocument/semanticTokens/full',
    { textDocument },
    signal,
  );
  const data = tokens?.data ?? [];
  for (let [at, line] = [0, 0]; at < data.length; at += NUMBERS_PER_TOKEN) {
    line += data[at];
    if (data[at + 3] === comment) lines.add(line);
  }
  return lines;
}

export async function inactiveIn(file: SourceText, link: ServerLink, signal: AbortSignal): Promise<Span[]> {
  const lines = await inactiveLines(file, link, signal);
  return lines.size === 0 ? [] : spansOf(file.text, (line) => lines.has(line));
}

/** The runs of such lines, without the conditions and the blank lines at their ends. */
export function spansOf(text: string, isInactive: (line: number) => boolean): Span[] {
  const spans: Span[] = [];
  let run: Span | undefined;
  let isContinued = false;
  for (const [line, { 1: content, index }] of [...text.matchAll(/([^\r\n]*)(?:\r\n|[\r\n]|$)/g)].entries()) {
    const isCondition: boolean = isContinued || CONDITION.test(content);
    isContinued = isCondition && content.endsWith('\\');
    if (!isInactive(line)) run = undefined;
    else if (isCondition || content.trim() === '') continue;
    else if (run) run[1] = index + content.length;
    else {
      run = [index, index + content.length];
      spans.push(run);
    }
  }
  return spans;
}
