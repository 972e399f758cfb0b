import { messageOf } from '../base/errors.ts';
import { log } from '../base/log.ts';

/** A rest is this many times as long as the sweep before it, so a large tree costs a small share of one core. */
const REST_FACTOR = 12;
/** The first sweep comes early, since it reads the contents that later ones compare with. */
const FIRST_REST_MS = 20;
const MIN_REST_MS = 1000;
const MAX_REST_MS = 30_000;
/** Sweeps go on for this long after a request. */
const IN_USE_MS = 30_000;
/** A sweep that is late by less than this holds up no request. */
const LATENESS_MS = 3000;

/** Repeats a sweep while a tree is in use, and tells when a pause has left the last one too old. */
export class SweepSchedule {
  private restMs = FIRST_REST_MS;
  private tookMs = 0;
  private usedAt = 0;
  /** When the last finished sweep began. */
  private sweptAt = Number.POSITIVE_INFINITY;
  private running: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isStopped = false;

  /** A sweep is urgent if a request may be waiting for it. */
  constructor(private readonly sweep: (isUrgent: boolean) => Promise<void>) {}

  get periodMs(): number {
    return this.restMs + this.tookMs;
  }

  get isOverdue(): boolean {
    return performance.now() - this.sweptAt > this.periodMs + this.tookMs + LATENESS_MS;
  }

  /** The first crawl has ended. Nothing has been read yet, so nothing is stale. */
  begin(): void {
    this.sweptAt = performance.now();
  }

  noteUse(): void {
    this.usedAt = performance.now();
    if (!this.running) this.schedule(this.sweptAt + this.periodMs - this.usedAt);
  }

  /** Sweeps now, or waits for the sweep in progress. */
  catchUp(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.running ??= this.run().finally(() => {
      this.running = undefined;
      if (performance.now() - this.usedAt < IN_USE_MS) this.schedule(this.restMs);
    });
    return this.running;
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private schedule(delayMs: number): void {
    if (this.isStopped || this.timer) return;
    const inBackground = (): Promise<void> =>
      this.catchUp().catch((error) => log.warn(`Could not look for writes that raise no event: ${messageOf(error)}`));
    this.timer = setTimeout(inBackground, Math.max(delayMs, 0)).unref();
  }

  private async run(): Promise<void> {
    const started = performance.now();
    await this.sweep(this.isOverdue);
    this.sweptAt = started;
    this.tookMs = Math.min(performance.now() - started, MAX_REST_MS);
    this.restMs = Math.min(Math.max(this.tookMs * REST_FACTOR, MIN_REST_MS), MAX_REST_MS);
  }
}
