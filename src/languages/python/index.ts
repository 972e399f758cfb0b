import { tomlManifest } from '../common/manifest.ts';
import type { Language } from '../language.ts';
import { edits } from './edits.ts';
import { impact } from './impact.ts';
import { imports } from './imports.ts';
import { modules } from './modules.ts';
import { server } from './server.ts';
import { symbols } from './symbols.ts';

export const python: Language = {
  id: 'python',
  family: 'python',
  title: 'Python',
  aliases: ['py'],
  extensions: server.extensions,
  interpreters: ['python', 'pypy', 'uv'],
  neighbours: ['ipynb', 'pyx'],
  manifest: tomlManifest('pyproject.toml', 'requires-python'),
  syntax: { wasm: 'tree-sitter-python/tree-sitter-python', grammar: async () => (await import('./syntax.ts')).python },
  symbols,
  imports,
  modules,
  edits,
  impact,
  server,
};
