/** `move_file`. Each import is resolved before the move, and must lead to the same file after it. */
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { WorkspaceEdit } from 'vscode-languageserver-protocol';
import { grouped } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { isWithin, rebased, withoutExtension, withSlashes } from '../../base/paths.ts';
import { mapParsed } from '../../code/candidates.ts';
import { ModuleGraph, parsedOf } from '../../code/module-graph.ts';
import { type Site, uriOf } from '../../code/servers/loaded-server.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { ServerFailure } from '../../languages/common/failure.ts';
import type { Import } from '../../languages/common/imports.ts';
import {
  type FileMove,
  type FollowUp,
  moduleLike,
  type Resolved,
  type Resolver,
} from '../../languages/common/modules.ts';
import { LANGUAGES, languageOf } from '../../languages/registry.ts';
import { realOrSame } from '../../policy/roots.ts';
import { isRespelling } from '../disk/files.ts';
import type { Draft, Splice } from '../draft.ts';
import { contentsOf, move } from '../draft-moves.ts';
import { type SpliceTest, splicesOf } from '../server-edits.ts';
import { checkFolderOf, keepInStep, listInProject } from './files.ts';
import { addImport, below, printed, withoutImport } from './import-edits.ts';
import {
  joinedPathsTo,
  leftUndone,
  mentionsOfModule,
  pathsToOldPlace,
  reportMentions,
  trackRelativePaths,
  type WrittenPath,
} from './leftovers.ts';
import { current } from './symbol-move.ts';

/** A file that moves, or that may import one that does, as it was before. */
interface Importer extends FileMove {
  followUp: FollowUp | undefined;
}

