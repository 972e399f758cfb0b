// Small projects from the package registries, for a run that needs no clone.
import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../bench/lib/command.ts';
import { unpack } from '../bench/lib/debian.ts';
import { npmPackage, prepared } from '../bench/lib/work.ts';

export interface Project {
  name: string;
  /** Downloads it on first use. */
  folder(): string;
  checks: string[];
  tests?: string;
  rounds: number;
}

function project(name: string, fill: (folder: string) => void, rest: Omit<Project, 'name' | 'folder'>): Project {
  return { name, folder: () => prepared(`proof/${name.replace(' ', '-')}`, fill), ...rest };
}

/** Debian's releases fix the version, and its security updates withdraw the older builds of it. */
function fromDebian(name: string, path: string, to: string): void {
  cpSync(join(unpack([name]), path), to, { recursive: true, dereference: true });
}

export const PROJECTS: Project[] = [
  project(
    'rxjs 7.8.1',
    (folder) => {
      const rxjs = join(npmPackage('rxjs', '7.8.1'), 'node_modules/rxjs');
      // The other configs in `src` are for its releases, and its UMD entry imports what those build.
      cpSync(join(rxjs, 'src'), join(folder, 'src'), {
        recursive: true,
        filter: (path) => !/tsconfig|\.js$/.test(path),
      });
      cpSync(join(rxjs, 'tsconfig.json'), join(folder, 'tsconfig.json'));
      writeFileSync(join(folder, 'package.json'), '{ "private": true }');
      run('npm', ['install', '--ignore-scripts', '--save-exact', 'typescript@4.2.4', 'tslib@2.1.0'], { cwd: folder });
    },
    { checks: ['tsc --noEmit'], rounds: 1 },
  ),
  project(
    'tomli',
    (folder) => {
      fromDebian('python3-tomli', 'usr/lib/python3/dist-packages/tomli', join(folder, 'tomli'));
      writeFileSync(join(folder, 'pyrightconfig.json'), '{}');
    },
    {
      checks: ['pyright'],
      tests: `python3 -c "import tomli; tomli.loads('[a.b]\\nc = [1, 2.0, 2020-01-01]')"`,
      rounds: 2,
    },
  ),
  project(
    'go-cmp',
    (folder) => fromDebian('golang-github-google-go-cmp-dev', 'usr/share/gocode/src/github.com/google/go-cmp', folder),
    { checks: ['go vet ./...'], rounds: 1 },
  ),
  project(
    'googletest samples',
    (folder) => {
      // GoogleTest itself stays outside as a library, since it takes minutes to check.
      const library = join(unpack(['googletest']), 'usr/src/googletest/googletest');
      const names = readdirSync(join(library, 'samples')).filter((name) => /^sample[124][._]/.test(name));
      for (const name of names) cpSync(join(library, 'samples', name), join(folder, name));
      const directory = folder.replace(/\.partial$/, '');
      const flags = ['-std=c++17', '-isystem', join(library, 'include'), '-c'];
      const commands = names
        .filter((name) => name.endsWith('.cc'))
        .map((file) => ({ directory, file, arguments: ['c++', ...flags, file] }));
      writeFileSync(join(folder, 'compile_commands.json'), JSON.stringify(commands));
    },
    { checks: ['compile_commands.json'], rounds: 1 },
  ),
];
