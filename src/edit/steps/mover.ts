/** A move in a language whose files import names from each other. All is planned before anything changes. */
import { UserError } from '../../base/errors.ts';
import { offsetsOfWord } from '../../code/candidates.ts';
import { type Link, ModuleGraph, parsedOf } from '../../code/module-graph.ts';
import type { SourceFile } from '../../code/source-file.ts';
import type { Part } from '../../code/symbols.ts';
import type { Example, ImportShape } from '../../languages/common/imports.ts';
import { bindingsOf } from '../../languages/common/meanings.ts';
import type { Splice } from '../draft.ts';
import { styleOf } from '../layout.ts';
import { carryCommentTypes } from './comment-types.ts';
import { chainOfImports, loadedBy } from './import-cycles.ts';
import {
  addImport,
  examplesIn,
  printed,
  removeNames,
  withItems,
  withoutItem,
  withoutStatement,
} from './import-edits.ts';
import { leftUndone } from './leftovers.ts';
import { meaningWithin, type Needs, needsOf } from './move-needs.ts';
import { isLookedUpInSource, reportOvertaken } from './move-risks.ts';
import { planUsers, type UserPlan } from './move-users.ts';
import {
  current,
  exportedName,
  formOf,
  isMoved,
  isSameMeaning,
  moduleFor,
  namesOf,
  type SymbolMove,
} from './symbol-move.ts';

/** Takes the code out of the source and puts it into the destination, above `before` if that is given. */
export type Relocate = (changes: Splice[], before?: number) => Promise<void>;

export class Mover {
  private examples: Example[] = [];
  private form: string | undefined;
  /** The pairs of files of which the first now takes a further name from the second. */
  private readonly linked = new Set<string>();

  constructor(private readonly move: SymbolMove) {}

  /** For a member, or into a type: the code gets its imports, and its users are the caller's to change. */
  async moveAlone(relocate: Relocate): Promise<void> {
    await this.prepare();
    const needs = await needsOf(this.move);
    const loaded = await this.loadedBefore([]);
    await relocate(needs.changes);
    await this.provide(needs);
    await this.tidy();
    await this.checkCycles(loaded);
  }

  async moveWithUsers(symbol: Part, relocate: Relocate): Promise<void> {
    const { move } = this;
    const { draft, linking, name, source, destination } = move;
    await this.prepare();
    const names = await namesOf(source);
    const offered = exportedName(linking, names, name);
    // Under another name, it is the source's list that exports it, and that stays.
    const exported =
      offered === name || names.declared.some((one) => one.name === name && one.exportedAs) ? offered : undefined;
    await this.checkMovable(offered ?? name);
    if (names.declared.some((one) => one.name === name && one.isConditional))
      draft.code.gaps.add({
        code: 'left-undone',
        message: `Left to do: ${name} stood under a condition, which did not move with it.`,
      });
    const needs = await needsOf(move);
    const isPublic =
      exported !== undefined &&
      (linking.starCovers(exported, names) || !linking.isOpen) &&
      Boolean(await move.resolver.isEntryPoint?.(source.path));
    const users = offered === undefined ? [] : await planUsers(move, offered, isPublic || exported === undefined);
    const listed = names.exports.flatMap((list) => list.names).filter((one) => one.name === name && one.local === name);
    const keepsName =
      isPublic ||
      users.some((one) => one.needsOldName) ||
      Boolean(linking.isRegistered?.(symbol)) ||
      isLookedUpInSource(move, names);
    await reportOvertaken(move, names);
    const isUsed = names.uses.some(
      (use) =>
        use.name === name && !isMoved(move, use) && !listed.some(({ span }) => span[0] <= use.at && use.at < span[1]),
    );
    const importsBack = isUsed || (keepsName && (linking.isOpen || listed.length > 0));
    const passesOn = keepsName || Boolean(importsBack && linking.isOpen);
    const loaded = await this.loadedBefore(users);

    for (const user of users) await this.change(user, passesOn);
    await relocate(needs.changes, await this.firstEarlyUse(await current(draft, destination), name));
    if (importsBack || offered !== undefined) await this.offer(destination, name);
    await this.provide(needs);
    if (listed.length > 0) await this.moveListing(source.text.slice(...listed[0].span), passesOn);
    if (importsBack) await this.link(source, destination, name);
    if (keepsName && exported && !linking.isOpen && listed.length === 0)
      await this.link(source, destination, name, 'reexport');
    if (keepsName && exported)
      draft.code.notes.add(
        `${draft.code.display(source.path)} passes ${name} on, since not all that takes it from there can be changed.`,
      );
    await this.tidy();
    await this.checkCycles(loaded);
    leftUndone(
      draft.code,
      users.flatMap(({ left }) => left),
      (places) => `these may still mean ${name} in its old place (lines as before the move): ${places}.`,
    );
  }

