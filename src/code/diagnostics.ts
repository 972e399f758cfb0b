import { inParallel } from '../base/async.ts';
import { addTo, grouped } from '../base/collections.ts';
import { NotJudged, ServerFailure, withheldFor } from '../languages/common/failure.ts';
import type { ServerDefinition } from '../languages/common/server.ts';
import type { CodeCall } from './call.ts';
import { mapFiles } from './candidates.ts';
import type { Cause, Coverage } from './coverage.ts';
import { redacted } from './quoting/redact.ts';
import type { LoadedServer } from './servers/loaded-server.ts';
import type { SourceFile } from './source-file.ts';

export const MAX_CHECKED_FILES = 5000;
export const SEVERITIES = ['error', 'warning', 'info', 'hint'] as const;

/** A symbol, so that what is under it is copied with a finding and never written into a reply. */
const WHOLE_MESSAGE = Symbol('whole message');

const GIST = Symbol('gist');

export interface Finding {
  path: string;
  line: number;
  column: number;
  severity: (typeof SEVERITIES)[number];
  code?: string;
  message: string;
  /** Where some of it is withheld. Findings are still compared by it. */
  [WHOLE_MESSAGE]?: string;
  /** What it is compared by, where the rest of its words may change for no reason. */
  [GIST]?: (plain: (message: string) => string) => string;
}

/** A server may take a second for each file. */
export interface TimeLimit {
  /** For each pass. The servers share it, and each one's part is counted from its first answer. */
  ms: number | undefined;
  /** The files that it left no time for. Later passes leave them out too, so that all compare the same. */
  skipped: Set<string>;
  /** What the reply says of those. */
  cause: Cause;
}

/** A pass ends this long before the call's time does, so that its findings are not lost. */
const CLOSING_MS = 2000;

type Reported = Awaited<ReturnType<LoadedServer['diagnostics']>>[number];

function findingOf(
  { definition: { gistOf } }: LoadedServer,
  path: string,
  { range, severity = 1, code, message }: Reported,
): Finding {
  const text = typeof message === 'string' ? message : message.value;
  return {
    ...(gistOf && { [GIST]: (plain) => gistOf(plain(text)) }),
    path,
    line: range.start.line + 1,
    column: range.start.character + 1,
    severity: SEVERITIES[severity - 1],
    code: code?.toString(),
    message: text.replace(/\s*\n\s*/g, ' '),
  };
}

interface Answer {
  findings: Finding[];
  definition: ServerDefinition;
  /** A file that the server could read, and that no reply may quote. */
  forbidden: string | undefined;
}

/** Leaves out what could come from a file that may not be read. The files in `asked` are known to be readable. */
async function quotable(
  code: CodeCall,
  asked: string[],
  { findings, definition, forbidden }: Answer,
): Promise<Finding[]> {
  if (!forbidden) return findings;
  const readable = new Set(asked);
  // An error in a project file may lie in one that it extends, wherever that is.
  for (const { path } of findings)
    if (!readable.has(path) && (await code.readable(path).catch(() => undefined))) readable.add(path);
  const messages = await redacted(
    code,
    definition,
    findings.map(({ path, message }) => ({ message, readablePath: readable.has(path) ? path : undefined })),
  );
  return findings.map((finding, at) => {
    if (finding.code === 'syntax' || messages[at] === finding.message) return finding;
    code.notes.add(`The ${definition.name} server is not quoted in full. ${withheldFor(code.display(forbidden))}`);
    return { ...finding, message: messages[at], [WHOLE_MESSAGE]: finding.message };
  });
}

export function describeFinding({ line, column, severity, code, message }: Finding): string {
  return `${line}:${column} ${severity}${code ? ` ${code}` : ''}: ${message.length > 500 ? `${message.slice(0, 500)}…` : message}`;
}

