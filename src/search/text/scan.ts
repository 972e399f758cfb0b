/** Searches the text of many files on all cores, and hands the results over in order of path. */

import { availableParallelism } from 'node:os';
import { chunksOf, limiter, whileThereAre } from '../../base/async.ts';
import { isBinary } from '../../base/binary.ts';
import type { Bitset } from '../../base/bitset.ts';
import { addTo } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { listSome } from '../../base/text.ts';
import { withTimeLimit } from '../../base/time-limit.ts';
import { runTask } from '../../base/workers.ts';
import { remoteMountOf } from '../../tree/mounts.ts';
import { PathCache } from '../../tree/table.ts';
import { inPathOrder } from '../path-order.ts';
import type { Search, View } from '../view.ts';
import { LineCollector, type LineOptions } from './lines.ts';
import { missedInBinary } from './other-encodings.ts';
import type { ContentPattern } from './pattern.ts';
import { Cell, type FileHits, type ScanJob, scanFile, scanTask, TOO_LARGE } from './scan-task.ts';
import { GUESS_MARKER } from './signature.ts';

const THREADS = Math.min(availableParallelism(), 12);
/** All searches together leave threads in the pool for other work. */
const inTurn = limiter(Math.min(3 * THREADS, 12));
/** Many searches end sooner than a worker would wake, so a literal begins on the answering thread. */
const INLINE = { ms: 3, maxBytes: 2 ** 20 };
const BATCH = { least: 8, most: 256 };
const PATTERN_LIMIT_MS = 2000;
const CHECK_MS = 100;

export interface ScanRequest {
  pattern: ContentPattern;
  /** Asked for each batch, so that it can want less as it gets more. */
  options(): LineOptions;
  /** Gets each file that matches. */
  take(id: number, path: string, found: FileHits): void;
  /** Whether to stop, with so many files yet to search. */
  hasEnough?(filesLeft: number): boolean;
}

