/** How code is written in a language. */
import type { Span } from './model.ts';
import type { Declared, SourceText } from './source.ts';

export const C_KEYWORDS = 'break case const continue default do else enum for if return switch void while';

export interface EditRules {
  /** Where neither the file nor `.editorconfig` shows one. Default: four spaces. */
  indent?: string;
  /** Separated by spaces. */
  keywords?: string;
  /** Signs that a name may have besides letters, digits and `_`: anywhere, and only first. */
  nameSigns?: { anywhere: string; first: string };
  membersMayBeKeywords?: boolean;
  /** What a piece of code needs before it, to be parsed as a file. */
  opening?: string;
  /** Blocks are marked by indentation alone, and an empty one holds this statement. Docs are then strings in the block. */
  emptyBlock?: string;
  /** Blank lines between declarations of a file. Default: one, or none between short ones. */
  topLevelSpacing?: number;
  /** It has `#if` blocks. */
  hasDirectives?: boolean;
  /** Namespaces are blocks among the rest of a file, so new code does not go into the last one. */
  namespacesAreBlocks?: boolean;
  /** Fields are separated by commas, as an enum's are everywhere. */
  listsFields?: boolean;
  /** Matches the words that export a declaration, which a replacement keeps. */
  exportPrefix?: RegExp;
  /** How a declaration begins that ends in a semicolon even after a closing brace. */
  statementStart?: RegExp;
  /** Matches an attribute with which a name may be declared again. */
  redeclaringAttribute?: RegExp;
  /** Matches what must stay at the end of a file, below new code. */
  epilogue?: RegExp;
  /** Where new code for a type goes, if not into its body: into its file, or into a block of its methods. */
  placeOfMember?(code: string, type: Declared): 'file' | 'impl' | undefined;
  /** Whether a tool writes the file, so that new members go elsewhere. */
  isGenerated?(path: string): boolean;
  /** Makes documentation of plain text. Default: a block comment. */
  docComment?(text: string): string;
  /** The splice of a rename, widened where the language has a shorter way to write the result. */
  shortenRename?(file: SourceText, span: Span, newName: string): Span;
  /** A use may leave this off the end of a name. */
  optionalSuffix?: string;
}

/** Each line behind the mark, unless the text is a comment already. */
export function lineComments(mark: string): (text: string) => string {
  return (text) =>
    isComment(text)
      ? text
      : linesOf(text)
          .map((line) => `${mark} ${line}`.trimEnd())
          .join('\n');
}

export function blockComment(text: string): string {
  if (isComment(text)) return text;
  const lines = linesOf(text);
  return lines.length === 1
    ? `/** ${lines[0]} */`
    : ['/**', ...lines.map((line) => ` * ${line}`.trimEnd()), ' */'].join('\n');
}

function isComment(text: string): boolean {
  return /^\s*\/[/*]/.test(text);
}

function linesOf(text: string): string[] {
  return text.trim().split(/\r?\n/);
}
