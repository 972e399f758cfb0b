/** Earlier versions of source files, so that a cursor can be answered in symbols and in new errors. */
import { basename, dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import { Pacer } from '../base/async.ts';
import { type Declaration, qualifiedName } from '../languages/common/model.ts';
import { languageOf } from '../languages/registry.ts';
import { readSmallFile } from '../tree/disk.ts';
import { git } from '../tree/git.ts';
import { PathCache } from '../tree/table.ts';
import type { Change, ChangeLog } from '../watch/change-log.ts';
import type { LiveTree } from '../watch/live-tree.ts';
import { unshared, weightOf } from './kept-bytes.ts';
import { SourceFile } from './source-file.ts';

/** A root up to this size is read whole at the start. In a larger one, a file is kept from its first change on. */
const MAX_ENTRIES = 10_000;
const MAX_BYTES = 32 * 2 ** 20;
const MAX_FILE_BYTES = 2 ** 20;
const VERSIONS_PER_FILE = 8;

export interface Earlier {
  file: SourceFile;
  /** It is what git's index has, since nothing better is known. */
  isFromGit: boolean;
}

export class SourceHistory {
  /** Each with the cursor at which it was read. */
  private readonly versions: LRUCache<string, { cursor: number; bytes: Buffer }[]>;
  private readonly cursors = new WeakMap<LiveTree, number>();
  private work: Promise<void> = Promise.resolve();

  constructor(
    private readonly log: ChangeLog,
    maxSize = MAX_BYTES,
    /** Throws while no contents may be given out. */
    private readonly requireReadable = (): void => {},
  ) {
    this.versions = new LRUCache({
      maxSize,
      sizeCalculation: (versions) => versions.reduce((sum, { bytes }) => sum + weightOf(bytes), 0),
    });
  }

  /** Keeps the tree's sources as they are now. Call it before giving out a cursor. */
  record(tree: LiveTree): Promise<void> {
    this.work = this.work.then(() => this.read(tree)).catch(() => {});
    return this.work;
  }

  /** What the file of this change held at the cursor, if that is known. */
  async before({ path, kind }: Change, cursor: number): Promise<Earlier | undefined> {
    this.requireReadable();
    const isUnchanged = (from: number, to: number): boolean => {
      const { changes, complete } = this.log.since(Math.min(from, to), Math.max(from, to));
      return complete && !changes.some((change) => change.path === path);
    };
    const known =
      kind === 'created'
        ? Buffer.alloc(0)
        : this.versions.get(path)?.findLast((version) => isUnchanged(version.cursor, cursor))?.bytes;
    const bytes =
      known ?? (await git(dirname(path), ['cat-file', 'blob', `:./${basename(path)}`]).catch(() => undefined));
    return bytes && { file: new SourceFile(path, bytes), isFromGit: !known };
  }

  private async read(tree: LiveTree): Promise<void> {
    const { table, searched, release } = await tree.snapshot();
    const cursor = this.log.end;
    const since = this.cursors.get(tree);
    this.cursors.set(tree, cursor);
    const cache = new PathCache(table);
    const all =
      since === undefined && table.liveCount <= MAX_ENTRIES
        ? searched
            .copy()
            .and(table.isFile)
            .toArray()
            .map((id) => cache.of(id))
        : [];
    release();
    const changed = this.log
      .since(since ?? cursor)
      .changes.filter(({ root, ignored }) => root === tree.path && !ignored);
    const read = new Map<string, Buffer>();
    const pacer = new Pacer();
    let room = this.versions.maxSize;
    for (const path of new Set([...all, ...changed.slice(-MAX_ENTRIES).map((change) => change.path)])) {
      const bytes = room > 0 && languageOf(path) && (await readSmallFile(path, MAX_FILE_BYTES));
      if (bytes) read.set(path, unshared(bytes));
      room -= bytes ? weightOf(bytes) : 0;
      if (pacer.due) await pacer.pause();
    }
    if (read.size === 0) return;
    // What was written meanwhile may have been read before or after that.
    (await tree.snapshot()).release();
    for (const { path } of this.log.since(cursor).changes) read.delete(path);
    // All are taken out first, or making room for one could drop the earlier versions of the next.
    const earlier = new Map(
      [...read.keys()].map((path) => [path, this.versions.get(path)?.slice(1 - VERSIONS_PER_FILE)]),
    );
    for (const [path, bytes] of read) this.versions.set(path, [...(earlier.get(path) ?? []), { cursor, bytes }]);
  }
}

export interface SymbolChange {
  name: string;
  change: Change['kind'];
  declaration: Declaration;
}

/** Each symbol's own text: that of its members is theirs. */
async function ownTexts(
  file: SourceFile | undefined,
): Promise<Map<string, { text: string; declaration: Declaration }>> {
  const text = file?.text ?? '';
  const declarations = file && text ? (await file.syntax()).declarations : [];
  const pieces = declarations.map(({ whole, share = whole }) => ({ text: '', from: share[0], end: share[1] }));
  for (const { parent, whole, isLocal } of declarations) {
    const holder = pieces[parent];
    if (!holder || isLocal || whole[0] < holder.from || whole[0] >= holder.end) continue;
    holder.text += text.slice(holder.from, whole[0]).trim();
    holder.from = whole[1];
  }
  const texts = new Map<string, { text: string; declaration: Declaration }>();
  for (const [at, declaration] of declarations.entries()) {
    if (declaration.isLocal) continue;
    const name = qualifiedName(declaration);
    texts.set(name, {
      text: (texts.get(name)?.text ?? '') + pieces[at].text + text.slice(pieces[at].from, pieces[at].end).trim(),
      declaration,
    });
  }
  return texts;
}

/** The members of a type that came or went are not named beside it. */
export async function changedSymbols(
  before: SourceFile | undefined,
  after: SourceFile | undefined,
): Promise<SymbolChange[]> {
  const [old, now] = await Promise.all([before, after].map(ownTexts));
  const changes: SymbolChange[] = [];
  for (const [name, { text, declaration }] of now) {
    if (old.get(name)?.text !== text)
      changes.push({ name, change: old.has(name) ? 'modified' : 'created', declaration });
  }
  for (const [name, { declaration }] of old) if (!now.has(name)) changes.push({ name, change: 'deleted', declaration });
  const whole = new Set(
    changes
      .filter(({ change, declaration }) => change !== 'modified' && declaration.kind !== 'namespace')
      .map(({ name }) => name),
  );
  return changes.filter(
    ({ declaration }) => declaration.kind !== 'namespace' && !whole.has(declaration.containers.join('.')),
  );
}
