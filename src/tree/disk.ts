/** Listing and `stat` that never hang the answering thread, and give up on a mount that does not answer. */
import { constants } from 'node:fs';
import { availableParallelism } from 'node:os';
import { chunksOf, inParallel } from '../base/async.ts';
import { runTask } from '../base/workers.ts';
import {
  type Child,
  listLocal,
  listTask,
  type Metadata,
  type StatResult,
  statNow,
  statTask,
  unpackStat,
} from './disk-tasks.ts';
import { type Mount, remoteMountOf } from './mounts.ts';
import { Kind } from './table.ts';

const DEADLINE_MS = 3000;
const MAX_STUCK_PER_MOUNT = 4;
/** Up to this many local paths, a worker would cost more than it saves. */
const INLINE_STATS = 512;
const LOCAL_BATCH = 2048;
const REMOTE_BATCH = 64;

export class NoAnswer extends Error {}

/** Calls that passed their deadline and have not returned. Each holds a thread, so none is made twice. */
const stuck = new Map<string, Mount | undefined>();
/** How long late calls took in the end. The next try is given that long too. */
const slow = new Map<string, number>();

/** A thread that waits in the kernel would also keep the process from exiting in the usual way. */
export function hasStuckCalls(): boolean {
  return stuck.size > 0;
}

function withDeadline<T>(key: string, mount: Mount | undefined, call: () => Promise<T>): Promise<T> {
  const stuckOnMount = mount ? [...stuck.values()].filter((other) => other?.path === mount.path).length : 0;
  if (stuck.has(key) || stuckOnMount >= MAX_STUCK_PER_MOUNT) return Promise.reject(new NoAnswer());
  return new Promise((resolve, reject) => {
    const started = performance.now();
    const giveUp = (): void => {
      stuck.set(key, mount);
      reject(new NoAnswer());
    };
    // If the whole process was stopped, the timer fires before the answer is read: allow for that.
    let timer = setTimeout(
      () => {
        timer = setTimeout(giveUp, 100);
      },
      DEADLINE_MS + (slow.get(key) ?? 0),
    );
    const returned = (): void => {
      clearTimeout(timer);
      if (stuck.delete(key)) slow.set(key, Math.min(performance.now() - started, 10 * DEADLINE_MS));
    };
    const result = call();
    result.then(returned, returned);
    result.then(resolve, reject);
  });
}

/** A folder's children in order of name. */
export function listFolder(path: string): Promise<Child[]> {
  const mount = remoteMountOf(path);
  return withDeadline(path, mount, () => (mount ? runTask(listTask, path) : listLocal(path)));
}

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
    else if (byMount.get(mount)?.push(index) === undefined) byMount.set(mount, [index]);
  });
  for (const [mount, indexes] of byMount) {
    const batches = chunksOf(indexes, mount ? REMOTE_BATCH : LOCAL_BATCH);
    await inParallel(batches, mount ? 1 : availableParallelism(), async (batch) => {
      signal?.throwIfAborted();
      const call = (): Promise<Float64Array> =>
        runTask(statTask, { paths: batch.map((index) => paths[index]).join('\0'), followLinks });
      try {
        const packed = await (mount ? withDeadline(`stat ${mount.path}`, mount, call) : call());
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

export function kindOf({ mode }: Metadata): Kind {
  const type = mode & constants.S_IFMT;
  if (type === constants.S_IFREG) return Kind.file;
  if (type === constants.S_IFDIR) return Kind.folder;
  return type === constants.S_IFLNK ? Kind.link : Kind.special;
}

export function isKind(found: StatResult, kind: Kind): found is Metadata {
  return typeof found !== 'string' && kindOf(found) === kind;
}
