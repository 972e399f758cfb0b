/**
 * The process's inotify queue. libuv gives a thread one queue for all its watches, so this module
 * must be the only caller of `fs.watch`: it can infer an overflow only by counting every event.
 */
import { type FSWatcher, mkdtempSync, readFileSync, rmSync, watch, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decodeName, osPath } from '../base/paths.ts';

function kernelLimit(name: string, fallback: number): number {
  try {
    return Number(readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8')) || fallback;
  } catch {
    return fallback;
  }
}

export const MAX_USER_WATCHES = kernelLimit('max_user_watches', 8192);
/** What the trees that are no roots may take together. */
export const SPARE_WATCHES = MAX_USER_WATCHES / 4;
/** libuv drops the kernel's overflow notice. A queue that filled still shows, as very many events in one turn. */
const SUSPECT_EVENTS = kernelLimit('max_queued_events', 16_384) / 2;

const overflowListeners = new Set<() => void>();
const closing: FSWatcher[] = [];
let eventsThisTurn = 0;
let turnEndScheduled = false;
let openWatches = 0;

function scheduleTurnEnd(): void {
  if (turnEndScheduled) return;
  turnEndScheduled = true;
  setImmediate(endTurn);
}

/**
 * Runs just after the queue was drained, which is the only safe time to close a watch: its queued events
 * would take up room and never be counted. Each close queues one such event itself, so that is counted here.
 */
function endTurn(): void {
  turnEndScheduled = false;
  const batch = closing.splice(0, SUSPECT_EVENTS / 4);
  for (const watcher of batch) watcher.close();
  openWatches -= batch.length;
  eventsThisTurn = batch.length;
  if (batch.length > 0) scheduleTurnEnd();
}

/** Watches the children of one folder. Throws as `fs.watch` does. Returns the function that ends the watch. */
export function watchFolder(path: string, listener: (name: string) => void, failed: () => void): () => void {
  let isOpen = true;
  const watcher = watch(osPath(path), { persistent: false, encoding: 'buffer' }, (_type, name) => {
    scheduleTurnEnd();
    if (++eventsThisTurn >= SUSPECT_EVENTS) for (const overflowed of overflowListeners) overflowed();
    if (isOpen && name) listener(decodeName(name));
  }).on('error', failed);
  openWatches++;
  return () => {
    if (isOpen) closing.push(watcher);
    isOpen = false;
    scheduleTurnEnd();
  };
}

/** Watches all below a folder, where the system can do that itself. A null path means that events were lost. */
export function watchTree(
  path: string,
  listener: (type: string, below: string | null) => void,
  failed: () => void,
): () => void {
  const watcher = watch(path, { persistent: false, recursive: true }, listener).on('error', failed);
  return () => watcher.close();
}

export function watchCount(): number {
  return openWatches;
}

/** Calls the listener when events may have been lost. Returns the function that removes it. */
export function onOverflow(listener: () => void): () => void {
  overflowListeners.add(listener);
  return () => overflowListeners.delete(listener);
}

/**
 * Resolves once the events of all earlier writes have been delivered. The kernel queues an event during
 * the write itself, and between two turns of the loop libuv always reads the queue to its end.
 */
export function drainEvents(): Promise<void> {
  return new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
}

let selfTest: Promise<boolean> | undefined;

/** Whether `drainEvents` holds here. Some sandboxes and emulators deliver events late, or never. */
export function eventsArriveInTime(): Promise<boolean> {
  selfTest ??= (async () => {
    let folder: string | undefined;
    try {
      folder = mkdtempSync(join(tmpdir(), 'freshet-'));
      let heard = false;
      const hear = (): void => {
        heard = true;
      };
      const close = watchFolder(folder, hear, () => {});
      writeFileSync(join(folder, 'cookie'), '');
      await drainEvents();
      close();
      return heard;
    } catch {
      // Nothing is learnt without a scratch folder or a spare watch; each folder's own watch will tell.
      return true;
    } finally {
      if (folder) rmSync(folder, { recursive: true, force: true });
    }
  })();
  return selfTest;
}
