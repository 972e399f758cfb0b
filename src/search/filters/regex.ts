import { inParallel } from '../../base/async.ts';
import { UserError } from '../../base/errors.ts';
import { runTask, TaskTimeout } from '../../base/workers.ts';
import type { MatchOptions } from '../names/text-pattern.ts';
import { compileRegex } from '../regex/compile.ts';
import { type NameRegexJob, nameRegexTask } from '../regex/name-task.ts';
import { type Required, requiredText } from '../regex/required-text.ts';
import { queryPaths, type Search, type View } from '../view.ts';
import { allOf, anyOf, EVERYTHING, type Filter } from './filter.ts';
import { nameFilter, stemOf } from './name.ts';

export type RegexSubject = 'name' | 'stem' | 'path';

const BATCH = 16_384;
const PARALLEL_BATCHES = 2;
/** A query's patterns start with this much time, and each name tested earns a little back, up to the same amount. */
const ALLOWANCE_MS = 1500;
const EARNED_MS_PER_NAME = 0.002;
const allowances = new WeakMap<Search, { ms: number }>();

function mayMatch(required: Required): Filter {
  // Without the index, looking for text costs nearly as much as running the pattern.
  if (typeof required === 'string') return required.length < 3 ? EVERYTHING : nameFilter(required);
  return 'all' in required ? allOf(...required.all.map(mayMatch)) : anyOf(...required.any.map(mayMatch));
}

function subjectsOf(view: View, ids: number[], subject: RegexSubject): NameRegexJob['subjects'] {
  const { table } = view;
  if (subject === 'name') return { bytes: table.nameBytes, starts: table.nameStarts, ids: new Uint32Array(ids) };
  const paths = queryPaths(view, false);
  return ids.map((id) => (subject === 'stem' ? stemOf(table, id) : paths.of(id).slice(1))).join('\0');
}

/** A user's pattern can take for ever, so it runs on a worker, on the names that have its required text. */
export function regexFilter(pattern: string, options: MatchOptions, subject: RegexSubject): Filter {
  const typed = compileRegex(pattern.normalize('NFC'), options.caseSensitive ? '' : 'i');
  const { atStart, atEnd, diacritics = false } = options;
  const regex = new RegExp(`${atStart ? '^' : ''}(?:${typed.source})${atEnd ? '$' : ''}`, typed.flags);
  const run: Filter = {
    cost: 300,
    share: 0.1,
    async select(view, candidates, search) {
      const allowance = allowances.get(search) ?? { ms: ALLOWANCE_MS };
      allowances.set(search, allowance);
      const found = candidates.emptied();
      const batches = candidates.batches(BATCH);
      await inParallel(batches, PARALLEL_BATCHES, async (ids) => {
        const job = { regex, diacritics, subjects: subjectsOf(view, ids, subject) };
        const started = performance.now();
        try {
          const limits = { signal: search.pacer.signal, timeoutMs: Math.max(allowance.ms, 1) };
          for (const index of await runTask(nameRegexTask, job, limits)) found.add(ids[index]);
        } catch (error) {
          if (!(error instanceof TaskTimeout)) throw error;
          throw new UserError(
            `The regular expression /${pattern}/ took too long and was stopped. Nested repeats such as (a+)+ are the usual cause; simplify it, or add a term that narrows the search.`,
          );
        }
        const spent = performance.now() - started - ids.length * EARNED_MS_PER_NAME;
        allowance.ms = Math.min(ALLOWANCE_MS, allowance.ms - spent);
      });
      return found;
    },
  };
  return allOf(subject === 'path' ? EVERYTHING : mayMatch(requiredText(typed)), run);
}
