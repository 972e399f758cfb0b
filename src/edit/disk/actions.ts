/** An operation as what must be done to the disk, in order: renames, then new contents, then removals. */
import { foldersUpFrom, isWithin, rebased } from '../../base/paths.ts';

export interface FileChange {
  path: string;
  /** Undefined where there is no file. */
  before: Buffer | undefined;
  after: Buffer | undefined;
  /** For a file that has to be created. */
  mode?: number;
  /** The path that it is moved from. */
  origin?: string;
}

/** Of a file, or of a folder with all that it holds. */
export interface Rename {
  from: string;
  to: string;
}

export interface Changes {
  /** What each path holds before and after. Every file that is renamed is here under both its paths. */
  files: FileChange[];
  renames?: Rename[];
}

/** `source` is where the file lies before the operation, whose owner and attributes the new contents get. */
export type Action =
  | { kind: 'remove'; path: string; before: Buffer; after?: undefined }
  | ({ kind: 'rename' } & Rename)
  | { kind: 'replace'; path: string; source: string; before: Buffer; after: Buffer }
  | { kind: 'create'; path: string; source?: string; mode?: number; before?: undefined; after: Buffer };

export type FileAction = Exclude<Action, { kind: 'rename' }>;

/** Where the renames take what lies at this path. Undefined if one of them needs its place. */
export function afterRenames(path: string, renames: readonly Rename[]): string | undefined {
  let now = path;
  for (const { from, to } of renames) {
    if (isWithin(from, now)) now = rebased(now, from, to);
    else if (isWithin(to, now)) return undefined;
  }
  return now;
}

export function reversed(renames: readonly Rename[]): Rename[] {
  return renames.map(({ from, to }) => ({ from: to, to: from })).reverse();
}

export function inverseOf({ files, renames = [] }: Changes): Required<Changes> {
  const movedTo = new Map(files.map(({ path, origin }) => [origin, path]));
  return {
    files: files.map((file) => ({ ...file, before: file.after, after: file.before, origin: movedTo.get(file.path) })),
    renames: reversed(renames),
  };
}

export function actionsOf({ files, renames = [] }: Changes): Action[] {
  const results = new Map(files.map(({ path, after }) => [path, after]));
  const [removals, writes]: FileAction[][] = [[], []];
  for (const { path: source, before } of files) {
    if (!before) continue;
    const path = afterRenames(source, renames);
    const after = path === undefined ? undefined : results.get(path);
    if (path === undefined || !after) removals.push({ kind: 'remove', path: source, before });
    else if (results.delete(path) && !after.equals(before))
      writes.push({ kind: 'replace', path, source, before, after });
  }
  for (const { path, after, mode, origin } of files)
    if (after && results.has(path)) writes.push({ kind: 'create', path, source: origin, mode, after });
  // So a file that moves as a copy is always somewhere. But what is in the way of the rest goes first.
  const needed = new Set(writes.flatMap(({ path }) => (removals.length > 0 ? foldersUpFrom(path.toLowerCase()) : [])));
  const written = new Set(writes.map(({ path }) => path.toLowerCase()));
  const isInTheWay = ({ path }: FileAction): boolean =>
    afterRenames(path, renames) !== path ||
    needed.has(path.toLowerCase()) ||
    renames.some(({ to }) => isWithin(path, to)) ||
    foldersUpFrom(path.toLowerCase()).some((folder) => written.has(folder));
  return [
    ...removals.filter(isInTheWay),
    ...renames.map((rename): Action => ({ kind: 'rename', ...rename })),
    ...writes,
    ...removals.filter((removal) => !isInTheWay(removal)),
  ];
}
