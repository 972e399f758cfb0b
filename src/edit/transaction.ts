/** The one way in which Freshet writes to a root: lock, check, journal, write all or none, record. */

import { dirname } from 'node:path';
import { messageOf, UserError } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { isWithin } from '../base/paths.ts';
import { listSome } from '../base/text.ts';
import type { Sources } from '../code/sources.ts';
import type { ChangeLog } from '../watch/change-log.ts';
import type { LiveTree } from '../watch/live-tree.ts';
import { Operation, type OperationCounts } from '../watch/operations.ts';
import { type Action, actionsOf } from './disk/actions.ts';
import { DisplacedFiles, type Tell } from './disk/displaced.ts';
import { lstatAt, WriteRefusal } from './disk/files.ts';
import { canExchange, sparePathsOf } from './disk/staging.ts';
import type { Draft } from './draft.ts';
import { GitRecorder } from './git-commits.ts';
import type { Entry } from './journal/journal.ts';
import { Lock } from './journal/lock.ts';
import { saveNotice } from './journal/notices.ts';
import { PendingEntry } from './journal/pending.ts';
import { WriteLog } from './journal/write-log.ts';
import { waysOut } from './steps/undo.ts';
import { Writer } from './writer.ts';

export interface EditorHost {
  changes: ChangeLog;
  sources: Sources;
  rootPaths(): string[];
  treeHolding(path: string): Promise<LiveTree | undefined>;
  gitCommits: boolean;
}

function isOneExchange(action: Action): boolean {
  return action.kind === 'replace' && canExchange(lstatAt(action.path));
}

export class Editor {
  operations = 0;
  last: OperationCounts | undefined;
  readonly writes: WriteLog;
  readonly displaced = new DisplacedFiles();
  private readonly lock = new Lock();
  private readonly git = new GitRecorder();

  constructor(readonly host: EditorHost) {
    this.writes = new WriteLog(host.rootPaths);
  }

  /** Runs `work` while nothing else is written in these roots, by any process. */
  locked<T>(title: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    return this.lock.hold({ roots: this.host.rootPaths(), title }, signal, work);
  }

  /** Within `locked`. */
  async commit(draft: Draft, planned: Entry, isAskedFor = true): Promise<void> {
    const { host } = this;
    const { id, root, title, files } = planned;
    const trees = new Set<LiveTree>();
    for (const folder of new Set(files.map(({ path }) => dirname(path))))
      trees.add((await host.treeHolding(folder)) as LiveTree);
    // What came before is not ours.
    for (const tree of trees) (await tree.snapshot('files')).release();
    const operation = new Operation(id, host.changes);
    const { client } = draft.host;
    const tell: Tell = (text) => void client.notices.push(saveNotice(root, text));
    try {
      const spares = sparePathsOf(planned, id, root, draft.vacated);
      const entry = { ...planned, spares, client: isAskedFor ? client.identify() : undefined };
      for (const { path, after } of files) operation.expect(path, after);
      for (const path of [...spares, ...entry.folders, ...draft.vacated, ...draft.movedFolders])
        operation.expectAny(path);
      const isAtomic = files.length === 1 && isOneExchange(actionsOf(entry)[0]) && !isWithin(root, spares[0]);
      await this.writes.during({ roots: host.rootPaths(), title, id, isAtomic }, async () => {
        await this.write(entry, tell);
        await this.remember(draft).catch((error) => log.warn(`Could not note an edit: ${messageOf(error)}`));
      });
    } catch (error) {
      throw error instanceof UserError
        ? error
        : new UserError(`The edit failed, and nothing was changed: ${messageOf(error)}`);
    }
    this.operations++;
    if (host.gitCommits) {
      const note = await this.git
        .record(planned, operation)
        .catch((error) => `It was not committed: ${messageOf(error)}`);
      draft.code.notes.add(note);
    }
    // The edit stands even if it cannot be tracked; it then counts as external.
    this.last = await operation.end(trees).catch(() => undefined);
  }

  close(): void {
    this.displaced.close();
  }

  private async write(entry: Entry, tell: Tell): Promise<void> {
    const pending = PendingEntry.write(entry);
    const writer = new Writer(pending, tell);
    const failure = await writer.writeAll().catch((error) => ({ error }));
    const left = failure ? await writer.rollBack() : [];
    try {
      pending.releaseSpares(this.displaced, tell, true);
      if (!failure) pending.complete();
      else if (left.length > 0) pending.giveUp();
      else pending.discard();
    } catch (error) {
      // The entry is still pending, so the next call finds it.
      if (!failure)
        tell(`Operation ${entry.id} was written, but could not be entered in the journal: ${messageOf(error)}`);
    }
    if (failure && left.length === 0) throw failure.error;
    if (failure) {
      const cause = failure.error instanceof WriteRefusal ? failure.error.reason : messageOf(failure.error);
      throw new UserError(
        `Operation ${entry.id} stopped midway: ${cause}. It could not be taken back in ${listSome(left)}. ${waysOut(entry)}`,
      );
    }
  }

  /** Our own edit is no change from outside. */
  private async remember(draft: Draft): Promise<void> {
    const { seen } = draft.host.client;
    const moves = draft.changed.flatMap(([, { before, after, origin }]) =>
      after ? { earlier: origin ? draft.files.get(origin)?.before : before, after } : [],
    );
    for (const { after } of moves) this.host.sources.keep(after);
    for (const { earlier, after } of moves) {
      if (earlier) await seen.follow(earlier, after);
      else seen.add(after, [0, after.text.length], true);
    }
    for (const [path, { after }] of draft.changed) if (!after) seen.forget(path);
  }
}