  private async prepare(): Promise<void> {
    const { linking, source, destination, draft } = this.move;
    this.examples = await examplesIn(source);
    this.form = await formOf(this.move);
    const own = linking.formIn?.(await parsedOf(source), await namesOf(source));
    if (own !== undefined && own !== (this.form ?? ''))
      throw new UserError(
        `${draft.code.display(source.path)} and ${draft.code.display(destination.path)} are different kinds of module, so nothing was changed.`,
      );
  }

  private async checkMovable(exported: string): Promise<void> {
    const { move } = this;
    const { name, source, destination, draft } = move;
    const [{ uses, declared }, theirs] = [await namesOf(source), await namesOf(destination)];
    const there = await meaningWithin(move, destination, name);
    const isTaken = exported !== name && theirs.declared.some(({ exportedAs }) => exportedAs === exported);
    if (isTaken || (there && !isSameMeaning(there, { path: source.path, name: exported })))
      throw new UserError(
        `${draft.code.display(destination.path)} has another ${isTaken ? `${exported} export` : name}. Rename one first.`,
      );
    const writes = [...uses.filter(({ isAssigned }) => isAssigned), ...declared].find(
      (one) => one.name === name && !isMoved(move, one),
    );
    if (writes)
      throw new UserError(
        `${name} is also given a value at ${draft.code.display(source.path)}:${source.lineOf(writes.at)}, which could not be done from another file. Nothing was changed.`,
      );
  }

  private async firstEarlyUse(file: SourceFile, name: string): Promise<number | undefined> {
    return (await namesOf(file)).uses.find((use) => use.name === name && !use.isDeferred)?.at;
  }

  private async change({ file, changes, besideStars, added, spare }: UserPlan, passesOn: boolean): Promise<void> {
    const { draft } = this.move;
    const all = [...changes, ...(passesOn ? [] : besideStars)];
    if (all.length === 0) return;
    let now = draft.splice(file, all);
    for (const shape of added) now = await addImport(draft, now, shape);
    await this.dropUnused(now, spare);
  }

