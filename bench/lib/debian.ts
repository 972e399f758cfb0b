// Programs and data from Debian packages: the installed copy, else one unpacked without root.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { run, tryRun } from './command.ts';
import { prepared } from './work.ts';

export interface Program {
  path: string;
  version: string;
  /** What the program needs in its environment to start. */
  env: Record<string, string>;
}

interface ProgramSource {
  /** What an installed copy may be called. */
  names: string[];
  /** Captures the version from `--version`, and so tells the program from others of the same name. */
  version: RegExp;
  /** Its package, then those of any libraries that a bare system lacks. */
  packages: [string, ...string[]];
  /** Where the package puts it. */
  file: string;
}

/** Returns the folder that stands for `/` in the unpacked packages. */
export function unpack(packages: [string, ...string[]]): string {
  return prepared(`peers/${packages[0]}`, (folder) => {
    run('apt-get', ['download', ...packages], { cwd: folder });
    for (const archive of readdirSync(folder)) run('dpkg', ['-x', archive, '.'], { cwd: folder });
  });
}

export function debianFile(packageName: string, file: string): string {
  return existsSync(file) ? file : join(unpack([packageName]), file);
}

export function debianProgram(source: ProgramSource): Program {
  const probe = (path: string, env: Program['env'] = {}): Program | undefined => {
    const version = tryRun(path, ['--version'], { env })?.match(source.version)?.[1];
    return version === undefined ? undefined : { path, version, env };
  };
  for (const name of source.names) {
    const installed = probe(name);
    if (installed) return installed;
  }
  const root = unpack(source.packages);
  const path = join(root, source.file);
  const unpacked = probe(path, { LD_LIBRARY_PATH: libraryFolders(root).join(':') });
  if (!unpacked) throw new Error(`${path} does not start. Install ${source.packages[0]} with your package manager.`);
  return unpacked;
}

function libraryFolders(root: string): string[] {
  const lib = join(root, 'usr/lib');
  const architectures = existsSync(lib) ? readdirSync(lib).filter((name) => name.includes('-linux-')) : [];
  return architectures.map((name) => join(lib, name));
}
