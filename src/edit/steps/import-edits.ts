/** Adds one import to a file, or takes one out, and leaves the rest as it is written. */
import { UserError } from '../../base/errors.ts';
import { SourceFile } from '../../code/source-file.ts';
import { withItsLines } from '../../code/syntax/signatures.ts';
import {
  type Binding,
  type Example,
  holds,
  type Import,
  type ImportedName,
  type ImportRules,
  type ImportShape,
  isStatement,
} from '../../languages/common/imports.ts';
import { isFunction, isType, type Span } from '../../languages/common/model.ts';
import type { Draft, Splice } from '../draft.ts';
import { styleOf } from '../layout.ts';
import { checkSyntax } from '../targets.ts';
import { conditionalIn, insideGuard } from './conditionals.ts';

export interface Placing {
  /** Statements whose style counts where the file shows none. */
  examples?: Example[];
  /** It must stand above this offset. */
  before?: number;
}

const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });
const removal = ([start, end]: Span): Splice => ({ start, end, text: '' });

export function importRulesOf({ language, path }: SourceFile, name = path): ImportRules {
  if (language?.imports) return language.imports;
  throw new UserError(
    `The language of ${name} is not supported, so Freshet cannot read its imports. replace_text edits any text.`,
  );
}

export async function statementsOf(file: SourceFile): Promise<Import[]> {
  return (await file.syntax()).imports.filter(isStatement);
}

export async function examplesIn(file: SourceFile): Promise<Example[]> {
  return (await statementsOf(file)).map((statement) => ({ text: file.text, statement }));
}

/** The blanks that begin the line. A lone CR ends one too. */
function marginAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1;
  return (/^[ \t]*/.exec(text.slice(start, offset)) as RegExpExecArray)[0];
}

