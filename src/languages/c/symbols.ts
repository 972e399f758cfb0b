import { escapeRegExp } from '../../base/glob.ts';
import { type Declaration, isType } from '../common/model.ts';
import type { SymbolRules, Use } from '../common/symbols.ts';

/** The start of a line, unless the one above may be the type of a function that is declared on it. */
const AFTER_NO_TYPE =
  /(?<!^[ \t]*(?!(?:else|do|if|for|while|switch|return)\b)[A-Za-z_][\w \t*&<>"]*(?:\([\w \t*]*\)[ \t*]*)?\r?\n)^/
    .source;

export const IN_C: Use[] = [
  [/= /, /\(/],
  // A definition goes on to its body.
  [new RegExp(`${AFTER_NO_TYPE}\\t[ \\t]*`), /\((?!.*\)[\s\w]*(?:\{.*)?$)/],
  [new RegExp(`${AFTER_NO_TYPE} +`), /\(.*;$/],
  [/\bstruct /, /[ \t]+(?!final\b|__|[A-Z]{3})[*\w][^{\n]*$/],
];

/** As in `struct S { … } x;`. */
function defines(variable: Declaration, type: Declaration): boolean {
  return /^(variable|field)$/.test(variable.kind) && isType(type) && variable.head <= type.at && type.at < variable.at;
}

export const symbols: SymbolRules = {
  hasHeaders: true,
  computedName({ name }) {
    const cuts = [...name.matchAll(/(?<=[^_]_)(?=.)|(?<=.)(?=_[^_])/g)].map(({ index }) => index);
    const pasted = cuts.map((at) => `\\b${escapeRegExp(name.slice(0, at))} ?##|## ?${escapeRegExp(name.slice(at))}\\b`);
    return pasted.join('|') || undefined;
  },
  lookupSpace: ({ declaration }) => (isType(declaration) ? 'type' : 'value'),
  declaredAlongside: ({ syntax, declaration }) =>
    syntax.declarations.find((other) => defines(declaration, other) || defines(other, declaration)),
};

export const WITH_CLASSES: SymbolRules = {
  hasOverloads: true,
  hasUnfollowedOverrides: true,
  isOverridable: ({ declaration }) => /\b(virtual|override|final)\b/.test(declaration.signature),
  isAbstract: ({ declaration }) => /= *0$/.test(declaration.signature),
};
