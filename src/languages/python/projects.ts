/** The Python projects of a root, each with its interpreter and config. */
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { foldersUpFrom, isWithin } from '../../base/paths.ts';
import { findProgram, outputOf } from '../common/programs.ts';
import type { Project } from '../common/server.ts';
import { type Config, configOf, inclusionTest, isFoundByServer, ownConfigOf } from './config.ts';

const ENVIRONMENTS = ['.venv', 'venv', 'env', '.env'];
const PACKAGE_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg'];
/** pyright keeps a whole program for each. */
const MAX_PROJECTS = 40;

export interface PythonProject {
  folder: string;
  interpreter: string | undefined;
  config: Config | undefined;
  /** The interpreter's `sys.path`, and the config's `extraPaths`. */
  searched: string[];
  /** Whether its own run of pyright checks a file. */
  checks(path: string): boolean;
  /** Whether the server counts a file among this folder's, and so hears of its changes. */
  tracks(path: string): boolean;
}

export interface Projects {
  /** The root's comes first, and each comes after those around it. */
  all: PythonProject[];
  /** The folders of those for which there was no room. */
  leftOut: string[];
  /** Files whose coming or going changes the projects. */
  inputs: string[];
}

function interpreterIn(environment: string): string | undefined {
  const places = process.platform === 'win32' ? ['Scripts/python.exe', 'python.exe'] : ['bin/python'];
  return places.map((place) => join(environment, place)).find(existsSync);
}

function environmentsOf(folder: string, config: Config | undefined): string[] {
  const { venvPath, venv } = config?.options ?? {};
  const named = venvPath && venv ? [join(`${venvPath}`, `${venv}`)] : [];
  return [...named, ...ENVIRONMENTS.map((name) => join(folder, name))];
}

export function isInstalled(path: string): boolean {
  return /[\\/]((site|dist)-packages|typeshed-fallback)([\\/]|$)/.test(path);
}

async function searchPathOf(interpreter: string | undefined, root: string): Promise<string[]> {
  const script = 'import sys; print(*sys.path, sep="\\n")';
  return interpreter
    ? (await outputOf(interpreter, ['-I', '-c', script], root)).out.split(/\r?\n/).filter(Boolean)
    : [];
}

/** Folders with a project file, and those above sources that have an environment and nothing else to show for it. */
function candidatesIn({ root, projectFiles, sourceFiles }: Project): string[] {
  const foldersOf = (paths: string[]): string[] => [...new Set(paths.filter((one) => !isInstalled(one)).map(dirname))];
  const above = new Set(foldersOf(sourceFiles).flatMap(foldersUpFrom));
  const nearTop = [...above].filter((folder) => [dirname(folder), dirname(dirname(folder))].includes(root));
  const bare = nearTop.filter((folder) => environmentsOf(folder, undefined).some(interpreterIn));
  return [...new Set([root, ...foldersOf(projectFiles), ...bare])].sort();
}

export function nearestProject(all: PythonProject[], path: string): PythonProject {
  return all.findLast(({ folder }) => isWithin(folder, path)) ?? all[0];
}

export async function projectsOf(project: Project): Promise<Projects> {
  const { root, projectFiles } = project;
  const found: Projects = { all: [], leftOut: [], inputs: [] };
  const searchPaths = new Map<string | undefined, string[]>();
  const packages = new Set(projectFiles.filter((path) => PACKAGE_FILES.includes(basename(path))).map(dirname));
  for (const folder of candidatesIn(project)) {
    const outer = folder === root ? undefined : nearestProject(found.all, folder);
    const ownConfig = await ownConfigOf(folder);
    const config = ownConfig ?? (outer ? outer.config : await configOf(folder));
    const environments = environmentsOf(folder, outer ? ownConfig : config);
    if (!outer && process.env.VIRTUAL_ENV) environments.push(process.env.VIRTUAL_ENV);
    found.inputs.push(...environments.map((one) => join(one, 'pyvenv.cfg')), ...(config?.files ?? []));
    const own = environments.map(interpreterIn).find(Boolean);
    // The members of a workspace are installed in one environment, and are one program.
    const standsAlone = packages.has(folder) && !config && !outer?.searched.some((one) => isWithin(folder, one));
    if (outer && !own && !ownConfig && !standsAlone) continue;
    if (found.all.length === MAX_PROJECTS) {
      found.leftOut.push(folder);
      continue;
    }
    const interpreter = own ?? outer?.interpreter ?? findProgram('python3') ?? findProgram('python');
    const searchPath = searchPaths.get(interpreter) ?? (await searchPathOf(interpreter, root));
    searchPaths.set(interpreter, searchPath);
    found.all.push({
      folder,
      interpreter,
      config,
      searched: [...searchPath, ...(config?.options.extraPaths ?? [])],
      checks: inclusionTest(folder, config),
      tracks: inclusionTest(folder, isFoundByServer(folder) ? config : undefined),
    });
  }
  return found;
}
