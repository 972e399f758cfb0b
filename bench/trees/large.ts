// A generated tree the size of a whole machine. Its files are sparse, so it takes little more than inodes.
import { closeSync, ftruncateSync, futimesSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../lib/random.ts';
import { formatCount } from '../lib/report.ts';
import { lazy, prepared } from '../lib/work.ts';
import { kernelTree } from './kernel.ts';
import { NameMaker } from './names.ts';
import { filesIn, randomMtime, type Tree } from './tree.ts';

const DEFAULT_ENTRIES = 1_000_000;
const ENTRIES_PER_FOLDER = 15;

/** Roughly log-normal: about 4 KB as a rule, with a few files of some megabytes. */
function randomSize(random: Random): number {
  return Math.floor(2 ** (8 * (random.fraction() + random.fraction() + random.fraction())));
}

function createFile(path: string, random: Random): void {
  const file = openSync(path, 'wx');
  ftruncateSync(file, randomSize(random));
  const time = randomMtime(random);
  futimesSync(file, time, time);
  closeSync(file);
}

/** Puts exactly `entries` files and folders below `root`. */
function generate(root: string, entries: number): void {
  const random = new Random();
  const names = new NameMaker(filesIn(kernelTree().root), random);
  const taken = new Set<string>();
  const newPath = (parent: string, makeName: () => string): string => {
    let path: string;
    do path = join(parent, makeName());
    while (taken.has(path));
    taken.add(path);
    return path;
  };

  const folders = [root];
  while (taken.size < entries) {
    // Any earlier folder may be the parent, which gives paths about ten folders deep.
    const folder = newPath(random.pick(folders), () => names.folder());
    mkdirSync(folder);
    folders.push(folder);
    const files = Math.min(1 + random.below(2 * ENTRIES_PER_FOLDER - 3), entries - taken.size);
    for (let made = 0; made < files; made++) {
      const path = newPath(folder, () => names.file());
      createFile(path, random);
    }
  }
}

export function generatedTree(entries: number): Tree & { entries: number } {
  const name = `large-${entries}`;
  const root = prepared(`trees/${name}`, (folder) => generate(folder, entries));
  return { name, root, inGit: false, entries, description: `a generated tree of ${formatCount(entries)} entries` };
}

export const largeTree = lazy(() => {
  const entries = Number(process.env.FRESHET_BENCH_ENTRIES || DEFAULT_ENTRIES);
  if (!Number.isInteger(entries) || entries < 1) throw new Error('FRESHET_BENCH_ENTRIES must be a positive integer.');
  return generatedTree(entries);
});
