import { setMaxListeners } from 'node:events';

/** The time that is left for some work. It keeps no process alive, and costs nothing until it is looked at. */
export class Countdown {
  private readonly end: number;
  private readonly controller = new AbortController();
  private timer: NodeJS.Timeout | undefined;

  constructor(readonly ms: number) {
    this.end = performance.now() + ms;
    setMaxListeners(0, this.controller.signal);
  }

  get left(): number {
    return this.hasFired ? 0 : Math.max(0, this.end - performance.now());
  }

  get hasFired(): boolean {
    return this.controller.signal.aborted;
  }

  get signal(): AbortSignal {
    if (Number.isFinite(this.ms)) this.timer ??= setTimeout(() => this.controller.abort(), this.left).unref();
    return this.controller.signal;
  }

  clear(): void {
    clearTimeout(this.timer);
  }
}
