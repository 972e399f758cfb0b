/** The files of a folder are one package, and share their names. */
import { basename, dirname, join, relative } from 'node:path';
import { escapeRegExp } from '../../base/glob.ts';
import { isWithin, withSlashes } from '../../base/paths.ts';
import type { Import } from '../common/imports.ts';
import {
  leavesFolder,
  type ModuleHost,
  type ModuleRules,
  type ParsedFile,
  type Resolver,
  remembered,
} from '../common/modules.ts';
import type { FileNames } from '../common/names.ts';
import type { SourceText } from '../common/source.ts';
import { constraintLineOf, packageClauseOf, suffixOf } from './constraints.ts';
import { names } from './names.ts';

const sourcesIn = (host: ModuleHost, folder: string): string[] =>
  host.filesIn(folder).filter((path) => path.endsWith('.go'));

const packageOf = (file: SourceText): string | undefined => packageClauseOf(file)?.[1];

async function packageIn(host: ModuleHost, folder: string): Promise<string | undefined> {
  const path = sourcesIn(host, folder).find((one) => !one.endsWith('_test.go'));
  const file = path && (await host.parsed(path));
  return file ? packageOf(file) : undefined;
}

function resolver(host: ModuleHost): Resolver {
  /** The innermost first. */
  const modulesBy = remembered(async (manifest) => {
    const read = async (path: string) => ({
      folder: dirname(path),
      prefix: /^module\s+"?([^\s"]+)/m.exec((await host.text(path)) ?? '')?.[1] ?? '',
    });
    const all = await Promise.all((await host.filesNamed(manifest)).map(read));
    return all.filter(({ prefix }) => prefix).sort((a, b) => b.folder.length - a.folder.length);
  });
  const importPath = async (path: string): Promise<string | undefined> => {
    const found = (await modulesBy('go.mod')).find(({ folder }) => isWithin(folder, path));
    return found && [found.prefix, withSlashes(relative(found.folder, dirname(path)))].filter(Boolean).join('/');
  };
  return {
    async resolve(_importer, { module, form }) {
      for (const route of (await modulesBy('go.mod')).filter(({ prefix }) => `${module}/`.startsWith(`${prefix}/`))) {
        const folder = join(route.folder, module.slice(route.prefix.length + 1));
        const files = sourcesIn(host, folder).filter((path) => !path.endsWith('_test.go'));
        if (files.length > 0) return { module, form, files, route, isPackage: true };
      }
      return undefined;
    },
    specifier: (_importer, target) => importPath(target),
    importerPattern: async (path) => `["\`]${escapeRegExp((await importPath(path)) ?? basename(dirname(path)))}["\`]`,
  };
}

/** An import is used, or the file would not compile. So one whose likely name is not has another that is. */
function withBindings({ syntax }: ParsedFile, { uses }: FileNames): Import[] {
  const used = new Set(uses.map(({ name }) => name));
  const bound = new Set(syntax.imports.flatMap((one) => one.names.map(({ local }) => local)));
  const unbound = [...used].filter((name) => !bound.has(name)).sort((a, b) => b.length - a.length);
  return syntax.imports.map((one) => {
    const [name] = one.names;
    if (one.form || used.has(name.local)) return one;
    const letters = one.module.toLowerCase().replace(/[-_.]/g, '').split('/').slice(-2);
    const local = unbound.find((word) => letters.some((part) => part.startsWith(word) || part.endsWith(word)));
    return local ? { ...one, names: [{ ...name, local }] } : one;
  });
}

export const modules: ModuleRules = {
  resolver,
  names,
  withBindings,
  directive: /^\s*\/\/go:/,
  async newFile(source, path, host) {
    if (dirname(path) === dirname(source.path))
      return `${constraintLineOf(source).replace(/.+/, '$&\n\n')}package ${packageOf(source)}\n`;
    const name = (await packageIn(host, dirname(path))) ?? basename(dirname(path)).replace(/\W/g, '');
    return `package ${name}\n`;
  },
  keepsScope: ({ file }, destination) =>
    dirname(file.path) === dirname(destination.path) &&
    packageOf(file) === packageOf(destination) &&
    suffixOf(file.path) === suffixOf(destination.path) &&
    constraintLineOf(file) === constraintLineOf(destination),
  leftBySymbolMove: ({ file }, destination) =>
    dirname(file.path) === dirname(destination.path)
      ? 'the two files are not in the same builds, or not in one package.'
      : 'it is in another package now, and what it uses of its old one was not changed.',
  sharesStatement: ({ file, declaration: { parent, head } }) =>
    parent < 0 && !/^(func|type|var|const)\b/.test(file.text.slice(head, head + 6)),
  async leftByMove(move) {
    const { file, host, after } = move;
    const [from, to] = [dirname(file.path), dirname(after(file.path))];
    if (suffixOf(file.path) !== suffixOf(after(file.path)))
      return { message: 'The end of its name decides which builds have the file, and that has changed.' };
    if (!leavesFolder(move)) return undefined;
    const isSplit = sourcesIn(host, from).some((path) => dirname(after(path)) !== to);
    const other = await packageIn(host, to);
    return isSplit || (other && other !== packageOf(file)?.replace(/_test$/, ''))
      ? {
          message:
            'It is in another package now. Its package clause, and the names that it shared with its old package, were not changed.',
        }
      : undefined;
  },
};
