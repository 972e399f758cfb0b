/** An edit in memory. Later steps of the same transaction see it as if it were on disk. */

import { randomBytes } from 'node:crypto';
import { isBinary } from '../base/binary.ts';
import { UserError } from '../base/errors.ts';
import { escapeRegExp } from '../base/glob.ts';
import { childPath, isWithin } from '../base/paths.ts';
import type { CodeCall } from '../code/call.ts';
import { SourceFile } from '../code/source-file.ts';
import type { Part } from '../code/symbols.ts';
import { asWord } from '../search/text/pattern.ts';
import type { Search } from '../search/view.ts';
import type { EditClient } from './client.ts';
import { afterRenames, type Rename, reversed } from './disk/actions.ts';
import { Conflict, lstatAt } from './disk/files.ts';
import { withDraft } from './draft-search.ts';

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export interface Drafted {
  before: SourceFile | undefined;
  after: SourceFile | undefined;
  /** The path on disk that it was moved from. */
  origin?: string;
  /** What was at this path has been moved away, so any file here now is another. */
  isNew?: boolean;
  mode?: number;
}

export interface EditHost {
  client: EditClient;
  /** What a caller has typed, as an absolute path with no link resolved. */
  absolute(typed: string): Promise<string>;
  /** Whether the change log has the file since this cursor, once it has caught up. */
  hasChangedSince(path: string, cursor: number): Promise<boolean>;
  /** The real path of a file that may be written. It need not exist. */
  writable(typed: string): Promise<string>;
}

export function spliced(text: string, splices: Splice[]): string {
  let done = 0;
  let result = '';
  for (const { start, end, text: added } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < done) throw new UserError('Two changes overlap, so nothing was changed.');
    result += text.slice(done, start) + added;
    done = end;
  }
  return result + text.slice(done);
}

export class Draft {
  /** That of its operation. */
  readonly id = randomBytes(4).toString('hex');
  readonly files = new Map<string, Drafted>();
  /** Where new code stands, by name: it is checked for complexity and look-alikes. */
  readonly written: { path: string; name: string }[] = [];
  /** Names and paths that it replaces. */
  readonly replacedNames: [before: string, after: string][] = [];
  /** The versions of project files that differ from the disk only in following the files that have come, gone or moved. */
  readonly keptInStep = new Map<string, string>();
  /** The names whose uses a step has traced, and has seen to. */
  readonly tracedNames = new Set<string>();
  /** Folders to remove if they end up empty. */
  readonly vacated: string[] = [];
  /** Folders to create, empty or not, with their modes. */
  readonly madeFolders = new Map<string, number>();
  /** In order. What they take along is in `files` too. */
  readonly renames: Rename[] = [];
  /** The old and new paths of the folders that move. */
  readonly movedFolders: string[] = [];
  undoes: string | undefined;
  recovers: string | undefined;
  /** The unfinished operation that it deals with. That is worth an entry even if no file changes. */
  settles: { root: string } | undefined;
  /** Whether it rests on a search, and so on files that it does not change. */
  hasSearched = false;
  /** What a refusal has shown, to be noted if that refusal reaches the client. */
  onRefusal: (() => void) | undefined;
  /** The symbol that its last step was aimed at. */
  target: Part | undefined;
  /** Questions through this see the draft. */
  readonly code: CodeCall;
  private stateAfterMoves: string | undefined;

  constructor(
    readonly onDisk: CodeCall,
    readonly host: EditHost,
  ) {
    this.code = {
      ...onDisk,
      sources: {
        read: async (path) => {
          if (this.files.has(path)) return this.files.get(path)?.after;
          return this.diskPathOf(path) === undefined ? undefined : onDisk.sources.read(path);
        },
      },
      drafted: () => this.changed.map(([path, { after }]) => after ?? new SourceFile(path, Buffer.alloc(0))),
      search: (path) => this.search(path),
      readable: async (typed) => {
        const path = await host.writable(typed).catch(() => undefined);
        if (path === undefined || !this.hasChangesIn(path)) return onDisk.readable(typed);
        const kind = this.kindAt(path);
        if (!kind) throw new UserError(`${typed} does not exist after the earlier edits.`);
        return { path, isFolder: kind === 'folder' };
      },
    };
  }

  /** Whether all its steps have only moved code, so that each declaration means what it did. */
  get onlyMoves(): boolean {
    return this.stateAfterMoves !== undefined && this.stateAfterMoves === this.state;
  }

