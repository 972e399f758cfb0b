import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { foldersUpFrom, isWithin } from '../../../base/paths.ts';
import { readSmallText } from '../../../tree/disk.ts';
import { extensionsOf } from '../../languages.ts';
import type { Inputs, Project, ProjectError, ServerDefinition } from '../definition.ts';
import { outputOf } from '../programs.ts';
import { anchorsOf, isUnwatched } from '../project-files.ts';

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

/** The configs that these extend by a relative path, at any remove. */
async function relatedConfigs(configs: string[]): Promise<string[]> {
  const all = new Set(configs);
  for (const config of all) {
    const text = await readSmallText(config);
    const extended = /"extends"\s*:\s*("[^"]*"|\[[^\]]*\])/.exec(text)?.[1] ?? '';
    for (const [, path] of extended.matchAll(/"(\.[^"]*)"/g))
      all.add(resolve(dirname(config), path.replace(/(\.json)?$/, '.json')));
  }
  return [...all];
}

function configErrorsIn(output: string, root: string): ProjectError[] {
  return [...output.matchAll(/^(.+\.json)\((\d+),(\d+)\): (?:error (\w+): )?(.*)/gm)].map(
    ([, path, line, column, code, message]) => ({
      path: resolve(root, path),
      line: Number(line),
      column: Number(column),
      code,
      message,
    }),
  );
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
    errors.set(config, configErrorsIn(out, root));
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
    projects: [...folders].filter((folder) => !isWithin(folder, root) && !isWithin(root, folder)),
  };
}

export const typescript: ServerDefinition = {
  name: 'typescript',
  extensions: extensionsOf('typescript'),
  otherSources: ['json'],
  projectFiles: ['tsconfig.json', 'tsconfig*.json', 'jsconfig.json', 'package.json'],
  program: shippedProgram,
  install:
    'It comes with Freshet, as an optional dependency of the package "typescript". Install Freshet again with those.',
  needsTrust: false,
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
      projectErrors,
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
