import { lineComments } from '../common/edits.ts';
import { holds } from '../common/imports.ts';
import { captured } from '../common/manifest.ts';
import { isFunction } from '../common/model.ts';
import type { SourceText } from '../common/source.ts';
import type { Language } from '../language.ts';
import { areVariants } from './constraints.ts';
import { imports } from './imports.ts';
import { modules } from './modules.ts';
import { server } from './server.ts';

const FOUND_AT_RUN_TIME =
  /^((Go)?String|Error|Format|Unwrap|Is|As|(Unm|M)arshal[A-Z]\w*|Gob(En|De)code|Scan|Value|LogValue|WriteTo|ReadFrom)$/;

/** With `iota`, a constant's value follows from its place, and from what stands above it. */
function countedGroups({ text }: SourceText): RegExpExecArray[] {
  return [...text.matchAll(/^const \(.*?^\)/gms)].filter(([group]) => group.includes('iota'));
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
    hiddenUseOf: ({ declaration: { kind, name } }, edit) =>
      edit === 'rename' && kind === 'method' && FOUND_AT_RUN_TIME.test(name)
        ? { reason: 'The standard library looks for a method of this name at run time.' }
        : undefined,
    isNumberedByPlace: ({ file, declaration }) =>
      countedGroups(file).some(({ 0: group, index }) => holds([index, index + group.length], declaration.at)),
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
    widerEffect: (before, after) => (`${countedGroups(before)}` === `${countedGroups(after)}` ? undefined : 'all'),
  },
  server,
};
