/** Finds where a file was meant to hide something, and a slip keeps it from doing so. */

import { visit } from 'jsonc-parser';
import { isRecord } from '../../base/json.ts';
import { nearest } from '../../base/text.ts';
import { type ConfigFile, ConfigNode } from './config-node.ts';
import { parseYaml } from './parse-yaml.ts';

const OTHER_SECTION = /^["']?(\$schema|import|variables|tools|prompts|documents|projects|settings|rag)["']?\s*(:|=>)/;
/** A word before a colon, or one that begins a line and has lost its colon. An option such as `--exclude` is neither. */
const KEY = /^["']?(\w+)["']?\s*(?:$|[[{=;])|(?<![\w-])(\w[\w.-]*)["']?\s*(?::|=>)/g;
export const LIST_KEY = /^(patterns|paths)$/;
/** The line that opens a list of `exclude`, whose own line may be gone. */
const LIST_LINE = /^ {0,4}(patterns|paths): *([[#]|$)/;
/** The key has been made a comment, and what was under it has not. */
const COMMENTED_KEY = /^#+ *exclude:.*\n(?:[ \t]*(?:#.*)?\n)*[ \t]+[^\s#]/m;
/** A whole section, as this program would read it, at the very end of a block of text. */
const FINAL_SECTION = /^exclude: *\n +(?:patterns|paths):.*(?:\n(?: .*)?)*(?![\s\S])/m;
/** Below these keys, the names are the user's own. */
const OWN_NAMES = new Set(['variables', 'schema', 'body', 'query', 'env', 'headers', 'arguments', 'filter', 'options']);

export function isSpelledLike(written: string, key: string): boolean {
  return nearest(written, [key, 'include']) === key;
}

/** At the top level, `exclusions` and `excludePatterns` can mean nothing else. */
export function isSectionKey(written: string): boolean {
  return /^exclu/i.test(written) || isSpelledLike(written, 'exclude');
}

/** The lines of a text that may belong to `exclude`. The text need not parse. */
export function excludeLines(text: string): string[] {
  const lines: string[] = [];
  let openedAt: number | undefined;
  for (const written of text.normalize('NFKC').split('\n')) {
    const line = written.trim();
    if (line === '' || line.startsWith('#')) continue;
    const indent = written.search(/\S/);
    if (openedAt !== undefined && indent <= openedAt && OTHER_SECTION.test(line)) openedAt = undefined;
    const isKey = (key: string): boolean => (indent <= 2 ? isSectionKey(key) : isSpelledLike(key, 'exclude'));
    if (LIST_LINE.test(written) || [...line.matchAll(KEY)].some(([, first, later]) => isKey(first ?? later)))
      openedAt ??= indent;
    if (openedAt !== undefined) lines.push(line);
  }
  return lines;
}

/** Whether a text that does not parse may hide more than the last one that did. */
export function mayHideMore(text: string, lastGood: string): boolean {
  if (lastGood.startsWith(text)) return false;
  const known = new Set(excludeLines(lastGood));
  // UTF-16 with no byte order mark is read as ASCII with zeros between.
  const plain = text.replaceAll('\0', '').replaceAll('\r', '\n');
  return COMMENTED_KEY.test(plain) || excludeLines(plain).some((line) => !known.has(line));
}

export function keysOf({ value }: ConfigNode): string[] {
  return isRecord(value) ? Object.keys(value) : [];
}

export function isListKey(key: string): boolean {
  return isSpelledLike(key, 'patterns') || isSpelledLike(key, 'paths');
}

/** Slips that leave no trace in what the parser gives. */
export function slipsInText({ path, text }: ConfigFile): { offset: number; message: string }[] {
  const slips: { offset: number; message: string }[] = [];
  const offset = text.search(COMMENTED_KEY);
  if (offset >= 0)
    slips.push({ offset, message: 'exclude is a comment here, and the lines under it are not. Treat them alike.' });
  if (!/\.json$/i.test(path)) return slips;
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(key, at, _length, _line, _column, above) {
      const keys = [...above(), key];
      if (!isSectionKey(`${keys[0]}`)) return;
      if (seen.has(keys.join())) slips.push({ offset: at, message: `The key "${key}" is given twice. Merge the two.` });
      seen.add(keys.join());
    },
  });
  return slips;
}

/**
 * Each `exclude` that ends a block of text, with that block. It may be an example, or be indented too far, so its
 * rules hold and its faults are dropped.
 */
export function excludesInText(place: ConfigNode): { block: ConfigNode; section: ConfigNode }[] {
  const { value } = place;
  if (Array.isArray(value)) return place.items().flatMap(excludesInText);
  if (typeof value !== 'string') return keysOf(place).flatMap((key) => excludesInText(place.at(key)));
  const text = FINAL_SECTION.exec(value)?.[0];
  if (!text) return [];
  try {
    const file = { path: place.file.path, text, ...parseYaml(text) };
    return [{ block: place, section: new ConfigNode(file, [], file.value) }];
  } catch {
    return [];
  }
}

/** Each `exclude` that too much indentation has moved under another key. */
export function nestedExcludes(file: ConfigNode): ConfigNode[] {
  const search = (place: ConfigNode, hasOwnNames: boolean): ConfigNode[] => {
    const { value } = place;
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

/** Each list that the loss of the line `exclude:` has left in the section before, or in its last item: its key and parent. */
export function orphanedLists(file: ConfigNode): [string, ConfigNode][] {
  return keysOf(file)
    .filter((key) => !isSectionKey(key) && OTHER_SECTION.test(`${key}:`))
    .map((key) => file.at(key))
    .flatMap((section) => (Array.isArray(section.value) ? section.items() : [section]))
    .flatMap((parent) =>
      keysOf(parent)
        .filter((key) => LIST_KEY.test(key) && Array.isArray(parent.at(key).value))
        .map((key): [string, ConfigNode] => [key, parent]),
    );
}

/** How a value may stand in the file: as it is, or escaped for either kind of quotes. */
function spellingsOf(word: string): string[] {
  return [word, JSON.stringify(word).slice(1, -1), word.replaceAll("'", "''")];
}

export function isQuoted({ word, file }: ConfigNode): boolean {
  return spellingsOf(word).some((spelling) => ['"', "'"].some((mark) => file.text.includes(mark + spelling + mark)));
}

/** Whether YAML has made one text of several lines, as it does when one is indented further or lacks its dash. */
export function isMerged({ word, file }: ConfigNode): boolean {
  return (
    word.includes('\n') || (word.includes(' ') && !spellingsOf(word).some((spelling) => file.text.includes(spelling)))
  );
}
