/** The projects of a root, and which of them each file belongs to. It follows from the disk alone, never from what was asked before. */

import { basename, dirname, join } from 'node:path';
import { foldersUpFrom, isWithin } from '../../../base/paths.ts';
import { realOrSame } from '../../../policy/roots.ts';
import { INSTALLED } from '../../common/disk-view.ts';
import { type Project, SCRIPT_MARK } from '../../common/server.ts';
import type { BuiltPackage } from './built-files.ts';
import { usedPackages } from './built-packages.ts';
import { type Compiler, Compilers } from './compilers.ts';
import { isScript, memberTest } from './file-set.ts';
import { type Link, spellingsOf } from './links.ts';
import { installedPackage, isFile, readTsconfig, type Tsconfig } from './tsconfig.ts';

const USUAL_NAMES = ['tsconfig.json', 'jsconfig.json'];

export interface TsProject {
  config: Tsconfig;
  compiler: Compiler;
  /** Editors find it: it has a usual name, or one that has refers to it. */
  isUsual: boolean;
  includes(path: string): boolean;
  /** The files that belonged to it at the load. A variant such as `tsconfig.build.json` often has none. */
  files: string[];
  /** The projects of the built packages that it uses, where its `references` lack them. */
  buildsOn: TsProject[];
  /** It is there for editors and tests: it includes files that it could not emit, and one beside it does the build. */
  isNeverEmitted: boolean;
  usesVueTsc: boolean;
}

export const hasUsualName = (path: string): boolean => USUAL_NAMES.includes(basename(path));

export function liesOutsideRootDir({ config: { options } }: TsProject, path: string): boolean {
  return typeof options.rootDir === 'string' && !isWithin(options.rootDir, path) && !/\.d\.[cm]?ts$/.test(path);
}

function isNeverEmitted(project: TsProject, all: TsProject[]): boolean {
  const stray = project.files.find((path) => liesOutsideRootDir(project, path));
  const isBeside = ({ config }: TsProject): boolean =>
    dirname(config.path) === dirname(project.config.path) && config.options.rootDir === project.config.options.rootDir;
  return stray !== undefined && all.some((other) => isBeside(other) && !other.includes(stray));
}

async function configsOf({ root, projectFiles }: Project): Promise<Tsconfig[]> {
  const paths = projectFiles.filter((path) => basename(path) !== 'package.json');
  // The root may be a part of a project.
  for (const path of foldersUpFrom(root).flatMap((folder) => USUAL_NAMES.map((name) => join(folder, name)))) {
    if (!(await isFile(path))) continue;
    paths.push(path);
    break;
  }
  const configs: Tsconfig[] = [];
  const queue = new Set(paths);
  for (const path of queue) {
    const config = await readTsconfig(path);
    configs.push(config);
    for (const other of config.references) if (isWithin(root, other) && (await isFile(other))) queue.add(other);
  }
  return configs;
}

/** All but those that are there only to be extended. */
export async function projectsOf(project: Project, compilers: Compilers): Promise<TsProject[]> {
  const configs = await configsOf(project);
  const referenced = new Set(configs.flatMap(({ references }) => references));
  const extended = new Set(configs.flatMap(({ bases }) => bases));
  const projects: TsProject[] = [];
  for (const config of configs) {
    const isUsual = hasUsualName(config.path) || referenced.has(config.path);
    const isBase = extended.has(config.path) || /\.base\.json$/.test(config.path);
    if (!isUsual && isBase && !config.listsFiles) continue;
    const compiler = await compilers.of(config);
    const usesVueTsc = (await installedPackage(dirname(config.path), 'vue-tsc')) !== undefined;
    projects.push({
      config,
      compiler,
      isUsual,
      includes: memberTest(config.fileSet),
      files: [],
      buildsOn: [],
      isNeverEmitted: false,
      usesVueTsc,
    });
  }
  return projects;
}

function linksOf({ root, links, otherLinks, sourceFiles }: Project): Link[] {
  return [...links, ...otherLinks]
    .map((path) => ({ path, target: realOrSame(path) }))
    .filter(({ path, target }) => isWithin(root, target) && !isWithin(target, path))
    .filter(({ target }) => sourceFiles.some((source) => isWithin(target, source)));
}

export class Layout {
  readonly builtPackages: BuiltPackage[] = [];
  /** The sources that no project included at the load. One may still import them. */
  readonly looseFiles: string[] = [];
  private readonly byPath: Map<string, TsProject>;
  private readonly rankings = new Map<string, TsProject[]>();

  private constructor(
    readonly projects: TsProject[],
    readonly links: Link[],
    readonly compilers: Compilers,
  ) {
    this.byPath = new Map(projects.map((project) => [project.config.path, project]));
  }

