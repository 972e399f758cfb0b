import { isUtf8 } from 'node:buffer';
import { dirname, extname, sep } from 'node:path';

/** `path.join` for one name, without normalising. */
export function childPath(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}

/** The part of `path` below `folder`: empty for the folder itself, undefined outside it. Both are normalised. */
export function pathBelow(folder: string, path: string): string | undefined {
  if (path === folder) return '';
  const prefix = childPath(folder, '');
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

export function isWithin(folder: string, path: string): boolean {
  return pathBelow(folder, path) !== undefined;
}

/** Where a path at or below `from` is once that has become `to`. */
export function rebased(path: string, from: string, to: string): string {
  return to + path.slice(from.length);
}

/** Whether they differ at most in case, or in how their accents are composed. */
export function areSpelledAlike(path: string, other: string): boolean {
  return path.normalize().toLowerCase() === other.normalize().toLowerCase();
}

export function overlap(folders: readonly string[], others: readonly string[]): boolean {
  return others.some((other) => folders.some((folder) => isWithin(folder, other) || isWithin(other, folder)));
}

/** The folder and all above it. */
export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** In lower case, without the dot. */
export function extensionOf(path: string): string {
  return extname(path).slice(1).toLowerCase();
}

export function withoutExtension(path: string): string {
  return path.slice(0, path.length - extname(path).length);
}

/** Language servers may spell a drive letter in lower case. */
export function withUpperDrive(path: string): string {
  return path.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

export function withSlashes(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

// A name on disk is bytes, and need not be UTF-8. In strings, a stray byte is kept as the lone surrogate
// U+DC00 + byte, which no valid name decodes to. So distinct names stay distinct, and can be opened again.
const STRAY_BASE = 0xdc00;
const STRAY = /[\udc80-\udcff]/u;
const STRAYS = /([\udc80-\udcff])/gu;

export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let name = '';
  for (let at = 0; at < bytes.length; ) {
    const length = [1, 2, 3, 4].find((size) => isUtf8(bytes.subarray(at, at + size)));
    name += length ? bytes.toString('utf8', at, at + length) : String.fromCharCode(STRAY_BASE + bytes[at]);
    at += length ?? 1;
  }
  return name;
}

export function encodeName(name: string): Buffer {
  const encode = (part: string, index: number): Buffer =>
    index % 2 === 0 ? Buffer.from(part) : Buffer.of(part.charCodeAt(0) - STRAY_BASE);
  return Buffer.concat(name.split(STRAYS).map(encode));
}

/** The form of a path that `fs` functions take. */
export function osPath(path: string): string | Buffer {
  return STRAY.test(path) ? encodeName(path) : path;
}

/** Well-formed text for a reply: stray bytes become `\xFF`. */
export function printable(path: string): string {
  if (!STRAY.test(path)) return path;
  return path.replace(STRAYS, (stray) => `\\x${(stray.charCodeAt(0) - STRAY_BASE).toString(16).toUpperCase()}`);
}