async function syntaxErrors(file: SourceFile): Promise<Finding[]> {
  const errors = file.language ? (await file.syntax()).errors : [];
  return errors.map((at) => {
    const { line, character } = file.positionOf(at);
    return {
      path: file.path,
      line: line + 1,
      column: character + 1,
      severity: 'error',
      code: 'syntax',
      message: `Cannot parse: ${file
        .lineText(line + 1)
        .trim()
        .slice(0, 100)}`,
    };
  });
}

function syntaxOnly({ code, message }: ServerFailure): Cause {
  return { code, message: (files) => `Only the syntax of ${files} was checked. ${message}` };
}

function notJudged({ code, message }: NotJudged): Cause {
  return { code, message: (files) => `Not judged: ${files}. ${message}` };
}

async function findingsIn(
  server: LoadedServer,
  file: SourceFile,
  coverage: Coverage,
  signal: AbortSignal,
): Promise<Finding[]> {
  const { path } = file;
  try {
    return (await server.diagnostics(file, signal)).map((one) => findingOf(server, path, one));
  } catch (error) {
    if (!(error instanceof ServerFailure && error.code === 'no-project' && coverage.compared.has(path))) throw error;
    const found = server.plan.isUntyped?.(file)
      ? await syntaxErrors(file)
      : (await server.outsiderDiagnostics(file, signal))?.map((one) => findingOf(server, path, one));
    if (!found) throw error;
    coverage.outsiders.set(path, syntaxOnly(error));
    return found;
  }
}

/** Within a turn of the server. A file that it cannot answer for gets its syntax checked, and is named. */
async function findingsOn(
  code: CodeCall,
  server: LoadedServer,
  paths: string[],
  coverage: Coverage,
  { ms, skipped, cause }: TimeLimit,
  shown = new Map<string, SourceFile>(),
): Promise<Finding[]> {
  const found: Finding[][] = [];
  const timeUp = new AbortController();
  const signal = AbortSignal.any([code.signal, timeUp.signal]);
  let timer: NodeJS.Timeout | undefined;
  const { name, givesUpWith } = server.definition;
  const givenUp: Cause = {
    code: 'server-failed',
    message: (files) => `The ${name} server gave up part of the way through ${files}.`,
    remedy: 'Its first errors there say why.',
  };
  await server.prepareToJudge(paths.filter((path) => !skipped.has(path)));
  await inParallel(paths.entries(), server.connection.capabilities.diagnosticProvider ? 4 : 2, async ([at, path]) => {
    if (timeUp.signal.aborted) skipped.add(path);
    if (skipped.has(path)) return;
    code.report(`Checking file ${at + 1} of ${paths.length}`);
    const file = shown.get(path) ?? (await code.sources.read(path));
    if (!file) return coverage.judge(path);
    try {
      // The first file is the likeliest to matter, and another may be answered before it.
      found[at] = await findingsIn(server, file, coverage, at === 0 ? code.signal : signal);
      if (server.plan.isUntyped?.(file)) coverage.untyped.add(path);
      const caveat = server.plan.caveat?.(path);
      if (caveat) code.gaps.add(caveat);
      const spans = server.plan.leftOutOf?.(path);
      if (spans?.length) coverage.inactive.set(path, { file, spans });
      coverage.judge(path);
      if (givesUpWith && found[at].some((one) => one.code === givesUpWith)) coverage.miss(path, givenUp);
    } catch (error) {
      if (error === timeUp.signal.reason) return void skipped.add(path);
      if (!(error instanceof ServerFailure) || server.connection.ending) throw error;
      if (error instanceof NotJudged) {
        if (!error.doubted || !coverage.earlier || coverage.earlier.causeOf(path))
          return coverage.miss(path, notJudged(error));
        found[at] = error.doubted.map((one) => findingOf(server, path, one));
        return coverage.judge(path);
      }
      coverage.miss(path, syntaxOnly(error));
      found[at] = await syntaxErrors(file).catch(() => []);
    }
    if (ms) timer ??= setTimeout(() => timeUp.abort(), Math.min(ms, code.time.left - CLOSING_MS));
  }).finally(() => clearTimeout(timer));
  for (const path of paths) if (skipped.has(path)) coverage.miss(path, cause);
  return found.flat();
}

