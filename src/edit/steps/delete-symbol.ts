import { UserError } from '../../base/errors.ts';
import { listSome } from '../../base/text.ts';
import { usesUnderOtherNames } from '../../code/aliases.ts';
import type { CodeCall } from '../../code/call.ts';
import { kinOf, listLines, mentionsOf, placesOf } from '../../code/mentions.ts';
import { referencesOf, searchedNameOf } from '../../code/references.ts';
import { withStubs } from '../../code/search-plan.ts';
import type { Site } from '../../code/servers/loaded-server.ts';
import { type CodeSymbol, declaredAlongside, type Part, partsOf, stretchesOf, symbolsOf } from '../../code/symbols.ts';
import { withItsLines } from '../../code/syntax/signatures.ts';
import { ServerAbsent } from '../../languages/common/failure.ts';
import { isFunction, isType, type Span } from '../../languages/common/model.ts';
import { holderOf } from '../../languages/common/source.ts';
import type { Draft, Splice } from '../draft.ts';
import { type SymbolSelector, selectedSymbol } from '../targets.ts';
import { reportLibraryCallers, whyNeeded, withoutOverrides } from './hidden-uses.ts';

/** An item of a list, with one of the commas beside it. */
export function withComma(text: string, [start, end]: Span): Span {
  const after = /^\s*,[ \t]*/.exec(text.slice(end, end + 200));
  const before = /,\s*$/.exec(text.slice(Math.max(0, start - 200), start));
  return after ? [start, end + after[0].length] : [start - (before?.[0].length ?? 0), end];
}

function removal(part: Part, span: Span): Splice {
  const { file, syntax, declaration } = part;
  const { text, language } = file;
  const holder = syntax.declarations[declaration.parent];
  if (declaration.isInseparable || (!declaration.share && declaredAlongside(part)))
    throw new UserError(`${declaration.name} shares its statement with others. Use replace_text.`);
  if (
    language?.edits.emptyBlock &&
    holder?.body &&
    text.slice(...holder.body).trim() === text.slice(Math.max(span[0], holder.body[0]), span[1]).trim()
  ) {
    return { start: span[0], end: span[1], text: language.edits.emptyBlock };
  }
  const isListed =
    declaration.share ||
    /^\s*,/.test(text.slice(span[1], span[1] + 20)) ||
    (declaration.kind === 'property' && text[span[1]] === ')');
  let [start, end] = withItsLines(text, isListed ? withComma(text, declaration.share ?? span) : span);
  // Of the blank lines on both sides, those of one side go too.
  const blanksAfter = /^([ \t]*\r?\n)*/.exec(text.slice(end, end + 200))?.[0].length ?? 0;
  const blanksBefore = /(?<=\n)([ \t]*\r?\n)+$/.exec(text.slice(Math.max(0, start - 200), start))?.[0].length ?? 0;
  if (text[end - 1] === '\n' && blanksBefore > 0 && (blanksAfter > 0 || /^\s*(\}|$)/.test(text.slice(end, end + 200))))
    start -= blanksBefore;
  else if (text[end - 1] === '\n' && (start === 0 || /[{:]\s*$/.test(text.slice(Math.max(0, start - 20), start))))
    end += blanksAfter;
  return { start, end, text: '' };
}

export function removeParts(draft: Draft, parts: Part[]): void {
  const stretches = stretchesOf(parts);
  for (const file of new Set(parts.map((part) => part.file))) {
    const splices = stretches.filter(({ part }) => part.file === file).map(({ part, span }) => removal(part, span));
    draft.splice(
      file,
      splices.map((one, at) => ({ ...one, start: Math.max(one.start, splices[at - 1]?.end ?? 0) })),
    );
  }
}

export function isOutside({ parts }: CodeSymbol): (site: Site) => boolean {
  return ({ file, at }) =>
    !parts.some(
      ({ file: own, declaration: { whole, share = whole } }) =>
        own.path === file.path && share[0] <= at && at < share[1],
    );
}

/** Where the parts that stay, such as a setter's getter, have the name only to declare it. */
function namesInOtherParts({ parts, main }: CodeSymbol): Span[] {
  const { file, syntax, declaration } = main;
  const isDeleted = (one: Part): boolean => parts.some((part) => part.declaration.at === one.declaration.at);
  const namesakes = partsOf(file, syntax).filter((part) => part.declaration.name === declaration.name);
  const all = symbolsOf(namesakes).find((symbol) => symbol.parts.some(isDeleted))?.parts ?? [];
  const staying = all.filter((part) => !isDeleted(part)).map((part) => part.declaration);
  const meaningOf = file.language?.symbols.meaningOf;
  if (staying.every((one) => meaningOf?.(one) !== meaningOf?.(declaration)))
    return staying.map(({ at }) => [at, at + 1]);
  // Prototypes need their definition, and the rest of a type may need this part's members.
  if (isType(declaration) || (!declaration.isPrototype && staying.every(({ isPrototype }) => isPrototype))) return [];
  // Python's `@name.setter` uses the first part, and no other.
  return staying.map(({ at, attributes }) => [attributes && !isDeleted(all[0]) ? attributes[0] : at, at + 1]);
}

