/**
 * Follows a change through the code, by syntax, to the files that name something whose type may have changed. A declaration's
 * type may have changed if its head names such a thing, or its body where no type is stated. What is used without being named,
 * as an operator is, is followed through the type or the module that has it.
 */
import { chunksOf, once } from '../base/async.ts';
import { grouped } from '../base/collections.ts';
import { escapeRegExp } from '../base/glob.ts';
import type { CodeCall } from '../code/call.ts';
import { mapFiles, offsetsOfWord, sourceFiles } from '../code/candidates.ts';
import type { ModuleGraph } from '../code/module-graph.ts';
import type { SourceFile } from '../code/source-file.ts';
import type { Part } from '../code/symbols.ts';
import { DEFAULT_EXPORT, isPlainMethod } from '../languages/common/impact.ts';
import { holds, type Import, importAt } from '../languages/common/imports.ts';
import {
  type Declaration,
  type FileSyntax,
  isFunction,
  isProse,
  isType,
  type SymbolKind,
} from '../languages/common/model.ts';
import { holderOf } from '../languages/common/source.ts';
import { languageOf } from '../languages/registry.ts';
import { asWord, contentPattern } from '../search/text/pattern.ts';
import type { Inferred } from './inferred-types.ts';

/** Which uses of a name carry the change further: none, all but calls, or all. */
export const Flow = { none: 0, values: 1, all: 2 } as const;
export type Flow = (typeof Flow)[keyof typeof Flow];

/** A search for more would be slow, and its pattern perhaps too long. */
const NAMES_AT_ONCE = 60;
/** Past this many, following costs more than it saves. */
const MAX_FOLLOWED_FILES = 1500;
const COMMON_NAME_FILES = 40;
const MAX_DEPENDENTS = 300;

