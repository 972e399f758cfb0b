/** The braces and brackets of shell globs. Names may hold those signs too, so a term also matches as it is written. */
import { UserError } from '../../base/errors.ts';
import { hasWildcards, MAX_SETS, setMark } from '../names/text-pattern.ts';
import type { Word } from './parser.ts';

const MAX_SPELLINGS = 256;
/** The innermost list, or one extension in braces. */
const BRACES = /\{[^{}]*,[^{}]*\}|(?<=\*\.)\{\w+\}$/;
const BRACKETS = /\[[^[\]/\\\0]+\]/g;

/** One way to read a term. Each of `sets` has left a mark in the word. */
export interface Spelling {
  word: Word;
  sets?: string[];
}

function sliced({ text, bare, places }: Word, from: number, to?: number): Word {
  return { text: text.slice(from, to), bare: bare.slice(from, to), places: places.slice(from, to) };
}

function spliced(word: Word, from: number, to: number, part: Word): Word {
  const [head, tail] = [sliced(word, 0, from), sliced(word, to)];
  return {
    text: head.text + part.text + tail.text,
    bare: head.bare + part.bare + tail.bare,
    places: [...head.places, ...part.places, ...tail.places],
  };
}

function withoutBraces(word: Word): Word[] {
  const done = new Map<string, Word>();
  const waiting = [word];
  for (const next of waiting) {
    const list = BRACES.exec(next.bare);
    if (!list) {
      done.set(next.text, next);
      continue;
    }
    let from = list.index + 1;
    for (const { length } of list[0].slice(1, -1).split(',')) {
      if (waiting.length > MAX_SPELLINGS) throw new UserError('The braces multiply out to too many names.');
      waiting.push(spliced(next, list.index, list.index + list[0].length, sliced(next, from, from + length)));
      from += length + 1;
    }
  }
  return [...done.values()];
}

/** `[0-9]`, `[!a]`, `[Mm]` and `*.[ch]` are sets; `[id].tsx`, `[...slug]` and `copy[1]` are parts of names. */
function isSet(inside: string, before: string, after: string, isStrict: boolean): boolean {
  if (/^[!^].|^[_.]*(?:(?:[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d)[_.]*)+-?$/.test(inside)) return true;
  if (inside.length === 2 && inside[0] !== inside[1] && inside[0].toLowerCase() === inside[1].toLowerCase())
    return true;
  if (new Set(inside).size < inside.length) return false;
  if (/\.[\w[\]]*$/.test(before) && /^[\w[\]*?]*$/.test(after)) return true;
  if (inside.length === 1) return false;
  // Read as a set, a whole name adds only names of one letter.
  if (/(^|[/\\])$/.test(before) && /^($|[./\\])/.test(after)) return hasWildcards(before + after);
  if (!isStrict) return false;
  throw new UserError(
    `[${inside}] may be part of a name, or any one of its characters. Write "[${inside}]" in quotes for the first, or <${[...inside].join('|')}> for the second.`,
  );
}

function withSets(word: Word, prefix: string, isNegated: boolean): Spelling | undefined {
  const sets: string[] = [];
  let marked = word;
  for (const { 0: brackets, index } of [...word.bare.matchAll(BRACKETS)].reverse()) {
    const end = index + brackets.length;
    const inside = brackets.slice(1, -1);
    const isStrict = isNegated || hasWildcards(word.text);
    if (!isSet(inside, prefix + word.text.slice(0, index), word.text.slice(end), isStrict)) continue;
    if (sets.length === MAX_SETS) throw new UserError(`A term cannot have more than ${MAX_SETS} sets in brackets.`);
    const mark = setMark(sets.push(inside) - 1);
    marked = spliced(marked, index, end, { text: mark, bare: mark, places: [word.places[index]] });
  }
  return sets.length > 0 ? { word: marked, sets } : undefined;
}

/** The ways to read a word from `from` on, the written one first. `prefix` is what a function puts before its value. */
export function spellingsOf(whole: Word, from: number, prefix: string, isNegated: boolean): Spelling[] {
  const word = sliced(whole, from);
  if (!/[{[]/.test(word.bare)) return [{ word }];
  if (/\{\w+\.\.\w+\}/.test(word.bare))
    throw new UserError('Braces take a list, as in {1,2,3}, and no range. Quote them to search for that text.');
  if (/\[\[:\w+:\]/.test(word.bare)) throw new UserError('Brackets take characters and ranges, as in [0-9].');
  const listed = withoutBraces(word);
  // `ext:` splits its value at commas, and no extension has braces.
  const written = listed[0] === word || prefix ? [] : [{ word }];
  return [...written, ...listed.flatMap((one) => [{ word: one }, withSets(one, prefix, isNegated) ?? []].flat())];
}
