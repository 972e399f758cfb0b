/** What an edit has changed of a file, as other files see it. */
import { dirname } from 'node:path';
import { chunksOf } from '../base/async.ts';
import { changedSymbols, type SymbolChange } from '../code/history.ts';
import { parsedOf } from '../code/module-graph.ts';
import type { SourceFile } from '../code/source-file.ts';
import { type Part, partsOf } from '../code/symbols.ts';
import { isFileDirective } from '../code/syntax/header.ts';
import { headOf, isPlainMethod } from '../languages/common/impact.ts';
import type { Binding, Import } from '../languages/common/imports.ts';
import { isFunction, isType, qualifiedName, type Span } from '../languages/common/model.ts';
import { holderOf } from '../languages/common/source.ts';
import { Flow, type Ripple, TYPE_NAME } from './ripple.ts';

/** A file in two versions, which may lie at two paths. */
export interface Versions {
  before: SourceFile | undefined;
  after: SourceFile | undefined;
}

interface ChangedPart {
  change: SymbolChange['change'];
  old: Part | undefined;
  now: Part | undefined;
}

const withoutBlanks = (text: string): string => text.replace(/\s+/g, '');

async function changedParts({ before, after }: Versions): Promise<ChangedPart[]> {
  const byName = async (file: SourceFile | undefined): Promise<Map<string, Part>> =>
    new Map((file ? partsOf(file, await file.syntax()) : []).map((part) => [qualifiedName(part.declaration), part]));
  const [old, now] = [await byName(before), await byName(after)];
  return (await changedSymbols(before, after)).map(({ name, change }) => ({
    change,
    old: old.get(name),
    now: now.get(name),
  }));
}

/** All of it but its body, with overloads and attributes. */
function outsideBody({ file, syntax, declaration }: Part): string {
  const own = syntax.declarations.filter((one) => qualifiedName(one) === qualifiedName(declaration));
  return own
    .map(({ attributes, head, body, whole }) =>
      withoutBlanks(file.text.slice(attributes?.[0] ?? head, body?.[0] ?? whole[1])),
    )
    .join();
}

/** Its first pair of round brackets after its name, and the rest of what its users see. */
function splitAtParameters(part: Part): { parameters: string; result: string } {
  const { file, declaration } = part;
  const head = headOf(part);
  const start = head.indexOf('(', declaration.at - declaration.head);
  let end = start;
  for (let depth = 1; start >= 0 && depth > 0 && ++end < head.length; )
    depth += Number(head[end] === '(') - Number(head[end] === ')');
  const body = file.language?.impact?.statesItsType?.(part) ? '' : file.text.slice(...(declaration.body ?? [0, 0]));
  const attributes = file.text.slice(...(declaration.attributes ?? [0, 0]));
  const rest = start < 0 ? head : `${head.slice(0, start)} ${head.slice(end + 1)}`;
  return { parameters: head.slice(start + 1, Math.max(0, end)), result: `${attributes} ${rest} ${body}` };
}

/** Whether a call that is still valid gives what it gave. */
function differsOnlyInParameters(old: Part, now: Part): boolean {
  const isOverloaded = ({ syntax, declaration }: Part): boolean =>
    syntax.declarations.some((one) => one !== declaration && qualifiedName(one) === qualifiedName(declaration));
  if (![old, now].every((part) => isFunction(part.declaration) && !isOverloaded(part))) return false;
  const [before, after] = [old, now].map(splitAtParameters);
  if (withoutBlanks(before.result) !== withoutBlanks(after.result)) return false;
  const [had, has] = [before, after].map(({ parameters }) => withoutBlanks(parameters).split(',').filter(Boolean));
  const changed = [...had.filter((one) => !has.includes(one)), ...has.filter((one) => !had.includes(one))];
  // An inferred result rests on the parameters that there were, and a generic one on any that names its type.
  if (!now.file.language?.impact?.statesItsType?.(now) && had.some((one) => changed.includes(one))) return false;
  return !changed
    .join()
    .match(TYPE_NAME)
    ?.some((name) => after.result.match(TYPE_NAME)?.includes(name));
}

function differsOnlyInBody(old: Part, now: Part): boolean {
  return !isType(old.declaration) && outsideBody(old) === outsideBody(now) && docTypesOf(old) === docTypesOf(now);
}

function flowOf({ old, now }: ChangedPart): Flow {
  const { unknownIsSilent } = ((old ?? now) as Part).file.language?.impact ?? {};
  // What it overrides, or what it hid, takes its place.
  const holder = holderOf((old ?? now) as Part);
  const mayOverride = holder !== undefined && holder.bases.length > 0;
  if (!old) return mayOverride ? Flow.all : Flow.none;
  if (!now) return unknownIsSilent && !mayOverride ? Flow.none : Flow.all;
  return differsOnlyInParameters(old, now) && docTypesOf(old) === docTypesOf(now) ? Flow.values : Flow.all;
}

function docTypesOf(part: Part): string {
  const { doc } = part.declaration;
  return doc && part.file.language?.impact?.hasTypesInProse?.(part, doc[0]) ? part.file.text.slice(...doc) : '';
}

