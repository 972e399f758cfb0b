import { createHash } from 'node:crypto';
import { coalesced } from '../../base/async.ts';
import { messageOf } from '../../base/errors.ts';
import { log } from '../../base/log.ts';
import type { PathWatcher } from '../../watch/path-watcher.ts';
import type { Config, ConfigHost } from '../model.ts';
import { diffState } from './git-diff.ts';
import { localState } from './local-files.ts';
import { findDocument } from './resources.ts';
import type { SourceState } from './source.ts';

const GATHER_MS = 200;

interface Subscription {
  uri: string;
  updated(): void;
  summary?: string;
}

/** Changes when the document's definition or a local source does. Sources on the network are not followed. */
async function stateOf(uri: string, config: Config, host: ConfigHost): Promise<SourceState> {
  const document = findDocument(config, uri);
  const hash = createHash('sha1').update(config.variables.expandSettled(JSON.stringify(document) ?? ''));
  const paths: string[] = [];
  for (const { source, modifiers } of document?.sources ?? []) {
    const context = { config, host, modifiers, folder: document?.folder as string, omit: () => {} };
    try {
      if (source.type !== 'git_diff' && source.type !== 'file' && source.type !== 'tree') continue;
      const state = await (source.type === 'git_diff' ? diffState(source, context) : localState(source, context));
      hash.update(state.summary);
      paths.push(...state.paths);
    } catch (error) {
      hash.update(messageOf(error));
    }
  }
  return { summary: hash.digest('base64'), paths };
}

/** Tells subscribers when a document would read differently. With none, it does nothing. */
export class Subscriptions {
  private readonly all = new Set<Subscription>();
  private readonly watcher: PathWatcher;
  private timer: NodeJS.Timeout | undefined;
  private readonly check = coalesced(() => this.compare());

  constructor(
    private readonly current: () => Config,
    private readonly host: ConfigHost,
    newWatcher: (ring: () => void) => PathWatcher,
  ) {
    this.watcher = newWatcher(() => this.checkSoon());
  }

  /** Resolves, once later changes are sure to be told, to the function that ends the subscription. */
  async add(uri: string, updated: () => void): Promise<() => void> {
    const subscription = { uri, updated };
    this.all.add(subscription);
    await this.check();
    return () => {
      this.all.delete(subscription);
      if (this.all.size === 0) this.watcher.watch([], false);
    };
  }

  checkSoon(): void {
    if (this.all.size === 0) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.check();
    }, GATHER_MS).unref();
  }

  close(): void {
    this.all.clear();
    clearTimeout(this.timer);
    this.watcher.close();
  }

  private async compare(): Promise<void> {
    const states = new Map<string, SourceState>();
    for (const subscription of this.all) {
      const { uri, summary } = subscription;
      const state = states.get(uri) ?? (await stateOf(uri, this.current(), this.host));
      states.set(uri, state);
      subscription.summary = state.summary;
      if (summary === undefined || summary === state.summary || !this.all.has(subscription)) continue;
      subscription.updated();
      log.info(`Sent resources/updated for ${uri}`);
    }
    if (this.all.size > 0)
      this.watcher.watch(
        [...states.values()].flatMap(({ paths }) => paths),
        this.host.isPolling(),
      );
  }
}
