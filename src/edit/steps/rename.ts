import { dirname } from 'node:path';
import type { WorkspaceEdit } from 'vscode-languageserver-protocol';
import { UserError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { listSome, plural } from '../../base/text.ts';
import { offsetsOfWord } from '../../code/candidates.ts';
import { kinOf, listLines, mentionsOf, placeOf, placesOf } from '../../code/mentions.ts';
import { type References, referencesOn, reportDoubts, type Target } from '../../code/references.ts';
import { exactMatches } from '../../code/resolve.ts';
import { ServerFailure } from '../../code/servers/failure.ts';
import type { LoadedServer, Site } from '../../code/servers/loaded-server.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { type CodeSymbol, describePart, type Part, partsOf } from '../../code/symbols.ts';
import { isProse, qualifiedName, type Span } from '../../code/syntax/model.ts';
import { asWord } from '../../search/text/pattern.ts';
import { type Draft, type Splice, spliced } from '../draft.ts';
import { type SpliceTest, splicesOf } from '../server-edits.ts';
import { type Aim, checkedSymbol, checkFile, subjectAsSeen } from '../targets.ts';

const C_WORDS = 'break case const continue default do else enum for if return switch void while';
const RESERVED: Record<string, string> = {
  typescript: `${C_WORDS} await catch class debugger delete export extends false finally function import in instanceof let new null static super this throw true try typeof var with yield`,
  csharp: `${C_WORDS} abstract as base bool byte catch char checked class decimal delegate double event explicit extern false finally fixed float foreach goto implicit in int interface internal is lock long namespace new null object operator out override params private protected public readonly ref sbyte sealed short sizeof stackalloc static string struct this throw true try typeof uint ulong unchecked unsafe ushort using virtual volatile`,
  python:
    'False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield',
  go: 'break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var',
  c: `${C_WORDS} auto char double extern float goto inline int long register short signed sizeof static struct typedef union unsigned volatile`,
};

type Edits = Map<string, { file: SourceFile; splices: Splice[] }>;

function checkName({ name, sites: [{ file }] }: Target, kind: string | undefined, newName: string): void {
  const family = file.language?.family ?? '';
  const isName = new RegExp(
    `^[\\p{L}_${family === 'typescript' ? '$#][\\p{L}\\p{N}_$' : '][\\p{L}\\p{N}_'}]*$`,
    'u',
  ).test(newName);
  const mayBeKeyword = family === 'typescript' && /^(method|property|field)$/.test(kind ?? '');
  if (!isName || (!mayBeKeyword && RESERVED[family]?.split(' ').includes(newName))) {
    throw new UserError(`"${newName}" is ${isName ? 'a keyword' : 'not a name'}. Pass the bare new name.`);
  }
  if (newName === name) throw new UserError(`It is called ${newName} already.`);
}

async function checkClashes(draft: Draft, { main: { declaration, file } }: CodeSymbol, newName: string): Promise<void> {
  const family = file.language?.family ?? '';
  const renamed = { ...declaration, name: newName };
  const { named } = await exactMatches(
    { ...draft.code, expect: undefined },
    { names: [...declaration.containers, newName] },
  );
  const sharesScope = ({ file: other }: Part): boolean =>
    family === 'go'
      ? dirname(other.path) === dirname(file.path)
      : /^(csharp|java)$/.test(family)
        ? other.language === file.language
        : other.path === file.path;
  const clashes = ({ declaration: other }: Part): boolean =>
    `${other.containers}` === `${declaration.containers}` &&
    (!other.parameters || !declaration.parameters || qualifiedName(other) === qualifiedName(renamed));
  const twin = named.find((part) => sharesScope(part) && clashes(part));
  if (twin) throw new UserError(`The name is taken by ${describePart(draft.code, twin)}. Nothing was changed.`);
}

function addSplices(edits: Edits, file: SourceFile, splices: Splice[]): void {
  edits.set(file.path, { file, splices: [...(edits.get(file.path)?.splices ?? []), ...splices] });
}

/** Some servers replace the name, and others send the difference between two texts. `checkOnlyRenamed` judges the whole. */
function touches(name: string): SpliceTest {
  const bare = name.replace(/(?<=.)Attribute$/, '');
  return ({ text }, { start, end }) =>
    end - start === name.length && text.startsWith(name, start - 1) && !text.startsWith(name, start)
      ? false
      : text.slice(Math.max(0, start - name.length), end + name.length).includes(bare);
}

/** Asks from the declaration, and again from each reference that no answer has reached: past a re-export, or in another project. */
async function collectEdits(
  draft: Draft,
  server: LoadedServer,
  { name, sites: [first] }: Target,
  references: Site[],
  newName: string,
): Promise<Edits> {
  const edits: Edits = new Map();
  const overlaps = (path: string, start: number, end: number): boolean =>
    Boolean(edits.get(path)?.splices.some((one) => one.start < end && start < Math.max(one.end, one.start + 1)));
  for (const site of [first, ...references]) {
    if (!site.file.text.startsWith(name, site.at) || overlaps(site.file.path, site.at, site.at + name.length + 1))
      continue;
    const answer = await server.request<WorkspaceEdit>(
      'textDocument/rename',
      site.file,
      { position: server.positionOf(site), newName },
      draft.code.signal,
    );
    for (const [file, splices] of await splicesOf(draft, server, answer, touches(name))) {
      if (server.definition.knowsOnlyOpenFiles && file.path !== site.file.path) continue;
      const fresh = splices
        .map(({ start, end, text }) => {
          // The server would keep the old name alive with an alias; here every user is renamed.
          const isAlias = text === `${newName} as ${name}` || text === `${name} as ${newName}`;
          return { start, end, text: isAlias ? newName : text };
        })
        .filter(({ start, end }) => !overlaps(file.path, start, end));
      addSplices(edits, file, fresh);
    }
    if (site === first || overlaps(site.file.path, site.at, site.at + name.length + 1)) continue;
    if (!server.definition.renamesInPart)
      throw new UserError(
        `The server did not rename the reference at ${placeOf(draft.code, site)}. Nothing was changed.`,
      );
    addSplices(edits, site.file, [{ start: site.at, end: site.at + name.length, text: newName }]);
  }
  if (!edits.has(first.file.path)) throw new UserError(`The server cannot rename ${name}.`);
  return edits;
}

/** `{ a: b }` becomes `{ a }` when `b` is renamed to `a`, as the opposite rename has spelt it out. */
function withShorthand({ text, language }: SourceFile, splice: Splice, name: string, newName: string): Splice {
  if (language?.family !== 'typescript' || splice.text !== newName || text.slice(splice.start, splice.end) !== name)
    return splice;
  const [before, after] = [
    text.slice(Math.max(0, splice.start - 200), splice.start),
    text.slice(splice.end, splice.end + 200),
  ];
  const word = escapeRegExp(newName);
  const key = /^\s*[,}]/.test(after) ? new RegExp(`(?<=[{,]\\s*)${word}: $`).exec(before)?.[0] : undefined;
  const value = /[{,]\s*$/.test(before) ? new RegExp(`^: ${word}(?=\\s*[,}])`).exec(after)?.[0] : undefined;
  // Only between braces: in a list of parameters, the same words are a name and its type.
  const opener = /([{(])[^{}()]*$/.exec(before.replace(/\([^()]*\)|\{[^{}]*\}/g, ''))?.[1];
  return opener === '('
    ? splice
    : { ...splice, start: splice.start - (key?.length ?? 0), end: splice.end + (value?.length ?? 0) };
}

/** Whatever the ranges were, the only difference may be the new name in place of the old. */
function checkOnlyRenamed(before: SourceFile, after: string, name: string, newName: string): void {
  const [old, fresh] = name.endsWith('Attribute')
    ? [name, newName].map((one) => one.replace(/Attribute$/, ''))
    : [name, newName];
  const either = asWord(`(?:${escapeRegExp(old)}|${escapeRegExp(fresh)})(?:Attribute)?`);
  const plain = (text: string): string => text.replace(new RegExp(either, 'gu'), '\0').replaceAll('\0: \0', '\0');
  if (plain(before.text) !== plain(after)) {
    throw new UserError(
      `In ${before.path}, the server would change more than the name, or its ranges do not fit. Nothing was changed.`,
    );
  }
}

/** Where the new name is in use already, the symbol must have the same references afterwards. */
async function checkCaptures(
  draft: Draft,
  edits: Edits,
  { sites: [first], scope }: Target,
  references: References,
  newName: string,
): Promise<void> {
  const taken: Site[] = [];
  for (const { file } of edits.values()) {
    for (const at of offsetsOfWord(file, newName))
      if (!file.language || !isProse(await file.syntax(), at)) taken.push({ file, at });
  }
  if (taken.length === 0) return;
  const { code } = draft;
  const shift = (edits.get(first.file.path)?.splices ?? [])
    .filter(({ end }) => end <= first.at)
    .reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
  const renamed = { file: (await code.sources.read(first.file.path)) as SourceFile, at: first.at + shift };
  const grown: Span | undefined = scope && [scope[0], scope[1] + renamed.file.text.length - first.file.text.length];
  const after = await code.servers.ask(code, first.file.path, (server) =>
    referencesOn(code, server, { name: newName, sites: [renamed], scope: grown }),
  );
  const isTop = async ({ file, at }: Site): Promise<boolean> =>
    file.language?.family === 'typescript' &&
    (await file.syntax()).declarations.some((one) => one.at === at && one.parent < 0 && !one.isLocal);
  const isImported = references.sites.some(
    ({ file, at }) => file.path !== first.file.path && /^import\b/.test(file.lineText(file.lineOf(at))),
  );
  if (
    after.sites.length !== references.sites.length ||
    (isImported && (await Promise.all(taken.map(isTop))).includes(true))
  ) {
    throw new UserError(
      `"${newName}" would clash with, hide or be hidden by another of that name: ${listSome(placesOf(code, taken))}. Nothing was changed.`,
    );
  }
}

export const UNRESOLVED = ['refuse', 'rename', 'leave'] as const;

function isLeftBy(edits: Edits, name: string): (site: Site) => boolean {
  return ({ file, at }) =>
    !edits.get(file.path)?.splices.some(({ start, end }) => start <= at + name.length && at <= end);
}

export async function renameSymbol(
  draft: Draft,
  args: Aim & { new_name: string; unresolved: (typeof UNRESOLVED)[number] },
): Promise<void> {
  const { code } = draft;
  const { symbol, target } = await subjectAsSeen(draft, args);
  const {
    name,
    sites: [{ file: home }],
  } = target;
  const { path } = home;
  const newName = args.new_name.trim();
  if (symbol) await checkedSymbol(draft, symbol, args.version);
  else if (args.version) await checkFile(draft, home, args.version);
  checkName(target, symbol?.main.declaration.kind, newName);
  if (symbol) await checkClashes(draft, symbol, newName);
  const { references, edits } = await code.servers
    .ask(code, path, async (server) => {
      const found = await referencesOn(code, server, target);
      const isPartial = [...code.gaps].some(
        (gap) => (found.unresolved.length > 0 && args.unresolved === 'refuse') || gap.includes('as they were before'),
      );
      if (isPartial)
        throw new UserError(`Nothing was renamed, since some references may be unknown. ${[...code.gaps].join(' ')}`);
      return { references: found, edits: await collectEdits(draft, server, target, found.sites, newName) };
    })
    .catch((error) => {
      throw error instanceof ServerFailure
        ? new UserError(`A rename needs a language server. ${error.message} replace_text changes text alone.`)
        : error;
    });

  const isLeft = isLeftBy(edits, name);
  const unresolved = references.unresolved.filter(isLeft);
  if (unresolved.length > 0 && args.unresolved === 'refuse')
    throw new UserError(
      `Nothing was renamed, since the server could not resolve "${name}" in these places, which may be uses:\n${listLines(code, unresolved, 20)}\nPass unresolved: "rename" to change them too, or "leave".`,
    );
  if (unresolved.length > 0 && args.unresolved === 'rename') {
    for (const { file, at } of unresolved)
      addSplices(edits, file, [{ start: at, end: at + name.length, text: newName }]);
    code.notes.add(`Renamed by the name alone: ${listSome(placesOf(code, unresolved), 20)}.`);
  }

  const declarations: string[] = [];
  for (const { file, splices } of edits.values()) {
    const own = splices.map((splice) => withShorthand(file, splice, name, newName));
    checkOnlyRenamed(file, spliced(file.text, own), name, newName);
    draft.splice(file, own);
    if (!symbol?.main.declaration.parameters || !symbol.parts.some((part) => part.file === file)) continue;
    const isRenamed = ({ declaration }: Part): boolean =>
      declaration.name === name &&
      splices.some(({ start, end }) => start <= declaration.at + name.length && declaration.at <= end);
    declarations.push(
      ...partsOf(file, await file.syntax())
        .filter(isRenamed)
        .map(({ declaration }) => qualifiedName(declaration)),
    );
  }
  if (declarations.length <= 1) await checkCaptures(draft, edits, target, references, newName);
  draft.newSpellings.push([name, newName]);
  const count = [...edits.values()].reduce((sum, { splices }) => sum + splices.length, 0);
  code.notes.add(
    `Renamed ${name} in ${plural(count, 'place')}${declarations.length > 1 ? `, with all these overloads: ${listSome(declarations, 20)}` : ''}.`,
  );

  reportDoubts(code, target, { ...references, unresolved: unresolved.filter(isLeft) });
  const others = target.scope ? [] : await mentionsOf(code, name, Object.values(kinOf(code, path)).flat(), true);
  const left = placesOf(code, [...references.prose, ...others].filter(isLeft));
  if (left.length > 0) code.notes.add(`Left alone in comments, strings and other files: ${listSome(left, 12)}.`);
}