/** An operator has none. */
const NAME = /^[\p{L}\p{N}_$#]+$/u;
const MEMBER_KINDS: SymbolKind[] = ['method', 'constructor', 'property', 'field'];

export const TYPE_NAME = /\b_*[A-Z]\w*/g;

/** May tell which inferred types read the same after the edit. */
type Spell = (all: Inferred[]) => Promise<Inferred[]>;

interface ChangedName {
  flow: Flow;
  /** A file can mean it only through an import. */
  needsImport: boolean;
}

/** `names` is undefined if all that the file offers may have changed, and empty if only those who hold it whole are meant. */
interface ChangedModule {
  path: string;
  names: string[] | undefined;
  flow: Flow;
  /** A path in the language of its importers, if it is in none. */
  like?: string;
}

function wordsPattern(names: Iterable<string>): string {
  return asWord([...names].map(escapeRegExp).join('|'));
}

/** The declarations around an offset that other code can name, but for those that are reached from their members. */
function visibleAround({ declarations }: FileSyntax, offset: number): Declaration[] {
  const around = declarations.filter(
    ({ whole, isLocal, kind }) => !isLocal && kind !== 'namespace' && holds(whole, offset),
  );
  const hasShare = ({ share }: Declaration): boolean => share !== undefined && holds(share, offset);
  const isOthers = (one: Declaration): boolean =>
    !hasShare(one) && around.some((other) => other.head === one.head && hasShare(other));
  return around.filter((one) => !isOthers(one) && !around.some(({ parent }) => declarations[parent] === one));
}

function carries({ text }: SourceFile, name: string, at: number, flow: Flow): boolean {
  const isCall = /^\s*[(<]/.test(text.slice(at + name.length, at + name.length + 4));
  return flow === Flow.all || (flow === Flow.values && !isCall);
}

export class Ripple {
  /** In the order in which they were reached. */
  readonly affected = new Set<string>();
  /** The names of what has changed itself. */
  readonly firstNames: string[] = [];
  /** Those that name the change itself. */
  readonly direct = new Set<string>();
  private readonly names = new Map<string, ChangedName>();
  private readonly waitingNames = new Set<string>();
  private readonly modules = new Set<string>();
  private readonly waitingModules: ChangedModule[] = [];
  private readonly inferred = new Set<string>();
  private readonly waitingTypes: Inferred[] = [];
  private keptTypes: Inferred[] = [];
  /** By file, the names that have been followed in it. */
  private readonly followed = new Map<SourceFile, Map<string, Flow>>();

  private hasGivenUp = false;

  /** `extensions` are those of one family of languages. */
  constructor(
    private readonly code: CodeCall,
    private readonly graph: ModuleGraph,
    private readonly extensions: string[],
    private readonly changed: string[],
  ) {
    for (const path of changed) this.affected.add(path);
  }

  /** Whether nothing has changed that another file could see. */
  get isStill(): boolean {
    return this.names.size + this.modules.size === 0 && !this.hasGivenUp;
  }

  /** For a change that names do not tell the reach of. */
  giveUp(): void {
    this.hasGivenUp = true;
  }

  addName(name: string, flow: Flow, needsImport = false): void {
    const known = this.names.get(name);
    if (known && known.flow >= flow && (needsImport || !known.needsImport)) return;
    const widest = Math.max(flow, known?.flow ?? flow) as Flow;
    this.names.set(name, { flow: widest, needsImport: needsImport && (known?.needsImport ?? true) });
    this.waitingNames.add(name);
  }

  addModule(module: ChangedModule): void {
    const key = JSON.stringify(module);
    if (this.modules.size < this.modules.add(key).size) this.waitingModules.push(module);
  }

  /** A declaration whose type may have changed. `shape` is how far the type that holds it carries that. */
  async addDeclaration(part: Part, flow: Flow, shape: Flow = Flow.all): Promise<void> {
    const { file, declaration } = part;
    const { exportedAs, shapesItsType, isPrivate, needsImport, isStructural, statesItsType } =
      file.language?.impact ?? {};
    const holder = holderOf(part);
    // It belongs to an object that is no declaration of its own, as in `export default { a }` or `f.a = …`.
    const isLoose = !holder && (declaration.containers.length > 0 || MEMBER_KINDS.includes(declaration.kind));
    if (isLoose && exportedAs) this.addModule({ path: file.path, names: undefined, flow: shape });
    const isMember = holder ? holder.kind !== 'namespace' : declaration.kind === 'method';
    if (isMember && (shapesItsType?.(part) ?? !isPlainMethod(part))) {
      // A constructor is called by the name of its type. It changes the instances only if fields get their types from it.
      const most = isStructural && !statesItsType?.(part) ? Flow.all : Flow.values;
      const reach = declaration.kind === 'constructor' ? (Math.min(flow, most) as Flow) : shape;
      if (holder) await this.addDeclaration({ ...part, declaration: holder }, reach, reach);
      else this.addName(declaration.containers.at(-1) ?? declaration.name, reach);
      // Any use of the member needs a value of that type, so following the type is enough.
      if (reach === Flow.all) return;
    }
    const name = holder || isMember || !exportedAs ? declaration.name : exportedAs(part);
    if (isPrivate?.(file)) this.addModule({ path: file.path, names: undefined, flow: Flow.none });
    else if (name === DEFAULT_EXPORT) this.addModule({ path: file.path, names: [name], flow });
    else if (name && !NAME.test(name)) this.addModule({ path: file.path, names: undefined, flow });
    else if (name && (holder || isMember || !needsImport?.(part))) this.addName(name, flow);
    else if (name) this.offer(file, name, flow);
    await this.follow(file, declaration.name, flow);
  }

  /** A declaration whose body has changed, or uses what has. `now` is its new version, if it has one. */
  addBody(part: Part, now = part): void {
    const { statesItsType, membersSetBy } = part.file.language?.impact ?? {};
    const set = isFunction(part.declaration) ? [part, now].flatMap((one) => membersSetBy?.(one) ?? []) : [];
    const hasStatedType = statesItsType?.(part) && statesItsType(now);
    for (const member of [...set.map(({ name }) => name), ...(hasStatedType ? [] : [undefined])]) {
      const key = `${member} ${part.declaration.at} ${part.file.path}`;
      if (this.inferred.size < this.inferred.add(key).size) this.waitingTypes.push({ part, member });
    }
  }

  /** Follows the uses of a name within one file. */
  async follow(file: SourceFile, name: string, flow: Flow): Promise<void> {
    const known = this.followed.get(file) ?? new Map<string, Flow>();
    if ((known.get(name) ?? -1) >= flow) return;
    this.followed.set(file, known.set(name, flow));
    const syntax = await file.syntax();
    for (const { index: at } of file.text.matchAll(new RegExp(wordsPattern([name]), 'gu'))) {
      const statement = importAt(syntax, at);
      if (statement) await this.followImport(file, statement, name, flow);
      else await this.followUse(file, syntax, name, at, flow);
    }
  }

  /** Returns false if it gave up, so that any file may be affected. */
  async run(spell: Spell): Promise<boolean> {
    for (let isFirst = true; await this.hasMoreToFollow(spell); isFirst = false) {
      const [names, modules] = [[...this.waitingNames], this.waitingModules.splice(0)];
      this.waitingNames.clear();
      if (isFirst) this.firstNames.push(...names);
      const reached: string[][] = [];
      for (const alike of grouped(modules, ({ path, ...rest }) => JSON.stringify(rest)).values())
        reached.push(await this.importersOf(alike));
      // Those who name a changed member come before those who only hold its type.
      for (const alike of grouped(names, (name) => this.names.get(name)?.flow === Flow.none).values())
        for (const batch of chunksOf(alike, NAMES_AT_ONCE)) reached.push(await this.usersOf(batch));
      for (const path of reached.flat()) this.affected.add(path);
      for (const path of isFirst ? reached.flat() : []) this.direct.add(path);
      if (this.affected.size > MAX_FOLLOWED_FILES) return false;
    }
    return !this.hasGivenUp;
  }

  private async hasMoreToFollow(spell: Spell): Promise<boolean> {
    // A type that is spelt as before is another all the same, if it names one that has changed.
    const isNew = ({ spelling }: Inferred): boolean =>
      spelling?.match(TYPE_NAME)?.some((name) => this.names.get(name)?.flow === Flow.all) ?? spelling === undefined;
    for (;;) {
      if (this.waitingTypes.length > 0) this.keptTypes.push(...(await spell(this.waitingTypes.splice(0))));
      const changed = this.keptTypes.filter(isNew);
      if (changed.length === 0) return this.waitingNames.size + this.waitingModules.length > 0;
      this.keptTypes = this.keptTypes.filter((one) => !isNew(one));
      for (const { part, member } of changed) {
        if (member) this.addName(member, Flow.all);
        else await this.addDeclaration(part, Flow.all);
      }
    }
  }

  private async followUse(file: SourceFile, syntax: FileSyntax, name: string, at: number, flow: Flow): Promise<void> {
    const around = visibleAround(syntax, at);
    if (around.length === 0 && !isProse(syntax, at)) await this.followStatement(file, name, at, flow);
    for (const declaration of around) await this.followInto({ file, syntax, declaration }, name, at, flow);
  }

  private async followInto(part: Part, name: string, at: number, flow: Flow): Promise<void> {
    const { file, syntax, declaration } = part;
    const { hasTypesInProse } = file.language?.impact ?? {};
    const { body, head } = declaration;
    // A type that asks for a member of this name may no longer be met.
    const asker = declaration.at === at && holderOf(part);
    if (asker && file.language?.symbols.isStructural?.(asker))
      await this.addDeclaration({ ...part, declaration: asker }, Flow.all);
    if (!carries(file, name, at, flow) || declaration.at === at) return;
    if (isProse(syntax, at) && !hasTypesInProse?.(part, at)) return;
    const isInBody = body !== undefined && at >= Math.max(body[0], head);
    if (isInBody && !isType(declaration)) return this.addBody(part);
    // An heir takes over its base's constructor, and no more has changed.
    await this.addDeclaration(part, isType(declaration) && !isInBody ? flow : Flow.all);
  }

  /** A statement at the top of a file may offer the name to others, or add its value to something that is offered. */
  private async followStatement(file: SourceFile, name: string, at: number, flow: Flow): Promise<void> {
    const exports = file.language?.impact?.mayExport?.(file) ? (await file.names())?.exports : undefined;
    if (!exports?.length) return;
    const statement = exports.find(({ span }) => holds(span, at));
    const listed = statement?.names.filter((one) => one.name === name) ?? [];
    for (const { local } of listed) this.offer(file, local, flow);
    if (listed.length === 0 && (statement || carries(file, name, at, flow)))
      this.addModule({ path: file.path, names: undefined, flow });
  }

  private offer({ path, language }: SourceFile, name: string, flow: Flow): void {
    if (name === DEFAULT_EXPORT) this.addModule({ path, names: [name], flow });
    else this.addName(name, flow, true);
    if (language?.impact?.modulesAreValues) this.addModule({ path, names: [], flow: Flow.all });
  }

  private async followImport(file: SourceFile, statement: Import, name: string, flow: Flow): Promise<void> {
    for (const { local } of statement.names.filter((one) => one.name === name && one.local !== name))
      await this.followBinding(file, statement, local, flow);
  }

  /** What an import binds under this name has changed. */
  async followBinding(file: SourceFile, statement: Import, local: string, flow: Flow): Promise<void> {
    if (statement.kind === 'reexport') return this.offer(file, local, flow);
    const { passesImportsOn, unknownIsSilent } = file.language?.impact ?? {};
    if (passesImportsOn && !(unknownIsSilent && flow === Flow.none))
      this.addModule({ path: file.path, names: [local], flow });
    await this.follow(file, local, flow);
  }

  /** The changed files, and all that import them at any remove. Undefined if they are many, or if others may depend on them too. */
  private readonly dependents = once(async () => {
    const found = new Set(this.changed);
    if (!this.changed.every((path) => languageOf(path)?.impact?.dependsOnlyByImport)) return undefined;
    for (let last = this.changed; last.length > 0; ) {
      const importers = new Set((await this.graph.importersOf(last)).map(({ file }) => file.path));
      last = [...importers].filter((path) => !found.has(path));
      for (const path of last) found.add(path);
      if (found.size > MAX_DEPENDENTS) return undefined;
    }
    return found;
  });

  private async usersOf(names: string[]): Promise<string[]> {
    const source = wordsPattern(names);
    const pattern = contentPattern(source, { regex: true, case: 'sensitive' });
    const naming = await sourceFiles(await this.code.search(), this.extensions, pattern);
    // A common name is mostly that of other things.
    const dependents = naming.length > COMMON_NAME_FILES ? await this.dependents() : undefined;
    const paths = dependents ? naming.filter((path) => dependents.has(path)) : naming;
    if (paths.length > MAX_FOLLOWED_FILES) return paths;
    const flows = names.some((name) => this.names.get(name)?.flow !== Flow.none);
    const unread = paths.filter((path) => flows || !this.affected.has(path));
    return mapFiles(this.code, unread, async (file) => {
      const syntax = file.language && (await file.syntax().catch(() => undefined));
      if (!syntax) return [file.path];
      const meant = [...new Set(file.text.match(new RegExp(source, 'gu')))].filter((name) =>
        this.mayMean(file, syntax, name),
      );
      for (const name of meant) await this.follow(file, name, (this.names.get(name) as ChangedName).flow);
      return meant.length > 0 ? [file.path] : [];
    });
  }

  private mayMean({ text, language }: SourceFile, { imports }: FileSyntax, name: string): boolean {
    if (!this.names.get(name)?.needsImport || text.includes(`.${name}`)) return true;
    // A module that is held as a value can be taken apart without a dot.
    const holdsModule = ({ kind, names }: Import): boolean =>
      !language?.impact?.passesImportsOn && (kind === 'load' || names.some((one) => one.kind === 'namespace'));
    return imports.some(
      (statement) =>
        statement.kind === 'patch' ||
        holdsModule(statement) ||
        statement.names.some((one) => one.name === name || one.kind === 'star'),
    );
  }

  /** Follows a module that an import binds to a name, where that name is used with no member after it. */
  private async holdsWhole(file: SourceFile, statement: Import, flow: Flow): Promise<boolean> {
    const local = statement.names.find(({ kind }) => kind === 'namespace')?.local;
    if (!local || !file.language?.impact?.modulesAreValues) return false;
    if (statement.kind === 'reexport') {
      this.offer(file, local, flow);
      return true;
    }
    const syntax = await file.syntax();
    const bare = offsetsOfWord(file, local).filter(
      (at) => file.text[at + local.length] !== '.' && !holds(statement.span, at) && !isProse(syntax, at),
    );
    for (const at of bare) await this.followUse(file, syntax, local, at, flow);
    return bare.length > 0;
  }

  /** The modules differ only in their paths. */
  private async importersOf(modules: ChangedModule[]): Promise<string[]> {
    const [{ names, flow, like }] = modules;
    const reached: string[] = [];
    const paths = modules.map(({ path }) => path);
    const needed = names?.length === 0 ? languageOf(paths[0])?.modules?.linking?.takesUnnamed : undefined;
    for (const { file, statement } of await this.graph.importersOf(paths, like, needed)) {
      const passesOn = statement.kind === 'reexport' || file.language?.impact?.passesImportsOn;
      const isOpen = statement.names.length === 0 || statement.names.some(({ kind }) => kind === 'star');
      if (isOpen && passesOn) this.addModule({ path: file.path, names, flow });
      // Two modules that it passes on may now have a name in common.
      if (isOpen && statement.kind === 'reexport' && names?.length !== 0) reached.push(file.path);
      if (await this.holdsWhole(file, statement, flow)) reached.push(file.path);
      const held = names?.filter((name) => name === DEFAULT_EXPORT || file.text.includes(name));
      if (held?.length === 0) continue;
      const bound = statement.names.filter(
        ({ kind, name, local }) => local !== '' && (!held || held.includes(kind === 'named' ? name : DEFAULT_EXPORT)),
      );
      const isWhole = isOpen || statement.names.some(({ kind }) => kind === 'namespace');
      if (bound.length === 0 && !isWhole) continue;
      reached.push(file.path);
      for (const { local } of bound) await this.followBinding(file, statement, local, flow);
      for (const name of isWhole ? (held ?? []) : []) if (name !== DEFAULT_EXPORT) await this.follow(file, name, flow);
      if (statement.kind === 'load') await this.followUse(file, await file.syntax(), '', statement.span[1] + 1, flow);
    }
    return reached;
  }
}
