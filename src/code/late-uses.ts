/** Judges the hits of a name that no server can trace: those on values of unknown type, and those in strings. */
import { once } from '../base/async.ts';
import type { Gap } from '../base/gaps.ts';
import { holds } from '../languages/common/imports.ts';
import { allows, type LateBinding } from '../languages/common/late-binding.ts';
import { isFunction, isType } from '../languages/common/model.ts';
import { contentPattern } from '../search/text/pattern.ts';
import type { CodeCall } from './call.ts';
import { mapFiles, sourceFiles } from './candidates.ts';
import { computedNameGap } from './computed-names.ts';
import type { Family } from './family.ts';
import { declaredAt, keyOfPart, type Lineage, typeAround, typesAt } from './lineage.ts';
import { keyOf, kinOf, mentionsOf } from './mentions.ts';
import { declaresMember, type Hit, hitsIn } from './name-uses.ts';
import type { Site } from './servers/loaded-server.ts';
import type { SourceFile } from './source-file.ts';
import type { Part } from './symbols.ts';

export type Verdict = 'ours' | 'other' | 'unknown';

/** A global or a member whose uses are being looked for. */
export interface LateSubject {
  name: string;
  site: Site;
  part: Part | undefined;
  /** Undefined for a global. */
  family: Family | undefined;
  /** Every hit of the name. */
  hits: Hit[];
  /** Whether the server has traced a hit to it. */
  isFound(site: Site): boolean;
  isInNoLibrary(): Promise<boolean>;
  /** The members of that name in libraries. Undefined if they are not known. */
  inLibraries(): Promise<Hit[] | undefined>;
}

/** Whether the server is worth asking about a hit in code. */
export function mayBeUse({ role, receiver, isInClassBody }: Hit, isMember: boolean): boolean {
  if (role === 'member') return receiver?.kind !== 'literal' && (isMember || receiver?.kind === 'other');
  if (role === 'variable') return !isMember || Boolean(isInClassBody);
  return role === 'keyword' || role === (isMember ? 'attribute' : 'import');
}

export class LateUses {
  /** The files that have the global under its name. */
  private readonly exporters: SourceFile[];
  private readonly isClass: boolean;
  /** Data is named in keys and keywords too, which code is not. */
  private readonly isData: boolean;

  constructor(
    private readonly code: CodeCall,
    private readonly lineage: Lineage,
    private readonly rules: LateBinding,
    private readonly subject: LateSubject,
  ) {
    const { hits, part, site, isFound } = subject;
    const bindings = hits.filter((hit) => isFound(hit) && (hit.role === 'import' || hit.role === 'export'));
    this.exporters = [...new Set([site, ...bindings].map(({ file }) => file))];
    this.isClass = part !== undefined && isType(part.declaration);
    this.isData = !this.isClass && !(part && isFunction(part.declaration));
  }

  async judge(hit: Hit): Promise<Verdict> {
    const { family, name } = this.subject;
    const doubtIf = (isPossible: unknown): Verdict => (isPossible ? 'unknown' : 'other');
    switch (hit.role) {
      case 'member':
        if (!mayBeUse(hit, family !== undefined)) return 'other';
        return family ? this.memberOn(hit, family) : this.globalOn(hit);
      case 'path':
        return family ? this.memberByPath(hit, family) : this.globalByPath(hit);
      case 'export':
        return !family && this.exporters.includes(hit.file) ? 'ours' : 'other';
      case 'keyword':
        // Settings are constants, and are overridden by keyword.
        return doubtIf(this.isData && (family || name === name.toUpperCase()));
      case 'key':
        return doubtIf((family ? this.isData : this.isClass) && (await this.mayBeNamedBy(hit)));
      case 'template':
        return doubtIf(family);
      case 'example': {
        const isSelected = hit.file.text[hit.at - 1] === '.';
        if (family) return doubtIf(isSelected);
        const isThrough = ({ path }: SourceFile): boolean =>
          hit.file.text.endsWith(`${this.rules.moduleOf(path).at(-1)}.`, hit.at);
        const isOurs = isSelected ? this.exporters.some(isThrough) : this.exporters.includes(hit.file);
        return isOurs ? 'ours' : doubtIf(await this.mayBeNamedBy(hit, true));
      }
      case 'name':
        return doubtIf(await this.mayBeNamedBy(hit));
      case 'code':
        // A class spells its own name out in the text that describes an instance.
        return doubtIf(
          !family &&
            !(this.isClass && hit.file.text[hit.at + name.length] === '(') &&
            (await this.mayBeNamedBy(hit, true)),
        );
      case 'label':
        return this.subject.isFound({ file: hit.file, at: hit.labelled ?? -1 }) ? 'ours' : 'other';
      case 'variable':
      case 'import':
        return doubtIf(mayBeUse(hit, family !== undefined));
      default:
        return 'other';
    }
  }

