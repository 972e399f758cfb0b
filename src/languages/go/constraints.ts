/** Which builds a Go file belongs to, by its name, its folder and its `//go:build` line. */
import { basename, dirname, sep } from 'node:path';
import { pathBelow } from '../../base/paths.ts';
import type { Declared, SourceText } from '../common/source.ts';

const SYSTEMS =
  'aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9|solaris|wasip1|windows|zos';
const PROCESSORS = '386|amd64|arm|arm64|loong64|mips|mipsle|mips64|mips64le|ppc64|ppc64le|riscv64|s390x|sparc64|wasm';
const SUFFIX = new RegExp(`(?:_(?:${SYSTEMS}))?(?:_(?:${PROCESSORS}))?(?:_test)?(?=\\.go$)`);
const SET_BY_TOOLCHAIN = new RegExp(`^(?:${SYSTEMS}|${PROCESSORS}|unix|cgo|gc|gccgo|race|[am]san|.*\\..*)$`);
/** By custom, no build sets these. */
const NEVER_SET = ['ignore', 'tools'];

/** Only comments can stand above it. */
export function packageClauseOf({ text }: SourceText): RegExpExecArray | undefined {
  for (const match of text.matchAll(/\/\*.*?\*\/|\/\/[^\n]*|\bpackage\s+([^\s;/]+)/gs)) if (match[1]) return match;
  return undefined;
}

export function constraintLineOf(file: SourceText): string {
  const head = file.text.slice(0, packageClauseOf(file)?.index);
  return /^\/\/(?:go:build| *\+build)\s.*/m.exec(head)?.[0].trim() ?? '';
}

function constraintOf(file: SourceText): string {
  return constraintLineOf(file).replace(/^.*?build\s/, '');
}

/** The end of a name that says in which builds the file is. */
export function suffixOf(path: string): string {
  return SUFFIX.exec(basename(path))?.[0] ?? '';
}

export function isConstrained(file: SourceText): boolean {
  return suffixOf(file.path).replace(/_test$/, '') !== '' || constraintOf(file) !== '';
}

/** The tags that it asks for, and that only `-tags` sets. */
export function tagsOf(file: SourceText): string[] {
  const asked = constraintOf(file).replace(/!\s*(\([^()]*\)|[\w.]+)/g, '');
  return (asked.match(/[\w.]+/g) ?? []).filter((tag) => !SET_BY_TOOLCHAIN.test(tag));
}

/** The minor version of the first Go that it is not for, as in `!go1.21`. */
export function versionAfter(file: SourceText): number | undefined {
  const minor = /!go1\.(\d+)/.exec(constraintOf(file))?.[1];
  return minor === undefined ? undefined : Number(minor);
}

/** The file with the tags of that version and later ones made false, since no flag can unset them. */
export function asBeforeVersion(file: SourceText, minor: number): SourceText {
  const constraint = constraintOf(file);
  const older = constraint.replace(/\bgo1\.(\d+)/g, (tag, own) => (Number(own) < minor ? tag : `go1_${own}`));
  return { path: file.path, text: file.text.replace(constraint, older) };
}

export function isIgnored(file: SourceText): boolean {
  return tagsOf(file).some((tag) => NEVER_SET.includes(tag));
}

/** Whether `./...` passes over this path. */
export function isPassedOver(folder: string, path: string): boolean {
  return (pathBelow(folder, path) ?? '').split(sep).some((name) => /^[._]|^(testdata|vendor)$/.test(name));
}

/** Such a file is often broken on purpose, or is compiled in some way of its own. */
export function isInNoBuild(root: string, file: SourceText): boolean {
  return isPassedOver(root, file.path) || isIgnored(file);
}

/** As `open` in `open_unix.go` and in `open_windows.go`: the code that both builds share means either. */
export function areVariants(one: Declared, other: Declared): boolean {
  const keyOf = ({ file, declaration: { containers, name } }: Declared): string =>
    [dirname(file.path), packageClauseOf(file)?.[1], ...containers, name].join(' ');
  const isShared = ({ file, declaration }: Declared): boolean =>
    !declaration.isLocal && !/^(init|_)$/.test(declaration.name) && isConstrained(file) && !isIgnored(file);
  return one.file.path !== other.file.path && isShared(one) && isShared(other) && keyOf(one) === keyOf(other);
}
