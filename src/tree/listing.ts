/** Lists folders. Requests made together are batched, because waking a thread costs more than a listing does. */
import { availableParallelism } from 'node:os';
import { chunksOf, limiter } from '../base/async.ts';
import { runTask } from '../base/workers.ts';
import { NoAnswer, withDeadline } from './deadline.ts';
import { type Child, listOnLibuv, listTask, type PackedListing, type StatResult } from './disk-tasks.ts';
import { remoteMountOf } from './mounts.ts';
import type { Kind } from './table.ts';

export interface Listing {
  /** The folder itself, just before it was listed. */
  found: StatResult;
  /** In order of name. */
  children: Child[];
  /** An error code such as `EACCES`, or `NO_ANSWER`. */
  error?: string;
}

export const NO_ANSWER = 'NO_ANSWER';
export const BATCH_SIZE = 128;
/** For fewer folders, starting a worker would cost more than it saves. */
const MIN_BATCH_SIZE = 48;

/** One core is left to the answering thread, which has as much to do with each listing. */
const localBatches = limiter(Math.min(4, Math.max(1, availableParallelism() - 1)));
const remoteListings = limiter(4);
let waiting: { path: string; resolve(listing: Listing | Promise<Listing>): void }[] = [];

function unpack({ found, names, kinds, error }: PackedListing): Listing {
  const children = names === '' ? [] : names.split('/').map((name, at) => ({ name, kind: Number(kinds[at]) as Kind }));
  return { found, children, error };
}

async function listAlone(path: string): Promise<Listing> {
  const mount = remoteMountOf(path);
  try {
    if (!mount) return unpack(await withDeadline(path, mount, () => listOnLibuv(path)));
    return unpack((await remoteListings(() => withDeadline(path, mount, () => runTask(listTask, [path]))))[0]);
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    return { found: 'unreadable', children: [], error: NO_ANSWER };
  }
}

function flush(): void {
  const requests = waiting;
  waiting = [];
  if (requests.length < MIN_BATCH_SIZE) {
    for (const { path, resolve } of requests) resolve(listAlone(path));
    return;
  }
  for (const batch of chunksOf(requests, BATCH_SIZE)) {
    const paths = batch.map(({ path }) => path);
    localBatches(() => withDeadline(`batch ${paths[0]}`, undefined, () => runTask(listTask, paths))).then(
      (listings) => {
        for (const [at, { resolve }] of batch.entries()) resolve(unpack(listings[at]));
      },
      () => {
        // One folder has held up the others.
        for (const { path, resolve } of batch) resolve(listAlone(path));
      },
    );
  }
}

/** A link is not followed: it gives `ENOTDIR`. */
export function listFolder(path: string): Promise<Listing> {
  if (remoteMountOf(path)) return listAlone(path);
  return new Promise((resolve) => {
    if (waiting.push({ path, resolve }) === 1) setImmediate(flush);
  });
}
