import { basename, dirname, extname } from 'node:path';
import { grouped } from '../../base/collections.ts';
import { UserError } from '../../base/errors.ts';
import { withoutExtension } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { offsetsOfWord } from '../../code/candidates.ts';
import { kinOf, mentionsOf } from '../../code/mentions.ts';
import { ModuleGraph, parsedOf } from '../../code/module-graph.ts';
import { referencesOf, reportDoubts, searchedNameOf } from '../../code/references.ts';
import type { Site } from '../../code/servers/loaded-server.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { type CodeSymbol, type Part, stretchesOf } from '../../code/symbols.ts';
import { holds, type Import } from '../../languages/common/imports.ts';
import { isProse, isType, type Span } from '../../languages/common/model.ts';
import type { Resolver } from '../../languages/common/modules.ts';
import { type Draft, type Splice, spliced } from '../draft.ts';
import { indentAt, styleOf } from '../layout.ts';
import { type SymbolSelector, selectedSymbol } from '../targets.ts';
import { holderOf, insertInto, namesFile } from './add-member.ts';
import { conditionalIn } from './conditionals.ts';
import { isOutside, removeParts } from './delete-symbol.ts';
import { writeFile } from './files.ts';
import { addImport, importRulesOf, removeNames, statementsOf } from './import-edits.ts';
import { leftUndone, mentionsThroughModule, reportMentions } from './leftovers.ts';
import { moduleFromDestination } from './move-needs.ts';
import { Mover, type Relocate } from './mover.ts';
import { current, isMoved, namesOf } from './symbol-move.ts';

interface Move {
  draft: Draft;
  graph: ModuleGraph;
  symbol: CodeSymbol;
  source: SourceFile;
  destination: SourceFile;
  spans: Span[];
  /** It goes from the top of one file to the top of another. */
  isBetweenFiles: boolean;
  isNew: boolean;
  relocate: Relocate;
}

