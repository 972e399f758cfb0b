import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { parentPort, Worker } from 'node:worker_threads';

/** A function that can run on another thread. `src/worker.ts` lists them all. */
export interface Task<Input, Output> {
  name: string;
  run(input: Input): Output | Promise<Output>;
}

type Reply = { output: unknown } | { message: string; code: string | undefined };

/** Far above the core count: a thread held by a dead mount or a slow pattern must not make other calls queue. */
const MAX_THREADS = 24;
const KEPT_THREADS = 2;
/** About what a new thread takes to start. Beyond one for each core, a task waits this long for a busy one first. */
const PATIENCE_MS = 50;
const SPARE_THREAD_MS = 10_000;

/** The longest idle first. */
const idle: Worker[] = [];
const idleSince = new WeakMap<Worker, number>();
const waiting: ((worker: Worker) => void)[] = [];
let threads = 0;
let isRetirementDue = false;

function spawn(): Worker {
  threads++;
  const worker = new Worker(createRequire(import.meta.url).resolve('#worker'), {
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 6 },
  });
  worker.on('error', () => {}); // The task in progress reports it.
  worker.on('exit', () => {
    threads--;
    if (idle.includes(worker)) idle.splice(idle.indexOf(worker), 1);
    waiting.shift()?.(spawn());
  });
  return worker;
}

function nextWorker(): Worker | Promise<Worker> {
  if (threads < Math.min(availableParallelism(), MAX_THREADS)) return spawn();
  return new Promise((resolve) => {
    const take = (worker: Worker): void => {
      clearTimeout(patience);
      resolve(worker);
    };
    const patience = setTimeout(() => threads < MAX_THREADS && waiting.shift()?.(spawn()), PATIENCE_MS);
    waiting.push(take);
  });
}

function release(worker: Worker): void {
  const next = waiting.shift();
  if (next) {
    next(worker);
    return;
  }
  worker.unref();
  idle.push(worker);
  idleSince.set(worker, performance.now());
  retireSparesLater();
}

function retireSparesLater(): void {
  if (isRetirementDue || idle.length <= KEPT_THREADS) return;
  isRetirementDue = true;
  setTimeout(() => {
    isRetirementDue = false;
    const isUnused = (worker: Worker): boolean =>
      (idleSince.get(worker) as number) < performance.now() - SPARE_THREAD_MS;
    while (idle.length > KEPT_THREADS && isUnused(idle[0])) void idle.shift()?.terminate();
    retireSparesLater();
  }, SPARE_THREAD_MS / 2).unref();
}

export interface TaskLimits {
  signal?: AbortSignal;
  /** Counted from when a thread takes the task. */
  timeoutMs?: number;
}

export class TaskTimeout extends Error {}

/** Runs a task on a pooled thread. Cancellation and timeouts end that thread, whatever it is computing. */
export async function runTask<Input, Output>(
  task: Task<Input, Output>,
  input: Input,
  { signal, timeoutMs }: TaskLimits = {},
): Promise<Output> {
  const worker = idle.pop() ?? (await nextWorker());
  if (signal?.aborted) release(worker);
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const timer = timeoutMs === undefined ? undefined : setTimeout(() => fail(new TaskTimeout()), timeoutMs);
    const detach = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      worker.off('message', finish).off('error', fail);
    };
    const fail = (error: unknown): void => {
      detach();
      void worker.terminate();
      reject(error);
    };
    const abort = (): void => fail(signal?.reason);
    const finish = (reply: Reply): void => {
      detach();
      release(worker);
      if ('output' in reply) resolve(reply.output as Output);
      else reject(Object.assign(new Error(reply.message), { code: reply.code }));
    };
    signal?.addEventListener('abort', abort);
    worker.on('message', finish).on('error', fail).ref();
    worker.postMessage({ name: task.name, input });
  });
}

/** The main function of a pooled thread. */
export function serveTasks(tasks: Task<never, unknown>[]): void {
  parentPort?.on('message', async ({ name, input }: { name: string; input: never }) => {
    try {
      const task = tasks.find((known) => known.name === name);
      if (!task) throw new Error(`The worker has no task named ${name}`);
      parentPort?.postMessage({ output: await task.run(input) } satisfies Reply);
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      parentPort?.postMessage({ message, code } satisfies Reply);
    }
  });
}