/** An item of a list, with one comma; if it has a line to itself, with that line and its comment. */
export function withoutItem(text: string, [start, end]: Span): Splice {
  const after = /^\s*,(?:[ \t]*\\\r?\n)?[ \t]*/.exec(text.slice(end, end + 200))?.[0];
  if (after === undefined)
    return removal([start - (/,[\s\\]*$/.exec(text.slice(Math.max(0, start - 200), start))?.[0].length ?? 0), end]);
  const comment = /^(\/\/|#).*/.exec(text.slice(end + after.length, end + 500))?.[0] ?? '';
  const line = withItsLines(text, [start, end + after.length + comment.length]);
  return removal(text[line[1] - 1] === '\n' ? line : [start, end + after.length]);
}

export function withoutStatement(text: string, span: Span): Splice {
  let [start, end] = withItsLines(text, span);
  if (start === span[0] && end === span[1])
    return removal([start, end + (/^[ \t]*;?[ \t]*\r?(?!\n)/.exec(text.slice(end, end + 40))?.[0].length ?? 0)]);
  // Of the blank lines on both sides, those of one side go too.
  const blanksAfter = /^([ \t]*\r?\n)*/.exec(text.slice(end, end + 200))?.[0].length ?? 0;
  const before = text.slice(Math.max(0, start - 200), start);
  if (start === 0 || /\(\s*$/.test(before)) end += blanksAfter;
  else if (blanksAfter > 0 || /^\s*(\)|$)/.test(text.slice(end, end + 200)))
    start -= /(?<=\n)([ \t]*\r?\n)+$/.exec(before)?.[0].length ?? 0;
  return removal([start, end]);
}

/** Takes out a name, or all of an import. What is left of its statement stays valid. */
export async function withoutImport(file: SourceFile, statement: Import, name?: ImportedName): Promise<Splice> {
  const { text, language } = file;
  const { names, list, share, group, whole } = statement;
  if (name && names.length > 1) {
    const listed = names.filter(({ span }) => list && holds(list, span[0]));
    return withoutItem(text, list && listed.length === 1 && listed[0] === name ? list : name.span);
  }
  if (share) return withoutItem(text, share);
  const filler = statement.isAlone && language?.edits.emptyBlock;
  if (filler) return { start: whole[0], end: whole[1], text: filler };
  const isLast =
    group &&
    !(await statementsOf(file)).some((one) => one.span[0] !== statement.span[0] && one.group?.[0] === group[0]);
  return withoutStatement(text, isLast ? group : whole);
}

/** More items after the last of a list, on lines of their own if that has one. */
export async function withItems(file: SourceFile, list: Span, last: Span, items: string[]): Promise<Splice> {
  const { text } = file;
  if (!/[\r\n][ \t]*$/.test(text.slice(list[0], last[0])) || text.slice(...list).includes('\\'))
    return insertion(last[1], items.map((item) => `, ${item}`).join(''));
  const lead = (await styleOf(file, last[0])).lineEnd + marginAt(text, last[0]);
  const [rest, comma, comment] = /^([ \t]*,)?([ \t]*(?:\/\/|#).*)?/.exec(
    text.slice(last[1], list[1]),
  ) as RegExpExecArray;
  const added = items.map((item) => lead + item).join(',');
  return { start: last[1], end: last[1] + rest.length, text: `,${comment ?? ''}${added}${comma ? ',' : ''}` };
}

/** A statement on the line below another, in the same block. */
export async function below(file: SourceFile, { whole, span }: Import, statement: string): Promise<Splice> {
  const { lineEnd } = await styleOf(file, span[0]);
  const isAfterCode = /[:;][ \t]*$/.test(file.text.slice(Math.max(0, span[0] - 20), span[0]));
  if (isAfterCode && file.language?.edits.emptyBlock) return insertion(span[1], `; ${statement}`);
  return insertion(whole[1], lineEnd + marginAt(file.text, span[0]) + statement);
}

export async function printed(file: SourceFile, shape: ImportShape, more: Example[] = []): Promise<string> {
  const text = importRulesOf(file).print?.(shape, [...(await examplesIn(file)), ...more]);
  if (text === undefined) throw new UserError(`Freshet cannot write that import in ${file.language?.title}.`);
  return text;
}

/** The imports in a piece of code. None if it does not parse. */
async function importsInCode({ path, language }: SourceFile, code: string): Promise<Example[]> {
  const snippet = new SourceFile(path, Buffer.from(`${language?.edits.opening ?? ''}${code}\n`));
  return (await snippet.syntax()).errors.length > 0 ? [] : examplesIn(snippet);
}

/** What a caller has typed as a statement, with its final semicolon or without. */
export async function importsTyped(file: SourceFile, typed: string): Promise<Example[]> {
  const found = await importsInCode(file, typed);
  return found.length > 0 ? found : importsInCode(file, `${typed};`);
}

export function isSameBinding(a: Binding, b: Binding): boolean {
  return a.kind === b.kind && a.name === b.name && a.local === b.local;
}

export function isSameModule(a: ImportShape, b: ImportShape): boolean {
  return a.kind === b.kind && a.module === b.module && (a.form ?? '') === (b.form ?? '');
}

async function intoGroup(file: SourceFile, pool: Import[], wanted: Import, line: string): Promise<Splice | undefined> {
  const { sortKey, group } = importRulesOf(file);
  const keyOf = (one: Import): string => sortKey?.(one) ?? '';
  const { lineEnd, unit } = await styleOf(file);
  const sortable = pool.filter(keyOf);
  const members = sortable.filter((one) => one.group);
  if (!group || !keyOf(wanted) || sortable.length === 0) return undefined;
  // A key begins with its section, and a blank line parts those.
  const gap = (other: Import): string => lineEnd.repeat(keyOf(other)[0] === keyOf(wanted)[0] ? 1 : 2) + unit;
  const own = group.lineOf(line);
  if (members.length === 0) {
    const [only] = sortable.slice(-1);
    const lines = [group.lineOf(file.text.slice(only.span[0], only.whole[1])), own];
    const text = (keyOf(only) < keyOf(wanted) ? lines : lines.reverse()).join(gap(only));
    return { start: only.span[0], end: only.whole[1], text: group.around(lineEnd + unit + text + lineEnd) };
  }
  const section = members.filter((one) => keyOf(one)[0] === keyOf(wanted)[0]);
  const near = section.length > 0 ? section : members;
  const next = near.find((one) => keyOf(one) > keyOf(wanted));
  const last = near[near.length - 1];
  return next ? insertion(next.whole[0], own + gap(next)) : insertion(last.whole[1], gap(last) + own);
}

async function newStatement(file: SourceFile, pool: Import[], wanted: Import, code: string): Promise<Splice> {
  const { leads = () => false } = importRulesOf(file);
  const { lineEnd } = await styleOf(file);
  const { declarations, importsStart } = await file.syntax();
  const statement = code.replace(/\r?\n/g, lineEnd);
  const allowed = pool.filter((one) => leads(one) || !leads(wanted));
  const last =
    allowed.findLast(({ kind }) => kind === wanted.kind) ?? allowed.findLast(({ kind }) => kind === 'import');
  if (last) return below(file, last.group ? { ...last, span: last.group, whole: last.group } : last, statement);
  const [first] = pool;
  if (first) return insertion(first.whole[0], statement + lineEnd + marginAt(file.text, first.span[0]));
  const at = insideGuard(file)?.[0] ?? importsStart;
  if (at > 0) return insertion(at, lineEnd + lineEnd + statement);
  const [top] = declarations;
  const spacing = top?.whole[0] === 0 && (isFunction(top) || isType(top)) ? file.language?.edits.topLevelSpacing : 1;
  return insertion(0, statement + lineEnd + (/^\r?\n|^$/.test(file.text) ? '' : lineEnd.repeat(spacing ?? 1)));
}

/** The imports that hold for all of the file, and that a new one may follow. */
async function poolOf(file: SourceFile, before = file.text.length): Promise<Import[]> {
  const isConditional = conditionalIn(file);
  const all = (await statementsOf(file)).filter(
    (one) => !one.scope && !one.isConditional && !isConditional(one.span[0]),
  );
  const outermost = all.filter(({ span, group = span }) => marginAt(file.text, group[0]) === '');
  return (outermost.length > 0 ? outermost : all).filter(({ span }) => span[0] < before);
}

async function applied(draft: Draft, file: SourceFile, splice: Splice): Promise<SourceFile> {
  const after = draft.splice(file, [splice]);
  await checkSyntax(file, after, [splice.start, splice.start + splice.text.length]);
  return after;
}

async function addOne(
  draft: Draft,
  file: SourceFile,
  typed: Example,
  placing: Placing,
  isForTypes: boolean,
): Promise<SourceFile> {
  const rules = importRulesOf(file);
  const { text, statement: wanted } = typed;
  const general = await poolOf(file, placing.before);
  const forTypes = (await statementsOf(file)).filter((one) => one.isTypeOnly && one.isConditional && !one.scope);
  const pool = isForTypes ? forTypes : general;
  const known = [...general, ...forTypes].filter((one) => isSameModule(one, wanted));
  const isWeak = (one: Import, name: Binding): boolean => Boolean(one.isTypeOnly || name.isTypeOnly);
  const twins = (name: Binding) =>
    known.flatMap((one) => one.names.filter((other) => isSameBinding(other, name)).map((other) => ({ one, other })));
  for (const name of wanted.names.filter((one) => !isForTypes && !isWeak(wanted, one))) {
    // A name that was there for types alone makes way for the full import.
    const weak = twins(name).find(({ one, other }) => isWeak(one, other));
    if (weak)
      return addOne(
        draft,
        draft.splice(file, [await withoutImport(file, weak.one, weak.other)]),
        typed,
        placing,
        false,
      );
  }
  const missing = wanted.names.filter((name) => twins(name).length === 0);
  if (missing.length === 0 && (wanted.names.length > 0 || known.some(({ names }) => names.length === 0))) return file;

  const attributes = wanted.attributes ?? known.find((one) => one.attributes)?.attributes;
  const isListed = ({ list }: Import, { span }: ImportedName): boolean => list !== undefined && holds(list, span[0]);
  const lastListed = (one: Import): ImportedName | undefined => one.names.findLast((name) => isListed(one, name));
  const kin = known.find(
    (one) =>
      pool.includes(one) &&
      (isForTypes || Boolean(one.isTypeOnly) === Boolean(wanted.isTypeOnly)) &&
      one.attributes === attributes &&
      /^[\s,)}]*$|^[\s,]*(#|\/\/)/.test(file.text.slice(lastListed(one)?.span[1] ?? 0, one.list?.[1])),
  );
  const last = kin && lastListed(kin);
  // In a list within a list, an item's text is not all of its name.
  const isFlat = !/.[{]/s.test(wanted.list ? text.slice(...wanted.list) : '');
  if (kin?.list && last && isFlat && missing.length > 0 && missing.every((name) => isListed(wanted, name)))
    return applied(
      draft,
      file,
      await withItems(
        file,
        kin.list,
        last.span,
        missing.map(({ span }) => text.slice(...span)),
      ),
    );

  const isReprinted = rules.isRestyled || wanted.share || wanted.group || missing.length < wanted.names.length;
  const code =
    rules.print && isReprinted
      ? text.slice(wanted.whole[0], wanted.span[0]) +
        (await printed(file, { ...wanted, names: missing, attributes }, [...(placing.examples ?? []), typed])) +
        text.slice(wanted.span[1], wanted.whole[1])
      : text.slice(...wanted.whole);
  if (isForTypes && rules.typeBlock && pool.length === 0) {
    const ready = await addImport(draft, file, rules.typeBlock.needs);
    const { lineEnd, unit } = await styleOf(ready);
    const block = `${lineEnd}${rules.typeBlock.opening}${lineEnd}${unit}${code}`;
    return applied(draft, ready, await below(ready, (await poolOf(ready)).at(-1) as Import, block));
  }
  // One that comes after code is there for a reason of its own, such as a cycle.
  const firstCode = (await file.syntax()).declarations.find(
    (one) => (isFunction(one) || isType(one)) && !one.isPrototype,
  );
  const early = pool.filter(
    ({ span, kind }) => isForTypes || kind === 'reexport' || !firstCode || span[0] < firstCode.at,
  );
  return applied(
    draft,
    file,
    (await intoGroup(file, early, wanted, code)) ?? (await newStatement(file, early, wanted, code)),
  );
}

/** `wanted` is a statement, a module's name, or the shape of a statement. What the file has already is not added again. */
export async function addImport(
  draft: Draft,
  file: SourceFile,
  wanted: string | ImportShape,
  placing: Placing = {},
): Promise<SourceFile> {
  const rules = importRulesOf(file);
  const isTyped = typeof wanted === 'string';
  const code = isTyped ? wanted.trim() : await printed(file, wanted, placing.examples);
  let found = await importsTyped(file, code);
  if (found.length === 0) found = await importsInCode(file, rules.statementFor(code.replace(/;$/, '')) ?? '');
  if (found.length === 0)
    throw new UserError(`This does not parse as an import, or as the name of a module: ${code}\nNothing was changed.`);
  const isForTypes = ({ statement }: Example): boolean =>
    Boolean(rules.typeBlock && (isTyped ? statement.isTypeOnly : wanted.isTypeOnly));
  if (found.some((one) => one.statement.isConditional && !isForTypes(one)))
    return applied(draft, file, await newStatement(file, await poolOf(file), found[0].statement, code));
  let now = file;
  for (const one of found) now = await addOne(draft, now, one, placing, isForTypes(one));
  return now;
}

/** Takes out, one at a time, each name that passes the test. `importsOf` gives the statements of each new version. */
export async function removeNames(
  draft: Draft,
  file: SourceFile,
  isGoing: (name: ImportedName, statement: Import) => boolean,
  importsOf = statementsOf,
): Promise<SourceFile> {
  for (const statement of await importsOf(file)) {
    const name = statement.names.find((one) => isGoing(one, statement));
    if (name)
      return removeNames(draft, draft.splice(file, [await withoutImport(file, statement, name)]), isGoing, importsOf);
  }
  return file;
}
