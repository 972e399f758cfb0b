/** Which files an edit may have broken or mended, judged by the names in them. */

import { basename } from 'node:path';
import { escapeRegExp } from '../base/glob.ts';
import { withoutExtension } from '../base/paths.ts';
import type { CodeCall } from '../code/call.ts';
import { declaringFiles, mapFiles, mapParsed, sourceFiles } from '../code/candidates.ts';
import { kinOf } from '../code/mentions.ts';
import type { SourceFile } from '../code/source-file.ts';
import { asWord, contentPattern } from '../search/text/pattern.ts';
import { impactOf } from './change-impact.ts';
import type { Draft } from './draft.ts';
import { moduleNameOf } from './steps/modules.ts';

export const MAX_CHECKED_FILES = 300;
/** With more, it is a rename or a replacement, whose users are among the changed files. */
const MAX_COMPARED_FILES = 12;
/** A search for more would be slow, and its pattern perhaps too long. */
const NAMES_AT_ONCE = 60;
const MAX_FIELDS = 20;
const FEW_FILES = 4;

/** A pattern for the lines with which other files import this one. */
function importOf({ path, language }: SourceFile): string {
  if (language?.family === 'c') return asWord(escapeRegExp(basename(path)));
  const name = escapeRegExp(moduleNameOf(path));
  if (language?.family === 'typescript')
    return `["'/](?:${name}${basename(path).startsWith('index.') ? '|index|\\.\\.?' : ''})(?:\\.\\w+)*/?["']`;
  if (language?.id !== 'python') return asWord(escapeRegExp(withoutExtension(basename(path))));
  // In an import, in a list of imported names, or before a member.
  const fromOwnPackage = basename(path).startsWith('__init__') ? '|^\\s*from \\.+ ' : '';
  return `^\\s*(?:(?:from|import)\\s.*|[\\w\\s,]*,\\s*)?${asWord(name)}|\\.${name}\\.${fromOwnPackage}`;
}

/** The files with these names; then those with the aliases and the heirs that those give them, and so on. */
async function usersOf(code: CodeCall, extensions: string[], start: string[]): Promise<string[]> {
  const known = new Set(start);
  const waiting = [...known];
  const users = new Set<string>();
  while (waiting.length > 0 && users.size <= MAX_CHECKED_FILES) {
    const any = asWord(waiting.splice(0, NAMES_AT_ONCE).map(escapeRegExp).join('|'));
    const found = await sourceFiles(
      await code.search(),
      extensions,
      contentPattern(any, { regex: true, case: 'sensitive' }),
    );
    for (const path of found) users.add(path);
    const derived = new RegExp(
      `${any} as (\\w+)(?=\\s*[,}\\n])|\\b(?:class|interface|record|struct) (\\w+)\\b[^{;\\n]{0,200}?${any}`,
      'gu',
    );
    const further = await mapFiles(code, found.slice(0, MAX_CHECKED_FILES), ({ text }) =>
      [...text.matchAll(derived)].map(([, alias, heir]) => alias ?? heir),
    );
    for (const name of further) {
      if (name === 'const' || known.has(name)) continue;
      known.add(name);
      waiting.push(name);
    }
  }
  return [...users];
}

/** Those that may declare one of the names too, as an implementation does. */
async function fellowDeclarers(code: CodeCall, own: string[], names: string[]): Promise<string[]> {
  const source = names.slice(0, NAMES_AT_ONCE).map(escapeRegExp).join('|');
  return source ? declaringFiles(await code.search(), { source, isWhole: true, ignoresCase: false }, own) : [];
}

/** The fields that these files declare with one of the types. */
async function fieldsOfTypes(code: CodeCall, paths: string[], types: string[]): Promise<string[]> {
  if (types.length === 0) return [];
  const hasType = new RegExp(asWord(types.map(escapeRegExp).join('|')), 'u');
  return mapParsed(code, paths.slice(0, MAX_CHECKED_FILES), (_file, { declarations }) =>
    declarations.flatMap(({ kind, name, signature }) =>
      /^(field|property)$/.test(kind) && hasType.test(signature) ? name : [],
    ),
  );
}

/** The changed files that can be checked, then the others, the likeliest to be affected first. */
export async function affectedFiles(draft: Draft): Promise<string[]> {
  const code = draft.onDisk;
  const sources = draft.changed.filter(([path]) => kinOf(code, path).own.length > 0);
  const compared =
    sources.length <= MAX_COMPARED_FILES
      ? sources
      : sources.filter(([, { before, after }]) => !before || !after).slice(0, MAX_COMPARED_FILES);
  if (sources.length > MAX_COMPARED_FILES)
    code.notes.add('Errors were looked for in the changed files, and not in their users.');
  const [declarers, byName, byHolder, byField, importers]: string[][][] = [[], [], [], [], []];
  for (const [path, drafted] of compared.filter(([one]) => code.servers.definitionFor(one))) {
    const { own } = kinOf(code, path);
    const { names, holders, valueTypes, byImport } = await impactOf(draft, drafted);
    const users = await usersOf(code, own, names);
    // The order matters only if time may run out.
    if (users.length > FEW_FILES) declarers.push(await fellowDeclarers(code, own, names));
    byName.push(users);
    byHolder.push(await usersOf(code, own, holders));
    for (const field of [...new Set(await fieldsOfTypes(code, users, valueTypes))].slice(0, MAX_FIELDS))
      byField.push(await usersOf(code, own, [field]));
    if (!byImport) continue;
    const pattern = contentPattern(importOf((drafted.after ?? drafted.before) as SourceFile), {
      regex: true,
      case: 'sensitive',
    });
    importers.push(await sourceFiles(await code.search(), own, pattern));
  }
  // A field with a common name, such as `type`, says little.
  byField.sort((a, b) => a.length - b.length);
  return [...new Set([sources.map(([path]) => path), declarers, byName, byHolder, importers, byField].flat(2))];
}
