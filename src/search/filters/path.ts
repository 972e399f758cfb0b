/**
 * Path terms. Building every path would be slow, so a term is split at its last separator: the end is a test
 * of names, and the rest picks folders, again by their names first. Only those folders' paths are built.
 */
import type { Bitset } from '../../base/bitset.ts';
import { withSlashes } from '../../base/paths.ts';
import { foldersAmong, rowsWithin } from '../../tree/subtrees.ts';
import { fold } from '../fold.ts';
import { type MatchOptions, textPattern } from '../names/text-pattern.ts';
import { queryPaths, type Search, type View } from '../view.ts';
import { allOf, anyOf, EVERYTHING, type Filter, narrowRows, rowFilter } from './filter.ts';
import { nameFilter, WHOLE } from './name.ts';

const DRIVE = /^[a-z]:(\/|$)/i;

/**
 * `/dist/` means any folder named dist, and `/home/ann/app/` a place on disk. They are told apart by
 * whether the term begins as the searched folder's own path does, for two names.
 */
function isAbsolute(text: string, { basePath }: View): boolean {
  const start = withSlashes(basePath).split('/').slice(0, 3).join('/');
  // Under a root such as `/app`, `/app/` alone would be everything, which nobody means.
  if (/^\/[^/]*\/?$/.test(text)) return false;
  return DRIVE.test(text) || (basePath.length > 1 && fold(`${text}/`).startsWith(fold(`${start}/`)));
}

function splitLast(text: string): [head: string, last: string] {
  const at = text.lastIndexOf('/');
  return [text.slice(0, Math.max(at, 0)), text.slice(at + 1)];
}

function byView(choose: (view: View) => Filter, like: Pick<Filter, 'cost' | 'share'>): Filter {
  return {
    cost: like.cost,
    share: like.share,
    select: (view, candidates, search) => choose(view).select(view, candidates, search),
  };
}

/** The slow way, for what cannot be split. */
function eachPath(text: string, options: MatchOptions, absolute: boolean): Filter {
  const { test } = textPattern(text, options);
  return rowFilter(400, (view) => {
    const paths = queryPaths(view, absolute);
    return (id) => test(paths.of(id));
  });
}

