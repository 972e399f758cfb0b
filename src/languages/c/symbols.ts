import { type Declaration, isType } from '../common/model.ts';
import type { SymbolRules, Use } from '../common/symbols.ts';

export const IN_C: Use[] = [
  [/= /, /\(/],
  // A definition whose type is on the line above goes on to its body.
  [/^\t\s*/, /\((?!.*\)[\s\w]*(?:\{.*)?$)/],
  [/^ +/, /\(.*;$/],
  [/\bstruct /, /[ \t]+(?!final\b)[*\w][^{\n]*$/],
];

/** As in `struct S { … } x;`. */
function defines(variable: Declaration, type: Declaration): boolean {
  return /^(variable|field)$/.test(variable.kind) && isType(type) && variable.head <= type.at && type.at < variable.at;
}

export const symbols: SymbolRules = {
  hasHeaders: true,
  lookupSpace: ({ declaration }) => (isType(declaration) ? 'type' : 'value'),
  declaredAlongside: ({ syntax, declaration }) =>
    syntax.declarations.find((other) => defines(declaration, other) || defines(other, declaration)),
};
