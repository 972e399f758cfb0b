/** What ties a symbol to its name, or keeps it needed, though no reference shows it. */
import { UserError } from '../../base/errors.ts';
import { type Gap, Gaps } from '../../base/gaps.ts';
import type { CodeCall } from '../../code/call.ts';
import { declaredAt, keyOfPart, Lineage, type Member, typeAround } from '../../code/lineage.ts';
import { gapPlacesOf, placeOf } from '../../code/mentions.ts';
import type { References } from '../../code/references.ts';
import type { Subject } from '../../code/relations.ts';
import type { LoadedServer, Site } from '../../code/servers/loaded-server.ts';
import type { CodeSymbol, Part } from '../../code/symbols.ts';
import { qualifiedName } from '../../languages/common/model.ts';

function describeMember(code: CodeCall, member: Member): string {
  if (code.hides(member.file.path)) return 'a member in a hidden file';
  return `the member of ${qualifiedName(member.type.declaration)} at ${placeOf(code, member)}`;
}

function hiddenUseOf(part: Part, edit: 'rename' | 'delete'): { reason: string; isCertain?: boolean } | undefined {
  return part.file.language?.symbols.hiddenUseOf?.(part, edit);
}

function isAbstract({ part, type }: Member): boolean {
  const { isAbstract, isStructural } = type.file.language?.symbols ?? {};
  return Boolean(part && !isStructural?.(type.declaration) && isAbstract?.(part));
}

/** Within a turn of the server. */
export async function checkRenamable(
  code: CodeCall,
  server: LoadedServer,
  { symbol, target: { name } }: Subject,
  { family, sites }: References,
  newName: string,
): Promise<void> {
  const refuse = (reason: string): never => {
    throw new UserError(`${name} cannot be renamed. ${reason} Nothing was changed.`);
  };
  const lineage = new Lineage(code, server);
  if (symbol && (await code.servers.isLibrary(symbol.main.file))) refuse('It is declared in a library.');
  const hidden = symbol && hiddenUseOf(symbol.main, 'rename');
  if (hidden?.isCertain) refuse(hidden.reason);
  const [inherited] = family?.inLibraries ?? [];
  if (inherited) refuse(`It must have the name of ${describeMember(code, inherited)}, which is in a library.`);
  // A server that follows overrides by itself counts the library's member among the references.
  for (const site of new Map(sites.map((one) => [one.file, one])).values()) {
    const isInstalled =
      site.file.language?.symbols.isLibrary?.(site.file.path) && (await code.servers.isLibrary(site.file));
    if (isInstalled)
      refuse(
        `A library has that name for it, in ${code.hides(site.file.path) ? 'a hidden file' : placeOf(code, site)}.`,
      );
  }
  for (const { type, part } of family?.members ?? []) {
    const taken = (await lineage.membersOf(type, newName)).find(
      (other) => `${other.part?.declaration.parameters}` === `${part?.declaration.parameters}`,
    );
    if (taken) refuse(`"${newName}" is taken by ${describeMember(code, taken)}.`);
  }
}

/** How the program may get at it by its old name, in ways that no rename can follow. */
export function unreachableUses(symbol: CodeSymbol | undefined, { family, doubts }: References): Gaps {
  const parts = [...(symbol?.parts ?? []), ...(family?.members.flatMap(({ part }) => part ?? []) ?? [])];
  const hidden = parts.flatMap((part) => hiddenUseOf(part, 'rename') ?? []);
  return new Gaps([
    ...doubts,
    ...hidden.map(({ reason }): Gap => ({ code: 'unresolved', message: `It may be used by its old name. ${reason}` })),
  ]);
}

/** What else may go wrong after a rename, and cannot be helped by renaming more. */
export function reportHiddenUses(code: CodeCall, { family, expected }: References): void {
  if (family?.hasUnknownBase)
    code.gaps.add({
      code: 'unresolved',
      message: 'A base of its type could not be found, so it may have overridden a member there.',
    });
  code.gaps.add({
    code: 'left-undone',
    places: gapPlacesOf(code, expected),
    message: (places) =>
      `Tests expect texts with the old name, which the program may now print differently: ${places}.`,
  });
}

/** Why it cannot go, though nothing refers to it. */
export function whyNeeded(code: CodeCall, part: Part, { family }: References): string | undefined {
  const others = family?.members.filter((one) => one.file.path !== part.file.path || one.at !== part.declaration.at);
  if (others?.length && others.every(isAbstract)) return `It implements ${describeMember(code, others[0])}.`;
  return hiddenUseOf(part, 'delete')?.reason;
}

export function reportLibraryCallers(code: CodeCall, { family }: References): void {
  const [inherited] = family?.inLibraries ?? [];
  const base = inherited
    ? describeMember(code, inherited)
    : family?.hasUnknownBase && 'a member of a base that was not found';
  if (base) code.gaps.add({ code: 'unresolved', message: `A library may have called it in place of ${base}.` });
}

/** The other declarations of a family are no uses of an override: its base stays, and stands in for it. */
export async function withoutOverrides(
  code: CodeCall,
  part: Part,
  { family }: References,
  sites: Site[],
): Promise<Site[]> {
  const own = await typeAround({ file: part.file, at: part.declaration.at });
  if (!own || sites.length === 0) return sites;
  const { name, parameters } = part.declaration;
  const isOwn = (type: Part | undefined): boolean => !type || keyOfPart(type) === keyOfPart(own);
  if (family) {
    // A member may be defined apart from its type.
    const definesOther = async (site: Site): Promise<boolean> => {
      const { declaration } = (await declaredAt(site)) ?? {};
      return declaration?.name === name && declaration.containers.at(-1) !== own.declaration.name;
    };
    const declares = ({ file, at }: Site, member: Member): boolean =>
      file.path === member.file.path &&
      (member.part?.declaration.attributes?.[0] ?? member.at) <= at &&
      at <= member.at;
    const left = sites.filter(
      (site) => !family.members.some((member) => !isOwn(member.type) && declares(site, member)),
    );
    const areDefinitions = family.members.length > 1 ? await Promise.all(left.map(definesOther)) : [];
    return left.filter((_, at) => !areDefinitions[at]);
  }
  const uses: Site[] = [];
  for (const site of sites)
    if ((await declaredAt(site))?.declaration.name !== name || isOwn(await typeAround(site))) uses.push(site);
  if (uses.length === sites.length) return sites;
  const inherited = await code.servers.ask(code, part.file.path, (server) =>
    new Lineage(code, server).membersOf(own, name),
  );
  const standsIn = ({ type, part: base }: Member): boolean =>
    !isOwn(type) &&
    type.declaration.kind !== 'interface' &&
    base?.declaration.parameters?.length === parameters?.length &&
    !/\babstract\b/.test(base?.declaration.signature ?? '');
  return inherited.some(standsIn) ? uses : sites;
}
