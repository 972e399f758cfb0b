import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { foldersUpFrom, isWithin } from '../../base/paths.ts';
import { realOrSame } from '../../policy/roots.ts';
import { readSmallText } from '../../tree/disk.ts';
import { outputOf } from '../common/programs.ts';
import { anchorsOf, isUnwatched } from '../common/project-files.ts';
import type { Inputs, Project, ProjectError, ServerDefinition } from '../common/server.ts';
import { typescriptImports } from './reach.ts';

/** Each package manager rewrites one of these, or at least the folder's list, when it installs. */
const INSTALL_MARKERS = ['', '@types', '.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];

/** The native program itself: npm's `tsc` would stay behind as its parent. */
function shippedProgram(): string {
  try {
    const typescript = createRequire(createRequire(import.meta.url).resolve('typescript/package.json'));
    return join(
      dirname(typescript.resolve(`@typescript/typescript-${process.platform}-${process.arch}/package.json`)),
      'lib',
      'tsc',
    );
  } catch {
    return 'tsgo';
  }
}

/**
 * The files that a value of `extends` may mean. An installed package changes only with an install, but in a monorepo it is
 * a link. Node's resolver is not used, since it would open whatever a stranger's `package.json` links to.
 */
async function extendedBy(config: string, name: string): Promise<string[]> {
  const spellings = (path: string): string[] => (path.endsWith('.json') ? [path] : [path, `${path}.json`]);
  if (name.startsWith('.') || isAbsolute(name)) return spellings(resolve(dirname(config), name));
  const [, packageName = '', below = ''] = /^((?:@[^/]+\/)?[^/]+)\/?(.*)/.exec(name) ?? [];
  const link = foldersUpFrom(dirname(config))
    .map((folder) => join(folder, 'node_modules', packageName))
    .find(existsSync);
  const folder = link && realOrSame(link);
  if (!folder || folder.split(sep).includes('node_modules')) return [];
  const exported = [...(await readSmallText(join(folder, 'package.json'))).matchAll(/"([^"*]+\.json)"/g)];
  return [...spellings(below || 'tsconfig.json'), ...exported.map(([, path]) => path)].map((path) =>
    join(folder, path),
  );
}

/** The configs that these extend, at any remove. */
async function relatedConfigs(configs: string[]): Promise<string[]> {
  const all = new Set(configs);
  for (const config of all) {
    const text = await readSmallText(config);
    const extended = /"extends"\s*:\s*("[^"]*"|\[[^\]]*\])/.exec(text)?.[1] ?? '';
    for (const [, name] of extended.matchAll(/"([^"]*)"/g))
      for (const path of await extendedBy(config, name)) all.add(path);
  }
  return [...all];
}

/** Of errors with no place, only a missing file and a circle count. The others depend on sources, and would go stale. */
const CONFIG_ERROR = /^(?:(.+\.json)\((\d+),(\d+)\): |(?=error TS(?:5083|6053|18000):))(?:error (\w+): )?(.*)/gm;

function configErrorsIn(output: string, config: string, root: string): ProjectError[] {
  return [...output.matchAll(CONFIG_ERROR)].map(([, path = config, line = 1, column = 1, code, message]) => ({
    path: resolve(root, path),
    line: Number(line),
    column: Number(column),
    code,
    message,
  }));
}

/** The files whose change may mend the error. */
function causesOf({ path, message }: ProjectError): string[] {
  const missing = /^File '(.+)' not found/.exec(message)?.[1] ?? '';
  return isAbsolute(missing) ? [path, resolve(missing)] : [path];
}

/** The server does not say which files it has read, and the compiler does. */
async function outsideInputs(
  { root, program }: Project,
  configs: string[],
  errors: Map<string, ProjectError[]>,
): Promise<Inputs> {
  const sources = new Set<string>();
  for (const config of configs) {
    const { out } = await outputOf(program, ['--project', config, '--listFilesOnly', '--pretty', 'false'], root);
    errors.set(config, configErrorsIn(out, config, root));
    for (const path of out
      .split(/\r?\n/)
      .filter((line) => /^(\/|\w:)/.test(line) && !line.includes('): error '))
      .map((line) => resolve(line))) {
      if (isUnwatched(root, path) && !isWithin(dirname(program), path)) sources.add(path);
    }
  }
  const folders = new Set([...sources].map((path) => dirname(path)));
  return {
    sources: [...sources],
    projects: [
      ...[...folders].filter((folder) => !isWithin(folder, root) && !isWithin(root, folder)),
      ...[...errors.values()].flat().flatMap(causesOf),
    ],
  };
}

export const server: ServerDefinition = {
  name: 'typescript',
  extensions: ['ts', 'mts', 'cts', 'tsx', 'js', 'jsx', 'mjs', 'cjs'],
  languageIds: { tsx: 'typescriptreact', jsx: 'javascriptreact' },
  otherSources: ['json'],
  projectFiles: ['tsconfig.json', 'tsconfig*.json', 'jsconfig.json', 'package.json'],
  program: shippedProgram,
  install:
    'It comes with Freshet, as an optional dependency of the package "typescript". Install Freshet again with those.',
  needsTrust: false,
  imports: typescriptImports,
  quoteMark: "'",
  opening: 'possible',
  async plan(project) {
    const { root, projectFiles, sourceFiles } = project;
    const configs = projectFiles.filter((path) => basename(path) !== 'package.json');
    const packages = new Set([...projectFiles.map((path) => dirname(path)), ...foldersUpFrom(root)]);
    const markers = [...packages].flatMap((folder) =>
      INSTALL_MARKERS.map((name) => join(folder, 'node_modules', name)),
    );
    const projectErrors = new Map<string, ProjectError[]>();
    return {
      projectErrors: async (isWanted) =>
        [...projectErrors].flatMap(([file, own]) => own.filter(({ path }) => isWanted(file) || isWanted(path))),
      args: ['--lsp', '--stdio'],
      // It would fetch typings with npm.
      settings: {
        'js/ts': { disableAutomaticTypeAcquisition: true, tsserver: { automaticTypeAcquisition: { enabled: false } } },
      },
      inputs: [...markers, ...(await relatedConfigs(configs))],
      anchors: anchorsOf(configs, sourceFiles),
      laterInputs: () => outsideInputs(project, configs, projectErrors),
    };
  },
};
