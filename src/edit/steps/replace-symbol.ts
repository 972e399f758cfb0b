import { UserError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { ambiguity } from '../../code/resolve.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { declaredAlongside, type Part, stretchesOf } from '../../code/symbols.ts';
import { withItsLines } from '../../code/syntax/signatures.ts';
import { blockComment } from '../../languages/common/edits.ts';
import { type Declaration, isFunction, isType, type Span } from '../../languages/common/model.ts';
import { type Draft, type Splice, spliced } from '../draft.ts';
import { fitted, indentAt, type Style, styleOf, withLineEndsOf } from '../layout.ts';
import { checkSyntax, type SymbolSelector, selectedSymbol } from '../targets.ts';

export const PARTS = ['declaration', 'body', 'attributes', 'doc'] as const;

/** The place that is being written to. */
interface Spot extends Part {
  indent: string;
  style: Style;
  /** Ends a line, and indents the next as this one is. */
  newLine: string;
}

const over = ([start, end]: Span, text: string): Splice => ({ start, end, text });

/** What the code would declare at the top, were it there. */
export async function declaredBy(
  file: SourceFile,
  splice: Splice,
): Promise<{ trial: SourceFile; declared: Declaration[] }> {
  const trial = file.withText(spliced(file.text, [splice]));
  const { declarations } = await trial.syntax();
  const isNew = (one: Declaration | undefined): boolean =>
    one !== undefined && splice.start <= one.at && one.at < splice.start + splice.text.length;
  return { trial, declared: declarations.filter((one) => isNew(one) && !isNew(declarations[one.parent])) };
}

function docstringOf({ file, declaration: { doc, body } }: Part): string | undefined {
  return doc && body && doc[0] >= body[0] ? file.text.slice(...doc) : undefined;
}

/** Completes code that begins at the name, as `f = () => 2` does, or that leaves out `export` or the semicolon. */
function completed({ file, declaration }: Spot, code: string): string {
  const { head, at, name, whole, kind } = declaration;
  const prefix = file.text.slice(head, at);
  let text = new RegExp(`^${escapeRegExp(name)}\\s*[=:]`).test(code) && !/[,=]/.test(prefix) ? prefix + code : code;
  const isStatement =
    !text.endsWith('}') || /^(variable|field)$/.test(kind) || file.language?.edits.statementStart?.test(text);
  if (file.text[whole[1] - 1] === ';' && !/(;|\/\/.*|\*\/)$/.test(text) && isStatement) text += ';';
  return text;
}

/** One name of `int a = 1, b = 2;`. Undefined if the code is the whole statement. */
async function shareSplice(spot: Spot, code: string): Promise<Splice | undefined> {
  const { file, syntax, declaration } = spot;
  const siblings = syntax.declarations.filter(({ head }) => head === declaration.head);
  const { declared } = await declaredBy(file, over(declaration.whole, code));
  // The rest of the statement may be no symbol, as a destructuring pattern is not.
  const keepsRest = siblings.length > 1 || declared.some(({ share }) => share);
  const isWhole = keepsRest && siblings.every(({ name }) => declared.some((one) => one.name === name));
  if (!declaration.share || isWhole) return undefined;
  const prefix = file.text.slice(declaration.head, siblings[0].share?.[0]);
  const own = (code.startsWith(prefix) ? code.slice(prefix.length) : code).replace(/;$/, '');
  if (!declaration.isInseparable && /^[*&$]*[\p{L}\p{N}_$]+\s*([=:[]|$)/u.test(own))
    return over(declaration.share, own);
  const other = declaration.isInseparable || !prefix.trim() ? 'split it with replace_text' : `keep "${prefix.trim()}"`;
  throw new UserError(
    `${declaration.name} shares its statement with others: ${file.text.slice(declaration.head, declaration.whole[1])}\nPass all of that statement, or ${other}.`,
  );
}

async function declarationSplice(spot: Spot, typed: string, span: Span): Promise<Splice> {
  const { file, declaration, newLine } = spot;
  const fittedCode = await fitted(file, typed, spot.indent, spot.style, file.text.slice(...span));
  const share = declaration.share && (await shareSplice(spot, fittedCode));
  if (share) return share;
  const code = completed(spot, fittedCode);
  const { trial, declared } = await declaredBy(file, over(span, code));
  await checkSyntax(file, trial, [span[0], span[0] + code.length]);
  const fresh = declared.find(({ name }) => name === declaration.name) ?? declared[0];
  if (!fresh)
    throw new UserError(
      'The code declares nothing. For a body alone, pass part "body"; to remove a symbol, use delete_symbol.',
    );
  const alongside = declaredAlongside(spot)?.name;
  if (alongside && !(await trial.syntax()).declarations.some(({ name }) => name === alongside))
    throw new UserError(`${declaration.name} shares its statement with ${alongside}. Pass all of that statement.`);
  if (span[0] !== declaration.whole[0] || span[1] !== declaration.whole[1]) return over(span, code);

  // What the new code does not bring stays.
  const inCode = (offset: number): number => Math.max(0, offset - span[0]);
  const kept: Splice[] = [];
  const keep = (offset: number, text: string): unknown =>
    kept.push({ start: inCode(offset), end: inCode(offset), text });
  const { doc, attributes, head } = declaration;
  const docstring = docstringOf(spot);
  const leadEnd = attributes?.[0] ?? head;
  if (fresh.whole[0] >= (fresh.attributes?.[0] ?? fresh.head))
    keep(fresh.whole[0], file.text.slice(declaration.whole[0], leadEnd));
  if (attributes && !fresh.attributes) keep(fresh.head, file.text.slice(attributes[0], head));
  const { exportPrefix } = file.language?.edits ?? {};
  const exported = exportPrefix?.exec(file.text.slice(head, declaration.at))?.[0];
  if (exported && !exportPrefix?.test(trial.text.slice(fresh.head, fresh.at))) keep(fresh.head, exported);
  if (doc && docstring && !fresh.doc && fresh.body && trial.lineOf(fresh.body[0]) > trial.lineOf(fresh.at)) {
    keep(fresh.body[0], docstring + newLine.replace(/[ \t]*$/, indentAt(trial, fresh.body[0])));
  }
  return over(span, spliced(code, kept));
}

async function bodySplice(spot: Spot, typed: string): Promise<Splice> {
  const { file, declaration, indent, style, newLine } = spot;
  const { body, whole, name } = declaration;
  if (!body) throw new UserError(`${name} has no body. Replace its declaration.`);
  const old = file.text.slice(...body);
  const code = typed.trim();
  const inner = (): Promise<string> => fitted(file, typed, indent + style.unit, style);
  const emptyBlock = file.language?.edits.emptyBlock;
  if (emptyBlock && (isFunction(declaration) || isType(declaration))) {
    const isOnOwnLine = file.text.slice(file.startOf(file.lineOf(body[0])), body[0]).trim() === '';
    const margin = isOnOwnLine ? indentAt(file, body[0]) : indent + style.unit;
    const docstring = /^[ru]?["']/.test(code) ? undefined : docstringOf(spot);
    const text =
      [docstring, code && (await fitted(file, typed, margin, style, old))]
        .filter(Boolean)
        .join(style.lineEnd + margin) || emptyBlock;
    return isOnOwnLine
      ? over(body, text)
      : over([file.text.lastIndexOf(':', body[0]) + 1, body[1]], style.lineEnd + margin + text);
  }
  const isCode = isFunction(declaration) || isType(declaration) || declaration.kind === 'property';
  const isBlock = code.startsWith('{') && code.endsWith('}');
  const needsBraces =
    isCode &&
    !isBlock &&
    (old.startsWith('{') || (/^return\b|;\s*\S/.test(code) && /;$/.test(code) && !code.startsWith('=>')));
  const text = needsBraces
    ? `{${code && `${newLine}${style.unit}${await inner()}`}${newLine}}`
    : await fitted(file, typed, indent, style, old);
  if (!old.startsWith('=>')) return over(body, old.startsWith('{') && isCode ? text : text.replace(/;$/, ''));
  // In C#, a body after an arrow ends in a semicolon, and a block does not.
  return over([body[0], whole[1]], isBlock || needsBraces ? text : `=> ${text.replace(/^=>\s*|;$/g, '')};`);
}

async function leadSplice(spot: Spot, typed: string, part: 'attributes' | 'doc'): Promise<Splice> {
  const { file, declaration, style } = spot;
  const { body, attributes, head } = declaration;
  const old = declaration[part];
  if (typed.trim() === '') return over(old ? withItsLines(file.text, old) : [head, head], '');
  const isInside =
    part === 'doc' &&
    file.language?.edits.emptyBlock &&
    body &&
    declaration.kind !== 'variable' &&
    declaration.kind !== 'field';
  const indent = isInside ? indentAt(file, body[0]) : spot.indent;
  const text = await fitted(
    file,
    part === 'doc' ? (file.language?.edits.docComment ?? blockComment)(typed) : typed,
    indent,
    style,
  );
  if (old && !(isInside && old[0] < body[0])) return over(old, text);
  const at = isInside ? body[0] : part === 'doc' ? (attributes?.[0] ?? head) : head;
  return over([at, at], text + style.lineEnd + indent);
}

export async function replaceSymbol(
  draft: Draft,
  args: SymbolSelector & { code: string; part: (typeof PARTS)[number] },
): Promise<void> {
  const symbol = await selectedSymbol(draft, args);
  const plain = (text: string): string => text.replaceAll('\r\n', '\n').trim();
  const stretches = stretchesOf(symbol.parts);
  if (
    args.part === 'declaration' &&
    stretches.some(({ part, span }) => plain(part.file.text.slice(...span)) === plain(args.code))
  )
    return;

  const { file, declaration } = symbol.main;
  const [indent, style] = [indentAt(file, declaration.whole[0]), await styleOf(file, declaration.whole[0])];
  const spot = { ...symbol.main, indent, style, newLine: style.lineEnd + indent };
  // Code that declares the name several times stands for all its neighbouring parts, such as overloads.
  const { span } = stretches.find(
    (one) => one.part.file === file && one.span[0] <= declaration.at && declaration.at < one.span[1],
  ) ?? { span: declaration.whole };
  const declared =
    symbol.parts.length > 1 && args.part === 'declaration'
      ? (await declaredBy(file, over(span, await fitted(file, args.code, indent, style)))).declared
      : [];
  const isAll = declared.filter(({ name }) => name === declaration.name).length > 1;
  const rivals = symbol.parts.filter((part) => !part.declaration.isPrototype && part.declaration.kind !== 'impl');
  if (rivals.length > 1 && !(isAll && stretches.length === 1))
    throw ambiguity(
      draft.code,
      args.symbol,
      rivals.map((main) => ({ main, parts: [main] })),
    );

  const splice =
    args.part === 'declaration'
      ? await declarationSplice(spot, args.code, isAll ? span : declaration.whole)
      : args.part === 'body'
        ? await bodySplice(spot, args.code)
        : await leadSplice(spot, args.code, args.part);
  const after = draft.splice(file, [
    { ...splice, text: withLineEndsOf(file.text.slice(splice.start, splice.end), splice.text) },
  ]);
  await checkSyntax(file, after, [splice.start, splice.start + splice.text.length]);
  const now = args.part === 'body' && (await after.syntax()).declarations.find(({ at }) => at === declaration.at);
  const spilled = now ? after.text.slice(now.whole[1], splice.start + splice.text.length) : '';
  if (!/^\s*($|\/[/*]|#)/.test(spilled) && !declaration.share)
    throw new UserError(
      `This would stand outside ${declaration.name}: ${spilled.trim().slice(0, 80)}\nNothing was changed. A body of several statements needs braces.`,
    );
  if (args.part === 'declaration' || args.part === 'body')
    draft.written.push({ path: file.path, name: declaration.name });
}
