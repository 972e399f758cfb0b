/** What an edit is aimed at, and whether that is still as its caller saw it. */

import { UserError } from '../base/errors.ts';
import { nameAt } from '../code/name-at.ts';
import { searchedNameOf } from '../code/references.ts';
import type { Subject } from '../code/relations.ts';
import { resolveSymbol } from '../code/resolve.ts';
import { keyOfSymbol, versionsIn, WHOLE_FILE } from '../code/seen-versions.ts';
import type { SourceFile } from '../code/source-file.ts';
import { type CodeSymbol, describePart, stretchesOf } from '../code/symbols.ts';
import type { Span } from '../languages/common/model.ts';
import type { Draft } from './draft.ts';
import { differsFromRows, placeAsSeen } from './seen-places.ts';

const SHOWN_LENGTH = 12_000;

export interface SymbolSelector {
  symbol: string;
  path?: string;
  version?: string;
}

function outdated(
  draft: Draft,
  what: string,
  file: SourceFile,
  span: Span,
  version: string,
  isFile: boolean,
): UserError {
  const text = file.text.slice(file.startOf(file.lineOf(span[0])), span[1]);
  const isCut = text.length > SHOWN_LENGTH;
  const { seen, isSessionless } = draft.host.client;
  if (!isCut) draft.onRefusal = () => seen.add(file, span, isFile);
  const place = `${draft.code.display(file.path)}:${file.lineOf(span[0])}`;
  const lead = isSessionless ? 'To go on, pass its version. It is now' : 'It is now';
  const now = isCut
    ? `Read it again, and pass version ${version}.`
    : `${lead}:\n[${place}, version ${version}]\n${text}`;
  return new UserError(
    `${what} has changed since ${isSessionless ? 'some client of this server first read it' : 'it was read'}, so nothing was changed. ${now}`,
  );
}

export async function checkFile(
  draft: Draft,
  drafted: SourceFile,
  version: string | undefined,
  key = WHOLE_FILE,
): Promise<void> {
  const file = draft.versionOnDisk(drafted);
  const known = version?.trim() || (await draft.host.client.seen.versionsOf(file?.path ?? drafted.path))?.get(key);
  if (file && known && known !== file.version)
    throw outdated(draft, draft.code.display(file.path), file, [0, file.text.length], file.version, true);
}

async function checkSymbol(draft: Draft, { parts }: CodeSymbol, version: string | undefined): Promise<void> {
  const stretches = stretchesOf(parts);
  const states = await Promise.all(
    stretches.map(async ({ part, span }) => {
      const file = draft.versionOnDisk(part.file);
      const key = keyOfSymbol(part);
      const known =
        version?.trim() || (await draft.host.client.seen.versionsOf(file?.path ?? part.file.path))?.get(key);
      const isKnown = known || (file && (await differsFromRows(draft, file, key)));
      const now = file && isKnown ? (await versionsIn(file)).get(key) : undefined;
      return { part, span, key, now, isAsKnown: !now || known === now || known === file?.version };
    }),
  );
  // A given version is that of one part.
  const stale =
    version && states.some(({ isAsKnown }) => isAsKnown) ? undefined : states.find(({ isAsKnown }) => !isAsKnown);
  if (stale) throw outdated(draft, stale.key, stale.part.file, stale.span, stale.now as string, false);
}

/** The one thing that has exactly this name or place. Only `path:line:column` can mean a local, which is no symbol. */
export async function subjectAsSeen(
  draft: Draft,
  { symbol: written, path, version }: SymbolSelector,
): Promise<Subject> {
  const typed = await placeAsSeen(draft, written, version);
  const exact = await nameAt(draft.code, typed);
  if (exact && 'doubt' in exact) throw new UserError(`${exact.doubt} Nothing was changed.`);
  const symbol = exact ? exact.symbol : await resolveSymbol(draft.code, typed, path);
  return exact ?? { target: searchedNameOf(symbol as CodeSymbol), symbol };
}

export async function symbolAsSeen(draft: Draft, selector: SymbolSelector): Promise<CodeSymbol> {
  const { symbol, target } = await subjectAsSeen(draft, selector);
  if (symbol) return symbol;
  throw new UserError(
    `"${target.name}" at ${selector.symbol} is no declaration, so nothing was changed. For the one around it, leave the column out.`,
  );
}

export async function selectedSymbol(draft: Draft, selector: SymbolSelector): Promise<CodeSymbol> {
  return checkedSymbol(draft, await symbolAsSeen(draft, selector), selector.version);
}

/** Refuses a symbol that does not parse, or that has changed since the caller saw it. */
export async function checkedSymbol(
  draft: Draft,
  symbol: CodeSymbol,
  version: string | undefined,
): Promise<CodeSymbol> {
  const cut = symbol.parts.find(({ declaration }) => declaration.isCut);
  if (cut) {
    throw new UserError(
      `${describePart(draft.code, cut)} does not parse to its end, so nothing was changed. replace_text with path edits it as text.`,
    );
  }
  await checkSymbol(draft, symbol, version);
  draft.target = symbol.main;
  return symbol;
}

/**
 * A version for the caller's next edit, after this one's of a single file. It vouches only for what the caller knows:
 * the file if it gave the file's version or made the file, and else the symbol.
 */
export async function nextVersion({ changed, target }: Draft, given: string | undefined): Promise<string | undefined> {
  const { before, after } = changed[0]?.[1] ?? {};
  if (!after || changed.length > 1) return undefined;
  if (!before || before.version === given?.trim()) return `it is now version ${after.version}`;
  const version = target && (await versionsIn(after)).get(keyOfSymbol(target));
  return version && `${target.declaration.name} is now version ${version}`;
}

/** Refuses new code that does not parse. `span` is where it stands in `after`. */
export async function checkSyntax(before: SourceFile, after: SourceFile, [start, end]: Span): Promise<void> {
  const [old, now] = await Promise.all([before.syntax(), after.syntax()]);
  const oldEnd = end - (after.text.length - before.text.length);
  const within = now.errors.filter((at) => start <= at && at <= end);
  const isWorse =
    now.errors.length > old.errors.length || (within.length > 0 && !old.errors.some((at) => at <= oldEnd));
  if (!isWorse) return;
  const line = after.lineOf(within[0] ?? Math.min(end, now.errors.find((at) => at >= start) ?? start));
  throw new UserError(
    `The code does not parse, near: ${after.lineText(line).trim().slice(0, 200)}\nNothing was changed. If it is valid after all, replace_text writes it unchecked.`,
  );
}
