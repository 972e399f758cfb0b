/** Whether a server is still at work, by what it reports: the protocol's progress, or a status of its own. */
import { setTimeout as sleep } from 'node:timers/promises';
import { ServerFailure } from '../../languages/common/failure.ts';
import { LOAD_LIMIT_MS, type ServerLink } from '../../languages/common/server.ts';

/** How long a server gets to say that it has begun on what it was told. */
const START_MS = 1000;
/** One piece of work may follow another after a pause. */
const PAUSE_MS = 300;
const POLL_MS = 25;

interface Progress {
  token: string | number;
  value?: { kind?: 'begin' | 'report' | 'end' };
}

/** rust-analyzer's. Its progress has holes while it loads, and this has none. */
interface Status {
  health: 'ok' | 'warning' | 'error';
  quiescent: boolean;
  message?: string | null;
}

export class Activity {
  static readonly capabilities = {
    window: { workDoneProgress: true },
    experimental: { serverStatusNotification: true },
  };

  /** How often it has reported on its work. */
  reports = 0;
  status: Status | undefined;
  private readonly running = new Set<Progress['token']>();
  private quietAt = 0;

  hear(method: string, params: unknown): void {
    if (method === 'experimental/serverStatus') this.status = params as Status;
    else if (method === '$/progress') {
      const { token, value } = params as Progress;
      if (value?.kind === 'begin') this.running.add(token);
      else if (value?.kind === 'end') this.running.delete(token);
    } else return;
    this.reports++;
    this.quietAt = Math.max(this.quietAt, Date.now() + PAUSE_MS);
  }

  /** It has just been told something that may set it to work. */
  expectWork(): void {
    this.quietAt = Date.now() + START_MS;
  }

  get isSettled(): boolean {
    return this.running.size === 0 && this.status?.quiescent !== false && Date.now() >= this.quietAt;
  }

  async settled(link: ServerLink, signal?: AbortSignal): Promise<void> {
    const limit = Date.now() + LOAD_LIMIT_MS;
    while (!this.isSettled && !link.ending) {
      if (Date.now() > limit)
        throw new ServerFailure(`The server is still at work after ${LOAD_LIMIT_MS / 60_000} minutes.`, 'loading');
      await sleep(POLL_MS);
      signal?.throwIfAborted();
    }
  }
}
