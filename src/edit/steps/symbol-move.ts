/** What the parts of `move_symbol` share. */
import { isAbsolute } from 'node:path';
import { type ModuleGraph, parsedOf } from '../../code/module-graph.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { holds, isStatement } from '../../languages/common/imports.ts';
import type { Meaning, Modules } from '../../languages/common/meanings.ts';
import type { Mention, Span } from '../../languages/common/model.ts';
import type { Linking, Resolved } from '../../languages/common/modules.ts';
import type { FileNames } from '../../languages/common/names.ts';
import type { Draft } from '../draft.ts';

/** One move in a language whose files import names from each other. The two files are as before it. */
export interface SymbolMove extends Modules {
  draft: Draft;
  graph: ModuleGraph;
  linking: Linking;
  name: string;
  source: SourceFile;
  destination: SourceFile;
  /** What leaves the source. */
  spans: Span[];
}

export function isMoved({ spans }: Pick<SymbolMove, 'spans'>, { at }: Pick<Mention, 'at'>): boolean {
  return spans.some((span) => holds(span, at));
}

export async function namesOf(file: SourceFile): Promise<FileNames> {
  return (await file.names()) ?? { uses: [], declared: [], locals: [], exports: [] };
}

export async function current(draft: Draft, { path }: { path: string }): Promise<SourceFile> {
  return (await draft.code.sources.read(path)) as SourceFile;
}

export function isSameMeaning(a: Meaning, b: Meaning): boolean {
  const bare = (path: string): string => (isAbsolute(path) ? path : path.replace(/^\w+:/, ''));
  return bare(a.path) === bare(b.path) && a.name === b.name;
}

/** The name by which other files import one that is declared at the top of this file, if they can. */
export function exportedName({ isOpen }: Linking, { declared, exports }: FileNames, name: string): string | undefined {
  if (isOpen) return name;
  const listed = exports.flatMap((list) => list.names).filter((one) => one.name === name);
  return (
    declared.find((one) => one.name === name && one.exportedAs)?.exportedAs ??
    (listed.find(({ local }) => local === name) ?? listed[0])?.local
  );
}

/** The form of a new import between the two files. */
export async function formOf({ linking, source, destination }: SymbolMove): Promise<string | undefined> {
  for (const file of [destination, source]) {
    const form = linking.formIn?.(await parsedOf(file), await namesOf(file));
    if (form !== undefined) return form || undefined;
  }
  return undefined;
}

/** The name of one file in another, in the manner of the imports that the source and the destination have. */
export async function moduleFor(move: SymbolMove, importer: string, target: string): Promise<string | undefined> {
  const { resolver, source, destination } = move;
  const known: Resolved[] = [];
  for (const file of importer === source.path ? [source, destination] : [destination, source])
    for (const one of (await file.syntax()).imports.filter(isStatement)) {
      const found = await resolver.resolve(file.path, one);
      if (found) known.push(found);
    }
  const like = known.find(({ module }) => module.startsWith('.')) ?? known.find(({ route }) => route);
  return resolver.specifier?.(importer, target, like);
}
