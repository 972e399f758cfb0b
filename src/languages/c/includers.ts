/** Finds how the compiled files come to include a header. Conditions are not looked at. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { Pacer } from '../../base/async.ts';
import { isWithin, withoutExtension } from '../../base/paths.ts';
import { realOrSame } from '../../policy/roots.ts';
import { readSmallText } from '../../tree/disk.ts';
import type { Change } from '../../watch/change-log.ts';
import type { SourceText } from '../common/source.ts';

export const INCLUDE = /^[ \t]*#[ \t]*(?:include|import)[ \t]*(["<])([^">\n]+)[">]/gm;

const COMPUTED_INCLUDE = /^[ \t]*#[ \t]*(?:include(?![ \t]*["<])|embed)|__has_include[ (]*"/m;
const MAX_HASHED_FILES = 300;

interface Include {
  at: number;
  name: string;
  isQuoted: boolean;
}

/** A file on the way to a header, and the offset of the line with which it includes the next. */
export interface Step {
  path: string;
  at: number;
}

export interface Unit {
  path: string;
  includeFolders(): string[];
}

function includesIn(text: string): Include[] {
  return [...text.matchAll(INCLUDE)].map(({ index, 1: mark, 2: name }) => ({
    at: index,
    name,
    isQuoted: mark === '"',
  }));
}

/** Higher for the units that are likelier to include it, and to do so early. */
function closeness(header: string, unit: string): number {
  const [ours, theirs] = [header, unit].map((path) => withoutExtension(path).split(sep));
  const shared = ours.findIndex((name, at) => name !== theirs[at]);
  return (ours.at(-1) === theirs.at(-1) ? 1000 : 0) + (shared < 0 ? ours.length : shared);
}

export class Includers {
  private readonly includes = new Map<string, Include[]>();
  /** The real path of each that was tried, or nothing. */
  private readonly tried = new Map<string, string | undefined>();

  constructor(private readonly root: string) {}

  takeIn(changes: Change[]): void {
    for (const { path } of changes) this.includes.delete(path);
    if (changes.some(({ kind }) => kind !== 'modified')) this.tried.clear();
  }

  /** The first of the folders to have a file of this name. */
  locate(name: string, folders: string[], drafts: SourceText[]): string | undefined {
    for (const folder of folders) {
      const path = resolve(folder, name);
      if (!this.tried.has(path)) this.tried.set(path, existsSync(path) ? realOrSame(path) : undefined);
      const found = this.tried.get(path) ?? drafts.find((draft) => draft.path === path)?.path;
      if (found) return found;
    }
    return undefined;
  }

  /** For each unit that leads to the header, the first way by which it does. */
  async *waysTo(header: string, units: Unit[], drafts: SourceText[], signal: AbortSignal): AsyncGenerator<Step[]> {
    const pacer = new Pacer(signal);
    let barren = new Set<string>();
    const ranked = units.map((unit) => ({ unit, rank: closeness(header, unit.path) })).sort((a, b) => b.rank - a.rank);
    for (const { unit } of ranked) {
      const folders = unit.includeFolders();
      const walk = async (path: string): Promise<Step[] | undefined> => {
        if (pacer.due) await pacer.pause();
        barren.add(path);
        for (const { at, name, isQuoted } of await this.includesOf(path, drafts)) {
          const next = this.locate(name, isQuoted ? [dirname(path), ...folders] : folders, drafts);
          if (next === header) return [{ path, at }];
          const rest = next && !barren.has(next) && isWithin(this.root, next) && (await walk(next));
          if (rest) return [{ path, at }, ...rest];
        }
        return undefined;
      };
      const way = await walk(unit.path);
      if (!way) continue;
      barren = new Set();
      yield way;
    }
  }

  /** A hash of a unit and of all that it may include, but for the system's headers. It rests on no cache. */
  async contentsOf({ path, includeFolders }: Unit, drafts: SourceText[]): Promise<string | undefined> {
    const folders = includeFolders();
    const hash = createHash('sha1');
    const files = new Set([path]);
    for (const file of files) {
      const text = drafts.find((one) => one.path === file)?.text ?? (await readSmallText(file));
      if (COMPUTED_INCLUDE.test(text) || files.size > MAX_HASHED_FILES) return undefined;
      hash.update(`${file}\0${text}\0`);
      // Every namesake counts, so the order in which the compiler tries the folders does not matter.
      for (const { name, isQuoted } of includesIn(text))
        for (const next of (isQuoted ? [dirname(file), ...folders] : folders).map((folder) => resolve(folder, name)))
          if (!files.has(next) && (existsSync(next) || drafts.some((one) => one.path === next))) files.add(next);
    }
    // The server reads a draft only under its own name.
    return drafts.some((one) => !files.has(one.path) && [...files].some((file) => realOrSame(file) === one.path))
      ? undefined
      : hash.digest('hex');
  }

  private async includesOf(path: string, drafts: SourceText[]): Promise<Include[]> {
    const draft = drafts.find((one) => one.path === path);
    if (draft) return includesIn(draft.text);
    const includes = this.includes.get(path) ?? includesIn(await readSmallText(path));
    this.includes.set(path, includes);
    return includes;
  }
}
