import { captured } from '../common/manifest.ts';
import { isFunction, isType } from '../common/model.ts';
import { CALLED_ON_SOMETHING, IN_EXPRESSION_OR_TYPE, SELECTED, TYPE_OF_A_NAME } from '../common/symbols.ts';
import type { Language } from '../language.ts';
import { imports } from './imports.ts';
import { modules } from './modules.ts';

export const java: Language = {
  id: 'java',
  family: 'java',
  title: 'Java',
  extensions: ['java'],
  neighbours: ['kt', 'scala', 'jsp'],
  manifest: {
    name: 'pom.xml',
    read(text) {
      const [name, ...packages] = captured(text.replace(/<(parent|build)>.*?<\/\1>/gs, ''), /<artifactId>([^<]+)/g);
      return { name, packages };
    },
  },
  syntax: { wasm: 'tree-sitter-java/tree-sitter-java', grammar: async () => (await import('./syntax.ts')).java },
  symbols: {
    uses: [...IN_EXPRESSION_OR_TYPE, SELECTED, TYPE_OF_A_NAME, CALLED_ON_SOMETHING],
    scope: 'project',
    groupsByNamespace: true,
    hasOverloads: true,
    lookupSpace: ({ declaration }) => (isType(declaration) ? 'type' : 'value'),
  },
  imports,
  modules,
  impact: { statesItsType: ({ declaration }) => isFunction(declaration) },
  edits: {},
};
