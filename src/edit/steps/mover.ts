import { dirname } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { offsetsOfWord } from '../../code/candidates.ts';
import type { SourceFile } from '../../code/source-file.ts';
import type { Part } from '../../code/symbols.ts';
import { enclosing, isProse } from '../../languages/common/model.ts';
import { languageOf } from '../../languages/registry.ts';
import type { Draft } from '../draft.ts';
import { indentAt, styleOf } from '../layout.ts';
import { addImport, type Import, importsOf, withoutName } from './imports.ts';
import { candidatesFor, leadsTo, resolvedFrom, specifierOf } from './modules.ts';

export async function usesWord(file: SourceFile, name: string): Promise<boolean> {
  const syntax = await file.syntax();
  const isUse = (at: number): boolean =>
    !isProse(syntax, at) &&
    !/(?<!\.)\.$/.test(file.text.slice(Math.max(0, at - 2), at)) &&
    !syntax.imports.some(({ span: [start, end] }) => start <= at && at < end);
  return offsetsOfWord(file, name).some(isUse);
}

/** One move, in a language where files import names from each other. */
export class Mover {
  private readonly isPython: boolean;
  /** A statement of the source file, whose manner new ones follow. */
  private like: Import | undefined;
  /** The imports that it has added, which could close a cycle. */
  private readonly added: [importer: string, module: string][] = [];

  constructor(
    private readonly draft: Draft,
    private readonly from: string,
    private readonly to: string,
  ) {
    this.isPython = languageOf(from)?.id === 'python';
  }

  private async read(path: string): Promise<SourceFile> {
    return (await this.draft.code.sources.read(path)) as SourceFile;
  }

