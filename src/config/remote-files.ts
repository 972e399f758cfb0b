import { messageOf } from '../base/errors.ts';

const TIMEOUT_MS = 10_000;
const RETRY_MS = 30_000;

export interface RemoteFile {
  /** The last text that could be fetched. */
  text?: string;
  contentType?: string;
  /** Why the last try failed. */
  error?: string;
}

interface Entry extends RemoteFile {
  url: string;
  headers: Record<string, string>;
  ttlMs: number;
  expires: number;
  fetching?: Promise<void>;
}

/** The files that a config imports from URLs. A load never waits for one: it is told when one has arrived. */
export class RemoteFiles {
  private entries = new Map<string, Entry>();
  private used = new Map<string, Entry>();

  constructor(private readonly arrived: () => void) {}

  /** What is known now. The first call starts the fetch. */
  get(url: string, headers: Record<string, string>, ttlSeconds: number): RemoteFile {
    const key = JSON.stringify([url, headers]);
    const known = this.entries.get(key);
    const entry = known ?? { url, headers, ttlMs: 0, expires: 0 };
    entry.ttlMs = ttlSeconds * 1000;
    this.entries.set(key, entry);
    this.used.set(key, entry);
    if (!known) this.fetch(entry);
    return entry;
  }

  /** Forgets the files that have not been asked for since the last call. */
  dropUnused(): void {
    this.entries = this.used;
    this.used = new Map();
  }

  /** Waits for the files on their way and, with `renew`, fetches expired ones again. Returns whether there were any.
   * One that failed last time is not waited for. */
  async settle(renew: boolean): Promise<boolean> {
    const entries = [...this.entries.values()];
    for (const entry of entries) if (renew && !entry.fetching && entry.expires <= Date.now()) this.fetch(entry);
    return (await Promise.all(entries.flatMap((entry) => (entry.error ? [] : (entry.fetching ?? []))))).length > 0;
  }

  private fetch(entry: Entry): void {
    const run = async (): Promise<void> => {
      const before = JSON.stringify([entry.text, entry.error]);
      try {
        const { download, textOf } = await import('./http.ts');
        const response = await download({ url: entry.url, headers: entry.headers, timeoutMs: TIMEOUT_MS });
        Object.assign(entry, {
          text: textOf(response),
          contentType: response.headers.get('content-type'),
          error: undefined,
        });
      } catch (error) {
        entry.error = messageOf(error);
      }
      entry.expires = Date.now() + (entry.error ? RETRY_MS : entry.ttlMs);
      entry.fetching = undefined;
      if (JSON.stringify([entry.text, entry.error]) !== before) this.arrived();
    };
    entry.fetching = run();
  }
}
