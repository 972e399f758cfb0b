/** All the ways in which a TypeScript project leads to a file. The server tells none of them, and opens whatever it finds. */

import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { isRecord } from '../../base/json.ts';
import { foldersUpFrom } from '../../base/paths.ts';
import { Kind } from '../../tree/table.ts';
import { type Entry, INSTALLED } from '../common/disk-view.ts';
import type { GoOn, ImportRules, Walk } from '../common/walk.ts';
import { isPath, packageOf, stringsIn } from './projects/tsconfig.ts';
import { checkSourceMaps, isMapName, mapNamesIn } from './source-maps.ts';

const GAP = String.raw`(?:[\s(\u0085\u200b]|/\*(?:[^*]|\*(?!/))*\*/|//.*(?!.))*`;
const STRING = String.raw`(['"\x60])((?:\\[^]|(?!\1)[^\\])+)\1`;
/** It looks ahead, so that a match in a comment cannot swallow a real one. */
const SPECIFIER = new RegExp(String.raw`\b(?:from|import(?:\.\w+)?|require|module)(?=${GAP}${STRING})`, 'g');
const DIRECTIVE = /<reference\b.*|@jsxImportSource\s+([^\s*]+)/gi;
const ESCAPE = /\\(?:x(\w\w)|u(\w{4})|u\{(\w+)\}|([0-7]{1,3})|(\r\n|[\r\n\u2028\u2029])|(.))/g;
const EXTENSION = /(\.d)?\.([cm]?[jt]s|[jt]sx|json)$/i;
const SCRIPT = /\.([cm]?js|jsx)$/i;
const DECLARATIONS = /\.d\.(.*\.)?[cm]?ts$/i;
const CONFIG = /^[jt]sconfig.*\.json$/i;
const ENTRY_POINTS = ['main', 'types', 'typings', 'exports', 'typesVersions', 'tsconfig'];

function unescaped(literal: string): string {
  return literal.replace(ESCAPE, (_, byte, unit, point, octal, lineBreak, other) => {
    if (lineBreak || other) return other ?? '';
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? unit ?? point, 16);
    return code <= 0x10ffff ? String.fromCodePoint(code) : '';
  });
}