/** The rows in, or with `deep` anywhere below, the folders whose path ends as `text` does. */
function within(text: string, options: MatchOptions, absolute: boolean, deep: boolean): Filter {
  if (text === '' && (deep || !options.atStart)) return EVERYTHING;
  const { test } = textPattern(text, { ...options, atEnd: true });
  const [, last] = splitLast(text);
  const lastIsWhole = text.includes('/') || options.atStart;
  const byName =
    options.wildcards && last.includes('**')
      ? EVERYTHING
      : nameFilter(last, { ...options, atStart: lastIsWhole, atEnd: true });
  const rowsOf = async (view: View, search: Search): Promise<Bitset> => {
    const { table, base } = view;
    const paths = queryPaths(view, absolute);
    const named = await byName.select(view, view.folders(), search);
    const placed = lastIsWhole ? await narrowRows(named, search, (id) => test(paths.of(id))) : named;
    const folders = foldersAmong(table, placed);
    // The searched folder is no member, and nor are those above it.
    const basePath = paths.prefix(base).slice(0, -1);
    const above = deep ? [...basePath.matchAll(/\//g)].map(({ index }) => basePath.slice(0, index)) : [];
    if ([basePath, ...above].some(test)) folders.push(base);
    return rowsWithin(table, folders, deep);
  };
  // A term may ask twice: for the entries that it ends in, and for the folders among them.
  const known = new Map<View, Bitset>();
  return {
    cost: 2,
    share: 0.1,
    async select(view, candidates, search) {
      const rows = known.get(view) ?? (await rowsOf(view, search));
      known.set(view, rows);
      return candidates.copy().and(rows);
    },
  };
}

/** The children of the folders that pass, or with `deep` all below them. `withBase` tests the searched folder too. */
export function belowMatches(filter: Filter, deep: boolean, withBase = false): Filter {
  const select = async (view: View, candidates: Bitset, search: Search): Promise<Bitset> => {
    const folders = view.folders();
    if (withBase) folders.add(view.base.entry);
    const found = await filter.select(view, folders, search);
    return candidates.copy().and(rowsWithin(view.table, foldersAmong(view.table, found), deep));
  };
  return { cost: 2 + filter.cost / 10, share: 0.1, select };
}

/** The pattern covers the whole path. */
function wholePath(pattern: string, options: MatchOptions, absolute: boolean): Filter {
  const [head, last] = splitLast(pattern);
  const anchored = { ...options, ...WHOLE };
  if (!options.wildcards) return allOf(nameFilter(last, anchored), within(head, anchored, absolute, false));
  if (last === '**') return within(head, anchored, absolute, true);
  if (last.includes('**')) return eachPath(pattern, anchored, absolute);
  const folder = head.replace(/(\/\*\*)+$/, '');
  return allOf(nameFilter(last, anchored), within(folder, anchored, absolute, folder !== head));
}

/** A path that holds the text also begins every path below it. */
function partOfPath(text: string, options: MatchOptions, absolute: boolean): Filter {
  const [head, last] = splitLast(text);
  if (text.includes('/') && last === '') return within(head, options, absolute, true);
  const endsInName = text.includes('/')
    ? allOf(nameFilter(last, { ...options, atStart: true }), within(head, options, absolute, false))
    : nameFilter(text, options);
  const found = anyOf(endsInName, belowMatches(endsInName, true));
  const { test } = textPattern(text, options);
  return byView((view) => (test(queryPaths(view, absolute).prefix(view.base)) ? EVERYTHING : found), found);
}

export function pathFilter(typed: string, options: MatchOptions): Filter {
  const fromBase = /^\.[\\/]/.test(typed);
  const text = typed.replaceAll('\\', '/').slice(fromBase ? 1 : 0);
  const isRooted = text.startsWith('/');
  const isOdd = options.wordStart || options.wordEnd || options.ignorePunctuation || options.ignoreSpace;

  if (options.wildcards || (options.atStart && options.atEnd)) {
    const pattern = options.wildcards ? text.replace(/\/$/, '/**') : text.replace(/(?<=.)\/$/, '');
    const whole = isOdd ? eachPath : wholePath;
    if (DRIVE.test(text)) return whole(pattern, options, true);
    if (!isRooted) return whole((options.wildcards ? '/**/' : '/') + pattern, options, false);
    return fromBase
      ? whole(pattern, options, false)
      : anyOf(whole(pattern, options, false), whole(pattern, options, true));
  }
  const part = isOdd || options.atEnd ? eachPath : partOfPath;
  const relative =
    fromBase || options.atStart
      ? part(isRooted ? text : `/${text}`, { ...options, atStart: true }, false)
      : part(text, options, false);
  if (fromBase || !(isRooted || DRIVE.test(text))) return relative;
  const absolute = part(text, { ...options, atStart: true }, true);
  return byView((view) => (isAbsolute(text, view) ? absolute : relative), relative);
}

/** The rows in, or with `deep` anywhere below, a folder given by its absolute path or its path from the searched one. */
export function inFolderFilter(typed: string, options: MatchOptions, deep: boolean): Filter {
  const text = typed.replaceAll('\\', '/');
  const path = text.replace(/^\.(?=\/|$)/, '').replace(/\/+$/, '');
  const anchored = { ...options, ...WHOLE };
  if (DRIVE.test(text)) return within(path, anchored, true, deep);
  const relative = within(path === '' || path.startsWith('/') ? path : `/${path}`, anchored, false, deep);
  return text.startsWith('/') ? anyOf(relative, within(path, anchored, true, deep)) : relative;
}
