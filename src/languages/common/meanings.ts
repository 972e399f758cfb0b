/** Follows names through imports and re-exports to where they are declared. */
import { holds, type Import, type ImportedName, isStatement } from './imports.ts';
import type { Mention } from './model.ts';
import type { Linking, ModuleHost, ParsedFile, Resolver } from './modules.ts';
import type { NameUse } from './names.ts';

export interface Modules {
  host: ModuleHost;
  resolver: Resolver;
  linking: Pick<Linking, 'isOpen' | 'starCovers'>;
}

/** A name in a file; without a name, the file as a module. For what is not in the roots, `path` is the module's name. */
export interface Meaning {
  path: string;
  name?: string;
  /** The module was reached as a file of its package, and not through a name in that. */
  isSubmodule?: boolean;
}

export interface Bound {
  statement: Import;
  name: ImportedName;
}

/** A use of a module as a whole. */
export interface ModuleUse extends Bound {
  use: NameUse;
  /** The module that the first name means. */
  first: string;
  /** The module that the names up to `end` mean. */
  path: string;
  end: number;
  /** Whether each step to it went to a file of a package. */
  isByPlace: boolean;
  member: Mention | undefined;
}

/** The imports that may give a name its meaning at an offset. Those of the innermost function hide the rest. */
export function bindingsOf(imports: Import[], { name: local, at }: Mention): Bound[] {
  const all = imports
    .filter(({ kind, scope }) => kind === 'import' && (!scope || holds(scope, at)))
    .flatMap((statement) =>
      statement.names.filter((name) => name.local === local).map((name) => ({ statement, name })),
    );
  const innermost = Math.max(...all.map(({ statement }) => statement.scope?.[0] ?? -1));
  return all.filter(({ statement }) => (statement.scope?.[0] ?? -1) === innermost);
}

export async function meaningOfImport(
  modules: Modules,
  importer: string,
  { statement, name }: Bound,
  seen = new Set<string>(),
): Promise<Meaning> {
  const module = name.kind === 'namespace' ? name.name : statement.module;
  const path = (await modules.resolver.resolve(importer, { ...statement, module }))?.files[0];
  if (name.kind === 'namespace') return { path: path ?? module };
  return (path && (await meaningOf(modules, path, name.name, seen))) || { path: path ?? module, name: name.name };
}

/** What importers of a file get by a name. */
export async function meaningOf(
  modules: Modules,
  path: string,
  wanted: string,
  seen = new Set<string>(),
): Promise<Meaning | undefined> {
  const { host, resolver, linking } = modules;
  const key = `${wanted} ${path}`;
  const file = seen.has(key) ? undefined : await host.parsed(path);
  seen.add(key);
  const passed = (file?.syntax.imports ?? []).filter(
    (one) => !one.scope && (linking.isOpen ? isStatement(one) : one.kind === 'reexport'),
  );
  const names = file?.text.includes(wanted) ? await host.names(path) : undefined;
  if (names?.declared.some(({ name, exportedAs }) => (linking.isOpen ? name : exportedAs) === wanted))
    return { path, name: wanted };
  for (const statement of passed) {
    const name = statement.names.find(({ local }) => local === wanted);
    if (name) return meaningOfImport(modules, path, { statement, name }, seen);
  }
  const listed = names?.exports.flatMap((list) => list.names).find(({ local }) => local === wanted);
  if (file && listed && !linking.isOpen) {
    const [bound] = bindingsOf(file.syntax.imports, { name: listed.name, at: -1 });
    return bound ? meaningOfImport(modules, path, bound, seen) : { path, name: wanted };
  }
  for (const statement of passed.filter((one) => one.names.some(({ kind }) => kind === 'star')).reverse()) {
    const found = await meaningThroughStar(modules, path, statement, wanted, seen);
    if (found) return found;
  }
  const submodule = resolver.submodule?.(path, wanted);
  return submodule ? { path: submodule, isSubmodule: true } : undefined;
}

export async function meaningThroughStar(
  modules: Modules,
  importer: string,
  statement: Import,
  wanted: string,
  seen = new Set<string>(),
): Promise<Meaning | undefined> {
  const path = (await modules.resolver.resolve(importer, statement))?.files[0];
  const found = path && (await meaningOf(modules, path, wanted, seen));
  const names = found && (await modules.host.names(path));
  return names && modules.linking.starCovers(wanted, names) ? found : undefined;
}

/** The uses of modules in a file, each followed as far as its names lead to further modules. */
export async function moduleUsesIn(
  modules: Modules,
  { path: importer, syntax }: ParsedFile,
  isWanted: (use: NameUse) => boolean,
): Promise<ModuleUse[]> {
  const found: ModuleUse[] = [];
  for (const use of (await modules.host.names(importer))?.uses.filter(isWanted) ?? []) {
    const [bound] = bindingsOf(syntax.imports, use);
    const first = bound && (await meaningOfImport(modules, importer, bound));
    if (!first || first.name !== undefined) continue;
    let [path, end, steps, isByPlace] = [first.path, use.at + use.name.length, 0, true];
    for (const { name, at } of use.members) {
      const next = await meaningOf(modules, path, name);
      if (!next || next.name !== undefined) break;
      [path, end, steps] = [next.path, at + name.length, steps + 1];
      isByPlace &&= Boolean(next.isSubmodule);
    }
    found.push({ ...bound, use, first: first.path, path, end, isByPlace, member: use.members[steps] });
  }
  return found;
}
