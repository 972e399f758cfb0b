/** Tells from a line, or from it and the one above, that a name on it is only being used, so that most files which hold a name need no parsing. */

import { grouped } from '../base/collections.ts';
import { ANY, CALLED_ON_SOMETHING, type Use } from '../languages/common/symbols.ts';
import type { Language } from '../languages/language.ts';
import { LANGUAGES } from '../languages/registry.ts';
import { type ContentPattern, contentPattern } from '../search/text/pattern.ts';

/** Anything but blanks and ASCII signs. A class such as \p{L} takes a millisecond to compile, each time that it is written. */
const NAME = '[^\\s!-#%-/:-@[-^`{-~]';

const EVERYWHERE: Use = [
  /->|(?<!macro_rules)!|[ )]&& |\|\| |\b(?:return|await|throw) |\b(?:if|while) ?\(|^import [\w{}, ]*/,
  ANY,
];

/** Languages that have the same rules are searched together. */
const DIALECTS = [...grouped(LANGUAGES, ({ symbols }) => symbols.uses)].map(([uses = [CALLED_ON_SOMETHING], own]) => ({
  extensions: own.flatMap(({ extensions }) => extensions),
  uses,
}));

export interface NameSearch {
  /** Matches the name, or a part of it. */
  source: string;
  isWhole: boolean;
  ignoresCase: boolean;
}

function unlessUsed({ source, isWhole }: NameSearch, uses: Use[]): string {
  const tests = [EVERYWHERE, ...uses].map(
    ([before, after]) => `(?<=(?:${before.source})(?<!${NAME})${NAME}+)${NAME}*(?!${NAME})(?:${after.source})`,
  );
  return `${isWhole ? `(?<!\\w)(?:${source})(?!\\w)` : `(?:${source})`}(?!${tests.join('|')})`;
}

/** For each group of extensions, the lines on which the name might be declared. */
export function declaringPatterns(wanted: NameSearch): { extensions: string[]; pattern: ContentPattern }[] {
  const anywhere = contentPattern(`(?:${wanted.source})`, {
    regex: true,
    case: wanted.ignoresCase ? 'insensitive' : 'sensitive',
  });
  return DIALECTS.map(({ extensions, uses }) => {
    const seesLineAbove = uses.some(([before]) => before.source.includes('\\n'));
    const flags = [...new Set(anywhere.regex.flags + (seesLineAbove ? 'm' : ''))].join('');
    return { extensions, pattern: { ...anywhere, seesLineAbove, regex: new RegExp(unlessUsed(wanted, uses), flags) } };
  });
}

/** Finds the same places in the whole text of a file. */
export function declaringInText(wanted: NameSearch, { symbols }: Language): RegExp {
  return new RegExp(unlessUsed(wanted, symbols.uses ?? [CALLED_ON_SOMETHING]), wanted.ignoresCase ? 'gimu' : 'gmu');
}