  /** Runs a step that only moves code. */
  async moving(step: () => Promise<void>): Promise<void> {
    const hasOnlyMoved = this.isEmpty || this.onlyMoves;
    await step();
    if (hasOnlyMoved) this.stateAfterMoves = this.state;
  }

  private get state(): string {
    return this.changed.map(([path, { after }]) => `${path} ${after?.version}`).join('\n');
  }

  get isEmpty(): boolean {
    return this.changed.length + this.renames.length + this.movedFolders.length === 0 && !this.settles;
  }

  /** The changed files, and those that a rename takes along though their paths end up as they were. */
  get touched(): [path: string, Drafted][] {
    const changed = new Map(this.changed);
    const origins = new Set([...this.files.values()].map(({ origin }) => origin));
    const isRenamed = ([path, { origin }]: [string, Drafted]): boolean => origin !== undefined || origins.has(path);
    return [...changed, ...[...this.files].filter((file) => !changed.has(file[0]) && isRenamed(file))];
  }

  /** Where what the draft has at this path lies until it is written. Undefined if that has been moved away. */
  diskPathOf(path: string): string | undefined {
    return afterRenames(path, reversed(this.renames));
  }

  /** The file on disk that the draft's file at this path began as. Undefined for a new one. */
  originalOf(path: string): string | undefined {
    const known = this.files.get(path);
    return known && (known.isNew || !known.before) ? known.origin : path;
  }

  /** Earlier steps are no change from outside, so this is the version to compare with what the caller saw. */
  versionOnDisk(file: SourceFile): SourceFile | undefined {
    const original = this.originalOf(file.path);
    return original === undefined ? undefined : (this.files.get(original)?.before ?? file);
  }

  kindAt(path: string): 'file' | 'folder' | 'other' | undefined {
    const drafted = this.files.get(path);
    if (drafted?.after) return 'file';
    const onDisk = this.diskPathOf(path);
    const found = onDisk === undefined ? undefined : lstatAt(onDisk);
    if (found && !found.isFile()) return found.isDirectory() ? 'folder' : 'other';
    if (found && !drafted) return 'file';
    const below = childPath(path, '');
    for (const [other, { after }] of this.files) if (after && other.startsWith(below)) return 'folder';
    return this.madeFolders.has(path) ? 'folder' : undefined;
  }

  /** Takes the removals of files out of the draft again. Returns their paths. */
  keepRemovedFiles(): string[] {
    const removed = [...this.files].filter(([, { after, isNew }]) => !after && !isNew).map(([path]) => path);
    for (const path of removed) this.files.delete(path);
    return removed;
  }

  private async search(typed: string | undefined): Promise<Search> {
    this.hasSearched = true;
    if (this.files.size === 0) return this.onDisk.search(typed);
    const drafted = new Map(this.changed.map(([path, { after }]) => [path, after]));
    if (!typed?.trim()) return withDraft(await this.onDisk.search(), drafted);
    const place = await this.code.readable(typed);
    const isOnDisk = lstatAt(place.path)?.isDirectory() === place.isFolder;
    return withDraft(await this.onDisk.search(isOnDisk ? typed : undefined), drafted, { ...place, isOnDisk });
  }

  private hasChangesIn(path: string): boolean {
    return this.diskPathOf(path) !== path || [...this.files.keys()].some((other) => isWithin(path, other));
  }

  get changed(): [path: string, Drafted][] {
    return [...this.files]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .filter(([, { before, after }]) => (before && after ? !before.bytes.equals(after.bytes) : before !== after));
  }

  /** With the new names and paths in place of the old. */
  withNewNames(text: string): string {
    return this.replacedNames.reduce(
      (done, [old, fresh]) => done.replace(new RegExp(asWord(escapeRegExp(old)), 'gu'), () => fresh),
      text,
    );
  }

  /** A text file that is there. */
  async open(typed: string): Promise<SourceFile> {
    const file = await this.code.sources.read(await this.host.writable(typed));
    if (!file || isBinary(file.bytes)) throw new UserError(`${typed} ${file ? 'is binary' : 'does not exist'}.`);
    return file;
  }

  /** `planned` is the version that the change was worked out from; undefined for a new file. */
  set(path: string, planned: SourceFile | undefined, after: SourceFile | undefined, more: Partial<Drafted> = {}): void {
    const known = this.files.get(path);
    if (known && known.after?.version !== planned?.version) throw new Conflict(path);
    this.files.set(path, { before: planned, ...known, ...more, after });
  }

  splice(file: SourceFile, splices: Splice[]): SourceFile {
    const after = file.withText(spliced(file.text, splices));
    this.set(file.path, file, after);
    return after;
  }
}
