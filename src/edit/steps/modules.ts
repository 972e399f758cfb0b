/** How TypeScript and Python name one file from another. */
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { withSlashes } from '../../base/paths.ts';

/** A path or a specifier as a module. Only these endings go: the one in `./user.service` is part of the name. */
const bare = (path: string): string => path.replace(/\.([cm]?[jt]sx?|pyi?)$/, '').replace(/[\\/](index|__init__)$/, '');

/** The last name of the module that a file is: its own, or its folder's. */
export function moduleNameOf(path: string): string {
  return basename(bare(path));
}

/** A Python file's dotted name: from the first folder above it that is no package. */
export function pythonModule(path: string): string {
  let top = dirname(path);
  while (dirname(top) !== top && (existsSync(join(top, '__init__.py')) || !existsSync(top))) top = dirname(top);
  return relative(top, bare(path)).split(sep).join('.');
}

/** Where a relative specifier leads, without an extension; undefined for any other. */
export function resolvedFrom(importer: string, module: string): string | undefined {
  if (!module.startsWith('.')) return undefined;
  if (!/\.pyi?$/.test(importer)) return bare(resolve(dirname(importer), module));
  const [, dots, names] = /^(\.+)(.*)/.exec(module) as RegExpExecArray;
  return resolve(dirname(importer), '../'.repeat(dots.length - 1), names.replaceAll('.', '/'));
}

export function leadsTo(importer: string, module: string, target: string): boolean {
  if (module.startsWith('.')) return resolvedFrom(importer, module) === bare(target);
  return /\.pyi?$/.test(importer) && `.${bare(target).split(sep).join('.')}`.endsWith(`.${module}`);
}

/** The specifier of `target` in `importer`, in the manner of `like`: relative or not, with an extension or not. */
export function specifierOf(importer: string, target: string, like: string): string {
  const path = withSlashes(relative(dirname(importer), target));
  if (/\.pyi?$/.test(importer)) {
    const ups = path.match(/\.\.\//g)?.length ?? 0;
    return like.startsWith('.')
      ? '.'.repeat(ups + 1) +
          bare(`/${path.slice(ups * 3)}`)
            .slice(1)
            .replaceAll('/', '.')
      : pythonModule(target);
  }
  const extension = /\.[cm]?[jt]sx?$/.exec(like)?.[0] ?? '';
  return (path.startsWith('.') ? '' : './') + path.replace(/\.[cm]?[jt]sx?$/, '') + extension;
}

/** The files that an import may mean. */
export function candidatesFor(importer: string, module: string): string[] {
  const isPython = /\.pyi?$/.test(importer);
  const top = resolve(bare(importer), '../'.repeat(pythonModule(importer).split('.').length));
  const base = resolvedFrom(importer, module) ?? (isPython ? join(top, ...module.split('.')) : undefined);
  const endings = isPython ? ['.py'] : ['.ts', '.tsx', '.mts', '.js', '.jsx', '.mjs', '/index.ts', '/index.js'];
  return base ? endings.map((ending) => resolve(base + ending)) : [];
}
