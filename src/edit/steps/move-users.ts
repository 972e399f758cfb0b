/** Finds the files that take a moved symbol from its old file, and plans how each gets it from the new one. */
import { basename } from 'node:path';
import { withoutExtension } from '../../base/paths.ts';
import { mapFiles, offsetsOfWord, withinParsingLimit } from '../../code/candidates.ts';
import { parsedOf } from '../../code/module-graph.ts';
import type { Site } from '../../code/servers/loaded-server.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { type Import, type ImportedName, type ImportShape, isStatement } from '../../languages/common/imports.ts';
import { bindingsOf, type ModuleUse, meaningOfImport, moduleUsesIn } from '../../languages/common/meanings.ts';
import { isProse } from '../../languages/common/model.ts';
import type { Splice } from '../draft.ts';
import { below, printed, withoutImport } from './import-edits.ts';
import { isMoved, isSameMeaning, namesOf, type SymbolMove } from './symbol-move.ts';

export interface UserPlan {
  file: SourceFile;
  changes: Splice[];
  /** Imports that join a statement which the file has. */
  added: ImportShape[];
  /** Changes that are needed only if the source no longer passes the name on. */
  besideStars: Splice[];
  /** The names of modules that it may no longer use. */
  spare: string[];
  /** It takes the module in a way that cannot be followed, so the source must go on offering the name. */
  needsOldName: boolean;
  left: Site[];
}

class Planner {
  readonly plan: UserPlan;
  private readonly isDestination: boolean;

  constructor(
    private readonly move: SymbolMove,
    private readonly file: SourceFile,
    /** The name by which it is imported. */
    private readonly exported: string,
    /** Whether users go on taking it from the source. */
    private readonly stays: boolean,
  ) {
    this.plan = { file, changes: [], added: [], besideStars: [], spare: [], needsOldName: false, left: [] };
    this.isDestination = file.path === move.destination.path;
  }

  async run(): Promise<UserPlan> {
    const { move, file, plan, exported } = this;
    const stem = basename(withoutExtension(move.source.path));
    for (const statement of (await file.syntax()).imports) {
      const found = await move.resolver.resolve(file.path, statement);
      const listed = statement.names.filter(({ kind, name }) => kind !== 'namespace' && name === exported);
      if (this.isDestination && (await this.dropFromDestination(statement))) continue;
      if (found?.files.includes(move.source.path)) await this.follow(statement, listed);
      else if (
        !found &&
        listed.length > 0 &&
        /\W/.test(statement.module) &&
        statement.module.split(/[./]/).includes(stem)
      )
        this.leave(listed[0].span[0]);
    }
    // Where code does not parse, an import may have been missed.
    const { errors, imports } = await file.syntax();
    const isBound = imports.some(({ names }) => names.some(({ name }) => name === exported));
    for (const at of isBound ? [] : this.mentions())
      if (errors.some((error) => file.lineOf(error) === file.lineOf(at))) this.leave(at);
    if (this.stays) return plan;
    const uses = (await moduleUsesIn(move, await parsedOf(file), () => true)).filter(
      ({ path }) => path === move.source.path,
    );
    await this.requalify(uses.filter(({ member }) => member?.name === exported));
    if (uses.some(({ member }) => !member)) await this.passedAround();
    return plan;
  }

  private leave(at: number): void {
    this.plan.left.push({ file: this.file, at });
  }

  private async moduleLike(statement: Import): Promise<string | undefined> {
    const { resolver, destination } = this.move;
    const module = await resolver.specifier?.(
      this.file.path,
      destination.path,
      await resolver.resolve(this.file.path, statement),
    );
    this.plan.needsOldName ||= module === undefined;
    return module;
  }

  /** The destination will declare the name, so it may not import it too, by whatever way. */
  private async dropFromDestination(statement: Import): Promise<boolean> {
    const { move, file, plan, exported } = this;
    for (const name of statement.names.filter(({ local }) => isStatement(statement) && local === move.name)) {
      const meaning = await meaningOfImport(move, file.path, { statement, name });
      if (!isSameMeaning(meaning, { path: move.source.path, name: exported })) continue;
      plan.changes.push(await withoutImport(file, statement, name));
      return true;
    }
    return false;
  }

