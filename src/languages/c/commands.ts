/** The commands with which the build compiles its files, found where clangd looks for them. */
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isRecord } from '../../base/json.ts';
import { foldersUpFrom } from '../../base/paths.ts';
import { realOrSame } from '../../policy/roots.ts';
import { isKind, readSmallFile, readSmallText, statAll } from '../../tree/disk.ts';
import { Kind } from '../../tree/table.ts';

const DATABASE = 'compile_commands.json';
const FLAGS = 'compile_flags.txt';
const MAX_DATABASE_BYTES = 500 * 2 ** 20;

export interface Command {
  directory: string;
  /** The source, as the arguments spell it. */
  file: string;
  args: string[];
}

/** By the path of the source. */
export type Database = Map<string, Command>;

/** As a shell splits it. On Windows a backslash is a plain character, except before a quote. */
function wordsOf(command: string): string[] {
  const quoting =
    process.platform === 'win32' ? /\\(")|"/g : /\\(.)|'([^']*)'(?=(?:[^"\\]|\\.|"(?:[^"\\]|\\.)*")*$)|"/g;
  return (command.match(/(?:\\\S|\\ |"(?:\\.|[^"\\])*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(quoting, (_all, escaped, quoted) => escaped ?? quoted ?? ''),
  );
}

async function parse(path: string): Promise<Database> {
  const entries: unknown[] = JSON.parse(`${await readSmallFile(path, MAX_DATABASE_BYTES, { followLinks: true })}`);
  const database: Database = new Map();
  const realFolders = new Map<string, string>();
  for (const entry of entries.filter(isRecord)) {
    const [directory, file] = [resolve(dirname(path), `${entry.directory}`), `${entry.file}`];
    const source = resolve(directory, file);
    const folder = realFolders.get(dirname(source)) ?? realOrSame(dirname(source));
    realFolders.set(dirname(source), folder);
    const key = join(folder, basename(source));
    // clangd takes the first, too. A large build has far more commands than are ever asked for.
    if (!database.has(key))
      database.set(key, {
        directory,
        file,
        get args() {
          return Array.isArray(entry.arguments) ? entry.arguments : wordsOf(`${entry.command}`);
        },
      });
  }
  return database;
}

/** Where the flags of the files in and below a folder may be. The first that exists counts. */
async function placesIn(folder: string, hasConfig: boolean): Promise<string[]> {
  const config = hasConfig ? await readSmallText(join(folder, '.clangd')) : '';
  const named = /\bCompilationDatabase:\s*["']?(?!None\b|Ancestors\b)([^\s"'#}]+)/.exec(config)?.[1];
  return [
    named ? resolve(folder, named, DATABASE) : [],
    join(folder, DATABASE),
    join(folder, 'build', DATABASE),
    join(folder, FLAGS),
  ].flat();
}

export class Commands {
  /** The files whose coming, going or change would change a command. */
  readonly inputs: string[] = [];
  /** Whether a `.clangd` may add flags. */
  hasConfig = false;
  private readonly byFolder = new Map<string, string>();
  private readonly parsed = new Map<string, Promise<Database>>();

  async find(root: string, sourceFiles: string[], projectFiles: string[]): Promise<void> {
    const folders = new Set([...new Set([root, ...sourceFiles.map(dirname)])].flatMap(foldersUpFrom));
    const top = new Set(foldersUpFrom(root));
    const configs = new Set(projectFiles.filter((path) => basename(path) === '.clangd').map(dirname));
    this.hasConfig = configs.size > 0 || [...top].some((folder) => existsSync(join(folder, '.clangd')));
    const places: [folder: string, path: string][] = [];
    for (const folder of folders)
      for (const path of await placesIn(folder, top.has(folder) || configs.has(folder))) places.push([folder, path]);
    const found = await statAll(
      places.map(([, path]) => path),
      { followLinks: true },
    );
    for (const [at, [folder, path]] of places.entries()) {
      const exists = isKind(found[at], Kind.file);
      if (exists || folder === root || configs.has(folder)) this.inputs.push(path);
      if (exists && !this.byFolder.has(folder)) this.byFolder.set(folder, path);
    }
  }

  /** The file that gives a source its flags, if any does. */
  originOf(path: string): string | undefined {
    return foldersUpFrom(dirname(path)).flatMap((folder) => this.byFolder.get(folder) ?? [])[0];
  }

  /** Undefined where all files have the same flags, or none. It rejects if the database cannot be read. */
  databaseOf(path: string): Promise<Database> | undefined {
    const origin = this.originOf(path);
    if (!origin || basename(origin) === FLAGS) return undefined;
    const database = this.parsed.get(origin) ?? parse(origin);
    this.parsed.set(origin, database);
    return database;
  }
}

export function includeFoldersOf({ directory, args }: Command): string[] {
  return args.flatMap((arg, at) => {
    const folder = /^(?:[-/]I|-iquote|-isystem|-idirafter)(.*)/.exec(arg)?.[1];
    return folder === undefined ? [] : resolve(directory, folder || (args[at + 1] ?? ''));
  });
}

/** Whether it may read files or folders that `includeFoldersOf` and the sources do not name. */
export function hasOtherInputs({ args }: Command): boolean {
  return args.some((arg) =>
    /^(@|--?include|-imacros|-i(with)?prefix|-isysroot|--sysroot|-Xclang|-Wp,|-F|[-/]FI|[-/]external|-fmodule)/.test(
      arg,
    ),
  );
}

export function isForClang({ args }: Command): boolean {
  return process.platform === 'darwin' || /clang/.test(basename(args[0] ?? ''));
}
