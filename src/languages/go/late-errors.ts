/** Errors that gopls does not give, since only the compiler or the linker finds them. */
import type { Diagnostic } from 'vscode-languageserver-protocol';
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
