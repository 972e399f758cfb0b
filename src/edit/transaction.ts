/** The one way in which Freshet writes to a root: lock, plan, check, journal, write all or none, record. */
import { randomBytes } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { abortable, limiter } from '../base/async.ts';
import { messageOf, UserError } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { isWithin, osPath } from '../base/paths.ts';
import type { Sources } from '../code/sources.ts';
import type { ChangeLog } from '../watch/change-log.ts';
import type { LiveTree } from '../watch/live-tree.ts';
import { Operation, type OperationCounts } from '../watch/operations.ts';
import { checkUnchanged, inWritingOrder, removeIfEmpty, rollBack, temporaryFor, writeAll } from './disk-writes.ts';
import type { Draft } from './draft.ts';
import { GitRecorder } from './git-commits.ts';
import { type Entry, PendingEntry } from './journal.ts';
import { withLock } from './lock.ts';

const MAX_FILES = 5000;
const MAX_BYTES = 128 * 2 ** 20;

export interface EditorHost {
  changes: ChangeLog;
  sources: Sources;
  rootPaths(): string[];
  treeHolding(path: string): Promise<LiveTree | undefined>;
  gitCommits: boolean;
  readOnly: boolean;
}

function missingFolders(folder: string): string[] {
  return existsSync(osPath(folder)) ? [] : [...missingFolders(dirname(folder)), folder];
}

export class Editor {
  operations = 0;
  last: OperationCounts | undefined;
  private readonly inTurn = limiter(1);
  private readonly git = new GitRecorder();
  private recovery: { roots: string; done: Promise<void> } | undefined;

  constructor(private readonly host: EditorHost) {}

  /** Resolves once what a killed process left half written in the roots has been taken back. */
  recovered(): Promise<void> {
    const roots = this.host.rootPaths().join('\0');
    const recover = async (): Promise<void> => {
      if (this.unfinished().length === 0) return;
      if (this.host.readOnly) log.warn('An edit here is unfinished. A start without --read-only takes it back.');
      else await this.locked(undefined, async () => {});
    };
    if (this.recovery?.roots !== roots) {
      this.recovery = {
        roots,
        done: recover().catch((error) => log.error(`Could not take back an unfinished edit: ${messageOf(error)}`)),
      };
    }
    return this.recovery.done;
  }

  /** Runs `work` while no other edit of these roots runs, in any process. */
  locked<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    const waiting = new AbortController();
    const giveUp = (): void => waiting.abort(signal?.reason);
    signal?.addEventListener('abort', giveUp);
    const turn = this.inTurn(() =>
      withLock(this.host.rootPaths(), signal, async () => {
        // From here on it is seen through, so that it is never left half done.
        signal?.removeEventListener('abort', giveUp);
        // Whoever wrote these held the lock, and so has died.
        for (const pending of this.unfinished()) {
          const newer = await rollBack(pending);
          const kept =
            newer.length > 0
              ? ` Files written since were left; their earlier contents are in ${pending.keepCopies(newer)}.`
              : '';
          pending.discard();
          log.warn(`Took back the unfinished edit "${pending.entry.title}".${kept}`);
        }
        return work();
      }),
    );
    return abortable(turn, waiting.signal);
  }

  /** Throws if the draft may not be written. A dry run goes this far too. */
  async entryOf(draft: Draft, title: string): Promise<Entry> {
    const changed = draft.changed;
    for (const [path] of changed) {
      const real = await draft.host.writable(path);
      if (real.toLowerCase() !== path.toLowerCase())
        throw new UserError(`${path} is reached through a link. Edit ${real}.`);
    }
    const files = inWritingOrder(
      changed.map(([path, { before, after, mode }]) => ({
        path,
        before: before?.bytes,
        after: after?.bytes,
        mode: before ? statSync(osPath(path), { throwIfNoEntry: false })?.mode : mode,
      })),
    );
    if (
      files.length > MAX_FILES ||
      files.reduce((sum, { before, after }) => sum + (before?.length ?? 0) + (after?.length ?? 0), 0) > MAX_BYTES
    ) {
      throw new UserError(`One edit can change at most ${MAX_FILES} files, of ${MAX_BYTES / 2 ** 21} MB together.`);
    }
    checkUnchanged(files);
    const needed = [...files.flatMap(({ path, after }) => (after ? dirname(path) : [])), ...draft.madeFolders.keys()];
    const folders = [...new Set(needed.flatMap(missingFolders))];
    const removed = draft.vacated.filter((path) => existsSync(path)).map((path) => [path, statSync(path).mode]);
    const modes = { made: Object.fromEntries(draft.madeFolders), removed: Object.fromEntries(removed) };
    const root = this.host.rootPaths().find((path) => isWithin(path, files[0].path)) as string;
    return { id: randomBytes(4).toString('hex'), root, title, files, folders, modes, undoes: draft.undoes };
  }

  /** Within `locked`. */
  async commit(draft: Draft, entry: Entry): Promise<void> {
    const { host } = this;
    const trees = new Set<LiveTree>();
    for (const folder of new Set(entry.files.map(({ path }) => dirname(path))))
      trees.add((await host.treeHolding(folder)) as LiveTree);
    // What came before is not ours.
    for (const tree of trees) (await tree.snapshot('files')).release();
    const operation = new Operation(entry.id, host.changes);
    for (const { path, after } of entry.files) {
      operation.expect(path, after);
      operation.expectAny(temporaryFor(path, entry.id));
    }
    for (const folder of [...entry.folders, ...draft.vacated]) operation.expectAny(folder);

    await write(entry);
    removeIfEmpty(draft.vacated);
    this.operations++;
    for (const [, { before, after, origin }] of draft.changed) {
      if (after) host.sources.keep(after);
      const earlier = origin ? draft.files.get(origin)?.before : before;
      if (earlier && after) await draft.host.shown.follow(earlier, after);
      else if (after) draft.host.shown.add(after, [0, after.text.length], true);
    }
    for (const [path, { after }] of draft.changed) if (!after) draft.host.shown.forget(path);
    if (host.gitCommits) {
      const note = await this.git
        .record(entry, operation)
        .catch((error) => `It was not committed: ${messageOf(error)}`);
      draft.code.notes.add(note);
    }
    // The edit stands even if it cannot be tracked; it then counts as external.
    this.last = await operation.end(trees).catch(() => undefined);
  }

  private unfinished(): PendingEntry[] {
    const roots = this.host.rootPaths();
    return PendingEntry.all().filter(({ entry }) =>
      entry.files.some(({ path }) => roots.some((root) => isWithin(root, path))),
    );
  }
}

async function write(entry: Entry): Promise<void> {
  let pending: PendingEntry | undefined;
  try {
    pending = PendingEntry.write(entry);
    await writeAll(pending);
    pending.complete();
  } catch (error) {
    try {
      const newer = pending ? await rollBack(pending) : [];
      if (newer.length > 0) pending?.keepCopies(newer);
      pending?.discard();
    } catch (second) {
      throw new UserError(
        `The edit failed (${messageOf(error)}), and so did taking it back (${messageOf(second)}). The next edit or start tries that again.`,
      );
    }
    throw error instanceof UserError
      ? error
      : new UserError(`The edit failed, and nothing was changed: ${messageOf(error)}`);
  }
}
