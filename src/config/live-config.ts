import { setTimeout as sleep } from 'node:timers/promises';
import { coalesced, limiter } from '../base/async.ts';
import { messageOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { Exclusions } from '../policy/exclusions.ts';
import { settingsPath } from '../policy/settings.ts';
import { statAll } from '../tree/disk.ts';
import type { WatchStrategy } from '../watch/coverage.ts';
import { PathWatcher } from '../watch/path-watcher.ts';
import { differences, withGuardsOf, withoutRemovals } from './differences.ts';
import type { Subscriptions } from './documents/subscriptions.ts';
import { readEnvironment } from './environment.ts';
import { type ConfigHome, homeIn } from './home.ts';
import { ConfigInputs } from './inputs.ts';
import type { ConfigFile } from './load/config-node.ts';
import type { Loaded, LoadRequest } from './load/load.ts';
import { type Config, type ConfigHost, describeProblem, type ItemKind } from './model.ts';
import { RemoteFiles } from './remote-files.ts';
import { isFalse, Variables } from './variables.ts';

const QUIET_MS = 200;
/** Events are gathered this long before the inputs are looked at. */
const GATHER_MS = 5;

export interface Places extends ConfigHome {
  roots: string[];
}

export interface LiveConfigOptions {
  host: ConfigHost;
  /** Where the config is looked for now, and the workspace's own roots. Undefined while there is no root. */
  places(): Places | undefined;
  /** Reads the user's settings again, and returns the test of whether a folder is trusted. */
  trust(): (folder: string) => boolean;
  /** Called with each version, before any request sees it. */
  apply(config: Config): void;
  envFile?: string;
  builtInTools: readonly string[];
  /** False where the caller prints them itself. */
  logsProblems: boolean;
  watch: WatchStrategy;
}

function emptyConfig(root: string, trusted: boolean): Config {
  const paths = { ROOT_PATH: root, CONFIG_PATH: '', ENV_PATH: '' };
  const variables = new Variables({ declared: new Map(), environment: undefined, paths });
  const items = {
    tools: new Map(),
    prompts: new Map(),
    documents: new Map(),
    withheld: new Map(),
    unsettled: new Set<never>(),
  };
  return { root, trusted, files: [], variables, exclusions: Exclusions.NONE, projects: [], problems: [], ...items };
}

/**
 * Keeps the config in step with its files. A request that finds them changed loads them at once, but takes nothing
 * away. The reload proper, which also removes and notifies, comes when saving has stopped.
 */
export class LiveConfig {
  readonly reloadsOn = !isFalse(process.env.MCP_HOT_RELOAD || undefined);
  reloads = 0;
  /** The version that the last request got. */
  latest = emptyConfig('', false);
  private announced = this.latest;
  /** Kinds of which a request has seen a version that was never announced. */
  private readonly seenEarly = new Set<ItemKind>();
  private readonly listeners = new Set<(before: Config, after: Config, kinds: Set<ItemKind>) => void>();
  private inputs: ConfigInputs | undefined;
  private files: ReadonlyMap<string, ConfigFile> = new Map();
  private readonly remote = new RemoteFiles(() => this.remoteArrived());
  private remoteIsNew = false;
  private signature = '';
  /** What the last load was for. */
  private loadedFor = { places: '', trust: '' };
  private sawSave = false;
  private watcher: PathWatcher | undefined;
  private subscriptions: Promise<Subscriptions> | undefined;
  private lookTimer: NodeJS.Timeout | undefined;
  private quietTimer: NodeJS.Timeout | undefined;
  private closed = false;
  private readonly inTurn = limiter(1);

  constructor(private readonly options: LiveConfigOptions) {}

  /** The barrier: resolves to a version with all that was saved before this call. */
  readonly current: () => Promise<Config> = coalesced(() => this.inTurn(() => this.catchUp()));

  /** Like `current`, but if this item has just lost a part, waits to see whether that was meant. */
  async settledFor(kind: ItemKind, id: string): Promise<Config> {
    for (;;) {
      const config = await this.current();
      if (this.closed || !config.unsettled.has(`${kind} ${id}`)) return config;
      await sleep(QUIET_MS / 10);
    }
  }

  /** Like `current`, and also waits for what is imported from URLs. */
  async withRemote(): Promise<Config> {
    await this.current();
    for (let round = 0; round < 3 && (await this.remote.settle(round === 0)); round++) await this.current();
    return this.latest;
  }

  /** Whether writing there could change what a tool runs. Prompts and documents in Markdown cannot. */
  definesTools(path: string): boolean {
    return !/\.(md|markdown|txt)$/i.test(path) && Boolean(this.inputs?.includes(path));
  }

  /** Begins to reload without being asked. */
  async start(): Promise<void> {
    await this.current();
    if (!this.reloadsOn || this.closed || this.watcher) return;
    this.watcher = this.newWatcher(() => this.lookSoon());
    await this.inTurn(() => this.look());
    log.info(
      `Config watcher started (${this.watcher.isPolling ? 'polling' : 'events'}): ${this.inputs?.paths.length} paths`,
    );
  }

  /** Calls the listener after each reload that changed something. Returns the function that removes it. */
  onChange(listener: (before: Config, after: Config, kinds: Set<ItemKind>) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Calls `updated` when the document would read differently. Resolves to the function that ends that. */
  async subscribe(uri: string, updated: () => void): Promise<() => void> {
    await this.current();
    this.subscriptions ??= import('./documents/subscriptions.ts').then(
      (module) =>
        new module.Subscriptions(
          () => this.latest,
          this.options.host,
          (ring) => this.newWatcher(ring),
        ),
    );
    return (await this.subscriptions).add(uri, updated);
  }

  /** Something has happened in a tree, which a glob or a document may rest on. */
  treeChanged(): void {
    if (this.inputs?.hasListings) this.lookSoon();
    void this.subscriptions?.then((subscriptions) => subscriptions.checkSoon());
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.lookTimer);
    clearTimeout(this.quietTimer);
    this.watcher?.close();
    void this.subscriptions?.then((subscriptions) => subscriptions.close());
  }

  private newWatcher(ring: () => void): PathWatcher {
    const interval = Number(process.env.MCP_HOT_RELOAD_INTERVAL);
    return new PathWatcher(this.options.watch, interval > 0 ? Math.max(interval, 10) : 2000, ring);
  }

  private async catchUp(): Promise<Config> {
    if (!this.inputs) {
      await this.load(false);
      this.logProblems();
      this.announced = this.latest;
    } else if (
      this.remoteIsNew ||
      this.loadedFor.places !== JSON.stringify(this.options.places() ?? null) ||
      (await this.inputs.mayHaveChanged())
    ) {
      const before = this.latest;
      await this.noticeSaves();
      await this.load(true);
      for (const kind of differences(before, this.latest).keys()) this.seenEarly.add(kind);
      if (!this.quietTimer) this.reloadWhenQuiet();
    }
    return this.latest;
  }

  /** Returns false if it had to leave the removals for later. */
  private async load(isAskedEarly: boolean): Promise<boolean> {
    const places = this.options.places();
    const inputs = new ConfigInputs();
    await inputs.files.add(settingsPath());
    const trusts = this.options.trust();
    const empty = emptyConfig(places?.root ?? '', places !== undefined && trusts(places.root));
    const trust = JSON.stringify([empty.root, empty.trusted, trusts(process.cwd())]);
    // Nothing carries over to another root, and only what is hidden carries past a change of trust.
    const continues = trust === this.loadedFor.trust;
    const { exclusions } = empty.root === this.latest.root ? this.latest : empty;
    const [earlier, earlierFiles] = continues ? [this.latest, this.files] : [{ ...empty, exclusions }, new Map()];
    const { remoteIsNew } = this;
    this.remoteIsNew = false;

    const read = async (isFrozen: boolean): Promise<Loaded> =>
      places
        ? this.read(places, { empty, trusts, earlier, earlierFiles, isFrozen, inputs })
        : { config: empty, files: new Map(), sawCutFile: false };
    let loaded = await read(false);
    if (continues && !this.reloadsOn) {
      const first = remoteIsNew ? withGuardsOf((await read(true)).config, earlier) : earlier;
      loaded = { ...loaded, config: withGuardsOf(first, loaded.config), files: earlierFiles };
    }
    const isEarly = this.reloadsOn && (isAskedEarly || (await this.noticeSaves()));
    if (!isEarly) this.remote.dropUnused();
    const config = isEarly ? withoutRemovals(earlier, loaded.config, loaded.sawCutFile) : loaded.config;
    // The rows that it hides are cached by this object.
    if (config.exclusions.equals(this.latest.exclusions)) config.exclusions = this.latest.exclusions;
    this.files = isEarly ? new Map([...earlierFiles, ...loaded.files]) : loaded.files;
    this.latest = config;
    this.inputs = inputs;
    this.loadedFor = { places: JSON.stringify(places ?? null), trust };
    this.signature = inputs.signatureAtLoad;
    if (!this.closed) this.options.apply(config);
    return !isEarly;
  }

  private async read(
    { root, candidates, roots }: Places,
    request: Pick<LoadRequest, 'empty' | 'trusts' | 'earlier' | 'earlierFiles' | 'isFrozen' | 'inputs'>,
  ): Promise<Loaded> {
    const { host, envFile, builtInTools } = this.options;
    const { trusts, earlier, earlierFiles, inputs } = request;
    const paths = [...candidates, ...roots.flatMap((other) => (other === root ? [] : homeIn(other).candidates))];
    await inputs.files.add(...paths);
    await inputs.addLinks(paths);
    const found = await statAll(paths);
    const file = paths.find((_, at) => found[at] !== 'missing');
    const envFiles = file && request.empty.trusted ? inputs.files : inputs.switchFiles;
    const { environment, editsOffBy, problems } = await readEnvironment(root, envFile, trusts, envFiles);
    const empty = { ...request.empty, editsOffBy, problems };
    // Without a config, the code that reads one is never loaded.
    if (!file) return { config: empty, files: new Map(), sawCutFile: false };
    try {
      const { load } = await import('./load/load.ts');
      const { remote } = this;
      return await load({ ...request, empty, candidates, roots, environment, envFile, builtInTools, host, remote });
    } catch (error) {
      const message = `It could not be loaded: ${messageOf(error)}`;
      const problem = { severity: 'error', file, line: 1, column: 1, message } as const;
      const exclusions = earlier.exclusions.withFault(describeProblem(problem));
      const config = { ...earlier, editsOffBy, exclusions, unsettled: empty.unsettled, problems: [problem] };
      return { config, files: earlierFiles, sawCutFile: false };
    }
  }

  private inBackground(work: () => Promise<unknown>): void {
    this.inTurn(work).catch((error) => log.error(`Could not reload the config: ${messageOf(error)}`));
  }

  private remoteArrived(): void {
    this.remoteIsNew = true;
    if (!this.quietTimer) this.reloadWhenQuiet();
  }

  private lookSoon(): void {
    if (!this.watcher || this.closed) return;
    this.lookTimer ??= setTimeout(() => {
      this.inBackground(() => {
        this.lookTimer = undefined;
        return this.look();
      });
    }, GATHER_MS).unref();
  }

  /** Watches first and looks second, so that no save falls between the two. */
  private async look(): Promise<void> {
    if (this.closed || !this.inputs) return;
    this.watcher?.watch(this.inputs.paths, this.inputs.hasListings && this.options.host.isPolling());
    await this.noticeSaves();
  }

  /** Returns whether there was one since the last look, and if so starts the wait for quiet again. */
  private async noticeSaves(): Promise<boolean> {
    const signature = this.reloadsOn ? await this.inputs?.signature() : undefined;
    if (signature === undefined || signature === this.signature) return false;
    if (!this.sawSave) log.info('Config changes detected');
    this.signature = signature;
    this.sawSave = true;
    this.reloadWhenQuiet();
    return true;
  }

  private reloadWhenQuiet(): void {
    clearTimeout(this.quietTimer);
    if (this.closed) return;
    const timer = setTimeout(() => this.inBackground(() => this.reload(timer)), QUIET_MS).unref();
    this.quietTimer = timer;
  }

  private async reload(timer: NodeJS.Timeout): Promise<void> {
    if (this.closed || this.quietTimer !== timer || (await this.noticeSaves())) return;
    this.quietTimer = undefined;
    if (!(await this.load(false))) return;
    const before = this.announced;
    const found = differences(before, this.latest);
    const kinds = new Set([...found.keys(), ...this.seenEarly]);
    if (this.sawSave || kinds.size > 0) {
      this.reloads++;
      log.info(
        `Config reloaded. ${[...found].map(([kind, how]) => `${kind}: ${how}`).join('; ') || 'Nothing changed'}`,
      );
    }
    this.logProblems();
    this.announced = this.latest;
    this.seenEarly.clear();
    this.sawSave = false;
    if (kinds.size > 0) for (const listener of this.listeners) listener(before, this.latest, kinds);
    void this.subscriptions?.then((subscriptions) => subscriptions.checkSoon());
    await this.look();
  }

  private logProblems(): void {
    const known = new Set(this.announced.problems.map(describeProblem));
    for (const problem of this.options.logsProblems ? this.latest.problems : []) {
      if (!known.has(describeProblem(problem)))
        log[problem.severity === 'error' ? 'warn' : 'info'](describeProblem(problem));
    }
  }
}
