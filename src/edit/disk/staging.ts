/** New contents wait in spare files, whole and synced, until they take their places. What they displace lands there too. */

import {
  closeSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsync,
  mkdirSync,
  open,
  openSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { foldersUpFrom, isWithin, osPath } from '../../base/paths.ts';
import { realOrSame } from '../../policy/roots.ts';
import { userFolders } from '../../policy/user-folders.ts';
import { type Action, actionsOf, type Changes } from './actions.ts';
import { Conflict, identityOf, lstatAt, openRegular, shareMount, WriteRefusal } from './files.ts';
import { attributesOf, copyAttributes, flagsOf } from './system-calls.ts';

export interface Staged {
  /** Of the spare file. Undefined where that could not be made like the old one, which is then written in place. */
  identity: string | undefined;
  /** The old file when it was copied. */
  like?: Stats;
}

/**
 * A spare path for each action but a rename. It lies out of the work tree's sight where a rename can reach that far; but a
 * new file's lies near its place, to inherit that folder's group and default ACL.
 */
export function sparePathsOf(changes: Changes, id: string, root: string, vacated: string[]): string[] {
  const ownFolder = join(userFolders().data, 'staging');
  mkdirSync(ownFolder, { recursive: true, mode: 0o700 });
  const hidden = [realOrSame(ownFolder), join(root, '.git')].filter((folder) => lstatAt(folder)?.isDirectory());
  const stays = (folder: string): boolean =>
    Boolean(lstatAt(folder)?.isDirectory()) &&
    !vacated.includes(folder) &&
    !changes.renames?.some(({ from }) => isWithin(from, folder));
  const chosen = new Map<string, string>();
  return actionsOf(changes).map((action, at) => {
    if (action.kind === 'rename') return '';
    const near = foldersUpFrom(dirname(action.path)).find(stays) as string;
    if (!chosen.has(near)) chosen.set(near, hidden.find((folder) => shareMount(folder, near)) ?? near);
    return join(action.kind === 'create' ? near : (chosen.get(near) as string), `.freshet-${id}-${at}.tmp`);
  });
}

/** Whether a new folder with its mode would be just like it. */
export function isPlainFolder(path: string): boolean {
  if (process.platform === 'win32') return true;
  const descriptor = openSync(osPath(path), 'r');
  try {
    const { uid, gid } = fstatSync(descriptor);
    const names = [...(attributesOf(descriptor)?.keys() ?? [])];
    return (
      uid === process.geteuid?.() && gid === process.getegid?.() && names.every((name) => name.startsWith('security.'))
    );
  } finally {
    closeSync(descriptor);
  }
}

export function canExchange(old: Stats | undefined): boolean {
  return process.platform !== 'win32' && old?.nlink === 1;
}

/** Gives the new file the owner, mode and attributes of the old. Returns whether it could. */
function madeAlike(old: number, fresh: number): boolean {
  const [{ uid, gid, mode }, made] = [old, fresh].map((descriptor) => fstatSync(descriptor));
  try {
    if (made.uid !== uid || made.gid !== gid) fchownSync(fresh, uid, gid);
    fchmodSync(fresh, mode);
  } catch {
    return false;
  }
  return copyAttributes(old, fresh) && flagsOf(old) === flagsOf(fresh);
}

export async function stage(action: Extract<Action, { after: Buffer }>, spare: string): Promise<Staged> {
  const { source, after } = action;
  const old = source === undefined ? undefined : openRegular(source);
  const descriptors = old === undefined ? [] : [old];
  try {
    if (source !== undefined && old === undefined) throw new Conflict(source);
    const like = old === undefined ? undefined : fstatSync(old);
    if (action.kind === 'replace' && !canExchange(like)) return { identity: undefined, like };
    const mode = action.kind === 'create' ? action.mode : undefined;
    // Making a file is most of the time that staging takes, so the others are prepared meanwhile.
    const fresh = await promisify(open)(osPath(spare), 'wx', like ? 0o600 : mode);
    descriptors.push(fresh);
    writeFileSync(fresh, after);
    if (mode !== undefined) fchmodSync(fresh, mode);
    const isAlike = old === undefined || madeAlike(old, fresh);
    if (action.kind === 'replace' && !isAlike) return { identity: undefined, like };
    if (like && (like.nlink > 1 || like.uid !== fstatSync(fresh).uid))
      throw new WriteRefusal(`${source} would lose its owner or a hard link on another file system`);
    await promisify(fsync)(fresh);
    return { identity: identityOf(fstatSync(fresh)), like };
  } finally {
    for (const descriptor of descriptors) closeSync(descriptor);
  }
}
