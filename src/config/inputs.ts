import { messageOf } from '../base/errors.ts';
import { realPlace } from '../policy/roots.ts';
import { isKind, statAll } from '../tree/disk.ts';
import { InputFiles, stampOf } from '../tree/stamps.ts';
import { Kind } from '../tree/table.ts';

/** All that one load of the config looked at: files, present or not, and the matches of globs. */
export class ConfigInputs {
  readonly files = new InputFiles();
  /** Files that only switches were read from. They define no tool. */
  readonly switchFiles = new InputFiles();
  private readonly probes: { list(): Promise<string> | string; seen: string }[] = [];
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
    return [...this.filePaths, ...this.listings.map(({ folder }) => folder)];
  }

  /** Adds something that `stat` of a file does not tell. */
  async addProbe(list: () => Promise<string> | string): Promise<void> {
    this.probes.push({ list, seen: await list() });
  }

  /** A link that leads nowhere has the stamp of a missing file, so its coming and going are followed apart. */
  addLinks(paths: string[]): Promise<void> {
    return this.addProbe(async () => (await statAll(paths)).map((found) => isKind(found, Kind.link)).join());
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
    for (const files of [this.files, this.switchFiles]) if ((await files.changed()).length > 0) return true;
    for (const { list, seen } of this.lists) if ((await list()) !== seen) return true;
    return false;
  }

  get signatureAtLoad(): string {
    return [...this.files.firstStamps, ...this.switchFiles.firstStamps, ...this.lists.map(({ seen }) => seen)].join();
  }

  /** The state of the inputs now. It differs after each save. */
  async signature(): Promise<string> {
    const stamps = (await statAll(this.filePaths, { followLinks: true })).map(stampOf);
    return [...stamps, ...(await Promise.all(this.lists.map(({ list }) => list())))].join();
  }

  private get filePaths(): string[] {
    return [...this.files.paths, ...this.switchFiles.paths];
  }

  private get lists(): ConfigInputs['probes'] {
    return [...this.probes, ...this.listings];
  }
}
