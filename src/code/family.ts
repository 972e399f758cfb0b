/** A member, what it overrides and what overrides it. A call of one may run any, so they can only share a name. */
import { inParallel } from '../base/async.ts';
import { isFunction } from '../languages/common/model.ts';
import { keyOfPart, type Lineage, type Member, membersIn, typeAround } from './lineage.ts';
import { keyOf } from './mentions.ts';
import type { Site } from './servers/loaded-server.ts';
import type { Part } from './symbols.ts';

/** `bases` stops at the members through which a call can reach this one. */
export type FamilyReach = 'whole' | 'bases';

export interface Family {
  members: Member[];
  /** Members of that name in the roots that are no part of it. */
  rivals: Member[];
  /** Those of `members` that lie in a library. */
  inLibraries: Member[];
  /** Whether its type has a base that could not be traced, and that may have it too. */
  hasUnknownBase: boolean;
  /** The types whose `self` may have one of the members. Undefined where no rival made it worth finding out. */
  related: Set<string> | undefined;
  /** Whether a type with several bases brings two of the members together. */
  hasMixins: boolean;
}

export interface FamilySearch {
  name: string;
  /** Where the name stands in the roots. */
  mentions: Site[];
  /** Uses on a value that may have several types. */
  selections: Site[];
  /** Uses on `self`. */
  ownSelections: Site[];
  reach: FamilyReach;
  librariesMayDeclare(): Promise<boolean>;
}

function isOverridable({ part, file }: Member): boolean {
  return !part || (file.language?.symbols.isOverridable?.(part) ?? true);
}

/** Overloads of a name have families of their own. */
function fits({ part }: Member, own: Member): boolean {
  const [one, other] = [part, own.part].map((each) => each?.declaration.parameters?.join().replace(/\s|\w+::/g, ''));
  return one === other;
}

function isStructural({ file, declaration }: Part): boolean {
  return file.language?.symbols.isStructural?.(declaration) ?? false;
}

/** Whether a type has every method of a protocol. Attributes can come from anywhere. */
async function conforms(lineage: Lineage, type: Part, { syntax, declaration }: Part): Promise<boolean> {
  const methods = syntax.declarations.filter(
    (one) => syntax.declarations[one.parent] === declaration && isFunction(one),
  );
  for (const { name } of methods) if ((await lineage.membersOf(type, name)).length === 0) return false;
  return true;
}

function isTwin(one: Member, other: Member): boolean {
  const homeOf = ({ file, type: { declaration } }: Member): string =>
    `${file.language?.symbols.stubOf?.(file.path) ?? file.path} ${declaration.containers} ${declaration.name}`;
  return homeOf(one) === homeOf(other) && !one.type.declaration.isLocal;
}

class FamilyFinder {
  private readonly members = new Map<string, Member>();
  private namesakes: Member[] = [];
  private related: Set<string> | undefined;
  private hasMixins = false;

  constructor(
    private readonly lineage: Lineage,
    private readonly own: Member,
    private readonly search: FamilySearch,
  ) {}

  async find(): Promise<Family> {
    const { lineage, own, search } = this;
    for (const file of new Set(search.mentions.map((site) => site.file)))
      this.namesakes.push(...(await membersIn(file, search.name)));
    this.add([own, ...(await this.inheritedBy(own.type))]);
    for (let size = 0; size < this.members.size; ) {
      size = this.members.size;
      await this.grow();
      if (search.reach === 'bases') break;
    }
    const members = [...this.members.values()];
    const inLibraries: Member[] = [];
    for (const member of members) if (await lineage.code.servers.isLibrary(member.file)) inLibraries.push(member);
    const hasUnknownBase = (await lineage.ancestorsOf(own.type)).some((type) => lineage.untraced.has(keyOfPart(type)));
    return {
      members,
      inLibraries,
      hasUnknownBase,
      rivals: this.rivals,
      related: this.related,
      hasMixins: this.hasMixins,
    };
  }

  private get rivals(): Member[] {
    return this.namesakes.filter((one) => !this.has(one));
  }

  private has(site: Site): boolean {
    return this.members.has(keyOf(site));
  }

  private add(members: Member[]): void {
    for (const member of members) this.members.set(keyOf(member), member);
  }

