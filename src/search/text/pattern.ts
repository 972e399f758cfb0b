import { type AST, visitRegExpAST } from '@eslint-community/regexpp';
import { UserError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { compileRegex } from '../regex/compile.ts';
import { parseRegex, type Required, requiredText } from '../regex/required-text.ts';

const MAX_LENGTH = 16_000;
const MAX_QUICK_LENGTH = 64;
const MAX_FINDER_TEXTS = 64;
const WORD = '[\\p{L}\\p{N}\\p{M}_]';

/** For a pattern with the `u` flag. */
export function asWord(source: string): string {
  return `(?<!${WORD})(?:${source})(?!${WORD})`;
}

export const CASE_MODES = ['smart', 'sensitive', 'insensitive'] as const;

export interface PatternOptions {
  regex?: boolean;
  case?: (typeof CASE_MODES)[number];
  /** `start` and `end` ask for a boundary on that side only. */
  wholeWord?: boolean | 'start' | 'end';
  /** Default: whether the pattern names a line break. */
  multiline?: boolean;
  /** Read every file in this encoding, whatever it looks like. */
  encoding?: string;
}

/** Plain data, so that it can go to a worker. */
export interface ContentPattern {
  /** Tests one line or, with `multiline`, runs over a whole text. */
  regex: RegExp;
  /** Finds text that every match holds, far faster than `regex` would find the match. */
  finder: RegExp | undefined;
  /** For a finder of one text: a rare character in it, in each spelling, and its place. */
  anchor: { spellings: string[]; at: number; finderHere: RegExp } | undefined;
  /** Whether a line in which `finder` finds something needs no other test. */
  finderDecides: boolean;
  multiline: boolean;
  /** `regex` is given the line above too. That suits only the question whether a file matches at all. */
  seesLineAbove?: boolean;
  /** CRLF reads as a line break, unless the pattern asks for the CR. */
  seesCarriageReturns: boolean;
  /** Whether it is sure to take little time for each character. */
  isQuick: boolean;
  required: Required;
  /** Whether it spells out a character whose bytes depend on the encoding. */
  isBeyondAscii: boolean;
  encoding: string | undefined;
}

/** The characters that a pattern spells out, and whether it has a way to say "anything, line breaks too". */
function spelling(regex: RegExp): { characters: string; takesAll: boolean } {
  const found = { characters: '', takesAll: regex.dotAll };
  const pattern = parseRegex(regex);
  if (!pattern) return found;
  visitRegExpAST(pattern, {
    onCharacterEnter({ value, parent }: AST.Character) {
      const isExcluded = parent.type === 'CharacterClass' && parent.negate;
      const isControlBound = parent.type === 'CharacterClassRange' && value < 32;
      if (!(isExcluded && value < 32) && !isControlBound) found.characters += String.fromCodePoint(value);
    },
    onCharacterSetEnter({ kind }) {
      // A class such as \p{Lu} is about case, as a capital is.
      if (kind === 'property') found.characters += 'P';
    },
    onCharacterClassEnter({ raw }) {
      found.takesAll ||= /^\[(\^|\\s\\S|\\S\\s|\\w\\W|\\d\\D)\]$/.test(raw);
    },
  });
  return found;
}

/** The set of texts, one of which every match holds, whose shortest is longest. */
function bestTexts(required: Required): string[] {
  if (typeof required === 'string') return [required];
  if ('any' in required) return required.any.flatMap(bestTexts);
  const worth = (texts: string[]): number => Math.min(...texts.map((text) => text.trim().length)) - texts.length / 100;
  const options = required.all.map(bestTexts).filter((texts) => texts.length <= MAX_FINDER_TEXTS);
  return options.sort((a, b) => worth(b) - worth(a))[0] ?? [''];
}

/** Characters that source code has few of, the rarest first. None has a spelling outside ASCII. */
const RARE = '~^`$?@zqj%!|+&<[]y:w#{}>vx';

function anchorOf(text: string, finder: RegExp): ContentPattern['anchor'] {
  const rare = [...RARE].find((one) => text.includes(one) || text.includes(one.toUpperCase()));
  if (!rare) return undefined;
  const at = Math.max(text.indexOf(rare), text.indexOf(rare.toUpperCase()));
  const spellings = finder.ignoreCase ? [...new Set([rare, rare.toUpperCase()])] : [text[at]];
  return { spellings, at, finderHere: new RegExp(finder, finder.flags.replace('g', 'y')) };
}

export function contentPattern(text: string, options: PatternOptions = {}): ContentPattern {
  if (text === '') throw new UserError('The pattern is empty.');
  if (text.length > MAX_LENGTH) throw new UserError(`A pattern cannot be longer than ${MAX_LENGTH} characters.`);
  const isLiteral = !options.regex;
  const typed = isLiteral ? new RegExp(escapeRegExp(text), 'u') : compileRegex(text, '');
  const { characters, takesAll } = isLiteral ? { characters: text, takesAll: false } : spelling(typed);
  const { case: mode = 'smart', wholeWord, multiline = takesAll || characters.includes('\n'), encoding } = options;
  const ignoresCase = typed.ignoreCase || mode === 'insensitive' || (mode === 'smart' && !/\p{Lu}/u.test(characters));

  const word = typed.unicode ? WORD : '[\\w\\u00c0-\\u1fff]';
  const before = wholeWord && wholeWord !== 'end' ? `(?<!${word})` : '';
  const source = `${before}(?:${typed.source})${wholeWord && wholeWord !== 'start' ? `(?!${word})` : ''}`;
  // Within a line, a dot takes whatever is there.
  const flags = [...new Set(typed.flags + (ignoresCase ? 'i' : '') + (multiline ? 'gm' : 's'))].join('');
  const required = isLiteral ? text : requiredText(typed);
  const texts = bestTexts(required);
  const hasFinder = !multiline && !texts.includes('') && texts.length <= MAX_FINDER_TEXTS;
  const mayIgnoreCase = ignoresCase || (!isLiteral && /\(\?[ms]*i/.test(typed.source));
  const finder = hasFinder ? new RegExp(texts.map(escapeRegExp).join('|'), mayIgnoreCase ? 'giu' : 'gu') : undefined;
  return {
    regex: new RegExp(source, flags),
    finder,
    anchor: finder && texts.length === 1 ? anchorOf(texts[0], finder) : undefined,
    finderDecides: isLiteral && !wholeWord && !text.includes('\n'),
    multiline,
    seesCarriageReturns: characters.includes('\r'),
    isQuick: isLiteral && text.length <= MAX_QUICK_LENGTH,
    required,
    isBeyondAscii: /[^\0-\x7f]/.test(characters),
    encoding,
  };
}