/** A comment on its last line is about it, as `# type: ignore` is. */
function withTrailingComment(part: Part): Part {
  const { file, syntax, declaration } = part;
  const [start, end] = declaration.whole;
  const blanks = /^[ \t]*(?=\/\/|#)/.exec(file.text.slice(end, end + 200))?.[0];
  const place = blanks === undefined ? -1 : syntax.prose.lastIndexOf(end + blanks.length);
  return place % 2 === 0 ? { ...part, declaration: { ...declaration, whole: [start, syntax.prose[place + 1]] } } : part;
}

function textOf(file: SourceFile, spans: Span[], changes: Splice[] = []): string {
  const within = (span: Span): Splice[] =>
    changes
      .filter(({ start }) => holds(span, start))
      .map((one) => ({ ...one, start: one.start - span[0], end: one.end - span[0] }));
  return spans.map((span) => indentAt(file, span[0]) + spliced(file.text.slice(...span), within(span))).join('\n\n');
}

/** The names that the code in these spans uses. Where the language does not tell, every word outside prose may be one. */
async function usageIn(file: SourceFile, spans: Span[]): Promise<(name: string) => boolean> {
  const [names, syntax] = [await file.names(), await file.syntax()];
  return (name) =>
    names
      ? names.uses.some((use) => use.name === name && isMoved({ spans }, use))
      : offsetsOfWord(file, name).some((at) => isMoved({ spans }, { at }) && !isProse(syntax, at));
}

/** Lists the uses that the language server knows. They are looked for before the move. */
async function reportUses({ draft: { code }, symbol }: Move): Promise<void> {
  const target = searchedNameOf(symbol);
  const references = await referencesOf(code, target);
  reportDoubts(code, target, references);
  leftUndone(
    code,
    references.sites.filter(isOutside(symbol)),
    (places) => `these uses were not changed (lines as before the move): ${places}.`,
  );
}

/** Where imports bring whole namespaces or files into scope, the destination gets those of the source. */
async function carryImports({ draft, graph, source, destination, spans }: Move): Promise<void> {
  const rules = source.language?.modules;
  const resolver = graph.resolverFor(source.path);
  const isUsed = await usageIn(source, spans);
  const isConditional = conditionalIn(source);
  const own = rules?.importsFor?.(await parsedOf(source), await parsedOf(destination));
  const importsOf = async (file: SourceFile): Promise<Import[]> =>
    rules?.withBindings?.(await parsedOf(file), await namesOf(file)) ?? statementsOf(file);
  const imports = (await importsOf(source)).filter(
    (one) =>
      one.kind === 'import' && !one.scope && !one.isConditional && !isConditional(one.span[0]) && !own?.isNeedless(one),
  );
  const isNeeded = ({ names }: Import): boolean =>
    names.length === 0
      ? !rules?.names
      : Boolean(rules?.hasUnseenUses) || names.some(({ kind, local }) => kind === 'star' || isUsed(local));
  const add = async (wanted: Parameters<typeof addImport>[2]) =>
    addImport(draft, await current(draft, destination), wanted);
  for (const module of own?.extra ?? []) await add(module);
  for (const one of imports.filter(isNeeded)) {
    if ((await resolver?.resolve(source.path, one))?.files.includes(destination.path)) continue;
    const module = resolver?.specifier && (await moduleFromDestination({ resolver, source, destination }, one));
    await add(importRulesOf(source).print ? { ...one, module: module ?? one.module } : source.text.slice(...one.span));
  }
  if (!rules?.names) return;
  // The names are those that the imports were seen to bind while their uses were still there.
  const now = await current(draft, source);
  const isStillUsed = await usageIn(now, [[0, now.text.length]]);
  const spare = imports.filter(({ names: [one] }) => one && isUsed(one.local) && !isStillUsed(one.local));
  await removeNames(draft, now, (name, { module, form }) =>
    spare.some((one) => one.module === module && (!form || one.names[0].local === name.local)),
  );
}

/** For languages in which a file does not import each name that it takes from another. */
async function moveInScope(move: Move): Promise<void> {
  const { draft, symbol, source, destination, spans, isBetweenFiles, isNew } = move;
  const { code } = draft;
  const { main, parts } = symbol;
  const rules = source.language?.modules;
  const parsed = await parsedOf(destination);
  const keepsScope = isBetweenFiles && Boolean(rules?.keepsScope?.(main, parsed));
  const isAnnounced =
    isBetweenFiles &&
    main.declaration.parent < 0 &&
    dirname(source.path) === dirname(destination.path) &&
    parts.some(({ file, declaration }) => file !== source && declaration.isPrototype);
  if (!keepsScope && !isAnnounced) await reportUses(move);
  await move.relocate([]);
  await carryImports(move);
  const left = keepsScope ? undefined : rules?.leftBySymbolMove?.(main, parsed, isNew);
  if (left) code.gaps.add({ code: 'left-undone', message: `Left to do: ${left}` });
  if (keepsScope || rules?.importsFor) return;
  const isUsed = await usageIn(source, spans);
  const stayed = main.syntax.declarations.filter(
    (one) =>
      one.parent === main.declaration.parent && one.kind !== 'namespace' && !isMoved(move, one) && isUsed(one.name),
  );
  const names = [...new Set(stayed.map(({ name }) => name))].filter((name) => name !== main.declaration.name);
  if (names.length > 0)
    code.gaps.add({
      code: 'left-undone',
      message: `Left to do: the moved code uses ${listSome(names)}, which it may not see from its new place.`,
    });
}

/** After the move: strings that are just the symbol's dotted name follow if it is `isWhole`, and other mentions are listed. */
async function followInText(
  { draft, symbol, source, destination }: Move,
  resolver: Resolver,
  isWhole: boolean,
): Promise<void> {
  const { code } = draft;
  const { name, containers } = symbol.main.declaration;
  const [old, fresh] = await Promise.all([source, destination].map(({ path }) => resolver.dottedName?.(path)));
  const named = old ? await mentionsThroughModule(code, source, old, [...containers, name]) : [];
  const startOf = ({ at }: Site): number => at - 1 - (old?.length ?? 0);
  const follows = (site: Site): boolean =>
    isWhole &&
    site.file.language?.family === source.language?.family &&
    /^(["'])[\w.:]+\1/.test(site.file.text.slice(startOf(site) - 1, site.at + 200));
  for (const [file, sites] of grouped(named.filter(follows), (site) => site.file))
    draft.splice(
      file,
      sites.map((site) => ({ start: startOf(site), end: site.at - 1, text: fresh as string })),
    );
  const stem = basename(withoutExtension(source.path));
  const unread = await mentionsOf(code, name, kinOf(code, source.path).neighbours);
  const left = [...unread.filter(({ file }) => file.text.includes(stem)), ...named.filter((site) => !follows(site))];
  await reportMentions(code, left, (places) => `these may still mean ${name} in its old place: ${places}.`);
}

async function moveAcross(move: Move): Promise<void> {
  const { draft, graph, symbol, source, destination, spans } = move;
  const { code } = draft;
  const { name, parent, at } = symbol.main.declaration;
  const linking = source.language?.modules?.linking;
  const resolver = graph.resolverFor(source.path) as Resolver;
  if (!linking) return moveInScope(move);
  const isGlobal = async (file: SourceFile) => linking.isGlobal?.(await parsedOf(file), await namesOf(file));
  if (await isGlobal(source)) {
    if (!move.isBetweenFiles || !(await isGlobal(destination))) await reportUses(move);
    return move.relocate([]);
  }
  const mover = new Mover({ draft, graph, host: graph.host, resolver, linking, name, source, destination, spans });
  if (move.isBetweenFiles && parent < 0 && (await namesOf(source)).declared.some((one) => one.at === at)) {
    await mover.moveWithUsers(symbol.main, move.relocate);
    return followInText(move, resolver, true);
  }
  await reportUses(move);
  if (move.isBetweenFiles && parent < 0)
    code.gaps.add({
      code: 'left-undone',
      message: `Left to do: ${name} is set by a statement, which now runs only when ${code.display(destination.path)} is loaded.`,
    });
  await mover.moveAlone(move.relocate);
  await followInText(move, resolver, false);
}

/** Above the declaration that holds an offset, since that needs it while the file loads. */
async function insertAbove(draft: Draft, file: SourceFile, offset: number, text: string): Promise<void> {
  const { declarations, imports, importsStart } = await file.syntax();
  const { lineEnd } = await styleOf(file);
  const top = declarations.filter(({ parent }) => parent < 0);
  const previous = top.findLast(({ whole }) => whole[1] <= offset);
  const holder = await holderOf(draft, file.path, text, {});
  if (previous && top.findLast(({ name }) => name === previous.name) === previous) {
    await insertInto(draft, holder, text, previous.name);
    return;
  }
  const at =
    previous?.whole[1] ??
    imports.findLast(({ whole, scope, isConditional }) => whole[1] <= offset && !scope && !isConditional)?.whole[1] ??
    importsStart;
  const gap = lineEnd.repeat(1 + (file.language?.edits.topLevelSpacing ?? 1));
  const code = text.replace(/\r?\n/g, lineEnd);
  draft.splice(file, [{ start: at, end: at, text: at > 0 ? gap + code : code + gap }]);
}

/** A new file has no style of its own, so the code keeps its indentation. */
async function append(draft: Draft, file: SourceFile, code: string): Promise<void> {
  const { lineEnd } = await styleOf(file);
  const end = file.text.length;
  draft.splice(file, [{ start: end, end, text: `${end > 0 ? '\n' : ''}${code}\n`.replace(/\r?\n/g, lineEnd) }]);
}

export async function moveSymbol(draft: Draft, args: SymbolSelector & { destination: string }): Promise<void> {
  const { code } = draft;
  const symbol = await selectedSymbol(draft, args);
  const { main } = symbol;
  const { file: source, declaration } = main;
  const rules = source.language?.modules;
  if (!rules) throw new UserError(`Moving a symbol is not supported in ${source.language?.title}.`);
  if (declaration.share || rules.sharesStatement?.(main))
    throw new UserError(`${declaration.name} shares its statement with others. Split that first.`);
  if (conditionalIn(source)(declaration.at))
    code.gaps.add({
      code: 'left-undone',
      message: `Left to do: ${declaration.name} stood in an #if block, whose condition did not move with it.`,
    });
  const parts = symbol.parts.filter((part) => part.file === source).map(withTrailingComment);
  const spans = stretchesOf(parts).map(({ span }) => span);
  const text = textOf(source, spans);

  const isToFile = namesFile(args.destination);
  const path = isToFile ? await draft.host.writable(args.destination) : undefined;
  const isNew = path !== undefined && !(await code.sources.read(path));
  if (isNew) {
    const content = await rules.newFile?.(await parsedOf(source), path, new ModuleGraph(code, draft).host);
    await writeFile(draft, { path: args.destination, content: content ?? '' });
  }
  const before = await holderOf(draft, args.destination, text, {});
  const destination = before.file;
  if (destination.language?.family !== source.language?.family)
    throw new UserError(
      `A symbol cannot move from a ${extname(source.path)} file to a ${extname(destination.path)} file.`,
    );
  if (before.members.some((member) => member.declaration === declaration))
    throw new UserError(`${declaration.name} is there already.`);
  if (before.declaration && !isOutside(symbol)({ file: destination, at: before.declaration.at }))
    throw new UserError('A symbol cannot move into itself.');

  const relocate: Relocate = async (changes, above) => {
    const moved = textOf(source, spans, changes);
    removeParts(draft, parts);
    if (isNew && /^\S/.test(moved)) await append(draft, await current(draft, destination), moved);
    else if (above === undefined) await insertInto(draft, await holderOf(draft, args.destination, moved, {}), moved);
    else await insertAbove(draft, await current(draft, destination), above, moved);
  };
  const holder = main.syntax.declarations[declaration.parent];
  const isBetweenFiles = isToFile && !(holder && (isType(holder) || holder.kind === 'impl'));
  const move = {
    draft,
    graph: new ModuleGraph(code, draft),
    symbol,
    source,
    destination,
    spans,
    isBetweenFiles,
    isNew,
    relocate,
  };
  if (destination.path !== source.path) return moveAcross(move);
  await reportUses(move);
  await relocate([]);
}
