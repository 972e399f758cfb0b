/** Only the paths of `require` and `include` are followed. An autoloader finds classes. */
import { basename, dirname, join } from 'node:path';
import { escapeRegExp } from '../../base/glob.ts';
import { isType } from '../common/model.ts';
import { type ModuleRules, namespaceOf, relativePath } from '../common/modules.ts';

export const modules: ModuleRules = {
  resolver: (host) => ({
    async resolve(importer, { module, form }) {
      const path = join(dirname(importer), module);
      const isPath = form === 'path' || form === 'from-folder';
      return isPath && host.kindAt(path) === 'file' ? { module, form, files: [path] } : undefined;
    },
    async specifier(importer, target, like) {
      const path = relativePath(importer, target);
      const plain = path.replace(/^\.\//, '');
      return like?.form === 'from-folder' ? `/${plain}` : like?.module.startsWith('.') ? path : plain;
    },
    importerPattern: async (path) => `["'/]${escapeRegExp(basename(path))}["']`,
  }),
  newFile: ({ syntax }) => `<?php\n${namespaceOf(syntax, '\\')?.replace(/.+/, '\nnamespace $&;\n') ?? ''}`,
  // An autoloader finds a class by the name of its file, and nothing finds a function.
  keepsScope: ({ file, syntax, declaration }, destination) =>
    isType(declaration) &&
    destination.path === join(dirname(file.path), `${declaration.name}.php`) &&
    namespaceOf(syntax, '\\') === namespaceOf(destination.syntax, '\\'),
  leftBySymbolMove: (_symbol, _destination, isNew) => (isNew ? 'nothing loads the new file yet.' : undefined),
  leftByMove: async ({ file }) =>
    file.syntax.declarations.some((one) => isType(one) && `${one.name}.php` === basename(file.path))
      ? { message: 'An autoloader finds a class by its path. Its namespace and name were not changed.' }
      : undefined,
};
