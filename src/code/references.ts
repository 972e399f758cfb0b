/** All uses of a symbol: what its server says, checked against every place where its name stands. */

import { availableParallelism } from 'node:os';
import { inParallel, once } from '../base/async.ts';
import { grouped } from '../base/collections.ts';
import type { Gap } from '../base/gaps.ts';
import { ServerFailure } from '../languages/common/failure.ts';
import type { Span } from '../languages/common/model.ts';
import { realOrSame } from '../policy/roots.ts';
import type { CodeCall } from './call.ts';
import { MAX_PARSED_FILES, offsetsOfWord } from './candidates.ts';
import { computedUses } from './computed-names.ts';
import type { Family, FamilyReach } from './family.ts';
import { isAmong } from './inactive.ts';
import { declaredAt, Lineage } from './lineage.ts';
import { gapPlacesOf, inOrder, isInNameList, isInProse, keyOf, kinOf, mentionsOf, placeOf } from './mentions.ts';
import { MAX_PROBES, planFor, type SearchPlan } from './search-plan.ts';
import type { LoadedServer, Site } from './servers/loaded-server.ts';
import { type CodeSymbol, isVariantOf } from './symbols.ts';

/** A server that knows only open files has to compile each. */
const MAX_OPENED_FILES = 150;

export interface SearchedName {
  name: string;
  /** Its declarations or, for a library's symbol, one use. The first is asked about. */
  sites: Site[];
  /** For a local or a parameter: its function, outside which the same word means something else. */
  scope?: Span;
}

export interface References {
  sites: Site[];
  /** Hits of the name in code that the server could not account for. */
  unresolved: Site[];
  /** Hits of the name in comments and strings. */
  prose: Site[];
  /** Sure uses that the server cannot see: in strings, and on values of unknown type. */
  indirect: Site[];
  /** Strings that may be how the program refers to it. */
  suspected: Site[];
  /** Texts that tests expect, and that may quote its name. */
  expected: Site[];
  /** Ways in which it may be used that no hit of its name shows. */
  doubts: Gap[];
  family?: Family;
  /** Hits that were not put to the server. */
  unchecked: number;
  /** Why `sites` are only hits of the name. */
  failure?: ServerFailure;
}

export function searchedNameOf({ parts, main }: CodeSymbol): SearchedName {
  const sites = [main, ...parts.filter((part) => part !== main)].map(({ file, declaration }) => ({
    file,
    at: declaration.at,
  }));
  return { name: main.declaration.name, sites };
}

function noReferences(): References {
  return { sites: [], unresolved: [], prose: [], indirect: [], suspected: [], expected: [], doubts: [], unchecked: 0 };
}

/** Some servers count a byte order mark as a character. */
function atName(site: Site, name: string): Site {
  const { file, at } = site;
  return !file.text.startsWith(name, at) && file.lineOf(at) === 1 && file.text.startsWith(name, at - 1)
    ? { file, at: at - 1 }
    : site;
}

class ReferenceVerifier {
  readonly found = new Map<string, Site>();
  readonly result = noReferences();
  private plan: SearchPlan = { declarations: [], mentions: [] };
  private readonly definitions = new Set<string>();
  private readonly declared = once(() => declaredAt(this.target.sites[0]));

  constructor(
    private readonly code: CodeCall,
    private readonly server: LoadedServer,
    private readonly target: SearchedName,
    private readonly lineage: Lineage,
  ) {}

  async run(plan: Promise<SearchPlan>): Promise<References> {
    const [first] = this.target.sites;
    await this.addReferences(first);
    if (
      this.found.size === 0 &&
      (await this.ask('definition', first)).length === 0 &&
      !this.server.definition.knowsOnlyOpenFiles
    ) {
      throw new ServerFailure(
        `The ${this.server.definition.name} server knows no symbol at ${placeOf(this.code, first)}.`,
      );
    }
    this.plan = await plan;
    // Otherwise each of their uses is come upon by itself.
    if (this.plan.mentions.length > MAX_PROBES)
      for (const site of this.plan.declarations) await this.addReferences(site);
    for (const site of [...this.target.sites, ...this.plan.declarations]) this.found.set(keyOf(site), site);
    const byFile = grouped(
      this.plan.mentions.filter((site) => !this.found.has(keyOf(site))),
      ({ file }) => file.path,
    );
    const most = this.server.definition.knowsOnlyOpenFiles ? MAX_OPENED_FILES : MAX_PARSED_FILES;
    const files = [...byFile.values()];
    let probes = 0;
    // Such a server compiles each file by itself, so it can do several at once.
    const width = this.server.definition.knowsOnlyOpenFiles ? Math.min(availableParallelism(), 8) : 1;
    await inParallel(files.slice(0, most), width, async (hits) => {
      const asked = await this.probeFile(hits, probes < MAX_PROBES);
      probes += asked;
    });
    this.result.unresolved.push(...files.slice(most).flat());
    const isLeft = (site: Site): boolean => !this.found.has(keyOf(site));
    const { unresolved, prose } = this.result;
    return {
      ...this.result,
      sites: inOrder(this.found.values()),
      unresolved: inOrder(unresolved.filter(isLeft)),
      prose: prose.filter(isLeft),
    };
  }

