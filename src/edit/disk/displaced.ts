/** Files that an edit has taken out of the tree. None is let go while it holds something that another program saved. */
import { randomBytes } from 'node:crypto';
import { close, closeSync, constants, fstatSync, fsyncSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { log } from '../../base/log.ts';
import { osPath } from '../../base/paths.ts';
import { userFolders } from '../../policy/user-folders.ts';
import { contentsOf, hasWriters, lstatAt, openRegular, startsWith } from './files.ts';

/** A program that had found the file by its name, but not yet opened it, writes to it within this time. */
const LAST_LOOK_MS = 1000;
/** Well below the usual limit on open files. */
const MAX_HELD = 200;

export type Tell = (notice: string) => void;

interface Held {
  descriptor: number;
  path: string;
  known: Buffer;
  tell: Tell;
}

function appended(path: string, tail: Buffer): boolean {
  const descriptor = openRegular(path, constants.O_WRONLY | constants.O_APPEND);
  if (descriptor === undefined) return false;
  try {
    writeFileSync(descriptor, tail);
    fsyncSync(descriptor);
    return true;
  } finally {
    closeSync(descriptor);
  }
}

function savedCopy(path: string, bytes: Buffer): string {
  const folder = join(userFolders().data, 'recovered', randomBytes(4).toString('hex'));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(osPath(join(folder, basename(path))), bytes, { flush: true });
  return join(folder, basename(path));
}

/** Returns whether there was something to keep. */
function keepNews(held: Held, mayAppend: boolean): boolean {
  const { descriptor, path, known, tell } = held;
  const found = contentsOf(descriptor);
  // What has only been cut short holds nothing new.
  if (startsWith(known, found)) return false;
  if (mayAppend && startsWith(found, known) && appended(path, found.subarray(known.length)))
    tell(`Another program appended to ${path} just as it was replaced. That text was added to the end of the file.`);
  else tell(`Another program saved ${path} just as it was replaced. That save is kept in ${savedCopy(path, found)}`);
  held.known = found;
  return true;
}

export class DisplacedFiles {
  /** The longest held first. */
  private readonly held: (Held & { since: number })[] = [];
  private timer: NodeJS.Timeout | undefined;

  /**
   * Removes a spare file that should hold one of the `known` texts of `path`, and keeps it open for a last look. Returns
   * whether it held more than that. Only with `mayAppend` is the tree written to.
   */
  release(spare: string, path: string, known: Buffer[], tell: Tell, mayAppend: boolean): boolean {
    const descriptor = openRegular(spare);
    if (descriptor === undefined) {
      const isOther = lstatAt(spare) !== undefined;
      if (isOther)
        tell(`Another program put a link or a folder at ${path} just as it was replaced. It is kept as ${spare}`);
      return isOther;
    }
    let isHeld = false;
    try {
      const found = contentsOf(descriptor);
      const byLength = known.toSorted((a, b) => b.length - a.length);
      const nearest = byLength.find((one) => startsWith(one, found)) ?? byLength.find((one) => startsWith(found, one));
      const held = { descriptor, path, known: nearest ?? known[0], tell };
      const hadNews = keepNews(held, mayAppend);
      rmSync(osPath(spare));
      isHeld = mayAppend;
      if (isHeld) this.hold(held);
      return hadNews;
    } finally {
      if (!isHeld) closeSync(descriptor);
    }
  }

  close(): void {
    clearTimeout(this.timer);
    this.lookAt(this.held.splice(0), true);
  }

  private hold(held: Held): void {
    this.held.push({ ...held, since: performance.now() });
    if (this.held.length > MAX_HELD) this.lookAt(this.held.splice(0, 1), true);
    this.lookLater();
  }

  private lookLater(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      const due = this.held.findLastIndex(({ since }) => since < performance.now() - LAST_LOOK_MS) + 1;
      this.lookAt(this.held.splice(0, due), false);
      if (this.held.length > 0) this.lookLater();
    }, LAST_LOOK_MS / 4).unref();
  }

  private lookAt(files: Held[], isFinal: boolean): void {
    for (const held of files) {
      const { descriptor, path } = held;
      // With a name left, it is not lost.
      const isGone = fstatSync(descriptor).nlink === 0;
      const isBusy = isGone && !isFinal && hasWriters(descriptor, path);
      try {
        if (isGone) keepNews(held, true);
      } catch (error) {
        log.error(`Could not keep a late save of ${path}: ${messageOf(error)}`);
      }
      if (isBusy) this.hold(held);
      // Closes that are left to other threads could pile up, and use up the descriptors all the same.
      else if (isFinal) closeSync(descriptor);
      // The last close frees the file's blocks, which nothing needs to wait for.
      else close(descriptor, () => {});
    }
  }
}
