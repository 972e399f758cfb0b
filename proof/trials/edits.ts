// The edits that are tried.
import { basename, dirname, extname, join } from 'node:path';
import { isUnder } from '../checkers/checker.ts';
import { saysItIsUsed } from '../client.ts';
import { type Declaration, withParameter } from '../declarations.ts';
import { type Edit, tryEdit } from './edit.ts';
import type { Subject, Trial } from './trial.ts';

const selector = ({ path, line, column }: Declaration): string => `${path}:${line}:${column}`;

function hasChanged({ tree, symbols }: Subject, target: Declaration): () => boolean {
  return () => tree.read(target.path) !== symbols.textOf(target);
}

export const rename: Trial = async (subject, random) => {
  const target = subject.symbols.pick(random);
  if (!target) return [];
  const { name, path } = target;
  // A suffix keeps what the first letter means, in Go and in Python.
  const newName = name === name.toUpperCase() ? `${name}_PROOF` : `${name}Proof`;
  const edit: Edit = {
    tool: 'rename_symbol',
    args: { symbol: selector(target), new_name: newName },
    path,
    name: [name, newName],
    keepsBehaviour: true,
    isDone: () => Boolean(subject.tree.read(path)?.includes(newName)),
  };
  return [await tryEdit(subject, edit)];
};

export const moveFile: Trial = async (subject, random) => {
  const { symbols, language, tree } = subject;
  const file = symbols.pick(random, ({ path }) => language.movableFiles?.test(path) ?? true)?.path;
  if (!file) return [];
  const isToNewFolder = language.movesToNewFolder && random.below(2) === 0;
  // A prefix keeps what the end of a name means, as in `_test.go` and `.spec.ts`.
  const renamed = (path: string): string => join(dirname(path), `moved_${basename(path)}`);
  const isPackage = isToNewFolder && language.foldersArePackages;
  const from = isPackage && dirname(file) !== '.' ? dirname(file) : file;
  const to = isToNewFolder && !isPackage ? join(dirname(file), 'moved', basename(file)) : renamed(from);
  const moved = [...subject.files].filter((path) => isUnder(from, path));
  const paths = Object.fromEntries(moved.map((path) => [path, to + path.slice(from.length)]));
  const edit: Edit = {
    tool: 'move_file',
    args: { from, to },
    path: file,
    paths,
    keepsBehaviour: true,
    isDone: () => tree.read(file) === undefined && tree.read(paths[file]) !== undefined,
  };
  return [await tryEdit(subject, edit)];
};

export const moveSymbol: Trial = async (subject, random) => {
  const { symbols, language, tree } = subject;
  const canMove = (one: Declaration): boolean =>
    one.isTopLevel &&
    !one.path.endsWith('.d.ts') &&
    (language.movesSymbols?.(symbols.textOf(one)) === 'always' || !symbols.wouldMakeCycle(one));
  const target = language.movesSymbols && symbols.pick(random, canMove);
  if (!target) return [];
  const destination = join(dirname(target.path), `proof_moved${extname(target.path)}`);
  const edit: Edit = {
    tool: 'move_symbol',
    args: { symbol: selector(target), destination },
    path: target.path,
    keepsBehaviour: true,
    isDone: () => hasChanged(subject, target)() && Boolean(tree.read(destination)?.includes(target.name)),
  };
  return [await tryEdit(subject, edit)];
};

/** A refusal is followed by force, which shows whether it was right. */
export const remove: Trial = async (subject, random) => {
  const target = subject.symbols.pick(random);
  if (!target) return [];
  const args = { symbol: selector(target) };
  const edit: Edit = { tool: 'delete_symbol', args, path: target.path, isDone: hasChanged(subject, target) };
  const asked = await tryEdit(subject, { ...edit, keepsBehaviour: true });
  if (!asked.reply.isRefusal) return [asked];
  const forced = await tryEdit(subject, { ...edit, args: { ...args, force: true } });
  // An override, or a use in untyped code, can go without an error.
  const isUsed = forced.breaksBuild || subject.symbols.isNamedElsewhere(target);
  return [{ ...asked, isRightRefusal: isUsed && saysItIsUsed(asked.reply) }, forced];
};

/** The shortest text from the start of the name's line to past the slot that the file has only once. */
function uniqueSpan(text: string, { at, slot }: Declaration): [number, number] {
  const start = text.lastIndexOf('\n', at) + 1;
  const end = (slot?.at ?? at) + 1;
  for (let more = 0; ; more += 20) {
    const span: [number, number] = [Math.max(0, start - more), Math.min(text.length, end + more)];
    if (text.indexOf(text.slice(...span)) === text.lastIndexOf(text.slice(...span))) return span;
  }
}

export const addParameter: Trial = async (subject, random) => {
  const { symbols, language, tree } = subject;
  const target = symbols.pick(random, ({ slot }) => slot !== undefined);
  if (!target) return [];
  const { path } = target;
  const text = symbols.textOf(target);
  const parameter = language.parameter(path);
  const edited = withParameter(text, target, parameter);
  const replacing = (start: number, end: number): string => edited.slice(start, end + edited.length - text.length);
  const common = { path, isDone: () => Boolean(tree.read(path)?.includes(parameter)) };
  if (random.below(2) === 0 && symbols.isAloneInFile(target)) {
    const indent = /[ \t]*/.exec(text.slice(text.lastIndexOf('\n', target.start) + 1))?.[0];
    const args = { symbol: selector(target), code: indent + replacing(target.start, target.end) };
    return [await tryEdit(subject, { ...common, tool: 'replace_symbol', args })];
  }
  const span = uniqueSpan(text, target);
  const [pattern, replacement] = [text.slice(...span), replacing(...span)].map((one) => one.replaceAll('\r\n', '\n'));
  return [await tryEdit(subject, { ...common, tool: 'replace_text', args: { path, pattern, replacement } })];
};