  private async follow(statement: Import, listed: ImportedName[]): Promise<void> {
    const { plan } = this;
    const has = (kind: string): boolean => statement.names.some((name) => name.kind === kind);
    if (statement.kind === 'patch') await this.patched(statement, has('star'));
    else if (statement.kind === 'load') plan.needsOldName ||= !statement.isTypeOnly || this.mentions().length > 0;
    else if (listed.length > 1) plan.needsOldName = true;
    else if (this.stays) return;
    else if (listed.length > 0) await this.redirect(statement, listed[0]);
    else if (has('star')) await this.besideStar(statement);
    else if (has('namespace') && statement.kind === 'reexport') plan.needsOldName = true;
  }

  private mentions(): number[] {
    return offsetsOfWord(this.file, this.move.name);
  }

  /** A mock replaces a name where it was, and so no longer reaches the symbol, or what the symbol uses. */
  private async patched(statement: Import, replacesAll: boolean): Promise<void> {
    const { move } = this;
    const used = (await namesOf(move.source)).uses.filter((use) => isMoved(move, use)).map(({ name }) => name);
    const module = await move.resolver.dottedName?.(move.source.path);
    const member = module && statement.module.slice(module.length + 1).split('.')[0];
    const isAffected = member
      ? member === move.name || (used.includes(member) && statement.module.endsWith(`.${member}`))
      : replacesAll || this.mentions().length > 0;
    if (isAffected) this.leave(statement.moduleSpan[0]);
  }

  private async redirect(statement: Import, name: ImportedName): Promise<void> {
    const { file, plan, move } = this;
    const module = await this.moduleLike(statement);
    if (module === undefined) return;
    // Under another name, the destination would have to import from itself.
    if (this.isDestination && move.linking.isOpen) this.leave(name.span[0]);
    const shape = { ...statement, module, names: [name] };
    const isAtTop = (one: Import): boolean => !one.scope && !one.isConditional;
    const joins =
      isAtTop(statement) &&
      (await file.syntax()).imports.some(
        (one) =>
          isAtTop(one) &&
          one.list &&
          one.module === module &&
          one.kind === statement.kind &&
          one.span[0] < statement.span[0],
      );
    if (statement.names.length === 1 && !joins) {
      plan.changes.push({ start: statement.moduleSpan[0], end: statement.moduleSpan[1], text: module });
      return;
    }
    plan.changes.push(await withoutImport(file, statement, name));
    if (joins) plan.added.push(shape);
    else plan.changes.push(await below(file, statement, await printed(file, shape)));
  }

  private async besideStar(statement: Import): Promise<void> {
    const { file, plan, move, exported } = this;
    const { imports } = await file.syntax();
    const { linking, destination, graph } = move;
    const names = await namesOf(file);
    if (this.isDestination || !linking.starCovers(exported, await namesOf(move.source))) return;
    const isHidden =
      names.declared.some(({ name }) => name === exported) ||
      imports.some(
        (one) => !one.scope && one.kind === statement.kind && one.names.some(({ local }) => local === exported),
      );
    for (const other of imports.filter((one) => one.kind === statement.kind && one.names[0]?.kind === 'star')) {
      const isCovered = (await move.resolver.resolve(file.path, other))?.files[0] === destination.path;
      if (isCovered && !linking.isOpen) return;
    }
    const isWanted =
      statement.kind === 'reexport' || this.mentions().length > 0 || (await graph.importersOf([file.path])).length > 0;
    const module = isWanted && !isHidden ? await this.moduleLike(statement) : undefined;
    if (module === undefined) return;
    const own = (await namesOf(move.source)).declared.filter(({ name }) => name === move.name);
    const isTypeOnly = statement.isTypeOnly || own.every((one) => one.isTypeOnly);
    const shape: ImportShape = {
      ...statement,
      module,
      isTypeOnly,
      names: [{ kind: 'named', name: exported, local: exported }],
    };
    plan.besideStars.push(await below(file, statement, await printed(file, shape)));
  }

