/** The `file` and `tree` sources. */
import { join, relative, resolve, sep } from 'node:path';
import { chunksOf, Pacer } from '../../base/async.ts';
import { isBinary } from '../../base/binary.ts';
import { decode } from '../../base/encoding.ts';
import { doubtAbout } from '../../base/encoding-doubt.ts';
import { UserError } from '../../base/errors.ts';
import { isWithin, printable, withSlashes } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { isKind, readSmallFile, statAll, statOne } from '../../tree/disk.ts';
import { stampOf } from '../../tree/stamps.ts';
import { Kind } from '../../tree/table.ts';
import { resolveNamed } from '../access.ts';
import { selectByPath } from '../globs.ts';
import type { SourceOf, TreeOptions } from '../schema.ts';
import { type FileFilter, fileFilter } from './filters.ts';
import { modified } from './modifiers.ts';
import { fenced, fileBlock, type SourceContext, type SourceState } from './source.ts';
import { type TreeEntry, treeView } from './tree-view.ts';

const MAX_FILE_BYTES = 16 * 2 ** 20;
const MAX_CHARACTERS = 128 * 2 ** 20;
const BATCH = 128;

type LocalSource = SourceOf<'file' | 'tree'>;

interface SourceFile extends TreeEntry {
  real: string;
  /** Folders between the source's own and the file; undefined for a file that was named. */
  depth?: number;
  text?: string;
  doubt?: string;
}

function treeOptionsOf(source: LocalSource): TreeOptions {
  return source.type === 'file' ? source.treeView : source;
}

/** A link is read only if it leads to a file that the source could have listed. */
async function linkTarget(path: string, folder: string, { config, host }: SourceContext): Promise<string | undefined> {
  const real = await resolveNamed(path, config).catch(() => undefined);
  const isInside = real !== undefined && [folder, ...host.rootPaths()].some((root) => isWithin(root, real));
  return isInside && isKind(await statOne(real), Kind.file) ? real : undefined;
}

async function filesIn(
  typed: string,
  folder: string,
  source: LocalSource,
  filter: FileFilter,
  context: SourceContext,
): Promise<SourceFile[]> {
  const { config, host, signal } = context;
  const entersIgnored = (path: string): boolean =>
    filter.entersFolder(path) && !config.exclusions.hides([join(folder, path)], { otherBase: folder })[0];
  const { files, gaps } = await host.listFiles({ folder, names: filter.names, entersIgnored, signal });
  if (!(source.type === 'file' && source.ignoreUnreadableDirs)) for (const gap of gaps) context.omit(gap);
  const shown = withSlashes(relative(config.root, typed));
  const found: SourceFile[] = [];
  const taken = selectByPath(files, 'A pattern of the source', filter.takesPath);
  const hidden = config.exclusions.hides(
    taken.map(({ path }) => join(typed, path)),
    { otherBase: typed },
  );
  for (const { path, isLink } of taken.filter((_, at) => !hidden[at])) {
    const real = isLink ? await linkTarget(join(folder, path), folder, context) : folder + sep + path;
    if (real)
      found.push({ path: printable(shown ? `${shown}/${path}` : path), real, depth: path.split('/').length - 1 });
  }
  return found;
}

function namedPaths(source: LocalSource, { config, folder }: SourceContext): string[] {
  return source.sourcePaths.map((path) => resolve(folder, config.variables.expand(path).replaceAll('\\', '/')));
}

