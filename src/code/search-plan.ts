/** What a search for references adds to a server's own, where that follows no overrides or names are bound late. */
import { once } from '../base/async.ts';
import { holds } from '../languages/common/imports.ts';
import type { LateBinding } from '../languages/common/late-binding.ts';
import { isFunction, qualifiedName } from '../languages/common/model.ts';
import type { CodeCall } from './call.ts';
import { type Family, type FamilyReach, familyOf } from './family.ts';
import { LateUses, mayBeUse } from './late-uses.ts';
import { isInNoLibrary, libraryMembers } from './library-members.ts';
import { declaredAt, type Lineage, typeAround } from './lineage.ts';
import { inOrder, keyOf, kinOf, mentionsOf } from './mentions.ts';
import { declaresMember, type Hit, hitAt, hitsAmong, hitsIn } from './name-uses.ts';
import type { References, SearchedName } from './references.ts';
import type { LoadedServer, Site } from './servers/loaded-server.ts';
import { type Part, partsOf } from './symbols.ts';

/** Past this many, only one hit of each file is put to the server: that still shows a file that it does not cover. */
export const MAX_PROBES = 1000;

export interface SearchPlan {
  /** Further declarations that are one with the target. */
  declarations: Site[];
  /** For a member: those of its family that lie in libraries. */
  inherited?: Site[];
  /** The hits that are put to the server, unless it lists them. */
  mentions: Site[];
  /** They are known to be code, or to be read as code. */
  areCode?: boolean;
  /** Judges what the server has left. */
  finish?(references: References): Promise<References>;
}

export interface SearchContext {
  code: CodeCall;
  server: LoadedServer;
  lineage: Lineage;
  reach: FamilyReach;
}

function mentionsEverywhere(code: CodeCall, name: string, { file }: Site): Promise<Site[]> {
  return mentionsOf(code, name, kinOf(code, file.path).own);
}

function isCode({ role, isQuoted }: Hit): boolean {
  return role !== 'comment' && role !== 'name' && !isQuoted;
}

function familyAt(context: SearchContext, site: Site, name: string, mentions: Site[], uses: Hit[] = []) {
  const { lineage, server, reach } = context;
  const librariesMayDeclare = async (): Promise<boolean> => !(await isInNoLibrary(server, name));
  const on = (kind: string): Hit[] => uses.filter(({ receiver }) => receiver?.kind === kind).slice(0, MAX_PROBES);
  const search = { name, mentions, selections: on('other'), ownSelections: on('self'), reach, librariesMayDeclare };
  return familyOf(lineage, site, search);
}

/** Its declarations in its own file, and in the stub or the source that goes with that. */
export async function withStubs(part: Part, mentions: Site[]): Promise<Part[]> {
  const homeOf = ({ path }: Site['file']): string => part.file.language?.symbols.stubOf?.(path) ?? path;
  const parts: Part[] = [];
  for (const file of new Set([part.file, ...mentions.map((site) => site.file)]))
    if (homeOf(file) === homeOf(part.file)) parts.push(...partsOf(file, await file.syntax()));
  return parts.filter(({ declaration }) => qualifiedName(declaration) === qualifiedName(part.declaration));
}

