import { INSTALLED } from '../common/disk-view.ts';
import { isType } from '../common/model.ts';
import { holderOf, type SourceText } from '../common/source.ts';
import { IN_EXPRESSION_OR_TYPE, SELECTED, type SymbolRules, type Use } from '../common/symbols.ts';
import { computedName, hiddenUseOf, mayFitUnseen } from './hidden-uses.ts';

/** The line so far, where it may be part of a pattern such as `const { a: b, ...c } = d`. */
const PATTERN = /^\s*(?:(?:export )?(?:declare )?(?:const|let|var) .*[{[][^;]*|[\w\s$:,{[\]}.'"]*)/.source;

/** In a pattern, a colon or three dots stand before a name that is being declared. */
function outsidePatterns([before, after]: Use): Use {
  const isBound = `(?<=${PATTERN}(?:: |\\.{3})[\\w$]+)(?:,|\\s*[}\\]]| =|\\s*$)`;
  return [before, new RegExp(`(?!${isBound})(?:${after.source})`)];
}

const COMMON_JS = /\brequire\(|\bexports\b/;
const DEFAULT_EXPORT =
  /\b(?:export default (?:(?:async|abstract|function\*?|class|interface) )*|(?:module\.exports|export) = (?:function |class )?)$/;

function textBefore({ text }: SourceText, at: number): string {
  return text.slice(Math.max(0, at - 40), at);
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
  meaningOf: ({ kind }) => (kind === 'type' || kind === 'interface' ? 'type' : 'value'),
  mayGetAlias(file, at, name) {
    const after = file.text.slice(at + name.length, at + name.length + 4);
    const isInCommonJs =
      (after.startsWith(':') || /[:=] $|\)\.$/.test(textBefore(file, at))) && COMMON_JS.test(file.text);
    return after === ' as ' || isInCommonJs;
  },
  isDefaultExport: (file, at) => DEFAULT_EXPORT.test(textBefore(file, at)),
  reflection:
    /(?:[\w$)\].]\[|\b(?:hasOwnProperty\(|(?:spyOn|stub|spy|hasOwn|defineProperty|Reflect\.\w+)\([^,()]+, *))["'`]$/,
  hiddenUseOf,
  computedName,
  mayFitUnseen,
  folderFile: 'index',
  isLibrary: (path) => path.includes(INSTALLED),
  isBuiltTypings: (path) =>
    /\.d\.[cm]?ts$/.test(path) && /[\\/](dist|build|lib|out)[\\/]/.test(path) && !path.includes('node_modules'),
};
