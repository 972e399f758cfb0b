/** The config that a run of `pyright` in a folder would use, and the files that it takes in. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { wildcardSource } from '../../base/glob.ts';
import { isRecord, parseJson } from '../../base/json.ts';
import { foldersUpFrom, withSlashes } from '../../base/paths.ts';
import { readSmallText } from '../../tree/disk.ts';

const ALWAYS_EXCLUDED = ['**/node_modules', '**/__pycache__', '**/.*'];
const PATH_LISTS = ['include', 'exclude', 'ignore', 'extraPaths'] as const;

type Options = Record<string, unknown> & Partial<Record<(typeof PATH_LISTS)[number], string[]>>;

export interface Config {
  /** Its own file, and then those that it extends. */
  files: string[];
  /** Paths are absolute. */
  options: Options;
}

async function optionsIn(path: string): Promise<Options | undefined> {
  const text = await readSmallText(path);
  try {
    const isToml = path.endsWith('.toml');
    if (isToml && !text.includes('pyright')) return undefined;
    const tool = isToml && (await import('smol-toml')).parse(text).tool;
    const options = isToml ? isRecord(tool) && tool.pyright : parseJson(text).value;
    return isRecord(options) ? (options as Options) : undefined;
  } catch {
    // pyright reports it.
    return undefined;
  }
}

async function configAt(path: string, heirs: string[] = []): Promise<Config | undefined> {
  const options = heirs.includes(path) ? undefined : await optionsIn(path);
  if (!options) return undefined;
  const absolute = (one: unknown): string => resolve(dirname(path), `${one}`);
  for (const key of PATH_LISTS) if (key in options) options[key] = [options[key] ?? []].flat().map(absolute);
  if (options.venvPath) options.venvPath = absolute(options.venvPath);
  const base = options.extends ? await configAt(absolute(options.extends), [...heirs, path]) : undefined;
  return { files: [path, ...(base?.files ?? [])], options: { ...base?.options, ...options } };
}

export async function ownConfigOf(folder: string): Promise<Config | undefined> {
  return (await configAt(join(folder, 'pyrightconfig.json'))) ?? configAt(join(folder, 'pyproject.toml'));
}

export async function configOf(folder: string): Promise<Config | undefined> {
  for (const above of foldersUpFrom(folder)) {
    const config = await ownConfigOf(above);
    if (config) return config;
  }
  return undefined;
}

/** Unlike the command, the server looks for a config above its folder only from a `pyproject.toml`. */
export function isFoundByServer(folder: string): boolean {
  return ['pyrightconfig.json', 'pyproject.toml'].some((name) => existsSync(join(folder, name)));
}

/** The options as the server's `python.analysis`, for a config that it would not find. */
export function asSettings(folder: string, { options }: Config): object {
  const { typeCheckingMode, useLibraryCodeForTypes, extraPaths } = options;
  const rules = Object.entries(options).filter(([key]) => key.startsWith('report'));
  return {
    typeCheckingMode,
    useLibraryCodeForTypes,
    extraPaths,
    autoSearchPaths: existsSync(join(folder, 'src')),
    diagnosticSeverityOverrides: Object.fromEntries(rules),
  };
}

/** A pattern also takes all below what it matches. */
function matcher(patterns: string[]): (path: string) => boolean {
  const sources = patterns.map(withSlashes).flatMap((one) => [one, `${one}/**`].map(wildcardSource));
  const regexes = sources.map((source) => new RegExp(source, process.platform === 'linux' ? 'u' : 'iu'));
  return (path) => regexes.some((regex) => regex.test(withSlashes(path)));
}

/** Whether a file lies where pyright looks for no sources, whatever the config says. */
export function alwaysExcluded(folder: string): (path: string) => boolean {
  return matcher(ALWAYS_EXCLUDED.map((pattern) => join(folder, pattern)));
}

/** Whether pyright, run in the folder with this config, checks a file. */
export function inclusionTest(folder: string, config: Config | undefined): (path: string) => boolean {
  const { include = [], exclude = [] } = config?.options ?? {};
  const tests = [matcher(include.length > 0 ? include : [folder]), matcher(exclude), alwaysExcluded(folder)];
  const [isIncluded, isExcluded, isPassedOver] = tests;
  return (path) => isIncluded(path) && !isExcluded(path) && !isPassedOver(path);
}
