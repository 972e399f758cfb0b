// Debian's Linux source, as a plain folder and as a git repository.
import { lutimesSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../lib/command.ts';
import { debianFile } from '../lib/debian.ts';
import { Random } from '../lib/random.ts';
import { lazy, prepared } from '../lib/work.ts';
import { filesIn, randomMtime, type Tree } from './tree.ts';

const PACKAGE = 'linux-source-6.1';

/** Debian ends the file with a rule that ignores the whole tree, which would leave fff and git nothing. */
function dropIgnoreEverything(root: string): void {
  const file = join(root, '.gitignore');
  writeFileSync(file, readFileSync(file, 'utf8').replace(/^\/\*\n/m, ''));
}

/** Nearly all the archive's files are of one day, so a date query would find everything or nothing. */
function spreadMtimes(root: string): void {
  const random = new Random();
  for (const file of filesIn(root)) {
    const time = randomMtime(random);
    lutimesSync(file, time, time);
  }
}

function commitAll(root: string): void {
  // The user's own settings could sign the commit or run hooks, and a gc would go on in the background.
  const env = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const settings = ['user.name=Benchmark', 'user.email=benchmark@example.com', 'gc.auto=0', 'core.compression=1'];
  const git = (...args: string[]) => run('git', [...settings.flatMap((s) => ['-c', s]), ...args], { cwd: root, env });
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message', 'Add the source');
}

function release(root: string): string {
  const makefile = readFileSync(join(root, 'Makefile'), 'utf8');
  return [...makefile.matchAll(/^(?:VERSION|PATCHLEVEL|SUBLEVEL) = (\d+)$/gm)].map((match) => match[1]).join('.');
}

export const kernelTree = lazy((): Tree => {
  const root = prepared('trees/kernel', (folder) => {
    const archive = debianFile(PACKAGE, `/usr/src/${PACKAGE}.tar.xz`);
    run('tar', ['--extract', '--file', archive, '--strip-components=1', '--no-same-owner'], { cwd: folder });
    dropIgnoreEverything(folder);
    spreadMtimes(folder);
  });
  return { name: 'kernel', root, inGit: false, description: `the source of Linux ${release(root)}, outside git` };
});

export const kernelGitTree = lazy((): Tree => {
  const root = prepared('trees/kernel-git', (folder) => {
    run('cp', ['--archive', '--reflink=auto', `${kernelTree().root}/.`, folder]);
    commitAll(folder);
  });
  return { name: 'kernel-git', root, inGit: true, description: `the source of Linux ${release(root)}, in git` };
});
