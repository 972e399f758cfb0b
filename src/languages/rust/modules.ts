/** Only `mod a;` is followed to its file. The paths of `use` are not. */
import { basename, dirname, join } from 'node:path';
import { escapeRegExp } from '../../base/glob.ts';
import { withoutExtension } from '../../base/paths.ts';
import type { ModuleRules } from '../common/modules.ts';

export const modules: ModuleRules = {
  resolver: (host) => ({
    async resolve(importer, { module, form }) {
      // The root of a crate may have any name, and has its modules beside it.
      const files = (form === 'mod' ? [withoutExtension(importer), dirname(importer)] : [])
        .flatMap((folder) => [join(folder, `${module}.rs`), join(folder, module, 'mod.rs')])
        .filter((path) => host.kindAt(path) === 'file');
      return files.length > 0 ? { module, form, files: files.slice(0, 1) } : undefined;
    },
    importerPattern: async (path) =>
      `\\b${escapeRegExp(basename(basename(path) === 'mod.rs' ? dirname(path) : withoutExtension(path)))}\\b`,
  }),
  leftBySymbolMove: (_symbol, _destination, isNew) => (isNew ? 'no `mod` declares the new file yet.' : undefined),
  hasUnseenUses: true,
};
