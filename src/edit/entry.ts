/** Turns a draft into the journal's entry, and refuses one that may not be written. */
import { accessSync, constants } from 'node:fs';
import { dirname } from 'node:path';
import { UserError } from '../base/errors.ts';
import { areSpelledAlike, isWithin, osPath } from '../base/paths.ts';
import { actionsOf, afterRenames, type Changes, reversed } from './disk/actions.ts';
import { lstatAt } from './disk/files.ts';
import type { Draft } from './draft.ts';
import { type Entry, pathsOf } from './journal/journal.ts';
import { checkUnchanged } from './writer.ts';

const MAX_FILES = 5000;
const MAX_BYTES = 128 * 2 ** 20;

function checkWritable(path: string): void {
  try {
    accessSync(osPath(path), constants.W_OK);
    if (((lstatAt(path)?.mode ?? 0) & 0o222) === 0) throw new Error();
  } catch {
    if (lstatAt(path)) throw new UserError(`${path} is read-only, so nothing was changed.`);
  }
}

/** Each by the path that it has when it is made. */
function foldersToMake({ files, renames = [] }: Changes, wanted: Iterable<string>): string[] {
  const back = reversed(renames);
  const missing = (folder: string, renamed: number): string[] => {
    const onDisk = afterRenames(folder, back.slice(renames.length - renamed));
    return onDisk !== undefined && lstatAt(onDisk) ? [] : [...missing(dirname(folder), renamed), folder];
  };
  const last = new Set([...files.flatMap(({ path, after }) => (after ? dirname(path) : [])), ...wanted]);
  return [
    ...new Set([
      ...renames.flatMap(({ to }, at) => missing(dirname(to), at)),
      ...[...last].flatMap((folder) => missing(folder, renames.length)),
    ]),
  ];
}

/** A dry run goes this far too. */
export async function entryOf(draft: Draft, title: string, roots: string[]): Promise<Entry> {
  const { touched, renames } = draft;
  for (const [path] of touched) {
    const real = await draft.host.writable(path);
    if (!areSpelledAlike(real, path)) throw new UserError(`${path} is reached through a link. Edit ${real}.`);
  }
  const files = touched.map(([path, { before, after, mode, origin }]) => ({
    path,
    before: before?.bytes,
    after: after?.bytes,
    mode: after && (origin || !before) ? mode : lstatAt(path)?.mode,
    origin,
  }));
  const bytes = files.reduce((sum, { before, after }) => sum + (before?.length ?? 0) + (after?.length ?? 0), 0);
  if (files.length > MAX_FILES || bytes > MAX_BYTES)
    throw new UserError(`One edit can change at most ${MAX_FILES} files, of ${MAX_BYTES / 2 ** 21} MB together.`);
  const changes = { files, renames };
  checkUnchanged(changes);
  for (const action of actionsOf(changes)) {
    if (action.kind === 'replace') checkWritable(action.source);
    else if (action.kind === 'remove') checkWritable(action.path);
  }
  const removed = draft.vacated.map((path) => [path, lstatAt(path)?.mode ?? 0]);
  const [first = draft.settles?.root as string] = [...pathsOf(changes), ...draft.movedFolders];
  return {
    ...changes,
    id: draft.id,
    root: roots.find((path) => isWithin(path, first)) as string,
    title,
    folders: foldersToMake(changes, draft.madeFolders.keys()),
    modes: { made: Object.fromEntries(draft.madeFolders), removed: Object.fromEntries(removed) },
    undoes: draft.undoes,
    recovers: draft.recovers,
  };
}
