import { escapeRegExp } from '../../base/glob.ts';
import type { Modifiers } from '../query/modifiers.ts';
import { ANY_LINE } from '../text/lines.ts';
import { type ContentPattern, contentPattern } from '../text/pattern.ts';
import { scanText } from '../text/scan.ts';
import type { Filter } from './filter.ts';

/** Files with a line that matches. It reads them, so it comes last in any plan. */
function textFilter(pattern: ContentPattern): Filter {
  return {
    cost: 20_000,
    share: 0.1,
    async select(view, candidates, search) {
      const found = candidates.emptied();
      await scanText(view, candidates, search, { pattern, options: () => ANY_LINE, take: (id) => found.add(id) });
      return found;
    },
  };
}

/** `content:` and its kin. With `wildcards:`, the pattern covers the whole text, as it would a name. */
export function contentFilter(text: string, modifiers: Modifiers, encoding?: string): Filter {
  const { wildcards, wordStart, wordEnd } = modifiers;
  const atStart = modifiers.atStart || (wildcards && !text.startsWith('*'));
  const atEnd = modifiers.atEnd || (wildcards && !text.endsWith('*'));
  const wholeWord = wordStart ? wordEnd || 'start' : wordEnd && 'end';
  const options = { case: modifiers.caseSensitive ? 'sensitive' : 'insensitive', wholeWord, encoding } as const;
  if (!wildcards && !atStart && !atEnd) return textFilter(contentPattern(text, { ...options, regex: modifiers.regex }));

  const asPattern = (token: string): string =>
    token === '?' ? '[^]' : token[0] === '*' ? '[^]*?' : escapeRegExp(token);
  const body = modifiers.regex
    ? `(?:${text})`
    : wildcards
      ? text.replace(/^\*+|\*+$/g, '').replace(/\*+|[^*]/gu, asPattern)
      : escapeRegExp(text);
  const before = atStart ? '(?<![^])' : '';
  const after = atEnd ? '\\n?(?![^])' : '';
  return textFilter(contentPattern(`${before}(?:${body})${after}`, { ...options, regex: true }));
}
