import { dirname, extname } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { listSome } from '../../base/text.ts';
import { offsetsOfWord } from '../../code/candidates.ts';
import { languageOf } from '../../code/languages.ts';
import { placeOf } from '../../code/mentions.ts';
import { referencesOf, reportDoubts, targetOf } from '../../code/references.ts';
import type { Site } from '../../code/servers/loaded-server.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { type Part, stretchesOf } from '../../code/symbols.ts';
import { isProse, isType } from '../../code/syntax/model.ts';
import type { Draft } from '../draft.ts';
import { indentAt } from '../layout.ts';
import { type Aim, aimedAt } from '../targets.ts';
import { writeFile } from './files.ts';
import { addImport, type Import, importsOf, withoutName } from './imports.ts';
import { holderOf, insertInto, isOutside, namesFile, removeParts } from './members.ts';
import { leadsTo, resolvedFrom, specifierOf } from './modules.ts';

async function usesWord(file: SourceFile, name: string): Promise<boolean> {
  const syntax = await file.syntax();
  const isUse = (at: number): boolean =>
    !isProse(syntax, at) &&
    !/(?<!\.)\.$/.test(file.text.slice(Math.max(0, at - 2), at)) &&
    !syntax.imports.some(([start, end]) => start <= at && at < end);
  return offsetsOfWord(file, name).some(isUse);
}

/** One move, in a language where files import names from each other. */
class Mover {
  private readonly isPython: boolean;
  /** A statement of the source file, whose manner new ones follow. */
  private like: Import | undefined;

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
    for (const one of imports.filter(({ module }) => !leadsTo(this.from, module, this.to))) {
      const target = resolvedFrom(this.from, one.module);
      const ending = this.isPython ? '.py' : (/\.[cm]?[jt]sx?$/.exec(one.module)?.[0] ?? '');
      const module =
        target && dirname(this.from) !== dirname(this.to)
          ? specifierOf(this.to, target + ending, one.module)
          : one.module;
      for (const { local, span } of one.names) {
        if (await usesWord(moved, local))
          await this.addNamed(this.to, source.file.text.slice(...span), module, one.text);
      }
      const bound = /^import\s+(?:type\s+)?(?:\*\s+as\s+|[\w.]+\s+as\s+)?([\w$]+)/.exec(one.text)?.[1];
      if (bound && bound !== 'type' && (await usesWord(moved, bound))) {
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
    for (const name of new Set(stayed.map((one) => one.name)))
      if (await usesWord(moved, name)) await this.link(this.to, name, this.from);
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

/** What a new file needs before its first declaration. */
function headerFor({ file }: Part): string {
  const header = /^(?:package .*|namespace [\w.\\]+(?=\s*[;{]))/m.exec(file.text)?.[0].trim() ?? '';
  const line = header && `${header}${header.startsWith('namespace') ? ';' : ''}\n`;
  return file.language?.id === 'php' ? `<?php\n\n${line}` : line;
}

export async function moveSymbol(draft: Draft, args: Aim & { destination: string }): Promise<void> {
  const { code } = draft;
  const symbol = await aimedAt(draft, args);
  const { main } = symbol;
  const { file, declaration } = main;
  const parts = symbol.parts.filter((part) => part.file === file);
  if (declaration.share) throw new UserError(`${declaration.name} shares its statement with others. Split that first.`);
  const text = stretchesOf(parts)
    .map(({ span }) => indentAt(file, span[0]) + file.text.slice(...span))
    .join('\n\n');
  const target = targetOf(symbol);
  const references = await referencesOf(code, target);
  reportDoubts(code, target, references);

  const isToFile = namesFile(args.destination);
  if (isToFile && !(await code.sources.read(await draft.host.writable(args.destination))))
    await writeFile(draft, { path: args.destination, content: headerFor(main) });
  const before = await holderOf(draft, args.destination, text, {});
  const { path } = before.file;
  if (before.file.language?.family !== file.language?.family)
    throw new UserError(`A symbol cannot move from a ${extname(file.path)} file to a ${extname(path)} file.`);
  if (before.members.some((member) => member.declaration === declaration))
    throw new UserError(`${declaration.name} is there already.`);
  if (before.declaration && !isOutside(symbol)({ file: before.file, at: before.declaration.at }))
    throw new UserError('A symbol cannot move into itself.');
  removeParts(draft, parts);
  await insertInto(draft, await holderOf(draft, args.destination, text, {}), text);

  let left: Site[] = references.sites.filter(isOutside(symbol));
  const wasMember =
    main.syntax.declarations[declaration.parent] !== undefined && isType(main.syntax.declarations[declaration.parent]);
  const moved = file.withText(text.trimStart());
  if (path !== file.path && /^(typescript|python)$/.test(file.language?.family ?? '')) {
    const mover = new Mover(draft, file.path, path);
    await mover.carryImports(main, moved);
    const users = isToFile && !wasMember ? [...new Set(left.map((site) => site.file.path))] : [];
    for (const user of users)
      if (await mover.redirect(user, declaration.name)) left = left.filter((site) => site.file.path !== user);
  } else if (path !== file.path) {
    for (const one of await importsOf(file)) {
      const isGo = file.language?.id === 'go';
      for (const item of isGo && one.names.length > 0
        ? one.names.map(({ span }) => file.text.slice(...span))
        : [one.text]) {
        // In Go, an import that is not used is an error.
        const local = /^(?:import )?(\w+) "|([\w-]+)(?:\/v\d+)?"$/.exec(item)?.slice(1).find(Boolean) ?? '';
        if (!isGo || (await usesWord(moved, local)))
          await addImport(draft, (await code.sources.read(path)) as SourceFile, item);
      }
    }
    const keepsScope =
      isToFile &&
      !wasMember &&
      (file.language?.id === 'go'
        ? dirname(path) === dirname(file.path)
        : headerFor(main) !== '' && headerFor(main) === headerFor({ ...main, file: before.file }));
    if (keepsScope) left = [];
  }
  const places = [...new Set(left.filter((site) => !code.hides(site.file.path)).map((site) => placeOf(code, site)))];
  if (places.length > 0)
    code.notes.add(`Left to do: these uses were not changed (lines as before the move): ${listSome(places, 20)}.`);
}
