// What the trees have in common.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Random } from '../lib/random.ts';

export interface Tree {
  name: string;
  root: string;
  inGit: boolean;
  /** A noun phrase for the report. */
  description: string;
}

/** The paths of everything but folders, in an order that does not depend on the file system. */
export function* filesIn(folder: string): Generator<string> {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const entry of entries) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* filesIn(path);
    else yield path;
  }
}

const EARLIEST = Date.UTC(2020, 0) / 1000;
const LATEST = Date.UTC(2025, 0) / 1000;

/** In seconds. Always odd, so never midnight: programs differ on whether a date range holds its ends. */
export function randomMtime(random: Random): number {
  return (EARLIEST + random.below(LATEST - EARLIEST)) | 1;
}