export function importedNames(text: string): string[] {
  const names = Array.from(text.matchAll(SPECIFIER), ([, , literal]) => unescaped(literal));
  for (const [line, source] of text.matchAll(DIRECTIVE)) {
    if (source) names.push(source, `${source}/jsx-runtime`, `${source}/jsx-dev-runtime`);
    for (const [, key, , name] of line.matchAll(/(path|types)\s*=\s*(['"])(.*?)\2/gi))
      names.push(key.toLowerCase() === 'path' && !isAbsolute(name) ? `./${name}` : name);
  }
  return [...new Set(stringsIn(names))];
}

class ProjectWalk {
  private readonly queue: (() => Promise<void>)[] = [];
  /** These go first, since their options decide what an import leads to. */
  private readonly configs: (() => Promise<void>)[] = [];
  private readonly bareNames = new Set<string>();
  /** What `paths` and its kin put before a part of a bare name. */
  private readonly prefixes = new Set<string>();
  /** The compiler passes over installed scripts, unless a config says otherwise. */
  private readonly installedScripts: Entry[] = [];
  private readonly ownPackages: { name: unknown; folder: string; entries: string[] }[] = [];
  private readonly sweptPackages = new Set<string>();
  private readonly options = { readsInstalledScripts: false, hasSuffixes: false };

  constructor(private readonly walk: Walk) {}

  async run(): Promise<GoOn> {
    const { walk } = this;
    const { root, isIgnored, disk } = walk.host;
    const files = await walk.filesBelow(root, 'root', ({ path }) => !isIgnored(path));
    for (const file of files.filter(({ isHidden }) => !isHidden)) {
      if (CONFIG.test(file.name)) this.config(file);
      else if (walk.host.isSource(file.name) && file.kind === Kind.file && !file.isLink) this.source(file);
    }
    // The server looks upwards for the project of a file that has none.
    if (!(await disk.find(root, 'tsconfig.json'))) {
      for (const folder of foldersUpFrom(root))
        for (const name of ['tsconfig.json', 'jsconfig.json']) await this.configAt(join(folder, name));
    }
    await this.finish();
    return (more) => {
      for (const file of more) this.followImports(file);
      return this.finish();
    };
  }

  private async finish(): Promise<void> {
    const { configs, queue } = this;
    while (configs.length + queue.length > 0) {
      while (configs.length + queue.length > 0) await (configs.pop() ?? queue.pop())?.();
      await this.followBareNames();
    }
  }

  private source(file: Entry): void {
    const { walk } = this;
    if (file.kind === Kind.folder || !walk.isNew('source', file.path)) return;
    const isInstalled = file.real.includes(INSTALLED);
    if (isInstalled && SCRIPT.test(file.name) && !this.options.readsInstalledScripts) {
      this.installedScripts.push(file);
      return;
    }
    walk.read(file);
    if (walk.host.isSource(file.name) && !(isInstalled && walk.host.isTrusted)) this.followImports(file);
  }

  private followImports(file: Entry): void {
    this.queue.push(async () => {
      await this.walk.count(file);
      for (const folder of new Set([dirname(file.path), dirname(file.real)])) {
        await this.surroundings(folder);
        for (const name of await this.walk.host.namesOf(file)) if (!isMapName(name)) await this.named(folder, name);
      }
      if (DECLARATIONS.test(file.name)) await checkSourceMaps(this.walk, file);
    });
  }

  /** The server reads these for any file at or below their folder. */
  private async surroundings(folder: string): Promise<void> {
    const { walk } = this;
    if (!walk.isNew('surroundings', folder)) return;
    for (const name of ['package.json', 'tsconfig.json', 'jsconfig.json']) {
      const file = await walk.host.disk.find(folder, name);
      if (file?.kind === Kind.special) walk.read(file);
      // One above the root tells only what kind of module a file is, unless it maps imports.
      else if (file && name === 'package.json') await this.manifest(file, false);
    }
    if (dirname(folder) !== folder) await this.surroundings(dirname(folder));
  }

  private async named(folder: string, name: string): Promise<void> {
    if (isPath(name)) return this.module(resolve(folder, name));
    this.bareNames.add(name);
    for (const above of foldersUpFrom(folder)) {
      if (!this.walk.isNew('name', above, name)) return;
      // With the classic resolution of TypeScript 5, a bare name is also a file in any folder above.
      await this.module(join(above, name), false, false);
      if (!(await this.walk.host.disk.find(above, 'node_modules'))) continue;
      const installed = join(above, 'node_modules');
      for (const spelling of [name, `@types/${name.replace(/^@([^/]*)\//, '$1__')}`]) {
        await this.package(join(installed, packageOf(spelling)));
        await this.module(join(installed, spelling), true);
      }
    }
  }

  /** Any file of an installed package may be an entry point, so all of it counts as read. */
  private async package(path: string): Promise<void> {
    const { disk, isTrusted } = this.walk.host;
    const folder = await disk.at(path);
    if (folder?.kind !== Kind.folder || !this.walk.isNew('package', folder.real)) return;
    const isSwept = !isTrusted && folder.real.includes(INSTALLED);
    if (isSwept) this.sweptPackages.add(folder.real);
    await this.module(folder.real);
    if (isSwept) await this.sweep(folder.real, true);
  }

  /** `isInstalled` takes a link for what it leads to, as the compiler does with packages. */
  private async module(path: string, isInstalled = false, mayBeFolder = true): Promise<void> {
    const { walk } = this;
    if (!walk.isNew('module', path, `${this.options.hasSuffixes} ${mayBeFolder}`)) return;
    const { disk, isSource, isOutside } = walk.host;
    const [folder, name] = [dirname(path), basename(path).toLowerCase()];
    const bare = name.replace(EXTENSION, '');
    const isLoose = this.options.hasSuffixes && isOutside(folder);
    for (const entry of isLoose ? await disk.entriesOf(folder) : await disk.namesakesOf(folder, name)) {
      const found = entry.name.toLowerCase();
      const reached = isInstalled ? { ...entry, path: entry.real } : entry;
      if (entry.kind === Kind.folder) {
        if (found === name && mayBeFolder) await this.folderModule(reached.path);
      } else if (
        isSource(found) ? found.startsWith(isLoose ? bare : `${bare}.`) : found === name && /\.json$/.test(name)
      ) {
        this.source(reached);
      }
    }
  }

  private async folderModule(folder: string): Promise<void> {
    const manifest = await this.walk.host.disk.find(folder, 'package.json');
    if (manifest) await this.manifest(manifest, true);
    await this.module(join(folder, 'index'));
  }

  private async manifest(file: Entry, isImported: boolean): Promise<void> {
    const { walk } = this;
    if (file.kind === Kind.folder || !walk.isNew('manifest', file.path, `${isImported}`)) return;
    if (file.kind === Kind.special) walk.read(file);
    const json = await this.jsonOf(file);
    const folder = dirname(file.path);
    const entries = ENTRY_POINTS.flatMap((key) => stringsIn(json[key]));
    if (!isImported && !file.real.includes(INSTALLED)) this.ownPackages.push({ name: json.name, folder, entries });
    for (const target of new Set([...stringsIn(json.imports), ...(isImported ? entries : [])])) {
      // A package's own wildcards stay within it, and all of it counts as read.
      const isCovered = this.sweptPackages.has(folder) && !/^[*/]|\.\.|:/.test(target);
      if (!isCovered) this.queue.push(() => this.target(folder, target));
    }
    for (const name of stringsIn(json.imports).filter((target) => !isPath(target)))
      this.queue.push(() => this.named(folder, name));
  }

  /** A path in which a part of an import takes the place of `*`. */
  private async target(folder: string, target: string): Promise<void> {
    await this.module(resolve(folder, target));
    if (!target.includes('*')) return;
    const start = resolve(folder, target.replace(/\*.*/s, '*')).slice(0, -1);
    this.prefixes.add(start);
    if (target.startsWith('*')) this.prefixes.add('');
  }

  private async configAt(path: string): Promise<void> {
    const file = await this.walk.host.disk.at(path);
    if (file && file.kind !== Kind.folder) this.config(file);
  }

  private config(file: Entry): void {
    if (!this.walk.isNew('config', file.path)) return;
    this.walk.read(file);
    this.configs.push(async () => {
      const json = await this.jsonOf(file);
      const options = isRecord(json.compilerOptions) ? json.compilerOptions : {};
      const folder = dirname(file.path);
      const isForScripts = file.name.toLowerCase().startsWith('js');
      this.options.readsInstalledScripts ||= isForScripts || Boolean(options.maxNodeModuleJsDepth);
      this.options.hasSuffixes ||= options.moduleSuffixes !== undefined;
      // `${configDir}` is the folder of whichever config extends this one.
      const homes = (path: string): string[] =>
        path.startsWith('${configDir}')
          ? [folder, this.walk.host.root].map((home) => join(home, path.slice('${configDir}'.length)))
          : [path];
      const paths = (...values: unknown[]): string[] => stringsIn(values).flatMap(homes);

      for (const name of stringsIn([json.extends, json.references])) await this.extended(folder, name);
      for (const path of paths(json.files)) await this.module(resolve(folder, path));
      const isProject = /^[jt]sconfig\.json$/i.test(file.name) || isRecord(json.compilerOptions);
      for (const glob of paths(json.include ?? (json.files || !isProject ? [] : '.'))) {
        const fixed = resolve(folder, glob.replace(/[^/]*[*?].*/s, ''));
        if (!/[*?]/.test(glob)) await this.module(fixed);
        await this.sweep(fixed, /\*.*(\/\.|node_modules)/.test(glob));
      }
      const bases = paths(options.baseUrl).map((path) => resolve(folder, path));
      for (const base of [folder, ...bases]) for (const path of paths(options.paths)) await this.target(base, path);
      for (const path of paths(options.baseUrl, options.typeRoots)) await this.target(folder, `${path}/*`);
      for (const path of paths(options.rootDirs, options.typeRoots)) await this.sweep(resolve(folder, path), true);
      for (const name of stringsIn([options.types, options.jsxImportSource])) await this.named(folder, name);
      for (const name of ['react', 'tslib']) await this.named(folder, name);
      for (const above of foldersUpFrom(folder)) {
        for (const scope of ['@types', '@typescript'])
          for (const { path } of await this.walk.host.disk.entriesOf(join(above, 'node_modules', scope)))
            if (scope === '@types' || basename(path).startsWith('lib-')) await this.package(path);
      }
    });
  }

  private async extended(folder: string, name: string): Promise<void> {
    const installed = isPath(name) ? [] : foldersUpFrom(folder).map((above) => join(above, 'node_modules', name));
    for (const path of [resolve(folder, name), ...installed])
      for (const spelling of [path, `${path}.json`, join(path, 'tsconfig.json')]) await this.configAt(spelling);
    for (const above of isPath(name) ? [] : foldersUpFrom(folder)) {
      const home = join(above, 'node_modules', packageOf(name));
      const manifest = await this.walk.host.disk.find(home, 'package.json');
      if (manifest?.kind === Kind.special) this.walk.read(manifest);
      const json = manifest ? await this.jsonOf(manifest) : {};
      for (const path of stringsIn([json.tsconfig, json.exports]).filter((one) => one.endsWith('.json')))
        await this.configAt(resolve(home, path));
    }
  }

  /** Wildcards pass over dot-folders and `node_modules`, unless `entersAll`. */
  private async sweep(folder: string, entersAll: boolean): Promise<void> {
    const enters = ({ name }: Entry): boolean => entersAll || !/^(\.|node_modules$)/.test(name);
    for (const file of await this.walk.filesBelow(folder, `sweep ${entersAll}`, enters)) {
      if (this.walk.host.isSource(file.name)) this.source(file);
    }
  }

  /** What can be told only once the configs and the imports are both known. */
  private async followBareNames(): Promise<void> {
    const names = [...this.bareNames];
    for (const prefix of [...this.prefixes]) {
      // Which part of a name stands for `*` is not followed, so each end of it is tried.
      for (const name of names.filter((one) => this.walk.isNew('prefix', prefix, one))) {
        for (const { index } of name.slice(0, 300).matchAll(/^|(?<=[^\w-])|(?=[./])/g)) {
          const path = prefix + name.slice(index);
          if (isAbsolute(path) && index < name.length) await this.module(resolve(path));
        }
      }
    }
    const packages = new Set(names.map(packageOf));
    for (const { name, folder, entries } of this.ownPackages.filter((own) => packages.has(`${own.name}`))) {
      for (const target of this.walk.isNew('own', folder, `${name}`) ? entries : []) await this.target(folder, target);
    }
    for (const file of this.options.readsInstalledScripts ? this.installedScripts.splice(0) : []) {
      this.walk.read(file);
      if (!this.walk.host.isTrusted) this.followImports(file);
    }
  }

  private async jsonOf(file: Entry): Promise<Record<string, unknown>> {
    const value: unknown = parse(await this.walk.host.textOf(file));
    return isRecord(value) ? value : {};
  }
}

export const typescriptImports: ImportRules = {
  namesIn: (text) => [...importedNames(text), ...mapNamesIn(text)],
  follow: (walk) => new ProjectWalk(walk).run(),
};
