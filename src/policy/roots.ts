import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isMissing, messageOf, UserError } from '../base/errors.ts';
import { isWithin } from '../base/paths.ts';
import type { Settings } from './settings.ts';

export interface Root {
  /** Absolute, with links resolved. */
  path: string;
  /** The user named it, which also trusts it. A working directory or a client's root may be a stranger's clone. */
  named: boolean;
  /** The path that it was given by, where that goes through a link. It is resolved again for each call. */
  link?: string;
  /** Its name, if it is one of a config's `projects`. */
  alias?: string;
}

/** A path as someone typed it: perhaps with spaces or quotes around it, or a `~`. */
export function typedPath(text: string, base: string): string {
  const bare = text.trim().replace(/^"(.*)"$/, '$1');
  return asSpelledOnDisk(resolve(base, /^~([\\/]|$)/.test(bare) ? join(homedir(), bare.slice(1)) : bare));
}

/** An accented name can be composed or decomposed, and both look the same. The one that exists is meant. */
function asSpelledOnDisk(path: string): string {
  if (path.normalize('NFC') === path.normalize('NFD') || existsSync(path)) return path;
  const [folder, name] = [asSpelledOnDisk(dirname(path)), basename(path)];
  try {
    const alike = readdirSync(folder).filter((other) => other.normalize() === name.normalize());
    return join(folder, alike.length === 1 ? alike[0] : name);
  } catch {
    return join(folder, name);
  }
}

/** The real path of a folder, or an error that calls it `what`. */
export function realFolder(path: string, what: string): string {
  try {
    const real = realpathSync.native(path);
    if (statSync(real).isDirectory()) return real;
  } catch (error) {
    throw new UserError(
      `${what} ${path} ${isMissing(error) ? 'does not exist' : `is unreadable: ${messageOf(error)}`}.`,
    );
  }
  throw new UserError(`${what} ${path} turns out to be a file.`);
}

export function realFile(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new UserError(`${path} is not a file.`);
  return realOrSame(path);
}

export function realOrSame(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** Where a file would really be written, with the links on the way resolved, though it need not exist yet. */
export function realPlace(path: string): string {
  return existsSync(path) || dirname(path) === path ? realOrSame(path) : join(realPlace(dirname(path)), basename(path));
}

export function rootAt(typed: string, named: boolean, what = 'The root'): Root {
  const path = realFolder(typed, what);
  return { path, named, ...(path !== typed && { link: typed }) };
}

/** Whether crawling it unasked would be crawling everything. */
function isTooWide(path: string): boolean {
  return dirname(path) === path || isWithin(path, realOrSame(homedir()));
}

/** The root where its link leads now. The user chose the folder that it led to at first, so no other is `named`. */
export function followed(root: Root): Root {
  if (!root.link) return root;
  const path = realFolder(root.link, 'The root');
  if (path === root.path) return root;
  if (isTooWide(path))
    throw new UserError(`The root ${root.link} now leads to ${path}. To serve all of that, start Freshet again.`);
  return { ...root, path, named: false };
}

/** The roots that were named; else the working directory, unless it is too wide. */
export function chooseRoots(named: readonly string[], workingDirectory: string): Root[] {
  if (named.length > 0) {
    return named.map((path) => rootAt(typedPath(path, workingDirectory), true));
  }
  const path = realOrSame(workingDirectory);
  return isTooWide(path) ? [] : [{ path, named: false }];
}

export function outsideRoots(path: string): string {
  return `${path} is outside the roots, and contents are read and written only inside them. Start Freshet with --root to add one.`;
}

/** Trust covers a folder and all below it. */
export function isTrusted(path: string, roots: readonly Root[], settings: Settings): boolean {
  const named = roots.filter((root) => root.named).map((root) => root.path);
  return [...named, ...settings.trustedRoots.map(realOrSame)].some((trusted) => isWithin(trusted, path));
}
