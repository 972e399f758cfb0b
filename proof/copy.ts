// A copy of a repository that can tell what has changed in it, and be put back.
import { createHash } from 'node:crypto';
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { run } from '../bench/lib/command.ts';
import { pathIn } from './shell.ts';

/** These are too large to hash at every step. */
const DEPENDENCIES = ['node_modules', '.venv'];

/** Of the files among dependencies, only an editable Python install names the project by its absolute path. */
const EDITABLE_INSTALL = /\.pth$|^__editable__/;

const isDependency = (path: string): boolean => path.split('/').some((name) => DEPENDENCIES.includes(name));

/** Each path below a folder, parents first. */
function* walk(root: string, withDependencies: boolean, folder = ''): Generator<string> {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    if (entry.name === '.git' || (!withDependencies && DEPENDENCIES.includes(entry.name))) continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory() || entry.isFile() || entry.isSymbolicLink()) yield path;
    if (entry.isDirectory()) yield* walk(root, withDependencies, path);
  }
}

function fingerprint(path: string): string {
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return `link ${readlinkSync(path)}`;
  return stats.isFile() ? `${stats.mode} ${createHash('sha1').update(readFileSync(path)).digest('hex')}` : 'folder';
}

/** Links and absolute paths that led into `from` lead into `to` in the copy, as in `compile_commands.json`. */
function copyEntry(from: string, to: string, path: string): void {
  const [source, target] = [join(from, path), join(to, path)];
  const stats = lstatSync(source);
  if (stats.isDirectory()) mkdirSync(target, { recursive: true });
  else if (stats.isSymbolicLink()) {
    const text = readlinkSync(source);
    const leadsTo = pathIn(from, text, dirname(source));
    const inside = isAbsolute(text) ? relative(dirname(target), join(to, leadsTo)) || '.' : text;
    symlinkSync(isAbsolute(leadsTo) ? leadsTo : inside, target);
  } else if (!isDependency(path) || EDITABLE_INSTALL.test(basename(path))) {
    const bytes = readFileSync(source);
    const isRelocated = bytes.includes(from) && !bytes.includes(0);
    writeFileSync(target, isRelocated ? bytes.toString().replaceAll(from, to) : bytes);
    chmodSync(target, stats.mode);
  } else copyFileSync(source, target, constants.COPYFILE_FICLONE);
}

export class Copy {
  readonly root: string;
  readonly #original: string;
  readonly #copiedAt: number;
  readonly #clean: Map<string, string>;

  /** No file is shared with the original, since an edit may go astray into a dependency. */
  constructor(original: string, root: string) {
    this.root = root;
    this.#original = original;
    mkdirSync(root, { recursive: true });
    for (const path of walk(original, true)) copyEntry(original, root, path);
    this.#copiedAt = Date.now();
    this.#clean = this.#fingerprints();
  }

  #fingerprints(): Map<string, string> {
    return new Map([...walk(this.root, false)].map((path) => [path, fingerprint(join(this.root, path))]));
  }

  /** Makes it a work tree, so that its ignore rules hold, and returns the files that they leave. */
  putInGit(): string[] {
    const git = (...args: string[]): string => run('git', args, { cwd: this.root });
    git('init', '--quiet');
    mkdirSync(join(this.root, '.git/info'), { recursive: true });
    writeFileSync(join(this.root, '.git/info/exclude'), DEPENDENCIES.join('\n'));
    git('add', '--all');
    return git('ls-files', '-z').split('\0').filter(Boolean);
  }

  /** The files and folders that are new, gone, or other in a byte or in their mode. Parents come first. */
  changes(): string[] {
    const now = this.#fingerprints();
    const all = new Set([...this.#clean.keys(), ...now.keys()]);
    return [...all].filter((path) => now.get(path) !== this.#clean.get(path)).sort();
  }

  /** The files among the dependencies that have been written to, and are not as in the original. */
  changedDependencies(): string[] {
    const wasWritten = (path: string): boolean => {
      const stats = lstatSync(join(this.root, path));
      return stats.isFile() && stats.ctimeMs > this.#copiedAt;
    };
    const differs = (path: string): boolean =>
      !existsSync(join(this.#original, path)) ||
      fingerprint(join(this.#original, path)) !== fingerprint(join(this.root, path));
    return [...walk(this.root, true)].filter((path) => isDependency(path) && wasWritten(path) && differs(path));
  }

  /** Makes these paths what they are in another folder. */
  take(paths: string[], from: string): void {
    for (const path of paths) {
      rmSync(join(this.root, path), { recursive: true, force: true });
      if (lstatSync(join(from, path), { throwIfNoEntry: false })) copyEntry(from, this.root, path);
    }
  }

  restore(paths = this.changes()): void {
    this.take(paths, this.#original);
  }

  /** The text of a file, or nothing if there is no such file. */
  read(path: string): string | undefined {
    const file = join(this.root, path);
    return lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8') : undefined;
  }

  write(path: string, text: string): void {
    writeFileSync(join(this.root, path), text);
  }
}
