/** Writes into the file itself, where replacing it would lose a hard link, its owner or its attributes. */
import { closeSync, constants, fsyncSync, ftruncateSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../base/errors.ts';
import { Conflict, contentsOf, openRegular, requireUnchanged, WAITS_MS } from './files.ts';
import { lease } from './system-calls.ts';

/** libuv's flag for sharing the file with nobody, which Node does not name. */
const EXCLUSIVE_ON_WINDOWS = 0x1000_0000;

/** Opens it so that no other program can until it is closed. Undefined if one has it open now. */
function openAlone(path: string, isLastTry: boolean): number | undefined {
  const isExclusive = process.platform === 'win32' && !isLastTry;
  try {
    const descriptor = openRegular(path, constants.O_RDWR | (isExclusive ? EXCLUSIVE_ON_WINDOWS : 0));
    if (descriptor === undefined) throw new Conflict(path);
    if (lease(descriptor, 'write') !== false || isLastTry) return descriptor;
    closeSync(descriptor);
  } catch (error) {
    if (!isExclusive || codeOf(error) !== 'EBUSY') throw error;
  }
  return undefined;
}

function overwrite(descriptor: number, bytes: Buffer): void {
  for (let at = 0; at < bytes.length; ) at += writeSync(descriptor, bytes, at, bytes.length - at, at);
  ftruncateSync(descriptor, bytes.length);
}

export async function writeInPlace(path: string, before: Buffer, after: Buffer): Promise<void> {
  let descriptor: number | undefined;
  // Writers are waited for, or refused. A mere reader that stays does not stop the edit.
  for (let tries = 0; descriptor === undefined; tries++) {
    if (tries > 0) await sleep(WAITS_MS[tries - 1]);
    await requireUnchanged(path, before);
    descriptor = openAlone(path, tries === WAITS_MS.length - 1);
  }
  try {
    if (!contentsOf(descriptor).equals(before)) throw new Conflict(path);
    try {
      overwrite(descriptor, after);
      fsyncSync(descriptor);
    } catch (error) {
      overwrite(descriptor, before);
      throw error;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Whether a crash while one text was written over the other could have left these bytes. The file is cut to length last. */
export function isHalfWritten(found: Buffer, one: Buffer, other: Buffer): boolean {
  return [
    [one, other],
    [other, one],
  ].some(([old, fresh]) => {
    let written = 0;
    while (written < found.length && found[written] === fresh[written]) written++;
    return found.subarray(written).equals(old.subarray(written));
  });
}