/** Its statements: what is left without declarations, imports and plain comments. */
async function statementsOf(file: SourceFile | undefined): Promise<string> {
  if (!file) return '';
  const { declarations, imports, prose } = await file.syntax();
  const isRemark = (text: string): boolean =>
    /^\/[/*]/.test(text) && !isFileDirective(text) && !file.language?.impact?.hasTypesInProse;
  const cuts: Span[] = [
    ...chunksOf(prose, 2).flatMap(([start, end]): Span[] =>
      isRemark(file.text.slice(start, end)) ? [[start, end]] : [],
    ),
    ...declarations.flatMap(({ whole, kind }): Span[] => (kind === 'namespace' ? [] : [whole])),
    ...imports.map(({ whole, group = whole }) => group),
  ];
  let [text, done] = ['', 0];
  for (const [start, end] of cuts.sort((a, b) => a[0] - b[0])) {
    text += file.text.slice(done, Math.max(done, start));
    done = Math.max(done, end);
  }
  return withoutBlanks(text + file.text.slice(done));
}

interface Bound {
  file: SourceFile;
  statement: Import;
  binding: Binding | undefined;
}

async function bindingsOf(file: SourceFile | undefined, countsModules: boolean): Promise<Map<string, Bound>> {
  const found = new Map<string, Bound>();
  for (const statement of file ? (await file.syntax()).imports : []) {
    for (const binding of statement.names.length > 0 ? statement.names : [undefined]) {
      const module = countsModules ? statement.module : '';
      const key = [statement.kind, module, binding?.kind, binding?.kind === 'named' && binding.name, binding?.local];
      found.set(`${key} ${statement.isTypeOnly || binding?.isTypeOnly || false}`, {
        file: file as SourceFile,
        statement,
        binding,
      });
    }
  }
  return found;
}

async function addImports(ripple: Ripple, { before, after }: Versions, isMove: boolean): Promise<void> {
  // After a move, an import has another path and the same meaning.
  const [old, now] = [await bindingsOf(before, !isMove), await bindingsOf(after, !isMove)];
  const flow = isMove ? Flow.none : Flow.all;
  for (const [key, { file, statement, binding }] of [...old, ...now]) {
    if (old.has(key) && now.has(key)) continue;
    if (binding?.local) await ripple.followBinding(file, statement, binding.local, flow);
    else if (statement.kind === 'reexport' || file.language?.impact?.passesImportsOn)
      ripple.addModule({ path: file.path, names: undefined, flow });
  }
}

/** A file that leaves its folder may leave its package, and takes all its names along. */
function asSeenByOthers(versions: Versions): Versions[] {
  const { before, after } = versions;
  const leavesScope =
    before && after && before.language?.symbols.scope === 'folder' && dirname(before.path) !== dirname(after.path);
  return leavesScope
    ? [
        { before, after: undefined },
        { before: undefined, after },
      ]
    : [versions];
}

/** Of what has changed outside declarations and imports. Where files share names without imports, any file may feel that. */
async function widerEffectOf({ before, after }: Versions): Promise<'module' | 'all' | undefined> {
  const differs = (await statementsOf(before)) !== (await statementsOf(after));
  if (!before?.language || !after) return differs ? 'module' : undefined;
  const { impact, symbols } = before.language;
  if (differs && symbols.scope) return 'all';
  return impact?.widerEffect?.(await parsedOf(before), await parsedOf(after)) ?? (differs ? 'module' : undefined);
}

/** Starts the ripple from these files, which are of one family of languages. `isMove` if code has only been moved. */
export async function addChanges(ripple: Ripple, files: Versions[], isMove: boolean): Promise<void> {
  const all = files.flatMap(asSeenByOthers);
  const changes = (await Promise.all(all.map(changedParts))).flat();
  for (const one of changes) {
    // A move changes only the way by which a declaration names others.
    if (isMove && one.change === 'modified') continue;
    if (one.old && one.now && differsOnlyInBody(one.old, one.now)) {
      ripple.addBody(one.old, one.now);
      continue;
    }
    const flow = isMove ? Flow.none : flowOf(one);
    for (const part of [one.old, one.now].filter((version) => version !== undefined)) {
      const { name } = part.declaration;
      // Those who name a member are the likeliest to break, even where its type is what is followed.
      if (part.declaration.containers.length > 0 && holderOf(part)?.kind !== 'namespace')
        ripple.addName(name, Flow.none);
      const isSilent = !one.now && part.file.language?.impact?.unknownIsSilent && !isFunction(part.declaration);
      await ripple.addDeclaration(part, flow, isSilent ? Flow.none : Flow.all);
      if (!one.old && !holderOf(part) && part.file.language?.impact?.exportedAs?.(part))
        ripple.addModule({ path: part.file.path, names: [name], flow });
      for (const member of flow === Flow.all ? (part.file.language?.impact?.membersSetBy?.(part) ?? []) : [])
        ripple.addName(member.name, flow);
    }
  }
  for (const { before, after } of all) {
    const { path } = (before ?? after) as SourceFile;
    await addImports(ripple, { before, after }, isMove);
    if (before?.path !== after?.path) ripple.addModule({ path, names: undefined, flow: Flow.none });
    const effect = await widerEffectOf({ before, after });
    if (effect === 'all') ripple.giveUp();
    else if (effect) ripple.addModule({ path, names: undefined, flow: isMove ? Flow.none : Flow.all });
  }
}

function isCalledUnnamed(part: Part): boolean {
  return isPlainMethod(part) && Boolean(part.file.language?.impact?.shapesItsType?.(part));
}

/** After a rename, every use has the new name. But a value of the member's type may no longer fit where it did. */
export async function addRenamed(ripple: Ripple, file: SourceFile, oldNames: string[]): Promise<void> {
  const renamed = partsOf(file, await file.syntax()).filter(
    ({ declaration }) => !declaration.isLocal && oldNames.includes(declaration.name),
  );
  for (const part of renamed)
    if (file.language?.impact?.isStructural || isCalledUnnamed(part))
      await ripple.addDeclaration(part, Flow.none, Flow.all);
}
