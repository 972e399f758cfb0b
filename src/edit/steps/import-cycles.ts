import type { ModuleGraph } from '../../code/module-graph.ts';
import { type Import, isStatement } from '../../languages/common/imports.ts';

function runsOnLoading(one: Import): boolean {
  const isForTypes = one.isTypeOnly || (one.names.length > 0 && one.names.every(({ isTypeOnly }) => isTypeOnly));
  return !one.scope && !isForTypes && one.kind !== 'patch' && (isStatement(one) || Boolean(one.form));
}

/** The files that loading this one loads. */
export async function loadedBy(graph: ModuleGraph, path: string): Promise<string[]> {
  const loaded: string[] = [];
  for (const one of (await graph.host.parsed(path))?.syntax.imports.filter(runsOnLoading) ?? []) {
    const files = await graph.filesOf(path, one);
    const own = (await graph.resolve(path, one))?.files ?? [];
    const submodules = files.filter((file) => !own.includes(file));
    // A package that only holds the imported modules need not have finished loading.
    loaded.push(...(submodules.length > 0 && submodules.length === one.names.length ? submodules : files));
  }
  return loaded;
}

/** The shortest chain of imports, run on loading, that leads from one file to another. Both are in it. */
export async function chainOfImports(graph: ModuleGraph, from: string, to: string): Promise<string[] | undefined> {
  const chains = new Map([[from, [from]]]);
  for (const [path, chain] of chains) {
    if (path === to) return chain;
    for (const next of await loadedBy(graph, path)) if (!chains.has(next)) chains.set(next, [...chain, next]);
  }
  return undefined;
}
