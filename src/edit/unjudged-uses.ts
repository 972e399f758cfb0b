/** Where an edit bears on code whose types no compiler has looked at, so that no check has seen what it does there. */
import type { CodeCall } from '../code/call.ts';
import { offsetsOfWord } from '../code/candidates.ts';
import type { Coverage } from '../code/coverage.ts';
import { changedSymbols } from '../code/history.ts';
import { type InactiveCode, isAmong } from '../code/inactive.ts';
import { gapPlacesOf, isInProse } from '../code/mentions.ts';
import type { Site } from '../code/servers/loaded-server.ts';
import type { SourceFile } from '../code/source-file.ts';
import { DEFAULT_EXPORT } from '../languages/common/impact.ts';
import { type Declaration, isFunction, qualifiedName } from '../languages/common/model.ts';
import type { Draft } from './draft.ts';

interface Changes {
  /** What has gone, or has changed in a way that its users can see. */
  all: Declaration[];
  /** Without the types and values that have only changed. */
  breaking: Declaration[];
}

async function changesOf({ changed }: Draft): Promise<Changes> {
  const [gone, modified]: Declaration[][] = [[], []];
  const come = new Set<string>();
  for (const [, { before, after }] of changed) {
    if (!(before ?? after)?.language) continue;
    const signatures = new Set((await before?.syntax())?.declarations.map(({ signature }) => signature));
    for (const { change, declaration } of await changedSymbols(before, after)) {
      if (change === 'created') come.add(qualifiedName(declaration));
      else if (change === 'deleted') gone.push(declaration);
      else if (!isFunction(declaration) || !signatures.has(declaration.signature)) modified.push(declaration);
    }
  }
  // The others have moved.
  const lost = gone.filter((one) => !come.has(qualifiedName(one)));
  return { all: [...lost, ...modified], breaking: [...lost, ...modified.filter(isFunction)] };
}

async function usesIn(file: SourceFile, names: Iterable<string>): Promise<Site[]> {
  const sites: Site[] = [];
  for (const at of [...names].flatMap((name) => offsetsOfWord(file, name)))
    if (!(await isInProse({ file, at }))) sites.push({ file, at });
  return sites;
}

/** The first line of each stretch that is not as it was. */
function rewritten({ file, spans }: InactiveCode, before: InactiveCode | undefined): Site[] {
  const old = new Set(before?.spans.map((span) => before.file.text.slice(...span)));
  return spans.filter((span) => !old.has(file.text.slice(...span))).map(([at]) => ({ file, at }));
}

async function inInactiveCode(draft: Draft, { all }: Changes, earlier: Coverage, later: Coverage): Promise<Site[]> {
  const names = new Set(all.map(({ name }) => name));
  const sites: Site[] = [];
  for (const [path, inactive] of later.inactive) {
    const origin = draft.files.get(path)?.origin ?? path;
    if (draft.files.has(path)) sites.push(...rewritten(inactive, earlier.inactive.get(origin)));
    sites.push(...(await usesIn(inactive.file, names)).filter(({ at }) => isAmong(inactive.spans, at)));
  }
  return sites;
}

async function noLongerExported({ changed }: Draft): Promise<string[]> {
  const [before, after] = [new Set<string>(), new Set<string>()];
  const add = async (names: Set<string>, file: SourceFile | undefined): Promise<void> => {
    const { declared = [], exports = [] } = (file?.language?.impact?.mayExport?.(file) && (await file.names())) || {};
    for (const { exportedAs } of declared) if (exportedAs) names.add(exportedAs);
    for (const { local } of exports.flatMap((one) => one.names)) names.add(local);
  };
  for (const [, versions] of changed) await Promise.all([add(before, versions.before), add(after, versions.after)]);
  return [...before].filter((name) => !after.has(name) && name !== DEFAULT_EXPORT);
}

async function inUntypedCode(draft: Draft, now: CodeCall, { breaking }: Changes, later: Coverage): Promise<Site[]> {
  // A constructor is called by the name of its type.
  const calledBy = ({ kind, containers, name }: Declaration): string =>
    kind === 'constructor' ? (containers.at(-1) ?? name) : name;
  const names = new Set(
    [...breaking.map(calledBy), ...(await noLongerExported(draft))].filter((name) => !draft.tracedNames.has(name)),
  );
  const sites: Site[] = [];
  for (const path of names.size > 0 ? later.untyped : []) {
    const file = later.compared.has(path) && (await now.sources.read(path));
    if (!file) continue;
    const declared = new Set((await file.syntax()).declarations.map(({ at }) => at));
    sites.push(...(await usesIn(file, names)).filter(({ at }) => !declared.has(at)));
  }
  return sites;
}

export async function reportUnjudgedUses(
  draft: Draft,
  now: CodeCall,
  earlier: Coverage,
  later: Coverage,
): Promise<void> {
  if (later.inactive.size + later.untyped.size === 0) return;
  const changes = await changesOf(draft);
  now.gaps.add({
    code: 'no-project',
    places: gapPlacesOf(now, await inInactiveCode(draft, changes, earlier, later)),
    message: (places) =>
      `Code in an #if branch that the build leaves out was changed, or uses what was changed, and was not judged: ${places}.`,
  });
  now.gaps.add({
    code: 'unchecked',
    places: gapPlacesOf(now, await inUntypedCode(draft, now, changes, later)),
    message: (places) => `These may use what was changed, in code whose types no compiler checks: ${places}.`,
  });
}
