/** One load of a root's TypeScript projects. */

import { dirname, join, relative } from 'node:path';
import { grouped } from '../../base/collections.ts';
import type { Gap } from '../../base/gaps.ts';
import { foldersUpFrom, isWithin, withSlashes } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { INSTALLED } from '../common/disk-view.ts';
import { anchorsOf } from '../common/project-files.ts';
import type { Inputs, Plan, Project, ProjectError } from '../common/server.ts';
import { EngineChoice, NATIVE_ARGS, NATIVE_SETTINGS } from './engine-choice.ts';
import { isOnlyAboutEmit } from './excused.ts';
import type { Lookups } from './host/protocol.ts';
import { NativeInputs } from './native-inputs.ts';
import { type Compiler, Compilers, isNative, shippedLibraries } from './projects/compilers.ts';
import { isScript } from './projects/file-set.ts';
import { hasUsualName, Layout, projectsOf, type TsProject } from './projects/layout.ts';
import { Router } from './router.ts';

/** Each package manager rewrites one of these, or at least the folder's list, when it installs. */
const INSTALL_MARKERS = ['', '@types', '.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];
/** An option is unknown, deprecated or removed, or has a value that is. A compiler of another version cannot tell that. */
const VERSION_ERRORS = /^TS(5023|5025|5101|5102|5107|5108|6046)$/;

const CHECK_SWITCH = /^\s*\/\/+\s*@ts-(check|nocheck)\b/m;

const COMPONENT_GAP: Gap = {
  code: 'other-compiler',
  message: 'The types of imported Vue components are not known, so their uses were not checked.',
  remedy: 'Run vue-tsc for those.',
};

function reasonOf({ because }: Required<Compiler>['standsInFor']): string {
  return because === 'untrusted' ? 'may not run in a root that is not trusted' : 'is not installed';
}

function nameOf({ version, isShipped, standsInFor }: Compiler): string {
  if (!isShipped) return `TypeScript ${version}, the project's own`;
  const instead = standsInFor ? `, since the project's ${standsInFor.version} ${reasonOf(standsInFor)}` : '';
  return `TypeScript ${version}, which comes with Freshet${instead}`;
}

function standInGap(root: string, { version, standsInFor }: Compiler): Gap | undefined {
  return (
    standsInFor && {
      code: 'other-compiler',
      message: `Errors are those of TypeScript ${version}, and may differ from those of the project's ${standsInFor.version}, which ${reasonOf(standsInFor)}.`,
      remedy:
        standsInFor.because === 'untrusted'
          ? `To allow it, run: freshet trust ${root}`
          : "Install the project's packages.",
    }
  );
}

export async function compilersOf(project: Project): Promise<string[]> {
  const compilers = new Compilers(project.program, project.isTrusted);
  const projects = await projectsOf(project, compilers);
  if (projects.length === 0) return [`${nameOf(await compilers.shipped(7))}, with no tsconfig.json`];
  return [...grouped(projects, ({ compiler }) => nameOf(compiler))].map(([name, own]) => {
    const configs = own.map(({ config }) => withSlashes(relative(project.root, config.path)));
    return `${name}, for ${listSome(
      configs.sort((a, b) => a.length - b.length),
      3,
    )}`;
  });
}

function inputsOf({ root, projectFiles, otherLinks }: Project, layout: Layout): string[] {
  const packages = new Set([...projectFiles.map((path) => dirname(path)), ...foldersUpFrom(root)]);
  return [
    ...[...packages].flatMap((folder) => INSTALL_MARKERS.map((name) => join(folder, 'node_modules', name))),
    ...layout.projects.flatMap(({ config }) => [config.path, ...config.bases, ...config.references]),
    ...layout.compilers.inputs,
    ...otherLinks.filter((link) => layout.links.some(({ path }) => path === link)),
  ];
}

/** What no event tells of. A compiler's own library changes only with its version. */
function unwatchedAmong({ root, program, isWatched }: Project, layout: Layout, { read, absent }: Lookups): Inputs {
  const libraries = [
    shippedLibraries(),
    dirname(program),
    ...new Set(layout.projects.map(({ compiler }) => dirname(compiler.path))),
  ];
  const isUnwatched = (path: string): boolean =>
    !isWatched(dirname(path)) && !libraries.some((folder) => isWithin(folder, path));
  const sources = read.filter(isUnwatched);
  // A new file beside these may be included too.
  const folders = sources.filter((path) => !path.includes(INSTALLED)).map((path) => dirname(path));
  return {
    sources,
    projects: [...new Set(folders)].filter((folder) => !isWithin(folder, root) && !isWithin(root, folder)),
    // An event tells of a folder that comes, but not of what is in an ignored one.
    absent: absent.filter((path) => isUnwatched(path) || !/\.([cm]?[jt]sx?|json)$/.test(path)),
  };
}

export async function planOf(project: Project): Promise<Plan> {
  const layout = await Layout.of(project);
  const choice = new EngineChoice(layout, project.program, await layout.compilers.shipped(6));
  const native = new NativeInputs(project, choice.translations);
  const changed = new Set<string>();
  const hasNative = choice.navigator !== choice.host || layout.active.some(({ compiler }) => isNative(compiler));
  let router: Router | undefined;

  /** TypeScript 7 loads only the projects of open files. */
  const anchorOf = ({ config, files }: TsProject): string =>
    files.find((path) => isWithin(dirname(config.path), path) || !hasUsualName(config.path)) ?? files[0];

  return {
    args: NATIVE_ARGS,
    settings: { 'js/ts': NATIVE_SETTINGS },
    inputs: inputsOf(project, layout),
    anchors: layout.active.length > 0 ? layout.active.map(anchorOf) : anchorsOf([], project.sourceFiles),
    // For a file that is not open, TypeScript 7 takes any project that has read it.
    needsOpening: () => layout.active.length > 1 && hasNative,
    connect(start) {
      router = new Router(layout, choice, start);
      return router;
    },
    async route({ path, kind, ignored }) {
      // TypeScript 7 tells of a missing entry of `files` only with the errors of the config.
      const isListed = ({ compiler, config }: TsProject): boolean =>
        isNative(compiler) && config.fileSet.files.includes(path);
      if (kind !== 'modified' && layout.projects.some(isListed)) return 'reload';
      if (kind === 'deleted') return 'send';
      changed.add(path);
      // Its first file brings a project in, and may call for another compiler.
      const isFirst = kind === 'created' && !ignored && layout.ownerOf(path)?.project.files.length === 0;
      return isFirst ? 'reload' : 'send';
    },
    async newInputs() {
      const paths = [...changed];
      changed.clear();
      for (const path of paths) {
        const owner = layout.ownerOf(path)?.project ?? router?.verdicts.get(path)?.project;
        if (owner) await native.noteChange(owner, path);
      }
      const all = [await native.takeLookups(router?.readNatively ?? layout.active), await router?.lookups()];
      const inputs = unwatchedAmong(project, layout, {
        read: all.flatMap((one) => one?.read ?? []),
        absent: all.flatMap((one) => one?.absent ?? []),
      });
      for (const path of inputs.sources) router?.unwatched.add(path);
      return inputs;
    },
    compiles: (path) => layout.ownerOf(path) !== undefined && !layout.isBuilt(path),
    judgeOutsider: async ({ path }, { signal }) => router?.outsiderErrors(path, signal),
    isUntyped({ path, text }) {
      const [, switched] = CHECK_SWITCH.exec(text) ?? [];
      const { options } = (router?.verdicts.get(path)?.project ?? layout.nearestTo(path))?.config ?? {};
      return switched ? switched === 'nocheck' : isScript(path) && !options?.checkJs;
    },
    caveat(path) {
      const verdict = router?.verdicts.get(path);
      return verdict?.lacksComponents ? COMPONENT_GAP : verdict && standInGap(project.root, verdict.project.compiler);
    },
    async projectErrors(isWanted) {
      const wanted = layout.projects.filter(({ config }) => [config.path, ...config.bases].some(isWanted));
      const found = new Map(await router?.errorsOfOlder(wanted.filter(({ compiler }) => !isNative(compiler))));
      const errors: ProjectError[] = [];
      for (const one of wanted) {
        const own = isNative(one.compiler) ? await native.errorsOf(one) : (found.get(one.config.path) ?? []);
        const isDoubtful = ({ path, code = '' }: ProjectError): boolean =>
          isOnlyAboutEmit(one, path, code) || (Boolean(one.compiler.standsInFor) && VERSION_ERRORS.test(code));
        errors.push(
          ...own.filter((error) => (isWanted(one.config.path) || isWanted(error.path)) && !isDoubtful(error)),
        );
      }
      return errors;
    },
  };
}
