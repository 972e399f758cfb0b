import { jsonManifest } from '../common/manifest.ts';
import type { Language } from '../language.ts';
import { edits } from './edits.ts';
import { impact } from './impact.ts';
import { imports } from './imports.ts';
import { modules } from './modules.ts';
import { server } from './server.ts';
import { symbols } from './symbols.ts';

const shared = {
  family: 'typescript',
  neighbours: ['vue', 'svelte', 'astro', 'mdx'],
  manifest: { ...jsonManifest('package.json', 'dependencies'), otherFiles: /^tsconfig.*\.json$/i },
  symbols,
  imports,
  modules,
  edits,
  impact,
  server,
};
const syntax = (wasm: string, rules: 'typescript' | 'javascript' = 'typescript'): Language['syntax'] => ({
  wasm,
  grammar: async () => (await import('./syntax.ts'))[rules],
});

export const typescript: Language = {
  ...shared,
  id: 'typescript',
  title: 'TypeScript',
  aliases: ['ts'],
  extensions: ['ts', 'mts', 'cts'],
  syntax: syntax('tree-sitter-typescript/tree-sitter-typescript'),
};

export const tsx: Language = {
  ...shared,
  id: 'tsx',
  title: 'TypeScript',
  extensions: ['tsx'],
  syntax: syntax('tree-sitter-typescript/tree-sitter-tsx'),
};

export const javascript: Language = {
  ...shared,
  id: 'javascript',
  title: 'JavaScript',
  aliases: ['js'],
  extensions: ['js', 'jsx', 'mjs', 'cjs'],
  interpreters: ['node', 'nodejs'],
  syntax: syntax('tree-sitter-javascript/tree-sitter-javascript', 'javascript'),
};
