/** Deals with the operations of processes that died while writing. In doubt it changes nothing, and says how to go on. */
import { join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { foldersUpFrom, isWithin } from '../base/paths.ts';
import { gitFoldersOf } from '../tree/repository.ts';
import { statRows } from '../tree/stat-rows.ts';
import type { EditClient } from './client.ts';
import { actionsOf, afterRenames } from './disk/actions.ts';
import { bytesAt, holds, identityOf, lstatAt, removeIfEmpty } from './disk/files.ts';
import { isHalfWritten } from './disk/in-place.ts';
import type { Draft } from './draft.ts';
import { entryOf } from './entry.ts';
import { dropFromJournal } from './journal/journal.ts';
import { type Notice, orphanedNotices, saveNotice } from './journal/notices.ts';
import { PendingEntry } from './journal/pending.ts';
import { takeBack, waysOut } from './steps/undo.ts';
import type { Editor } from './transaction.ts';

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
      if (progress.isWhole || (spares[at] && lstatAt(spares[at]))) changed.add(path);
    } else {
      const found = path === inPlace ? bytesAt(path) : undefined;
      const isCut = found && !progress.isWhole && isHalfWritten(found, action.before, action.after);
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
async function laterWork(editor: Editor, { entry, startedAt, spares }: PendingEntry): Promise<string | undefined> {
  const own = new Set([...entry.files.map(({ path }) => path), ...spares]);
  const isOwn = (path: string): boolean =>
    own.has(path) || Boolean(entry.renames?.some(({ to }) => isWithin(to, path)));
  const tree = await editor.host.treeHolding(entry.root);
  const snapshot = await tree?.snapshot();
  if (!snapshot) return undefined;
  let newer: string | undefined;
  const { table, searched, release } = snapshot;
  await statRows(table, searched.copy().without(table.isFolder), (_id, found, path) => {
    if (typeof found !== 'string' && found.ctimeMs > startedAt && !isOwn(path)) newer = path;
  }).finally(release);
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

export class Recovery {
  /** The pending entries that lie in other roots, for each set of roots. */
  private readonly elsewhere = new Set<string>();
  private readonly told = new WeakMap<EditClient, Set<string>>();
  private rootsSeen = '';

  constructor(private readonly editor: Editor) {}

  /** What is unfinished and has been left as it is, since no server that may write has been here. */
  get leftAlone(): string[] {
    return this.abandoned().map(
      ({ entry }) =>
        `Operation ${entry.id} (${entry.title}) was cut short, and may be half written. A Freshet that may edit will take it back, or say how to.`,
    );
  }

  /** Comes before every call. What it has to say goes among the client's notices. */
  async run(call: RecoveryCall): Promise<void> {
    const { editor } = this;
    const { client, signal } = call;
    const roots = editor.host.rootPaths();
    if (this.rootsSeen !== `${roots}`) client.notices.push(...orphanedNotices(roots));
    this.rootsSeen = `${roots}`;
    try {
      if (this.abandoned().length === 0) return;
      if (!call.mayWrite()) return this.tellOnce(client, this.leftAlone);
      await editor.locked('a recovery', signal, async () => {
        for (const pending of this.abandoned()) {
          const { id, title } = pending.entry;
          const write = { roots, id: `recovery of ${id}`, title: `the recovery of ${title}`, isAtomic: false };
          await editor.writes.during(write, () => this.recover(pending, call));
        }
      });
    } catch (error) {
      signal.throwIfAborted();
      this.tellOnce(client, [`An edit was cut short, and could not be recovered: ${messageOf(error)}`]);
    }
  }

  /** The pending entries in the roots that no living process is writing. */
  private abandoned(): PendingEntry[] {
    const ids = PendingEntry.ids();
    if (ids.length === 0) return [];
    const roots = this.editor.host.rootPaths();
    const underWay = this.editor.writes.underWay.map(({ id }) => id);
    return ids.flatMap((id) => {
      const pending = underWay.includes(id) || this.elsewhere.has(`${id} ${roots}`) ? undefined : PendingEntry.read(id);
      const isHere = pending?.entry.files.some(({ path }) => roots.some((root) => isWithin(root, path)));
      if (pending && !isHere) this.elsewhere.add(`${id} ${roots}`);
      return pending && isHere ? pending : [];
    });
  }

  private tellOnce(client: EditClient, texts: string[]): void {
    const told = this.told.get(client) ?? new Set();
    this.told.set(client, told);
    for (const text of texts) if (told.size < told.add(text).size) client.notices.push({ root: '', text, name: '' });
  }

  private async doubtAbout(pending: PendingEntry, { describe }: RecoveryCall): Promise<string | undefined> {
    if (await hasGitMovedOn(pending)) return 'git has been used since';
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
    let doubt = await this.doubtAbout(pending, call);
    const tell = (text: string): void => void notices.push(saveNotice(root, text));
    if (pending.releaseSpares(editor.displaced, tell, false)) doubt ??= 'another program saved one of its files';
    // Should this process die too, the next one still tells.
    let notice: Notice = saveNotice(root, inDoubt(doubt ?? 'its recovery was cut short too'));
    try {
      const entry = pending.giveUp();
      if (doubt) return;
      const draft = call.newDraft();
      await takeBack(draft, entry);
      draft.recovers = id;
      let outcome = `${lead}, before it had changed anything.`;
      if (draft.isEmpty) {
        removeIfEmpty(entry.folders);
        dropFromJournal(entry);
      } else {
        const recovery = await entryOf(draft, `recovery of ${title}`, editor.host.rootPaths());
        await editor.commit(draft, recovery);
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
