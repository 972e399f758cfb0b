/** Errors that gopls does not give, since only the compiler or the linker finds them. */
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Diagnostic } from 'vscode-languageserver-protocol';
import { readSmallText } from '../../tree/disk.ts';
import type { SourceText } from '../common/source.ts';
import { isIgnored, packageOf } from './constraints.ts';

const MAIN = /^func\s+main\s*\(/m;

async function pathsBeside(path: string): Promise<string[]> {
  const names = await readdir(dirname(path)).catch(() => []);
  return names.map((name) => join(dirname(path), name));
}

/** Only a hint, that makes it worth asking the compiler. Assembly may give a function its body. */
export async function mayLackBody({ path, text }: SourceText): Promise<boolean> {
  return /^func [^{\n]*[^\s{(,]\r?$/m.test(text) && !(await pathsBeside(path)).some((one) => one.endsWith('.s'));
}

export async function missingMain(file: SourceText, drafts: SourceText[]): Promise<Diagnostic[]> {
  const isBuilt = (path: string): boolean => /(?<!_test)\.go$/.test(path) && dirname(path) === dirname(file.path);
  const clause = packageOf(file);
  if (clause?.[1] !== 'main' || !isBuilt(file.path) || MAIN.test(file.text)) return [];
  for (const path of [...(await pathsBeside(file.path)), ...drafts.map((draft) => draft.path)].filter(isBuilt)) {
    const other = drafts.find((draft) => draft.path === path) ?? { path, text: await readSmallText(path) };
    if (MAIN.test(other.text) && !isIgnored(other)) return [];
  }
  const start = { line: file.text.slice(0, clause.index).split('\n').length - 1, character: 0 };
  return [{ range: { start, end: start }, severity: 1, message: 'function main is undeclared in the main package' }];
}
