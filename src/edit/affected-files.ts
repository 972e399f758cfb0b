/** Which files an edit may have broken or mended, judged by the names in them. */
import { basename, dirname } from 'node:path';
import { escapeRegExp } from '../base/glob.ts';
import { sourceFiles } from '../code/candidates.ts';
import { changedSymbols } from '../code/history.ts';
import { kinOf } from '../code/mentions.ts';
import type { SourceFile } from '../code/source-file.ts';
import { type Declaration, isFunction, qualifiedName } from '../code/syntax/model.ts';
import { contentPattern } from '../search/text/pattern.ts';
import type { Draft, Drafted } from './draft.ts';

/** With more, it is a rename or a replacement, whose users are among the changed files. */
const MAX_COMPARED_FILES = 12;
const MAX_NAMES = 60;

/** Patterns for the text of a file that may depend on a change. */
interface Exposure {
  /** It names what has changed. */
  direct: string[];
  /** It names the type or the module that holds that. */
  indirect: string[];
}

const word = (name: string): string => `(?<![\\p{L}\\p{N}_])${escapeRegExp(name)}(?![\\p{L}\\p{N}_])`;

/** Whether its callers can only see its signature. */
function statesItsType({ signature }: Declaration, { language }: SourceFile): boolean {
  if (language?.family === 'typescript') return /\)\s*:/.test(signature);
  return language?.id === 'python' ? signature.includes('->') : !/\b(auto|constexpr|template)\b/.test(signature);
}

/** Whether code can depend on this member without naming it: by making, implementing or operating on its type. */
function shapesItsType({ kind, name, body, signature }: Declaration, { language }: SourceFile): boolean {
  const isPlainMethod = kind === 'method' && body !== undefined && /^(?!__)[\p{L}\p{N}_$#]+$/u.test(name);
  // In TypeScript and Go, a type fits wherever it has the members that are asked for.
  return !isPlainMethod || (/^(typescript|go)$/.test(language?.family ?? '') && !/\bstatic\b/.test(signature));
}

/** How other files name this one. */
function moduleName({ path, language }: SourceFile): string {
  const stem = basename(path).replace(/\.\w+$/, '');
  if (language?.family === 'c') return word(basename(path));
  if (language?.family === 'typescript' && stem !== 'index') return `["'/]${escapeRegExp(stem)}(?:\\.\\w+)*["']`;
  const name = word(/^(index|__init__)$/.test(stem) ? basename(dirname(path)) : stem);
  // In an import, in a list of imported names, or before a member.
  return language?.id === 'python' ? `^\\s*(?:(?:from|import)\\s.*|[\\w\\s,]*,\\s*)?${name}|\\.${name}\\.` : name;
}

async function exposureOf({ before, after }: Drafted): Promise<Exposure> {
  const file = (after ?? before) as SourceFile;
  // Only a file that includes it can see into a source file of C.
  if (!file.language || /\.(c|cc|cpp|cxx)$/i.test(file.path)) return { direct: [moduleName(file)], indirect: [] };
  const old = new Map((before ? (await before.syntax()).declarations : []).map((one) => [qualifiedName(one), one]));
  const changes = await changedSymbols(before, after);
  const visible = changes.flatMap(({ name, change, declaration }) => {
    const { head, body } = old.get(name) ?? {};
    const isSameHead =
      body &&
      declaration.body &&
      before?.text.slice(head, body[0]) === after?.text.slice(declaration.head, declaration.body[0]);
    const isInside = change === 'modified' && isFunction(declaration) && isSameHead && statesItsType(declaration, file);
    return isInside ? [] : declaration;
  });
  const holders = visible.filter((one) => shapesItsType(one, file)).flatMap(({ containers }) => containers.slice(-1));
  // With no symbol changed, it is the file's imports or exports that have.
  const modules = changes.length === 0 || !before || !after ? [moduleName(file)] : [];
  return { direct: visible.map(({ name }) => word(name)), indirect: [...modules, ...holders.map(word)] };
}

/** The changed files that can be checked, then those that name what has changed, then those that name its holder. */
export async function affectedFiles({ onDisk: code, changed }: Draft): Promise<string[]> {
  const sources = changed.filter(([path]) => kinOf(code, path).own.length > 0);
  const compared =
    sources.length <= MAX_COMPARED_FILES
      ? sources
      : sources.filter(([, { before, after }]) => !before || !after).slice(0, MAX_COMPARED_FILES);
  if (sources.length > MAX_COMPARED_FILES)
    code.notes.add('Errors were looked for in the changed files, and not in their users.');
  const users = { direct: [] as string[][], indirect: [] as string[][] };
  for (const [path, drafted] of compared.filter(([one]) => code.servers.definitionFor(one))) {
    const exposure = await exposureOf(drafted).catch(() => undefined);
    for (const kind of ['direct', 'indirect'] as const) {
      const source = [...new Set(exposure?.[kind])].slice(0, MAX_NAMES).join('|');
      if (source === '') continue;
      const pattern = contentPattern(source, { regex: true, case: 'sensitive' });
      users[kind].push(await sourceFiles(await code.search(), kinOf(code, path).own, pattern));
    }
  }
  return [...new Set([...sources.map(([path]) => path), ...users.direct.flat(), ...users.indirect.flat()])];
}