/** Go finds interfaces at run time, as `fmt` does `String`, so that neither a reference nor an error shows the use. */
async function satisfiesImplicitInterface(code: CodeCall, { file, declaration }: Part): Promise<boolean> {
  if (!file.language?.symbols.hasImplicitInterfaces || declaration.kind !== 'method' || declaration.parent >= 0)
    return false;
  const found = await code.servers.ask(code, file.path, (server) => {
    const position = server.positionOf({ file, at: declaration.at });
    return server.request<unknown[]>('textDocument/implementation', file, { position }, code.signal);
  });
  return Boolean(found?.length);
}

/** Refuses if anything uses it, or may. Returns the declarations in stubs, which go with it. */
async function checkUnused(code: CodeCall, symbol: CodeSymbol): Promise<Part[]> {
  const { main } = symbol;
  const { name } = main.declaration;
  const target = searchedNameOf(symbol);
  const references = await referencesOf(code, target, 'bases');
  const { sites, unresolved, indirect, suspected, prose, unchecked, failure } = references;
  const refuse = (reason: string): never => {
    throw new UserError(`${name} was not deleted. ${reason}\nPass force to delete it all the same.`);
  };
  if (failure && !(failure instanceof ServerAbsent)) refuse(`Its references are not known: ${failure.message}`);
  const { quotes = `"'`, lateBinding } = main.file.language?.symbols ?? {};
  // A string that is just the name is how reflection refers to it.
  const isQuoted = ({ file, at }: Site): boolean =>
    file.text[at - 1] === file.text[at + name.length] && quotes.includes(file.text[at - 1]);
  const quoted = lateBinding && !failure ? suspected : prose.filter(isQuoted);
  const stubs = (await withStubs(main, sites)).filter(({ file }) => file.path !== main.file.path);
  const declaring = namesInOtherParts(symbol);
  const isUse = ({ file, at }: Site): boolean =>
    file.path !== main.file.path || !declaring.some(([start, end]) => start <= at && at < end);
  const named = [...sites, ...indirect, ...unresolved, ...quoted]
    .filter(isOutside({ main, parts: [...symbol.parts, ...stubs] }))
    .filter(isUse);
  const uses = failure ? named : await withoutOverrides(code, main, references, named);
  if (uses.length > 0) refuse(`It is used, or may be:\n${listLines(code, uses, 40)}`);
  const aliased = (await usesUnderOtherNames(code, target, references)).filter(isOutside(symbol));
  if (aliased.length > 0) refuse(`It is used under another name:\n${listLines(code, aliased, 40)}`);
  for (const doubt of references.doubts) code.gaps.add(doubt);
  if (unchecked > 0 || code.gaps.size > 0)
    refuse(
      [...code.gaps.messages, ...(unchecked > 0 ? [`${unchecked} hits of its name were not checked.`] : [])].join(' '),
    );
  if (!failure && (await satisfiesImplicitInterface(code, main)))
    refuse('It implements an interface, through which it may be called.');
  const reason = whyNeeded(code, main, references);
  if (reason) refuse(reason);
  reportLibraryCallers(code, references);
  const others = await mentionsOf(code, name, Object.values(kinOf(code, main.file.path)).flat(), true);
  const left = placesOf(code, [...prose.filter(isOutside(symbol)), ...others]);
  if (left.length > 0) code.notes.add(`Comments, strings or other files still have the name: ${listSome(left)}.`);
  return stubs;
}

function noteShiftedValues({ notes }: CodeCall, part: Part): void {
  const { file, syntax, declaration } = part;
  const isNumbered = (one: Part): boolean =>
    holderOf(one)?.kind === 'enum' || Boolean(file.language?.symbols.isNumberedByPlace?.(one));
  const next = syntax.declarations.find(({ parent, at }) => parent === declaration.parent && at > declaration.at);
  if (!next || isFunction(next) || next.signature.includes('=')) return;
  if (isNumbered(part) && isNumbered({ ...part, declaration: next }))
    notes.add(`${next.name} has another number now, and so may those after it.`);
}

export async function deleteSymbol(draft: Draft, args: SymbolSelector & { force: boolean }): Promise<void> {
  const symbol = await selectedSymbol(draft, args);
  const stubs = args.force ? [] : await checkUnused(draft.code, symbol);
  if (!args.force) draft.tracedNames.add(symbol.main.declaration.name);
  noteShiftedValues(draft.code, symbol.main);
  removeParts(draft, [...symbol.parts, ...stubs]);
}
