import { basename, dirname, sep } from 'node:path';
import { Bitset } from '../base/bitset.ts';
import { childPath, decodeName, encodeName, pathBelow } from '../base/paths.ts';
import type { FolderRules } from './ignore-rules.ts';

export const Kind = { file: 0, folder: 1, link: 2, special: 3 } as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

export const NO_ENTRY = -1;
const GROWTH = 1.5;
const LARGE_SIZE = 0xffffffff;

const STATES = ['unlisted', 'listed', 'removed'] as const;

export class Folder {
  /** The children found by the first listing have the ids from `first` up to `end`, in order of name. */
  first = 0;
  end = 0;
  /** The children that came later, until the table is next compacted. */
  late: Map<string, number> | undefined;
  state: (typeof STATES)[number] = 'unlisted';
  /** The folder's stamp and identity (see stamps.ts) just before it was last listed. */
  stamp = 0;
  identity = 0;
  rules: FolderRules | undefined;

  constructor(
    public index: number,
    /** Its own row; the root has none. */
    public entry: number,
    readonly parent: Folder | undefined,
    readonly depth: number,
  ) {}
}

type Column = Uint8Array | Uint32Array | Int32Array | Float64Array;

function resized<T extends Column>(column: T, length: number): T {
  const copy = new (column.constructor as new (length: number) => T)(length);
  copy.set(column.subarray(0, length));
  return copy;
}

/**
 * Everything below one root, as columns with a row per entry.
 *
 * Rows are only appended, and a removed row keeps its name and parent. So a reader that has copied
 * `alive` can go on, across pauses, while the table changes. Only `compact` gives ids new meanings.
 */
export class EntryTable {
  /** Rows, removed ones included. */
  count = 0;
  liveCount = 0;
  /** Rises whenever `alive` or `ignored` changes. */
  version = 0;
  /** Rises whenever ids change their meaning. */
  generation = 0;

  /** All names back to back, in memory that workers can read. Name `id` runs from `nameStarts[id]` to the next start. */
  nameBytes: Buffer = Buffer.alloc(0);
  nameStarts: Uint32Array = new Uint32Array(1);
  /** Indexes into `folders`. */
  parents = new Uint32Array(0);
  kinds = new Uint8Array(0);
  /** Bytes, capped at `LARGE_SIZE`. A folder has no size, so its row holds its index in `folders`. */
  sizes = new Uint32Array(0);
  mtimes = new Float64Array(0);
  private largeSizes = new Map<number, number>();
  /** Columns that other modules keep, and that only some trees need. They start as zeros. */
  private readonly extraColumns = new Map<symbol, Int32Array>();

  alive = Bitset.empty();
  ignored = Bitset.empty();
  isFolder = Bitset.empty();
  /** Regular files: no links, FIFOs or devices. */
  isFile = Bitset.empty();
  nonAscii = Bitset.empty();
  /** Sizes and times are read on first need. */
  hasMetadata = Bitset.empty();
  /** Rows outside their folder's first run of children. */
  late = Bitset.empty();

  readonly root = new Folder(0, NO_ENTRY, undefined, 0);
  /** A folder always comes after its parent. */
  folders = [this.root];
  private lateCount = 0;

  constructor(readonly rootPath: string) {}

  name(id: number): string {
    const start = this.nameStarts[id];
    const end = this.nameStarts[id + 1];
    return this.nonAscii.has(id)
      ? decodeName(this.nameBytes.subarray(start, end))
      : this.nameBytes.toString('latin1', start, end);
  }

  parentOf(id: number): Folder {
    return this.folders[this.parents[id]];
  }

  /** The folder that a row stands for, if it is one. */
  folderAt(id: number): Folder | undefined {
    return this.kinds[id] === Kind.folder ? this.folders[this.sizes[id]] : undefined;
  }

  folderPath(folder: Folder): string {
    return folder.parent ? childPath(this.folderPath(folder.parent), this.name(folder.entry)) : this.rootPath;
  }

  /** NaN for a folder, and where the size could not be read. */
  size(id: number): number {
    if (this.kinds[id] === Kind.folder) return Number.NaN;
    return this.sizes[id] === LARGE_SIZE ? (this.largeSizes.get(id) ?? Number.NaN) : this.sizes[id];
  }

  setMetadata(id: number, size: number, mtime: number): void {
    this.hasMetadata.add(id);
    this.mtimes[id] = mtime;
    if (this.kinds[id] === Kind.folder) return;
    this.sizes[id] = Number.isNaN(size) ? LARGE_SIZE : Math.min(size, LARGE_SIZE);
    if (size >= LARGE_SIZE) this.largeSizes.set(id, size);
    else this.largeSizes.delete(id);
  }

  /** The array is replaced as the table grows: do not hold it across a pause. */
  extraColumn(key: symbol): Int32Array {
    const column = this.extraColumns.get(key) ?? new Int32Array(this.kinds.length);
    this.extraColumns.set(key, column);
    return column;
  }

