import { messageOf } from '../base/errors.ts';
import { realPlace } from '../policy/roots.ts';
import { statAll } from '../tree/disk.ts';
import { InputFiles, stampOf } from '../tree/stamps.ts';

/** All that one load of the config looked at: files, present or not, and the matches of globs. */
export class ConfigInputs {
  readonly files = new InputFiles();
  private readonly listings: {
    folder: string;
    list(): Promise<string>;
    seen: string;
    matches(path: string): boolean;
  }[] = [];

  get hasListings(): boolean {
    return this.listings.length > 0;
  }

  /** What to watch, besides the trees that the listings come from. */
  get paths(): string[] {
    return [...this.files.paths, ...this.listings.map(({ folder }) => folder)];
  }

  async addListing(
    list: () => Promise<string[]>,
    folder: string,
    matches: (path: string) => boolean,
  ): Promise<string[]> {
    const summary = (paths: Promise<string[]>): Promise<string> => paths.then((found) => found.join('\0'), messageOf);
    const paths = list();
    this.listings.push({ folder, matches, list: () => summary(list()), seen: await summary(paths) });
    return paths;
  }

  /** Whether a file at this path is read, or would be. */
  includes(path: string): boolean {
    const isIt = (input: string): boolean =>
      [input, realPlace(input)].some((one) => one.toLowerCase() === path.toLowerCase());
    return this.files.paths.some(isIt) || this.listings.some(({ matches }) => matches(path));
  }

  async mayHaveChanged(): Promise<boolean> {
    if ((await this.files.changed()).length > 0) return true;
    for (const { list, seen } of this.listings) if ((await list()) !== seen) return true;
    return false;
  }

  get signatureAtLoad(): string {
    return [...this.files.firstStamps, ...this.listings.map(({ seen }) => seen)].join();
  }

  /** The state of the inputs now. It differs after each save. */
  async signature(): Promise<string> {
    const stamps = (await statAll(this.files.paths, { followLinks: true })).map(stampOf);
    return [...stamps, ...(await Promise.all(this.listings.map(({ list }) => list())))].join();
  }
}
