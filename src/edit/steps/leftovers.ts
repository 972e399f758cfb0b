/** What a move breaks that is no import, and so can only be listed. */
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isBinary } from '../../base/binary.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { isWithin, rebased } from '../../base/paths.ts';
import type { CodeCall } from '../../code/call.ts';
import { isInProse, mentionsOf } from '../../code/mentions.ts';
import type { Site } from '../../code/servers/loaded-server.ts';
import type { SourceFile } from '../../code/source-file.ts';
import type { Draft } from '../draft.ts';
import { pythonModule } from './modules.ts';

/** A path that begins with `./` or `../`; or, after a quote or a bracket, one that has an extension. */
const RELATIVE_PATH =
  /(?<![\p{L}\p{N}_./-])\.\.?\/[\p{L}\p{N}_.@+/-]*(?<!\w\.)|(?<=["'`(])[\p{L}\p{N}_.@][\p{L}\p{N}_.@+/-]{0,200}\.\w+(?=["'`)#?])/gu;

function relativePathsIn(file: SourceFile | undefined): (Site & { written: string })[] {
  if (!file || isBinary(file.bytes)) return [];
  return [...file.text.matchAll(RELATIVE_PATH)].map(({ 0: written, index }) => ({ file, at: index, written }));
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
    const left: Site[][] = [];
    for (const [home, paths] of broken)
      left.push(relativePathsIn(await code.sources.read(home)).filter(({ written }) => paths.has(written)));
    return left.flat();
  };
}

/** Where a word stands with text before and after it that `isMeant` accepts. */
async function mentionsBetween(
  code: CodeCall,
  word: string,
  isMeant: (before: string, after: string) => boolean,
): Promise<Site[]> {
  return (await mentionsOf(code, word, [], true)).filter(({ file: { text }, at }) =>
    isMeant(text.slice(Math.max(0, at - 300), at), text.slice(at + word.length, at + word.length + 2)),
  );
}

/** Where the dotted name of a Python file stands, as in `patch("pk.net.get")` or an entry point, if the move changes it. */
export async function mentionsOfModule(code: CodeCall, from: string, to: string): Promise<Site[]> {
  const module = pythonModule(from);
  if (module === pythonModule(to)) return [];
  const name = module.slice(module.lastIndexOf('.') + 1);
  const holder = new RegExp(`(?<!\\w)${escapeRegExp(module.slice(0, -name.length))}$|["']\\.+$`);
  // A name of one word needs more to be taken for a module: a member, quotes, or a directive.
  return mentionsBetween(code, name, (before, after) =>
    name === module ? /^([.:]\w|["'])/.test(after) || /(::|-m) $/.test(before) : holder.test(before),
  );
}

/** Where strings, comments and other files name a Python symbol by way of its module. */
export async function mentionsThroughModule(code: CodeCall, path: string, names: string[]): Promise<Site[]> {
  const holders = names.slice(0, -1).map((name) => `${name}.`);
  const holder = new RegExp(`(?<!\\w)${escapeRegExp(pythonModule(path))}[.:]${escapeRegExp(holders.join(''))}$`);
  const left: Site[] = [];
  for (const site of await mentionsBetween(code, names[names.length - 1], (before) => holder.test(before)))
    if (site.file.language?.id !== 'python' || (await isInProse(site))) left.push(site);
  return left;
}