  /** The hits of the name in templates and settings. */
  async inOtherFiles(): Promise<Hit[]> {
    const { otherFiles } = this.rules;
    const { name } = this.subject;
    const sites = await mentionsOf(this.code, name, otherFiles.extensions);
    return sites.map(({ file, at }) => ({ ...otherFiles.useAt(file, at, name), file }));
  }

  /** Where the program may get at it, and no edit could follow. */
  async doubts(): Promise<Gap[]> {
    const { code, rules } = this;
    const { name, family, part, site } = this.subject;
    const computed: Site[] = [];
    for (const hit of await this.hitsWhere(rules.fragmentsOf(name), name))
      if (hit.role === 'computed' && mayBeUse({ ...hit, role: 'member' }, family !== undefined))
        if (!(family && (await this.isOnStranger(hit, family)))) computed.push(hit);
    const isAttribute =
      this.subject.hits.some((hit) => hit.role === 'attribute' && keyOf(hit) === keyOf(site)) &&
      part?.declaration.kind === 'field';
    const namesakes =
      this.isClass || isAttribute
        ? await this.filesWhere(rules.namedAfter(name, this.isClass ? 'class' : 'attribute'))
        : [];
    const type = isAttribute && !family?.inLibraries.length ? await typeAround(site) : undefined;
    const framework = type && (await this.lineage.ancestorsOf(type)).find(({ file }) => rules.isFramework(file.path));
    const gaps: Gap[] = [
      computedNameGap(code, name, computed),
      {
        code: 'unresolved',
        places: namesakes.map(code.display),
        message: (files) => `Names in ${files} are made from ${name}, and may be how the program finds it.`,
      },
    ];
    if (framework)
      gaps.push({
        code: 'unresolved',
        message: `Its class derives from ${framework.declaration.name}, whose library may read "${name}" or store it as data.`,
      });
    return gaps.filter(({ places }) => places?.length !== 0);
  }

