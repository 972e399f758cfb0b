/** What a language is given of a file. */
import type { Declaration, FileSyntax } from './model.ts';

export interface SourceText {
  path: string;
  text: string;
}

/** One declaration in its file. */
export interface Declared {
  file: SourceText;
  syntax: FileSyntax;
  declaration: Declaration;
}

export function holderOf({ syntax, declaration }: Omit<Declared, 'file'>): Declaration | undefined {
  return syntax.declarations[declaration.parent];
}