  private async ask(method: 'definition' | 'references', site: Site): Promise<Site[]> {
    return (await this.server.sites(method, site, this.code.signal)).map((found) => atName(found, this.target.name));
  }

  private async addReferences(from: Site): Promise<void> {
    const sites = await this.ask('references', from);
    for (const site of sites) this.found.set(keyOf(site), site);
    await this.addImplied(from, sites);
  }

  /** The uses that a server may leave out: those of an alias, and those that make an instance. */
  private async addImplied(from: Site, sites: Site[]): Promise<void> {
    const { name } = this.target;
    const keep = (site: Site): unknown => this.found.set(keyOf(site), site);
    const { unfollowedAlias, initializer } = from.file.language?.symbols ?? {};
    const lead = name + unfollowedAlias;
    const aliased = unfollowedAlias ? sites.filter((site) => site.file.text.startsWith(lead, site.at)) : [];
    for (const { file, at } of aliased) {
      const alias = { file, at: at + lead.length };
      if (!this.found.has(keyOf(alias))) (await this.ask('references', alias)).forEach(keep);
    }
    const { declarations } = name === initializer ? await from.file.syntax() : { declarations: [] };
    const holder = declarations[declarations.find(({ at }) => at === from.at)?.parent ?? -1];
    const uses = holder ? await this.ask('references', { file: from.file, at: holder.at }) : [];
    uses
      .filter(({ file, at }) => file.text[at + holder.name.length] === '(' && !(file === from.file && at === holder.at))
      .forEach(keep);
  }

  /** A string by which a member is looked up counts as code. */
  private async isCode({ file, at }: Site): Promise<boolean> {
    if (this.plan.areCode || !(await isInProse({ file, at }))) return true;
    const { name } = this.target;
    const isLookedUp =
      file.text[at - 1] === file.text[at + name.length] &&
      file.language?.symbols.reflection?.test(file.text.slice(Math.max(0, at - 100), at));
    return Boolean(isLookedUp && (await this.declared())?.declaration.containers.length);
  }

  /** Returns how many it asked about. */
  private async probeFile(hits: Site[], isThorough: boolean): Promise<number> {
    const inCode: Site[] = [];
    for (const hit of hits) ((await this.isCode(hit)) ? inCode : this.result.prose).push(hit);
    const open = inCode.filter((hit) => !this.found.has(keyOf(hit)));
    const asked = isThorough ? open : open.slice(-1);
    this.result.unchecked += open.length - asked.length;
    if (asked.length > 0 && this.definitions.size === 0) {
      const own = [...this.target.sites, ...this.plan.declarations, ...(this.plan.inherited ?? [])];
      for (const site of [...own, ...(await this.ask('definition', this.target.sites[0]))])
        this.definitions.add(keyOf(site));
    }
    const ours: Site[] = [];
    await inParallel(asked, 8, async (hit) => {
      const verdict = await this.judge(hit);
      if (verdict === 'ours') ours.push(hit);
      else if (verdict === 'unknown') this.result.unresolved.push(hit);
    });
    for (const hit of inOrder(ours)) {
      if (this.found.has(keyOf(hit))) continue;
      this.server.anchor(hit.file);
      this.found.set(keyOf(hit), hit);
      // A member has no aliases, so the hits of its name are all there is.
      if (!(this.plan.inherited && this.plan.areCode && isThorough)) await this.addReferences(hit);
    }
    return asked.length;
  }

  private async mayFitUnseen(hit: Site, definitions: Site[]): Promise<boolean> {
    const { file, at } = hit;
    const { name } = this.target;
    const own = file.language?.symbols.mayFitUnseen && (await this.declared());
    if (!own) return false;
    // It is known to be the member of another type.
    for (const site of definitions.filter((one) => keyOf(one) !== keyOf(hit)))
      if (site.file.path !== file.path || (await declaredAt(site))?.declaration.containers.length) return false;
    const other = { file, syntax: await file.syntax(), at, name, declared: await declaredAt(hit) };
    return Boolean(file.language?.symbols.mayFitUnseen?.(own, other));
  }

