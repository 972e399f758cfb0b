/** Looking at, and renaming, files that other programs may be saving at the same moment. */
import {
  closeSync,
  constants,
  fstatSync,
  linkSync,
  lstatSync,
  openSync,
  readSync,
  renameSync,
  rmdirSync,
  type Stats,
  unlinkSync,
} from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, isMissing, UserError } from '../../base/errors.ts';
import { areSpelledAlike, osPath } from '../../base/paths.ts';
import { remoteMountOf } from '../../tree/mounts.ts';
import type { Rename } from './actions.ts';
import { lease, renameAtomically } from './system-calls.ts';

/** How long to wait each time for a program that has the file open. A save is over within these; a log is not. */
export const WAITS_MS = [1, 4, 15, 60, 200];

/** A file cannot be written. `reason` is the cause alone, for a reply in which something has been changed after all. */
export class WriteRefusal extends UserError {
  constructor(
    readonly reason: string,
    outcome = '. Nothing was changed.',
  ) {
    super(reason + outcome);
  }
}

/** A file is no longer as the edit was planned for, and the edit has changed nothing. It may be planned again. */
export class Conflict extends WriteRefusal {
  constructor(path: string) {
    super(`${path} changed while the edit was being made`, ', so nothing was changed. Call again.');
  }
}

export function lstatAt(path: string): Stats | undefined {
  try {
    return lstatSync(osPath(path), { throwIfNoEntry: false });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Tells this very file, as it was last written, from any other with the same contents. */
export function identityOf(found: Stats | undefined): string {
  return `${found?.ino} ${found?.mtimeMs}`;
}

/** Undefined unless a regular file is there. */
export function openRegular(path: string, flags: number = constants.O_RDONLY): number | undefined {
  if (!lstatAt(path)?.isFile()) return undefined;
  try {
    // It may have become a link or a FIFO since.
    const descriptor = openSync(osPath(path), flags | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0));
    if (fstatSync(descriptor).isFile()) return descriptor;
    closeSync(descriptor);
  } catch (error) {
    if (!isMissing(error) && !/^(ELOOP|EISDIR|ENXIO)$/.test(codeOf(error) ?? '')) throw error;
  }
  return undefined;
}

export function contentsOf(descriptor: number): Buffer {
  const bytes = Buffer.allocUnsafe(fstatSync(descriptor).size);
  let filled = 0;
  for (let read = 1; read > 0 && filled < bytes.length; filled += read)
    read = readSync(descriptor, bytes, filled, bytes.length - filled, filled);
  return bytes.subarray(0, filled);
}

export function bytesAt(path: string): Buffer | undefined {
  const descriptor = openRegular(path);
  if (descriptor === undefined) return undefined;
  try {
    return contentsOf(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** With no bytes: whether nothing at all is there. */
export function holds(path: string, bytes: Buffer | undefined): boolean {
  return bytes ? Boolean(bytesAt(path)?.equals(bytes)) : !lstatAt(path);
}

export function startsWith(bytes: Buffer, start: Buffer): boolean {
  return bytes.subarray(0, start.length).equals(start);
}

/** Whether a program has the file open for writing, as far as the system tells. */
export function hasWriters(descriptor: number, path: string): boolean {
  // A network file system refuses leases for reasons of its own.
  if (remoteMountOf(path)) return false;
  const isGranted = lease(descriptor, 'read');
  if (isGranted) lease(descriptor, 'none');
  return isGranted === false;
}

/** Whether the file holds these bytes once a save that is under way has ended; `busy` if that does not end. */
export async function holdsOnceSaved(path: string, bytes: Buffer): Promise<boolean | 'busy'> {
  const descriptor = openRegular(path);
  if (descriptor === undefined) return false;
  try {
    for (let tries = 0; hasWriters(descriptor, path); tries++) {
      if (tries === WAITS_MS.length) return 'busy';
      await sleep(WAITS_MS[tries]);
    }
    return contentsOf(descriptor).equals(bytes);
  } finally {
    closeSync(descriptor);
  }
}

/** Throws unless the file holds these bytes, and nobody is writing to it. */
export async function requireUnchanged(path: string, bytes: Buffer): Promise<void> {
  const verdict = await holdsOnceSaved(path, bytes);
  if (verdict === 'busy')
    throw new WriteRefusal(`Another program keeps ${path} open for writing, and an edit could lose what it writes`);
  if (!verdict) throw new Conflict(path);
}

/** Where the file system does not tell two spellings apart, the new one seems taken by the file itself. */
export function isRespelling(from: string, to: string): boolean {
  return areSpelledAlike(from, to) && identityOf(lstatAt(from)) === identityOf(lstatAt(to));
}

/** The renames that only change the spelling. */
export function respellingsAmong(renames: readonly Rename[] = []): Rename[] {
  return renames.filter(({ from, to }) => lstatAt(from) && isRespelling(from, to));
}

/** For a file that nobody else knows of, a link does what Node's rename cannot: it fails if the name is taken. */
function movedByLink(spare: string, to: string): boolean {
  try {
    linkSync(osPath(spare), osPath(to));
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw error;
    return false;
  }
  unlinkSync(osPath(spare));
  return true;
}

/** Renames, and never over something else. */
export async function renameToFreePath(from: string, to: string, isSpare = false): Promise<void> {
  if (isRespelling(from, to)) {
    // Some systems take a rename that only changes the spelling for no change.
    const stopover = `${to}.freshet-${process.pid}`;
    await renameToFreePath(from, stopover);
    return renameToFreePath(stopover, to).catch(async (error) => {
      await renameToFreePath(stopover, from);
      throw error;
    });
  }
  for (let tries = 0; ; tries++) {
    try {
      if (renameAtomically(from, to, 'keep')) return;
      if (isSpare && movedByLink(from, to)) return;
      if (lstatAt(to)) throw new Conflict(to);
      renameSync(osPath(from), osPath(to));
      return;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') throw new Conflict(to);
      if (isMissing(error)) throw new Conflict(lstatAt(from) ? to : from);
      // On Windows, a virus scanner or an editor may hold a file for a moment.
      if (process.platform !== 'win32' || error instanceof Conflict || tries === WAITS_MS.length) throw error;
      await sleep(WAITS_MS[tries]);
    }
  }
}

/** Whether a rename can lead from one folder to the other. Linux compares their mounts before it looks for the file. */
export function shareMount(folder: string, other: string): boolean {
  if (lstatAt(folder)?.dev !== lstatAt(other)?.dev) return false;
  try {
    renameSync(osPath(`${folder}/.freshet-none`), osPath(`${other}/.freshet-none`));
  } catch (error) {
    return codeOf(error) !== 'EXDEV';
  }
  return true;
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
