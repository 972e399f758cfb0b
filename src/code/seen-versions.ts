/** What a caller was last shown of each file, so that an edit can tell whether its target has changed since. */

import { lastUsed } from '../base/collections.ts';
import { versionOf } from '../base/hash.ts';
import { qualifiedName, type Span } from '../languages/common/model.ts';
import { weightOf } from './kept-bytes.ts';
import { ShownLines } from './shown-lines.ts';
import type { SourceFile } from './source-file.ts';
import type { Part } from './symbols.ts';

const MAX_FILES = 2000;
const MAX_UNSORTED_BYTES = 2 ** 20;
/** The key of the file as a whole. */
export const WHOLE_FILE = '';
/** The key of the version that was last shown from start to end or, failing that, first shown at all. */
export const ALL_TEXT = '*';

/** Equal to no version. */
const SEVERAL = 'several';

export function keyOfSymbol({ declaration }: Part): string {
  return qualifiedName(declaration);
}

/** The version of each symbol that lies within the span. One with several parts in the file has one version. */
export async function versionsIn(
  file: SourceFile,
  [start, end]: Span = [0, file.text.length],
): Promise<Map<string, string>> {
  const { declarations = [] } = (file.language && (await file.syntax().catch(() => undefined))) || {};
  const texts = new Map<string, string>();
  const within = new Set<string>();
  for (const declaration of declarations) {
    const key = qualifiedName(declaration);
    texts.set(key, (texts.get(key) ?? '') + file.text.slice(...declaration.whole));
    if (start <= declaration.head && declaration.whole[1] <= end) within.add(key);
  }
  return new Map([...within].map((key) => [key, versionOf(texts.get(key) as string)]));
}

interface Showings {
  versions: Map<string, string>;
  /** Showings whose symbols have not been worked out, since most are never edited. */
  unsorted: { file: SourceFile; span: Span }[];
  /** The parts of the latest version that have been shown, in order. */
  covered?: { version: string; spans: Span[] };
  /** Some version has been shown in full, at once or page by page. */
  isWhole?: boolean;
}

/** Joins those that overlap, or have only white space between them. */
function joined(text: string, spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && text.slice(last[1], Math.max(start, last[1])).trim() === '') last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

export class SeenVersions {
  readonly lines = new ShownLines();
  private readonly records = lastUsed<Showings>(MAX_FILES);
  private unsortedBytes = 0;

  /** Clients without a session cannot be told apart. Any of them may still hold an earlier version of a symbol. */
  constructor(readonly isSessionless = false) {}

  /** `isFile`: it was read as a file, and not as a symbol. */
  add(file: SourceFile, span: Span, isFile: boolean): void {
    const record = this.records.get(file.path) ?? ({ versions: new Map(), unsorted: [] } as Showings);
    this.records.set(file.path, record);
    if (isFile) record.versions.set(WHOLE_FILE, file.version);
    const { text, version } = file;
    const ends: Span[] = [
      [0, 0],
      [text.length, text.length],
    ];
    const spans = joined(text, [...(record.covered?.version === version ? record.covered.spans : ends), span]);
    record.covered = { version, spans };
    record.isWhole ||= spans.length === 1;
    if (!record.versions.has(ALL_TEXT) || spans.length === 1) record.versions.set(ALL_TEXT, version);
    if (!file.language) return;
    this.lines.addRun(file, file.lineOf(span[0]), file.lineOf(Math.max(span[1] - 1, span[0])));
    record.unsorted.push({ file, span });
    this.unsortedBytes += weightOf(file.bytes);
    if (this.unsortedBytes < MAX_UNSORTED_BYTES) return;
    this.unsortedBytes = 0;
    for (const [path, { unsorted }] of [...this.records]) if (unsorted.length > 0) void this.versionsOf(path);
  }

  async versionsOf(path: string): Promise<Map<string, string> | undefined> {
    const record = this.records.peek(path);
    while (record?.unsorted.length) {
      const [showing] = record.unsorted;
      const versions = await versionsIn(showing.file, showing.span);
      if (record.unsorted[0] !== showing) continue;
      record.unsorted.shift();
      for (const [key, version] of versions) this.note(record.versions, key, version);
    }
    return record?.versions;
  }

  hasShownAllOf(path: string): boolean {
    return this.records.peek(path)?.isWhole === true;
  }

  forget(path: string): void {
    this.records.delete(path);
  }

  /** Our own edit is no change from outside: what was known of the old version is known of the new. */
  async follow(before: SourceFile, after: SourceFile): Promise<void> {
    this.lines.noteEdit(before.path, after);
    const known = await this.versionsOf(before.path);
    if (!known) return;
    this.records.set(after.path, { versions: known, unsorted: [], isWhole: this.hasShownAllOf(before.path) });
    const [old, now] = await Promise.all(
      [before, after].map(async (file) =>
        (await versionsIn(file)).set(WHOLE_FILE, file.version).set(ALL_TEXT, file.version),
      ),
    );
    for (const [key, version] of known) {
      if (old.get(key) === version) this.note(known, key, now.get(key));
    }
  }

  private note(versions: Map<string, string>, key: string, version: string | undefined): void {
    const isMixed = this.isSessionless && key !== WHOLE_FILE && versions.has(key) && versions.get(key) !== version;
    if (isMixed) versions.set(key, SEVERAL);
    else if (version) versions.set(key, version);
    else versions.delete(key);
  }
}