/** The source's files by their paths and metadata, in order. Named files pass all filters but `exclude`. */
async function findFiles(source: LocalSource, filter: FileFilter, context: SourceContext): Promise<SourceFile[]> {
  const { config } = context;
  const byPath = new Map<string, SourceFile>();
  const missing: string[] = [];
  for (const typed of namedPaths(source, context)) {
    const real = await resolveNamed(typed, config);
    if (real === undefined) missing.push(typed);
    else if (isKind(await statOne(real), Kind.folder)) {
      for (const file of await filesIn(typed, real, source, filter, context))
        if (!byPath.has(file.path)) byPath.set(file.path, file);
    } else if (config.exclusions.hides([typed, real], { otherBase: join(typed, '..') }).includes(true)) {
      context.omit(`${typed} is hidden by exclude.`);
    } else {
      const path = withSlashes(relative(config.root, typed));
      byPath.set(path, { path, real });
    }
  }
  const absence = `${listSome(missing)} ${missing.length === 1 ? 'does' : 'do'} not exist.`;
  if (missing.length === source.sourcePaths.length) throw new UserError(absence);
  if (missing.length > 0) context.omit(absence);

  let files = [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  const hidden = config.exclusions.hides(files.map(({ real }) => real));
  const { maxDepth, showSize, showLastModified } = treeOptionsOf(source);
  const isTooDeep = ({ depth = 0 }: SourceFile): boolean => source.type === 'file' && maxDepth > 0 && depth > maxDepth;
  files = files.filter((file, at) => !hidden[at] && !isTooDeep(file) && !context.outputs?.has(file.real));
  if (!filter.takesMetadata && !showSize && !showLastModified) return files;
  const stats = await statAll(files.map(({ real }) => real));
  return files.flatMap((file, at) => {
    const found = stats[at];
    if (typeof found === 'string') return file;
    const isTaken = file.depth === undefined || (filter.takesMetadata?.(found) ?? true);
    return isTaken ? { ...file, size: found.size, mtimeMs: found.mtimeMs } : [];
  });
}

/** Reads the files, and keeps the first `most` that pass the tests of content. One that is not text has no `text`. */
async function withTexts(
  files: SourceFile[],
  filter: FileFilter,
  most: number,
  context: SourceContext,
): Promise<SourceFile[]> {
  const { modifiers, signal } = context;
  const pacer = new Pacer(signal);
  const kept: SourceFile[] = [];
  let characters = 0;
  for (const batch of chunksOf(files, BATCH)) {
    if (kept.length >= most) break;
    for (const file of batch) {
      const bytes = await readSmallFile(file.real, MAX_FILE_BYTES);
      if (bytes && !isBinary(bytes)) {
        const decoded = decode(bytes);
        file.text = decoded.text;
        file.doubt = doubtAbout(file.path, bytes, decoded);
      }
      file.characters = file.text?.length;
      characters += file.characters ?? 0;
      if (characters > MAX_CHARACTERS)
        throw new UserError(`Its files hold more than ${MAX_CHARACTERS / 2 ** 20} MB of text.`);
      if (pacer.due) await pacer.pause();
    }
    const dropped = new Set<SourceFile>();
    for (const isNamed of [true, false]) {
      const group = batch.filter(({ depth }) => (depth === undefined) === isNamed);
      const texts =
        group.length === 0
          ? []
          : await modified(
              group.map(({ text }) => text ?? ''),
              { ...(!isNamed && filter), modifiers, paths: group.map(({ path }) => path) },
              signal,
            );
      group.forEach((file, at) => {
        if (texts[at] === undefined) dropped.add(file);
        else file.text &&= texts[at];
      });
    }
    kept.push(...batch.filter((file) => !dropped.has(file)));
  }
  return kept.slice(0, most);
}

export async function renderFiles(source: SourceOf<'file'>, context: SourceContext): Promise<string[]> {
  const filter = fileFilter(source);
  const files = await withTexts(
    await findFiles(source, filter, context),
    filter,
    source.maxFiles || Number.POSITIVE_INFINITY,
    context,
  );
  const unread = files.filter(({ text }) => text === undefined).map(({ path }) => path);
  if (unread.length > 0)
    context.omit(`Binary, unreadable or over ${MAX_FILE_BYTES / 2 ** 20} MB: ${listSome(unread)}.`);
  if (files.length === 0) return ['No files match.'];
  const showsTree = source.showTreeView ?? source.treeView.enabled;
  const tree = showsTree ? [fenced(`// Structure of documents\n${treeView(files, source.treeView)}`)] : [];
  return [
    ...tree,
    ...files.flatMap(({ path, text, doubt }) => (text === undefined ? [] : fileBlock(path, text, doubt))),
  ];
}

function needsTexts(source: SourceOf<'tree'>): boolean {
  return source.showCharCount || source.contains.length + source.notContains.length > 0;
}

export async function renderTree(source: SourceOf<'tree'>, context: SourceContext): Promise<string[]> {
  const filter = fileFilter(source);
  const found = await findFiles(source, filter, context);
  const files = needsTexts(source)
    ? await withTexts(found, filter, Number.POSITIVE_INFINITY, { ...context, modifiers: [] })
    : found;
  const entries = files.map(({ depth = 0, ...entry }) => {
    const tooDeep = source.maxDepth > 0 ? depth - source.maxDepth : 0;
    return tooDeep > 0 ? { ...entry, path: `${entry.path.split('/').slice(0, -tooDeep).join('/')}/` } : entry;
  });
  const [tree = ''] = await modified([treeView(entries, source)], context, context.signal);
  return [files.length === 0 ? 'No files match.' : fenced(tree)];
}

export async function localState(source: LocalSource, context: SourceContext): Promise<SourceState> {
  const paths = namedPaths(source, context);
  const files = await findFiles(source, fileFilter(source), context).catch((): SourceFile[] => []);
  const stats = source.type === 'file' || needsTexts(source) ? await statAll(files.map(({ real }) => real)) : [];
  return { summary: JSON.stringify([files, stats.map(stampOf)]), paths };
}
