/** Fills a draft from the journal: with an operation's opposite, or with what is left of an unfinished one. */
import { UserError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { SourceFile } from '../../code/source-file.ts';
import { isConnected } from '../client.ts';
import { type Action, actionsOf, inverseOf } from '../disk/actions.ts';
import { lstatAt, respellingsAmong, startsWith } from '../disk/files.ts';
import { isHalfWritten } from '../disk/in-place.ts';
import type { Draft } from '../draft.ts';
import { isFreeFor, move } from '../draft-moves.ts';
import { completedIn, type Entry, pathsOf } from '../journal/journal.ts';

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
    if (isUndone || entry.undoes || !pathsOf(entry).some((path) => within.some((root) => isWithin(root, path))))
      continue;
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
async function replay(draft: Draft, actions: Action[], { files, unfinished, spares }: Entry): Promise<string[]> {
  const left: string[] = [];
  // A file that has been put into a moved folder since was written for that place.
  const own = new Set(files.map(({ path }) => path));
  const isNewer = (path: string): boolean => !unfinished && !own.has(draft.originalOf(path) ?? path);
  let lacksFile = false;
  for (const action of actions) {
    if (action.kind === 'rename') {
      const { from, to } = action;
      const [source, isFree] = [draft.kindAt(from), isFreeFor(draft, from, to)];
      if (source === 'folder' && (isFree || draft.kindAt(to) === 'folder')) await move(draft, from, to, isNewer);
      else if (source && isFree) await move(draft, from, to);
      else if (source || isFree) left.push(from);
      continue;
    }
    const { path, before, after } = action;
    const kind = draft.kindAt(path);
    const now = kind === 'file' ? await draft.code.sources.read(path) : undefined;
    const has = (bytes: Buffer | undefined): boolean => (bytes ? Boolean(now?.bytes.equals(bytes)) : !kind);
    if (has(after)) continue;
    const wasInPlace = now && before && after && unfinished && draft.diskPathOf(path) === unfinished.inPlace;
    // Where an entry names no spare files, the file was emptied before it was written.
    const isCut =
      wasInPlace &&
      (isHalfWritten(now.bytes, before, after) ||
        (!spares && [before, after].some((whole) => startsWith(whole, now.bytes))));
    const more =
      action.kind === 'create'
        ? { mode: action.mode, origin: action.source && lstatAt(action.source)?.isFile() ? action.source : undefined }
        : {};
    if (has(before) || isCut) draft.set(path, now, after && new SourceFile(path, after), more);
    else {
      left.push(path);
      lacksFile ||= action.kind === 'create';
    }
  }
  // One of them may be the only copy of a file that was being moved.
  return lacksFile ? [...left, ...draft.keepRemovedFiles()] : left;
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
  // An empty folder that went to another file system is all in these.
  if (pathsOf(entry).length === 0) draft.movedFolders.push(...folders);
  for (const [folder, mode] of Object.entries(modes?.removed ?? {}))
    if (mode !== 0 && !renames.some(({ to }) => isWithin(to, folder))) draft.madeFolders.set(folder, mode);
  return replay(draft, actions, entry);
}

function finish(draft: Draft, entry: Entry): Promise<string[]> {
  const { unfinished, modes } = entry;
  if (!unfinished) throw new UserError(`Operation ${entry.id} is finished already.`);
  const all = actionsOf(entry);
  const firstRename = all.findIndex(({ kind }) => kind === 'rename');
  draft.vacated.push(...Object.keys(modes?.removed ?? {}));
  for (const [folder, mode] of Object.entries(modes?.made ?? {})) draft.madeFolders.set(folder, mode);
  return replay(draft, all.slice(unfinished.renamed > 0 ? firstRename + unfinished.renamed : 0), entry);
}

async function changedSince(draft: Draft, { files, renames }: Entry): Promise<string[]> {
  const changed: string[] = [];
  const respellings = respellingsAmong(renames);
  for (const { path, after } of files) {
    const kind = respellings.some(({ from }) => isWithin(from, path)) ? undefined : draft.kindAt(path);
    const now = kind === 'file' ? await draft.code.sources.read(path) : undefined;
    const isNewFolder =
      kind === 'folder' &&
      (files.some((other) => other.after && isWithin(path, other.path)) ||
        renames?.some(({ to }) => isWithin(path, to)));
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
  if (left.length > 0)
    gaps.add({ code: 'left-undone', message: `Because of changes by others, these were left alone: ${places}.` });
  if (entry.unfinished) draft.settles = entry;
  draft[args.finish ? 'recovers' : 'undoes'] = entry.id;
  notes.add(`${args.finish ? 'Finished' : 'Undid'} operation ${title}.`);
  if (!args.operation && entry.client !== draft.host.client.id)
    notes.add('It was not made over this connection. To redo it, undo this operation by its id.');
}
