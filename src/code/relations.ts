/** Callers, callees and the hierarchy of types. Servers differ on these, so all are built on references and definitions. */

import { UserError } from '../base/errors.ts';
import type { Gap } from '../base/gaps.ts';
import { Gaps } from '../base/gaps.ts';
import { listSome } from '../base/text.ts';
import { ServerFailure } from '../languages/common/failure.ts';
import { enclosing, isType, type Mention, qualifiedName } from '../languages/common/model.ts';
import { usesUnderOtherNames } from './aliases.ts';
import type { CodeCall } from './call.ts';
import { inOrder, isInProse, keyOf, kinOf, mentionsOf } from './mentions.ts';
import { nameAt } from './name-at.ts';
import { referencesOf, reportDoubts, reportLateDoubts, type SearchedName, searchedNameOf } from './references.ts';
import { exactMatches, NoSuchSymbol, resolveSymbol } from './resolve.ts';
import type { Site } from './servers/loaded-server.ts';
import { parseSymbolName } from './symbol-name.ts';
import { type CodeSymbol, type Part, partsOf, symbolsOf } from './symbols.ts';

export const RELATIONS = ['references', 'implementations', 'callers', 'callees', 'supertypes', 'subtypes'] as const;
const MAX_HIERARCHY = 300;
const MAX_USES_TRIED = 150;

export interface Related extends Site {
  /** The declaration there or, for a caller, around it. */
  symbol?: string;
}

/** A symbol of the roots, or of a library. */
export interface Subject {
  target: SearchedName;
  /** Undefined for a local, and in a language without syntax. */
  symbol: CodeSymbol | undefined;
}

async function partAt({ file, at }: Site): Promise<Part | undefined> {
  const syntax = file.language && (await file.syntax().catch(() => undefined));
  const declaration = syntax && (syntax.declarations.find((one) => one.at === at) ?? enclosing(syntax, at));
  return syntax && declaration && { file, syntax, declaration };
}

function related({ file, declaration }: Part): Related {
  return { file, at: declaration.at, symbol: qualifiedName(declaration) };
}

function byNameOnly({ code, message }: ServerFailure): Gap {
  return { code, message: `From syntax and text alone, by name. ${message}` };
}

async function askServer(
  code: CodeCall,
  method: 'definition' | 'implementation',
  sites: Site[],
): Promise<Site[][] | ServerFailure> {
  try {
    return await code.servers.ask(code, sites[0].file.path, async (server) => {
      if (!server.connection.capabilities[`${method}Provider`]) return sites.map(() => []);
      const found: Site[][] = [];
      for (const site of sites) found.push(await server.sites(method, site, code.signal));
      return found;
    });
  } catch (error) {
    if (error instanceof ServerFailure) return error;
    throw error;
  }
}

/** A name that the roots use and do not declare: its server knows where it comes from. */
async function usedSubject(code: CodeCall, typed: string, path: string | undefined): Promise<Subject | undefined> {
  const { names, place } = parseSymbolName(typed);
  const name = names.at(-1);
  if (!name) return undefined;
  const within = place?.path ?? path;
  const scoped = { ...code, gaps: new Gaps(), search: () => code.search(within) };
  const all = await mentionsOf(
    scoped,
    name,
    code.servers.definitions.flatMap(({ extensions }) => extensions),
  );
  const isQualified = ({ file, at }: Site): boolean => file.text.endsWith(`${names.at(-2)}.`, at);
  const uses = all.filter((use) => !place || use.file.lineOf(use.at) === place.line);
  const spread = [
    ...uses.filter(isQualified).slice(0, 5),
    ...new Map(uses.map((use) => [`${use.file.path} ${use.file.text.slice(use.at - 3, use.at)}`, use])).values(),
  ];
  for (const use of spread.slice(0, MAX_USES_TRIED)) {
    if (await isInProse(use)) continue;
    const found = await askServer(code, 'definition', [use]);
    const [definition] = found instanceof ServerFailure ? [] : found[0];
    if (!definition || code.hides(definition.file.path)) continue;
    if (!definition.file.language) return { target: { name, sites: [definition] }, symbol: undefined };
    const part = await partAt(definition);
    const holder = names.at(-2)?.toLowerCase();
    const fits =
      !holder ||
      isQualified(use) ||
      definition.file.path.toLowerCase().includes(holder) ||
      part?.declaration.containers.at(-1)?.toLowerCase().startsWith(holder);
    if (part?.declaration.name !== name || !fits) continue;
    const kin = partsOf(part.file, part.syntax).filter(
      ({ declaration }) => qualifiedName(declaration) === qualifiedName(part.declaration),
    );
    return { target: { name, sites: [use] }, symbol: symbolsOf(kin)[0] };
  }
  return undefined;
}

