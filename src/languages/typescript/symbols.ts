import { isType } from '../common/model.ts';
import { holderOf } from '../common/source.ts';
import { IN_EXPRESSION_OR_TYPE, SELECTED, type SymbolRules, type Use } from '../common/symbols.ts';

/** The line so far, where it may be part of a pattern such as `const { a: b, ...c } = d`. */
const PATTERN = /^\s*(?:(?:export )?(?:declare )?(?:const|let|var) .*[{[][^;]*|[\w\s$:,{[\]}.'"]*)/.source;

/** In a pattern, a colon or three dots stand before a name that is being declared. */
function outsidePatterns([before, after]: Use): Use {
  const isBound = `(?<=${PATTERN}(?:: |\\.{3})[\\w$]+)(?:,|\\s*[}\\]]| =|\\s*$)`;
  return [before, new RegExp(`(?!${isBound})(?:${after.source})`)];
}

export const symbols: SymbolRules = {
  uses: [...IN_EXPRESSION_OR_TYPE.map(outsidePatterns), SELECTED, [/\./, /[(<]/]],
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
