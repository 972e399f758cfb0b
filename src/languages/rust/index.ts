import { lineComments } from '../common/edits.ts';
import { statedUnless } from '../common/impact.ts';
import { tomlManifest } from '../common/manifest.ts';
import { isType } from '../common/model.ts';
import { holderOf } from '../common/source.ts';
import type { Language } from '../language.ts';
import { imports } from './imports.ts';
import { modules } from './modules.ts';

export const rust: Language = {
  id: 'rust',
  family: 'rust',
  title: 'Rust',
  extensions: ['rs'],
  manifest: tomlManifest('Cargo.toml', 'edition'),
  syntax: { wasm: 'tree-sitter-rust/tree-sitter-rust', grammar: async () => (await import('./syntax.ts')).rust },
  symbols: {
    folderFile: 'mod',
    // A field, a method, and the method of each trait may all have one name.
    lookupSpace(part) {
      const holder = holderOf(part);
      if (holder?.kind === 'impl') return holder.signature;
      return part.declaration.kind === 'impl' || isType(part.declaration) ? 'type' : part.declaration.kind;
    },
  },
  imports,
  modules,
  impact: { statesItsType: statedUnless(/\b(impl|const)\b/) },
  edits: {
    namespacesAreBlocks: true,
    listsFields: true,
    placeOfMember: (code, { declaration }) =>
      declaration.kind !== 'interface' && /\bfn\b/.test(code) ? 'impl' : undefined,
    docComment: lineComments('///'),
  },
};
