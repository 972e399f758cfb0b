/** A Python file is also reached as a member of its package: by `from a import b`, and by `a.b.f()`. */
import { dirname, isAbsolute, join, relative } from 'node:path';
import { type ImportShape, importAt } from '../common/imports.ts';
import {
  type Bound,
  type Modules,
  type ModuleUse,
  meaningOf,
  meaningOfImport,
  moduleUsesIn,
} from '../common/meanings.ts';
import { isProse, type Span } from '../common/model.ts';
import {
  type FileMove,
  type FollowUp,
  moduleLike,
  type ParsedFile,
  type Resolved,
  type Resolver,
} from '../common/modules.ts';
import type { FileNames } from '../common/names.ts';
import { modulePath } from './resolver.ts';

type Result = Awaited<ReturnType<FollowUp>>;

export function importOfModule(module: string, alias?: string): ImportShape {
  const name = alias ? module : module.split('.')[0];
  return { kind: 'import', module, names: [{ kind: 'namespace', name, local: alias ?? name }] };
}

/** `from a import b as local`, or `import b as local` where there is no `a`. */
export function importFromPackage(module: string, local: string): ImportShape {
  const [, holder, name] = /^(.*?)([^.]*)$/.exec(module) as RegExpExecArray;
  if (!holder) return importOfModule(module, local);
  return { kind: 'import', module: holder.replace(/(?<=[^.])\.$/, ''), names: [{ kind: 'named', name, local }] };
}

/** Whether it comes from `import a.b`, and so spells out the module's whole name. */
export function isSpelledOut({ name }: Bound): boolean {
  return name.kind === 'namespace' && name.local === name.name;
}

async function submodulesListed(modules: Modules, { path, syntax }: ParsedFile, hasMoved: (path: string) => boolean) {
  const found: (Bound & { holder: Resolved; path: string })[] = [];
  for (const statement of syntax.imports) {
    const holder = statement.list && (await modules.resolver.resolve(path, statement));
    for (const name of holder ? statement.names : []) {
      const file = modules.resolver.submodule?.((holder as Resolved).files[0], name.name);
      if (!file || !(hasMoved(file) || hasMoved((holder as Resolved).files[0]))) continue;
      // The package may give the name to something else, as with `from .a import a`.
      const meaning = await meaningOfImport(modules, path, { statement, name });
      if (meaning.path === file && meaning.name === undefined)
        found.push({ statement, name, holder: holder as Resolved, path: file });
    }
  }
  return found;
}

async function followUses(move: FileMove, uses: ModuleUse[], names: FileNames, resolver: Resolver, result: Result) {
  const { file, resolved } = move;
  const home = move.after(file.path);
  const spelled = async (path: string, { statement }: ModuleUse): Promise<string | undefined> =>
    resolver.specifier?.(home, move.after(path), resolved.get(statement)?.route && resolved.get(statement));
  const imported: string[] = [];
  for (const statement of file.syntax.imports.filter((one) =>
    one.names.some((name) => isSpelledOut({ statement: one, name })),
  )) {
    const like = resolved.get(statement);
    imported.push((like && (await resolver.specifier?.(home, move.after(like.files[0]), like))) ?? statement.module);
  }
  const isTaken = (word: string): boolean =>
    names.declared.some(({ name }) => name === word) ||
    names.locals.includes(word) ||
    file.syntax.imports.some((one) =>
      one.names.some((name) => name.local === word && !isSpelledOut({ statement: one, name })),
    );
  for (const one of uses) {
    const { use, first, path, end } = one;
    const between = (place: (path: string) => string): string =>
      relative(modulePath(place(first)), modulePath(place(path)));
    const isKept = between(move.after) === between((same) => same);
    if (!one.isByPlace || (isKept && !isSpelledOut(one))) continue;
    const [old, module] = [file.text.slice(use.at, end), await spelled(path, one)];
    const top = module?.split('.')[0] ?? '';
    if (module === old || (isKept && move.after(first) === first)) {
      if (!imported.some((other) => other.split('.')[0] === use.name)) result.added.push(importOfModule(old));
    } else if (!module || (top !== use.name && isTaken(top))) result.left.push(use.at);
    else {
      result.changes.push({ start: use.at, end, text: module });
      if (!imported.some((other) => `${other}.`.startsWith(`${module}.`))) result.added.push(importOfModule(module));
    }
  }
}

/** The strings that are nothing but a dotted name in a moved module, as in a list of plugins. One word could be anything. */
async function stringsNaming({ file, after }: FileMove, modules: Modules): Promise<{ span: Span; like: Resolved }[]> {
  const found: { span: Span; like: Resolved }[] = [];
  for (const { 2: module, index } of file.text.matchAll(/(["'])(\w+(?:\.\w+)+)(?=(:[\w.]+)?\1)/g)) {
    const span: Span = [index + 1, index + 1 + module.length];
    const isString = isProse(file.syntax, span[0]) && !isProse(file.syntax, index) && !importAt(file.syntax, span[0]);
    const like = isString ? await modules.resolver.resolve(file.path, { module, form: 'member' }) : undefined;
    if (!like?.route || after(like.files[0]) === like.files[0]) continue;
    const [, member] = like.member?.split('.') ?? [];
    const isDotted = module.indexOf('.') < module.length - (like.member?.length ?? 0);
    if (isDotted || (member && (await meaningOf(modules, like.files[0], member)))) found.push({ span, like });
  }
  return found;
}

export async function followUp(move: FileMove, modules: Modules): Promise<FollowUp> {
  const { file } = move;
  const listed = await submodulesListed(modules, file, (path) => move.after(path) !== path);
  const uses = (await moduleUsesIn(modules, file, () => true)).filter(({ first }) => isAbsolute(first));
  const names = (await modules.host.names(file.path)) as FileNames;
  const strings = await stringsNaming(move, modules);
  // `__all__` may name a file of the package that nothing has imported.
  const stranded: number[] = [];
  for (const { name, span } of names.exports.flatMap((list) => list.names)) {
    const meaning = await meaningOf(modules, file.path, name);
    const isBound = file.syntax.imports.some((one) => one.names.some(({ local }) => local === name));
    if (
      meaning?.isSubmodule &&
      !isBound &&
      modulePath(move.after(meaning.path)) !== join(dirname(move.after(file.path)), name)
    )
      stranded.push(span[0]);
  }
  return async (resolver) => {
    const result: Result = { changes: [], splits: [], added: [], left: stranded };
    for (const { statement, name, holder, path } of listed) {
      const target = move.after(path);
      const isKept = dirname(modulePath(target)) === modulePath(move.after(holder.files[0]));
      const module = await resolver.specifier?.(move.after(file.path), target, holder);
      const shape = module && importFromPackage(module, name.local);
      if (!shape) result.left.push(name.span[0]);
      else if (!isKept) result.splits.push({ from: statement, local: name.local, shape });
      else if (shape.names[0].name !== name.name) {
        const fresh = shape.names[0].name;
        const text = fresh === name.local ? fresh : `${fresh} as ${name.local}`;
        result.changes.push({ start: name.span[0], end: name.span[1], text });
      }
    }
    await followUses(move, uses, names, resolver, result);
    for (const { span, like } of strings) {
      const text = await moduleLike(resolver, move.after(file.path), move.after(like.files[0]), like);
      if (text !== undefined) result.changes.push({ start: span[0], end: span[1], text });
    }
    return result;
  };
}
