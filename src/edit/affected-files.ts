/** Which files an edit may have broken or mended. */

import { basename } from 'node:path';
import { once } from '../base/async.ts';
import { grouped } from '../base/collections.ts';
import { UserError } from '../base/errors.ts';
import { Gaps } from '../base/gaps.ts';
import { escapeRegExp } from '../base/glob.ts';
import { extensionOf } from '../base/paths.ts';
import type { CodeCall } from '../code/call.ts';
import { declaringFiles, sourceFiles } from '../code/candidates.ts';
import { CODE_EXTENSIONS, unsupported } from '../code/coverage.ts';
import { kinOf } from '../code/mentions.ts';
import { ModuleGraph } from '../code/module-graph.ts';
import type { SourceFile } from '../code/source-file.ts';
import { projectFileTest } from '../languages/common/project-files.ts';
import { asWord, contentPattern } from '../search/text/pattern.ts';
import { addChanges, addRenamed, type Versions } from './change-impact.ts';
import type { Draft } from './draft.ts';
import { withSpellings } from './inferred-types.ts';
import { Flow, Ripple } from './ripple.ts';

/** With more, comparing them takes longer than checking all. */
const MAX_COMPARED_FILES = 500;
const MAX_NAMES = 60;
const NOT_CHECKED = 'Errors were not looked for';

export interface AffectedFiles {
  /** The changed files, and then the others, the likeliest to be affected first. */
  paths: string[];
  /** Those that are changed, or name what is. Of the others, only those that a build checks matter. */
  direct: Set<string>;
  /** Those that are checked only because it costs little. Nothing is missing if one cannot be. */
  extra?: Set<string>;
}

const pathOf = ({ before, after }: Versions): string => ((after ?? before) as SourceFile).path;

function isSource(code: CodeCall, versions: Versions): boolean {
  return (versions.after ?? versions.before)?.language !== undefined || kinOf(code, pathOf(versions)).own.length > 0;
}

/** A moved file is one change, and not two. */
function versionsOf({ changed, files }: Draft): Versions[] {
  const origins = new Set(changed.map(([, { origin }]) => origin));
  return changed.flatMap(([path, { before, after, origin }]) => {
    if (!after && origins.has(path)) return [];
    return { before: origin ? files.get(origin)?.before : before, after };
  });
}

/** Those that may declare one of the names, as an implementation does. */
async function declarers(code: CodeCall, extensions: string[], names: string[]): Promise<string[]> {
  const source = names.slice(0, MAX_NAMES).map(escapeRegExp).join('|');
  return source ? declaringFiles(await code.search(), { source, isWhole: true, ignoresCase: false }, extensions) : [];
}

/** Returns false if the change cannot be told from the syntax. */
async function start(draft: Draft, ripple: Ripple, files: Versions[], extensions: string[]): Promise<boolean> {
  const isRenamed = ({ before, after }: Versions): boolean =>
    before !== undefined &&
    before.path === after?.path &&
    draft.withNewNames(before.text) === draft.withNewNames(after.text);
  const [renamed, others] = [files.filter(isRenamed), files.filter((one) => !isRenamed(one))];
  if (others.length > MAX_COMPARED_FILES || others.some(({ before, after }) => !(after ?? before)?.language))
    return false;
  const oldNames = renamed.length > 0 ? draft.replacedNames.map(([old]) => old) : [];
  for (const name of renamed.length > 0 ? draft.replacedNames.flat() : []) ripple.addName(name, Flow.none);
  const declaring = new Set(await declarers(draft.onDisk, extensions, oldNames));
  try {
    for (const { before } of renamed)
      if (before?.language && declaring.has(before.path)) await addRenamed(ripple, before, oldNames);
    await addChanges(ripple, others, draft.onlyMoves);
    return true;
  } catch (error) {
    if (error instanceof UserError && !draft.code.signal.aborted) return false;
    throw error;
  }
}

