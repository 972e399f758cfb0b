import { chunksOf } from '../base/async.ts';
import { withTimeLimit } from '../base/time-limit.ts';

/** For the name index: plain wildcards that match at least the names that these globs do. */
export function nameHints(globs: readonly string[]): string[] {
  return globs.map((glob) => {
    const name = glob
      .replace(/\{.*\}|\[.*\]/g, (group) => (group.includes('/') ? '/*' : '*'))
      .split('/')
      .at(-1) as string;
    return /[\\()!|]/.test(glob) || name === '' ? '*' : name;
  });
}

/** The items whose path passes a test that is made of a config's patterns. */
export function selectByPath<T extends { path: string }>(
  items: T[],
  what: string,
  passes: (path: string) => boolean,
): T[] {
  return chunksOf(items, 2048).flatMap((batch) => withTimeLimit(what, () => batch.filter((item) => passes(item.path))));
}
