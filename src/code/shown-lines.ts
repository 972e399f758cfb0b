/** The line numbers that a caller has been given, so that an edit at `path:line` can tell what it saw there. */
import { LRUCache } from 'lru-cache';
import { lastUsed } from '../base/collections.ts';
import { weightOf } from './kept-bytes.ts';
import type { SourceFile } from './source-file.ts';

const MAX_FILES = 5000;
const MAX_TEXT_BYTES = 4 * 2 ** 20;
const PER_FILE = 8;

export interface LineShowing {
  /** The lines were read after this time. */
  time: number;
  /** Of a run of lines: its first and last, and the version of the file. */
  run?: { first: number; last: number; version: string };
  /** Of single lines: some text that each held, or an empty one. */
  rows?: Map<number, string>;
  /** The caller has edited the file since, so it may have newer numbers from the diff. */
  isEditedSince?: boolean;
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
    this.add(file.path, { time: Date.now(), run: { first, last, version } });
  }

  addRows(path: string, time: number, rows: Map<number, string>): void {
    this.add(path, { time, rows });
  }

  noteEdit(before: string, after: string): void {
    const showings = this.byPath.get(before);
    if (showings)
      this.byPath.set(
        after,
        showings.map((showing) => ({ ...showing, isEditedSince: true })),
      );
  }

  /** Those that had the line or, if none did, all of the file's. The latest comes last. */
  showingsOf(path: string, line: number): LineShowing[] {
    const all = this.byPath.get(path) ?? [];
    const withLine = all.filter(({ run, rows }) => rows?.has(line) || (run && run.first <= line && line <= run.last));
    return withLine.length > 0 ? withLine : all;
  }

  textOf(version: string): SourceFile | undefined {
    return this.texts.get(version);
  }

  private add(path: string, showing: LineShowing): void {
    this.byPath.set(path, [...(this.byPath.get(path)?.slice(1 - PER_FILE) ?? []), showing]);
  }
}
