/** Puts an operation on the disk, whole or not at all, beside programs that take no lock. */
import { appendFileSync, chmodSync, mkdirSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { inParallel, Pacer } from '../base/async.ts';
import { codeOf, isMissing, UserError } from '../base/errors.ts';
import { isWithin, osPath } from '../base/paths.ts';
import { type Action, actionsOf, type Changes, type FileAction, type Rename } from './disk/actions.ts';
import type { Tell } from './disk/displaced.ts';
import {
  bytesAt,
  Conflict,
  holds,
  holdsOnceSaved,
  identityOf,
  lstatAt,
  removeIfEmpty,
  renameToFreePath,
  requireUnchanged,
  respellingsAmong,
  startsWith,
} from './disk/files.ts';
import { writeInPlace } from './disk/in-place.ts';
import { type Staged, stage } from './disk/staging.ts';
import { renameAtomically } from './disk/system-calls.ts';
import type { PendingEntry } from './journal/pending.ts';

const SYNCS_AT_ONCE = 16;

function isAlike(a: Stats | undefined, b: Stats | undefined): boolean {
  return (['mode', 'uid', 'gid', 'nlink'] as const).every((key) => a?.[key] === b?.[key]);
}

/** Returns false where files cannot be exchanged: on some file systems, or at a mount point. */
function exchanged(spare: string, path: string): boolean {
  try {
    return renameAtomically(spare, path, 'exchange');
  } catch (error) {
    if (isMissing(error)) throw new Conflict(path);
    if (/^(EXDEV|EBUSY|EPERM|EACCES)$/.test(codeOf(error) ?? '')) return false;
    throw error;
  }
}

export function checkUnchanged({ files, renames }: Changes): void {
  const respellings = respellingsAmong(renames);
  for (const { path, before } of files) {
    // A folder at the path of a new file is one that the operation takes away first.
    const isFree = !before && (lstatAt(path)?.isDirectory() || respellings.some(({ to }) => isWithin(to, path)));
    if (!isFree && !holds(path, before)) throw new Conflict(path);
  }
}

export class Writer {
  private readonly actions: Action[];
  private readonly staged: Staged[] = [];
  /** How to take back each action that has been done. */
  private readonly done: { path: string; takeBack(): Promise<void> }[] = [];
  /** The identities of the files that have been written in place. */
  private readonly overwritten = new Set<string>();
  private renamed = 0;

  constructor(
    private readonly pending: PendingEntry,
    private readonly tell: Tell,
  ) {
    this.actions = actionsOf(pending.entry);
  }

  async writeAll(): Promise<void> {
    const { actions, pending, staged } = this;
    const { files, modes } = pending.entry;
    await inParallel(actions.entries(), SYNCS_AT_ONCE, async ([at, action]) => {
      if (action.kind === 'replace' || action.kind === 'create') staged[at] = await stage(action, pending.spares[at]);
    });
    pending.note({ written: staged.flatMap(({ identity }) => identity ?? []) });
    // Each file is compared again just before its turn. This look only keeps an edit from beginning in vain.
    if (files.length > 1) checkUnchanged(pending.entry);

    const pacer = new Pacer();
    let foldersToMake = Object.entries(modes?.made ?? {});
    const makeFolders = (): void => {
      for (const [folder, mode] of foldersToMake)
        if (mkdirSync(osPath(folder), { recursive: true }) !== undefined) chmodSync(osPath(folder), mode | 0o700);
      foldersToMake = [];
    };
    for (const [at, action] of actions.entries()) {
      if (action.kind === 'create') makeFolders();
      await (action.kind === 'rename' ? this.rename(action) : this.change(action, pending.spares[at], staged[at]));
      if (pacer.due) await pacer.pause();
    }
    makeFolders();
    pending.note({ isWhole: true });
    removeIfEmpty(Object.keys(modes?.removed ?? {}));
  }

  /** Takes back what has been done. Returns the paths where it could not, since others have saved there meanwhile. */
  async rollBack(): Promise<string[]> {
    const left: string[] = [];
    for (const { path, takeBack } of this.done.splice(0).reverse()) await takeBack().catch(() => left.push(path));
    removeIfEmpty(this.pending.entry.folders);
    return left;
  }

  private async rename({ from, to }: Rename): Promise<void> {
    const { entry } = this.pending;
    const move = async (source: string, target: string, step: number, inTheWay: string[]): Promise<void> => {
      if (lstatAt(source)?.isDirectory() || lstatAt(target))
        removeIfEmpty(inTheWay.filter((folder) => folder !== source));
      this.pending.note({
        renaming: { to: target, identity: identityOf(lstatAt(source)), count: this.renamed + step },
      });
      mkdirSync(osPath(dirname(target)), { recursive: true });
      await renameToFreePath(source, target);
      this.renamed += step;
    };
    await move(from, to, 1, Object.keys(entry.modes?.removed ?? {}));
    this.done.push({ path: to, takeBack: () => move(to, from, -1, entry.folders).then(() => this.noteRenamed()) });
    this.noteRenamed();
  }

  private noteRenamed(): void {
    this.pending.note({ renamed: this.renamed });
  }

  private async change(action: FileAction, spare: string, staged: Staged): Promise<void> {
    const { path } = action;
    const did = (takeBack: () => Promise<void>): unknown => this.done.push({ path, takeBack });
    if (action.kind === 'remove') {
      await this.takeOut(path, action.before, spare);
      did(() => this.putIn(spare, path));
    } else if (action.kind === 'create') {
      await this.putIn(spare, path);
      did(() => this.takeOut(path, action.after, spare));
    } else {
      const { before, after } = action;
      const found = lstatAt(path);
      if (!isAlike(found, staged.like)) throw new Conflict(path);
      // It may be a second link to a file that has had its turn.
      if (this.overwritten.has(identityOf(found)) && holds(path, after)) return;
      const isExchanged = staged.identity !== undefined && (await this.exchange(path, before, spare));
      const takeBack = async (): Promise<void> => {
        // What has been appended since stays appended.
        const now = bytesAt(path);
        if (!isExchanged && now?.equals(before)) return;
        if (!now || !startsWith(now, after)) throw new Conflict(path);
        const tail = now.subarray(after.length);
        if (!isExchanged) return this.overwrite(path, now, Buffer.concat([before, tail]));
        if (tail.length > 0) appendFileSync(osPath(spare), tail);
        if (!(await this.exchange(path, now, spare))) throw new Conflict(path);
        this.pending.expectInSpare(spare, now);
      };
      if (!isExchanged) {
        await this.overwrite(path, before, after).catch((error) => {
          // Unless it was refused, it may have failed halfway.
          if (!(error instanceof UserError)) did(takeBack);
          throw error;
        });
      }
      did(takeBack);
    }
  }

  private async putIn(spare: string, path: string): Promise<void> {
    mkdirSync(osPath(dirname(path)), { recursive: true });
    if (lstatAt(path)) removeIfEmpty(Object.keys(this.pending.entry.modes?.removed ?? {}));
    await renameToFreePath(spare, path, true);
  }

  private async takeOut(path: string, expected: Buffer, spare: string): Promise<void> {
    await requireUnchanged(path, expected);
    await renameToFreePath(path, spare);
    await this.checkDisplaced(path, expected, spare, () => renameToFreePath(spare, path));
  }

  /** Returns false, with nothing done, if the system cannot. */
  private async exchange(path: string, expected: Buffer, spare: string): Promise<boolean> {
    await requireUnchanged(path, expected);
    if (!exchanged(spare, path)) return false;
    await this.checkDisplaced(path, expected, spare, async () => {
      if (!exchanged(spare, path)) throw new Conflict(path);
    });
    return true;
  }

  /** A save can slip in between the comparison and the swap. It is then in the file that was displaced. */
  private async checkDisplaced(
    path: string,
    expected: Buffer,
    spare: string,
    putBack: () => Promise<void>,
  ): Promise<void> {
    if ((await holdsOnceSaved(spare, expected).catch(() => false)) === true) return;
    // If it cannot go back, it is kept when the spare files are released.
    await putBack().then(
      () => this.tell(`Another program saved ${path} just as it was replaced, and that save was put back.`),
      () => {},
    );
    throw new Conflict(path);
  }

  private async overwrite(path: string, before: Buffer, after: Buffer): Promise<void> {
    await this.pending.whileInPlace(path, () => writeInPlace(path, before, after));
    this.overwritten.add(identityOf(lstatAt(path)));
  }
}
