import { rowsWithin } from '../../tree/subtrees.ts';
import { type Range, rangeHolds } from '../query/ranges.ts';
import { type Filter, rowFilter } from './filter.ts';

/** Counts the folders between the searched one and the entry. */
export function depthFilter(range: Range): Filter {
  return rowFilter(5, ({ table, base }) => {
    return (id) => rangeHolds(range, table.parentOf(id).depth - base.depth);
  });
}

/** Ignored children count too: a folder that holds only those is not empty. One that is not listed has no count. */
export function childCountFilter(range: Range, counted: 'all' | 'files' | 'folders'): Filter {
  const filter = rowFilter(10, ({ table }) => (id) => {
    const folder = table.folderAt(id);
    if (!folder) return false;
    const isCounted = (child: number): boolean =>
      counted === 'all' || table.isFolder.has(child) === (counted === 'folders');
    const isKnown = folder.rules !== undefined && folder.rules.mode !== 'other-worktree';
    return rangeHolds(range, isKnown ? table.children(folder).filter(isCounted).length : Number.NaN);
  });
  return { ...filter, needsAll: true };
}

/** Folders that directly hold something that passes, ignored or not. */
export function hasChildFilter(filter: Filter): Filter {
  return {
    cost: filter.cost + 2,
    share: 0.05,
    needsAll: true,
    async select(view, candidates, search) {
      const { table, base, snapshot } = view;
      const children = await filter.select(view, snapshot.alive.copy().and(rowsWithin(table, [base], true)), search);
      const parents = candidates.emptied();
      children.forEach((id) => {
        const parent = table.parentOf(id);
        if (parent !== base) parents.add(parent.entry);
      });
      return parents.and(candidates);
    },
  };
}
