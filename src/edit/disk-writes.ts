/** Puts an operation's files on the disk, or takes them back. */
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pacer } from '../base/async.ts';
import { codeOf, isMissing, UserError } from '../base/errors.ts';
import { osPath } from '../base/paths.ts';
import type { FileChange, PendingEntry } from './journal.ts';

/** On Windows, a virus scanner or an editor may hold a file for a moment. */
const RETRY_MS = [10, 40, 150];

function bytesAt(path: string): Buffer | undefined {
  try {
    if (!lstatSync(osPath(path)).isFile()) throw new UserError(`${path} is not a regular file.`);
    return readFileSync(osPath(path));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

function holds(path: string, expected: Buffer | undefined): boolean {
  const found = bytesAt(path);
  return found && expected ? found.equals(expected) : found === expected;
}

export function temporaryFor(path: string, id: string): string {
  return join(dirname(path), `.freshet-${id}.tmp`);
}

/** Whether the new file could take the old one's place. */
async function replaced(path: string, bytes: Buffer, mode: number | undefined, temporary: string): Promise<boolean> {
  const old = statSync(osPath(path), { throwIfNoEntry: false });
  if (old && old.nlink > 1) return false;
  const wanted = old?.mode ?? mode;
  rmSync(osPath(temporary), { force: true });
  try {
    writeFileSync(osPath(temporary), bytes, { flag: 'wx', mode: wanted, flush: true });
    const made = statSync(osPath(temporary));
    if (old && (made.uid !== old.uid || made.gid !== old.gid)) chownSync(osPath(temporary), old.uid, old.gid);
    if (wanted !== undefined) chmodSync(osPath(temporary), wanted);
    for (let tries = 0; ; tries++) {
      try {
        renameSync(osPath(temporary), osPath(path));
        return true;
      } catch (error) {
        if (process.platform !== 'win32' || tries === RETRY_MS.length) throw error;
        await sleep(RETRY_MS[tries]);
      }
    }
  } catch (error) {
    rmSync(osPath(temporary), { force: true });
    if (old && /^(EPERM|EACCES|EBUSY)$/.test(codeOf(error) ?? '')) return false;
    throw error;
  }
}

/** Atomic, unless that would cut a hard link or change the owner. Then it writes in place, and the journal covers that. */
async function put({ path, mode }: FileChange, bytes: Buffer | undefined, pending: PendingEntry): Promise<void> {
  if (!bytes) return rmSync(osPath(path), { force: true });
  mkdirSync(osPath(dirname(path)), { recursive: true });
  if (await replaced(path, bytes, mode, temporaryFor(path, pending.entry.id))) return;
  pending.inPlace = path;
  writeFileSync(osPath(path), bytes, { flush: true });
  pending.inPlace = undefined;
}

/** What is new comes before what goes, so that a moved file is always somewhere; unless the old name is in its way. */
export function inWritingOrder(files: FileChange[]): FileChange[] {
  const created = new Set(files.filter(({ before }) => !before).map(({ path }) => path.toLowerCase()));
  const rank = ({ path, after }: FileChange): number => (after ? 1 : created.has(path.toLowerCase()) ? 0 : 2);
  return files.toSorted((a, b) => rank(a) - rank(b));
}

function changedMeanwhile(path: string): UserError {
  return new UserError(`${path} changed while the edit was being made, so nothing was changed. Call again.`);
}

export function checkUnchanged(files: FileChange[]): void {
  const removed = new Set(files.filter(({ after }) => !after).map(({ path }) => path.toLowerCase()));
  for (const { path, before } of files) {
    // Where case does not count, the new name of a rename seems taken until the old one has gone.
    if (!(before === undefined && removed.has(path.toLowerCase())) && !holds(path, before))
      throw changedMeanwhile(path);
    try {
      if (before) accessSync(osPath(path), constants.W_OK);
      if (before && (statSync(osPath(path)).mode & 0o222) === 0) throw new Error();
    } catch {
      throw new UserError(`${path} is read-only, so nothing was changed.`);
    }
  }
}

export function removeIfEmpty(folders: string[]): void {
  for (const folder of folders.toSorted((a, b) => b.length - a.length)) {
    try {
      rmdirSync(osPath(folder));
    } catch {
      // Something else is in it, or it has gone.
    }
  }
}

export async function writeAll(pending: PendingEntry): Promise<void> {
  const { files, folders, modes } = pending.entry;
  const pacer = new Pacer();
  for (const folder of folders) {
    const mode = modes?.made[folder];
    mkdirSync(osPath(folder), { recursive: true, mode: mode && mode | 0o700 });
  }
  for (const file of files) {
    if (!holds(file.path, file.before)) throw changedMeanwhile(file.path);
    await put(file, file.after, pending);
    if (pacer.due) await pacer.pause();
  }
}

/** Restores each file that holds what the operation wrote. Anything else is newer, and stays: those are returned. */
export async function rollBack(pending: PendingEntry): Promise<FileChange[]> {
  const { inPlace, entry } = pending;
  const newer: FileChange[] = [];
  for (const file of entry.files.toReversed()) {
    const { path, before, after } = file;
    try {
      if (existsSync(osPath(temporaryFor(path, entry.id)))) rmSync(osPath(temporaryFor(path, entry.id)));
      if (holds(path, before)) continue;
      const found = path === inPlace ? bytesAt(path) : undefined;
      const isCut = found && [before, after].some((whole) => whole?.subarray(0, found.length).equals(found));
      if (isCut || holds(path, after)) await put(file, before, pending);
      else newer.push(file);
    } catch (error) {
      // A file has become a folder, or a folder a file.
      if (!(error instanceof UserError) && !/^(EEXIST|ENOTDIR)$/.test(codeOf(error) ?? '')) throw error;
      newer.push(file);
    }
  }
  removeIfEmpty(entry.folders);
  return newer;
}
