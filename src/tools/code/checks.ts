import { basename, dirname } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../base/errors.ts';
import { extensionOf, isWithin } from '../../base/paths.ts';
import { listSome, plural } from '../../base/text.ts';
import { duplicatesAmong, isComplex, type Measured, measuredAmong } from '../../code/analysis.ts';
import type { CodeCall } from '../../code/call.ts';
import { sourceFiles } from '../../code/candidates.ts';
import { type Cause, Coverage, reportUnsupported } from '../../code/coverage.ts';
import { byServer, describeFinding, findingsFor, MAX_CHECKED_FILES, SEVERITIES } from '../../code/diagnostics.ts';
import { noteInactive } from '../../code/inactive.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { projectFileTest } from '../../languages/common/project-files.ts';
import { extensionsOf } from '../../languages/registry.ts';
import { netChanges } from '../../watch/change-log.ts';
import { codeCall } from '../../workspace/code-model.ts';
import { PageMemory } from '../caller.ts';
import { defineListTool } from '../list-tool.ts';
import { onOneLine } from '../remarks.ts';
import { type Call, rootParameter } from '../tool.ts';
import { type SymbolRow, symbolRow } from './shared.ts';
import { filesUnder, resolveTarget } from './target.ts';

/** For a server's clients. A command has nobody who would give up on it. */
const LIMIT_MS = 40_000;

/** Later pages leave out what the first did, or rows would shift between them. */
const skippedFiles = new PageMemory<Set<string>>(16);

/** The changed sources as they were at the cursor. */
async function versionsAt(
  since: string,
  code: CodeCall,
  { workspace, request }: Call,
  extensions: string[],
): Promise<SourceFile[] | undefined> {
  const cursor = workspace.changes.parseCursor(since);
  await request.search({ freshness: 'files' });
  const { changes, complete } = workspace.changes.since(cursor);
  if (!complete) throw new UserError('That cursor is older than the log of changes. Leave since out.');
  const isProjectFile = code.servers.definitions.map(projectFileTest);
  const files: SourceFile[] = [];
  const unknown: string[] = [];
  const doubtful: string[] = [];
  for (const change of netChanges(changes).filter(
    ({ ignored, isFolder, path }) => !ignored && !isFolder && !code.hides(path),
  )) {
    const isSource = extensions.includes(extensionOf(change.path));
    const earlier = isSource ? await workspace.code.history.before(change, cursor) : undefined;
    if (earlier) files.push(earlier.file);
    if (earlier?.isFromGit) doubtful.push(code.display(change.path));
    if (
      !earlier &&
      (isSource || code.servers.mayRead(change.path) || isProjectFile.some((test) => test(basename(change.path))))
    )
      unknown.push(code.display(change.path));
  }
  if (doubtful.length > 0) code.notes.add(`For ${listSome(doubtful)}, new means since the version in git's index.`);
  if (unknown.length === 0) return files;
  code.notes.add(`What ${listSome(unknown)} gave at that cursor is not known, so old problems are listed too.`);
  return undefined;
}

/** Adds the generated sources in scope that the projects of these files compile. */
async function withIgnored(code: CodeCall, paths: string[], scope: string | undefined): Promise<string[]> {
  if (paths[0] === scope) return paths;
  const all = new Set(paths);
  for (const [first] of await byServer(code, paths))
    for (const path of await code.servers.ignoredSources(code, first))
      if (!scope || isWithin(scope, path)) all.add(path);
  return [...all];
}

export const diagnostics = defineListTool({
  name: 'diagnostics',
  group: 'code',
  description: 'Errors and warnings from the language servers, without a build.',
  input: {
    path: z.string().optional().describe('A file or folder; default: all projects'),
    severity: z.enum(SEVERITIES).default('warning').describe('The least that is listed'),
    since: z.string().optional().describe('A cursor of changes: only what is new'),
    root: rootParameter,
  },
  pageSize: 100,
  nothing: 'No problems found',
  async list({ path, severity, since, root }, call, page) {
    const code = codeCall(call.request, root);
    const extensions = [
      ...new Set([...extensionsOf(), ...code.servers.definitions.flatMap((known) => known.extensions)]),
    ];
    const place = path?.trim() ? await code.readable(path) : undefined;
    const paths = await withIgnored(code, await sourceFiles(await code.search(path), extensions), place?.path);
    await reportUnsupported(code, 'Errors were not looked for', {
      path,
      served: extensions,
      countsScripts: paths.length === 0,
    });
    if (paths.length === 0 && !code.gaps.has('unsupported-language'))
      code.gaps.add({
        code: 'unsupported-language',
        message: 'No file there is in a language that Freshet can check.',
      });
    if (paths.length > MAX_CHECKED_FILES)
      code.gaps.add({
        code: 'limit',
        message: `Only the first ${MAX_CHECKED_FILES} of ${paths.length} files were checked.`,
        remedy: 'Pass path.',
      });
    const earlier = since?.trim() ? await versionsAt(since, code, call, extensions) : undefined;
    const ms = call.workspace.isStarted ? LIMIT_MS / (earlier ? 2 : 1) : undefined;
    const key = JSON.stringify([path, since, root]);
    const cause: Cause = {
      code: 'timeout',
      message: (files, count) => `Time ran out with ${count} of ${paths.length} files unchecked: ${files}.`,
      remedy: `Pass path${earlier ? '' : ', or call again to go on'}.`,
    };
    const limit = { ms, cause, skipped: (page.offset > 0 && skippedFiles.get(call.caller, key)) || new Set<string>() };
    skippedFiles.set(call.caller, key, limit.skipped);
    const isInOrAbove = (projectFile: string): boolean =>
      !place || isWithin(place.path, projectFile) || isWithin(dirname(projectFile), place.path);
    const projects = !place || place.isFolder ? isInOrAbove : undefined;
    const coverage = new Coverage(paths.slice(0, MAX_CHECKED_FILES));
    const all = await findingsFor(code, coverage, { earlier, limit, projects });
    coverage.report(code);
    noteInactive(code, coverage.inactive.values());
    const found = all
      .filter((one) => SEVERITIES.indexOf(one.severity) <= SEVERITIES.indexOf(severity) && !code.hides(one.path))
      .sort(
        (a, b) =>
          SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
          (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1),
      );
    const rows = found
      .slice(page.offset, page.end)
      .map((one) => ({ ...one, path: code.display(one.path), text: one.message }));
    return { rows, total: found.length, gaps: code.gaps, notes: [...code.notes] };
  },
  line: (row, previous) => (row.path === previous?.path ? '' : `${onOneLine(row.path)}\n`) + describeFinding(row),
});

