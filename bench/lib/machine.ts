import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, machine, release, totalmem } from 'node:os';
import { join } from 'node:path';
import { run, tryRun } from './command.ts';
import { formatCount, renderTable } from './report.ts';
import { PROJECT_DIR, workDir } from './work.ts';

/** What every figure depends on. Each part names the versions of its own peers and trees. */
export function describeMachine(): string {
  const { version } = JSON.parse(readFileSync(join(PROJECT_DIR, 'package.json'), 'utf8')) as { version: string };
  const commit = tryRun('git', ['describe', '--always', '--dirty'], { cwd: PROJECT_DIR })?.trim();
  const fileSystem = run('df', ['--output=fstype', workDir()]).trim().split('\n').at(-1);
  const watches = Number(readFileSync('/proc/sys/fs/inotify/max_user_watches', 'utf8'));
  return renderTable([
    {
      Freshet: commit ? `${version} (${commit})` : version,
      Node: process.versions.node,
      Processor: `${cpus()[0]?.model ?? 'unknown'}, ${availableParallelism()} cores`,
      Memory: `${Math.round(totalmem() / 2 ** 30)} GiB`,
      System: `Linux ${release()} ${machine()}, ${fileSystem}, ${formatCount(watches)} inotify watches`,
    },
  ]);
}
