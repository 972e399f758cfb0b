/** C and C++. */

import { C_KEYWORDS } from '../common/edits.ts';
import { statedUnless, unlessPlainAndNot } from '../common/impact.ts';
import { type Declared, holderOf, type SourceText } from '../common/source.ts';
import type { Language } from '../language.ts';
import { imports } from './imports.ts';
import { modules } from './modules.ts';
import { server } from './server.ts';
import { IN_C, symbols, WITH_CLASSES } from './symbols.ts';

const ONLY_IN_CPP =
  /^[ \t]*(class (\w+(\(.*\))? +)*\w+\s*[:{;\r\n]|struct [\w ]+: *[A-Za-z]|enum class |namespace [\w{]|template\s*<|(public|protected|private):|[\w :*&<>]*\boperator *[-+*/%<>=!&|^[(]+.*\(|[\w :;{*&<>]*\w\(.*\) const *[{;]|using namespace )/m;

/** Its body is checked anew wherever it is used. */
function isInTemplate(part: Declared): boolean {
  const holder = holderOf(part);
  return (
    /\btemplate\b/.test(part.declaration.signature) ||
    (holder !== undefined && isInTemplate({ ...part, declaration: holder }))
  );
}

const shared = {
  family: 'c',
  neighbours: ['s', 'm', 'mm', 'inc', 'inl', 'cu'],
  imports,
  modules,
  edits: {
    keywords: `${C_KEYWORDS} auto char double extern float goto inline int long register short signed sizeof static struct typedef union unsigned volatile`,
    hasDirectives: true,
    // The end of `extern "C" {`.
    epilogue: /^#[ \t]*if.*__cplusplus.*\s+\}.*\s+#[ \t]*endif/m,
  },
  impact: {
    statesItsType: (part: Declared) => statedUnless(/\b(auto|constexpr|consteval)\b/)(part) && !isInTemplate(part),
    shapesItsType: unlessPlainAndNot(
      /^(c?r?(begin|end)|size|data|empty|swap|get|what|(try_)?(un)?lock|push_(back|front)|insert|(de)?allocate|await_\w+)$/,
    ),
    passesImportsOn: true,
    isPrivate: ({ path }: SourceText) => /\.(c|cc|cpp|cxx)$/i.test(path),
  },
  server,
};

export const c: Language = {
  ...shared,
  id: 'c',
  title: 'C',
  extensions: ['c', 'h'],
  syntax: { wasm: 'tree-sitter-c/tree-sitter-c', grammar: async () => (await import('./syntax.ts')).c },
  symbols: { ...symbols, uses: IN_C, topLevelEnd: '\n}' },
};

export const cpp: Language = {
  ...shared,
  id: 'cpp',
  title: 'C++',
  aliases: ['c++'],
  extensions: ['cpp', 'cc', 'cxx', 'hpp', 'hh', 'hxx'],
  shares: { extension: 'h', text: ONLY_IN_CPP },
  syntax: { wasm: 'tree-sitter-cpp/tree-sitter-cpp', grammar: async () => (await import('./syntax.ts')).cpp },
  symbols: { ...symbols, ...WITH_CLASSES },
};
