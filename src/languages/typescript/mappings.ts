/** What `tsconfig.json` and `package.json` make of names that are no paths. */
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { parse } from 'jsonc-parser';
import { isRecord } from '../../base/json.ts';
import { isWithin, rebased } from '../../base/paths.ts';
import { type ModuleHost, remembered } from '../common/modules.ts';

/** Each may have one `*`. The target is an absolute path. */
export interface Mapping {
  pattern: string;
  target: string;
}

type Json = Record<string, unknown>;
/** Each of a config's options, with the folder of the file that sets it. */
type Options = Map<string, { value: unknown; folder: string }>;

const CONFIGS = ['tsconfig.json', 'jsconfig.json'];
const BUILT = /^(dist|build|lib|out|esm?|cjs|types)([\\/](esm?|cjs|mjs|types|src|lib))?(?=[\\/])/;

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The most specific first, as both the compiler and Node choose. */
function mappingsIn(table: unknown, folder: string): Mapping[] {
  const weight = (pattern: string): number => (pattern.includes('*') ? pattern.indexOf('*') : 1e6);
  return Object.entries(isRecord(table) ? table : {})
    .sort(([a], [b]) => weight(b) - weight(a))
    .flatMap(([pattern, targets]) =>
      stringsIn(targets).map((target) => ({ pattern, target: resolve(folder, target) })),
    );
}

export class Mappings {
  constructor(private readonly host: ModuleHost) {}

  readonly json = remembered(async (path): Promise<Json | undefined> => {
    const value: unknown = parse((await this.host.text(path)) ?? '');
    return isRecord(value) ? value : undefined;
  });

  private async extended(folder: string, name: string): Promise<string | undefined> {
    const isPath = name.startsWith('.') || isAbsolute(name);
    const installed = async (): Promise<string[]> =>
      (await this.host.foldersAbove(join(folder, name))).map((above) => join(above, 'node_modules', name));
    return (isPath ? [resolve(folder, name)] : await installed())
      .flatMap((path) => [path, `${path}.json`, join(path, 'tsconfig.json')])
      .find((path) => this.host.kindAt(path) === 'file');
  }

  private async optionsOf(path: string, seen: string[] = []): Promise<Options> {
    const json = seen.includes(path) ? undefined : await this.json(path);
    const folder = dirname(path);
    const options: Options = new Map();
    for (const name of stringsIn(json?.extends)) {
      const base = await this.extended(folder, name);
      for (const [key, option] of base ? await this.optionsOf(base, [...seen, path]) : []) options.set(key, option);
    }
    for (const [key, value] of Object.entries(isRecord(json?.compilerOptions) ? json.compilerOptions : {}))
      options.set(key, { value, folder });
    return options;
  }

  /** The folder's own config, and those beside it that it refers to. */
  private readonly configsIn = remembered(async (folder): Promise<Options[]> => {
    const own = CONFIGS.map((name) => join(folder, name)).find((path) => this.host.kindAt(path) === 'file');
    const referred = stringsIn(own && (await this.json(own))?.references)
      .map((path) => resolve(folder, path))
      .filter((path) => dirname(path) === folder && path.endsWith('.json'));
    const all = await Promise.all((own ? [own, ...referred] : []).map((path) => this.optionsOf(path)));
    const filledIn = (value: unknown): unknown =>
      JSON.parse(JSON.stringify(value).replaceAll('${configDir}', JSON.stringify(folder).slice(1, -1)));
    return all.map(
      (options) => new Map([...options].map(([key, one]) => [key, { ...one, value: filledIn(one.value) }])),
    );
  });

  /** Of the nearest config that sets it. */
  async option(path: string, key: string): Promise<unknown> {
    for (const folder of await this.host.foldersAbove(path))
      for (const options of await this.configsIn(folder)) if (options.has(key)) return options.get(key)?.value;
    return undefined;
  }

  private readonly aliasesIn = remembered(async (folder): Promise<Mapping[]> => {
    const fromConfigs = (await this.configsIn(folder)).flatMap((options) => {
      const [paths, base] = [options.get('paths'), pathIn(options, 'baseUrl')];
      return [
        ...mappingsIn(paths?.value, base ?? paths?.folder ?? folder),
        ...(base ? [{ pattern: '*', target: join(base, '*') }] : []),
      ];
    });
    const own = mappingsIn((await this.json(join(folder, 'package.json')))?.imports, folder);
    return [...fromConfigs, ...(await this.withSources(folder, own))];
  });

  /** Outer configs count too: which one includes a file is for the compiler to say. */
  async aliasesFor(path: string): Promise<Mapping[]> {
    return (await Promise.all((await this.host.foldersAbove(path)).map(this.aliasesIn))).flat();
  }

  /** A package is used through what it builds, and it is the source that moves. */
  private async withSources(folder: string, mappings: Mapping[]): Promise<Mapping[]> {
    const configs = await this.configsIn(folder);
    const sourcesOf = (target: string): string[] => {
      const bare = target.replace(/\.d\.([cm]?)ts$/, '.$1js');
      const configured = configs.flatMap((options) => {
        const out = ['declarationDir', 'outDir']
          .map((key) => pathIn(options, key))
          .find((to) => to && isWithin(to, bare));
        const roots = [pathIn(options, 'rootDir') ?? join(folder, 'src'), folder];
        return out ? roots.map((root) => rebased(bare, out, root)) : [];
      });
      const below = bare.slice(folder.length + sep.length);
      return [...configured, ...(BUILT.test(below) ? [join(folder, below.replace(BUILT, 'src'))] : [])];
    };
    return mappings.flatMap(({ pattern, target }) =>
      [...sourcesOf(target), target].map((one) => ({ pattern, target: one })),
    );
  }

  /** How others import from the package in this folder. */
  readonly exportsOf = remembered(async (folder): Promise<Mapping[]> => {
    const json = (await this.json(join(folder, 'package.json'))) ?? {};
    const { exports, name } = json;
    const hasSubpaths = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith('.'));
    const entries = [json.source, json.types, json.typings, json.module, json.main, 'index', 'src/index'];
    const table = hasSubpaths ? exports : exports ? { '.': exports } : { '.': entries, './*': './*' };
    const named = mappingsIn(table, folder).map((one) => ({ ...one, pattern: name + one.pattern.slice(1) }));
    return this.withSources(folder, named);
  });

  private readonly packages = remembered(async (manifest) => {
    const paths = await this.host.filesNamed(manifest);
    return Promise.all(paths.map(async (path) => ({ folder: dirname(path), name: (await this.json(path))?.name })));
  });

  /** The package of the roots that this name begins with, unless another of that name is installed. */
  async packageFor(importer: string, module: string): Promise<Mapping[]> {
    const name = module.split('/', module.startsWith('@') ? 2 : 1).join('/');
    const own = (await this.packages('package.json')).filter((one) => one.name === name);
    if (own.length === 0) return [];
    const installed = (await this.host.foldersAbove(importer))
      .map((folder) => join(folder, 'node_modules', name))
      .find((path) => this.host.kindAt(path));
    const found = own.find(({ folder }) => !installed || this.host.realPath(installed) === folder);
    return found ? this.exportsOf(found.folder) : [];
  }

  async packageAround(path: string): Promise<string | undefined> {
    return (await this.host.foldersAbove(path)).find((folder) => this.host.kindAt(join(folder, 'package.json')));
  }
}

function pathIn(options: Options, key: string): string | undefined {
  const option = options.get(key);
  return typeof option?.value === 'string' ? resolve(option.folder, option.value) : undefined;
}
