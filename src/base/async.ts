import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 8;

/** Cuts long work on the answering thread into slices, between which other calls run and cancellation is seen. */
export class Pacer {
  private sliceStart = performance.now();

  constructor(readonly signal?: AbortSignal) {}

  get due(): boolean {
    return performance.now() - this.sliceStart > SLICE_MS;
  }

  async pause(): Promise<void> {
    await setImmediate();
    this.signal?.throwIfAborted();
    this.sliceStart = performance.now();
  }
}

/** Stops waiting for shared work when the signal fires. The work itself goes on. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/**
 * Handles the items in order, `width` at a time. Each is taken only when its turn comes, so handlers can add more:
 * `next` may give an item again after giving none. The first failure ends the run.
 */
export function whileThereAre<T>(
  next: () => T | undefined,
  width: number,
  handle: (item: T) => Promise<void>,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let running = 0;
    let failure: { error: unknown } | undefined;
    const finished = (): void => {
      running--;
      fill();
    };
    const failed = (error: unknown): void => {
      failure ??= { error };
      finished();
    };
    const fill = (): void => {
      while (!failure && running < width) {
        const item = next();
        if (item === undefined) break;
        running++;
        handle(item).then(finished, failed);
      }
      if (running > 0) return;
      if (failure) reject(failure.error);
      else resolve();
    };
    fill();
  });
}

export function inParallel<T>(items: Iterable<T>, width: number, handle: (item: T) => Promise<void>): Promise<void> {
  const iterator = items[Symbol.iterator]();
  return whileThereAre(() => iterator.next().value, width, handle);
}

/**
 * Runs `work` one run at a time. Each call is answered by a run that began after the call,
 * and calls that wait together share one run.
 */
export function coalesced<T>(work: () => Promise<T>): () => Promise<T> {
  let previous: Promise<unknown> = Promise.resolve();
  let waiting: Promise<T> | undefined;
  const start = (): Promise<T> => {
    waiting = undefined;
    return work();
  };
  return () => {
    waiting ??= previous.then(start, start);
    previous = waiting;
    return waiting;
  };
}

/** Lets at most `width` of the calls made through it run at a time. */
export function limiter(width: number): <T>(call: () => Promise<T>) => Promise<T> {
  const waiting: (() => void)[] = [];
  let running = 0;
  return async (call) => {
    if (running < width) running++;
    else await new Promise<void>((start) => waiting.push(start));
    try {
      return await call();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running--;
    }
  };
}

export function chunksOf<T>(items: readonly T[], size: number): T[][] {
  const chunks: T[][] = [];
  for (let at = 0; at < items.length; at += size) chunks.push(items.slice(at, at + size));
  return chunks;
}

/** Does the work when it is first asked for, and gives that result ever after. */
export function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= work();
    return result;
  };
}
