/** The errors that an edit introduces and fixes: those of the same files, before and after. */

import type { CodeCall } from '../code/call.ts';
import { type Finding, findingsFor, notAmong } from '../code/diagnostics.ts';
import { SourceFile } from '../code/source-file.ts';
import { affectedFiles, MAX_CHECKED_FILES } from './affected-files.ts';
import type { Draft } from './draft.ts';

const PASS_LIMIT_MS = 5000;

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
  const affected = await affectedFiles(draft);
  if (affected.length === 0) return undefined;
  const paths = affected.slice(0, MAX_CHECKED_FILES);
  const skipped = new Set(affected.slice(MAX_CHECKED_FILES));
  const errorsIn = async (code: CodeCall): Promise<Finding[]> => {
    const findings = await findingsFor(code, paths, { limit: { ms: PASS_LIMIT_MS, skipped } });
    return findings.filter(({ severity }) => severity === 'error');
  };
  const moved = new Map(draft.changed.map(([path, { origin }]) => [origin, path]));
  const found = (await errorsIn(beforeTheEdit(draft))).map((one) => ({
    ...one,
    path: moved.get(one.path) ?? one.path,
  }));
  for (const path of skipped) skipped.add(moved.get(path) ?? path);

  return async (now) => {
    const after = await errorsIn(now);
    const before = found.filter(({ path }) => !skipped.has(path));
    const checkedFiles = affected.length - skipped.size;
    if (skipped.size > 0) {
      now.gaps.add({
        code: 'timeout',
        message: `Errors were looked for in the likeliest ${checkedFiles} of ${affected.length} files that may be affected; diagnostics checks all.`,
      });
    }
    // An error that differs only in what was renamed is the same one.
    const plain = (message: string): string => draft.withNewNames(message);
    return { introduced: notAmong(after, before, plain), fixed: notAmong(before, after, plain), checkedFiles };
  };
}
