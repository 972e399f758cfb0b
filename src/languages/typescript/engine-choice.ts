/** Errors come from a project's own compiler. Names are traced by TypeScript 7, which is faster, wherever it sees the same projects. */

import { basename, dirname, join } from 'node:path';
import { isRecord } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import type { Engine } from './engines.ts';
import type { HostSetup } from './host/protocol.ts';
import { type Compiler, hostScript, isNative } from './projects/compilers.ts';
import { hasUsualName, type Layout, type TsProject } from './projects/layout.ts';
import { equivalentOptions } from './projects/native-options.ts';
import type { Json } from './projects/tsconfig.ts';

export const NATIVE_ARGS = ['--lsp', '--stdio'];
export const NATIVE_SETTINGS = {
  // It would fetch typings with npm.
  disableAutomaticTypeAcquisition: true,
  tsserver: { automaticTypeAcquisition: { enabled: false } },
  // For `tsc`, an unused local under `noUnusedLocals` is an error.
  reportStyleChecksAsWarnings: false,
};

function nativeEngine(program: string, configs: Map<string, string>, customConfigFileName?: string): Engine {
  return {
    key: JSON.stringify([program, customConfigFileName, [...configs.keys()]]),
    program,
    configs,
    args: NATIVE_ARGS,
    settings: { 'js/ts': { ...NATIVE_SETTINGS, customConfigFileName } },
  };
}

function configWith({ config: { json } }: TsProject, referenced: TsProject[], options: Json = {}): string {
  const own = Array.isArray(json.references) ? json.references : [];
  return JSON.stringify({
    ...json,
    compilerOptions: { ...(isRecord(json.compilerOptions) && json.compilerOptions), ...options },
    references: [...own, ...referenced.map(({ config }) => ({ path: config.path }))],
  });
}

export class EngineChoice {
  readonly host: Engine;
  /** It answers all but errors. */
  readonly navigator: Engine;
  /** For files that no config has a say on. */
  readonly plain: Engine;
  /** What TypeScript 7 is given over the options of each older project, if it is the navigator. */
  readonly translations = new Map<TsProject, Json>();
  private readonly nativeConfigs: Map<string, string>;

  /** `library` stands in where the host has to trace names through a project of TypeScript 7. */
  constructor(
    private readonly layout: Layout,
    program: string,
    library: Compiler,
  ) {
    const setup: HostSetup = {
      projects: layout.projects.map(({ config, compiler, files, buildsOn }) => ({
        config: config.path,
        library: (isNative(compiler) ? library : compiler).path,
        fileSet: config.fileSet,
        isActive: files.length > 0,
        buildsOn: buildsOn.map((other) => other.config.path),
      })),
      looseFiles: layout.looseFiles,
      looseLibrary: library.path,
      links: layout.links,
      builtPackages: layout.builtPackages,
    };
    this.host = {
      key: 'host',
      program: process.execPath,
      args: [hostScript()],
      env: { ELECTRON_RUN_AS_NODE: '1' },
      initializationOptions: setup,
    };
    const building = layout.projects.filter(({ compiler, buildsOn }) => isNative(compiler) && buildsOn.length > 0);
    this.nativeConfigs = new Map(
      building.map((project) => [project.config.path, configWith(project, project.buildsOn)]),
    );
    this.plain = nativeEngine(program, this.nativeConfigs);
    this.navigator = this.nativeNavigator(program) ?? this.host;
  }

  /** Those that may judge a file under this project, to be tried in order. */
  judgesOf({ compiler, config, isUsual }: TsProject): Engine[] {
    if (!isNative(compiler)) return [this.host];
    // TypeScript 7 looks for configs of one name, and for those that they refer to.
    const names = [...(isUsual ? [undefined] : []), ...(hasUsualName(config.path) ? [] : [basename(config.path)])];
    return names.map((name) => nativeEngine(compiler.path, this.nativeConfigs, name));
  }

  private nativeNavigator(program: string): Engine | undefined {
    const { active, links } = this.layout;
    // It finds a project from a file below its config.
    const isFound = ({ files, config }: TsProject): boolean =>
      files.some((path) => isWithin(dirname(config.path), path));
    if (links.length > 0 || active.some((one) => one.buildsOn.length > 0 || !isFound(one))) return undefined;
    const strays = active.filter(({ isUsual }) => !isUsual);
    const older = active.filter(({ compiler }) => !isNative(compiler));
    if (older.length === 0 && strays.length === 0) return active.length > 0 ? this.judgesOf(active[0])[0] : this.plain;
    // A config of TypeScript 7 might extend one that is translated.
    if (older.length < active.length) return undefined;
    // It is led to a config of another name by a reference from the usual one beside it.
    const guides = strays.map(({ config }) => this.layout.at(join(dirname(config.path), 'tsconfig.json')));
    if (guides.some((guide) => !guide || !older.includes(guide))) return undefined;
    const translated = older.map((project) => equivalentOptions(project.config.options, project.compiler.major));
    if (translated.includes(undefined)) return undefined;
    const configs = new Map<string, string>();
    for (const [at, project] of older.entries()) {
      this.translations.set(project, translated[at] as Json);
      const guided = strays.filter((_, index) => guides[index] === project);
      configs.set(project.config.path, configWith(project, guided, translated[at]));
    }
    return nativeEngine(program, configs);
  }
}
