/** Deals with the operations of processes that died while writing. In doubt it changes nothing, and says how to go on. */
import { basename, dirname, join } from 'node:path';
import { lastUsed } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { foldersUpFrom, isWithin, overlap } from '../base/paths.ts';
import { gitFoldersOf } from '../tree/repository.ts';
import { statRows } from '../tree/stat-rows.ts';
import type { LiveTree } from '../watch/live-tree.ts';
import type { EditClient } from './client.ts';
import { actionsOf, afterRenames } from './disk/actions.ts';
import { bytesAt, holds, identityOf, lstatAt, removeIfEmpty } from './disk/files.ts';
import { isHalfWritten } from './disk/in-place.ts';
import type { Draft } from './draft.ts';
import { entryOf } from './entry.ts';
import { dropFromJournal, type Entry, pathsOf } from './journal/journal.ts';
import { type Notice, orphanedNotices, saveNotice } from './journal/notices.ts';
import { PendingEntry } from './journal/pending.ts';
import type { Write } from './journal/write-log.ts';
import { takeBack, waysOut } from './steps/undo.ts';
import type { Editor } from './transaction.ts';

const GIT_USED = 'git has been used since';

/** A file of the operation that is neither as it was before, nor provably as the operation left it. */
function unprovenFile(pending: PendingEntry): string | undefined {
  const { entry, progress, inPlace, spares } = pending;
  const { files, renames = [] } = entry;
  const renamed = renames.slice(0, progress.renamed);
  const isOurs = (path: string, bytes: Buffer): boolean =>
    progress.written.has(identityOf(lstatAt(path))) && holds(path, bytes);
  const changed = new Set<string>();
  for (const [at, action] of actionsOf(entry).entries()) {
    if (action.kind === 'rename') continue;
    const { path } = action;
    if (action.kind === 'create') {
      if (renamed.length === renames.length && lstatAt(path) && !isOurs(path, action.after)) return path;
    } else if (action.kind === 'remove') {
      if (spares[at] && lstatAt(spares[at])) changed.add(path);
    } else {
      const found = path === inPlace ? bytesAt(path) : undefined;
      const isCut = found && isHalfWritten(found, action.before, action.after);
      if (isCut || isOurs(path, action.after)) changed.add(action.source);
    }
  }
  const untouched = files.filter(({ path, before }) => before && !changed.has(path));
  return untouched
    .map(({ path, before }) => ({ now: afterRenames(path, renamed) ?? path, before }))
    .find(({ now, before }) => !holds(now, before))?.now;
}

/** Whether anything was staged, committed or checked out in a repository that holds one of its files. */
async function hasGitMovedOn({ entry, startedAt }: PendingEntry): Promise<boolean> {
  for (const folder of new Set(entry.files.flatMap(({ path }) => foldersUpFrom(path)))) {
    if (!lstatAt(join(folder, '.git'))) continue;
    const { own } = await gitFoldersOf(folder);
    if (['index', 'HEAD', 'logs/HEAD'].some((name) => (lstatAt(join(own, name))?.ctimeMs ?? 0) > startedAt))
      return true;
  }
  return false;
}

/** Later work in any other file may rest on what the operation wrote. */
async function laterWork(
  editor: Editor,
  { entry, startedAt, spares, progress }: PendingEntry,
): Promise<string | undefined> {
  const renamed = entry.renames?.slice(0, progress.renamed) ?? [];
  const own = new Set([
    ...entry.files.flatMap(({ path, before }) => [path, before && afterRenames(path, renamed)]),
    ...spares,
  ]);
  let newer: string | undefined;
  for (const root of editor.host.rootPaths().filter((one) => overlap([one], pathsOf(entry)))) {
    const { table, searched, release } = await ((await editor.host.treeHolding(root)) as LiveTree).snapshot();
    await statRows(table, searched.copy().without(table.isFolder), (_id, found, path) => {
      if (typeof found !== 'string' && found.ctimeMs > startedAt && !own.has(path)) newer = path;
    }).finally(release);
  }
  return newer;
}

export interface RecoveryCall {
  client: EditClient;
  signal: AbortSignal;
  mayWrite(): boolean;
  newDraft(): Draft;
  /** A path as a notice may name it. */
  describe(path: string): string;
}

interface Summary extends Pick<Entry, 'id' | 'title' | 'root'> {
  /** Those that its files are in. */
  folders: string[];
}

export class Recovery {
  /** What is known of pending entries, which do not change and may be large. */
  private readonly summaries = lastUsed<Summary>(256);
  private readonly told = new WeakMap<EditClient, Set<string>>();
  private rootsSeen = '';

  constructor(private readonly editor: Editor) {}

  /** Whether an operation in these roots waits to be recovered. */
  get isDue(): boolean {
    return this.abandoned().some((one) => this.rootFor(one));
  }

  /** A sentence for each unfinished operation that no server has been able to deal with. */
  get leftAlone(): string[] {
    return this.abandoned().map(
      ({ id, title, root }) =>
        `Operation ${id} (${title}) was cut short, and may be half written. A Freshet that may edit ${root} will take it back, or say how to.`,
    );
  }

