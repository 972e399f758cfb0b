/** Puts an operation's files on the disk, or takes them back. */
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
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
import type { Entry, FileChange } from './journal.ts';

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
    writeFileSync(osPath(temporary), bytes, { flag: 'wx', mode: wanted });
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
async function put(path: string, bytes: Buffer | undefined, mode: number | undefined, id: string): Promise<void> {
  if (!bytes) rmSync(osPath(path), { force: true });
  else {
    mkdirSync(osPath(dirname(path)), { recursive: true });
    if (!(await replaced(path, bytes, mode, temporaryFor(path, id)))) writeFileSync(osPath(path), bytes);
  }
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

export async function writeAll({ files, id }: Entry): Promise<void> {
  const pacer = new Pacer();
  for (const { path, before, after, mode } of files) {
    if (!holds(path, before)) throw changedMeanwhile(path);
    await put(path, after, mode, id);
    if (pacer.due) await pacer.pause();
  }
}

/** Restores each file that holds what the operation wrote, or a beginning of that. Anything else is newer, and stays. */
export async function rollBack({ files, folders, id }: Entry): Promise<void> {
  for (const { path, before, after, mode } of files.toReversed()) {
    if (statSync(osPath(dirname(path)), { throwIfNoEntry: false })?.isDirectory())
      rmSync(osPath(temporaryFor(path, id)), { force: true });
    const found = bytesAt(path);
    const isCut = (whole: Buffer | undefined): boolean =>
      Boolean(found && whole?.subarray(0, found.length).equals(found));
    const isOurs =
      holds(path, after) ||
      (before !== undefined && (isCut(after) || (isCut(before) && statSync(osPath(path)).nlink > 1)));
    if (isOurs && !holds(path, before)) await put(path, before, mode, id);
  }
  removeIfEmpty(folders);
}
