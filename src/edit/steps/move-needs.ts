/** What moved code takes from around it, and how its new file gets the same. */
import { dirname } from 'node:path';
import { grouped } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import type { Site } from '../../code/servers/loaded-server.ts';
import type { SourceFile } from '../../code/source-file.ts';
import type { Binding, Import, ImportShape } from '../../languages/common/imports.ts';
import {
  type Bound,
  bindingsOf,
  type Meaning,
  meaningOfImport,
  meaningThroughStar,
} from '../../languages/common/meanings.ts';
import { moduleLike } from '../../languages/common/modules.ts';
import type { NameUse, TopName } from '../../languages/common/names.ts';
import type { Splice } from '../draft.ts';
import { importRulesOf } from './import-edits.ts';
import { exportedName, isMoved, isSameMeaning, namesOf, type SymbolMove } from './symbol-move.ts';

export interface Needs {
  /** Imports for the destination. */
  imports: ImportShape[];
  /** Names that stay in the source, and that the destination must import from there. */
  fromSource: string[];
  /** Types that comments of the source declare. */
  fromComments: TopName[];
  /** Changes of the moved code, at its offsets in the source. */
  changes: Splice[];
  /** Imports that will not lead where they did. */
  left: Site[];
}

const starsIn = (imports: Import[]): Import[] =>
  imports.filter(({ kind, names, scope }) => kind === 'import' && !scope && names[0]?.kind === 'star').reverse();

async function throughStars(
  move: SymbolMove,
  file: SourceFile,
  name: string,
): Promise<{ statement: Import; meaning: Meaning } | undefined> {
  for (const statement of starsIn((await file.syntax()).imports)) {
    const meaning = await meaningThroughStar(move, file.path, statement, name);
    if (meaning) return { statement, meaning };
  }
  return undefined;
}

/** What a name means at the top of a file. Undefined if the file neither declares nor imports it. */
export async function meaningWithin(move: SymbolMove, file: SourceFile, name: string): Promise<Meaning | undefined> {
  const names = await namesOf(file);
  if (names.declared.some((one) => one.name === name))
    return { path: file.path, name: exportedName(move.linking, names, name) ?? name };
  const [bound] = bindingsOf((await file.syntax()).imports, { name, at: -1 });
  return bound ? meaningOfImport(move, file.path, bound) : (await throughStars(move, file, name))?.meaning;
}

/** The name that leads from the destination to what an import of the source leads to. */
export async function moduleFromDestination(
  { resolver, source, destination }: Pick<SymbolMove, 'resolver' | 'source' | 'destination'>,
  statement: Import,
): Promise<string | undefined> {
  const found = await resolver.resolve(source.path, statement);
  if (!found)
    return statement.module.startsWith('.') && dirname(source.path) !== dirname(destination.path)
      ? undefined
      : statement.module;
  const [target] = found.files;
  return (
    (await moduleLike(resolver, destination.path, target, found)) ??
    resolver.specifier?.(destination.path, target, undefined)
  );
}

/** Of `import a.b` and `import a.c`, which both bind `a`, those that these uses go through. */
function narrowed(bindings: Bound[], uses: NameUse[]): Bound[] {
  const paths = uses.map(({ name, members }) => `${[name, ...members.map((one) => one.name)].join('.')}.`);
  const used = bindings.filter(({ statement }) => paths.some((path) => path.startsWith(`${statement.module}.`)));
  return used.length > 0 ? used : bindings.slice(-1);
}

class Search {
  readonly needs: Needs = { imports: [], fromSource: [], fromComments: [], changes: [], left: [] };
  private hasUnknownNames = false;

  constructor(private readonly move: SymbolMove) {}

