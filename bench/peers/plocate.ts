// plocate answers from a trigram index on disk.
import { join } from 'node:path';
import { type Command, run } from '../lib/command.ts';
import { debianProgram } from '../lib/debian.ts';
import { type Measured, measureCommand } from '../lib/measure.ts';
import { lazy, prepared } from '../lib/work.ts';
import type { Tree } from '../trees/tree.ts';

function packaged(names: string[], file: string) {
  return lazy(() => debianProgram({ names, file, version: /plocate\)? (\S+)/, packages: ['plocate', 'liburing2'] }));
}

export const plocate = packaged(['plocate'], 'usr/bin/plocate');
export const updatedb = packaged(['updatedb.plocate', 'updatedb'], 'usr/sbin/updatedb.plocate');

function database(tree: Tree): string {
  const folder = prepared(`plocate/${tree.name}`, (partial) => {
    const settings = {
      'database-root': tree.root,
      output: join(partial, 'db'),
      // Otherwise plocate checks that the user may see each hit, which takes far longer than finding it.
      'require-visibility': 'no',
      // The machine's updatedb.conf must not hide any of the tree.
      'prune-bind-mounts': 'no',
      prunefs: '',
      prunenames: '',
      prunepaths: '',
    };
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
    run(updatedb().path, args, { env: updatedb().env });
  });
  return join(folder, 'db');
}

export function measurePlocate(tree: Tree, query: string[]): Promise<Measured> {
  const command: Command = [
    plocate().path,
    ['--database', database(tree), '--count', '--ignore-case', ...query],
    // The names are ASCII, and plocate is at its fastest in the C locale.
    { env: { ...plocate().env, LC_ALL: 'C' }, okCodes: [0, 1] },
  ];
  return measureCommand(command, Number.parseInt(run(...command), 10));
}
