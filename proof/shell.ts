// Running a project's own commands.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, isAbsolute, join, relative, resolve, sep } from 'node:path';

const LIMIT_MS = 30 * 60_000;

export interface Output {
  ok: boolean;
  /** Both streams. */
  text: string;
  stdout: string;
}

/** Where a check runs. */
export interface Site {
  root: string;
  /** A folder outside the root that lasts for the run. Commands know it as `$PROOF_CACHE`. */
  cache: string;
}

/** This process's environment, without what could lead a program to the original or to Freshet's own compiler. */
export function cleanEnvironment(): Record<string, string> {
  const { PYTHONPATH, VIRTUAL_ENV, NODE_PATH, PATH = '', ...rest } = process.env;
  const addedByNpm =
    process.env.npm_config_local_prefix && join(process.env.npm_config_local_prefix, 'node_modules/.bin');
  const path = PATH.split(delimiter).filter((folder) => folder !== addedByNpm);
  return { ...(rest as Record<string, string>), PATH: path.join(delimiter) };
}

/** Runs a command line with the project's own programs first on the PATH. */
export async function shell(command: string, { root, cache }: Site, cwd = root): Promise<Output> {
  const inherited = cleanEnvironment();
  const PATH = [join(root, 'node_modules/.bin'), join(root, '.venv/bin'), inherited.PATH].join(delimiter);
  // Python takes cached bytecode for current if a file keeps its size within one second.
  const env = {
    ...inherited,
    PATH,
    PROOF_CACHE: cache,
    PYTHONDONTWRITEBYTECODE: '1',
    NO_COLOR: '1',
    LC_ALL: 'C.UTF-8',
  };
  const child = spawn(command, { shell: true, cwd, env, stdio: ['ignore', 'pipe', 'pipe'], timeout: LIMIT_MS });
  let [stdout, stderr] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    stdout += chunk;
  });
  child.stderr.setEncoding('utf8').on('data', (chunk) => {
    stderr += chunk;
  });
  const [code, signal] = await once(child, 'close');
  if (signal) throw new Error(`"${command}" was ended by ${signal}.`);
  return { ok: code === 0, text: `${stdout}\n${stderr}`, stdout };
}

export function quoted(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A path from a program's output as replies give it: relative inside the root, and absolute outside. */
export function pathIn(root: string, path: string, cwd = root): string {
  const absolute = resolve(cwd, path);
  const inside = relative(root, absolute);
  return inside.split(sep)[0] === '..' || isAbsolute(inside) ? absolute : inside;
}

export function lastLines(text: string, count = 25): string {
  return text.trim().split('\n').slice(-count).join('\n');
}