  private async judge(hit: Site): Promise<'ours' | 'other' | 'unknown'> {
    const definitions = (await this.lineage.definitionsAt(hit))?.map((site) => atName(site, this.target.name));
    if (!definitions || isAmong(await this.server.inactiveIn(hit.file, this.code.signal), hit.at)) return 'unknown';
    for (const site of definitions) if (await isVariantOf(site, this.target.sites[0])) return 'ours';
    if (
      definitions.some(
        (site) => this.definitions.has(keyOf(site)) || this.definitions.has(`${site.at} ${realOrSame(site.file.path)}`),
      )
    )
      return 'ours';
    // An import may lead only as far as the list that exports it.
    for (const site of definitions.filter((one) => this.found.has(keyOf(one)) && one.file.path !== hit.file.path))
      if (await isInNameList(site.file, site.at)) return 'ours';
    const syntax = hit.file.language && (await hit.file.syntax().catch(() => undefined));
    if (syntax && (await this.mayFitUnseen(hit, definitions))) return 'unknown';
    if (syntax?.declarations.some(({ at }) => at === hit.at)) return 'other';
    // An import that leads nowhere is its own definition; one that leads to built typings may stand for the source.
    const isDeadEnd = ({ file, at }: Site): boolean =>
      file.path === hit.file.path
        ? Boolean(syntax?.imports.some(({ span: [start, end] }) => start <= at && at < end))
        : Boolean(file.language?.symbols.isBuiltTypings?.(file.path));
    return definitions.every(isDeadEnd) ? 'unknown' : 'other';
  }
}

async function byNameAlone(mentions: Site[], failure: ServerFailure): Promise<References> {
  const result: References = { ...noReferences(), failure };
  const parsed = new Set<string>();
  for (const site of mentions) {
    const isParsed = parsed.add(site.file.path).size <= MAX_PARSED_FILES / 10;
    (isParsed && (await isInProse(site)) ? result.prose : result.sites).push(site);
  }
  return result;
}

async function mentionsOfTarget(
  code: CodeCall,
  { name, sites: [{ file }], scope }: SearchedName,
  extensions: string[],
): Promise<Site[]> {
  if (!scope) return mentionsOf(code, name, extensions);
  const isMember = (at: number): boolean => /(?<!\.)\.$|->$/.test(file.text.slice(Math.max(0, at - 2), at));
  return offsetsOfWord(file, name).flatMap((at) =>
    scope[0] <= at && at < scope[1] && !isMember(at) ? { file, at } : [],
  );
}

/** Within a turn of the server. Hidden files are among the sites. */
export async function referencesOn(
  code: CodeCall,
  server: LoadedServer,
  target: SearchedName,
  reach: FamilyReach = 'whole',
): Promise<References> {
  const { own, neighbours } = kinOf(code, target.sites[0].file.path);
  const lineage = new Lineage(code, server);
  const plan = planFor({ code, server, lineage, reach }, target).then(
    async (found) => found ?? { declarations: [], mentions: await mentionsOfTarget(code, target, own) },
  );
  // It is awaited only after the server's answer, which may fail first.
  const planned = plan.catch(() => {});
  const verified = await new ReferenceVerifier(code, server, target, lineage).run(plan).finally(() => planned);
  const references = (await (await plan).finish?.(verified)) ?? verified;
  references.unresolved.push(...(target.scope ? [] : await mentionsOf(code, target.name, neighbours)));
  references.doubts.push(...(target.scope ? [] : await computedUses(code, target.sites[0])));
  return references;
}

export async function referencesOf(code: CodeCall, target: SearchedName, reach?: FamilyReach): Promise<References> {
  const { path } = target.sites[0].file;
  try {
    return await code.servers.ask(code, path, (server) => referencesOn(code, server, target, reach));
  } catch (error) {
    if (!(error instanceof ServerFailure)) throw error;
    return byNameAlone(await mentionsOfTarget(code, target, Object.values(kinOf(code, path)).flat()), error);
  }
}

/** Puts what is doubtful about the references among the call's gaps. */
export function reportDoubts(
  code: CodeCall,
  { name }: SearchedName,
  { failure, unresolved, unchecked }: References,
): void {
  if (unchecked > 0)
    code.gaps.add({
      code: 'limit',
      message: `${unchecked} other hits of "${name}", in files that the server covers, were not checked one by one. One on a value of unknown type may be missing.`,
    });
  if (failure)
    code.gaps.add({
      code: failure.code,
      message: `From syntax and text alone: every "${name}" in code counts, whatever it means. ${failure.message}`,
    });
  code.gaps.add({
    code: 'unresolved',
    places: gapPlacesOf(code, unresolved),
    message: (places) =>
      `The server could not resolve "${name}" here, as in a file that no project covers or on a value of unknown type: ${places}.`,
  });
}

/** The same for the uses that only a run of the program could show. */
export function reportLateDoubts(code: CodeCall, { name }: SearchedName, { suspected, doubts }: References): void {
  code.gaps.add({
    code: 'unresolved',
    places: gapPlacesOf(code, suspected),
    message: (places) => `These strings may be how the program refers to "${name}": ${places}.`,
  });
  for (const doubt of doubts) code.gaps.add(doubt);
}
