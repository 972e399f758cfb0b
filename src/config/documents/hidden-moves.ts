/** A diff shows a file that was moved to a hidden path as a deletion, with all its text. This finds such deletions. */

import { basename } from 'node:path';
import { decodeText } from '../../base/encoding.ts';
import { readSmallFile, statAll } from '../../tree/disk.ts';

/** Among more hidden files than this, only those with the name or the size of a deleted one are read. */
const MAX_COMPARED = 2000;

export interface Deletion {
  path: string;
  text: string;
}

const linesOf = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);

/** The texts of those files that could be a deleted one: from half to twice its size, or of the same name. */
async function* textsLike(deletions: Deletion[], paths: string[], signal?: AbortSignal): AsyncGenerator<string> {
  const names = new Set(deletions.map(({ path }) => basename(path)));
  const sizes = deletions.map(({ text }) => Buffer.byteLength(text));
  const factor = paths.length > MAX_COMPARED ? 1 : 2;
  const isNear = (size: number): boolean => sizes.some((one) => size <= one * factor && one <= size * factor + 1);
  for (const [at, found] of (await statAll(paths)).entries()) {
    signal?.throwIfAborted();
    if (typeof found === 'string' || !(names.has(basename(paths[at])) || isNear(found.size))) continue;
    const bytes = await readSmallFile(paths[at], 2 ** 26);
    if (bytes) yield decodeText(bytes);
  }
}

/**
 * The deletions of which half or more, as for a rename in git, stands in a hidden text or file. Git cannot be asked,
 * since the new side is often untracked or ignored.
 */
export async function movedAmong(
  deletions: Deletion[],
  hidden: { texts: string[]; files: string[] },
  signal?: AbortSignal,
): Promise<Set<string>> {
  const moved = new Set<string>();
  const oldSides = deletions.map(({ path, text }) => ({ path, lines: linesOf(text) }));
  const compare = (text: string): void => {
    const known = new Set(linesOf(text));
    for (const { path, lines } of oldSides) {
      const lead = lines.reduce((sum, line) => sum + (known.has(line) ? line.length : -line.length), 0);
      if (lines.length > 0 && lead >= 0) moved.add(path);
    }
  };
  hidden.texts.forEach(compare);
  for await (const text of textsLike(deletions, hidden.files, signal)) compare(text);
  return moved;
}
