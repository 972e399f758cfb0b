import { isType } from '../common/model.ts';
import { holderOf } from '../common/source.ts';
import { IN_EXPRESSION_OR_TYPE, SELECTED, type SymbolRules } from '../common/symbols.ts';

export const symbols: SymbolRules = {
  uses: [...IN_EXPRESSION_OR_TYPE, SELECTED, [/\./, /[(<]/]],
  quotes: '"\'`',
  lookupSpace(part) {
    const holder = holderOf(part);
    const modifiers = part.file.text.slice(part.declaration.head, part.declaration.at);
    const isOfInstance = holder && isType(holder) ? !/\bstatic\b/.test(modifiers) : /\.prototype\.$/.test(modifiers);
    return isOfInstance ? 'instance' : 'static';
  },
  isBuiltTypings: (path) =>
    /\.d\.[cm]?ts$/.test(path) && /[\\/](dist|build|lib|out)[\\/]/.test(path) && !path.includes('node_modules'),
};
