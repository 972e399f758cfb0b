/** An edit at `path:line` means the symbol that its caller saw on that line, wherever that has gone since. */
import { UserError } from '../base/errors.ts';
import type { CodeCall } from '../code/call.ts';
import { endsWithNames, resolveSymbol } from '../code/resolve.ts';
import type { LineShowing } from '../code/shown-lines.ts';
import { SourceFile } from '../code/source-file.ts';
import { parseSymbolName } from '../code/symbol-name.ts';
import { describePart, type Part, partsOf } from '../code/symbols.ts';
import { qualifiedName } from '../languages/common/model.ts';
import type { Draft } from './draft.ts';

const isOnlyOnceIn = ({ text }: SourceFile, part: string): boolean =>
  part.trim() !== '' && text.indexOf(part) === text.lastIndexOf(part);

/** The version whose line the caller means. Undefined if that is not known. */
async function versionSeen(
  { host }: Draft,
  onDisk: SourceFile,
  line: number,
  { run, rows, isEditedSince }: LineShowing,
): Promise<SourceFile | undefined> {
  if (run) return run.version === onDisk.version ? onDisk : host.client.seen.lines.textOf(run.version);
  const text = rows?.texts.get(line)?.text ?? '';
  if (!rows || !onDisk.lineText(line).includes(text)) return undefined;
  const declared = (await onDisk.syntax()).declarations.filter(({ name }) => name === text);
  if (isOnlyOnceIn(onDisk, text) || (declared.length === 1 && onDisk.lineOf(declared[0].at) === line)) return onDisk;
  return isEditedSince || (await host.hasChangedSince(onDisk.path, rows.cursor)) ? undefined : onDisk;
}

/** Tells a declaration from the others of its file, in any version. Namesakes differ only by their text. */
function identityOf({ file, syntax, declaration }: Part): string {
  const name = qualifiedName(declaration);
  const hasNamesake = syntax.declarations.some((other) => other !== declaration && qualifiedName(other) === name);
  return `${declaration.kind} ${name} ${hasNamesake ? file.text.slice(...declaration.whole) : ''}`;
}

/** Whether a line of this declaration is no longer as it was last quoted, by a search that also showed its start. */
export async function differsFromRows({ host }: Draft, onDisk: SourceFile, key: string): Promise<boolean> {
  const showings = host.client.seen.lines.showingsIn(onDisk.path).filter((one) => one.rows && !one.isEditedSince);
  if (showings.length === 0) return false;
  for (const declaration of (await onDisk.syntax()).declarations.filter((one) => qualifiedName(one) === key)) {
    const [first, last] = [declaration.at, declaration.whole[1] - 1].map((at) => onDisk.lineOf(at));
    const holds = (line: number, text: string): boolean => onDisk.lineText(line).trim() === text.trim();
    // By their distance from the first, the lines that a later search has shown.
    const seenSince = new Set<number>();
    for (const { texts, cursor } of showings.flatMap(({ rows }) => rows ?? []).reverse()) {
      const quoted = [...texts].filter(([, { isWhole }]) => isWhole);
      const starts = quoted
        .filter(([line, { text }]) => holds(first, text) || (line === first && text.includes(declaration.name)))
        .map(([line]) => line);
      if (starts.length === 0) continue;
      const linesFrom = (start: number): [number, string][] =>
        quoted.flatMap(([line, { text }]) =>
          start <= line && line - start <= last - first ? [[line - start, text]] : [],
        );
      const agreeing = starts
        .map(linesFrom)
        .find((lines) => lines.every(([at, text]) => seenSince.has(at) || holds(first + at, text)));
      if (!agreeing && (await host.hasChangedSince(onDisk.path, cursor))) return true;
      for (const [at] of agreeing ?? []) seenSince.add(at);
    }
  }
  return false;
}