  find(folder: Folder, name: string): number {
    const late = folder.late?.get(name);
    if (late !== undefined) return late;
    for (let low = folder.first, high = folder.end; low < high; ) {
      const middle = (low + high) >>> 1;
      const found = this.name(middle);
      if (found === name) return this.alive.has(middle) ? middle : NO_ENTRY;
      if (found < name) low = middle + 1;
      else high = middle;
    }
    return NO_ENTRY;
  }

  findFolder(path: string): Folder | undefined {
    const below = pathBelow(this.rootPath, path);
    let folder = below === undefined ? undefined : this.root;
    for (const name of below ? below.split(sep) : []) folder &&= this.folderAt(this.find(folder, name));
    return folder;
  }

  findPath(path: string): number {
    const folder = this.findFolder(dirname(path));
    return folder ? this.find(folder, basename(path)) : NO_ENTRY;
  }

  children(folder: Folder): number[] {
    const ids = folder.late ? [...folder.late.values()] : [];
    for (let id = folder.first; id < folder.end; id++) if (this.alive.has(id)) ids.push(id);
    return ids;
  }

  /** Adds a child. During a folder's first listing (`inOrder`), children must come in order of name, with no pause. */
  add(folder: Folder, name: string, kind: Kind, inOrder: boolean): number {
    const id = this.count;
    if (id === this.kinds.length) this.resize(Math.max(256, Math.ceil(id * GROWTH)));
    this.count++;
    this.liveCount++;
    this.version++;
    this.writeName(id, name);
    this.parents[id] = folder.index;
    this.kinds[id] = kind;
    this.alive.add(id);
    if (kind === Kind.file) this.isFile.add(id);
    if (kind === Kind.folder) {
      this.isFolder.add(id);
      this.sizes[id] = this.folders.length;
      this.folders.push(new Folder(this.folders.length, id, folder, folder.depth + 1));
    }
    if (inOrder) {
      if (folder.end === 0) folder.first = id;
      folder.end = id + 1;
    } else {
      folder.late ??= new Map();
      folder.late.set(name, id);
      this.late.add(id);
      this.lateCount++;
    }
    return id;
  }

  /** A folder's children must be removed first. */
  remove(id: number): void {
    this.alive.delete(id);
    this.liveCount--;
    this.version++;
    if (this.late.has(id)) this.parentOf(id).late?.delete(this.name(id));
    const folder = this.folderAt(id);
    if (folder) folder.state = 'removed';
  }

  setIgnored(id: number, ignored: boolean): void {
    if (ignored) this.ignored.add(id);
    else this.ignored.delete(id);
    this.version++;
  }

  /** Bytes in the columns, and an allowance for each folder's object. */
  get bytes(): number {
    const columns = [this.nameBytes, this.nameStarts, this.parents, this.kinds, this.sizes, this.mtimes];
    const all = [...columns, ...this.extraColumns.values(), ...this.bitsets().map((set) => set.words)];
    return all.reduce((sum, column) => sum + column.byteLength, this.folders.length * 120);
  }

  /** Gives back the room reserved for growth. */
  trim(): void {
    this.resize(this.count + 256);
    this.resizeNames(this.nameStarts[this.count] + 4096);
  }

  get needsCompacting(): boolean {
    return this.count - this.liveCount + this.lateCount > Math.max(4096, this.liveCount / 2);
  }

  /** Drops removed rows and sorts late ones into their folders. No reader may hold ids across this. */
  compact(): void {
    const fresh = new EntryTable(this.rootPath);
    fresh.resize(this.liveCount + 256);
    for (const key of this.extraColumns.keys()) fresh.extraColumn(key);
    // Other modules hold on to the folder objects, so those stay, and are renumbered.
    fresh.folders = [this.root];
    for (const folder of fresh.folders) {
      const children = this.children(folder).map((id) => ({ id, name: this.name(id) }));
      if (folder.late) children.sort((a, b) => (a.name < b.name ? -1 : 1));
      Object.assign(folder, { first: 0, end: 0, late: undefined });
      for (const { id, name } of children) {
        const newId = fresh.add(folder, name, this.kinds[id] as Kind, true);
        if (this.ignored.has(id)) fresh.ignored.add(newId);
        if (this.hasMetadata.has(id)) fresh.setMetadata(newId, this.size(id), this.mtimes[id]);
        for (const [key, column] of this.extraColumns) fresh.extraColumn(key)[newId] = column[id];
        const child = this.folderAt(id);
        const index = fresh.folders.length - 1;
        if (child) fresh.folders[index] = Object.assign(child, { index, entry: newId });
      }
    }
    Object.assign(this, fresh, { root: this.root, version: this.version + 1, generation: this.generation + 1 });
  }

