/** The errors that an edit introduces and fixes: those of the same files, before and after. */

import type { CodeCall } from '../code/call.ts';
import { type Cause, Coverage } from '../code/coverage.ts';
import { type Finding, findingsFor, notAmong } from '../code/diagnostics.ts';
import { SourceFile } from '../code/source-file.ts';
import { affectedFiles } from './affected-files.ts';
import type { Draft } from './draft.ts';
import { reportInactiveChanges } from './inactive-changes.ts';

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
  const earlier = new Coverage(affected);
  const later = new Coverage(affected, earlier);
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
    // No build checks a file of no project, so it matters only if it names the change itself.
    later.report(now, (path, { code }) => code !== 'no-project' || direct.has(path));
    await reportInactiveChanges(draft, now, [earlier.inactive, later.inactive]);
    const isJudged = (path: string): boolean => !later.causeOf(path);
    const [before, after] = [found, all].map((findings) =>
      findings.filter(({ path, code }) => isJudged(path) || code === 'syntax'),
    );
    // An error that differs only in what was renamed is the same one.
    const plain = (message: string): string => draft.withNewNames(message);
    const checkedFiles = affected.filter(
      (path) => isJudged(path) && (!draft.files.has(path) || draft.files.get(path)?.after),
    ).length;
    return { introduced: notAmong(after, before, plain), fixed: notAmong(before, after, plain), checkedFiles };
  };
}
