/**
 * One file for each operation. It lies in `pending/` while files are being written, and then moves to the folder of its
 * root. It is never changed: an undo is an operation of its own, which names the one that it undoes.
 */
import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { UserError } from '../base/errors.ts';
import { versionOf } from '../code/source-file.ts';
import { userFolders } from '../policy/user-folders.ts';

const JOURNAL_VERSION = 1;
const KEPT = { operations: 500, ms: 30 * 24 * 3_600_000, bytes: 512 * 2 ** 20 };

export interface FileChange {
  path: string;
  /** Undefined where there is no file. */
  before: Buffer | undefined;
  after: Buffer | undefined;
  /** For a file that has to be created. */
  mode?: number;
}

export interface Entry {
  id: string;
  root: string;
  /** The tool, and what it was aimed at. */
  title: string;
  files: FileChange[];
  /** Those that it creates, outermost first. */
  folders: string[];
  /** Of the folders that it creates in a move, and of those that it leaves empty and removes. */
  modes?: { made: Record<string, number>; removed: Record<string, number> };
  undoes?: string;
}

const bytes = z
  .string()
  .optional()
  .transform((text) => (text === undefined ? undefined : Buffer.from(text, 'base64')));
const modeByPath = z.record(z.string(), z.number());
const entrySchema = z.object({
  id: z.string(),
  root: z.string(),
  title: z.string(),
  files: z.array(z.object({ path: z.string(), before: bytes, after: bytes, mode: z.number().optional() })),
  folders: z.array(z.string()),
  modes: z.object({ made: modeByPath, removed: modeByPath }).optional(),
  undoes: z.string().optional(),
});

const pendingFolder = (): string => join(userFolders().data, 'journal', 'pending');
const folderOf = (root: string): string => join(userFolders().data, 'journal', versionOf(root));
const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder).sort() : []);

/** Undefined if it was cut short: then its operation never began. */
function readEntry(path: string): Entry | undefined {
  let value: { version?: number };
  try {
    value = JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
  if (value.version !== JOURNAL_VERSION) throw new UserError(`${path} is from a newer release of Freshet.`);
  return entrySchema.parse(value) as Entry;
}

function sync(path: string, text?: string): void {
  const descriptor = openSync(path, text === undefined ? 'r' : 'w', 0o600);
  try {
    if (text !== undefined) writeFileSync(descriptor, text);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export class PendingEntry {
  private constructor(
    private readonly path: string,
    readonly entry: Entry,
  ) {}

  /** Returns once the entry is safely on disk. */
  static write(entry: Entry): PendingEntry {
    const files = entry.files.map((file) => ({
      ...file,
      before: file.before?.toString('base64'),
      after: file.after?.toString('base64'),
    }));
    const pending = new PendingEntry(join(pendingFolder(), `${entry.id}.json`), entry);
    mkdirSync(pendingFolder(), { recursive: true, mode: 0o700 });
    try {
      sync(pending.path, JSON.stringify({ version: JOURNAL_VERSION, ...entry, files }));
      if (process.platform !== 'win32') sync(pendingFolder());
    } catch (error) {
      pending.discard();
      throw error;
    }
    return pending;
  }

  static all(): PendingEntry[] {
    return namesIn(pendingFolder()).flatMap((name) => {
      const path = join(pendingFolder(), name);
      const entry = readEntry(path);
      const writtenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (!entry && writtenAt < Date.now() - 60_000) rmSync(path, { force: true });
      return entry ? new PendingEntry(path, entry) : [];
    });
  }

  private get mark(): string {
    return join(userFolders().data, 'journal', 'in-place', this.entry.id);
  }

  /** The file that is being written in place: the only one that a crash can leave cut short. */
  get inPlace(): string | undefined {
    return existsSync(this.mark) ? readFileSync(this.mark, 'utf8') : undefined;
  }

  set inPlace(path: string | undefined) {
    if (path === this.inPlace) return;
    mkdirSync(dirname(this.mark), { recursive: true, mode: 0o700 });
    if (path) sync(this.mark, path);
    else rmSync(this.mark);
  }

  /** Saves what these files held before, since the entry may have the only copy. Returns the folder. */
  keepCopies(files: FileChange[]): string {
    const folder = join(userFolders().data, 'recovered', this.entry.id);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const [at, { path, before }] of files.entries())
      if (before) writeFileSync(join(folder, `${at + 1}-${basename(path)}`), before, { flush: true });
    return folder;
  }

  discard(): void {
    rmSync(this.path, { force: true });
    this.inPlace = undefined;
  }

  complete(): void {
    const folder = folderOf(this.entry.root);
    const names = namesIn(folder);
    // Numbered, since a clock can go back.
    const number = Number.parseInt(names.at(-1) ?? '0', 10) + 1;
    const path = join(folder, `${String(number).padStart(10, '0')}-${this.entry.id}.json`);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    renameSync(this.path, path);
    if (number % 16 === 0) prune(folder, names);
    if (number % 16 === 1) dropAbandoned(dirname(folder));
  }
}

function prune(folder: string, names: string[]): void {
  let total = 0;
  for (const [at, name] of names.toReversed().entries()) {
    const { size, mtimeMs } = statSync(join(folder, name));
    total += size;
    if (at >= KEPT.operations || total > KEPT.bytes || mtimeMs < Date.now() - KEPT.ms) rmSync(join(folder, name));
  }
}

/** A root that is no longer edited, such as a removed worktree, would never come to be pruned. */
function dropAbandoned(journal: string): void {
  for (const name of namesIn(journal).filter((one) => /^[0-9a-f]{8}$/.test(one))) {
    const folder = join(journal, name);
    try {
      if (statSync(folder).mtimeMs >= Date.now() - KEPT.ms) continue;
      prune(folder, namesIn(folder));
      rmdirSync(folder);
    } catch {
      // Another process is at work there.
    }
  }
}

/** The operations in these roots, newest first, each with whether it stands undone. */
export function* completedIn(roots: string[]): Generator<{ entry: Entry; isUndone: boolean }> {
  const queues = roots.map((root) => namesIn(folderOf(root)).map((name) => join(folderOf(root), name)));
  const timeOf = (queue: string[]): number => (queue.length > 0 ? statSync(queue[queue.length - 1]).mtimeMs : 0);
  const undone = new Set<string | undefined>();
  for (;;) {
    const path = queues.sort((a, b) => timeOf(b) - timeOf(a))[0]?.pop();
    if (!path) return;
    const entry = readEntry(path);
    if (!entry || !roots.includes(entry.root)) continue;
    const isUndone = undone.has(entry.id);
    if (!isUndone) undone.add(entry.undoes);
    yield { entry, isUndone };
  }
}