/** For reading: the symbol itself, else a library's of that name, else the one that was most likely meant. */
export async function subjectOf(code: CodeCall, typed: string, path: string | undefined): Promise<Subject> {
  const exact = await nameAt(code, typed);
  if (exact && 'target' in exact) return exact;
  if (exact) code.notes.add(`${exact.doubt} This is the declaration around it.`);
  try {
    const symbol = await resolveSymbol(code, typed, path);
    return { target: searchedNameOf(symbol), symbol };
  } catch (error) {
    if (!(error instanceof NoSuchSymbol)) throw error;
    const { guess } = error;
    const hasItsName = guess?.main.declaration.name === parseSymbolName(typed).names.at(-1);
    const used = hasItsName ? undefined : await usedSubject(code, typed, path);
    if (used) return used;
    if (!guess) throw error;
    code.notes.add(`There is no "${typed}"; this is ${qualifiedName(guess.main.declaration)}.`);
    return { target: searchedNameOf(guess), symbol: guess };
  }
}

async function usesOf(code: CodeCall, target: SearchedName): Promise<Site[]> {
  const references = await referencesOf(code, target);
  reportDoubts(code, target, references);
  reportLateDoubts(code, target, references);
  return [...references.sites, ...references.indirect, ...(await usesUnderOtherNames(code, target, references))];
}