  /** The members of the name that a type has or overrides. */
  private async inheritedBy(type: Part): Promise<Member[]> {
    const all = (await this.lineage.membersOf(type, this.search.name)).filter((one) => fits(one, this.own));
    return all.some(isOverridable) ? all : all.filter((one) => keyOfPart(one.type) === keyOfPart(type));
  }

  private async grow(): Promise<void> {
    const { own, search } = this;
    const isWhole = search.reach === 'whole';
    this.add(
      this.rivals.filter((one) => fits(one, own) && [...this.members.values()].some((known) => isTwin(one, known))),
    );
    for (const { type } of isWhole ? this.rivals : []) {
      const inherited = await this.inheritedBy(type);
      if (inherited.some((one) => this.has(one))) this.add(inherited);
    }
    await this.addStructural();
    if (isWhole) await this.addExpected();
    if (this.rivals.length === 0 && !(await search.librariesMayDeclare())) return;
    await this.addMixedIn();
    if (isWhole) await this.addAlternatives();
  }

  /** A base may use a member that it does not declare, and expect it of each heir. */
  private async addExpected(): Promise<void> {
    const { lineage, search } = this;
    for (const site of this.rivals.length > 0 ? search.ownSelections : []) {
      const base = await typeAround(site);
      if (!base || (await lineage.membersOf(base, search.name)).length > 0) continue;
      const heirs: Member[] = [];
      for (const one of this.namesakes) if (await lineage.derives(one.type, base)) heirs.push(one);
      if (heirs.some((one) => this.has(one))) this.add(heirs);
    }
  }

  private async addStructural(): Promise<void> {
    const isWhole = this.search.reach === 'whole';
    for (const protocol of this.namesakes.filter(({ type }) => isStructural(type))) {
      const others = !isWhole ? [this.own] : this.has(protocol) ? this.rivals : [...this.members.values()];
      for (const { type } of others)
        if (await conforms(this.lineage, type, protocol.type)) this.add([protocol, ...(await this.inheritedBy(type))]);
    }
  }

  /** An heir with several bases makes one member override another that it knows nothing of. */
  private async addMixedIn(): Promise<void> {
    const { lineage, own, search } = this;
    const types: Part[] = [];
    for (const { type, file } of search.reach === 'whole' ? this.members.values() : [own])
      if (!(await lineage.code.servers.isLibrary(file))) types.push(type);
    const related = [...types];
    for (const heir of types.length > 0 ? await lineage.possibleHeirsOf(types) : []) {
      related.push(heir);
      if (heir.declaration.bases.length < 2) continue;
      const inherited = await this.inheritedBy(heir);
      const isOurs = (one: Member): boolean => (search.reach === 'whole' ? this.has(one) : keyOf(one) === keyOf(own));
      if (!inherited.some(isOurs)) continue;
      types.push(heir);
      for (const one of inherited.filter((member) => !this.has(member))) {
        // What overrides it is no way to it.
        if (search.reach === 'bases' && (await this.inheritedBy(one.type)).some(isOurs)) continue;
        this.add([one]);
        this.hasMixins = true;
      }
    }
    for (const type of types) related.push(...(await lineage.ancestorsOf(type)));
    this.related = new Set(related.map(keyOfPart));
  }

  /** One use on a value of several types ties their members together. */
  private async addAlternatives(): Promise<void> {
    const { lineage, search } = this;
    await inParallel(search.selections, 8, async (site) => {
      const definitions = (await lineage.definitionsAt(site)) ?? [];
      if (!definitions.some((one) => this.has(one))) return;
      for (const { file, at } of definitions.filter((one) => !this.has(one))) {
        const member = (await membersIn(file, search.name)).find((one) => one.at === at);
        if (member) this.add([member, ...(await this.inheritedBy(member.type))]);
      }
    });
  }
}

/** Undefined unless a member is declared there, in a language whose server does not follow overrides. */
export async function familyOf(
  lineage: Lineage,
  { file, at }: Site,
  search: FamilySearch,
): Promise<Family | undefined> {
  const members = file.language?.symbols.hasUnfollowedOverrides ? await membersIn(file, search.name) : [];
  const own = members.find((member) => member.at === at);
  return own && new FamilyFinder(lineage, own, search).find();
}
