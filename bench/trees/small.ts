import { join } from 'node:path';
import { run } from '../lib/command.ts';
import { lazy, npmPackage, prepared } from '../lib/work.ts';
import type { Tree } from './tree.ts';

const VERSION = '7.8.1';

export const smallTree = lazy((): Tree => {
  const root = prepared('trees/rxjs', (folder) => {
    run('cp', ['--archive', join(npmPackage('rxjs', VERSION), 'node_modules/rxjs/src'), folder]);
  });
  return { name: 'rxjs', root, inGit: false, description: `the source of rxjs ${VERSION}` };
});
