/** Gives up on calls to a file system that does not answer. */

import { setTimeout as sleep } from 'node:timers/promises';
import { lastUsed } from '../base/collections.ts';
import type { Mount } from './mounts.ts';

const DEADLINE_MS = 3000;
const MAX_STUCK_PER_MOUNT = 4;

export class NoAnswer extends Error {}

/** Calls that passed their deadline and have not returned. Each holds a thread, so none is made twice. */
const stuck = new Map<string, Mount | undefined>();
/** How long late calls took in the end. The next try is given that long too. */
const slow = lastUsed<number>(1000);

let inFlight = 0;

/** Waits for the calls in flight. False if one is stuck: its thread would keep the process from exiting as usual. */
export async function callsReturn(): Promise<boolean> {
  while (inFlight > 0 && stuck.size === 0) await sleep(5);
  return inFlight === 0;
}

/** The key of a mount's `stat` calls. While one of those is stuck, nothing on it will answer. */
export function statKey(mount: Mount): string {
  return `stat ${mount.path}`;
}

export function withDeadline<T>(key: string, mount: Mount | undefined, call: () => Promise<T>): Promise<T> {
  const stuckOnMount = mount ? [...stuck.values()].filter((other) => other?.path === mount.path).length : 0;
  const isDead = mount !== undefined && (stuck.has(statKey(mount)) || stuckOnMount >= MAX_STUCK_PER_MOUNT);
  if (stuck.has(key) || isDead) return Promise.reject(new NoAnswer());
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
      inFlight--;
      clearTimeout(timer);
      if (stuck.delete(key)) slow.set(key, Math.min(performance.now() - started, 10 * DEADLINE_MS));
    };
    const result = call();
    inFlight++;
    result.then(returned, returned);
    result.then(resolve, reject);
  });
}
