/** Finds where a file was meant to hide something, and a slip keeps it from doing so. */

import { isRecord } from '../../base/json.ts';
import { nearest } from '../../base/text.ts';
import type { Place } from './place.ts';

const OTHER_SECTION = /^["']?(\$schema|import|variables|tools|prompts|documents|projects|settings|rag)["']?\s*(:|=>)/;
/** A word that begins a line, or stands before a value. */
const KEY = /^[-\s"']*(\w+)|\b(\w+)["']?\s*(?::|=>)/g;
/** Below these keys, the names are the user's own. */
const OWN_NAMES = new Set(['variables', 'schema', 'body', 'query', 'env', 'headers', 'arguments', 'filter', 'options']);

export function isSpelledLike(written: string, key: string): boolean {
  return nearest(written, [key, 'include']) === key;
}

/** The lines of a text that may belong to `exclude`. The text need not parse. */
export function excludeLines(text: string): string[] {
  const lines: string[] = [];
  let openedAt: number | undefined;
  for (const written of text.split('\n')) {
    const line = written.trim();
    if (line === '' || line.startsWith('#')) continue;
    const indent = written.search(/\S/);
    if (openedAt !== undefined && indent <= openedAt && OTHER_SECTION.test(line)) openedAt = undefined;
    if ([...line.matchAll(KEY)].some(([, first, later]) => isSpelledLike(first ?? later, 'exclude')))
      openedAt ??= indent;
    if (openedAt !== undefined) lines.push(line);
  }
  return lines;
}

/** Whether a text that does not parse may hide more than the last one that did. */
export function mayHideMore(text: string, lastGood: string): boolean {
  if (lastGood.startsWith(text)) return false;
  const known = new Set(excludeLines(lastGood));
  return excludeLines(text).some((line) => !known.has(line));
}

export function keysOf({ value }: Place): string[] {
  return isRecord(value) ? Object.keys(value) : [];
}

export function isListKey(key: string): boolean {
  return isSpelledLike(key, 'patterns') || isSpelledLike(key, 'paths');
}

/** Each `exclude` that too much indentation has moved under another key, or into a block of text. */
export function nestedExcludes(file: Place): Place[] {
  const hasOwn = keysOf(file).some((key) => isSpelledLike(key, 'exclude'));
  const search = (place: Place, hasOwnNames: boolean): Place[] => {
    const { value } = place;
    if (typeof value === 'string')
      return !hasOwn && /^exclude: *(\[|\{|\n\s*(- |patterns:|paths:))/m.test(value) ? [place] : [];
    if (Array.isArray(value)) return place.items().flatMap((item) => search(item, hasOwnNames));
    return keysOf(place).flatMap((key) => {
      const child = place.at(key);
      if (!isSpelledLike(key, 'exclude')) return search(child, hasOwnNames || OWN_NAMES.has(key));
      if (place === file) return [];
      const isVariable = place.value === file.at('variables').value && typeof child.value !== 'string';
      return !hasOwnNames || isVariable || keysOf(child).some(isListKey) ? [child] : [];
    });
  };
  return search(file, false);
}

/** Whether YAML has made one text of several lines, as it does when one is indented further or lacks its dash. */
export function isMerged({ word, file }: Place): boolean {
  const spellings = [word, JSON.stringify(word).slice(1, -1), word.replaceAll("'", "''")];
  return word.includes('\n') || (word.includes(' ') && !spellings.some((spelling) => file.text.includes(spelling)));
}
