// The part of fff's API that the benchmark uses. fff is no dependency of the project, so it is typed here.

import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { TextQuery } from '../text-queries.ts';

export const FFF_PACKAGE = '@ff-labs/fff-node';
export const FFF_LIMIT_MS = 120_000;

/** As many rows as Freshet returns. */
const PAGE = { pageSize: 100 };

export type FffQuery = { fuzzy: string } | { glob: string };

type Result<T> = { ok: true; value: T } | { ok: false; error: string };

interface Matches {
  items: { relativePath: string }[];
  totalMatched: number;
}

interface FileFinder {
  waitForScanBlocking(timeoutMs: number): Result<boolean>;
  getScanProgress(): Result<{ isWatcherReady: boolean; isWarmupComplete: boolean }>;
  grep(query: string, options: object): Result<{ totalMatched: number }>;
  fileSearch(query: string, options: typeof PAGE): Result<Matches>;
  glob(pattern: string, options: typeof PAGE): Result<Matches>;
  destroy(): void;
}

function unwrap<T>(result: Result<T>): T {
  if (!result.ok) throw new Error(`fff failed: ${result.error}`);
  return result.value;
}

export class Finder {
  readonly #finder: FileFinder;

  /** Loads fff from the folder that it was installed in, and blocks until it has scanned `root`. */
  constructor(installDir: string, root: string, forText = false) {
    const fff: { FileFinder: { create(options: object): Result<FileFinder> } } = createRequire(
      join(installDir, 'package.json'),
    )(FFF_PACKAGE);
    // Reading contents would only slow down its name searches.
    this.#finder = unwrap(
      fff.FileFinder.create({ basePath: root, disableContentIndexing: !forText, disableMmapCache: !forText }),
    );
    // The promise form polls, which would add up to 50 ms to fff's start.
    if (!unwrap(this.#finder.waitForScanBlocking(FFF_LIMIT_MS)))
      throw new Error(`fff did not finish scanning ${root}.`);
  }

  get watching(): boolean {
    return unwrap(this.#finder.getScanProgress()).isWatcherReady;
  }

  get hasTextIndex(): boolean {
    return unwrap(this.#finder.getScanProgress()).isWarmupComplete;
  }

  /** Returns the number of lines. */
  grep({ pattern, regex, all }: TextQuery): number {
    const limits = all ? { pageSize: 2 ** 30, maxMatchesPerFile: 2 ** 30 } : PAGE;
    return unwrap(this.#finder.grep(pattern, { mode: regex ? 'regex' : 'plain', ...limits })).totalMatched;
  }

  search(query: FffQuery): Matches {
    return unwrap('glob' in query ? this.#finder.glob(query.glob, PAGE) : this.#finder.fileSearch(query.fuzzy, PAGE));
  }

  close(): void {
    this.#finder.destroy();
  }
}
