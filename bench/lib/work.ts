// The work folder, where peers and trees are installed once and kept between runs.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import envPaths from 'env-paths';
import { run, tryRun } from './command.ts';

export const PROJECT_DIR = fileURLToPath(new URL('../..', import.meta.url));

export function progress(message: string): void {
  console.error(`${message}...`);
}

/** Puts off a costly step until a part needs it, and never repeats it. */
export function lazy<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

export const workDir = lazy(() => {
  const folder = process.env.FRESHET_BENCH_DIR || envPaths('freshet-bench', { suffix: '' }).cache;
  mkdirSync(folder, { recursive: true });
  // An enclosing repository would apply its ignore rules to the trees that are meant to be outside git.
  if (tryRun('git', ['rev-parse', '--show-toplevel'], { cwd: folder }) !== undefined) {
    throw new Error(`${folder} is inside a git work tree. Set FRESHET_BENCH_DIR to a folder outside one.`);
  }
  return realpathSync(folder);
});

/**
 * The folder `name` of the work folder, filled by `build` unless it is already there.
 * It gets its name only when complete, so an interrupted run leaves nothing that looks finished.
 */
export function prepared(name: string, build: (folder: string) => void): string {
  const folder = join(workDir(), name);
  if (existsSync(folder)) return folder;
  progress(`Preparing ${folder}`);
  const partial = `${folder}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  build(partial);
  renameSync(partial, folder);
  return folder;
}

/** The folder in which a package from npm is installed. */
export function npmPackage(name: string, version: string): string {
  return prepared(`peers/${name.split('/').at(-1)}-${version}`, (folder) => {
    run('npm', ['install', '--prefix', folder, '--ignore-scripts', `${name}@${version}`], { cwd: folder });
  });
}

export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(workDir(), 'scratch-'));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