interface AnalysisRow extends SymbolRow {
  lines: number;
  cyclomatic: number;
  cognitive: number;
  /** Its coupling: how many different functions it calls. */
  calls: number;
  similarity?: number;
  similar_to?: SymbolRow[];
}

function analysisRow(code: CodeCall, one: Measured): AnalysisRow {
  const { file, declaration, cyclomatic, cognitive } = one;
  const lines = file.lineOf(declaration.whole[1]) - file.lineOf(declaration.head) + 1;
  return {
    ...symbolRow(code, one),
    lines,
    cyclomatic,
    cognitive,
    calls: new Set(one.calls.map(({ name }) => name)).size,
  };
}

export const analyze = defineListTool({
  name: 'analyze',
  group: 'code',
  description: 'Functions by complexity, size and coupling, worst first; or groups of near-duplicates.',
  input: {
    target: z.string().default('').describe('As in outline, or a function'),
    report: z.enum(['complexity', 'duplicates']).default('complexity'),
    root: rootParameter,
  },
  pageSize: 30,
  nothing: 'None',
  async list({ target: typed, report, root }, { request }, page) {
    const code = codeCall(request, root);
    const target = await resolveTarget(code, typed);
    const own =
      'folders' in target
        ? await filesUnder(code, target.folders)
        : 'file' in target
          ? [target.file]
          : [...new Set(target.symbol.parts.map(({ file }) => file.path))];
    const isInTarget = ({ file, declaration: { at } }: Measured): boolean =>
      'symbol' in target
        ? target.symbol.parts.some(
            (part) => part.file.path === file.path && part.declaration.whole[0] <= at && at < part.declaration.whole[1],
          )
        : 'folders' in target || file.path === target.file;
    if (report === 'duplicates') {
      // The double of a file's or a symbol's function may be anywhere.
      const paths = 'folders' in target ? own : [...new Set([...own, ...(await filesUnder(code, [undefined]))])];
      const groups = duplicatesAmong(await measuredAmong(code, paths)).filter(({ members }) =>
        members.some(isInTarget),
      );
      const rows = groups.slice(page.offset, page.end).map(
        ({ members: [first, ...others], similarity }): AnalysisRow => ({
          ...analysisRow(code, first),
          similarity,
          similar_to: others.map((other) => symbolRow(code, other)),
        }),
      );
      return { rows, total: groups.length, gaps: code.gaps, notes: [...code.notes] };
    }
    const functions = (await measuredAmong(code, own))
      .filter(isInTarget)
      .sort((a, b) => b.cognitive - a.cognitive || b.cyclomatic - a.cyclomatic);
    const mean = functions.reduce((sum, { cyclomatic }) => sum + cyclomatic, 0) / functions.length;
    if (functions.length > 1)
      code.notes.add(
        `${plural(functions.length, 'function')}, mean cyclomatic ${mean.toFixed(1)}; ${functions.filter(isComplex).length} above cyclomatic 10 or cognitive 15.`,
      );
    return {
      rows: functions.slice(page.offset, page.end).map((one) => analysisRow(code, one)),
      total: functions.length,
      gaps: code.gaps,
      notes: [...code.notes],
    };
  },
  line({ similar_to: others, similarity = 0, ...row }) {
    const named = ({ path, line, symbol }: SymbolRow): string => `${onOneLine(path)}:${line} ${symbol}`;
    if (others)
      return `${named(row)} (${plural(row.lines, 'line')}) is ${Math.round(similarity * 100)}% like ${listSome(others.map(named))}`;
    return `${named(row)}: cyclomatic ${row.cyclomatic}, cognitive ${row.cognitive}, ${plural(row.lines, 'line')}, calls ${row.calls}`;
  },
});
