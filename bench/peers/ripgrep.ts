// ripgrep, as Microsoft builds it for VS Code: Debian's is two major versions behind.
import { join } from 'node:path';
import { type Command, run } from '../lib/command.ts';
import { type Measured, measureCommand } from '../lib/measure.ts';
import { lazy, npmPackage } from '../lib/work.ts';
import type { TextQuery } from '../text-queries.ts';
import type { Tree } from '../trees/tree.ts';

const PACKAGE = `@vscode/ripgrep-linux-${process.arch}`;

export const ripgrep = lazy(() => {
  const path = join(npmPackage(PACKAGE, '1.18.0'), 'node_modules', PACKAGE, 'bin/rg');
  return { path, version: run(path, ['--version']).split(/\s/)[1] };
});

/** It counts the matching lines of the same files, which is less work than printing them. */
export function measureRipgrep(tree: Tree, { pattern, regex }: TextQuery): Promise<Measured> {
  const flags = ['--no-config', '--hidden', '--count', '--no-filename', ...(regex ? [] : ['--fixed-strings'])];
  // JavaScript's \w is ASCII, which is also quicker for ripgrep.
  const same = pattern.replaceAll('\\w', '[A-Za-z0-9_]');
  const cased = /[A-Z]/.test(pattern) ? '--case-sensitive' : '--ignore-case';
  const command: Command = [
    ripgrep().path,
    [...flags, cased, '--regexp', same, '.'],
    { cwd: tree.root, okCodes: [0, 1] },
  ];
  const counts = run(...command).split('\n');
  return measureCommand(
    command,
    counts.reduce((sum, count) => sum + Number(count), 0),
  );
}
