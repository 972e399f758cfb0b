/** A symbol, and the declarations that it is made of. */

import { addTo } from '../base/collections.ts';
import type { CodeCall } from './call.ts';
import type { SourceFile } from './source-file.ts';
import { type Declaration, type FileSyntax, isType, qualifiedName, type Span } from './syntax/model.ts';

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
export function lookupSpaceOf({ file, syntax, declaration }: Part): string {
  const { kind, head, at, parent } = declaration;
  const holder = syntax.declarations[parent];
  switch (file.language?.family) {
    case 'typescript': {
      const modifiers = file.text.slice(head, at);
      const isOfInstance = holder && isType(holder) ? !/\bstatic\b/.test(modifiers) : /\.prototype\.$/.test(modifiers);
      return isOfInstance ? 'instance' : 'static';
    }
    case 'rust':
      // A field, a method, and the method of each trait may all have one name.
      if (holder?.kind === 'impl') return holder.signature;
      return kind === 'impl' || isType(declaration) ? 'type' : kind;
    case 'php':
      return kind;
    case 'c':
    case 'java':
      return isType(declaration) ? 'type' : 'value';
    default:
      return '';
  }
}

/** For C's `struct S { … } x;`, the type if this is the variable, and the variable if this is the type. */
export function declaredAlongside({ file, syntax, declaration }: Part): Declaration | undefined {
  if (file.language?.family !== 'c') return undefined;
  const defines = (variable: Declaration, type: Declaration): boolean =>
    /^(variable|field|constant)$/.test(variable.kind) &&
    isType(type) &&
    variable.head <= type.at &&
    type.at < variable.at;
  return syntax.declarations.find((other) => defines(declaration, other) || defines(other, declaration));
}

export function symbolsOf(parts: Part[]): CodeSymbol[] {
  const groups = new Map<string, Part[]>();
  const definitions = (name: string): Part[] =>
    parts.filter(({ declaration: other }) => !other.isPrototype && qualifiedName(other) === name);
  for (const part of parts) {
    const { file, declaration } = part;
    const name = qualifiedName(declaration);
    const isSpread =
      declaration.kind === 'namespace' || (file.language?.id === 'csharp' && /\bpartial\b/.test(declaration.signature));
    const defined = declaration.isPrototype && file.language?.family === 'c' ? definitions(name) : [];
    // A file may define it once for each system.
    const isInOneFile = new Set(defined.map((one) => one.file.path)).size === 1;
    const home = isSpread ? file.language?.family : (isInOneFile ? defined[0] : part).file.path;
    // `A` and `A<T>` are two types in C#.
    const arity =
      isType(declaration) && file.language?.id === 'csharp'
        ? /^[^:(<]*<([^>]*)>/.exec(declaration.signature)?.[1].split(',').length
        : 0;
    const key = `${home} ${name} ${arity} ${lookupSpaceOf(part)} ${declaration.isLocal && declaration.at}`;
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
