/** Tells from a line alone that a name on it is only being used, so that most files which hold a name need no parsing. */
import { type ContentPattern, contentPattern } from '../search/text/pattern.ts';
import { extensionsOf } from './languages.ts';

/** Anything but blanks and ASCII signs. A class such as \p{L} takes a millisecond to compile, each time that it is written. */
const NAME = '[^\\s!-#%-/:-@[-^`{-~]';

/** What stands before and after a name that is surely not being declared. */
type Use = [before: RegExp, after: RegExp];

const ANY = /(?:)/;
const EVERYWHERE: Use = [
  /->|(?<!macro_rules)!|&& |\|\| |\b(?:return|await|throw) |\b(?:if|while) ?\(|^import [\w{}, ]*/,
  ANY,
];
const CALLED_ON_SOMETHING: Use = [/\./, /\(/];
const IN_EXPRESSION_OR_TYPE: Use[] = [
  [/[<(]|[=:] |\b(?:new|extends|implements|instanceof|typeof) /, ANY],
  // Not in a computed or quoted name, such as `[Symbol.iterator]`.
  [/(?<![[."'])/, /\./],
];
/** Unless it ends the name of a namespace. */
const SELECTED: Use = [/(?<!\b(?:namespace|package) [\w.]*)\./, /[),;]/];
const TYPE_OF_A_NAME: Use = [
  /(?<!\b(?:class|interface|struct|record|enum|implicit|explicit)\s+)/,
  / (?!checked|extends|implements|permits|where)[A-Za-z_]/,
];

const IN_C: Use[] = [
  [/= /, /\(/],
  // A definition whose type is on the line above goes on to its body.
  [/^\t\s*/, /\((?!.*\)[\s\w]*(?:\{.*)?$)/],
  [/^ +/, /\(.*;$/],
  [/\bstruct /, /[ \t]+(?!final\b)[*\w][^{\n]*$/],
];

const USES: Record<string, Use[]> = {
  'c h': IN_C,
  'py pyi': [[/(?<!\b(?:def|class|type)\s+)/, /(?!\s*(?::|=(?!=)|\\$))/]],
  'ts mts cts tsx js jsx mjs cjs': [...IN_EXPRESSION_OR_TYPE, SELECTED, [/\./, /[(<]/]],
  java: [...IN_EXPRESSION_OR_TYPE, SELECTED, TYPE_OF_A_NAME, CALLED_ON_SOMETHING],
  cs: [
    ...IN_EXPRESSION_OR_TYPE,
    SELECTED,
    TYPE_OF_A_NAME,
    // `void IStore.Add(` declares, so only what cannot be a type and an interface counts.
    [/(?:[)\]?]|(?:[=(,] ?|\b(?:return|await) )[\w.]*|^\s*(?:_[\w.]*)?)\./, ANY],
  ],
};

const listed = Object.keys(USES).flatMap((list) => list.split(' '));
const others = extensionsOf().filter((extension) => !listed.includes(extension));

const DIALECTS = [
  ...Object.entries(USES).map(([list, uses]) => ({ extensions: list.split(' '), uses })),
  { extensions: others, uses: [CALLED_ON_SOMETHING] },
];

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
  return DIALECTS.map(({ extensions, uses }) => ({
    extensions,
    pattern: { ...anywhere, regex: new RegExp(unlessUsed(wanted, uses), anywhere.regex.flags) },
  }));
}

/** Finds the same places in the whole text of a C file. */
export function declaringInC(wanted: NameSearch): RegExp {
  return new RegExp(unlessUsed(wanted, IN_C), wanted.ignoresCase ? 'gimu' : 'gmu');
}