  /** Waits until no edit is half written, if that can be had. What it has to say goes among the client's notices. */
  async whenQuiet(call: RecoveryCall): Promise<() => Write[]> {
    const { editor } = this;
    const { client, signal } = call;
    const roots = editor.host.rootPaths();
    if (this.rootsSeen !== `${roots}`) client.notices.push(...orphanedNotices(roots));
    this.rootsSeen = `${roots}`;
    const writesSince = await editor.writes.whenQuiet(signal);
    try {
      if (this.abandoned().length === 0) return writesSince;
      if (this.isDue && call.mayWrite()) await editor.locked('a recovery', signal, () => this.recoverAll(call));
      this.tellOnce(client, this.leftAlone);
    } catch (error) {
      signal.throwIfAborted();
      this.tellOnce(client, [`An edit was cut short, and could not be recovered: ${messageOf(error)}`]);
    }
    return editor.writes.whenQuiet(signal);
  }

  /** The pending entries that touch the roots, and that no living process is writing. */
  private abandoned(): Summary[] {
    const ids = PendingEntry.ids();
    if (ids.length === 0) return [];
    const underWay = this.editor.writes.underWay.map(({ id }) => id);
    // One that has ended since the first look is no longer pending.
    const left = PendingEntry.ids().filter((id) => ids.includes(id) && !underWay.includes(id));
    return left
      .flatMap((id) => this.summaryOf(id) ?? [])
      .filter(({ folders }) => folders.some((folder) => this.rootOf(folder)));
  }

  private summaryOf(id: string): Summary | undefined {
    const entry = this.summaries.has(id) ? undefined : PendingEntry.read(id)?.entry;
    if (entry)
      this.summaries.set(id, {
        id,
        title: entry.title,
        root: entry.root,
        folders: [...new Set(pathsOf(entry).map((path) => dirname(path)))],
      });
    return this.summaries.get(id);
  }

  private rootOf(path: string): string | undefined {
    return this.editor.host.rootPaths().find((root) => isWithin(root, path));
  }

  /** The root of ours that takes the operation on. With only a part of its own root, later work could not be seen. */
  private rootFor({ root, folders }: Summary): string | undefined {
    return folders.every((folder) => this.rootOf(folder)) ? this.rootOf(root) : undefined;
  }

  private tellOnce(client: EditClient, texts: string[]): void {
    const told = this.told.get(client) ?? new Set();
    this.told.set(client, told);
    for (const text of texts.filter((one) => !told.has(one))) {
      told.add(text);
      client.notices.push({ root: '', text, name: '' });
    }
  }

  private async recoverAll(call: RecoveryCall): Promise<void> {
    for (const summary of this.abandoned()) {
      const [root, pending] = [this.rootFor(summary), PendingEntry.read(summary.id)];
      if (!root || !pending) continue;
      pending.entry.root = root;
      const write = {
        roots: this.editor.host.rootPaths(),
        id: '',
        title: `the recovery of ${summary.title}`,
        isAtomic: false,
      };
      await this.editor.writes.during(write, () => this.recover(pending, call));
    }
  }

  private async doubtAbout(pending: PendingEntry, { describe }: RecoveryCall): Promise<string | undefined> {
    if (await hasGitMovedOn(pending)) return GIT_USED;
    const changed = unprovenFile(pending) ?? (await laterWork(this.editor, pending));
    return changed && `${describe(changed)} may have changed since`;
  }

  private async recover(pending: PendingEntry, call: RecoveryCall): Promise<void> {
    const { editor } = this;
    const { id, root, title, files } = pending.entry;
    const { notices } = call.client;
    const lead = `Operation ${id} (${title}) was cut short by a crash`;
    const inDoubt = (reason: string): string =>
      `${lead}, and may be half written. It was left so, because ${reason}. ${waysOut(pending.entry)}`;
    const tell = (text: string): void => void notices.push(saveNotice(root, text));
    if (pending.progress.isWhole) {
      pending.releaseSpares(editor.displaced, tell, false);
      pending.enterAs(pending.entry);
      const text = `${lead}, after it had written all of its files. It stands; undo with operation "${id}" takes it back.`;
      return void notices.push(saveNotice(root, text));
    }
    let doubt = await this.doubtAbout(pending, call);
    // Spare files in the work tree may have been committed.
    const isInTree = (spare: string): boolean =>
      this.rootOf(spare) !== undefined && basename(dirname(spare)) !== '.git';
    const stays = (spare: string): boolean => doubt === GIT_USED && isInTree(spare);
    if (pending.spares.some((spare) => stays(spare) && lstatAt(spare)))
      tell(`Operation ${id} has left files named .freshet-${id}-*.tmp. Look at them, and delete them.`);
    if (pending.releaseSpares(editor.displaced, tell, false, stays)) doubt ??= 'another program saved one of its files';
    // Should this process die too, the next one still tells.
    let notice: Notice = saveNotice(root, inDoubt(doubt ?? 'its recovery was cut short too'));
    try {
      const entry = pending.giveUp();
      if (doubt) return;
      const draft = call.newDraft();
      const [left] = await takeBack(draft, entry);
      if (left) throw new Error(`${call.describe(left)} has changed`);
      draft.recovers = id;
      let outcome = `${lead}, before it had changed anything.`;
      if (draft.isEmpty) {
        removeIfEmpty(entry.folders);
        dropFromJournal(entry);
      } else {
        const recovery = await entryOf(draft, `recovery of ${title}`, editor.host.rootPaths());
        await editor.commit(draft, recovery, false);
        outcome = `${lead}. Operation ${recovery.id} has taken back the ${draft.changed.length} of its ${files.length} files that it had written; undo with operation "${recovery.id}" reverses that.`;
      }
      notice = saveNotice(root, outcome, notice.name);
    } catch (error) {
      notice = saveNotice(root, inDoubt(`taking it back failed (${messageOf(error)})`), notice.name);
    } finally {
      notices.push({ ...notice, isRecovery: true });
    }
  }
}
