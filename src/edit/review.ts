/** What an edit does to the rest: the errors that come and go, and remarks on its new code. */

import { basename, dirname } from 'node:path';
import { escapeRegExp } from '../base/glob.ts';
import { isComplex, MIN_TOKENS, measuredAmong, measuredIn, similarity } from '../code/analysis.ts';
import type { CodeCall } from '../code/call.ts';
import { sourceFiles, wordPattern } from '../code/candidates.ts';
import { type Finding, findingsFor } from '../code/diagnostics.ts';
import { changedSymbols } from '../code/history.ts';
import { kinOf } from '../code/mentions.ts';
import type { SourceFile } from '../code/source-file.ts';
import { describePart } from '../code/symbols.ts';
import { type Declaration, isFunction, qualifiedName } from '../code/syntax/model.ts';
import { contentPattern } from '../search/text/pattern.ts';
import type { Draft, Drafted } from './draft.ts';

const MAX_CHECKED_FILES = 300;
/** With more, it is a rename or a replacement, whose users are among the changed files. */
const MAX_COMPARED_FILES = 12;
const MAX_LOOK_ALIKE_FILES = 24;

/** Whether its callers can only see its signature. */
function statesItsType({ signature }: Declaration, { language }: SourceFile): boolean {
  if (language?.family === 'typescript') return /\)\s*:/.test(signature);
  return language?.id === 'python' ? signature.includes('->') : !/\b(auto|constexpr|template)\b/.test(signature);
}

/** The names by which other files may depend on what has changed in this one. */
async function exposedNames(path: string, { before, after }: Drafted): Promise<string[]> {
  const stem = basename(path).replace(/\.\w+$/, '');
  const file = (after ?? before) as SourceFile;
  if (!file.language) return [stem];
  const old = new Map((before ? (await before.syntax()).declarations : []).map((one) => [qualifiedName(one), one]));
  const changes = await changedSymbols(before, after);
  const names = changes.flatMap(({ name, change, declaration }) => {
    const { head, body } = old.get(name) ?? {};
    const isSameHead =
      body &&
      declaration.body &&
      before?.text.slice(head, body[0]) === after?.text.slice(declaration.head, declaration.body[0]);
    const isInside = change === 'modified' && isFunction(declaration) && isSameHead && statesItsType(declaration, file);
    return isInside ? [] : [declaration.name, ...declaration.containers.slice(-1)];
  });
  // With no symbol changed, it is the file's imports or exports that have.
  return changes.length === 0 || !before || !after
    ? [...names, /^(index|__init__)$/.test(stem) ? basename(dirname(path)) : stem]
    : names;
}

/** The changed files that can be checked, and those that name what has changed. */
export async function affectedFiles({ onDisk: code, changed }: Draft): Promise<string[]> {
  const sources = changed.filter(([path]) => kinOf(code, path).own.length > 0);
  const paths = new Set(sources.map(([path]) => path));
  const compared =
    sources.length <= MAX_COMPARED_FILES
      ? sources
      : sources.filter(([, { before, after }]) => !before || !after).slice(0, MAX_COMPARED_FILES);
  if (sources.length > MAX_COMPARED_FILES)
    code.notes.add('Errors were looked for in the changed files, and not in their users.');
  for (const [path, drafted] of compared) {
    const names = code.servers.definitionFor(path)
      ? [...new Set(await exposedNames(path, drafted).catch(() => []))].slice(0, 60)
      : [];
    if (names.length === 0) continue;
    const pattern = contentPattern(names.map(escapeRegExp).join('|'), {
      regex: true,
      wholeWord: true,
      case: 'sensitive',
    });
    for (const user of await sourceFiles(await code.search(), kinOf(code, path).own, pattern)) paths.add(user);
  }
  if (paths.size > MAX_CHECKED_FILES)
    code.gaps.add(
      `Errors were looked for in ${MAX_CHECKED_FILES} of ${paths.size} files that may be affected; diagnostics checks all.`,
    );
  return [...paths].slice(0, MAX_CHECKED_FILES);
}

export async function errorsIn(code: CodeCall, paths: string[]): Promise<Finding[]> {
  return (await findingsFor(code, paths, { withProjects: false })).filter(({ severity }) => severity === 'error');
}

/** Look-alikes are sought in the same file, and in those that call what the new code calls most distinctively. */
export async function remarksOnNewCode({ written, files }: Draft, code: CodeCall): Promise<string[]> {
  const remarks: string[] = [];
  for (const { path, name } of written.slice(0, 10)) {
    const file = files.get(path)?.after;
    const all = file ? await measuredIn(file) : [];
    for (const one of all
      .filter(({ declaration }) => declaration.name === name || declaration.containers.at(-1) === name)
      .slice(0, 10)) {
      const title = qualifiedName(one.declaration);
      if (isComplex(one))
        remarks.push(`${title} is complex: cyclomatic ${one.cyclomatic}, cognitive ${one.cognitive}.`);
      if (one.tokens < MIN_TOKENS) continue;
      const [rarest] = one.calls.map((call) => call.name).sort((a, b) => b.length - a.length);
      const pattern = rarest ? wordPattern(rarest) : undefined;
      const quiet = { ...code, gaps: new Set<string>() };
      const near = await sourceFiles(
        { ...(await code.search(pattern ? undefined : dirname(path)).catch(() => code.search())), gaps: quiet.gaps },
        kinOf(code, path).own,
        pattern,
      );
      const others = await measuredAmong(quiet, near.filter((other) => other !== path).slice(0, MAX_LOOK_ALIKE_FILES));
      const twin = [...all, ...others].find((other) => similarity(one, other) > 0);
      if (twin)
        remarks.push(`${title} is ${Math.round(similarity(one, twin) * 100)}% like ${describePart(code, twin)}.`);
    }
  }
  return remarks;
}
