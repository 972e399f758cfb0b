/** The line numbers that a caller has been given, so that an edit at `path:line` can tell what it saw there. */
import { LRUCache } from 'lru-cache';
import { lastUsed } from '../base/collections.ts';
import { weightOf } from './kept-bytes.ts';
import type { SourceFile } from './source-file.ts';

const MAX_FILES = 2000;
const MAX_TEXT_BYTES = 4 * 2 ** 20;
const PER_FILE = 24;

/** Some text that a line held, which may be empty. If it is whole, only indentation may be missing. */
export interface ShownRow {
  text: string;
  isWhole: boolean;
}

/** With neither `run` nor `rows`, it stands for showings that have been forgotten. */
export interface LineShowing {
  /** Of a run of lines: its first and last, and the version of the file. */
  run?: { first: number; last: number; version: string };
  /** Of single lines: what each held, and the change log's cursor at that time. */
  rows?: { texts: Map<number, ShownRow>; cursor: number };
  /** The caller has edited the file since, so it may have newer numbers from the diff. */
  isEditedSince?: boolean;
}

function covers({ run, rows }: LineShowing, line: number): boolean {
  return run ? run.first <= line && line <= run.last : Boolean(rows?.texts.has(line));
}

function supersedes(later: LineShowing, { run, rows }: LineShowing): boolean {
  if (run) return Boolean(later.run) && covers(later, run.first) && covers(later, run.last);
  return rows !== undefined && [...rows.texts.keys()].every((line) => covers(later, line));
}

export class ShownLines {
  private readonly byPath = lastUsed<LineShowing[]>(MAX_FILES);
  private readonly texts = new LRUCache<string, SourceFile>({
    maxSize: MAX_TEXT_BYTES,
    sizeCalculation: ({ bytes }) => weightOf(bytes),
  });

  addRun(file: SourceFile, first: number, last: number): void {
    const { version } = file;
    this.texts.set(version, file);
    this.add(file.path, { run: { first, last, version } });
  }

  addRows(path: string, cursor: number, texts: Map<number, ShownRow>): void {
    this.add(path, { rows: { texts, cursor } });
  }

  /** An edit's diff has line numbers too. `from` is the path that the file had. */
  noteEdit(from: string, after: SourceFile): void {
    const showings = this.byPath.get(from)?.map((showing) => ({ ...showing, isEditedSince: true }));
    if (showings) this.byPath.set(after.path, showings);
    else if (after.language) this.addRun(after, 1, after.lineCount);
  }

  /** The latest comes last. */
  showingsIn(path: string): LineShowing[] {
    return this.byPath.get(path) ?? [];
  }

  /** Those that had the line; if none did, those that might have, or all of the file's. The latest comes last. */
  showingsOf(path: string, line: number): LineShowing[] {
    const all = this.showingsIn(path);
    const withLine = all.filter((one) => covers(one, line) || !(one.run || one.rows));
    return withLine.length > 0 ? withLine : all;
  }

  textOf(version: string): SourceFile | undefined {
    return this.texts.get(version);
  }

  private add(path: string, showing: LineShowing): void {
    const kept = [...(this.byPath.get(path) ?? []).filter((earlier) => !supersedes(showing, earlier)), showing];
    this.byPath.set(path, kept.length > PER_FILE ? [{}, ...kept.slice(1 - PER_FILE)] : kept);
  }
}