async function callers(code: CodeCall, { target, symbol }: Subject): Promise<Related[]> {
  const found: Related[] = [];
  for (const site of await usesOf(code, target)) {
    const syntax = site.file.language && (await site.file.syntax().catch(() => undefined));
    const isImport =
      syntax?.imports.some(({ span: [start, end] }) => start <= site.at && site.at < end) ||
      /^\s*export (type )?\{/.test(site.file.lineText(site.file.lineOf(site.at)));
    const around = (await partAt(site))?.declaration;
    // A property or a variable is used by being named; anything else is called with brackets.
    const isCall =
      !symbol ||
      /^(property|field|variable|macro)$/.test(symbol.main.declaration.kind) ||
      /^[\p{L}\p{N}_$#]*\s*(\?\.|!|::)?(<.*>)?\s*[(`]/u.test(site.file.text.slice(site.at, site.at + 300)) ||
      site.file.text[site.at - 1] === '<';
    if (isCall && !isImport && around?.at !== site.at) found.push({ ...site, symbol: around && qualifiedName(around) });
  }
  return found;
}

/** What these names in one file stand for. Without a server, all that have the name. */
async function meanings(code: CodeCall, { file }: Part, mentions: Mention[]): Promise<Part[]> {
  if (mentions.length === 0) return [];
  const answers = await askServer(
    code,
    'definition',
    mentions.map(({ at }) => ({ file, at })),
  );
  const parts: Part[] = [];
  const unknown = new Set<string>();
  const { own } = kinOf(code, file.path);
  for (const [at, { name }] of mentions.entries()) {
    const found =
      answers instanceof ServerFailure
        ? (await exactMatches(code, { names: [name] })).matches.filter((part) =>
            own.some((extension) => part.file.path.endsWith(extension)),
          )
        : (await Promise.all(answers[at].map(partAt))).filter((part) => part !== undefined);
    if (found.length === 0) unknown.add(name);
    // A parameter that is called leads back into the function itself.
    parts.push(
      ...found.filter(
        ({ declaration }) => declaration.name === name || declaration.kind === 'constructor' || isType(declaration),
      ),
    );
  }
  if (answers instanceof ServerFailure) code.gaps.add(byNameOnly(answers));
  if (unknown.size > 0) code.notes.add(`No declaration was found for: ${listSome([...unknown], 20)}.`);
  return parts;
}

export async function callsIn(part: Part): Promise<Mention[]> {
  const [start, end] = part.declaration.whole;
  const calls = (await part.file.measures())
    .flatMap((measures) => measures.calls)
    .filter(({ at }) => start <= at && at < end);
  return [...new Map(calls.map((call) => [call.at, call])).values()];
}

/** Follows `step` from a type, to any depth. */
async function hierarchy(
  code: CodeCall,
  start: CodeSymbol,
  step: (type: CodeSymbol) => Promise<Part[]>,
): Promise<Part[]> {
  const found = new Map<string, Part>();
  const queue = [start];
  for (const type of queue) {
    for (const part of await step(type)) {
      if (found.size < found.set(keyOf(related(part)), part).size) queue.push({ parts: [part], main: part });
    }
    if (queue.length <= MAX_HIERARCHY) continue;
    code.gaps.add({ code: 'limit', message: `The hierarchy was followed through ${MAX_HIERARCHY} types only.` });
    break;
  }
  return [...found.values()];
}

async function directSubtypes(code: CodeCall, target: SearchedName): Promise<Part[]> {
  const references = await referencesOf(code, target);
  const heirs = async (sites: Site[]): Promise<(Part | undefined)[]> =>
    Promise.all(
      sites.map(async (site) => {
        const part = await partAt(site);
        return part?.declaration.bases.some(({ at }) => at === site.at) ? part : undefined;
      }),
    );
  const doubtful = await heirs(references.unresolved);
  reportDoubts(code, target, { ...references, unresolved: references.unresolved.filter((_, at) => doubtful[at]) });
  return (await heirs(references.sites)).filter((part) => part !== undefined);
}

function subtypes(code: CodeCall, { target, symbol }: Subject & { symbol: CodeSymbol }): Promise<Part[]> {
  return hierarchy(code, symbol, (type) => directSubtypes(code, type === symbol ? target : searchedNameOf(type)));
}

async function serverImplementations(code: CodeCall, { sites }: SearchedName, ofType = true): Promise<Part[]> {
  const found = await askServer(code, 'implementation', sites.slice(0, 1));
  if (found instanceof ServerFailure) code.gaps.add(byNameOnly(found));
  const others =
    found instanceof ServerFailure ? [] : found[0].filter((site) => !sites.some((own) => keyOf(own) === keyOf(site)));
  // For a type, TypeScript also lists the values that are given it.
  const parts = await Promise.all(others.map(partAt));
  return parts.filter(
    (part, at): part is Part =>
      part !== undefined && (!ofType || (part.declaration.at === others[at].at && isType(part.declaration))),
  );
}

async function implementations(code: CodeCall, subject: Subject & { symbol: CodeSymbol }): Promise<Part[]> {
  const { main } = subject.symbol;
  const { declaration, syntax } = main;
  const known = await serverImplementations(code, subject.target, isType(declaration));
  if (isType(declaration)) return [...known, ...(await subtypes(code, subject))];
  // Not every server looks for overrides.
  const holder = syntax.declarations[declaration.parent];
  const isInherited = main.file.language?.symbols.isOverridable?.(main) ?? true;
  if (!holder || !isType(holder) || !isInherited || subject.target.sites[0].file !== main.file) return known;
  const type = { parts: [{ ...main, declaration: holder }], main: { ...main, declaration: holder } };
  const members = (await subtypes(code, { target: searchedNameOf(type), symbol: type })).flatMap((heir) =>
    partsOf(heir.file, heir.syntax).filter(
      (part) => heir.syntax.declarations[part.declaration.parent] === heir.declaration,
    ),
  );
  const overrides = ({ declaration: member }: Part): boolean =>
    member.name === declaration.name && `${member.parameters}` === `${declaration.parameters}`;
  return [...known, ...members.filter(overrides)];
}

async function partsRelated(
  code: CodeCall,
  subject: Subject & { symbol: CodeSymbol },
  relation: (typeof RELATIONS)[number],
): Promise<Part[]> {
  const { symbol } = subject;
  const { declaration, file } = symbol.main;
  const eachPart = async (
    { parts }: CodeSymbol,
    mentions: (part: Part) => Mention[] | Promise<Mention[]>,
  ): Promise<Part[]> =>
    (await Promise.all(parts.map(async (part) => meanings(code, part, await mentions(part))))).flat();
  if (relation === 'callees') return eachPart(symbol, callsIn);
  if (relation === 'implementations') return implementations(code, subject);
  if (!isType(declaration))
    throw new UserError(`${qualifiedName(declaration)} is no type. For a method, ask for implementations.`);
  const isImplied =
    file.language?.symbols.hasImplicitInterfaces && (declaration.kind === 'interface') === (relation === 'subtypes');
  const implied = isImplied ? await serverImplementations(code, subject.target) : [];
  if (relation === 'subtypes') return [...implied, ...(await subtypes(code, subject))];
  const bases = async (type: CodeSymbol): Promise<Part[]> => {
    const isOurs = await code.servers.holds(type.main.file.path);
    return isOurs
      ? (await eachPart(type, (part) => part.declaration.bases)).filter((part) => isType(part.declaration))
      : [];
  };
  return [...implied, ...(await hierarchy(code, symbol, bases))];
}

export async function relatedTo(
  code: CodeCall,
  { target, symbol }: Subject,
  relation: (typeof RELATIONS)[number],
): Promise<Related[]> {
  let found: Related[];
  if (relation === 'references') found = await usesOf(code, target);
  else if (relation === 'callers') found = await callers(code, { target, symbol });
  else if (symbol) found = (await partsRelated(code, { target, symbol }, relation)).map(related);
  else
    throw new UserError(
      `${target.name} is a local, or in a file that Freshet has no syntax for, so only its references and callers can be found.`,
    );
  const hidden = new Set([...new Set(found.map(({ file }) => file.path))].filter(code.hides));
  if (hidden.size > 0) code.gaps.add({ code: 'hidden', message: "Some are in files that the config's exclude hides." });
  return inOrder(new Map(found.filter(({ file }) => !hidden.has(file.path)).map((one) => [keyOf(one), one])).values());
}