/** A parameter is named in calls, and a call of a method may run any of its family. */
async function planForParameter(context: SearchContext, name: string, owner: Part): Promise<SearchPlan> {
  const { code, lineage } = context;
  const site = { file: owner.file, at: owner.declaration.at };
  const calls = await mentionsEverywhere(code, owner.declaration.name, site);
  const family = await familyAt(context, site, owner.declaration.name, calls);
  const editable = family?.members.filter((member) => !family.inLibraries.includes(member));
  const functions = editable?.flatMap(({ part }) => part ?? []) ?? (await withStubs(owner, calls));
  const hits = await hitsAmong(await mentionsEverywhere(code, name, site), name);
  const isIn = (hit: Hit, spanOf: (one: Part['declaration']) => number[] | undefined): boolean =>
    functions.some(({ file, declaration }) => {
      const [start, end] = spanOf(declaration) ?? [0, 0];
      return file.path === hit.file.path && start <= hit.at && hit.at < end;
    });
  const isOwn = (hit: Hit): boolean => hit.role === 'parameter' && isIn(hit, ({ at, body }) => body && [at, body[0]]);
  const isRead = (hit: Hit): boolean => hit.role === 'variable' && isIn(hit, ({ body }) => body);
  const type = owner.declaration.kind === 'constructor' ? await typeAround(site) : undefined;
  const made = type ? [type, ...(await lineage.possibleHeirsOf([type]))] : [];
  const callees = new Set([owner, ...made].map(({ declaration }) => declaration.name));
  const called = (type ?? owner).declaration.name;
  const uses = await hitsAmong(type ? await mentionsEverywhere(code, called, site) : calls, called);
  const getsAny = uses.some(({ call }) => call?.spreads.includes('map'));
  const keywords = new Map(hits.filter(({ role }) => role === 'keyword').map((hit) => [keyOf(hit), hit]));
  const mayBeOurs = (hit: Hit | undefined): boolean => !hit || getsAny || callees.has(hit.callee ?? '');
  const isNamed = (hit: Hit): boolean =>
    (getsAny && (hit.role === 'name' || hit.role === 'key')) ||
    Boolean(hit.isQuoted && isIn(hit, ({ attributes }) => attributes));
  return {
    declarations: hits.filter(isOwn),
    mentions: [...hits.filter(isRead), ...keywords.values()],
    areCode: true,
    finish: async (references) => ({
      ...references,
      unresolved: references.unresolved.filter((one) => mayBeOurs(keywords.get(keyOf(one)))),
      suspected: hits.filter(isNamed),
    }),
  };
}

/** A call on `super` reaches just the member that it is traced to, unless a mixin comes between. */
async function withoutOtherPaths(
  lineage: Lineage,
  own: Site,
  family: Family,
  sites: Site[],
  name: string,
): Promise<Site[]> {
  const kept: Site[] = [];
  for (const site of sites) {
    const isSuper = !family.hasMixins && (await hitAt(site, name))?.receiver?.kind === 'super';
    if (!isSuper || (await lineage.definitionsAt(site))?.some((one) => keyOf(one) === keyOf(own))) kept.push(site);
  }
  return kept;
}

/** In code that it takes for unreachable, a server may know no scopes, and take a local for the global of its name. */
async function withoutLocals(sites: Site[], hits: Hit[], name: string): Promise<Site[]> {
  const found = new Set(sites.map(keyOf));
  const binds = (hit: Hit): boolean => hit.role === 'parameter' || (hit.role === 'variable' && Boolean(hit.isAssigned));
  const locals = new Set<string>();
  for (const { file, at } of hits.filter((hit) => binds(hit) && found.has(keyOf(hit)))) {
    const { declarations, imports } = await file.syntax();
    const scope = declarations.findLast((one) => isFunction(one) && holds(one.whole, at))?.whole;
    // An import in a function makes a local that is the global all the same.
    if (!scope || imports.some(({ span, names }) => holds(scope, span[0]) && names.some((one) => one.local === name)))
      continue;
    const globals = new Set((await file.names())?.uses.map((use) => use.at));
    for (const hit of globals.has(at) ? [] : await hitsIn(file, name))
      if (
        /^(parameter|variable)$/.test(hit.role) &&
        holds(scope, hit.at) &&
        !globals.has(hit.at) &&
        !(await declaredAt(hit))
      )
        locals.add(keyOf(hit));
  }
  return sites.filter((site) => !locals.has(keyOf(site)));
}

