/** From the name in an import to a file, and back. */
import { basename, dirname, join, resolve, sep } from 'node:path';
import { escapeRegExp } from '../../base/glob.ts';
import { withSlashes } from '../../base/paths.ts';
import { type ModuleHost, type ModuleName, type Resolved, type Resolver, relativePath } from '../common/modules.ts';
import { type Mapping, Mappings } from './mappings.ts';

const ENDINGS = ['.ts', '.tsx', '.d.ts', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs', '.json'];
/** The sources that an ending of the built file may stand for. */
const SOURCES: Record<string, string[]> = {
  '.js': ['.ts', '.tsx', '.d.ts', '.js', '.jsx'],
  '.jsx': ['.tsx', '.jsx'],
  '.mjs': ['.mts', '.d.mts', '.mjs'],
  '.cjs': ['.cts', '.d.cts', '.cjs'],
};
const SCRIPT = /(\.d)?\.([cm]?)[jt]sx?$/;
/** What a bundler reads after the name. */
const QUERY = /\?.*$/;

const isRelative = (module: string): boolean => /^\.\.?(\/|$)/.test(module);
const isIndex = (path: string): boolean => basename(path).replace(SCRIPT, '') === 'index';

/** The start that a mapping gives to every name and path, if the rest of the two is the same. */
function routeOf({ pattern, target }: Mapping): Resolved['route'] {
  const [folder, ending] = target.split('*');
  return pattern.includes('*') && ending?.replace(SCRIPT, '') === '' && pattern.replace(SCRIPT, '').endsWith('*')
    ? { folder, prefix: pattern.split('*')[0] }
    : undefined;
}

function applied({ pattern, target }: Mapping, module: string): string | undefined {
  const [start, end] = pattern.split('*');
  if (end === undefined) return module === pattern ? target : undefined;
  if (!module.startsWith(start) || !module.slice(start.length).endsWith(end)) return undefined;
  return resolve(target.replace('*', () => module.slice(start.length, module.length - end.length)));
}

export class ScriptResolver implements Resolver {
  private readonly mappings: Mappings;

  constructor(private readonly host: ModuleHost) {
    this.mappings = new Mappings(host);
  }

  private filesAt(path: string): string[] {
    const ending = /\.[cm]?jsx?$/.exec(path)?.[0] ?? '';
    const candidates = SOURCES[ending]?.map((source) => path.slice(0, -ending.length) + source) ?? [path];
    const isFile = (one: string): boolean => this.host.kindAt(one) === 'file';
    const exact = candidates.filter(isFile);
    const found = exact.length > 0 ? exact : ENDINGS.map((one) => path + one).filter(isFile);
    // Only a declaration file and its script are one module. Any other namesake is hidden by the first.
    return found.slice(0, /\.d\.[cm]?ts$/.test(found[0] ?? '') ? 2 : 1);
  }

  private async moduleAt(path: string, isFolder = false): Promise<string[]> {
    const files = isFolder ? [] : this.filesAt(path);
    if (files.length > 0 || this.host.kindAt(path) !== 'folder') return files;
    const { types, main } = (await this.mappings.json(join(path, 'package.json'))) ?? {};
    const entries = [types, main, 'index'].filter((one) => typeof one === 'string');
    return entries.map((entry) => this.filesAt(resolve(path, entry))).find(({ length }) => length > 0) ?? [];
  }

  private async through(mappings: Mapping[], name: ModuleName): Promise<Resolved | undefined> {
    for (const mapping of mappings) {
      const path = applied(mapping, name.module.replace(QUERY, ''));
      const files = path ? await this.moduleAt(path) : [];
      if (files.length > 0) return { ...name, files, route: routeOf(mapping) };
    }
    return undefined;
  }

  async resolve(importer: string, { module, form }: ModuleName): Promise<Resolved | undefined> {
    const name = { module, form };
    if (!isRelative(module) && form !== 'path')
      return (
        (await this.through(await this.mappings.aliasesFor(importer), name)) ??
        this.through(await this.mappings.packageFor(importer, module), name)
      );
    const files = await this.moduleAt(
      resolve(dirname(importer), module.replace(QUERY, '')),
      /(^|\/)\.{0,2}$/.test(module),
    );
    return files.length > 0 ? { ...name, files } : undefined;
  }

  /** Whether a file with no example to follow has to write endings. */
  private async needsEndings(importer: string): Promise<boolean> {
    const folder = await this.mappings.packageAround(importer);
    const isModule =
      /\.m[jt]s$/.test(importer) ||
      (folder !== undefined && (await this.mappings.json(join(folder, 'package.json')))?.type === 'module');
    if (/\.m?js$/.test(importer)) return isModule;
    const options = await Promise.all(['moduleResolution', 'module'].map((key) => this.mappings.option(importer, key)));
    return isModule && options.some((value) => /^node(\d\d|next)$/i.test(`${value}`) && value !== 'node10');
  }

  /** The target, with the ending that an import like this one would give it. */
  private async spelled(importer: string, target: string, like: Resolved | undefined): Promise<string> {
    const written = like?.module.replace(QUERY, '') ?? '';
    const built = target.replace(SCRIPT, (all, _, kind) => (all === '.jsx' ? all : `.${kind}js`));
    if (/\.[cm]?tsx?$/.test(written)) return target;
    if (!SCRIPT.test(target))
      return like?.files[0].endsWith('.json') && !written.endsWith('.json') ? target.replace(/\.json$/, '') : target;
    const isTelling = like && SCRIPT.test(like.files[0]);
    if (isTelling ? SCRIPT.test(written) : await this.needsEndings(importer)) return built;
    if (/\.[cm]js$/.test(built) && !like?.route) return built;
    const isHidden = this.filesAt(dirname(target)).length > 0;
    return isIndex(target) && !isIndex(written) && !isHidden ? dirname(target) : target.replace(SCRIPT, '');
  }

  async specifier(importer: string, target: string, like: Resolved | undefined): Promise<string | undefined> {
    const path = await this.spelled(importer, target, like);
    const query = QUERY.exec(like?.module ?? '')?.[0] ?? '';
    if (like && !isRelative(like.module) && like.form !== 'path') {
      // A name that stands for one file is mended where it is defined.
      if (!like.route) return undefined;
      const aliases = (await this.mappings.aliasesFor(importer)).flatMap((one) => routeOf(one) ?? []);
      for (const { folder, prefix } of [like.route, ...aliases].filter((route) => path.startsWith(route.folder))) {
        const module = prefix + withSlashes(path.slice(folder.length)) + query;
        if ((await this.resolve(importer, { module }))?.files.includes(target)) return module;
      }
    }
    const module = relativePath(importer, path) + query;
    // `..` alone would be the only name of its kind in most files.
    const isBare = /(^|\/)\.\.?$/.test(module) && !/(^|\/)\.\.?\/?$/.test(like?.module ?? '');
    return isBare ? `${module}/index` : module;
  }

  /** The mappings whose names need not hold that of the file. */
  private async namesFor(path: string): Promise<string[]> {
    const folder = await this.mappings.packageAround(path);
    const names: string[] = [];
    for (const mapping of [
      ...(await this.mappings.aliasesFor(path)),
      ...(folder ? await this.mappings.exportsOf(folder) : []),
    ]) {
      const [start, end] = mapping.target.split('*');
      if (routeOf(mapping) || (end !== undefined && !path.startsWith(start))) continue;
      const name = mapping.pattern.replace('*', () => path.slice(start.length).split(sep)[0]);
      if ((await this.through([mapping], { module: name }))?.files.includes(path)) names.push(name);
    }
    return names;
  }

  async isEntryPoint(path: string): Promise<boolean> {
    return (await this.namesFor(path)).length > 0;
  }

  async importerPattern(path: string): Promise<string> {
    const stem = basename(path)
      .replace(SCRIPT, '')
      .replace(/\.json$/, '');
    const named = await this.namesFor(path);
    const asFolder = isIndex(path) || named.length > 0 ? [basename(dirname(path)), '.', '..'] : [];
    const folder = named.length > 0 ? await this.mappings.packageAround(path) : undefined;
    const names = [stem, ...asFolder, ...named, ...(folder ? [basename(folder)] : [])];
    return `["'\`/#@~](?:${[...new Set(names)].map(escapeRegExp).join('|')})(?:\\.\\w+)*/?["'\`?]`;
  }
}