/** The users of the changed files of one server. `data` are files that its sources import, such as JSON. */
async function usersOf(draft: Draft, files: Versions[], data: string[], like: string): Promise<AffectedFiles> {
  // What cannot be read or parsed here is checked all the same, and named then.
  const code = { ...draft.onDisk, gaps: new Gaps() };
  const { own, neighbours } = kinOf(code, like);
  const graph = new ModuleGraph(code);
  const ripple = new Ripple(code, graph, own, [
    ...new Set(files.flatMap((one) => [pathOf(one), one.before?.path ?? []].flat())),
  ]);
  for (const path of data) ripple.addModule({ path, names: undefined, flow: Flow.all, like });
  const isKnown = await start(draft, ripple, files, own);
  const { quickFiles = 0, isSlowToCheck = false, otherSources = [] } = code.servers.definitionFor(like) ?? {};
  const family = once(async () => sourceFiles(await code.search(), own));
  const asksServer = async (): Promise<boolean> => isSlowToCheck && (await family()).length > quickFiles;
  const isFollowed =
    (await ripple.run(async (all) => ((await asksServer()) ? withSpellings(draft, all) : all))) && isKnown;
  const names = ripple.firstNames.slice(0, MAX_NAMES);
  const likeliest = ripple.direct.size > 4 ? await declarers(code, own, names) : [];
  const staysInFiles = isFollowed && ripple.isStill;
  const all = staysInFiles ? [] : await family();
  // Syntax cannot foresee every way in which code depends on code. So where it costs little, all is checked.
  const rest = isFollowed && all.length > quickFiles ? [] : all;
  const generated = staysInFiles ? [] : await code.servers.ignoredSources(code, like);
  for (const gap of code.gaps) if (gap.code !== 'limit') draft.onDisk.gaps.add(gap);

  const pattern =
    names.length > 0 && contentPattern(asWord(names.map(escapeRegExp).join('|')), { regex: true, case: 'sensitive' });
  const unread = neighbours.filter((extension) => !otherSources.includes(extension));
  for (const path of pattern && unread.length > 0 ? await sourceFiles(await code.search(), unread, pattern) : [])
    draft.onDisk.gaps.add({ ...unsupported(path, NOT_CHECKED), places: [code.display(path)] });
  return {
    paths: [...likeliest.filter((path) => ripple.direct.has(path)), ...ripple.affected, ...generated, ...rest],
    direct: ripple.direct,
    extra: new Set(isFollowed ? rest.filter((path) => !ripple.affected.has(path)) : []),
  };
}

/** Names the changed files whose effects no check follows. */
function reportUnchecked({ changed, keptInStep, onDisk: code }: Draft): void {
  const tests = code.servers.definitions.map(projectFileTest);
  for (const [path, versions] of changed) {
    const places = [code.display(path)];
    if (!isSource(code, versions) && !code.servers.mayRead(path) && CODE_EXTENSIONS.includes(extensionOf(path)))
      code.gaps.add({ ...unsupported(path, NOT_CHECKED), places });
    if (
      !(versions.after && keptInStep.get(path) === versions.after.version) &&
      tests.some((test) => test(basename(path)))
    )
      code.gaps.add({
        code: 'unchecked',
        places,
        message: (files) => `${NOT_CHECKED} in the projects that rest on ${files}.`,
        remedy: 'diagnostics checks them.',
      });
  }
}

export async function affectedFiles(draft: Draft): Promise<AffectedFiles> {
  const code = draft.onDisk;
  reportUnchecked(draft);
  const versions = versionsOf(draft);
  const changed = versions
    .filter((one) => isSource(code, one))
    .flatMap(({ before, after }) => [before?.path ?? [], after?.path ?? []].flat());
  const found: AffectedFiles[] = [{ paths: changed, direct: new Set(changed) }];
  const byServer = grouped(
    versions,
    (one) => code.servers.definitionFor(pathOf(one), (one.after ?? one.before)?.text)?.name,
  );
  for (const definition of code.servers.definitions) {
    const { name, otherSources = [], extensions } = definition;
    const files = byServer.get(name) ?? [];
    const data = draft.changed
      .map(([path]) => path)
      .filter((path) => otherSources.includes(extensionOf(path)) && !projectFileTest(definition)(basename(path)));
    const [first] = [...files.map(pathOf), ...data];
    const like = `${first}.${extensions[0]}`;
    if (first && (await code.servers.canServe(like))) found.push(await usersOf(draft, files, data, like));
  }
  return {
    paths: [...new Set(found.flatMap(({ paths }) => paths))],
    direct: new Set(found.flatMap(({ direct }) => [...direct])),
    extra: new Set(found.flatMap(({ extra = [] }) => [...extra])),
  };
}
