/** The errors that an edit introduces and fixes: those of the same files, before and after. */

import { listSome } from '../base/text.ts';
import type { CodeCall } from '../code/call.ts';
import { type Cause, Coverage } from '../code/coverage.ts';
import { type Finding, findingsFor, notAmong } from '../code/diagnostics.ts';
import { SourceFile } from '../code/source-file.ts';
import { affectedFiles } from './affected-files.ts';
import type { Draft } from './draft.ts';
import { reportUnjudgedUses } from './unjudged-uses.ts';

const MAX_CHECKED_FILES = 5000;
const PASS_LIMIT_MS = 20_000;
/** Of the call's time, what the look before the edit may take. The one after it must cover the same files. */
const FIRST_PASS_SHARE = 0.45;

export interface ErrorChanges {
  introduced: Finding[];
  fixed: Finding[];
  checkedFiles: number;
}

/** A server that the edit will make start afresh must do so for the look before it too. A blank last line does that. */
function beforeTheEdit({ onDisk, changed }: Draft): CodeCall {
  const nudged = changed.flatMap(([path, { before }]) =>
    before && onDisk.servers.definitionFor(path)?.errorsDependOnOrder
      ? new SourceFile(path, Buffer.from(`${before.text}\n`))
      : [],
  );
  return { ...onDisk, drafted: () => nudged };
}

/** New code in a file of no project may rest on settings that no config has, so its errors are not certain. */
function remarkOnOutsiders(draft: Draft, now: CodeCall, outsiders: string[], introduced: Finding[]): void {
  const what = (files: string): string => `No project includes ${files}, so the settings of the nearest one were used.`;
  const changed = outsiders.filter((path) => draft.files.get(path)?.after);
  const doubtful = changed.filter((path) => introduced.some((one) => one.path === path));
  now.gaps.add({ code: 'no-project', places: doubtful.map(now.display), message: what });
  if (doubtful.length === 0 && changed.length > 0) now.notes.add(what(listSome(changed.map(now.display))));
}

/** Looks at the files as they are. The function that it gives looks again, through a call that sees the edit. */
export async function beginErrorCheck(draft: Draft): Promise<((now: CodeCall) => Promise<ErrorChanges>) | undefined> {
  const { paths: affected, direct } = await affectedFiles(draft);
  if (affected.length === 0) return undefined;
  const skipped = new Set(affected.slice(MAX_CHECKED_FILES));
  const cause: Cause = {
    code: 'timeout',
    message: (_files, count) =>
      `Errors were looked for in the likeliest ${affected.length - count} of ${affected.length} files that may be affected.`,
    remedy: 'diagnostics checks all.',
  };
  const errorsIn = async (code: CodeCall, coverage: Coverage, ms: number): Promise<Finding[]> => {
    const findings = await findingsFor(code, coverage, {
      limit: { ms, skipped, cause },
      changed: new Set(draft.files.keys()),
    });
    return findings.filter(({ severity }) => severity === 'error');
  };
  const moved = new Map(draft.changed.map(([path, { origin }]) => [origin, path]));
  const earlier = new Coverage(affected, direct);
  const later = new Coverage(affected, direct, earlier);
  const ms = Math.min(PASS_LIMIT_MS, draft.onDisk.time.left * FIRST_PASS_SHARE);
  const found = (await errorsIn(beforeTheEdit(draft), earlier, ms)).map((one) => ({
    ...one,
    path: moved.get(one.path) ?? one.path,
  }));
  for (const path of affected) {
    const why = earlier.causeOf(path);
    const home = moved.get(path) ?? path;
    // Its old errors are not known, so none of them may pass for new. A file that joins a project brings all of its own.
    if (why && why.code !== 'no-project') later.miss(home, why);
    if (skipped.has(path)) skipped.add(home);
  }

  return async (now) => {
    const all = await errorsIn(now, later, 2 * PASS_LIMIT_MS);
    for (const [path, why] of later.outsiders) {
      const origin = draft.files.get(path)?.origin ?? path;
      const isNew = draft.files.has(origin) && !draft.files.get(origin)?.before;
      // It has just left its project, or there is nothing to compare it with.
      if (!isNew && !earlier.outsiders.has(origin)) later.miss(path, why);
    }
    // No build checks a file of no project, so it matters only if it names the change itself.
    later.report(now, (path, { code }) => code !== 'no-project' || direct.has(path));
    await reportUnjudgedUses(draft, now, earlier, later);
    const isJudged = (path: string): boolean => !later.causeOf(path);
    const [before, after] = [found, all].map((findings) =>
      findings.filter(({ path, code }) => isJudged(path) || code === 'syntax'),
    );
    // An error that differs only in what was renamed is the same one.
    const plain = (message: string): string => draft.withNewNames(message);
    const checkedFiles = affected.filter(
      (path) => isJudged(path) && (!draft.files.has(path) || draft.files.get(path)?.after),
    ).length;
    const introduced = notAmong(after, before, plain);
    remarkOnOutsiders(draft, now, [...later.outsiders.keys()].filter(isJudged), introduced);
    return { introduced, fixed: notAmong(before, after, plain), checkedFiles };
  };
}
