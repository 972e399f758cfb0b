/** `stat` and small reads that never hang the answering thread. */

import { constants, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { chunksOf, inParallel } from '../base/async.ts';
import { addTo } from '../base/collections.ts';
import { decodeText } from '../base/encoding.ts';
import { osPath } from '../base/paths.ts';
import { runTask } from '../base/workers.ts';
import { NoAnswer, statKey, withDeadline } from './deadline.ts';
import { type Metadata, type StatResult, statNow, statTask, unpackStat } from './disk-tasks.ts';
import { type Mount, remoteMountOf } from './mounts.ts';
import { Kind } from './table.ts';

/** Up to this many local paths, a worker would cost more than it saves. */
const INLINE_STATS = 512;
export const STAT_BATCH = 2048;
const REMOTE_BATCH = 64;

export interface StatOptions {
  followLinks?: boolean;
  signal?: AbortSignal;
}

export async function statAll(paths: readonly string[], options: StatOptions = {}): Promise<StatResult[]> {
  const { followLinks = false, signal } = options;
  const results = new Array<StatResult>(paths.length).fill('unreadable');
  const byMount = new Map<Mount | undefined, number[]>();
  paths.forEach((path, index) => {
    const mount = remoteMountOf(path);
    if (!mount && paths.length <= INLINE_STATS) results[index] = statNow(path, followLinks);
    else addTo(byMount, mount, index);
  });
  for (const [mount, indexes] of byMount) {
    const batches = chunksOf(indexes, mount ? REMOTE_BATCH : STAT_BATCH);
    await inParallel(batches, mount ? 1 : availableParallelism(), async (batch) => {
      signal?.throwIfAborted();
      const call = (): Promise<Float64Array> =>
        runTask(statTask, { paths: batch.map((index) => paths[index]).join('\0'), followLinks });
      try {
        const packed = await (mount ? withDeadline(statKey(mount), mount, call) : call());
        batch.forEach((index, at) => {
          results[index] = unpackStat(packed, at);
        });
      } catch (error) {
        if (!(error instanceof NoAnswer)) throw error;
      }
    });
  }
  return results;
}

export async function statOne(path: string, options?: StatOptions): Promise<StatResult> {
  return remoteMountOf(path) ? (await statAll([path], options))[0] : statNow(path, options?.followLinks);
}

/** The bytes of a small regular file, or undefined. A FIFO or a device is never opened. */
export async function readSmallFile(
  path: string,
  maxBytes: number,
  options?: StatOptions,
): Promise<Buffer | undefined> {
  const found = await statOne(path, options);
  if (!isKind(found, Kind.file) || found.size > maxBytes) return undefined;
  const mount = remoteMountOf(path);
  try {
    return mount ? await withDeadline(path, mount, () => readFile(osPath(path))) : readFileSync(osPath(path));
  } catch {
    return undefined;
  }
}

/** The text of a project's own small file, through links. Empty if there is none that can be read. */
export async function readSmallText(path: string): Promise<string> {
  return decodeText((await readSmallFile(path, 2 ** 24, { followLinks: true })) ?? new Uint8Array());
}

export function kindOf({ mode }: Metadata): Kind {
  const type = mode & constants.S_IFMT;
  if (type === constants.S_IFREG) return Kind.file;
  if (type === constants.S_IFDIR) return Kind.folder;
  return type === constants.S_IFLNK ? Kind.link : Kind.special;
}

export function isKind(found: StatResult, kind: Kind): found is Metadata {
  return typeof found !== 'string' && kindOf(found) === kind;
}
