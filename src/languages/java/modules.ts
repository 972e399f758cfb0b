import { basename, dirname, join, relative, sep } from 'node:path';
import { withoutExtension } from '../../base/paths.ts';
import { type Declaration, isType } from '../common/model.ts';
import { leavesFolder, type ModuleRules, namespaceOf } from '../common/modules.ts';

function isMisnamed(declaration: Declaration, path: string): boolean {
  return (
    isType(declaration) &&
    /\bpublic\b/.test(declaration.signature) &&
    declaration.name !== withoutExtension(basename(path))
  );
}

export const modules: ModuleRules = {
  newFile({ path: from, syntax }, path) {
    const own = namespaceOf(syntax, '.')?.split('.');
    if (!own) return '';
    const below = relative(join(dirname(from), ...own.map(() => '..')), dirname(path)).split(sep);
    const followsFolders = dirname(from).endsWith(own.join(sep)) && below.every((name) => /^\w+$/.test(name));
    return `package ${(followsFolders ? below : own).join('.')};\n`;
  },
  keepsScope: (symbol, destination) =>
    namespaceOf(symbol.syntax, '.') === namespaceOf(destination.syntax, '.') &&
    !isMisnamed(symbol.declaration, destination.path),
  leftBySymbolMove: ({ declaration }, { path }) =>
    isMisnamed(declaration, path) ? 'a public type must have the name of its file.' : undefined,
  async leftByMove(move) {
    const { path, syntax } = move.file;
    if (leavesFolder(move)) return { message: 'Its package, and the imports of its types, were not changed.' };
    const name = withoutExtension(basename(path));
    return syntax.declarations.some((one) => one.name === name && isMisnamed(one, move.after(path)))
      ? { message: 'A public type must have the name of its file, and it was not renamed.' }
      : undefined;
  },
};
