import { readdir } from 'node:fs/promises';
import { basename, dirname, sep } from 'node:path';
import { grouped } from '../../base/collections.ts';
import { childPath, isWithin, osPath } from '../../base/paths.ts';
import type { Exclusions } from '../../policy/exclusions.ts';
import { realOrSame } from '../../policy/roots.ts';
import { kindOf, statAll, statOne } from '../../tree/disk.ts';
import type { StatResult } from '../../tree/disk-tasks.ts';
import { settledStamp, stampOf } from '../../tree/stamps.ts';
import { Kind } from '../../tree/table.ts';

export const INSTALLED = `${sep}node_modules${sep}`;

export interface Entry {
  name: string;
  /** As it was reached, which is where its relative imports start. */
  path: string;
  real: string;
  /** Of what it leads to. */
  kind: Kind;
  isLink: boolean;
  isHidden: boolean;
}

interface Listing {
  entries: Entry[];
  byStem: Map<string, Entry[]>;
  /** What has been looked up in it: some stems, or every entry. A change to anything else there is no news. */
  asked: Set<string> | 'all';
  /** It can be passed through, perhaps, and not listed. */
  isForbidden?: boolean;
}

const NOTHING: Listing = { entries: [], byStem: new Map(), asked: 'all' };

function summaryOf({ entries }: Listing, asked: Listing['asked'], explained: Set<string>): string {
  const seen = asked === 'all' ? entries : entries.filter(({ name }) => asked.has(stemOf(name)));
  return seen
    .filter(({ path }) => !explained.has(path))
    .map(({ name, real, kind }) => `${name}\0${real}\0${kind}`)
    .join('\0');
}

/** A name in lower case, up to its first dot but a leading one. */
function stemOf(name: string): string {
  const dot = name.indexOf('.', 1);
  return (dot < 0 ? name : name.slice(0, dot)).toLowerCase();
}

function kindAt(found: StatResult): Kind | undefined {
  return typeof found === 'string' ? undefined : kindOf(found);
}

/** Lists folders as a compiler meets them: through links, and ignored or not. It opens no file. */
export class DiskView {
  private readonly listings = new Map<string, Listing>();
  /** Folders that were asked for and are not there. */
  private readonly absent = new Set<string>();
  /** The listed folders that no event tells of, with their stamps. */
  private readonly stamps = new Map<string, number>();
  /** Links with the kind of what they led to, which can change while their folder does not. */
  private readonly links = new Map<string, Kind | undefined>();

  constructor(
    private readonly exclusions: Exclusions,
    private readonly isWatched: (folder: string) => boolean,
  ) {}

  /** Lists anew what has changed: these watched folders, and any other. `hasNews` tells whether an answer would differ, other than by the `explained` files. */
  async refresh(watched: Set<string>, explained: Set<string>): Promise<{ touched: Set<string>; hasNews: boolean }> {
    const [folders, links] = [[...this.stamps.keys()], [...this.links.keys()]];
    const found = await statAll([...folders, ...links], { followLinks: true });
    const touched = new Set([
      ...folders.filter((folder, at) => this.stamps.get(folder) !== stampOf(found[at])),
      ...links.filter((link, at) => this.links.get(link) !== kindAt(found[folders.length + at])).map(dirname),
    ]);
    let hasNews = false;
    for (const folder of new Set([...watched, ...touched])) {
      const before = this.listings.get(folder);
      if (!before) continue;
      const now = { ...(await this.list(folder)), asked: before.asked };
      this.listings.set(folder, now);
      hasNews ||= summaryOf(now, now.asked, explained) !== summaryOf(before, now.asked, explained);
    }
    if (hasNews) this.absent.clear();
    return { touched, hasNews };
  }

  hasListed(folder: string): boolean {
    return this.listings.has(folder);
  }

  async entriesOf(folder: string): Promise<Entry[]> {
    const listing = await this.listing(folder);
    listing.asked = 'all';
    return listing.entries;
  }

  /** The entries that have the stem of this name. */
  async namesakesOf(folder: string, name: string): Promise<Entry[]> {
    const { asked, byStem } = this.listings.get(folder) ?? (await this.listing(folder));
    const stem = stemOf(name);
    if (asked !== 'all') asked.add(stem);
    return byStem.get(stem) ?? [];
  }

  async find(folder: string, name: string): Promise<Entry | undefined> {
    const namesakes = await this.namesakesOf(folder, name);
    return (
      namesakes.find((one) => one.name === name) ??
      namesakes.find((one) => one.name.toLowerCase() === name.toLowerCase())
    );
  }

  at(path: string): Promise<Entry | undefined> {
    return this.find(dirname(path), basename(path));
  }

  private async listing(folder: string): Promise<Listing> {
    const known = this.listings.get(folder);
    if (known) return known;
    // Most folders that are asked for do not exist. The one above tells that, and tells when they come.
    const above = dirname(folder);
    const isThere =
      !this.absent.has(folder) &&
      (above === folder ||
        (await this.find(above, basename(folder)))?.kind === Kind.folder ||
        this.listings.get(above)?.isForbidden);
    if (!isThere) {
      this.absent.add(folder);
      return NOTHING;
    }
    const listing = await this.list(folder);
    this.listings.set(folder, listing);
    return listing;
  }

  private async list(folder: string): Promise<Listing> {
    const statAt = Date.now();
    if (this.isWatched(folder)) this.stamps.delete(folder);
    else this.stamps.set(folder, settledStamp(await statOne(folder, { followLinks: true }), statAt));
    const found = await readdir(osPath(folder), { withFileTypes: true }).catch(() => undefined);
    if (!found) return { entries: [], byStem: new Map(), asked: new Set(), isForbidden: true };
    const realFolder = realOrSame(folder);
    const entries: Entry[] = [];
    for (const { path, isLink } of this.listings.get(folder)?.entries ?? []) if (isLink) this.links.delete(path);
    for (const dirent of found) {
      const { name } = dirent;
      const kind = dirent.isFile() ? Kind.file : dirent.isDirectory() ? Kind.folder : Kind.special;
      const [path, real] = [childPath(folder, name), childPath(realFolder, name)];
      const entry: Entry = { name, path, real, kind, isLink: dirent.isSymbolicLink(), isHidden: false };
      if (entry.isLink) {
        const target = kindAt(await statOne(path, { followLinks: true }));
        this.links.set(path, target);
        if (target === undefined) continue;
        entry.real = realOrSame(path);
        entry.kind = target;
      }
      // What the kernel makes up there looks like a file, and may have no end.
      if (entry.kind === Kind.file && ['/proc', '/sys'].some((top) => isWithin(top, entry.real)))
        entry.kind = Kind.special;
      entries.push(entry);
    }
    this.markHidden(entries);
    return { entries, byStem: grouped(entries, ({ name }) => stemOf(name)), asked: new Set() };
  }

  /** To exclude all of `node_modules` keeps noise out of searches, and makes no library a secret. */
  private markHidden(entries: Entry[]): void {
    if (this.exclusions.isEmpty) return;
    const paths = entries.flatMap(({ path, real, kind }) =>
      [path, real].map((one) => (kind === Kind.folder ? childPath(one, '') : one)),
    );
    const hidden = this.exclusions.hides(paths);
    const isNoise = (path: string): boolean =>
      path.includes(INSTALLED) && this.exclusions.hides([path.slice(0, path.indexOf(INSTALLED)) + INSTALLED])[0];
    for (const [at, path] of paths.entries()) entries[at >> 1].isHidden ||= hidden[at] && !isNoise(path);
  }
}
