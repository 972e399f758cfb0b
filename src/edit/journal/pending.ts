/** An operation whose files are being written: its entry, and the notes from which a recovery can tell how far it came. */
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { userFolders } from '../../policy/user-folders.ts';
import { actionsOf } from '../disk/actions.ts';
import type { DisplacedFiles, Tell } from '../disk/displaced.ts';
import { identityOf, lstatAt } from '../disk/files.ts';
import { namesIn, sync } from './data-folder.ts';
import { addToJournal, type Entry, readEntry, writeEntry } from './journal.ts';

const ABANDONED_MS = 60_000;

interface Note {
  /** The identities of files that it has made or written to. */
  written?: string[];
  /** It is about to rename; once that file is there, so many renames stand. */
  renaming?: { to: string; identity: string; count: number };
  renamed?: number;
  /** All its actions are done. */
  isWhole?: boolean;
}

export interface Progress {
  written: Set<string>;
  renamed: number;
  isWhole: boolean;
}

const pathIn = (folder: 'pending' | 'progress' | 'in-place' | 'unfinished', name = ''): string =>
  join(userFolders().data, 'journal', folder, name);

export class PendingEntry {
  /** What a spare file holds after a rollback, where that is neither of its action's texts. */
  private readonly inSpares = new Map<string, Buffer>();

  private constructor(readonly entry: Entry) {}

  /** Returns once the entry is safely on disk. */
  static write(entry: Entry): PendingEntry {
    const pending = new PendingEntry(entry);
    for (const folder of ['pending', 'progress'] as const) mkdirSync(pathIn(folder), { recursive: true, mode: 0o700 });
    try {
      writeEntry(pending.path, entry);
      if (process.platform !== 'win32') sync(pathIn('pending'));
    } catch (error) {
      pending.discard();
      throw error;
    }
    return pending;
  }

  static ids(): string[] {
    return namesIn(pathIn('pending')).map((name) => name.replace(/\.json$/, ''));
  }

  /** Undefined if it has gone, or is not whole: then its operation has not begun. */
  static read(id: string): PendingEntry | undefined {
    const path = pathIn('pending', `${id}.json`);
    const entry = readEntry(path);
    const writtenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (!entry && writtenAt < Date.now() - ABANDONED_MS) rmSync(path, { force: true });
    return entry && new PendingEntry(entry);
  }

  get spares(): string[] {
    return this.entry.spares ?? [];
  }

  get startedAt(): number {
    return statSync(this.path).mtimeMs;
  }

  /** The file that is being written in place: the only one that a crash can leave half written. */
  get inPlace(): string | undefined {
    const mark = pathIn('in-place', this.entry.id);
    return existsSync(mark) ? readFileSync(mark, 'utf8') : undefined;
  }

  /** Runs `write` under a synced mark, which stays if that fails. */
  async whileInPlace(path: string, write: () => Promise<void>): Promise<void> {
    const mark = pathIn('in-place', this.entry.id);
    mkdirSync(dirname(mark), { recursive: true, mode: 0o700 });
    sync(mark, path);
    await write();
    this.note({ written: [identityOf(lstatAt(path))] });
    rmSync(mark);
  }

  /** Notes are not synced. Those that a power cut takes leave a recovery in doubt, and so doing nothing. */
  note(note: Note): void {
    appendFileSync(pathIn('progress', this.entry.id), `${JSON.stringify(note)}\n`, { mode: 0o600 });
  }

  get progress(): Progress {
    const path = pathIn('progress', this.entry.id);
    const progress: Progress = { written: new Set(), renamed: 0, isWhole: false };
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
    for (const line of lines.slice(0, -1).filter((one) => /^\{"\w[^\0]*\}$/.test(one))) {
      const { written = [], renaming, renamed = progress.renamed, isWhole = false }: Note = JSON.parse(line);
      for (const identity of written) progress.written.add(identity);
      progress.renamed = renaming && identityOf(lstatAt(renaming.to)) === renaming.identity ? renaming.count : renamed;
      progress.isWhole ||= isWhole;
    }
    return progress;
  }

  expectInSpare(spare: string, bytes: Buffer): void {
    this.inSpares.set(spare, bytes);
  }

  /** Returns whether any of them held another program's save. */
  releaseSpares(
    displaced: DisplacedFiles,
    tell: Tell,
    mayAppend: boolean,
    stays = (_spare: string): boolean => false,
  ): boolean {
    const { id, spares } = this.entry;
    const hadNews = actionsOf(this.entry).map((action, at) => {
      if (action.kind === 'rename') return false;
      const { path, before, after } = action;
      // An entry that names no spare files had one beside the file that was being written.
      const spare = spares?.[at] ?? join(dirname(path), `.freshet-${id}.tmp`);
      const others = spares
        ? [this.inSpares.get(spare)]
        : this.entry.files.flatMap((file) => [file.before, file.after]);
      const known = [before, after, ...others].filter((bytes) => bytes !== undefined);
      try {
        return !stays(spare) && displaced.release(spare, path, known, tell, mayAppend);
      } catch (error) {
        tell(`The spare file ${spare} of ${path} could not be checked, and was left: ${messageOf(error)}`);
        return true;
      }
    });
    return hadNews.includes(true);
  }

  complete(): void {
    addToJournal(this.path, this.entry);
    this.dropNotes();
  }

  /** Enters it in the journal as it stands, so that `undo` can take it back or finish it. */
  giveUp(): Entry {
    const entry = { ...this.entry, unfinished: { renamed: this.progress.renamed, inPlace: this.inPlace } };
    this.enterAs(entry);
    return entry;
  }

  discard(): void {
    rmSync(this.path, { force: true });
    this.dropNotes();
  }

  /** Like `complete`, for an entry that is no longer as it was written. */
  enterAs(entry: Entry): void {
    mkdirSync(pathIn('unfinished'), { recursive: true, mode: 0o700 });
    writeEntry(pathIn('unfinished', entry.id), entry);
    addToJournal(pathIn('unfinished', entry.id), entry);
    this.discard();
  }

  private get path(): string {
    return pathIn('pending', `${this.entry.id}.json`);
  }

  private dropNotes(): void {
    try {
      for (const folder of ['progress', 'in-place'] as const) rmSync(pathIn(folder, this.entry.id), { force: true });
    } catch {
      // They are small, and the operation stands without them.
    }
  }
}
