/** The files of one package's folder. */
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { readSmallText } from '../../tree/disk.ts';
import type { SourceText } from '../common/source.ts';

export async function pathsBeside(path: string): Promise<string[]> {
  const names = await readdir(dirname(path)).catch(() => []);
  return names.map((name) => join(dirname(path), name));
}

/** Drafts take the place of what is on disk. */
export async function sourcesBeside(path: string, drafts: SourceText[]): Promise<SourceText[]> {
  const sources = drafts.filter((draft) => dirname(draft.path) === dirname(path));
  for (const other of await pathsBeside(path))
    if (other.endsWith('.go') && !sources.some((one) => one.path === other))
      sources.push({ path: other, text: await readSmallText(other) });
  return sources;
}