  /** The texts that tests expect, and that may quote the name which it has at run time. */
  expectations(): Hit[] {
    const { hits, name } = this.subject;
    const isCited = ({ file: { text }, at }: Hit): boolean =>
      /[.'"]/.test(text[at - 1]) || text[at + name.length] === '(';
    return this.isData ? [] : hits.filter((hit) => hit.role === 'expected' && (this.isClass || isCited(hit)));
  }

  private async filesWhere(source: string | undefined): Promise<string[]> {
    if (!source) return [];
    const { own } = kinOf(this.code, this.subject.site.file.path);
    return sourceFiles(await this.code.search(), own, contentPattern(source, { regex: true, case: 'sensitive' }));
  }

  private async hitsWhere(source: string | undefined, name: string): Promise<Hit[]> {
    return mapFiles(this.code, await this.filesWhere(source), (file) => hitsIn(file, name));
  }

  /** Whether it is on the `self` of a class that can have none of the members. */
  private async isOnStranger(hit: Hit, { related }: Family): Promise<boolean> {
    const type = /^(self|super)$/.test(hit.receiver?.kind ?? '') ? await typeAround(hit) : undefined;
    if (!type || !related || related.has(keyOfPart(type))) return false;
    const ancestors = await this.lineage.ancestorsOf(type);
    if (ancestors.some((one) => this.lineage.untraced.has(keyOfPart(one)))) return false;
    return (await this.lineage.membersOf(type, this.rules.forwarder)).length === 0;
  }

  private async typesOf(hit: Hit): Promise<Part[]> {
    const { file, receiver } = hit;
    if (receiver?.kind !== 'other') return [(await typeAround(hit)) ?? []].flat();
    const sites = receiver.last && (await this.lineage.definitionsAt({ file, at: receiver.last.at }, 'typeDefinition'));
    return typesAt(sites ?? []);
  }

  private async moduleOf({ file, receiver }: Hit): Promise<SourceFile | undefined> {
    const { last } = receiver ?? {};
    const sites = last && (await this.lineage.definitionsAt({ file, at: last.at }));
    return sites?.find((site) => site.at === 0 && !site.file.text.startsWith(last?.name ?? ''))?.file;
  }

  private async memberOn(hit: Hit, family: Family): Promise<Verdict> {
    const { lineage } = this;
    const ours = new Set(family.members.map(keyOf));
    const types = await this.typesOf(hit);
    const found = await Promise.all(types.map((type) => lineage.membersOf(type, this.subject.name)));
    if (found.length > 0 && found.every((members) => members.length > 0)) {
      const count = found.filter((members) => members.some((one) => ours.has(keyOf(one)))).length;
      return count === 0 ? 'other' : count === found.length ? 'ours' : 'unknown';
    }
    for (const { type } of hit.receiver?.kind === 'self' && types[0] ? family.members : [])
      if (await lineage.derives(type, types[0])) return 'ours';
    if ((await this.isOnStranger(hit, family)) || (await this.moduleOf(hit))) return 'other';
    for (const type of types) if ((await lineage.membersOf(type, this.rules.forwarder)).length > 0) return 'unknown';
    const own = this.subject.hits.filter((one) => ours.has(keyOf(one)));
    if (family.inLibraries.length === 0 && !own.some(({ takes }) => allows(takes, hit.call))) return 'other';
    const others = await this.otherMeanings();
    const isOnlyMeaning = others && !others.some(({ takes }) => allows(takes, hit.call));
    return isOnlyMeaning && !(await this.mayBeForeign(hit)) ? 'ours' : 'unknown';
  }

  /** All else that could give a value a member of this name. Undefined if that is not known. */
  private readonly otherMeanings = once(async () => {
    const { hits, isFound, name, inLibraries } = this.subject;
    const makesOne = async (hit: Hit): Promise<boolean> => {
      if (hit.role === 'keyword') return this.isData;
      if (hit.isQuoted && hit.role !== 'member')
        return this.isData && hit.role !== 'template' && hit.role !== 'example';
      if (hit.role !== 'variable') return hit.role === 'attribute' || hit.role === 'import' || Boolean(hit.isAssigned);
      return (await declaredAt(hit))?.declaration.parent === -1;
    };
    // Parsers of options make `dry_run` of `--dry-run`.
    if (this.isData && (await this.filesWhere(`--${name.replaceAll('_', '-')}\\b`)).length > 0) return undefined;
    const others = (await inLibraries())?.slice();
    for (const hit of hits) if (!isFound(hit) && (await makesOne(hit))) others?.push(hit);
    return others;
  });

  /** Whether the receiver may have members that no file declares. */
  private async mayBeForeign({ file, at, receiver }: Hit): Promise<boolean> {
    const { family, part } = this.subject;
    // A wrapper is often named after what it calls, and clients of remote services make their methods up.
    const wraps = (one: Part | undefined): boolean => one?.file.path === file.path && holds(one.declaration.whole, at);
    if (family ? receiver?.first === 'self' && family.members.some((one) => wraps(one.part)) : wraps(part)) return true;
    // A library that is not installed could have any member.
    for (const { moduleSpan, module, isConditional } of (await file.syntax()).imports) {
      if (isConditional || module.startsWith('.')) continue;
      if (!(await this.lineage.definitionsAt({ file, at: moduleSpan[1] - 1 }))?.length) return true;
    }
    return false;
  }

  /** Whether a string that is just the name could be used to look the symbol up. */
  private async mayBeNamedBy({ file, isConstant }: Hit, isCode = false): Promise<boolean> {
    const { family, hits, isFound } = this.subject;
    const near = hits.filter((hit) => hit.file === file && !hit.isQuoted);
    const declaresOther = async (hit: Hit): Promise<boolean> =>
      declaresMember(hit) || (await declaredAt(hit))?.declaration.parent === -1;
    // In a file that has a namesake and knows nothing of this one, it is the namesake's.
    const isNamesakes = !near.some(isFound) && (await Promise.all(near.map(declaresOther))).includes(true);
    if (isNamesakes) return false;
    if (family || this.isClass || isCode || (this.exporters.includes(file) && !isConstant)) return true;
    return this.exporters.some(({ text }) => this.rules.selfReflection.test(text)) || this.isModuleAValue();
  }

  private async globalOn(hit: Hit): Promise<Verdict> {
    const module = await this.moduleOf(hit);
    if (module && this.exporters.some(({ path }) => path === module.path)) return 'ours';
    if (module)
      return module.text.includes(this.subject.name) || (await this.code.servers.isLibrary(module))
        ? 'other'
        : 'unknown';
    const first = hit.receiver?.first;
    const imports = first ? await hitsIn(hit.file, first) : [];
    // An import that leads nowhere may be of this very module.
    const isOurName = this.exporters.some(({ path }) => this.rules.moduleOf(path).at(-1) === hit.receiver?.last?.name);
    if (isOurName && imports.some(({ role }) => role === 'import' || role === 'module')) return 'unknown';
    const types = await this.typesOf(hit);
    const members = await Promise.all(types.map((type) => this.lineage.membersOf(type, this.subject.name)));
    if (members.length > 0 && members.every(({ length }) => length > 0)) return 'other';
    const own = this.subject.hits.find((one) => keyOf(one) === keyOf(this.subject.site));
    if (!allows(own?.takes, hit.call)) return 'other';
    const hasOtherMeaning = this.subject.hits.some(declaresMember) || (await this.subject.inLibraries())?.length !== 0;
    if (!hasOtherMeaning && (await this.loadsModules()))
      return (await this.isOnlyGlobal()) && !(await this.mayBeForeign(hit)) ? 'ours' : 'unknown';
    return (await this.isModuleAValue()) ? 'unknown' : 'other';
  }

  private readonly loadsModules = once(async () => (await this.filesWhere(this.rules.loadingModules)).length > 0);

  /** Whether its module is handed around, and no other has the name. */
  private async isOnlyGlobal(): Promise<boolean> {
    return (await this.otherMeanings())?.length === 0 && (await this.subject.isInNoLibrary()) && this.isModuleAValue();
  }

  /** Whether a module that has the global is handed on as a value, or is loaded by a string. */
  private readonly isModuleAValue = once(async () => {
    for (const exporter of this.exporters) {
      const name = this.rules.moduleOf(exporter.path).at(-1);
      const hits = name ? await this.hitsWhere(this.rules.takingModule(name), name) : [];
      for (const hit of hits.filter(({ isSelectedFrom }) => !isSelectedFrom)) {
        if (hit.role === 'path' && !/[.\w]/.test(hit.file.text[hit.at + (name as string).length])) return true;
        if (hit.role === 'text' && hit.file.text[hit.at - 1] === '.') return true;
        if (hit.role === 'name' && this.rules.moduleOf(exporter.path).length === 1) return true;
        const sites = hit.role === 'variable' || hit.role === 'member' ? await this.lineage.definitionsAt(hit) : [];
        if (sites?.some(({ file, at }) => at === 0 && file.path === exporter.path)) return true;
      }
    }
    return false;
  });

  private globalByPath({ qualifier = [] }: Hit): Verdict {
    const modules = this.exporters.map(({ path }) => this.rules.moduleOf(path));
    if (modules.some((module) => module.length > 0 && `${module}` === `${qualifier}`)) return 'ours';
    const others = new Set(this.subject.hits.filter(({ isQuoted }) => !isQuoted).map(({ file }) => file.path));
    if ([...others].some((path) => `${this.rules.moduleOf(path)}` === `${qualifier}`)) return 'other';
    const isNear = modules.some((module) => module[0] === qualifier[0] || module.at(-1) === qualifier.at(-1));
    return isNear || this.isClass ? 'unknown' : 'other';
  }

  private async memberByPath({ qualifier = [] }: Hit, { members, rivals }: Family): Promise<Verdict> {
    const isMeant = ({ type: { file, declaration } }: Family['members'][number]): boolean =>
      `${[...this.rules.moduleOf(file.path), ...declaration.containers, declaration.name]}` === `${qualifier}`;
    if (members.some(isMeant)) return 'ours';
    const files = new Set(this.subject.hits.map(({ file }) => file.path));
    const isGlobal = [...files].some((path) => `${this.rules.moduleOf(path)}` === `${qualifier}`);
    if (qualifier.length === 0 || isGlobal || rivals.some(isMeant)) return 'other';
    // It may lead through objects, from the same package.
    const isInPackage = qualifier.length > 1 && qualifier[0] === this.rules.moduleOf(this.subject.site.file.path)[0];
    return isInPackage && (await this.otherMeanings())?.length === 0 ? 'ours' : 'unknown';
  }
}
