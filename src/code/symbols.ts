/** A symbol, and the declarations that it is made of. */

import { addTo } from '../base/collections.ts';
import { type Declaration, type FileSyntax, qualifiedName, type Span } from '../languages/common/model.ts';
import type { CodeCall } from './call.ts';
import type { SourceFile } from './source-file.ts';

/** One declaration of a symbol. */
export interface Part {
  file: SourceFile;
  syntax: FileSyntax;
  declaration: Declaration;
}

/** Partial types, a function and its prototypes, or a getter and its setter are one symbol. */
export interface CodeSymbol {
  /** In order of place. */
  parts: Part[];
  /** The first that is no prototype. */
  main: Part;
}

export function partsOf(file: SourceFile, syntax: FileSyntax): Part[] {
  return syntax.declarations.map((declaration) => ({ file, syntax, declaration }));
}

/** As replies print it, and as any tool accepts it. */
export function describePart(code: Pick<CodeCall, 'display'>, { file, declaration }: Part): string {
  return `${code.display(file.path)}:${file.lineOf(declaration.at)} ${declaration.kind} ${qualifiedName(declaration)}`;
}

/** Namesakes in one container are different symbols if the language looks them up apart. */
export function lookupSpaceOf(part: Part): string {
  return part.file.language?.symbols.lookupSpace?.(part) ?? '';
}

export function declaredAlongside(part: Part): Declaration | undefined {
  return part.file.language?.symbols.declaredAlongside?.(part);
}

/** Whether these places declare one symbol for different builds. */
export async function isVariantOf(...sites: { file: SourceFile; at: number }[]): Promise<boolean> {
  const areVariants = sites[0].file.language?.symbols.areVariants;
  if (!areVariants) return false;
  const parts: Part[] = [];
  for (const { file, at } of sites) {
    const syntax = await file.syntax().catch(() => undefined);
    const declaration = syntax?.declarations.find((one) => one.at === at);
    if (!syntax || !declaration) return false;
    parts.push({ file, syntax, declaration });
  }
  return areVariants(parts[0], parts[1]);
}

export function isPartial({ file, declaration }: Part): boolean {
  return file.language?.symbols.isPartial?.(declaration) ?? false;
}

export function symbolsOf(parts: Part[]): CodeSymbol[] {
  const groups = new Map<string, Part[]>();
  const definitions = (name: string): Part[] =>
    parts.filter(({ declaration: other }) => !other.isPrototype && qualifiedName(other) === name);
  for (const part of parts) {
    const { file, declaration } = part;
    const name = qualifiedName(declaration);
    const isSpread = declaration.kind === 'namespace' || isPartial(part);
    const defined = declaration.isPrototype && file.language?.symbols.hasHeaders ? definitions(name) : [];
    // A file may define it once for each system.
    const isInOneFile = new Set(defined.map((one) => one.file.path)).size === 1;
    const home = isSpread ? file.language?.family : (isInOneFile ? defined[0] : part).file.path;
    const key = `${home} ${name} ${lookupSpaceOf(part)} ${declaration.isLocal && declaration.at}`;
    addTo(groups, key, part);
  }
  return [...groups.values()].map((group) => ({
    parts: group,
    main: group.find(({ declaration }) => !declaration.isPrototype && declaration.kind !== 'impl') ?? group[0],
  }));
}

/** Parts with only blanks between them, as overloads are, make one span. */
export function stretchesOf(parts: Part[]): { part: Part; span: Span }[] {
  const stretches: { part: Part; span: Span }[] = [];
  for (const part of parts) {
    const last = stretches.at(-1);
    const [start, end] = part.declaration.whole;
    if (last?.part.file === part.file && part.file.text.slice(last.span[1], start).trim() === '')
      last.span[1] = Math.max(end, last.span[1]);
    else stretches.push({ part, span: [start, end] });
  }
  return stretches;
}