  async run(): Promise<Needs> {
    const { move, needs } = this;
    const { source } = move;
    const { imports } = await source.syntax();
    const { leads } = importRulesOf(source);
    for (const one of imports.filter((statement) => leads?.(statement))) await this.carry(one, one.names);
    const isOwn = (use: NameUse): boolean =>
      use.name === move.name ||
      bindingsOf(imports, use).some(({ statement }) => isMoved(move, { at: statement.span[0] }));
    const uses = (await namesOf(source)).uses.filter((use) => isMoved(move, use) && !isOwn(use));
    const order = (name: string): number =>
      bindingsOf(imports, { name, at: -1 })[0]?.name.span[0] ?? source.text.length;
    for (const [name, own] of [...grouped(uses, (use) => use.name)].sort(([a], [b]) => order(a) - order(b)))
      await this.provide(name, own);
    for (const star of this.hasUnknownNames ? starsIn(imports) : [])
      if (!(await move.resolver.resolve(source.path, star))) await this.carry(star, star.names);
    for (const one of imports.filter(({ span }) => isMoved(move, { at: span[0] }))) {
      const [text, [start, end]] = [await moduleFromDestination(move, one), one.moduleSpan];
      if (text === undefined) needs.left.push({ file: source, at: start });
      else needs.changes.push({ start, end, text });
    }
    return needs;
  }

  private async carry(statement: Import, names: Binding[]): Promise<void> {
    const module = await moduleFromDestination(this.move, statement);
    const isRenamed =
      module !== statement.module && names.some(({ kind, name, local }) => kind === 'namespace' && name === local);
    if (module === undefined || isRenamed)
      this.needs.left.push({ file: this.move.source, at: statement.moduleSpan[0] });
    this.needs.imports.push({ ...statement, module: (!isRenamed && module) || statement.module, names });
  }

  private async provide(name: string, uses: NameUse[]): Promise<void> {
    const { move, needs } = this;
    const { source, destination, draft } = move;
    const inComment = (await namesOf(source)).declared.find((one) => one.name === name && one.comment);
    if (inComment && uses.every(({ isImplied }) => isImplied)) {
      if (!isMoved(move, inComment) && !(await meaningWithin(move, destination, name)))
        needs.fromComments.push(inComment);
      return;
    }
    const [meaning, there] = await Promise.all([source, destination].map((file) => meaningWithin(move, file, name)));
    const theirs = await namesOf(destination);
    const { imports } = await destination.syntax();
    const usesGlobal =
      !there && theirs.uses.some((use) => use.name === name && !use.isImplied && bindingsOf(imports, use).length === 0);
    const isFree = meaning
      ? there
        ? isSameMeaning(meaning, there)
        : !usesGlobal || starsIn(imports).length > 0
      : !there;
    if (!isFree && !uses.every(({ isImplied }) => isImplied && !meaning))
      throw new UserError(
        `The moved code uses ${name}, and ${draft.code.display(destination.path)} has another of that name. Rename one first.`,
      );
    this.hasUnknownNames ||= !meaning;
    if (!meaning || (meaning.path === destination.path && meaning.name && there)) return;
    if (uses.some(({ isAssigned }) => isAssigned))
      throw new UserError(
        `The moved code assigns to ${name}, which it could not do from another file. Nothing was changed.`,
      );

    const isDeclared = (await namesOf(source)).declared.some((one) => one.name === name);
    const bindings = bindingsOf((await source.syntax()).imports, { name, at: -1 });
    // What the source chooses under a condition is taken from there.
    const isChosen = bindings.some(({ statement }) => statement.isConditional && !statement.isTypeOnly);
    const home =
      meaning.path === destination.path
        ? theirs.declared.find((one) => exportedName(move.linking, theirs, one.name) === meaning.name)
        : undefined;
    if (isDeclared || isChosen) needs.fromSource.push(name);
    else if (
      home &&
      !(await namesOf(source)).locals.includes(home.name) &&
      uses.every(({ at }) => !/[{,]\s*$/.test(source.text.slice(Math.max(0, at - 40), at)))
    )
      needs.changes.push(...uses.map(({ at }) => ({ start: at, end: at + name.length, text: home.name })));
    else if (bindings.length > 0) {
      const isWeak = bindingsOf(imports, { name, at: -1 }).some(
        (one) => one.statement.isTypeOnly || one.name.isTypeOnly,
      );
      for (const { statement, name: binding } of narrowed(bindings, uses))
        if (!there || isWeak || (binding.kind === 'namespace' && binding.name !== statement.module))
          await this.carry(statement, [binding]);
    } else if (!there) {
      const star = await throughStars(move, source, name);
      if (star) await this.carry(star.statement, [{ kind: 'named', name, local: name }]);
    }
  }
}

/** Refuses if a name would change its meaning. */
export function needsOf(move: SymbolMove): Promise<Needs> {
  return new Search(move).run();
}
