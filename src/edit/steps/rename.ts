import { dirname } from 'node:path';
import type { TextDocumentEdit, WorkspaceEdit } from 'vscode-languageserver-protocol';
import { UserError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { listSome, plural } from '../../base/text.ts';
import type { CodeCall } from '../../code/call.ts';
import { offsetsOfWord } from '../../code/candidates.ts';
import { membersIn } from '../../code/lineage.ts';
import { isInNameList, kinOf, listLines, mentionsOf, placeOf, placesOf } from '../../code/mentions.ts';
import {
  type References,
  referencesOn,
  reportDoubts,
  reportLateDoubts,
  type SearchedName,
} from '../../code/references.ts';
import { exactMatches } from '../../code/resolve.ts';
import { type LoadedServer, pathOf, type Site } from '../../code/servers/loaded-server.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { type CodeSymbol, describePart, type Part, partsOf } from '../../code/symbols.ts';
import { ServerAbsent, ServerFailure } from '../../languages/common/failure.ts';
import { isProse, isType, qualifiedName, type Span } from '../../languages/common/model.ts';
import type { Language } from '../../languages/language.ts';
import { asWord } from '../../search/text/pattern.ts';
import { type Draft, type Splice, spliced } from '../draft.ts';
import { type SpliceTest, splicesOf } from '../server-edits.ts';
import { checkedSymbol, checkFile, type SymbolSelector, subjectAsSeen } from '../targets.ts';
import { checkRenamable, reportHiddenUses, unreachableUses } from './hidden-uses.ts';

type Edits = Map<string, { file: SourceFile; splices: Splice[] }>;

function checkName({ name, sites: [{ file }] }: SearchedName, kind: string | undefined, newName: string): void {
  const { nameSigns: { anywhere = '', first = '' } = {}, keywords, membersMayBeKeywords } = file.language?.edits ?? {};
  const isName = new RegExp(`^[\\p{L}_${anywhere}${first}][\\p{L}\\p{N}_${anywhere}]*$`, 'u').test(newName);
  const mayBeKeyword = membersMayBeKeywords && /^(method|property|field)$/.test(kind ?? '');
  if (!isName || (!mayBeKeyword && keywords?.split(' ').includes(newName))) {
    throw new UserError(`"${newName}" is ${isName ? 'a keyword' : 'not a name'}. Pass the bare new name.`);
  }
  if (newName === name) throw new UserError(`It is called ${newName} already.`);
}

async function checkClashes(draft: Draft, { main: { declaration, file } }: CodeSymbol, newName: string): Promise<void> {
  const scope = file.language?.symbols.scope;
  const renamed = { ...declaration, name: newName };
  const { named } = await exactMatches(
    { ...draft.code, expect: undefined },
    { names: [...declaration.containers, newName] },
  );
  const sharesScope = ({ file: other }: Part): boolean =>
    scope === 'folder'
      ? dirname(other.path) === dirname(file.path)
      : scope === 'project'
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

function plainSplice({ at }: Site, name: string, newName: string): Splice {
  return { start: at, end: at + name.length, text: newName };
}

function withoutSuffix(name: string, language: Language | undefined): string {
  const suffix = language?.edits.optionalSuffix;
  return suffix && name !== suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
}

/** Some servers replace the name, and others send the difference between two texts. `checkOnlyRenamed` judges the whole. */
function touches(name: string): SpliceTest {
  return ({ text, language }, { start, end }) =>
    end - start === name.length && text.startsWith(name, start - 1) && !text.startsWith(name, start)
      ? false
      : text.slice(Math.max(0, start - name.length), end + name.length).includes(withoutSuffix(name, language));
}

/** Where interfaces are implicit, a method that has to fit one can be renamed only from there, with all that do. */
async function askToRename(code: CodeCall, server: LoadedServer, site: Site, newName: string) {
  const ask = (from: Site): Promise<WorkspaceEdit | null> =>
    server.request('textDocument/rename', from.file, { position: server.positionOf(from), newName }, code.signal);
  return ask(site).catch(async (refusal) => {
    if (!(refusal instanceof ServerFailure) || !site.file.language?.symbols.hasImplicitInterfaces) throw refusal;
    for (const other of await server.sites('implementation', site, code.signal).catch(() => [])) {
      const answer = (await code.servers.holds(other.file.path)) ? await ask(other).catch(() => null) : null;
      const isHere = (change: object): boolean =>
        'edits' in change && pathOf((change as TextDocumentEdit).textDocument.uri) === site.file.path;
      if (answer?.documentChanges?.some(isHere)) return answer;
    }
    throw refusal;
  });
}

/**
 * Asks from the declaration, and again from each reference that no answer has reached: past a re-export, or in another
 * project. `needsServer` tells the references at which the bare new name might not do.
 */
async function collectEdits(
  draft: Draft,
  server: LoadedServer,
  { name, sites: [first] }: SearchedName,
  references: Site[],
  newName: string,
  needsServer: (site: Site) => boolean,
): Promise<Edits> {
  const edits: Edits = new Map();
  const overlapping = (path: string, start: number, end: number): Splice | undefined =>
    edits.get(path)?.splices.find((one) => one.start < end && start < Math.max(one.end, one.start + 1));
  const isDone = ({ file, at }: Site): boolean => overlapping(file.path, at, at + name.length + 1) !== undefined;
  const spelledOut = (between: string): string[] => [newName + between + name, name + between + newName];
  const [aliases, pairs] = [spelledOut(' as '), spelledOut(': ')];
  for (const site of [first, ...references]) {
    if (!site.file.text.startsWith(name, site.at) || isDone(site)) continue;
    if (!needsServer(site)) {
      addSplices(edits, site.file, [plainSplice(site, name, newName)]);
      continue;
    }
    const answer = await askToRename(draft.code, server, site, newName).catch((error) => {
      // clangd renames nothing from within a macro, where the bare new name does.
      if (
        site === first ||
        !server.definition.knowsOnlyOpenFiles ||
        !(error instanceof ServerFailure) ||
        server.connection.ending
      )
        throw error;
      addSplices(edits, site.file, [plainSplice(site, name, newName)]);
      return null;
    });
    for (const [file, splices] of await splicesOf(draft, server, answer, touches(name))) {
      if (server.definition.knowsOnlyOpenFiles && file.path !== site.file.path) continue;
      const fresh: Splice[] = [];
      for (const { start, end, text } of splices) {
        const earlier = overlapping(file.path, start, end);
        // One answer has renamed the key of a shorthand, and another its value.
        if (earlier && pairs.includes(earlier.text) && earlier.text !== text) earlier.text = newName;
        // The server would keep the old name alive with an alias; here every user is renamed.
        const isAlias = aliases.includes(text) || (pairs.includes(text) && (await isInNameList(file, start)));
        if (!earlier) fresh.push({ start, end, text: isAlias ? newName : text });
      }
      addSplices(edits, file, fresh);
    }
    if (!edits.has(first.file.path)) break;
    if (site === first || isDone(site)) continue;
    // After a dot, a name has only one role.
    if (site.file.text[site.at - 1] !== '.')
      throw new UserError(
        `The server did not rename the reference at ${placeOf(draft.code, site)}. Nothing was changed.`,
      );
    addSplices(edits, site.file, [plainSplice(site, name, newName)]);
  }
  if (!edits.has(first.file.path)) throw new UserError(`The server cannot rename ${name}.`);
  return edits;
}

function shortened(file: SourceFile, splice: Splice, name: string, newName: string): Splice {
  const isPlain = splice.text === newName && file.text.slice(splice.start, splice.end) === name;
  const [start, end] = (isPlain && file.language?.edits.shortenRename?.(file, [splice.start, splice.end], newName)) || [
    splice.start,
    splice.end,
  ];
  return { ...splice, start, end };
}

/** Whatever the ranges were, the only difference may be the new name in place of the old. */
function checkOnlyRenamed(before: SourceFile, after: string, name: string, newName: string): void {
  const old = withoutSuffix(name, before.language);
  const fresh = old === name ? newName : withoutSuffix(newName, before.language);
  const either = asWord(
    `(?:${escapeRegExp(old)}|${escapeRegExp(fresh)})(?:${before.language?.edits.optionalSuffix ?? ''})?`,
  );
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
  { sites: [first], scope }: SearchedName,
  references: References,
  newName: string,
): Promise<void> {
  const taken: Site[] = [];
  for (const { file } of edits.values()) {
    for (const at of offsetsOfWord(file, newName))
      if (!file.language || !isProse(await file.syntax(), at)) taken.push({ file, at });
  }
  const { code } = draft;
  // An heir in any file may have a member of that name.
  for (const file of new Set(
    (references.family ? await mentionsOf(code, newName, kinOf(code, first.file.path).own) : []).map(
      (site) => site.file,
    ),
  ))
    if (!edits.has(file.path)) taken.push(...(await membersIn(file, newName)));
  if (taken.length === 0) return;
  const shift = (edits.get(first.file.path)?.splices ?? [])
    .filter(({ end }) => end <= first.at)
    .reduce((sum, { start, end, text }) => sum + text.length - (end - start), 0);
  const renamed = { file: (await code.sources.read(first.file.path)) as SourceFile, at: first.at + shift };
  const grown: Span | undefined = scope && [scope[0], scope[1] + renamed.file.text.length - first.file.text.length];
  const after = await code.servers.ask(code, first.file.path, (server) =>
    referencesOn(code, server, { name: newName, sites: [renamed], scope: grown }),
  );
  const isTop = async ({ file, at }: Site): Promise<boolean> =>
    file.language?.edits.exportPrefix !== undefined &&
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
  args: SymbolSelector & { new_name: string; unresolved: (typeof UNRESOLVED)[number] },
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
      const isPartial =
        code.gaps.has('stale-project') ||
        (code.gaps.size > 0 && found.unresolved.length > 0 && args.unresolved === 'refuse');
      if (isPartial)
        throw new UserError(
          `Nothing was renamed, since some references may be unknown. ${code.gaps.messages.join(' ')}`,
        );
      await checkRenamable(code, server, { symbol, target }, found, newName);
      const isDeclared = symbol !== undefined || found.family !== undefined || target.scope !== undefined;
      // A server that follows no overrides may refuse to rename them, as clangd does.
      const isOverridable =
        symbol && found.family && home.language?.symbols.isOverridable?.(found.family.members[0].part ?? symbol.main);
      const isPlain = server.definition.renamesInPart || isOverridable || (found.family?.members.length ?? 0) > 1;
      const needsServer = (site: Site): boolean => !isPlain || (!isDeclared && site === target.sites[0]);
      const collect = (needs: typeof needsServer): Promise<Edits> =>
        collectEdits(draft, server, target, found.sites, newName, needs);
      // clangd renames no macro. But for a type, whose constructors it finds, the bare new name does everywhere.
      const canDoWithout = server.definition.knowsOnlyOpenFiles && symbol && !isType(symbol.main.declaration);
      const edits = await collect(needsServer).catch((error) => {
        if (!(canDoWithout && error instanceof ServerFailure) || server.connection.ending) throw error;
        return collect(() => false);
      });
      return { references: found, edits };
    })
    .catch((error) => {
      if (!(error instanceof ServerFailure)) throw error;
      const lead = error instanceof ServerAbsent ? 'A rename needs a language server.' : 'Nothing was renamed.';
      throw new UserError(`${lead} ${error.message} replace_text changes text alone.`);
    });

  const isLeft = isLeftBy(edits, name);
  for (const { file, at } of references.indirect.filter(isLeft))
    addSplices(edits, file, [plainSplice({ file, at }, name, newName)]);
  const unresolved = [...references.unresolved, ...references.suspected].filter(isLeft);
  if (unresolved.length > 0 && args.unresolved === 'refuse')
    throw new UserError(
      `Nothing was renamed, since the server could not resolve "${name}" in these places, which may be uses:\n${listLines(code, unresolved, 20)}\nPass unresolved: "rename" to change them too, or "leave".`,
    );
  const unreachable = unreachableUses(symbol, references);
  if (unreachable.size > 0 && args.unresolved === 'refuse')
    throw new UserError(
      `Nothing was renamed. ${unreachable.messages.join(' ')}\nPass unresolved: "leave" to rename it all the same.`,
    );
  for (const gap of unreachable) code.gaps.add(gap);
  if (unresolved.length > 0 && args.unresolved === 'rename') {
    for (const { file, at } of unresolved) addSplices(edits, file, [plainSplice({ file, at }, name, newName)]);
    code.notes.add(`Renamed by the name alone: ${listSome(placesOf(code, unresolved), 20)}.`);
  }

  const declarations: string[] = [];
  for (const { file, splices } of edits.values()) {
    const own = splices.map((splice) => shortened(file, splice, name, newName));
    checkOnlyRenamed(file, spliced(file.text, own), name, newName);
    draft.splice(file, own);
    if (references.family || !symbol?.main.declaration.parameters || !symbol.parts.some((part) => part.file === file))
      continue;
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
  draft.replacedNames.push([name, newName]);
  draft.tracedNames.add(name);
  const count = [...edits.values()].reduce((sum, { splices }) => sum + splices.length, 0);
  code.notes.add(
    `Renamed ${name} in ${plural(count, 'place')}${declarations.length > 1 ? `, with all these overloads: ${listSome(declarations, 20)}` : ''}.`,
  );

  const rest = { unresolved: references.unresolved.filter(isLeft), suspected: references.suspected.filter(isLeft) };
  reportDoubts(code, target, { ...references, ...rest });
  reportLateDoubts(code, target, { ...references, ...rest });
  reportHiddenUses(code, references);
  const others = target.scope ? [] : await mentionsOf(code, name, Object.values(kinOf(code, path)).flat(), true);
  const left = placesOf(code, [...references.prose, ...others].filter(isLeft));
  if (left.length > 0) code.notes.add(`Left alone in comments, strings and other files: ${listSome(left, 12)}.`);
}
