import { type Bitset, lowestBit } from '../../base/bitset.ts';
import type { EntryTable } from '../../tree/table.ts';
import { type BlockTest, blockTest } from '../names/literal-scan.ts';
import { EDGE, NameIndex, trigramRows } from '../names/name-index.ts';
import { type MatchOptions, type TextPattern, textPattern } from '../names/text-pattern.ts';
import { allOf, anyOf, FILES, type Filter, narrowWord, rowFilter } from './filter.ts';

const GROUPS_PER_SLICE = 32;

/** Tests names in three steps, each dearer than the last: the index, the bytes, and only then strings. */
export function patternFilter({ test, literals, literalsDecide }: TextPattern): Filter {
  const needles = literals.map(({ text }) => Buffer.from(text));
  const framed = literals.map(({ text, atStart, atEnd }) => (atStart ? EDGE : '') + text + (atEnd ? EDGE : ''));
  const rows = [...new Set(framed.flatMap((text) => trigramRows(Buffer.from(text))))];
  const letters = needles.reduce((sum, needle) => sum + needle.length, 0);
  const share = Math.max(0.5 ** letters, 1e-4);

  const matcher = (table: EntryTable): BlockTest => {
    const tests = literals.map((literal, at) => blockTest(table, literal, needles[at]));
    const passes = (id: number): boolean => test(table.name(id));
    return (first, names) => {
      const nonAscii = names & table.nonAscii.words[first >>> 5];
      let ascii = names & ~nonAscii;
      for (let at = 0; at < tests.length && ascii !== 0; at++) ascii = tests[at](first, ascii);
      if (!literalsDecide) return narrowWord(first, ascii | nonAscii, passes);
      return nonAscii === 0 ? ascii : ascii | narrowWord(first, nonAscii, passes);
    };
  };
  const scanGroups = (index: NameIndex, from: number, { words }: Bitset, into: Bitset, match: BlockTest): void => {
    for (let group = from; group < from + GROUPS_PER_SLICE && group * 32 < words.length; group++) {
      for (let blocks = index.blocksWithAll(rows, group); blocks !== 0; blocks &= blocks - 1) {
        const at = group * 32 + lowestBit(blocks);
        if (at < words.length && words[at] !== 0) into.words[at] = match(at * 32, words[at]);
      }
    }
  };
  return {
    cost: 10 * 0.4 ** rows.length + (literalsDecide ? 0 : 150 * share),
    share,
    // Only signs that mean nothing to it, and letters that both fold alike.
    everythingQuery:
      literals
        .flatMap(({ text }) => text.match(/[a-z\d._ -]+/g) ?? [])
        .map((text) => `"${text}"`)
        .join(' ') || undefined,
    async prune({ table }, { words }, { pacer }) {
      if (rows.length === 0) return;
      const index = NameIndex.of(table);
      await index.catchUp(pacer);
      for (let group = 0; group * 32 < words.length; group++) {
        for (let blocks = ~index.blocksWithAll(rows, group); blocks !== 0; blocks &= blocks - 1)
          words[group * 32 + lowestBit(blocks)] = 0;
      }
    },
    async select({ table }, candidates, { pacer }) {
      const index = NameIndex.of(table);
      if (rows.length > 0) await index.catchUp(pacer);
      const match = matcher(table);
      const found = candidates.emptied();
      for (let group = 0; group * 32 < found.words.length; group += GROUPS_PER_SLICE) {
        scanGroups(index, group, candidates, found, match);
        if (pacer.due) await pacer.pause();
      }
      return found;
    },
  };
}

export function nameFilter(text: string, options: MatchOptions = {}): Filter {
  return patternFilter(textPattern(text, options));
}

export const WHOLE: MatchOptions = { atStart: true, atEnd: true };

/** A folder's name has no extension. */
export function stemOf(table: EntryTable, id: number): string {
  const name = table.name(id);
  const dot = name.lastIndexOf('.');
  return dot > 0 && !table.isFolder.has(id) ? name.slice(0, dot) : name;
}

export function stemFilter(text: string, options: MatchOptions): Filter {
  const { test, literals } = textPattern(text, options);
  const mayMatch = literals.map((literal) => nameFilter(literal.text));
  return allOf(
    ...mayMatch,
    rowFilter(150, (view) => (id) => test(stemOf(view.table, id))),
  );
}

/** Files with one of these extensions, each with or without its dot. An empty one stands for no extension. */
export function extensionFilter(extensions: string[], options: MatchOptions = {}): Filter {
  const { caseSensitive, diacritics, sets } = options;
  const one = (extension: string): Filter => {
    const bare = extension.trim().replace(/^\*?\./, '');
    if (bare === '') return rowFilter(80, (view) => (id) => !/\.[^.]+$/.test(view.table.name(id)));
    return nameFilter(`*.${bare}`, { caseSensitive, diacritics, sets, wildcards: true });
  };
  return allOf(FILES, anyOf(...extensions.map(one)));
}
