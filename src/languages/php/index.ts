import { jsonManifest } from '../common/manifest.ts';
import type { Language } from '../language.ts';
import { imports } from './imports.ts';
import { modules } from './modules.ts';

export const php: Language = {
  id: 'php',
  family: 'php',
  title: 'PHP',
  extensions: ['php'],
  manifest: jsonManifest('composer.json', 'require'),
  syntax: { wasm: 'tree-sitter-php/tree-sitter-php', grammar: async () => (await import('./syntax.ts')).php },
  symbols: { groupsByNamespace: true, lookupSpace: ({ declaration }) => declaration.kind },
  imports,
  modules,
  edits: { opening: '<?php ', epilogue: /^\?>\s*$(?![\s\S])/m },
};
