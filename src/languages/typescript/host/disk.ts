/** The files as the compilers see them: the disk, with open documents over it. It watches nothing, and is told of changes. */

import { readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { decodeText } from '../../../base/encoding.ts';
import { foldersUpFrom, isWithin } from '../../../base/paths.ts';
import { type BuiltPackage, sourcesFor } from '../projects/built-files.ts';
import { sourcesIn } from '../source-maps.ts';
import type { Lookups } from './protocol.ts';

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function remembered<T>(known: Map<string, T>, key: string, find: () => T): T {
  if (!known.has(key)) known.set(key, find());
  return known.get(key) as T;
}

/** Its methods take a path in any spelling, since the compilers write slashes on Windows too. */
export class Disk {
  /** Counts the changes to any text that has been read. */
  version = 0;
  /** Counts the changes after which an import may lead elsewhere. */
  layoutVersion = 0;
  readonly open = new Map<string, string>();
  private readonly texts = new Map<string, string | undefined>();
  private readonly versions = new Map<string, number>();
  private readonly files = new Map<string, boolean>();
  private readonly folders = new Map<string, boolean>();
  private readonly realPaths = new Map<string, string>();
  private lookups: Lookups = { read: [], absent: [] };

  constructor(private readonly builtPackages: BuiltPackage[]) {}

  takeLookups(): Lookups {
    const { lookups } = this;
    this.lookups = { read: [], absent: [] };
    return lookups;
  }

  /** Opens or changes a document or, with no text, closes it. */
  show(path: string, text: string | undefined): void {
    this.fileExists(path);
    if (text === undefined) this.open.delete(path);
    else this.open.set(path, text);
    this.refresh(path, false);
  }

  /** Looks at a file anew. A project may list one that no compiler has looked at, so `isNewOrGone` is believed of those. */
  refresh(path: string, isNewOrGone: boolean): void {
    const [existed, wasRead, before] = [this.files.get(path), this.texts.has(path), this.texts.get(path)];
    this.files.delete(path);
    this.texts.delete(path);
    const hasComeOrGone = (isNewOrGone && !wasRead) || (existed !== undefined && this.fileExists(path) !== existed);
    const isRewritten = wasRead && this.readFile(path) !== before;
    if (hasComeOrGone || isRewritten) this.versions.set(path, ++this.version);
    if (!hasComeOrGone && !(isRewritten && /package\.json$|\.map$/.test(path))) return;
    this.layoutVersion++;
    this.folders.clear();
    this.realPaths.clear();
  }

  versionOf(name: string): string {
    return `${this.versions.get(resolve(name)) ?? 0}`;
  }

  /** Only a regular file counts, so no pipe or device is ever opened. */
  readonly fileExists = (name: string): boolean => {
    const path = resolve(name);
    return remembered(this.files, path, () => this.open.has(path) || this.noted(path, statOf(path)?.isFile()));
  };

  readonly directoryExists = (name: string): boolean => {
    const path = resolve(name);
    const holdsOpenFile = (): boolean => [...this.open.keys()].some((file) => isWithin(path, file));
    return remembered(this.folders, path, () => this.noted(path, statOf(path)?.isDirectory()) || holdsOpenFile());
  };

  readonly readFile = (name: string): string | undefined => {
    const path = resolve(name);
    return remembered(this.texts, path, () => {
      if (!this.fileExists(path)) return undefined;
      this.lookups.read.push(path);
      try {
        return this.open.get(path) ?? decodeText(readFileSync(path));
      } catch {
        return undefined;
      }
    });
  };

  /** The compiler asks this of what it finds in `node_modules`. For built typings of the workspace, it gets their source. */
  readonly realpath = (name: string): string =>
    remembered(this.realPaths, name, () => {
      const real = this.realOf(resolve(name));
      return this.sourceOf(real) ?? real;
    });

  /** A drafted file is not on disk, though a folder above it is. */
  private realOf(path: string): string {
    const existing = foldersUpFrom(path).find(statOf) ?? path;
    try {
      return realpathSync(existing) + path.slice(existing.length);
    } catch {
      return path;
    }
  }

  private sourceOf(path: string): string | undefined {
    const built = this.builtPackages.find(({ outputs }) => outputs.some((output) => isWithin(output, path)));
    const guesses = built ? sourcesFor(built, path) : [];
    if (!built || guesses.length === 0) return undefined;
    const mapped = sourcesIn(this.readFile(`${path}.map`) ?? '').map((source) => resolve(dirname(path), source));
    const isSure = mapped.length === 1 && isWithin(built.folder, mapped[0]);
    return [...(isSure ? mapped : []), ...guesses].find(this.fileExists);
  }

  private noted(path: string, exists = false): boolean {
    if (!exists) this.lookups.absent.push(path);
    return exists;
  }
}