/** A whole string, with its quotes or without; or, in a list of a project's files, the place after one. */
const isQuotedPath: SpliceTest = ({ text }, { start, end }) =>
  start === end
    ? text[start - 1] === '"'
    : [text.slice(start - 1, end + 1), text.slice(start, end)].some((one) => /^(["'`])(?:(?!\1).)*\1$/.test(one));

async function importersOf(
  draft: Draft,
  graph: ModuleGraph,
  moved: string[],
  after: FileMove['after'],
): Promise<Importer[]> {
  const byFamily = grouped(moved, (path) => languageOf(path)?.family);
  // A script may import any file, such as a style sheet.
  const assets = byFamily.get(undefined) ?? [];
  const paths = new Set(moved.filter((path) => languageOf(path)?.modules));
  for (const language of new Map(LANGUAGES.map((one) => [one.family, one])).values()) {
    const own = [...(byFamily.get(language.family) ?? []), ...(language.modules?.importsAnyFile ? assets : [])];
    if (own.length > 0)
      for (const path of await graph.likelyImporters(own, `a.${language.extensions[0]}`)) paths.add(path);
  }
  return mapParsed(draft.code, [...paths], async (source, { imports }) => {
    const resolver = graph.resolverFor(source.path) as Resolver;
    const resolved = new Map<Import, Resolved | undefined>();
    for (const one of imports) resolved.set(one, await resolver?.resolve(source.path, one));
    const one = { file: await parsedOf(source), resolved, host: graph.host, resolver, after };
    return [{ ...one, followUp: await source.language?.modules?.followUp?.(one) }];
  });
}

/** What the language server would change besides the imports that are known to lead somewhere. */
async function serverChanges(
  draft: Draft,
  from: string,
  to: string,
  sample: string,
  importers: Importer[],
): Promise<Map<string, Splice[]>> {
  const { code } = draft;
  const params = { files: [{ oldUri: uriOf(from), newUri: uriOf(to) }] };
  const edits = await code.servers
    .ask(code, sample, async (server) => {
      const edit = await server.connection.request<WorkspaceEdit>('workspace/willRenameFiles', params, code.signal);
      const splices = await splicesOf(draft, server, edit, isQuotedPath);
      for (const file of splices.keys()) if (await code.servers.isLibrary(file)) splices.delete(file);
      return splices;
    })
    .catch((error) => {
      // What it would have changed is then found as a path to the old place.
      if (error instanceof ServerFailure) return new Map<SourceFile, Splice[]>();
      throw error;
    });
  // Only the server knows how to follow a file that is imported through a linked folder.
  const isLinked = (path: string): boolean => !isWithin(from, path) && isWithin(from, realOrSame(path));
  const known = new Map(
    importers.map(({ file, resolved }) => [
      file.path,
      [...resolved].filter(([, found]) => found && !found.files.some(isLinked)),
    ]),
  );
  const isKnown = (path: string, { start, end }: Splice): boolean =>
    Boolean(known.get(path)?.some(([{ moduleSpan }]) => start <= moduleSpan[1] && moduleSpan[0] <= end));
  return new Map([...edits].map(([{ path }, splices]) => [path, splices.filter((one) => !isKnown(path, one))]));
}

/** The name that leads to where an import's file has gone. Undefined if none does. */
function moduleAfter(resolver: Resolver, { file, after }: Importer, found: Resolved): Promise<string | undefined> {
  const places = new Set(found.files.map((path) => dirname(after(path))));
  // A package that keeps some of its files is still there.
  const kept = found.isPackage && places.size > 1 ? found.files.find((path) => after(path) === path) : undefined;
  const target = kept ?? after(found.files[0]);
  const route = found.route && { ...found.route, folder: after(found.route.folder) };
  return moduleLike(resolver, after(file.path), target, { ...found, route });
}

/** Returns what could not follow. */
async function follow(draft: Draft, graph: ModuleGraph, importer: Importer, fromServer: Splice[]): Promise<Site[]> {
  const { after, resolved } = importer;
  const file = await current(draft, { path: after(importer.file.path) });
  const resolver = graph.resolverFor(importer.file.path) as Resolver;
  const { changes = [], splits = [], added = [], left = [] } = (await importer.followUp?.(resolver)) ?? {};
  const moves = (path: string): boolean => after(path) !== path;
  const splices = [...fromServer, ...changes];
  for (const [statement, found] of resolved) {
    const [start, end] = statement.moduleSpan;
    const own = splits.filter(({ from }) => from === statement);
    const lines = await Promise.all(own.map(({ shape }) => printed(file, shape)));
    const isReplaced = own.length > 0 && own.length === statement.names.length;
    if (isReplaced) splices.push({ start: statement.span[0], end: statement.span[1], text: lines.shift() as string });
    else
      for (const { local } of own)
        splices.push(
          await withoutImport(
            file,
            statement,
            statement.names.find((one) => one.local === local),
          ),
        );
    for (const line of lines) splices.push(await below(file, statement, line));
    if (isReplaced || !found || !(moves(importer.file.path) || found.files.some(moves))) continue;
    const text = await moduleAfter(resolver, importer, found);
    const isTorn = !found.isPackage && found.files.some(moves) && !found.files.every(moves);
    if (text === undefined || isTorn) left.push(start);
    if (text !== undefined && text !== statement.module) splices.push({ start, end, text });
  }
  let now = splices.length > 0 ? draft.splice(file, splices) : file;
  for (const shape of added) now = await addImport(draft, now, shape);
  return left.map((at) => ({ file, at }));
}

/** Rewrites the paths that build files list: whole ones, and the names after a variable. */
function followInBuildFiles(draft: Draft, paths: WrittenPath[], from: string, to: string): void {
  const rewritten = ({ file, written }: WrittenPath): string | undefined => {
    const folder = dirname(file.path);
    const path = resolve(folder, written);
    if (written.includes('\\') || !written.includes('.')) return undefined;
    if (isWithin(from, path) && isWithin(folder, to))
      return (written.startsWith('./') ? './' : '') + withSlashes(relative(folder, rebased(path, from, to)));
    return written === `/${basename(from)}` ? `/${withSlashes(relative(dirname(from), to))}` : undefined;
  };
  for (const [file, own] of grouped(paths, (one) => one.file)) {
    if (!LANGUAGES.some(({ modules }) => modules?.buildFiles?.test(basename(file.path)))) continue;
    const splices = [...new Map(own.map((one) => [one.at, one])).values()].flatMap((one) => {
      const text = rewritten(one);
      return text === undefined ? [] : { start: one.at, end: one.at + one.written.length, text };
    });
    if (splices.length > 0) keepInStep(draft, file, splices);
  }
}

async function endsOf(
  draft: Draft,
  args: { from: string; to: string },
): Promise<{ from: string; to: string; isFolder: boolean }> {
  const { code, host } = draft;
  const { path: from, isFolder } = await code.readable(args.from);
  if (draft.kindAt(await host.absolute(args.from)) === 'other')
    throw new UserError(`${args.from} is a link or a special file, and those are not moved.`);
  const real = await host.writable(/[\\/]$/.test(args.to) && !isFolder ? join(args.to, basename(from)) : args.to);
  // Where case does not count, a new spelling resolves to the old.
  const to = real === from ? join(dirname(real), basename(args.to.trim())) : real;
  if (to === from || (draft.kindAt(to) && !isRespelling(from, to)))
    throw new UserError(`${args.to} exists already. Name the new path in full.`);
  if (isWithin(from, to)) throw new UserError('A file or folder cannot move into itself.');
  checkFolderOf(draft, to);
  return { from, to, isFolder };
}

export async function moveFile(draft: Draft, args: { from: string; to: string }): Promise<void> {
  const { code } = draft;
  const ends = await endsOf(draft, args);
  const { from, to } = ends;
  const moved = contentsOf(draft, from).files;
  const after = (path: string): string => (isWithin(from, path) ? rebased(path, from, to) : path);
  // A hidden file makes the move refuse, and is not read on the way there.
  const readable = moved.filter((path) => !code.hides(path));

  const old = new ModuleGraph(code, draft);
  const importers = await importersOf(draft, old, readable, after);
  for (const one of importers.filter(({ file }) => after(file.path) !== file.path)) {
    const left = await languageOf(one.file.path)?.modules?.leftByMove?.(one);
    if (left?.isHarmless) code.notes.add(left.message);
    else if (left)
      code.gaps.add({
        code: 'left-undone',
        places: [code.display(after(one.file.path))],
        message: (places) => `Left to do for ${places}. ${left.message}`,
      });
  }
  const brokenPaths = await trackRelativePaths(draft, moved, from, to);
  const sample = readable.find((path) => languageOf(path)?.modules?.asksServer);
  const fromServer = sample ? await serverChanges(draft, from, to, sample, importers) : new Map<string, Splice[]>();
  const named = readable.find((path) => old.resolverFor(path)?.dottedName);
  const oldName = named && (await old.resolverFor(named)?.dottedName?.(from));

  draft.replacedNames.push([withoutExtension(from), withoutExtension(to)]);
  await move(draft, from, to);
  const isImporter = new Set(importers.map(({ file }) => file.path));
  for (const [path, splices] of fromServer)
    if (!isImporter.has(path)) keepInStep(draft, await current(draft, { path: after(path) }), splices);
  for (const path of moved) {
    await listInProject(draft, after(path), true);
    await listInProject(draft, path, false);
  }
  // The names in a project's files may lead to the new place once those files are mended.
  const early = await pathsToOldPlace(code, new ModuleGraph(code, draft), ends);
  followInBuildFiles(draft, early, from, to);
  const graph = new ModuleGraph(code, draft);
  const left: Site[] = [];
  for (const one of importers) left.push(...(await follow(draft, graph, one, fromServer.get(one.file.path) ?? [])));

  const isRenamed = named && oldName && oldName !== (await graph.resolverFor(named)?.dottedName?.(to));
  const dotted = isRenamed ? await mentionsOfModule(code, { language: languageOf(named) }, oldName) : [];
  const what = (places: string): string => `these may still mean the old path: ${places}.`;
  leftUndone(code, left, what);
  await reportMentions(
    code,
    [...(await pathsToOldPlace(code, graph, ends)), ...(await joinedPathsTo(code, from)), ...dotted],
    what,
  );
  leftUndone(code, await brokenPaths(), (places) => `these relative paths no longer lead where they did: ${places}.`);
}
