// fd walks the disk for each query, which also makes it the reference for what is there.
import { type Command, run } from '../lib/command.ts';
import { debianProgram } from '../lib/debian.ts';
import { type Measured, measureCommand } from '../lib/measure.ts';
import { lazy } from '../lib/work.ts';
import type { Tree } from '../trees/tree.ts';

export const fd = lazy(() =>
  debianProgram({
    names: ['fd', 'fdfind'],
    version: /^fd(?:find)? (\S+)/,
    packages: ['fd-find'],
    file: 'usr/bin/fdfind',
  }),
);

/** Makes fd search the same entries as Freshet, in the same way. */
function command(tree: Tree, query: string[]): Command {
  const ignores = tree.inGit ? ['--exclude', '.git'] : ['--no-ignore'];
  return [fd().path, ['--hidden', '--ignore-case', ...ignores, ...query], { cwd: tree.root, env: fd().env }];
}

export function countWithFd(tree: Tree, query: string[]): number {
  return run(...command(tree, query)).split('\n').length - 1;
}

export function measureFd(tree: Tree, query: string[]): Promise<Measured> {
  return measureCommand(command(tree, query), countWithFd(tree, query));
}
