/** Moves files and folders within a draft. */
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { foldersUpFrom, isWithin, rebased } from '../base/paths.ts';
import { SourceFile } from '../code/source-file.ts';
import { Conflict, isRespelling, lstatAt, shareMount } from './disk/files.ts';
import { isPlainFolder } from './disk/staging.ts';
import type { Draft } from './draft.ts';

const MAX_MOVED_FILES = 2000;

/** The files at or below a path, and the folders with their modes. */
export function contentsOf(draft: Draft, top: string): { files: string[]; folders: Map<string, number> } {
  const files = new Set<string>();
  const folders = new Map<string, number>();
  const visit = (path: string): void => {
    const onDisk = draft.diskPathOf(path);
    const found = onDisk === undefined ? undefined : lstatAt(onDisk);
    if (files.size + folders.size > MAX_MOVED_FILES)
      throw new UserError(`At most ${MAX_MOVED_FILES} files can be moved as one edit.`);
    if (found?.isFile()) files.add(path);
    else if (found?.isDirectory()) {
      folders.set(path, found.mode);
      for (const name of readdirSync(onDisk as string)) visit(join(path, name));
    } else if (found) throw new UserError(`${path} is a link or a special file, and those are not moved.`);
  };
  visit(top);
  for (const [path, { after }] of draft.files) {
    if (!after) files.delete(path);
    else if (isWithin(top, path)) files.add(path);
  }
  return { files: [...files], folders };
}

export function isFreeFor(draft: Draft, from: string, to: string): boolean {
  if (!draft.kindAt(to) || isRespelling(from, to)) return true;
  return draft.vacated.includes(to) && contentsOf(draft, to).files.length === 0;
}

/** On disk a move is one rename, unless it leads to another file system or into a folder that exists, or a file stays. */
export async function move(
  draft: Draft,
  from: string,
  to: string,
  stays = (_path: string): boolean => false,
): Promise<void> {
  const { files: all, folders } = contentsOf(draft, from);
  const [files, staying] = [all.filter((path) => !stays(path)), all.filter(stays)];
  // A folder that holds what stays is made anew only if it is needed for what moves.
  const needed = new Set(files.flatMap((path) => foldersUpFrom(path)));
  for (const folder of staying.flatMap((path) => foldersUpFrom(path))) if (!needed.has(folder)) folders.delete(folder);
  const movedTo = (path: string): string => rebased(path, from, to);
  if (files.some(draft.code.hides))
    throw new UserError(`${draft.code.display(from)} holds files that the config's exclude hides, so it is not moved.`);
  const isOnOneMount = canRename(draft, from, to);
  const isRenamed = isOnOneMount && staying.length === 0 && isFreeFor(draft, from, to);
  const special =
    !isOnOneMount && [...folders.keys()].find((folder) => !isPlainFolder(draft.diskPathOf(folder) as string));
  if (special)
    throw new UserError(
      `${special} would lose its owner, ACL or attributes on another file system. Nothing was changed.`,
    );
  const read = await Promise.all(files.map((path) => draft.code.sources.read(path)));
  for (const [at, path] of files.entries()) {
    const file = read[at];
    if (!file) throw new Conflict(path);
    const target = movedTo(path);
    const origin = draft.originalOf(path);
    const mode = draft.files.get(path)?.mode ?? (origin === undefined ? undefined : lstatAt(origin)?.mode);
    if (!isRenamed && origin !== undefined && canRename(draft, path, target))
      draft.renames.push({ from: path, to: target });
    draft.set(path, file, undefined, { origin: undefined, mode: undefined, isNew: true });
    draft.set(target, undefined, new SourceFile(target, file.bytes), { origin, mode });
  }
  draft.movedFolders.push(...folders.keys(), ...[...folders.keys()].map(movedTo));
  if (isRenamed) draft.renames.push({ from, to });
  else if (files[0] !== from) {
    draft.vacated.push(from, ...folders.keys());
    for (const [folder, mode] of folders) draft.madeFolders.set(movedTo(folder), mode);
  }
}

function canRename(draft: Draft, from: string, to: string): boolean {
  const source = draft.diskPathOf(from);
  if (source === undefined || !lstatAt(source)) return false;
  const places = foldersUpFrom(dirname(to)).flatMap((folder) => draft.diskPathOf(folder) ?? []);
  return shareMount(dirname(source), places.find((folder) => lstatAt(folder)?.isDirectory()) as string);
}
