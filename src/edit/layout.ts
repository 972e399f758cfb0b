/** Fits new code to a file's indentation and line ends. */
import { SourceFile } from '../code/source-file.ts';
import { isProse } from '../languages/common/model.ts';

export interface Style {
  /** One level of indentation. */
  unit: string;
  lineEnd: string;
  charset?: string;
}

function indentOf(line: string): string {
  return (/^[ \t]*/.exec(line) as RegExpExecArray)[0];
}

export function indentAt(file: SourceFile, offset: number): string {
  return indentOf(file.lineText(file.lineOf(offset)));
}

/** The step by which lines are most often indented further. */
function unitIn(text: string): string | undefined {
  const counts = new Map<string, number>();
  let previous: string | undefined;
  for (const line of text.split('\n', 2000)) {
    if (/^\s*(\*|$)/.test(line)) continue;
    const indent = indentOf(line);
    const step = previous !== undefined && indent.startsWith(previous) ? indent.slice(previous.length) : '';
    if (/^(\t| {2,8})$/.test(step)) counts.set(step, (counts.get(step) ?? 0) + 1);
    previous = indent;
  }
  return [...counts].sort((a, b) => b[1] - a[1] || a[0].length - b[0].length)[0]?.[0];
}

/** What the file does near `offset`; where it shows nothing, what `.editorconfig` says. */
export async function styleOf(file: SourceFile, offset = 0): Promise<Style> {
  const { text, language, path } = file;
  const lineBreak = [text.indexOf('\n', offset), text.lastIndexOf('\n')].find((at) => at >= 0);
  const lineEnd = lineBreak === undefined ? undefined : text[lineBreak - 1] === '\r' ? '\r\n' : '\n';
  const unit = unitIn(text);
  if (unit && lineEnd) return { unit, lineEnd };
  const { parse } = (await import('editorconfig')).default;
  const { indent_style, indent_size, end_of_line, charset } = await parse(path).catch(
    () => ({}) as Awaited<ReturnType<typeof parse>>,
  );
  const { indent: usual = '    ' } = language?.edits ?? {};
  const usesTabs = indent_style ? indent_style === 'tab' : usual === '\t';
  const width = typeof indent_size === 'number' ? Math.min(indent_size, 16) : usual === '\t' ? 4 : usual.length;
  return {
    unit: unit ?? (usesTabs ? '\t' : ' '.repeat(width)),
    lineEnd: lineEnd ?? (end_of_line === 'crlf' ? '\r\n' : '\n'),
    charset: `${charset}`,
  };
}

/** The lines that begin inside a string, where indentation is part of the value. A docstring is no such value. */
async function linesInStrings({ path, language }: SourceFile, code: string): Promise<Set<number>> {
  if (!language || !/[`"']|<<</.test(code) || !code.includes('\n')) return new Set();
  const { opening = '' } = language.edits;
  const snippet = new SourceFile(path, Buffer.from(opening + code));
  const syntax = await snippet.syntax();
  const lines = new Set<number>();
  for (let line = 2; line <= snippet.lineCount; line++) {
    const at = snippet.startOf(line) - 1;
    if (!isProse(syntax, at)) continue;
    const start = syntax.prose.findLast((offset, place) => place % 2 === 0 && offset <= at) as number;
    const isComment =
      snippet.text.startsWith('/*', start) ||
      /^\s*r?("""|''')$/.test(snippet.text.slice(0, start)) ||
      syntax.declarations.some(({ doc }) => doc && doc[0] <= at && at < doc[1]);
    if (!isComment) lines.add(line - 1);
  }
  return lines;
}

/**
 * The code for a place whose line has this indentation. Its first line gets none, since it continues that line.
 * `replacing` is the code that was there: what is indented like that is taken to be in the file's style already.
 */
export async function fitted(
  file: SourceFile,
  code: string,
  indent: string,
  { unit, lineEnd }: Style,
  replacing = '',
): Promise<string> {
  const text = code
    .replaceAll('\r\n', '\n')
    .replace(/^\s*\n/, '')
    .trimEnd();
  const lines = text.split('\n');
  const fixed = await linesInStrings(file, text);
  // Callers often trim the first line and no other. Then the closing line, or the one after a comment, shows the margin.
  const rest = lines.filter((line, at) => at > 0 && line.trim() !== '' && !fixed.has(at));
  // Where blocks are only indented, a last bracket may close the last statement of the body.
  const mayClose = !file.language?.edits.emptyBlock || /[([{]\s*$/.test(lines[0]);
  const closing = mayClose && /^\s*[)\]}]/.test(rest.at(-1) ?? '') && rest.at(-1);
  const following = /^\s*(\/[/*]|#|@|\[)/.test(lines[0]) && rest.find((line) => !/^\s*\*/.test(line));
  const guess = indentOf(following || closing || '');
  const margin = indentOf(lines[0]) || (rest.every((line) => line.startsWith(guess)) ? guess : '');
  const own = unitIn([margin + lines[0].trimStart(), ...rest].join('\n'));
  const converts =
    own !== undefined && own !== unit && own !== unitIn(indent + replacing) && /^(\t| {2}| {4})$/.test(own);
  return lines
    .map((line, at) => {
      if (at === 0) return line.trimStart();
      if (fixed.has(at) || (margin === indent && !converts)) return line;
      if (line.trim() === '') return '';
      if (!line.startsWith(margin)) return line.startsWith('#') ? line : indent + line.trimStart();
      const inner = line.slice(margin.length);
      return indent + (converts ? indentOf(inner).replaceAll(own, unit) + inner.trimStart() : inner);
    })
    .join(lineEnd);
}

/** `after`, with the very lines of `before` wherever only their ends differ. So mixed line ends survive. */
export function withLineEndsOf(before: string, after: string): string {
  const [old, lines] = [before, after].map((text) => text.split(/(?<=\n)/));
  const isSame = (a: string | undefined, b: string): boolean => a?.replace('\r\n', '\n') === b.replace('\r\n', '\n');
  let first = 0;
  for (; first < lines.length && isSame(old[first], lines[first]); first++) lines[first] = old[first];
  for (
    let back = 1;
    lines.length - back >= first && isSame(old[old.length - back], lines[lines.length - back]);
    back++
  ) {
    lines[lines.length - back] = old[old.length - back];
  }
  return lines.join('');
}
