/** What one entry of `exclude` hides. Where it can be read in several ways, all of them hold. */

import { isAbsolute } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { pathBelow } from '../../base/paths.ts';
import type { PathTest } from '../../policy/exclusions.ts';
import { DELIMITED } from '../../policy/patterns.ts';
import { realOrSame } from '../../policy/roots.ts';
import { templateParts } from '../variables.ts';
import type { ConfigNode } from './config-node.ts';
import { type EntryKind, gitTest, readingsOf } from './exclude-readings.ts';
import { isListKey, isMerged, isQuoted } from './exclude-slips.ts';

const ROOT_VARIABLE = /(\$?\{+ *ROOT_PATH *\}+|\$ROOT_PATH|\$\(ROOT_PATH\)|%ROOT_PATH%)(?=[\\/])/g;
/** As a shell writes one. `$id` and `$RECYCLE.BIN` are names. */
const SHELL_VARIABLE = /^\$[A-Z][A-Z_]+([\\/]|$)/;
const COMMENT = /(#\s|\s#|\s\/\/).*/;
/** A name or glob, up to a sign that may have been meant to end it. Balanced brackets are a part of it. */
const NAME = /(?:\{(?:[^{}]|\{[^{}]*\})*\}|\[[^[\]]+\]|\b['’]\b|[^\s,;#"'`“”„‘’«»{}[\]])+/g;

/** The name as it is and, if it is an absolute path into the root, as a path from there. */
function testsOf(name: string, kind: EntryKind, root: string): PathTest[] {
  const below = isAbsolute(name) && (pathBelow(root, name) ?? pathBelow(root, realOrSame(name)));
  return [name, ...(below ? [`./${below}`] : [])].flatMap((one) => readingsOf(one, kind));
}

/** The names in an entry that may be a list, or have a comment or stray signs about it. None if it is one name. */
function namesIn(text: string, hasQuotes: boolean): string[] {
  const names = (text.replace(COMMENT, '').match(NAME) ?? [])
    .map((name) => name.replace(/\s*,\s*/g, ',').replace(/\p{Cf}/gu, ''))
    .filter((name) => /[\p{L}\p{N}]/u.test(name));
  // Quotes make one name of several words, unless a later one is plainly a glob or a dot-file.
  const isOneName = hasQuotes && names.length > 1 && !names.slice(1).some((name) => /^[.*]/.test(name));
  return isOneName || names[0] === text ? [] : names;
}

/** `isAlone` says that it stands where a list was expected. It throws if what was meant cannot be told. */
export function entryTest(entry: ConfigNode, kind: EntryKind, root: string, isAlone: boolean): PathTest {
  const text = entry.word.normalize().replace(ROOT_VARIABLE, '.');
  if (/^[./\\]*$/.test(text)) throw new UserError('Expected a pattern or a path.');
  if (isMerged(entry) || (isAlone && text.startsWith('-')))
    throw new UserError('Give each entry a line of its own that begins with "- ", and indent them all alike.');
  if (isListKey(/^(\w+)\s*[:=]/.exec(text.normalize('NFKC'))?.[1] ?? ''))
    throw new UserError('Write the key with a colon and a space after it.');
  if (SHELL_VARIABLE.test(text) || templateParts(text).some((part) => typeof part !== 'string'))
    throw new UserError('No variable but ROOT_PATH is filled in here. Write the name itself.');

  const names = kind === 'patterns' && DELIMITED.test(text) ? [] : namesIn(text, isQuoted(entry));
  if (names.length > 0)
    entry.report(
      `exclude: This entry also hides ${names.join(' and ')}. Give each name an entry of its own, and put one that has a space or a comma in straight quotes.`,
      'warning',
    );
  const [, word] = (kind === 'patterns' && /^\/([\w.-]+)\/$/.exec(text)) || [];
  if (word)
    entry.report(
      `exclude: This is also a regular expression, which hides every path that has "${word}" in it. For the folder alone, write /${word}/**.`,
      'warning',
    );
  // As a part of a path, one word of "my files" would hide far too much.
  const kindOfNames = names.length > 1 && !text.includes(',') ? 'patterns' : kind;
  const tests = [...testsOf(text, kind, root), ...names.flatMap((name) => testsOf(name, kindOfNames, root))];
  // Git keeps the spaces before a name, and does not compose its letters.
  if (`${entry.value}` !== text) tests.push(gitTest(`${entry.value}`));
  return (path) => tests.some((test) => test(path));
}
