/** Fills a draft from the journal: with an operation's opposite, or with what is left of an unfinished one. */
import { UserError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { SourceFile } from '../../code/source-file.ts';
import { type Action, actionsOf, inverseOf } from '../disk/actions.ts';
import { isRespelling, lstatAt } from '../disk/files.ts';
import { isHalfWritten } from '../disk/in-place.ts';
import type { Draft } from '../draft.ts';
import { completedIn, type Entry } from '../journal/journal.ts';
import { isConnected } from '../journal/owners.ts';

export function waysOut({ id }: Entry): string {
  return `To take it back, call undo with operation "${id}"; to finish it, add finish: true. Both leave alone what others have changed.`;
}

function named(roots: string[], id: string): Entry {
  for (const { entry, isUndone } of completedIn(roots)) {
    if (entry.id !== id) continue;
    if (isUndone)
      throw new UserError(`Operation ${id} has been ${entry.unfinished ? 'dealt with' : 'undone'} already.`);
    return entry;
  }
  throw new UserError(`The journal has no operation ${id} in these roots.`);
}

/** The client's own latest edit; with none, the latest of all, unless that is a connected client's. */
function latest(roots: string[], within: string[], client: string | undefined): Entry {
  let last: Entry | undefined;
  for (const { entry, isUndone } of completedIn(roots)) {
    const paths = [...entry.files.map(({ path }) => path), ...(entry.renames ?? []).map(({ to }) => to)];
    if (isUndone || entry.undoes || !paths.some((path) => within.some((root) => isWithin(root, path)))) continue;
    if (client && entry.client === client) return entry;
    last ??= entry;
    if (!client) break;
  }
  if (!last) throw new UserError('There is nothing to undo.');
  if (last.client && isConnected(last.client))
    throw new UserError(
      `You have no edit to undo. The latest, operation ${last.id} (${last.title}), is that of another client, which is still connected. To undo it all the same, pass operation.`,
    );
  return last;
}

/** Does each action that finds its file as it expects. Returns the paths of those that are neither possible nor done. */
async function replay(draft: Draft, actions: Action[], inPlace: string | undefined): Promise<string[]> {
  const left: string[] = [];
  for (const action of actions) {
    if (action.kind === 'rename') {
      const { from, to } = action;
      const isFree = !draft.kindAt(to) || isRespelling(from, to) || draft.vacated.includes(to);
      if (draft.kindAt(from) && isFree) await draft.move(from, to);
      else if (draft.kindAt(from) || isFree) left.push(from);
      continue;
    }
    const { path, before, after } = action;
    const kind = draft.kindAt(path);
    const now = kind === 'file' ? await draft.code.sources.read(path) : undefined;
    const has = (bytes: Buffer | undefined): boolean => (bytes ? Boolean(now?.bytes.equals(bytes)) : !kind);
    if (has(after)) continue;
    const isCut =
      now &&
      before &&
      after &&
      inPlace &&
      isHalfWritten(now.bytes, before, after) &&
      draft.diskPathOf(path) === inPlace;
    const more = action.kind === 'create' ? { mode: action.mode, origin: action.source } : {};
    if (has(before) || isCut) draft.set(path, now, after && new SourceFile(path, after), more);
    else left.push(path);
  }
  return left;
}

/** Of an unfinished operation, only what still holds exactly what that wrote. Returns the other paths. */
export function takeBack(draft: Draft, entry: Entry): Promise<string[]> {
  const { renames = [], unfinished, folders, modes } = entry;
  const notRenamed = renames.length - (unfinished?.renamed ?? renames.length);
  const skipped = new Set(renames.slice(renames.length - notRenamed).map(({ from, to }) => `${to}\0${from}`));
  const actions = actionsOf(inverseOf(entry)).filter((action) =>
    action.kind === 'rename'
      ? !skipped.delete(`${action.from}\0${action.to}`)
      : action.kind !== 'remove' || notRenamed === 0,
  );
  draft.vacated.push(...folders);
  for (const [folder, mode] of Object.entries(modes?.removed ?? {}))
    if (!renames.some(({ to }) => isWithin(to, folder))) draft.madeFolders.set(folder, mode);
  return replay(draft, actions, unfinished?.inPlace);
}

function finish(draft: Draft, entry: Entry): Promise<string[]> {
  const { unfinished, modes } = entry;
  if (!unfinished) throw new UserError(`Operation ${entry.id} is finished already.`);
  const all = actionsOf(entry);
  const firstRename = all.findIndex(({ kind }) => kind === 'rename');
  draft.vacated.push(...Object.keys(modes?.removed ?? {}));
  for (const [folder, mode] of Object.entries(modes?.made ?? {})) draft.madeFolders.set(folder, mode);
  return replay(draft, all.slice(unfinished.renamed > 0 ? firstRename + unfinished.renamed : 0), unfinished.inPlace);
}

async function changedSince(draft: Draft, { files, renames = [] }: Entry): Promise<string[]> {
  const changed: string[] = [];
  const respelt = renames.filter(({ from, to }) => lstatAt(to) && isRespelling(from, to));
  for (const { path, after } of files) {
    const kind = respelt.some(({ from }) => isWithin(from, path)) ? undefined : draft.kindAt(path);
    const now = kind === 'file' ? await draft.code.sources.read(path) : undefined;
    const isNewFolder = kind === 'folder' && files.some((other) => other.after && isWithin(path, other.path));
    if (after ? !now?.bytes.equals(after) : kind && !isNewFolder) changed.push(path);
  }
  return changed;
}

export async function undo(
  draft: Draft,
  { roots, within }: { roots: string[]; within: string[] },
  args: { operation?: string; finish: boolean },
): Promise<void> {
  const { display, notes, gaps } = draft.code;
  const entry = args.operation ? named(roots, args.operation) : latest(roots, within, draft.host.client.id);
  const title = `${entry.id} (${entry.title})`;
  if (entry.unfinished && !args.operation)
    throw new UserError(`The latest operation, ${title}, was cut short. ${waysOut(entry)}`);
  for (const { path } of entry.files) await draft.host.writable(path);
  let left = entry.unfinished ? [] : await changedSince(draft, entry);
  if (left.length === 0) left = await (args.finish ? finish : takeBack)(draft, entry);
  const places = listSome(left.map(display));
  if (left.length > 0 && !entry.unfinished)
    throw new UserError(`Operation ${title} was not undone: that would overwrite later changes to ${places}.`);
  if (left.length > 0) {
    // One of them may be the only other copy of a file that was being moved.
    draft.keepRemovedFiles();
    gaps.add(`These have been changed by others, and were left alone: ${places}.`);
  }
  draft[args.finish ? 'recovers' : 'undoes'] = entry.id;
  notes.add(`${args.finish ? 'Finished' : 'Undid'} operation ${title}.`);
}
