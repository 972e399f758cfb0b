/** One walk over what a server would read for a root. Where in doubt, it takes a file for read. */

import { Pacer } from '../../base/async.ts';
import { Kind } from '../../tree/table.ts';
import type { DiskView, Entry } from './disk-view.ts';
import { ServerFailure } from './failure.ts';

const MAX_ENTRIES = 2_000_000;
const MAX_OUTSIDE_ENTRIES = 100_000;

/** How the files of one language lead to others. */
export interface ImportRules {
  /** What a source's text names as the things that it builds on. */
  namesIn(text: string): string[];
  /** Goes from the root to all that its files lead to. */
  follow(walk: Walk): Promise<GoOn>;
}

/** Goes on from sources that are new, or that name something new. */
export type GoOn = (files: Entry[]) => Promise<void>;

export interface Reached {
  /** A file or folder that the server could read, and that no reply may quote. */
  forbidden?: string;
  /** Such a file that is a project file, so that what the server says of its load may quote it. */
  forbiddenProject?: string;
}

export interface WalkHost {
  root: string;
  isTrusted: boolean;
  disk: DiskView;
  isSource(name: string): boolean;
  isProjectFile(name: string): boolean;
  /** Whether the server could have any use for a file of this name. */
  canRead(name: string): boolean;
  isIgnored(folder: string): boolean;
  /** Whether a real path is out of bounds, `exclude` aside. */
  isOutside(real: string): boolean;
  textOf(entry: Entry): Promise<string>;
  namesOf(entry: Entry): Promise<string[]>;
}

export class Walk {
  readonly reached: Reached = {};
  private readonly seen = new Set<string>();
  private readonly pacer = new Pacer();
  private outsideEntries = 0;

  constructor(readonly host: WalkHost) {}

  /** True the first time that it is asked about a thing. */
  isNew(...parts: string[]): boolean {
    const { size } = this.seen;
    return this.seen.add(parts.join('\0')).size > size;
  }

  /** Notes that the server could read this file. It refuses what the server would never come back from. */
  read({ name, path, real, kind, isHidden }: Entry): void {
    if (kind === Kind.special) {
      throw new ServerFailure(
        `The language server is not asked, since it would read ${path}, which ${path === real ? 'is' : `leads to ${real},`} a device, a pipe or the like. Remove it, or what imports it.`,
      );
    }
    if (!isHidden && !this.host.isOutside(real)) return;
    this.reached.forbidden ??= path;
    if (this.host.isProjectFile(name)) this.reached.forbiddenProject ??= path;
  }

  /** All but the folders below a folder. `purpose` tells the sweeps apart that may each pass a folder once. */
  async filesBelow(folder: string, purpose: string, enters: (folder: Entry) => boolean): Promise<Entry[]> {
    const files: Entry[] = [];
    const folders = this.isNew(purpose, folder) ? [folder] : [];
    const links = new Set<string>();
    for (const current of folders) {
      for (const entry of await this.host.disk.entriesOf(current)) {
        await this.count(entry);
        if (entry.kind !== Kind.folder) files.push(entry);
        else if (!enters(entry) || entry.name === '.git' || (entry.isLink && links.has(entry.real))) continue;
        else if (this.isNew(purpose, entry.path)) folders.push(entry.path);
        if (entry.kind === Kind.folder && entry.isLink) links.add(entry.real);
      }
    }
    return files;
  }

  /** Links can make a small tree endless, and a project can name the whole disk. */
  async count({ path, real }: Entry): Promise<void> {
    if (this.pacer.due) await this.pacer.pause();
    if (this.host.isOutside(real)) this.outsideEntries++;
    if (this.seen.size > MAX_ENTRIES || this.outsideEntries > MAX_OUTSIDE_ENTRIES)
      throw new ServerFailure(
        `The language server is not asked, since the project leads to too many files, as at ${path}.`,
      );
  }
}
