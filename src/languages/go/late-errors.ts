/** Errors that gopls does not give, since only the compiler or the linker finds them. */
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Diagnostic } from 'vscode-languageserver-protocol';
import { wildcardTest } from '../common/project-files.ts';
import type { SourceText } from '../common/source.ts';
import { pathsBeside, sourcesBeside } from './beside.ts';
import { isIgnored, packageClauseOf } from './constraints.ts';

const MAIN = /^func\s+main\s*\(/m;

/** Only a hint, that makes it worth asking the compiler. Assembly may give a function its body. */
export async function mayLackBody({ path, text }: SourceText): Promise<boolean> {
  return /^func [^{\n]*[^\s{(,]\r?$/m.test(text) && !(await pathsBeside(path)).some((one) => one.endsWith('.s'));
}

export async function missingMain(file: SourceText, drafts: SourceText[]): Promise<Diagnostic[]> {
  const isBuilt = (one: SourceText): boolean => !one.path.endsWith('_test.go') && !isIgnored(one);
  const clause = packageClauseOf(file);
  if (clause?.[1] !== 'main' || !isBuilt(file) || MAIN.test(file.text)) return [];
  if ((await sourcesBeside(file.path, drafts)).some((one) => isBuilt(one) && MAIN.test(one.text))) return [];
  const start = { line: file.text.slice(0, clause.index).split('\n').length - 1, character: 0 };
  return [{ range: { start, end: start }, severity: 1, message: 'function main is undeclared in the main package' }];
}

const EMBED = /^[ \t]*\/\/go:embed[ \t](.*)/gm;

export function embeds({ text }: SourceText): boolean {
  return text.search(EMBED) >= 0;
}

async function matchesSomething(folder: string, pattern: string): Promise<boolean> {
  const path = join(folder, pattern.replace(/^["`]?(all:)?|["`]$/g, ''));
  // Only a star in the last name is looked into.
  if (/[?[]/.test(pattern) || dirname(path).includes('*')) return true;
  return (await readdir(dirname(path)).catch(() => [])).some(wildcardTest([basename(path)]));
}

/** gopls only warns of a missing import, and hears of no change to the files that are embedded. */
export async function embedErrors({ path, text }: SourceText): Promise<Diagnostic[]> {
  const errors: Diagnostic[] = [];
  for (const { 1: patterns, index } of text.matchAll(EMBED)) {
    const start = { line: text.slice(0, index).split('\n').length - 1, character: 0 };
    const add = (message: string): unknown => errors.push({ range: { start, end: start }, severity: 1, message });
    if (!text.includes('"embed"')) add('go:embed requires import "embed"');
    for (const pattern of patterns.match(/"[^"]*"|`[^`]*`|\S+/g) ?? [])
      if (!(await matchesSomething(dirname(path), pattern))) add(`pattern ${pattern}: no matching files found`);
  }
  return errors;
}