/** What the place means if the file at `path` is this version. */
async function partIn(code: CodeCall, typed: string, path: string, file: SourceFile): Promise<Part | undefined> {
  const standIn = file.path === path ? file : new SourceFile(path, file.bytes);
  const sources = { read: async (other: string) => (other === path ? standIn : code.sources.read(other)) };
  return (await resolveSymbol({ ...code, sources }, typed).catch(() => undefined))?.main;
}

/** `typed`, or where the file has changed since the caller saw that line, the present place of what it saw. */
export async function placeAsSeen(draft: Draft, typed: string, version: string | undefined): Promise<string> {
  const { code, host } = draft;
  const { names, place } = parseSymbolName(typed);
  if (!place) return typed;
  const { line, column } = place;
  const { path } = await code.readable(place.path);
  const now = (await code.sources.read(path)) as SourceFile;
  const onDisk = draft.versionOnDisk(now);
  if (!onDisk) return typed;
  const shown = version?.trim() === onDisk.version ? [] : host.client.seen.lines.showingsOf(onDisk.path, line);
  // Where clients cannot be told apart, any of these may be the one that this caller saw.
  const showings = host.client.isSessionless ? shown : shown.slice(-1);
  const seen =
    showings.length > 0 ? await Promise.all(showings.map((one) => versionSeen(draft, onDisk, line, one))) : [onDisk];
  const upToLine = (file: SourceFile): string => file.text.slice(0, file.startOf(line + 1));
  if (seen.every((file) => file && upToLine(file) === upToLine(now))) return typed;

  const all = partsOf(now, await now.syntax());
  if (names.length > 0 && all.filter((part) => endsWithNames(part, names)).length <= 1) return typed;
  const here = await partIn(code, typed, path, now);
  const then = await Promise.all(seen.map((file) => file && partIn(code, typed, path, file)));
  const meant = new Set(then.map((part) => part && identityOf(part)));
  const isStillHere = meant.size === 1 && here !== undefined && meant.has(identityOf(here));
  const candidates = all.filter(
    (part) => then.some((one) => one?.declaration.name === part.declaration.name) && meant.has(identityOf(part)),
  );
  // The caller may have the new numbers from the diff of its own edit, or from a tool of its own.
  const mayCountAnew =
    showings.some(({ isEditedSince }) => isEditedSince) ||
    (here !== undefined && seen.some((file) => file?.version !== onDisk.version));
  if (column !== undefined && names.length === 0) {
    // The line up to the end of that name.
    const text = now.lineText(line);
    const start = text.slice(0, column + `${text.slice(column)} `.search(/[^\p{L}\p{N}_$]/u) + 1);
    const hasNotMoved = (file: SourceFile | undefined): boolean =>
      Boolean(file?.text.startsWith(start, file.startOf(line))) &&
      (isOnlyOnceIn(now, start) || (isStillHere && file?.lineCount === now.lineCount));
    if (seen.every(hasNotMoved)) return typed;
  } else if (isStillHere) return typed;
  else if (meant.size === 1 && candidates.length === 1 && !mayCountAnew) {
    const [{ declaration }] = candidates;
    code.notes.add(`What you saw at ${typed} is now ${describePart(code, candidates[0])}.`);
    return `${path}:${now.lineOf(declaration.at)} ${qualifiedName(declaration)}`;
  }
  const rowTexts = showings.flatMap(({ rows }) => rows?.texts.get(line)?.text.trim() || []);
  const likeRows = all.filter(({ declaration: { name, at } }) =>
    rowTexts.some((text) => text === name || text === now.lineText(now.lineOf(at)).trim()),
  );
  const choices = column === undefined ? [...candidates, ...likeRows, ...(here ? [here] : [])] : [];
  const lines = [...new Set(choices.map((part) => `\n${describePart(code, part)}`))].join('');
  throw new UserError(
    `${code.display(path)} has changed since line ${line} was shown, so nothing was changed. Read it again${lines ? `, or pass the one that you mean:${lines}` : '.'}`,
  );
}