  /** `old.f` becomes `fresh.f`. */
  private async requalify(uses: ModuleUse[]): Promise<void> {
    const { file, plan, move } = this;
    const [{ imports }, names] = [await file.syntax(), await namesOf(file)];
    const taken = new Set([
      ...names.locals,
      ...[...names.declared, ...names.uses].map(({ name }) => name),
      ...imports.flatMap((one) => one.names.map(({ local }) => local)),
    ]);
    const free = (name: string): string => (taken.has(name) ? free(`${name}_`) : name);
    const qualifiers = new Map<Import, string | undefined>();
    for (const one of uses) {
      const { statement, use, end, member } = one;
      if (/^\s*=(?!=)/.test(file.text.slice((member?.at ?? 0) + this.exported.length, end + 200))) this.leave(use.at);
      if (this.isDestination && !names.locals.includes(move.name)) {
        plan.changes.push({ start: use.at, end: (member?.at ?? 0) + this.exported.length, text: move.name });
      } else {
        if (!qualifiers.has(statement)) qualifiers.set(statement, await this.qualifierFor(one, free, taken));
        const text = qualifiers.get(statement);
        if (text !== undefined) plan.changes.push({ start: use.at, end, text });
      }
      plan.spare.push(use.name);
    }
  }

  private async qualifierFor(
    use: ModuleUse,
    free: (name: string) => string,
    taken: Set<string>,
  ): Promise<string | undefined> {
    const { file, plan, move } = this;
    const { imports } = await file.syntax();
    for (const statement of imports)
      for (const name of statement.kind === 'import' && !statement.isTypeOnly ? statement.names : []) {
        const isSeen = bindingsOf(imports, { name: name.local, at: use.use.at }).some((one) => one.name === name);
        const meaning = isSeen && !statement.scope && (await meaningOfImport(move, file.path, { statement, name }));
        if (
          meaning &&
          isSameMeaning(meaning, { path: move.destination.path }) &&
          !(await namesOf(file)).locals.includes(name.local)
        )
          return name.local;
      }
    const module = await this.moduleLike(use.statement);
    if (module === undefined) return undefined;
    const { shape, qualifier } = move.linking.namespaceFor(module, use, free);
    const { form, isTypeOnly } = use.statement;
    plan.changes.push(await below(file, use.statement, await printed(file, { ...shape, form, isTypeOnly })));
    taken.add(qualifier);
    return qualifier;
  }

  /** The module is handed to other code, which may take any name from it. */
  private async passedAround(): Promise<void> {
    const { file, move, plan } = this;
    const syntax = await file.syntax();
    const quoted = this.mentions().filter(
      (at) => isProse(syntax, at) && /^(["'`])[^"'`]+\1$/.test(file.text.slice(at - 1, at + move.name.length + 1)),
    );
    for (const at of quoted) this.leave(at);
    plan.needsOldName ||= !move.linking.isOpen;
  }
}

export async function planUsers(move: SymbolMove, exported: string, stays: boolean): Promise<UserPlan[]> {
  const { draft, graph, source, destination, linking } = move;
  const likely = new Set([destination.path, ...(await graph.likelyImporters([source.path]))]);
  likely.delete(source.path);
  const mayUse = (file: SourceFile): boolean =>
    exported !== move.name || linking.takesUnnamed.test(file.text) || offsetsOfWord(file, exported).length > 0;
  const paths = await mapFiles(draft.code, [...likely], (file) => (mayUse(file) ? [file.path] : []));
  return mapFiles(draft.code, await withinParsingLimit(draft.code, paths), async (file) => [
    await new Planner(move, file, exported, stays && file.path !== destination.path).run(),
  ]);
}
