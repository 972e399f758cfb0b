/** The build's include folders are not read. A header is found beside its includer, or by the end of its path. */
import { basename, dirname, normalize, relative, resolve, sep } from 'node:path';
import { escapeRegExp } from '../../base/glob.ts';
import { foldersUpFrom, isWithin, withSlashes } from '../../base/paths.ts';
import type { ModuleHost, ModuleRules, Resolver } from '../common/modules.ts';

function resolver(host: ModuleHost): Resolver {
  return {
    async resolve(importer, { module, form }) {
      const beside = resolve(dirname(importer), module);
      if (form === 'quoted' && host.kindAt(beside) === 'file') return { module, form, files: [beside] };
      const tail = sep + normalize(module);
      const folderOf = (path: string): string => path.slice(0, -tail.length);
      // `<time.h>` is the system's, though the project has a `util/time.h`.
      const isLikely = (path: string): boolean =>
        form === 'quoted' || module.includes('/') || /^(inc|includes?)$/.test(basename(folderOf(path)));
      const found = form
        ? (await host.filesNamed(basename(module))).filter((path) => path.endsWith(tail) && isLikely(path))
        : [];
      const distance = (path: string): number => foldersUpFrom(importer).findIndex((folder) => isWithin(folder, path));
      const files = found.sort((a, b) => distance(a) - distance(b));
      return files.length > 0 ? { module, form, files, route: { folder: folderOf(files[0]), prefix: '' } } : undefined;
    },
    async specifier(importer, target, like) {
      const folder = like?.route?.folder;
      if (folder && isWithin(folder, target)) return withSlashes(relative(folder, target));
      return like?.form === 'system' ? undefined : withSlashes(relative(dirname(importer), target));
    },
    importerPattern: async (path) => `["</]${escapeRegExp(basename(path))}[">]`,
  };
}

export const modules: ModuleRules = {
  resolver,
  newFile: (_source, path) => (/\.h\w*$/.test(path) ? '#pragma once\n' : ''),
  leftBySymbolMove: (_symbol, _destination, isNew) =>
    isNew ? 'nothing compiles or includes the new file yet.' : undefined,
  importsAnyFile: true,
  buildFiles: /^(CMakeLists\.txt|meson\.build|BUILD(\.bazel)?|.*\.cmake)$/,
};