  static async of(project: Project): Promise<Layout> {
    const compilers = new Compilers(project.program, project.isTrusted);
    const layout = new Layout(await projectsOf(project, compilers), linksOf(project), compilers);
    for (const path of project.sourceFiles) (layout.ownerOf(path)?.project.files ?? layout.looseFiles).push(path);
    for (const one of layout.projects) one.isNeverEmitted = isNeverEmitted(one, layout.projects);
    await layout.addBuiltPackages(project);
    return layout;
  }

  get active(): TsProject[] {
    return this.projects.filter(({ files }) => files.length > 0);
  }

  at(configPath: string): TsProject | undefined {
    return this.byPath.get(configPath);
  }

  /** The project that includes a file, and the path by which it does. */
  ownerOf(path: string): { project: TsProject; spelling: string } | undefined {
    for (const spelling of spellingsOf(this.links, path)) {
      const project = this.rankedFor(spelling).find(({ includes }) => includes(spelling));
      if (project) return { project, spelling };
    }
    return undefined;
  }

  /** The owner, and then those that may import the file. */
  candidatesFor(path: string): TsProject[] {
    if (path.includes(SCRIPT_MARK)) return [];
    const owner = this.ownerOf(path)?.project;
    const mayImport = ({ files, config }: TsProject): boolean =>
      files.length > 0 && (config.fileSet.takesScripts || !isScript(path));
    return [...new Set([owner ?? [], this.rankedFor(path).filter(mayImport)].flat())];
  }

  /** The project whose options suit a file of no project best. */
  nearestTo(path: string): TsProject | undefined {
    const above = this.rankedFor(path).filter(({ config }) => isWithin(dirname(config.path), path));
    return above.find(({ files }) => files.length > 0) ?? above[0];
  }

  /** For a file that no project includes, the near one whose aliases it may use, as tests often do. */
  aliasesFor(path: string): TsProject | undefined {
    const near = this.ownerOf(path) || path.includes(INSTALLED) ? undefined : this.nearestTo(path);
    return near?.config.options.paths || near?.config.options.baseUrl ? near : undefined;
  }

  /** Whether it lies where a project or a package of the workspace puts what it builds. */
  isBuilt(path: string): boolean {
    const emitted = this.projects.flatMap(({ config: { options } }) => [options.outDir, options.declarationDir]);
    return [...emitted, ...this.builtPackages.flatMap(({ outputs }) => outputs)].some(
      (folder) => typeof folder === 'string' && isWithin(folder, path),
    );
  }

  /** No config has a say on it: there is none at all, or it is JavaScript with none above it. */
  isUnconfigured(path: string): boolean {
    const isBelowConfig = this.projects.some(({ config }) => isWithin(dirname(config.path), path));
    return this.projects.length === 0 || (isScript(path) && !isBelowConfig);
  }

  /** What a project refers to or builds on, at any remove. */
  foundationsOf(project: TsProject): Set<TsProject> {
    const found = new Set([project]);
    for (const { config, buildsOn } of found)
      for (const next of [...config.references.flatMap((path) => this.at(path) ?? []), ...buildsOn]) found.add(next);
    found.delete(project);
    return found;
  }

  /** As editors choose: the nearest config above the file first. Those of other names and in other folders come last. */
  private rankedFor(path: string): TsProject[] {
    const folder = dirname(path);
    const known = this.rankings.get(folder);
    if (known) return known;
    const rankOf = ({ config, isUsual }: TsProject): number[] => {
      const home = dirname(config.path);
      const isAbove = isWithin(home, folder);
      return [
        Number(!isAbove),
        Number(!isUsual),
        isAbove ? -home.length : 0,
        -USUAL_NAMES.toReversed().indexOf(basename(config.path)),
      ];
    };
    const ranked = this.projects
      .map((project) => ({ project, rank: rankOf(project) }))
      .sort((a, b) => a.rank.map((part, at) => part - b.rank[at]).find(Boolean) ?? 0)
      .map(({ project }) => project);
    this.rankings.set(folder, ranked);
    return ranked;
  }

  private async addBuiltPackages({ projectFiles, sourceFiles }: Project): Promise<void> {
    const manifests = projectFiles.filter((path) => basename(path) === 'package.json');
    const configs = this.projects.map(({ config }) => config);
    for (const { entry, users, ...built } of await usedPackages(manifests, configs, sourceFiles)) {
      const maker = this.ownerOf(entry)?.project;
      if (!maker) continue;
      this.builtPackages.push(built);
      for (const user of users.flatMap(({ path }) => this.at(path) ?? [])) {
        // A compiler does not check the files of a project that it builds on, so none may come to build on itself.
        const closesCircle = user === maker || user.includes(entry) || this.foundationsOf(maker).has(user);
        if (user.files.length > 0 && !closesCircle && !this.foundationsOf(user).has(maker)) user.buildsOn.push(maker);
      }
    }
  }
}
