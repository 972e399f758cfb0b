/** An edit at `path:line` means the symbol that its caller saw on that line, wherever that has gone since. */
import { UserError } from '../base/errors.ts';
import { resolveSymbol } from '../code/resolve.ts';
import type { LineShowing } from '../code/shown-lines.ts';
import { SourceFile } from '../code/source-file.ts';
import { parseSymbolName } from '../code/symbol-name.ts';
import { type CodeSymbol, describePart, partsOf, symbolsOf } from '../code/symbols.ts';
import { qualifiedName } from '../code/syntax/model.ts';
import { lstatAt } from './disk/files.ts';
import type { Draft } from './draft.ts';

/** The version whose line the caller means. Undefined if that is not known. */
function versionSeen(draft: Draft, onDisk: SourceFile, line: number, showing: LineShowing): SourceFile | undefined {
  const { run, rows, time, isEditedSince } = showing;
  if (run) return run.version === onDisk.version ? onDisk : draft.host.client.shown.lines.textOf(run.version);
  const isUnchanged = !isEditedSince && (lstatAt(onDisk.path)?.ctimeMs ?? time) < time;
  const text = rows?.get(line) ?? '';
  const isStillThere = onDisk.lineText(line).includes(text);
  const isUnmistakable = text !== '' && onDisk.text.indexOf(text) === onDisk.text.lastIndexOf(text);
  return isStillThere && (isUnchanged || isUnmistakable) ? onDisk : undefined;
}

const upTo = (file: SourceFile, line: number): string => file.text.slice(0, file.startOf(line + 1));

/** `typed`, or where the file has changed since the caller saw that line, the present place of what it saw. */
export async function placeAsSeen(draft: Draft, typed: string, version: string | undefined): Promise<string> {
  const { code, host } = draft;
  const { names, place } = parseSymbolName(typed);
  if (!place) return typed;
  const { line, column } = place;
  const { path } = await code.readable(place.path);
  const [now, original] = [(await code.sources.read(path)) as SourceFile, draft.originalOf(path)];
  if (original === undefined) return typed;
  const onDisk = draft.files.get(original)?.before ?? now;
  const shown = version?.trim() === onDisk.version ? [] : host.client.shown.lines.showingsOf(original, line);
  // Any one of a crowd's may be the one that this caller saw.
  const showings = host.client.isCrowd ? shown : shown.slice(-1);
  const seen = showings.length > 0 ? showings.map((one) => versionSeen(draft, onDisk, line, one)) : [onDisk];
  if (seen.every((file) => file && upTo(file, line) === upTo(now, line))) return typed;

  const resolveIn = (file: SourceFile): Promise<CodeSymbol | undefined> => {
    const standIn = file.path === path ? file : new SourceFile(path, file.bytes);
    const sources = { read: async (other: string) => (other === path ? standIn : code.sources.read(other)) };
    return resolveSymbol({ ...code, sources }, typed).catch(() => undefined);
  };
  const all = symbolsOf(partsOf(now, await now.syntax()));
  const keyOf = (symbol: CodeSymbol | undefined): string | undefined =>
    symbol && `${symbol.main.declaration.kind} ${qualifiedName(symbol.main.declaration)}`;
  const here = await resolveIn(now);
  const isNamedAlone = all.filter(({ main }) => main.declaration.name === names.at(-1)).length === 1;
  if (
    isNamedAlone ||
    (names.length > 0 &&
      names.join('.') === (here && qualifiedName({ ...here.main.declaration, parameters: undefined })))
  )
    return typed;
  const meant = new Set(await Promise.all(seen.map(async (file) => file && keyOf(await resolveIn(file)))));
  const fitting = meant.size === 1 && column === undefined ? all.filter((symbol) => meant.has(keyOf(symbol))) : [];
  // After an edit of its own, the caller may be counting in either version.
  const isPlain = !showings.some(({ isEditedSince }) => isEditedSince) || meant.has(keyOf(here));
  if (fitting.length === 1 && isPlain) {
    const { main } = fitting[0];
    if (!meant.has(keyOf(here))) code.notes.add(`What you saw at ${typed} is now ${describePart(code, main)}.`);
    return `${path}:${now.lineOf(main.declaration.at)} ${qualifiedName(main.declaration)}`;
  }
  const choices = [...all.filter((symbol) => meant.has(keyOf(symbol))), ...(here ? [here] : [])];
  const lines = [...new Set(choices.map(({ main }) => describePart(code, main)))];
  const remedy =
    column === undefined && lines.length > 0
      ? `Read it again, or pass the one that you mean:\n${lines.join('\n')}`
      : 'Read it again.';
  throw new UserError(
    `${code.display(path)} has changed since line ${line} was shown, so nothing was changed. ${remedy}`,
  );
}