  /** Where a file passes on all that it imports: those of these names that others may take through it. */
  private async takenThrough(file: SourceFile, names: string[]): Promise<string[]> {
    const { graph, resolver } = this.move;
    if (await resolver.isEntryPoint?.(file.path)) return names;
    const links = await graph.importersOf([file.path]);
    const listed = (await namesOf(file)).exports.flatMap((list) => list.names);
    const takes = ({ file: user, statement, files }: Link, name: string): boolean =>
      statement.list && files[0] === file.path
        ? statement.names.some((one) => one.name === name)
        : statement.names[0]?.kind === 'star' ||
          offsetsOfWord(user, name).some((at) => /[."']/.test(user.text[at - 1] ?? ''));
    return names.filter((name) => listed.some((one) => one.name === name) || links.some((link) => takes(link, name)));
  }

  private async dropUnused(file: SourceFile, candidates: string[]): Promise<void> {
    if (candidates.length === 0) return;
    const used = new Set((await namesOf(file)).uses.map(({ name }) => name));
    const unused = candidates.filter((name) => !used.has(name));
    if (this.move.linking.isOpen && unused.length > 0)
      for (const name of await this.takenThrough(file, unused)) used.add(name);
    await removeNames(
      this.move.draft,
      file,
      ({ local }, { kind, scope, isConditional, isTypeOnly, isAlone }) =>
        kind === 'import' &&
        !scope &&
        (!isConditional || Boolean(isTypeOnly && !isAlone)) &&
        candidates.includes(local) &&
        !used.has(local),
    );
  }

  private async provide({ imports, fromSource, fromComments, left }: Needs): Promise<void> {
    const { draft, source, destination } = this.move;
    for (const shape of imports) await this.add(destination, shape);
    for (const name of fromSource) {
      await this.offer(source, name);
      await this.link(destination, source, name);
    }
    await carryCommentTypes(this.move, fromComments);
    leftUndone(
      draft.code,
      left,
      (places) =>
        `the moved code needs these imports, which do not lead from its new file to where they did: ${places}.`,
    );
  }

  private async add(to: SourceFile, shape: ImportShape): Promise<void> {
    const file = await current(this.move.draft, to);
    // An import that is an assignment is not hoisted.
    const isInOrder = this.move.linking.failsInCycles(shape.form) && shape.names[0];
    const before = isInOrder ? await this.firstEarlyUse(file, shape.names[0].local) : undefined;
    await addImport(this.move.draft, file, shape, { examples: this.examples, before });
  }

  private async offer(from: SourceFile, name: string): Promise<void> {
    const { draft, linking } = this.move;
    const file = await current(draft, from);
    const names = await namesOf(file);
    if (!linking.offer || exportedName(linking, names, name) !== undefined) return;
    const declared = names.declared.filter((one) => one.name === name);
    if (declared.length > 0) draft.splice(file, linking.offer(await parsedOf(file), names, declared, this.form));
  }

  private async link(
    importer: SourceFile,
    target: SourceFile,
    local: string,
    kind: ImportShape['kind'] = 'import',
  ): Promise<void> {
    const { move } = this;
    const { draft, linking } = move;
    const names = await namesOf(await current(draft, target));
    this.linked.add(`${importer.path}\0${target.path}`);
    const name = exportedName(linking, names, local) ?? local;
    const module = await moduleFor(move, importer.path, target.path);
    if (module === undefined)
      throw new UserError(
        `${draft.code.display(importer.path)} has no way to import ${draft.code.display(target.path)}, so nothing was changed.`,
      );
    const declared = names.declared.filter((one) => one.name === local);
    const { imports } = await (await current(draft, target)).syntax();
    const isImportedToo = bindingsOf(imports, { name: local, at: -1 }).length > 0;
    const isTypeOnly = declared.length > 0 && !isImportedToo && declared.every((one) => one.isTypeOnly);
    const binding = {
      kind: name === 'default' ? 'default' : 'named',
      name,
      local: kind === 'import' ? local : name,
    } as const;
    await this.add(importer, { kind, module, form: this.form, isTypeOnly, names: [binding] });
  }

  /** The name's entry in the source's list of exports goes, unless the source passes it on. */
  private async moveListing(entry: string, passesOn: boolean): Promise<void> {
    const { draft, linking, name, source, destination } = this.move;
    const [from, to] = [await current(draft, source), await current(draft, destination)];
    const target = linking.isOpen ? (await namesOf(to)).exports.findLast(({ names }) => names.length > 0) : undefined;
    if (target?.list && !target.names.some((one) => one.name === name))
      draft.splice(to, [await withItems(to, target.list, target.names[target.names.length - 1].span, [entry])]);
    for (const { names, list, span, form } of passesOn ? [] : (await namesOf(from)).exports) {
      const own = names.find((one) => one.name === name && one.local === name);
      if (!own) continue;
      const isItem = list && (names.length > 1 || form || linking.isOpen);
      const isOnly = list && from.text.slice(list[0] + 1, list[1] - 1).trim() === from.text.slice(...own.span);
      const splice = isItem
        ? withoutItem(from.text, isOnly ? [list[0] + 1, list[1] - 1] : own.span)
        : withoutStatement(from.text, span);
      // One item in parentheses is a list only with its comma.
      const needsComma =
        names.length === 2 && list && from.text[list[0]] === '(' && !/,\s*\)$/.test(from.text.slice(...list));
      const comma = needsComma ? [{ start: list[1] - 1, end: list[1] - 1, text: ',' }] : [];
      draft.splice(from, [splice, ...comma]);
      return;
    }
  }

  private async tidy(): Promise<void> {
    const { move } = this;
    const { draft, linking, source, destination } = move;
    const { imports } = await source.syntax();
    const moved = (await namesOf(source)).uses.filter(
      (use) => isMoved(move, use) && bindingsOf(imports, use).length > 0,
    );
    await this.dropUnused(
      await current(draft, source),
      moved.map(({ name }) => name),
    );
    for (const one of [source, destination]) {
      const file = await current(draft, one);
      if (!linking.moduleMarker || this.form || !linking.isGlobal?.(await parsedOf(file), await namesOf(file)))
        continue;
      const { lineEnd } = await styleOf(file);
      const marker = await printed(file, linking.moduleMarker, this.examples);
      const end = file.text.trimEnd().length;
      draft.splice(file, [
        { start: end, end: file.text.length, text: (end > 0 ? lineEnd + lineEnd : '') + marker + lineEnd },
      ]);
    }
  }

  /** A new file has only the imports that its code had before, so with those it can close no cycle that was not there. */
  private async loadedBefore(users: UserPlan[]): Promise<Map<string, string[]>> {
    const { graph, source, destination } = this.move;
    const changed = users
      .filter(({ changes, besideStars }) => changes.length + besideStars.length > 0)
      .map(({ file }) => file);
    const loaded = new Map<string, string[]>();
    const isNew =
      (await loadedBy(graph, destination.path)).length === 0 &&
      (await graph.importersOf([destination.path])).length === 0;
    if (isNew) return loaded.set(destination.path, await loadedBy(graph, source.path));
    for (const { path } of [destination, source, ...changed]) loaded.set(path, await loadedBy(graph, path));
    return loaded;
  }

  private async checkCycles(before: Map<string, string[]>): Promise<void> {
    const { draft, linking, name, source, destination } = this.move;
    const { code } = draft;
    const graph = new ModuleGraph(code, draft);
    // In a cycle that was there before, what is taken on loading may not be there yet.
    const takesMore = (importer: string, path: string): boolean =>
      linking.failsInCycles(this.form) && this.linked.has(`${importer}\0${path}`);
    for (const [importer, old] of before)
      for (const target of (await loadedBy(graph, importer)).filter(
        (path) => !old.includes(path) || takesMore(importer, path),
      )) {
        const chain = await chainOfImports(graph, target, importer);
        if (!chain) continue;
        const cycle = [importer, ...chain].map(code.display).join(' -> ');
        if (linking.failsInCycles(this.form))
          throw new UserError(
            `Nothing was changed: the move would ${old.includes(target) ? 'take a name across' : 'make'} the import cycle ${cycle}.`,
          );
        const { uses, declared } = await namesOf(source);
        const isLate = (word: string): boolean => declared.some((one) => one.name === word && !one.isHoisted);
        const crossing = uses.filter(
          (use) => !use.isDeferred && isLate(use.name) && (use.name === name) !== isMoved(this.move, use),
        );
        if (crossing.length === 0 || !chain.includes(source.path) || ![importer, ...chain].includes(destination.path))
          code.notes.add(
            `Imports now form a cycle, which fails if loading uses these names, as a base class does: ${cycle}.`,
          );
        else
          code.gaps.add({
            code: 'left-undone',
            message: `Left to do: imports now form the cycle ${cycle}, and ${crossing[0].name} is used while they load, which may fail.`,
          });
        return;
      }
  }
}