  /** For saving: all but metadata, which is read again. The arrays are the table's own. */
  columns(): (Uint8Array | Uint32Array | Int32Array)[] {
    const { count } = this;
    const sets = this.bitsets().map(({ words }) => words.subarray(0, (count + 31) >>> 5));
    const folders = this.folders.flatMap(({ entry, parent, first, end, stamp, identity, state }) => [
      entry,
      parent?.index ?? 0,
      first,
      end,
      stamp,
      identity,
      STATES.indexOf(state),
    ]);
    const rows = [this.parents, this.kinds, this.sizes].map((column) => column.subarray(0, count));
    return [
      this.nameBytes.subarray(0, this.nameStarts[count]),
      this.nameStarts.subarray(0, count + 1),
      ...rows,
      ...sets,
      Int32Array.from(folders),
    ];
  }

  /** Fills an empty table with the bytes of `columns`. */
  restore([names, starts, parents, kinds, sizes, ...rest]: Uint8Array[]): void {
    this.count = kinds.length;
    this.resize(this.count + 256);
    this.resizeNames(names.length + 4096);
    const targets = [
      this.nameBytes,
      this.nameStarts,
      this.parents,
      this.kinds,
      this.sizes,
      ...this.bitsets().map(({ words }) => words),
    ];
    for (const [at, bytes] of [names, starts, parents, kinds, sizes, ...rest.slice(0, -1)].entries())
      new Uint8Array(targets[at].buffer).set(bytes);
    const numbers = new Int32Array(new Uint8Array(rest[rest.length - 1]).buffer);
    for (let at = 0; at < numbers.length; at += 7) {
      const parent = this.folders[numbers[at + 1]];
      const folder = at === 0 ? this.root : new Folder(at / 7, numbers[at], parent, parent.depth + 1);
      folder.first = numbers[at + 2];
      folder.end = numbers[at + 3];
      folder.stamp = numbers[at + 4];
      folder.identity = numbers[at + 5];
      folder.state = STATES[numbers[at + 6]];
      this.folders[at / 7] = folder;
    }
    this.hasMetadata = this.hasMetadata.emptied();
    this.liveCount = this.alive.count();
    this.late.forEach((id) => {
      const folder = this.parentOf(id);
      this.lateCount++;
      if (this.alive.has(id)) folder.late = (folder.late ?? new Map()).set(this.name(id), id);
    });
    this.version++;
  }

  private writeName(id: number, name: string): void {
    let end = this.nameStarts[id];
    // Three bytes a character is the worst case; scans read up to four bytes past the last name.
    const needed = end + name.length * 3 + 4;
    if (needed > this.nameBytes.length) this.resizeNames(Math.max(4096, Math.ceil(needed * GROWTH)));
    const bytes = this.nameBytes;
    let seen = 0;
    for (let at = 0; at < name.length; at++) {
      const code = name.charCodeAt(at);
      seen |= code;
      bytes[end++] = code;
    }
    if (seen > 0x7f) {
      this.nonAscii.add(id);
      end = this.nameStarts[id] + encodeName(name).copy(bytes, this.nameStarts[id]);
    }
    this.nameStarts[id + 1] = end;
  }

  private bitsets(): Bitset[] {
    return [this.alive, this.ignored, this.isFolder, this.isFile, this.nonAscii, this.hasMetadata, this.late];
  }

  private resizeNames(length: number): void {
    const bytes = Buffer.from(new SharedArrayBuffer(length));
    this.nameBytes.copy(bytes);
    this.nameBytes = bytes;
  }

  private resize(rows: number): void {
    const starts = new Uint32Array(new SharedArrayBuffer(4 * (rows + 1)));
    starts.set(this.nameStarts.subarray(0, rows + 1));
    this.nameStarts = starts;
    this.parents = resized(this.parents, rows);
    this.kinds = resized(this.kinds, rows);
    this.sizes = resized(this.sizes, rows);
    this.mtimes = resized(this.mtimes, rows);
    for (const [key, column] of this.extraColumns) this.extraColumns.set(key, resized(column, rows));
    for (const set of this.bitsets()) set.words = set.copy(rows).words;
  }
}

/** Builds the paths of many entries, each folder's only once. It lives for one query. */
export class PathCache {
  private readonly prefixes = new Map<Folder, string>();

  /** `basePrefix` stands for the path of `base` with its final separator. */
  constructor(
    private readonly table: EntryTable,
    base = table.root,
    basePrefix = childPath(table.rootPath, ''),
    private readonly separator: string = sep,
  ) {
    this.prefixes.set(base, basePrefix);
  }

  of(id: number): string {
    return this.prefix(this.table.parentOf(id)) + this.table.name(id);
  }

  /** A folder's path with its final separator. */
  prefix(folder: Folder): string {
    let prefix = this.prefixes.get(folder);
    if (prefix === undefined) {
      prefix = this.of(folder.entry) + this.separator;
      this.prefixes.set(folder, prefix);
    }
    return prefix;
  }
}