/** Runs a job, and ends its thread if the pattern stays on one file for too long. */
async function runWatched(job: ScanJob, signal: AbortSignal | undefined): Promise<[number, FileHits][]> {
  const tooSlow = new AbortController();
  const spent = { file: -1, ms: 0 };
  const timer = setInterval(() => {
    const file = Atomics.load(job.shared, Cell.file);
    if (file !== spent.file) Object.assign(spent, { file, ms: 0 });
    if (Atomics.load(job.shared, Cell.isMatching) === 1) spent.ms += CHECK_MS;
    if (spent.ms < PATTERN_LIMIT_MS) return;
    tooSlow.abort(
      new UserError(
        `The pattern spent ${PATTERN_LIMIT_MS / 1000} s on ${job.paths.split('\0')[file]} and was stopped. The usual causes are nested repeats such as (a+)+, and a leading repeat on a very long line. Simplify it, or leave that file out with files.`,
      ),
    );
  }, CHECK_MS);
  const cancel = (): void => tooSlow.abort(signal?.reason);
  try {
    signal?.throwIfAborted();
    signal?.addEventListener('abort', cancel);
    return await inTurn(() => runTask(scanTask, job, { signal: tooSlow.signal }));
  } finally {
    clearInterval(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

class Scan {
  private readonly ids: Iterator<number, undefined>;
  private readonly paths: PathCache;
  readonly failures = new Map<string, string[]>();
  /** Files whose encoding is a guess that bears on the answer. */
  readonly guesses: { path: string; encoding: string; hasMatch: boolean }[] = [];
  /** Files whose results have not been handed over, and those of them that no batch has yet. */
  left: number;
  private unassigned: number;
  /** A file that turned out to be too large for the answering thread. */
  private putBack: number | undefined;

  constructor(
    { table }: View,
    rows: Bitset,
    private readonly request: ScanRequest,
  ) {
    this.left = rows.count();
    this.unassigned = this.left;
    this.ids = inPathOrder(table, rows, this.left);
    this.paths = new PathCache(table);
  }

  private get isOver(): boolean {
    return this.left === 0 || Boolean(this.request.hasEnough?.(this.left));
  }

  inline(): void {
    const deadline = performance.now() + INLINE.ms;
    while (!this.isOver && performance.now() < deadline) {
      const id = this.ids.next().value as number;
      const path = this.paths.of(id);
      const options = { ...this.request.options(), maxBytes: INLINE.maxBytes };
      const found = remoteMountOf(path) ? 'remote' : scanFile(path, this.request.pattern, options);
      if (found === 'remote' || found?.failure === TOO_LARGE) {
        this.putBack = id;
        return;
      }
      this.unassigned = --this.left;
      if (found) this.deliver(id, found);
    }
  }

  async onWorkers(signal: AbortSignal | undefined): Promise<void> {
    const running = new Set<Int32Array>();
    const stopAll = (): void => {
      for (const shared of running) Atomics.store(shared, Cell.stop, 1);
    };
    /** In order; each is a function once its batch has run. */
    const batches: { handOver?(): void }[] = [];
    let size = BATCH.least;
    const next = (): number[] | undefined => {
      if (this.unassigned === 0 || this.isOver) return undefined;
      // Small at first, in case little is needed, and at the end, so that the threads finish together.
      size = Math.max(BATCH.least, Math.min(size * 1.5, BATCH.most, this.unassigned / THREADS / 3));
      const ids = this.putBack === undefined ? [] : [this.putBack];
      this.putBack = undefined;
      while (ids.length < Math.min(size, this.unassigned)) ids.push(this.ids.next().value as number);
      this.unassigned -= ids.length;
      return ids;
    };
    await whileThereAre(next, THREADS, async (ids) => {
      const batch: (typeof batches)[number] = {};
      batches.push(batch);
      const shared = new Int32Array(new SharedArrayBuffer(12));
      const paths = ids.map((id) => this.paths.of(id)).join('\0');
      running.add(shared);
      const results = await runWatched(
        { pattern: this.request.pattern, options: this.request.options(), paths, shared },
        signal,
      )
        .catch((error) => {
          stopAll();
          throw error;
        })
        .finally(() => running.delete(shared));
      batch.handOver = () => {
        // A batch that was stopped has not seen all of its files.
        if (Atomics.load(shared, Cell.stop) === 1) return;
        for (const [place, found] of results) this.deliver(ids[place], found);
        this.left -= ids.length;
      };
      while (batches[0]?.handOver && !this.isOver) batches.shift()?.handOver?.();
      if (this.isOver) stopAll();
    });
  }

  private deliver(id: number, found: FileHits): void {
    const path = this.paths.of(id);
    if (found.count > 0) this.request.take(id, path, found);
    if (found.failure) addTo(this.failures, found.failure, path);
    else if (found.guess) this.guesses.push({ path, encoding: found.guess, hasMatch: found.count > 0 });
  }
}

function guessNotes({ guesses }: Scan, { display }: Search): string[] {
  return [true, false].flatMap((hasMatch) => {
    const files = guesses
      .filter((file) => file.hasMatch === hasMatch)
      .map(({ path, encoding }) => `${display(path)} (${encoding})`);
    const heading = hasMatch ? 'Not valid UTF-8, so' : 'Nothing matched in these, but they are not valid UTF-8, so';
    return files.length > 0 ? `${heading} the encoding is a guess: ${listSome(files)}.` : [];
  });
}

function noteUnsearched({ gaps, display }: Search, paths: string[], reason: string): void {
  gaps.add({
    code: 'unreadable',
    places: paths.map(display),
    message: (files) => `Text not searched: ${files}: ${reason}.`,
  });
}

function scanInMemory({ table, inMemory }: View, rows: Bitset, search: Search, request: ScanRequest): void {
  const paths = new PathCache(table);
  const scan = ([id, { bytes, text }]: [number, { bytes: Buffer; text: string }]): void => {
    const found = new LineCollector(request.pattern, request.options());
    if (isBinary(bytes)) {
      const reason = missedInBinary(request.pattern, paths.of(id), bytes);
      if (reason) noteUnsearched(search, [paths.of(id)], reason);
    } else found.add(text, () => 1);
    if (found.count > 0) request.take(id, paths.of(id), found);
  };
  const files = [...(inMemory ?? [])].filter(([id]) => rows.has(id));
  for (const batch of chunksOf(files, BATCH.most)) withTimeLimit('The pattern', () => batch.forEach(scan));
}

/** Searches the regular files among `rows`. Returns false if it stopped before the last. */
export async function scanText(view: View, rows: Bitset, search: Search, request: ScanRequest): Promise<boolean> {
  if (view.inMemory) {
    scanInMemory(view, rows, search, request);
    return true;
  }
  const { pattern } = request;
  const { signal } = search.pacer;
  const index = view.textIndex();
  const files = rows.copy().and(view.table.isFile);
  const required = pattern.isBeyondAscii ? { any: [pattern.required, GUESS_MARKER] } : pattern.required;
  try {
    const scan = new Scan(view, pattern.encoding ? files : await index.narrow(files, required, signal), request);
    if (pattern.isQuick) scan.inline();
    await scan.onWorkers(signal);
    for (const [reason, paths] of scan.failures) noteUnsearched(search, paths, reason);
    search.notes.push(...guessNotes(scan, search));
    return scan.left === 0;
  } finally {
    index.buildSoon();
  }
}
