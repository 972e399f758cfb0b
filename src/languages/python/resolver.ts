/** From a dotted name to a file, and back. */
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { escapeRegExp } from '../../base/glob.ts';
import { foldersUpFrom, isWithin } from '../../base/paths.ts';
import { type ModuleHost, type ModuleName, type Resolved, type Resolver, remembered } from '../common/modules.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pyrightconfig.json'];
/** The keys with which pyright, pytest, mypy and the build tools name folders of sources. */
const SOURCE_KEYS = /^(extraPaths|pythonpath|mypy_path|where|package-dir|from|python-source|root)$/;

/** Without its ending; for a package, its folder. */
export function modulePath(path: string): string {
  return path.replace(/([\\/]__init__)?\.pyi?$/, '');
}

const dotted = (root: string, path: string): string => relative(root, modulePath(path)).split(sep).join('.');

function sourceFoldersIn(value: unknown, isWanted = false): string[] {
  if (typeof value === 'string') return isWanted ? [value] : [];
  return Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) =>
    sourceFoldersIn(inner, isWanted || SOURCE_KEYS.test(key)),
  );
}

export class PythonResolver implements Resolver {
  constructor(private readonly host: ModuleHost) {}

  private isPackage(folder: string): boolean {
    return this.filesOf(join(folder, '__init__')).length > 0;
  }

  private filesOf(stem: string): string[] {
    return ['.py', '.pyi'].map((ending) => stem + ending).filter((path) => this.host.kindAt(path) === 'file');
  }

  private moduleAt(path: string): string[] {
    const found = [this.filesOf(join(path, '__init__')), this.filesOf(path)].find(({ length }) => length > 0);
    return found ?? (this.host.kindAt(path) === 'folder' ? [path] : []);
  }

  /** The folder that holds the file's outermost package. Undefined if it is in none. */
  private async packageRoot(path: string): Promise<string | undefined> {
    const folders = await this.host.foldersAbove(path);
    const project = folders.findIndex((folder) => MANIFESTS.some((name) => this.host.kindAt(join(folder, name))));
    const inner = folders.slice(0, project < 0 ? undefined : project + 1).find((folder) => this.isPackage(folder));
    return inner && foldersUpFrom(inner).find((folder) => !this.isPackage(folder));
  }

  private readonly rootsOfProject = remembered(async (folder): Promise<string[]> => {
    const [toml, json] = await Promise.all(
      ['pyproject.toml', 'pyrightconfig.json'].map((name) => this.host.text(join(folder, name))),
    );
    const read = async (): Promise<unknown> => toml && (await import('smol-toml')).parse(toml).tool;
    const named = sourceFoldersIn([await read().catch(() => undefined), parseJson(json ?? '')]);
    return [folder, ...[...named, 'src', 'lib'].map((path) => resolve(folder, path))].filter(
      (path) => this.host.kindAt(path) === 'folder' && !this.isPackage(path),
    );
  });

  /** Where the files of a folder look for an absolute name, the nearest place first. Other projects come last. */
  private readonly rootsFor = remembered(async (folder): Promise<string[]> => {
    const file = join(folder, '__init__.py');
    const [own, above] = [await this.packageRoot(file), await this.host.foldersAbove(file)];
    const projects = (await Promise.all(MANIFESTS.map((name) => this.host.filesNamed(name)))).flat().map(dirname);
    const outer = above.filter((one) => !own || isWithin(one, own));
    const roots = await Promise.all([...outer, ...projects].map(this.rootsOfProject));
    // A script finds what lies beside it.
    const beside = this.isPackage(folder) ? [] : [folder];
    return [...new Set([...(own ? [own] : []), ...roots.flat(), ...beside, ...above.slice(-1)])];
  });

  async resolve(importer: string, { module, form }: ModuleName): Promise<Resolved | undefined> {
    const dots = module.search(/[^.]|$/);
    const parts = module.slice(dots).split('.').filter(Boolean);
    if (dots > 0) {
      const files = this.moduleAt(resolve(dirname(importer), '../'.repeat(dots - 1), ...parts));
      return files.length > 0 ? { module, form, files } : undefined;
    }
    const roots = await this.rootsFor(dirname(importer));
    // A patch names a member of a module, so the longest start that is a module counts.
    for (let length = parts.length; length >= (form === 'member' ? 1 : parts.length); length--) {
      const found = roots.map((folder) => ({ folder, files: this.moduleAt(join(folder, ...parts.slice(0, length))) }));
      // A mere folder is a package only if nothing else has the name.
      const best = found.find(({ files }) => /\.pyi?$/.test(files[0] ?? '')) ?? found.find(({ files }) => files[0]);
      const member = module.slice(parts.slice(0, length).join('.').length);
      if (best) return { module, form, member, files: best.files, route: { folder: best.folder, prefix: '' } };
    }
    return undefined;
  }

  async specifier(importer: string, target: string, like: Resolved | undefined): Promise<string | undefined> {
    const own = await this.packageRoot(target);
    const shared = foldersUpFrom(dirname(importer)).find((folder) => isWithin(folder, modulePath(target))) as string;
    const isInOnePackage = own ? shared !== own && isWithin(own, shared) : true;
    if (like && !like.route && isInOnePackage)
      return '.'.repeat(foldersUpFrom(dirname(importer)).indexOf(shared) + 1) + dotted(shared, target);
    const old = like?.route?.folder;
    const member = like?.member ?? '';
    for (const root of [old, own, ...(await this.rootsFor(dirname(importer)))]) {
      const module = root && isWithin(root, target) ? dotted(root, target) : '';
      const isName = /^[\p{L}_][\p{L}\p{N}_]*(\.[\p{L}_][\p{L}\p{N}_]*)*$/u.test(module);
      if (isName && (await this.resolve(importer, { module }))?.files.includes(target)) return module + member;
    }
    return undefined;
  }

  submodule(path: string, name: string): string | undefined {
    const folder = modulePath(path);
    return folder === path || folder === dirname(path) ? this.moduleAt(join(folder, name))[0] : undefined;
  }

  async isEntryPoint(path: string): Promise<boolean> {
    return modulePath(path) === dirname(path);
  }

  async dottedName(path: string): Promise<string> {
    return dotted((await this.packageRoot(path)) ?? dirname(modulePath(path)), path);
  }

  /** In an import, in a list of imported names, before a member, or in a string. */
  async importerPattern(path: string): Promise<string> {
    const name = escapeRegExp(basename(modulePath(path)));
    const fromWithin = (await this.isEntryPoint(path)) ? '|\\bfrom\\s+\\.+\\s' : '';
    return `\\b(?:from|import)\\s.*\\b${name}\\b|^[\\w\\s,]*\\b${name}\\s*(?:[,)#\\\\]|as\\b|$)|[."']${name}[."']|\\.${name}\\b${fromWithin}`;
  }
}
