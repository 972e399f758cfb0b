import { sep } from 'node:path';
import type { Pacer } from '../base/async.ts';
import { Bitset } from '../base/bitset.ts';
import { childPath } from '../base/paths.ts';
import type { Exclusions } from '../policy/exclusions.ts';
import { type EntryTable, PathCache } from '../tree/table.ts';

const BATCH = 2048;

interface Judged {
  exclusions: Exclusions;
  generation: number;
  /** The rows below this have been judged. */
  count: number;
  hidden: Bitset;
}

const judged = new WeakMap<EntryTable, Judged>();

/**
 * The rows that a config's `exclude` hides. They stay in the table, so a change of the config needs no crawl,
 * and each row is judged once. `isRoot` extends the patterns to a root that is not the config's own.
 */
export async function hiddenRows(
  table: EntryTable,
  exclusions: Exclusions,
  isRoot: boolean,
  pacer: Pacer,
): Promise<Bitset> {
  const known = judged.get(table);
  const { generation, rootPath } = table;
  const isCurrent = known?.exclusions === exclusions && known.generation === generation;
  const state = isCurrent ? known : { exclusions, generation, count: 0, hidden: Bitset.empty() };
  judged.set(table, state);
  while (state.count < table.count) {
    const [isRootHidden] = exclusions.hides([childPath(rootPath, '')]);
    const cache = new PathCache(table);
    const ids = Array.from({ length: Math.min(BATCH, table.count - state.count) }, (_, at) => state.count + at);
    const paths = ids.map((id) => cache.of(id) + (table.isFolder.has(id) ? sep : ''));
    const verdicts = exclusions.hides(paths, { otherBase: isRoot ? rootPath : undefined, parentsKnown: true });
    if (state.hidden.words.length * 32 < table.count) state.hidden = state.hidden.copy(table.count + BATCH);
    // A folder's row comes before those of its children.
    for (const [at, id] of ids.entries()) {
      if (isRootHidden || verdicts[at] || state.hidden.has(table.parentOf(id).entry)) state.hidden.add(id);
    }
    state.count += ids.length;
    if (pacer.due) await pacer.pause();
  }
  return state.hidden;
}
