import { lineComments } from '../common/edits.ts';
import { captured } from '../common/manifest.ts';
import { isFunction } from '../common/model.ts';
import type { ParsedFile } from '../common/modules.ts';
import type { Language } from '../language.ts';
import { areVariants } from './constraints.ts';
import { imports } from './imports.ts';
import { modules } from './modules.ts';
import { server } from './server.ts';

/** With `iota`, a constant's value follows from its place, and from what stands above it. */
function countedBy({ text }: ParsedFile): string {
  return (text.match(/^const \(.*?^\)/gms) ?? []).filter((group) => group.includes('iota')).join();
}

export const go: Language = {
  id: 'go',
  family: 'go',
  title: 'Go',
  extensions: server.extensions,
  manifest: {
    name: 'go.mod',
    read: (text) => ({
      name: /^module (\S+)/m.exec(text)?.[1],
      frameworks: captured(text, /^(go \S+)/gm),
      packages: captured(text, /^(?:require |\t)(\S+) v\S+\s*$/gm),
    }),
  },
  syntax: { wasm: 'tree-sitter-go/tree-sitter-go', grammar: async () => (await import('./syntax.ts')).go },
  symbols: {
    scope: 'folder',
    hasImplicitInterfaces: true,
    reflection: /\.(?:Method|Field)ByName\("$/,
    areVariants,
    quotes: '"\'`',
  },
  imports,
  modules,
  edits: {
    indent: '\t',
    keywords:
      'break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var',
    placeOfMember: (code) => (/^\s*func\b/m.test(code) ? 'file' : undefined),
    docComment: lineComments('//'),
  },
  impact: {
    statesItsType: ({ declaration }) => isFunction(declaration),
    shapesItsType: () => true,
    isStructural: true,
    widerEffect: (before, after) => (countedBy(before) === countedBy(after) ? undefined : 'all'),
  },
  server,
};
