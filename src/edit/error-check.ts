/** The errors that an edit introduces and fixes: those of the same files, before and after. */

import { listSome } from '../base/text.ts';
import type { CodeCall } from '../code/call.ts';
import { type Cause, Coverage } from '../code/coverage.ts';
import { type Finding, findingsFor, MAX_CHECKED_FILES, notAmong } from '../code/diagnostics.ts';
import { SourceFile } from '../code/source-file.ts';
import { type AffectedFiles, affectedFiles } from './affected-files.ts';
import type { Draft } from './draft.ts';
import { reportUnjudgedUses } from './unjudged-uses.ts';

const PASS_LIMIT_MS = 20_000;
/** Of the call's time, what the look before the edit may take. The one after it must cover the same files. */
const FIRST_PASS_SHARE = 0.45;
/** The same for the look after the edit, where one back may have to follow. */
const SECOND_PASS_SHARE = 0.85;

export interface ErrorChanges {
  introduced: Finding[];
  fixed: Finding[];
  checkedFiles: number;
}

class ErrorCheck {
  private readonly earlier: Coverage;
  private readonly later: Coverage;
  /** Those whose old errors are asked for only if they turn out to have any. In a clean project, that halves the work. */
  private readonly deferred: Set<string>;
  private readonly skipped: Set<string>;
  private readonly outOfTime: Cause;
  private before: Finding[] = [];

  constructor(
    private readonly draft: Draft,
    private readonly affected: AffectedFiles,
  ) {
    const { paths, direct } = affected;
    const canLookBack = draft.changed.every(([path]) => draft.onDisk.servers.definitionFor(path)?.looksBack);
    this.deferred = new Set(canLookBack ? paths.filter((path) => !direct.has(path)) : []);
    this.earlier = new Coverage(
      paths.filter((path) => !this.deferred.has(path)),
      direct,
    );
    this.later = new Coverage(paths, direct, this.earlier);
    this.skipped = new Set(paths.slice(MAX_CHECKED_FILES));
    this.outOfTime = {
      code: 'timeout',
      message: (_files, count) => {
        const due = paths.length - (affected.extra?.size ?? 0);
        return `Errors were looked for in the likeliest ${due - count} of ${due} files that may be affected.`;
      },
      remedy: 'diagnostics checks all.',
    };
  }

  async lookBefore(): Promise<void> {
    const { draft, earlier, later, skipped } = this;
    const { onDisk, changed } = draft;
    // A server that the edit will make start afresh must do so for this look too. A blank last line does that.
    const nudged = changed.flatMap(([path, { before }]) =>
      before && onDisk.servers.definitionFor(path)?.errorsDependOnOrder
        ? new SourceFile(path, Buffer.from(`${before.text}\n`))
        : [],
    );
    const ms = Math.min(PASS_LIMIT_MS, onDisk.time.left * FIRST_PASS_SHARE);
    const found = await this.errorsIn({ ...onDisk, drafted: () => nudged }, earlier, ms);
    const moved = new Map(changed.map(([path, { origin }]) => [origin, path]));
    this.before = found.map((one) => ({ ...one, path: moved.get(one.path) ?? one.path }));
    for (const path of earlier.expected) {
      const why = earlier.causeOf(path);
      const home = moved.get(path) ?? path;
      // Its old errors are not known, so none of them may pass for new. A file that joins a project brings all of its own.
      if (why && why.code !== 'no-project') later.miss(home, why);
      if (skipped.has(path)) skipped.add(home);
    }
  }

