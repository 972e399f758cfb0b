import { isType } from '../common/model.ts';
import { holderOf } from '../common/source.ts';
import { ANY, IN_EXPRESSION_OR_TYPE, SELECTED, type SymbolRules, TYPE_OF_A_NAME } from '../common/symbols.ts';

export const symbols: SymbolRules = {
  uses: [
    ...IN_EXPRESSION_OR_TYPE,
    SELECTED,
    TYPE_OF_A_NAME,
    // `void IStore.Add(` declares, so only what cannot be a type and an interface counts.
    [/(?:[)\]?]|(?:[=(,] ?|\b(?:return|await) )[\w.]*|^\s*(?:_[\w.]*)?)\./, ANY],
  ],
  scope: 'project',
  groupsByNamespace: true,
  hasOverloads: true,
  // `A` and `A<T>` are two types.
  lookupSpace: ({ declaration }) =>
    `${(isType(declaration) && /^[^:(<]*<([^>]*)>/.exec(declaration.signature)?.[1].split(',').length) || 0}`,
  reflection: /\.Get(?:Method|Property|Field|Member|Event)\("$/,
  isPartial: ({ signature }) => /\bpartial\b/.test(signature),
  isOverridable: (part) =>
    holderOf(part)?.kind === 'interface' || /\b(virtual|abstract|override)\b/.test(part.declaration.signature),
};
