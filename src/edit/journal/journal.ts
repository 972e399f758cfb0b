/**
 * One file for each operation, in the folder of its root. An undo is an operation of its own, which names the one that it
 * undoes. Readers pass over keys that they do not know, so optional ones can be added within the format.
 */

import { mkdirSync, readFileSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../base/errors.ts';
import { versionOf } from '../../base/hash.ts';
import { userFolders } from '../../policy/user-folders.ts';
import type { Changes } from '../disk/actions.ts';
import { namesIn, sync } from './data-folder.ts';

const JOURNAL_VERSION = 1;
const KEPT = { operations: 500, ms: 30 * 24 * 3_600_000, bytes: 512 * 2 ** 20 };

export interface Entry extends Changes {
  id: string;
  root: string;
  /** The tool, and what it was aimed at. */
  title: string;
  /** Those that it creates, outermost first. */
  folders: string[];
  /** Of the folders that it creates with a given mode, and of those that it removes if they end up empty; 0 if new. */
  modes?: { made: Record<string, number>; removed: Record<string, number> };
  /** The client that asked for it. */
  client?: string;
  undoes?: string;
  /** The unfinished operation that it takes back unasked, or finishes. */
  recovers?: string;
  /** For each action, where its file waited. */
  spares?: string[];
  /** It stopped midway: after so many of its renames, and perhaps while this file was written in place. */
  unfinished?: { renamed: number; inPlace?: string };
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
  files: z.array(
    z.object({
      path: z.string(),
      before: bytes,
      after: bytes,
      mode: z.number().optional(),
      origin: z.string().optional(),
    }),
  ),
  renames: z.array(z.object({ from: z.string(), to: z.string() })).optional(),
  folders: z.array(z.string()),
  modes: z.object({ made: modeByPath, removed: modeByPath }).optional(),
  client: z.string().optional(),
  undoes: z.string().optional(),
  recovers: z.string().optional(),
  spares: z.array(z.string()).optional(),
  unfinished: z.object({ renamed: z.number(), inPlace: z.string().optional() }).optional(),
});

const folderOf = (root: string): string => join(userFolders().data, 'journal', versionOf(root));

/** Undefined if it was cut short: then its operation never began. */
export function readEntry(path: string): Entry | undefined {
  let value: { version?: number };
  try {
    value = JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
  if (value.version !== JOURNAL_VERSION) throw new UserError(`${path} is from a newer release of Freshet.`);
  return entrySchema.parse(value) as Entry;
}

/** Of its files, and of the folders that it renames. */
export function pathsOf({ files, renames = [] }: Changes): string[] {
  return [...files.map(({ path }) => path), ...renames.map(({ to }) => to)];
}

export function writeEntry(path: string, entry: Entry): void {
  const files = entry.files.map((file) => ({
    ...file,
    before: file.before?.toString('base64'),
    after: file.after?.toString('base64'),
  }));
  sync(path, JSON.stringify({ version: JOURNAL_VERSION, ...entry, files }));
}

/** Moves the file of an entry into its root's journal. */
export function addToJournal(written: string, { root, id }: Entry): void {
  const folder = folderOf(root);
  const names = namesIn(folder);
  // Numbered, since a clock can go back.
  const number = Number.parseInt(names.at(-1) ?? '0', 10) + 1;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  renameSync(written, join(folder, `${String(number).padStart(10, '0')}-${id}.json`));
  if (number % 16 === 0) prune(folder, names);
  if (number % 16 === 1) dropAbandoned(dirname(folder));
}

export function dropFromJournal({ root, id }: Entry): void {
  for (const name of namesIn(folderOf(root))) if (name.endsWith(`-${id}.json`)) rmSync(join(folderOf(root), name));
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

/** The operations in these roots, newest first, each with whether it stands undone or recovered. */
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
    if (!isUndone && !entry.unfinished) undone.add(entry.undoes ?? entry.recovers);
    yield { entry, isUndone };
  }
}