/** What a server has said of these project files, such as a bad option in `tsconfig.json`. */
async function projectFindings(server: LoadedServer, isWanted: (projectFile: string) => boolean): Promise<Finding[]> {
  await server.learn();
  const errors = (await server.plan.projectErrors?.(isWanted)) ?? [];
  // Several projects may extend one file.
  const distinct = new Map(errors.map((error) => [JSON.stringify(error), error]));
  return [...distinct.values()].map((error) => ({ ...error, severity: 'error' }));
}

/** Those of `findings` that `others` lacks. Lines move, so only the file and the words count. */
export function notAmong(
  findings: Finding[],
  others: Finding[],
  plain = (message: string): string => message,
  inAnyFile = false,
): Finding[] {
  const keyOf = (one: Finding): string =>
    `${inAnyFile || one.path} ${one.code} ${one[GIST]?.(plain) ?? plain(one[WHOLE_MESSAGE] ?? one.message)}`;
  let [left, unmatched] = [findings, others];
  // Of several with the same words, those in the same place are paired first.
  for (const place of ['line', 'column', 'code'] as const) {
    const pairKey = (one: Finding): string => `${one[place]} ${keyOf(one)}`;
    const partners = grouped(unmatched, pairKey);
    left = left.filter((one) => !partners.get(pairKey(one))?.pop());
    unmatched = [...partners.values()].flat();
  }
  return left;
}

/** The paths that share a server, or that have none. */
export async function byServer(code: CodeCall, paths: string[]): Promise<string[][]> {
  const groups = new Map<string, string[]>();
  for (const path of paths) addTo(groups, await code.servers.keyOf(path), path);
  return [...groups.values()];
}

interface CheckOptions {
  limit: TimeLimit;
  /** Versions of the changed files. What they gave is left out. */
  earlier?: SourceFile[];
  /** Without a server, the syntax of only these is checked. */
  changed?: Set<string>;
  /** Adds the errors of these project files. */
  projects?: (projectFile: string) => boolean;
}

/** Checks what `coverage` expects, and tells it what was judged. */
export async function findingsFor(code: CodeCall, coverage: Coverage, options: CheckOptions): Promise<Finding[]> {
  const found: Finding[][] = [];
  const groups = await byServer(code, coverage.expected);
  const served = groups.filter(([path]) => code.servers.definitionFor(path)).length || 1;
  const limit = { ...options.limit, ms: options.limit.ms && options.limit.ms / served };
  for (const group of groups) {
    const key = await code.servers.keyOf(group[0]);
    const earlier = new Map<string, SourceFile>();
    for (const file of options.earlier ?? [])
      if ((await code.servers.keyOf(file.path)) === key) earlier.set(file.path, file);
    if (options.earlier && earlier.size === 0) {
      // Nothing of this language has changed, so nothing in it is new.
      for (const path of group) coverage.judge(path);
      continue;
    }
    try {
      const answer = await code.servers.ask(code, group[0], async (server): Promise<Answer> => {
        const before =
          earlier.size > 0
            ? await server.withOverlay([...earlier.values()], () =>
                findingsOn(code, server, group, coverage, limit, earlier),
              )
            : [];
        const now = notAmong(await findingsOn(code, server, group, coverage, limit), before);
        const ofProjects = options.projects && !options.earlier ? await projectFindings(server, options.projects) : [];
        const findings = [...ofProjects, ...now];
        const forbidden = findings.length > 0 ? await server.forbiddenFile() : undefined;
        return { findings, definition: server.definition, forbidden };
      });
      found.push(await quotable(code, group, answer));
    } catch (error) {
      if (!(error instanceof ServerFailure)) throw error;
      for (const path of group) coverage.miss(path, syntaxOnly(error));
      const changed = group.filter((path) => (options.earlier ? earlier : options.changed)?.has(path) ?? true);
      const before = (await Promise.all([...earlier.values()].map(syntaxErrors))).flat();
      found.push(notAmong(await mapFiles(code, changed, syntaxErrors), before));
    }
  }
  return found.flat();
}