  /** `now` is a call that sees the edit. */
  async lookAfter(now: CodeCall): Promise<ErrorChanges> {
    const { draft, earlier, later, affected } = this;
    const ms = Math.min(2 * PASS_LIMIT_MS, now.time.left * (this.deferred.size > 0 ? SECOND_PASS_SHARE : 1));
    const all = await this.errorsIn(now, later, ms);
    const old = [...this.before, ...(await this.lookBack(now, all))];
    this.missUncomparedOutsiders();
    // No build checks a file of no project, so it matters only if it names the change itself.
    later.report(
      now,
      (path, { code }) => affected.direct.has(path) || (code !== 'no-project' && !affected.extra?.has(path)),
    );
    await reportUnjudgedUses(draft, now, earlier, later);
    const isJudged = (path: string): boolean => !later.causeOf(path);
    const counts = ({ path, code }: Finding): boolean =>
      isJudged(path) || (code === 'syntax' && !this.deferred.has(path));
    // Where a compiler has given up, the errors up to there are true all the same.
    const isPartial = ({ path }: Finding): boolean => later.hasAnswerFor(path) && !earlier.causeOf(path);
    const [before, after] = [old.filter(counts), all.filter((one) => counts(one) || isPartial(one))];
    // An error that differs only in what was renamed is the same one.
    const plain = (message: string): string => draft.withNewNames(message);
    const [come, gone] = [notAmong(after, old, plain), notAmong(before, after, plain)];
    // So is one that has moved with its code.
    const unmoved = (own: Finding[], others: Finding[]): Finding[] =>
      draft.onlyMoves ? notAmong(own, others, plain, true) : own;
    const introduced = unmoved(come, gone);
    this.remarkOnOutsiders(now, [...later.outsiders.keys()].filter(isJudged), introduced);
    const exists = (path: string): boolean => !draft.files.has(path) || draft.files.get(path)?.after !== undefined;
    const checkedFiles = affected.paths.filter((path) => isJudged(path) && exists(path)).length;
    return { introduced, fixed: unmoved(gone, come), checkedFiles };
  }

  /** The old errors of the deferred files that have some now. The server is shown the changed files as they were. */
  private async lookBack(now: CodeCall, found: Finding[]): Promise<Finding[]> {
    const paths = [...new Set(found.map(({ path }) => path))].filter(
      (path) => this.deferred.has(path) && !this.later.causeOf(path),
    );
    if (paths.length === 0) return [];
    const versions = this.draft.changed.map(([path, { before }]) => before ?? new SourceFile(path, Buffer.alloc(0)));
    const coverage = new Coverage(paths);
    const errors = await this.errorsIn({ ...now, drafted: () => versions }, coverage, PASS_LIMIT_MS);
    for (const path of paths) {
      const why = coverage.causeOf(path);
      if (why) this.later.miss(path, why);
    }
    return errors;
  }

  private async errorsIn(code: CodeCall, coverage: Coverage, ms: number): Promise<Finding[]> {
    const findings = await findingsFor(code, coverage, {
      limit: { ms, skipped: this.skipped, cause: this.outOfTime },
      changed: new Set(this.draft.files.keys()),
    });
    return findings.filter(({ severity }) => severity === 'error');
  }

  /** Such a file has just left its project, or its old errors are not known. */
  private missUncomparedOutsiders(): void {
    const { files } = this.draft;
    for (const [path, why] of this.later.outsiders) {
      const origin = files.get(path)?.origin ?? path;
      const isNew = files.has(origin) && !files.get(origin)?.before;
      if (!isNew && !this.earlier.outsiders.has(origin)) this.later.miss(path, why);
    }
  }

  /** New code in a file of no project may rest on settings that no config has, so its errors are not certain. */
  private remarkOnOutsiders(now: CodeCall, outsiders: string[], introduced: Finding[]): void {
    const what = (files: string): string =>
      `No project includes ${files}, so the settings of the nearest one were used.`;
    const changed = outsiders.filter((path) => this.draft.files.get(path)?.after);
    const doubtful = changed.filter((path) => introduced.some((one) => one.path === path));
    now.gaps.add({ code: 'no-project', places: doubtful.map(now.display), message: what });
    if (doubtful.length === 0 && changed.length > 0) now.notes.add(what(listSome(changed.map(now.display))));
  }
}

/** Looks at the files as they are. The function that it gives looks again, through a call that sees the edit. */
export async function beginErrorCheck(draft: Draft): Promise<((now: CodeCall) => Promise<ErrorChanges>) | undefined> {
  const affected = await affectedFiles(draft);
  if (affected.paths.length === 0) return undefined;
  const check = new ErrorCheck(draft, affected);
  await check.lookBefore();
  return (now) => check.lookAfter(now);
}