async function planForLateBound(
  context: SearchContext,
  rules: LateBinding,
  name: string,
  site: Hit,
): Promise<SearchPlan> {
  const { code, server, lineage, reach } = context;
  const mentions = await mentionsEverywhere(code, name, site);
  const hits = (await hitsAmong(mentions, name)).filter(({ role }) => role !== 'computed');
  const family = await familyAt(context, site, name, mentions, hits.filter(isCode));
  const part = await declaredAt(site);
  const twins = !family && part ? await withStubs(part, mentions) : [];
  return {
    declarations:
      family?.members.filter((member) => !family.inLibraries.includes(member)) ??
      twins.map(({ file, declaration: { at } }) => ({ file, at })),
    inherited: family?.inLibraries,
    mentions: hits.filter((hit) => isCode(hit) && mayBeUse(hit, family !== undefined) && hit.role !== 'attribute'),
    areCode: true,
    async finish(listed) {
      const references = family ? listed : { ...listed, sites: await withoutLocals(listed.sites, hits, name) };
      const [found, unresolved] = [references.sites, references.unresolved].map((sites) => new Set(sites.map(keyOf)));
      const isFound = (one: Site): boolean => found.has(keyOf(one));
      const subject = {
        name,
        site,
        part,
        family,
        hits,
        isFound,
        isInNoLibrary: () => isInNoLibrary(server, name),
        inLibraries: once(() => libraryMembers(code, server, rules, name)),
      };
      const late = new LateUses(code, lineage, rules, subject);
      const result = { ...references, family, unresolved: [] as Site[], prose: [] as Site[] };
      for (const hit of [...hits, ...(await late.inOtherFiles())]) {
        if (isFound(hit) || (isCode(hit) && !unresolved.has(keyOf(hit)))) continue;
        const verdict = await late.judge(hit);
        if (verdict === 'ours') result.indirect.push(hit);
        else if (verdict === 'unknown') (isCode(hit) ? result.unresolved : result.suspected).push(hit);
        if (!isCode(hit) && hit.file.language) result.prose.push(hit);
      }
      if (family && reach === 'bases')
        result.sites = await withoutOtherPaths(lineage, site, family, result.sites, name);
      return {
        ...result,
        unresolved: inOrder(result.unresolved),
        doubts: await late.doubts(),
        expected: late.expectations(),
      };
    },
  };
}

/** Undefined where the server's answer and the hits of the name are all there is to go by. */
export async function planFor(
  context: SearchContext,
  { name, sites, scope }: SearchedName,
): Promise<SearchPlan | undefined> {
  const { code, lineage } = context;
  const [first] = sites;
  const { lateBinding, hasUnfollowedOverrides } = first.file.language?.symbols ?? {};
  if (!lateBinding) {
    if (!hasUnfollowedOverrides || scope) return undefined;
    const mentions = await mentionsEverywhere(code, name, first);
    // A member may be defined apart from its type, which then only announces it.
    let family: Family | undefined;
    for (const site of [...sites, ...((await lineage.definitionsAt(first)) ?? [])])
      family ??= await familyAt(context, site, name, mentions);
    const declarations = family?.members.filter((member) => !family.inLibraries.includes(member)) ?? [];
    return {
      declarations,
      inherited: family?.inLibraries,
      mentions,
      finish: async (references) => ({ ...references, family }),
    };
  }
  const hit = await hitAt(first, name);
  if (!hit) return undefined;
  const part = await declaredAt(first);
  if (hit.role === 'parameter') {
    const parts = partsOf(first.file, await first.file.syntax());
    const owner = parts.find(
      ({ declaration: one }) => isFunction(one) && one.at < hit.at && hit.at < (one.body?.[0] ?? 0),
    );
    return owner && planForParameter(context, name, owner);
  }
  if (declaresMember(hit)) return planForLateBound(context, lateBinding, name, hit);
  if (part?.declaration.isLocal || scope) {
    const hits = await hitsIn(first.file, name);
    const isNear = ({ at, role }: Hit): boolean => role === 'variable' && (!scope || (scope[0] <= at && at < scope[1]));
    return { declarations: [], mentions: hits.filter(isNear), areCode: true };
  }
  const isDeclaredHere = part ?? (await lineage.definitionsAt(first))?.some((one) => keyOf(one) === keyOf(first));
  return isDeclaredHere && hit.role === 'variable' ? planForLateBound(context, lateBinding, name, hit) : undefined;
}
