/** What a move breaks that is no import, and so can only be listed. */
import { existsSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { isBinary } from '../../base/binary.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { extensionOf, isWithin, rebased, withoutExtension, withSlashes } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import type { CodeCall } from '../../code/call.ts';
import { inOrder, isInProse, mentionsOf, placesOf } from '../../code/mentions.ts';
import type { ModuleGraph } from '../../code/module-graph.ts';
import type { Site } from '../../code/servers/loaded-server.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { holds, type Import } from '../../languages/common/imports.ts';
import { extensionsOf } from '../../languages/registry.ts';
import type { Draft } from '../draft.ts';

/** A path as it is written in a file. `at` is where it begins. */
export interface WrittenPath extends Site {
  written: string;
}

/** A path that begins with `./` or `../`; or, after a quote or a bracket, one that has an extension. */
const RELATIVE_PATH =
  /(?<![\p{L}\p{N}_./-])\.\.?\/[\p{L}\p{N}_.@+/-]*(?<!\w\.)|(?<=["'`(])[\p{L}\p{N}_.@][\p{L}\p{N}_.@+/-]{0,200}\.\w+(?=["'`)#?])/gu;
const SEGMENTS = /(?:\s*[,/+]\s*["'`][^"'`$\n]*["'`])+/;
const PATH_START = /[\p{L}\p{N}_.@+~/\\-]*$/u;
const PATH_END = /^[\p{L}\p{N}_.@+/\\-]*(?<!\.)/u;
const DOCUMENTS = ['md', 'markdown', 'rst', 'txt', 'adoc', 'po', 'pot'];

/** Makes the reply incomplete. `what` goes on from "Left to do:". */
export function leftUndone(code: CodeCall, sites: Site[], what: (places: string) => string): void {
  code.gaps.add({
    code: 'left-undone',
    places: inOrder(sites).map(({ file, at }) =>
      code.hides(file.path) ? 'a hidden file' : { path: code.display(file.path), line: file.lineOf(at) },
    ),
    message: (places) => `Left to do: ${what(places)}`,
  });
}

/** Whether only people read it: it is in a document, a comment or a declaration's documentation. */
async function isForReaders({ file, at }: Site): Promise<boolean> {
  const syntax = file.language && (await file.syntax().catch(() => undefined));
  if (!syntax)
    return DOCUMENTS.includes(extensionOf(file.path)) && !/^(CMakeLists|requirements)/.test(basename(file.path));
  const start = syntax.prose.findLast((offset, place) => place % 2 === 0 && offset <= at) ?? 0;
  const isString =
    /["'`<]/.test(file.text[start - 1] ?? '') ||
    !/^(\/[/*]|#(?!\s*(include|import)))/.test(file.text.slice(start, start + 12));
  if (file.language?.modules?.directive?.test(file.lineText(file.lineOf(at)))) return false;
  const isDoc = at < syntax.importsStart || syntax.declarations.some(({ doc }) => doc && holds(doc, at));
  return (await isInProse({ file, at })) && (isDoc || !isString);
}

/** As for a rename, an old name in a comment or a document breaks nothing, and is only noted. */
export async function reportMentions(code: CodeCall, sites: Site[], what: (places: string) => string): Promise<void> {
  const [read, run]: Site[][] = [[], []];
  for (const site of inOrder(sites)) ((await isForReaders(site)) ? read : run).push(site);
  leftUndone(code, run, what);
  const places = placesOf(
    code,
    read.filter(({ file }) => !code.hides(file.path)),
  );
  if (places.length > 0) code.notes.add(`Comments or documents still name the old place: ${listSome(places, 20)}.`);
}

async function importAround({ file, at }: Site): Promise<Import | undefined> {
  const syntax = file.language && (await file.syntax().catch(() => undefined));
  return syntax?.imports.find(({ moduleSpan }) => holds(moduleSpan, at));
}

function relativePathsIn(file: SourceFile | undefined): WrittenPath[] {
  if (!file || isBinary(file.bytes)) return [];
  const whole = [...file.text.matchAll(RELATIVE_PATH)].map(({ 0: written, index }) => ({ file, at: index, written }));
  return [...whole, ...joinedPathsIn(file)];
}

/** Those that code puts together from its own folder, as in `join(__dirname, 'data', 'a.txt')`. */
function joinedPathsIn(file: SourceFile): WrittenPath[] {
  const start = file.language?.modules?.ownFolder;
  if (!start) return [];
  return [...file.text.matchAll(new RegExp(`(?:${start.source})(${SEGMENTS.source})`, 'g'))].map(
    ({ 1: segments, index }) => {
      const names = [...segments.matchAll(/["'`]([^"'`]*)["'`]/g)].map(([, name]) => name);
      return { file, at: index, written: join('.', ...names) };
    },
  );
}

/** The joined paths that lead to the old place, or into it. */
export async function joinedPathsTo(code: CodeCall, from: string): Promise<Site[]> {
  const files = new Set(
    (await mentionsOf(code, basename(withoutExtension(from)), extensionsOf())).map(({ file }) => file),
  );
  return [...files]
    .flatMap(joinedPathsIn)
    .filter(({ file, written }) => isWithin(from, resolve(dirname(file.path), written)));
}

/**
 * Before `from` moves, finds the relative paths in its `files` that the move will lead astray.
 * The function that it returns tells, after the move, where those still stand.
 */
export async function trackRelativePaths(
  draft: Draft,
  files: string[],
  from: string,
  to: string,
): Promise<() => Promise<Site[]>> {
  const { code } = draft;
  const afterMove = (path: string): string => (isWithin(from, path) ? rebased(path, from, to) : path);
  const isThere = async (path: string): Promise<boolean> =>
    (draft.files.has(path) || existsSync(draft.diskPathOf(path) ?? '')) &&
    Boolean(await code.readable(path).catch(() => false));
  const broken = new Map<string, Set<string>>();
  for (const path of files) {
    const home = afterMove(path);
    for (const written of new Set(relativePathsIn(await code.sources.read(path)).map((one) => one.written))) {
      const target = resolve(dirname(path), written);
      if (resolve(dirname(home), written) !== afterMove(target) && (await isThere(target)))
        broken.set(home, (broken.get(home) ?? new Set<string>()).add(written));
    }
  }
  return async () => {
    const left: Site[] = [];
    for (const [home, paths] of broken)
      for (const site of relativePathsIn(await code.sources.read(home)))
        if (
          paths.has(site.written) &&
          !(await importAround(site)) &&
          !(site.file.language && (await isForReaders(site)))
        )
          left.push(site);
    return left;
  };
}

/**
 * After a move, the paths in any text that can only mean the old place: from their own file, or by their last names.
 * Imports that lead somewhere are not among them.
 */
export async function pathsToOldPlace(
  code: CodeCall,
  graph: ModuleGraph,
  { from, to, isFolder }: { from: string; to: string; isFolder: boolean },
): Promise<WrittenPath[]> {
  const bare = isFolder ? from : withoutExtension(from);
  const stem = basename(bare);
  const hasNamesake = !isFolder && (await graph.host.filesNamed(basename(from))).length > 0;
  const found: WrittenPath[] = [];
  for (const { file, at } of await mentionsOf(code, stem, [], true)) {
    const before = (PATH_START.exec(file.text.slice(Math.max(0, at - 300), at)) as RegExpExecArray)[0];
    const after = PATH_END.exec(file.text.slice(at + stem.length, at + 300))?.[0] ?? '';
    const ending = /^[^\\/]*/.exec(after)?.[0] ?? '';
    const head = (before + stem).replaceAll(/\\+/g, '/');
    const isNamed = isFolder
      ? ending === ''
      : ending === after &&
        (ending === '' || ending === extname(from) || (head.includes('/') && /^\.\w+$/.test(ending)));
    const isPath = head.includes('/') || (isFolder ? after !== '' : ending !== '');
    if (!isNamed || !isPath || !/(^|\/)$/.test(head.slice(0, -stem.length))) continue;
    const beside = resolve(dirname(file.path), head);
    const tail = `/${head.replace(/^([.@~]*\/)+/, '')}`;
    const isByEnd =
      withSlashes(bare).endsWith(tail) &&
      (tail !== `/${stem}` || /^[@~]\//.test(head) || (ending !== '' && !hasNamesake) || (isFolder && head === stem));
    const leadsElsewhere =
      graph.host.kindAt(beside + ending) || (ending && ending !== extname(from) && graph.host.kindAt(bare + ending));
    // As in `text/html`, beside a folder `text` that has nothing of that name.
    const [, inner] = (isFolder && head === stem && /^\/([\w-]+)$/.exec(after)) || [];
    const namesNothingIn =
      inner &&
      !graph.host.kindAt(join(to, inner)) &&
      !graph.host.filesIn(to).some((path) => basename(path).startsWith(inner));
    if (leadsElsewhere || namesNothingIn || !(beside === bare || isByEnd)) continue;
    const statement = await importAround({ file, at });
    // In code that does not parse, a string may not be known for one.
    const isQuoted = /["'`]/.test(file.text[at - before.length - 1] ?? '');
    const isCode = file.language && !statement && !isQuoted && !(await isInProse({ file, at }));
    const isLibrary =
      statement && /^@?\w/.test(statement.module) && graph.resolverFor(file.path) && isFolder && head === stem;
    if (!isCode && !isLibrary && !(statement && (await graph.resolve(file.path, statement))))
      found.push({ file, at: at - before.length, written: before + stem + after });
  }
  return found;
}

/** Where a word stands, other than in code or an import, with text before and after it that `isMeant` accepts. */
async function mentionsBetween(
  code: CodeCall,
  { language }: Pick<SourceFile, 'language'>,
  word: string,
  isMeant: (before: string, after: string) => boolean,
): Promise<Site[]> {
  const found: Site[] = [];
  for (const site of await mentionsOf(code, word, [], true)) {
    const { file, at } = site;
    if (!isMeant(file.text.slice(Math.max(0, at - 300), at), file.text.slice(at + word.length, at + word.length + 8)))
      continue;
    if (
      file.language?.family !== language?.family
        ? !file.language || (await isInProse(site))
        : (await isInProse(site)) && !(await importAround(site))
    )
      found.push(site);
  }
  return found;
}

/** Where a module's dotted name stands, as in a setting or an entry point. */
export function mentionsOfModule(code: CodeCall, file: Pick<SourceFile, 'language'>, module: string): Promise<Site[]> {
  const name = module.slice(module.lastIndexOf('.') + 1);
  const holder = new RegExp(`(?<![\\w.])${escapeRegExp(module.slice(0, -name.length))}$|["']\\.+$`);
  // A name of one word needs more to be taken for a module: a member, quotes, or a directive.
  return mentionsBetween(code, file, name, (before, after) =>
    name === module
      ? !/[\w./-]$/.test(before) &&
        (/^[.:]\w/.test(after) || (/["']$/.test(before) && /^["']/.test(after)) || /(::|-m) $/.test(before))
      : holder.test(before),
  );
}

/** Where strings, comments and other files name a symbol by way of its module. */
export function mentionsThroughModule(
  code: CodeCall,
  file: SourceFile,
  module: string,
  names: string[],
): Promise<Site[]> {
  const holders = names.slice(0, -1).map((name) => `${name}.`);
  const holder = new RegExp(`(?<!\\w)${escapeRegExp(module)}[.:]${escapeRegExp(holders.join(''))}$`);
  return mentionsBetween(code, file, names[names.length - 1], (before) => holder.test(before));
}