  private async addNamed(
    importer: string,
    item: string,
    module: string,
    like = this.like?.text.replace('import type', 'import') ?? "';",
  ): Promise<void> {
    const quote = /["']/.exec(like)?.[0] ?? "'";
    const statement = this.isPython
      ? `from ${module} import ${item}`
      : `import ${/^import type/.test(like) ? 'type ' : ''}{ ${item} } from ${quote}${module}${quote}${like.endsWith(';') ? ';' : ''}`;
    await addImport(this.draft, await this.read(importer), statement);
    if (!/^(import )?type /.test(item) && !/^import type/.test(statement)) this.added.push([importer, module]);
  }

  /** Refuses if the destination means something else by a name that the moved code needs. */
  private async checkFree(local: string, module: string): Promise<void> {
    const file = await this.read(this.to);
    const homeOf = (specifier: string): string => candidatesFor(this.to, specifier)[0] ?? specifier;
    const isDeclared = (await file.syntax()).declarations.some(({ name, parent }) => name === local && parent < 0);
    const isImported = (await importsOf(file)).some(
      (one) => one.names.some((listed) => listed.local === local) && homeOf(one.module) !== homeOf(module),
    );
    if (isDeclared || isImported)
      throw new UserError(
        `The moved code uses ${local}, and ${this.draft.code.display(this.to)} has another of that name. Rename one first.`,
      );
  }

  /** The chain of imports, run on loading, that leads from a module to `goal`. */
  private async chainTo(
    goal: string,
    importer: string,
    module: string,
    seen: Set<string>,
  ): Promise<string[] | undefined> {
    for (const path of candidatesFor(importer, module)) {
      if (path === goal) return [path];
      const file = seen.has(path) ? undefined : await this.draft.code.sources.read(path);
      seen.add(path);
      for (const one of file ? await importsOf(file) : []) {
        const runs = indentAt(file as SourceFile, one.span[0]) === '' && !/^import type/.test(one.text);
        const rest = runs && (await this.chainTo(goal, path, one.module, seen));
        if (rest) return [path, ...rest];
      }
    }
    return undefined;
  }

  /** A cycle of `from … import` fails in Python. In JavaScript that depends on what runs while loading. */
  async checkCycles(): Promise<void> {
    const { code } = this.draft;
    for (const [importer, module] of this.added) {
      const chain = await this.chainTo(importer, importer, module, new Set());
      if (!chain) continue;
      const cycle = [importer, ...chain].map(code.display).join(' -> ');
      if (this.isPython) throw new UserError(`Nothing was changed: the move would make the import cycle ${cycle}.`);
      code.notes.add(
        `Imports now form a cycle, which fails if loading uses these names, as a base class does: ${cycle}.`,
      );
      return;
    }
  }

  /** Only in TypeScript: other Python files may import a name through the source. */
  async dropUnusedImports(moved: SourceFile): Promise<void> {
    const locals = (await importsOf(await this.read(this.from))).flatMap(({ names }) =>
      names.map(({ local }) => local),
    );
    for (const local of this.isPython ? [] : locals) {
      const file = await this.read(this.from);
      if (!(await usesWord(moved, local)) || (await usesWord(file, local))) continue;
      const isIt = (listed: { local: string }): boolean => listed.local === local;
      const statement = (await importsOf(file)).find(({ names }) => names.some(isIt)) as Import;
      this.draft.splice(file, [withoutName(file, statement, statement.names.find(isIt))]);
    }
  }

  private async link(importer: string, name: string, target: string): Promise<void> {
    const file = await this.read(target);
    const declarations = (await file.syntax()).declarations.filter((one) => one.name === name && one.parent < 0);
    const hidden = this.isPython ? [] : declarations.filter(({ head }) => !file.text.startsWith('export', head));
    this.draft.splice(
      file,
      hidden.map(({ head }) => ({ start: head, end: head, text: 'export ' })),
    );
    const isOnlyType = !this.isPython && declarations.every(({ kind }) => kind === 'type' || kind === 'interface');
    await this.addNamed(
      importer,
      (isOnlyType ? 'type ' : '') + name,
      specifierOf(importer, target, this.like?.module ?? ''),
    );
  }

  /** Gives the destination what the moved code needs: the source's imports, and its other declarations. */
  async carryImports(source: Part, moved: SourceFile): Promise<void> {
    const imports = await importsOf(source.file);
    this.like =
      imports.find(({ module }) => module.startsWith('.')) ??
      (this.isPython ? undefined : imports[0] && { ...imports[0], module: '' });
    const forTypes: string[] = [];
    const future = imports.find(({ module }) => module === '__future__');
    if (future) await addImport(this.draft, await this.read(this.to), future.text);
    for (const one of imports.filter(({ module }) => !leadsTo(this.from, module, this.to))) {
      const isNested = this.isPython && indentAt(source.file, one.span[0]) !== '';
      const opener = isNested
        ? (source.file.text
            .slice(0, one.span[0])
            .match(/^[^\s#].*/gm)
            ?.at(-1) ?? '')
        : '';
      const isForTypes = /^if .*TYPE_CHECKING/.test(opener);
      // A function's own imports stay with it.
      if (enclosing(source.syntax, one.span[0])) continue;
      const target = resolvedFrom(this.from, one.module);
      const ending = this.isPython ? '.py' : (/\.[cm]?[jt]sx?$/.exec(one.module)?.[0] ?? '');
      const module =
        target && dirname(this.from) !== dirname(this.to)
          ? specifierOf(this.to, target + ending, one.module)
          : one.module;
      for (const { local, span } of one.names) {
        if (!(await usesWord(moved, local))) continue;
        const item = source.file.text.slice(...span);
        await this.checkFree(local, module);
        if (isForTypes) forTypes.push(`from ${module} import ${item}`);
        else await this.addNamed(this.to, item, module, one.text);
      }
      const bound = /^import\s+(?:type\s+)?(?:\*\s+as\s+|[\w.]+\s+as\s+)?([\w$]+)/.exec(one.text)?.[1];
      if (!bound || bound === 'type' || !(await usesWord(moved, bound))) continue;
      if (isForTypes) forTypes.push(one.text);
      else {
        await addImport(
          this.draft,
          await this.read(this.to),
          one.text.replace(/,\s*\{[^}]*\}/, '').replace(/(["']).*\1/, (_, quote) => quote + module + quote),
        );
      }
    }
    const stayed = (await (await this.read(this.from)).syntax()).declarations.filter(
      ({ parent, isLocal }) => parent < 0 && !isLocal,
    );
    for (const name of new Set(stayed.map((one) => one.name))) {
      if (!(await usesWord(moved, name))) continue;
      await this.checkFree(name, specifierOf(this.to, this.from, '.'));
      await this.link(this.to, name, this.from);
    }
    if (forTypes.length === 0) return;
    const file = await this.read(this.to);
    const block = ['import typing\n\nif typing.TYPE_CHECKING:', ...forTypes].join(`\n${(await styleOf(file)).unit}`);
    await addImport(this.draft, file, block);
  }

  /** Returns whether the file now takes the name from its new home. */
  async redirect(path: string, name: string): Promise<boolean> {
    const file = await this.read(path);
    if (path === this.from) {
      if (await usesWord(file, name)) await this.link(path, name, this.to);
      return true;
    }
    const exported = [...file.text.matchAll(/^export (?:type )?\{([^}]*)\} from (["'])(.*)\2;?/gm)].find(
      ([, list, , module]) => list.trim() === name && leadsTo(path, module, this.from),
    );
    if (exported) {
      const text = exported[0].replace(
        /(["']).*\1/,
        (_, quote) => quote + specifierOf(path, this.to, exported[3]) + quote,
      );
      this.draft.splice(file, [{ start: exported.index, end: exported.index + exported[0].length, text }]);
      return true;
    }
    const statement = (await importsOf(file)).find(
      (one) => leadsTo(path, one.module, this.from) && one.names.some((listed) => listed.name === name),
    );
    const listed = statement?.names.find((one) => one.name === name);
    if (!statement || !listed) return false;
    this.draft.splice(file, [withoutName(file, statement, listed)]);
    if (path !== this.to)
      await this.addNamed(
        path,
        file.text.slice(...listed.span),
        specifierOf(path, this.to, statement.module),
        statement.text,
      );
    return true;
  }
}
