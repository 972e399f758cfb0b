import type { CodeAction } from 'vscode-languageserver-protocol';
import { UserError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/glob.ts';
import { listSome } from '../../base/text.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { headerEnd } from '../../code/syntax/header.ts';
import { withItsLines } from '../../code/syntax/signatures.ts';
import { ServerFailure } from '../../languages/common/failure.ts';
import type { Span } from '../../languages/common/model.ts';
import { isFunction, isType } from '../../languages/common/model.ts';
import type { Draft, Splice } from '../draft.ts';
import { indentAt, styleOf } from '../layout.ts';
import { type SpliceTest, splicesOf } from '../server-edits.ts';
import { checkSyntax } from '../targets.ts';
import { conditionalIn, insideGuard } from './conditionals.ts';
import { withComma } from './delete-symbol.ts';

/** How each family writes the import of a module. */
const STATEMENTS: Record<string, (module: string) => string> = {
  typescript: (module) => `import '${module}';`,
  csharp: (module) => `using ${module};`,
  python: (module) => `import ${module}`,
  go: (module) => `import ${module.includes('"') ? module : `"${module}"`}`,
  rust: (module) => `use ${module};`,
  java: (module) => `import ${module};`,
  c: (module) => `#include ${/^["<]/.test(module) ? module : `<${module}>`}`,
  php: (module) => `use ${module};`,
};
/** What must stay above the imports. */
const PREAMBLE =
  /^(?:\s*(?:#!.*|\/\/(?!\/ *<summary).*\r?\n(?=(?:\/\/.*\r?\n)*(?:\r?\n|package))|\/\*[\s\S]*?\*\/(?=\s*\n\s*\n)|#(?= |\r?\n).*|"""[\s\S]*?"""|['"]use \w+['"];?|package .*|<\?php|declare\(.*|namespace [\w\\]+;(?<=<\?php[\s\S]*)|#pragma once|#(?:define|undef) \w+(?: \w+)?[ \t]*(?=\r?\n)|#ifndef (\w+)\s+#define \1\b.*\s+#endif.*))*/;

function preambleEnd(text: string): number {
  const from = (start: number): number =>
    start + (PREAMBLE.exec(text.slice(start, start + 8000)) as RegExpExecArray)[0].trimEnd().length;
  return Math.max(from(0), from(headerEnd(text)));
}

export interface Import {
  span: Span;
  text: string;
  module: string;
  /** The names that it lists, each with the name that it gets here. */
  names: { name: string; local: string; span: Span }[];
}

const compact = (text: string): string => text.replace(/[\s;]+/g, '').replaceAll('"', "'");

function parsed(source: string, span: Span): Import {
  const text = source.slice(...span);
  const list = /(?<=\{)[^}]*|(?<=^from\s+\S+\s+import\s+\(?)[^()]+|(?<=^import\s*\()[^)]*/.exec(text);
  const items = list
    ? [...list[0].matchAll(/#.*|\/\/.*|(?:[^\s,#/]|\/(?!\/))+(?:[ \t]+(?:[^\s,#/]|\/(?!\/))+)*/g)].filter(
        ([item]) => !/^(#|\/\/|\\)/.test(item),
      )
    : [];
  const names = items.map(({ 0: item, index }) => {
    const start = span[0] + (list?.index ?? 0) + index;
    const [name, local = name] = item.replace(/^type /, '').split(/\s+as\s+/);
    return { name: /"(.*)"/.exec(name)?.[1] ?? name, local, span: [start, start + item.length] as Span };
  });
  const module =
    /^from\s+(\S+)|["'<]([^"'<>]*)["'>]\s*(?:with .*)?;?$|^(?:\w+\s+)+([^\s;"']+);?$/s
      .exec(text)
      ?.slice(1)
      .find(Boolean) ?? '';
  return { span, text, module, names };
}

export async function importsOf(file: SourceFile): Promise<Import[]> {
  const statements = (await file.syntax()).imports.filter(
    ({ kind, form, scope }) => kind === 'import' && form !== 'require' && !scope,
  );
  const spans = new Map(statements.map(({ span, group = span }) => [group[0], group]));
  return [...spans.values()].map((span) => parsed(file.text, span));
}

/** Takes a name out of a statement's list; the statement too, if nothing else is imported by it. */
export function withoutName(file: SourceFile, statement: Import, name: Import['names'][number] | undefined): Splice {
  const isAll = !name || (statement.names.length === 1 && !/^import\s+(?!type\s*\{)[\w$]/.test(statement.text));
  const [start, end] = withItsLines(file.text, isAll ? statement.span : withComma(file.text, name.span));
  return { start, end, text: '' };
}

function goImportAfter({ names }: Import, module: string): Import['names'][number] | undefined {
  const key = (path: string): string => `${Number(/^[^/]*\./.test(path))}${path}`;
  return names.find(({ name }) => key(name) > key(module));
}

export async function addImport(draft: Draft, file: SourceFile, typed: string): Promise<SourceFile> {
  const family = file.language?.family ?? '';
  const isStatement = /^(import|from|using|global using|use|pub use|#\s*include)[\s{"'<]/.test(typed.trim());
  const statement = isStatement ? typed.trim() : STATEMENTS[family](typed.trim().replace(/;$/, ''));
  const isConditional = conditionalIn(file);
  const all = (await importsOf(file)).filter(({ span }) => !isConditional(span[0]));
  const topLevel = all.filter(({ span }) => indentAt(file, span[0]) === '');
  const imports = topLevel.length > 0 || family !== 'csharp' ? topLevel : all;
  const wanted = parsed(statement, [0, statement.length]);
  const kin = imports.find(
    (one) =>
      one.names.length > 0 &&
      (family === 'go' ||
        (one.module === wanted.module && /^import type/.test(one.text) === /^import type/.test(statement))),
  );
  const items =
    family === 'go'
      ? [statement.replace(/^import\s+/, '')]
      : /^(from|import\s*(type\s*)?\{)/.test(statement)
        ? wanted.names.map(({ span }) => statement.slice(...span))
        : [];
  const missing = items.filter((item) => !kin?.names.some(({ span }) => file.text.slice(...span) === item));
  if (imports.some(({ text }) => compact(text) === compact(statement)) || (items.length > 0 && missing.length === 0))
    return file;

  const { lineEnd } = await styleOf(file);
  // One that comes after code is there for a reason of its own, such as a cycle.
  const firstCode = (await file.syntax()).declarations.find(
    (one) => (isFunction(one) || isType(one)) && !one.isPrototype,
  );
  const last = imports.findLast(({ span }) => !firstCode || span[0] < firstCode.at);
  let splice: Splice;
  if (kin && missing.length > 0) {
    // gofmt sorts each group.
    const next = family === 'go' ? goImportAfter(kin, wanted.module) : undefined;
    const { span } = next ?? kin.names[kin.names.length - 1];
    const onOwnLine = file.lineOf(span[0]) !== file.lineOf(kin.span[0]);
    const separator = (family === 'go' ? '' : ',') + (onOwnLine ? lineEnd + indentAt(file, span[0]) : ' ');
    const at = span[next ? 0 : 1];
    splice = { start: at, end: at, text: missing.map((item) => (next ? item + separator : separator + item)).join('') };
  } else if (last && wanted.module === '__future__') {
    splice = { start: imports[0].span[0], end: imports[0].span[0], text: statement + lineEnd };
  } else {
    const line = last ? file.lineOf(last.span[1]) : 0;
    const at = last
      ? file.startOf(line) + file.lineText(line).length
      : (insideGuard(file)?.[0] ?? preambleEnd(file.text));
    const text = statement.replace(/\r?\n/g, lineEnd);
    splice = {
      start: at,
      end: at,
      text: last
        ? lineEnd + indentAt(file, last.span[0]) + text
        : at > 0
          ? lineEnd + lineEnd + text
          : text + lineEnd + (file.text ? lineEnd : ''),
    };
  }
  const after = draft.splice(file, [splice]);
  await checkSyntax(file, after, [splice.start, splice.start + splice.text.length]);
  return after;
}

async function removeImport(draft: Draft, file: SourceFile, typed: string): Promise<SourceFile> {
  const imports = await importsOf(file);
  const wanted = typed.trim().replace(/^["'<](.*)["'>]$/, '$1');
  const bound = new RegExp(
    `^import\\s+(\\*\\s+as\\s+)?${escapeRegExp(wanted)}\\s+from|\\sas\\s+${escapeRegExp(wanted)};?$`,
  );
  const splices = imports.flatMap((one) => {
    const name = one.names.find((listed) => listed.name === wanted || listed.local === wanted);
    return name ||
      one.module === wanted ||
      compact(one.text) === compact(typed) ||
      (one.names.length === 0 && bound.test(one.text))
      ? withoutName(file, one, name)
      : [];
  });
  if (splices.length === 0)
    throw new UserError(
      `No import is "${typed}". There are: ${listSome(
        imports.map(({ text }) => text.replace(/\s+/g, ' ')),
        30,
      )}`,
    );
  return draft.splice(file, splices);
}

const sparesDeclarations: SpliceTest = async (file, { start, end }) =>
  !(await file.syntax()).declarations.some(
    ({ kind, head, whole }) => kind !== 'namespace' && start < whole[1] && head < end,
  );

async function serverOrder(draft: Draft, file: SourceFile): Promise<Splice[] | undefined> {
  const { code } = draft;
  const start = { line: 0, character: 0 };
  const params = { range: { start, end: start }, context: { diagnostics: [], only: ['source.organizeImports'] } };
  try {
    const [splices = []] = await code.servers.ask(code, file.path, async (server) => {
      const actions = await server.request<CodeAction[]>('textDocument/codeAction', file, params, code.signal);
      const action = actions?.find(({ kind }) => kind?.startsWith('source.organizeImports'));
      const edits = await splicesOf(draft, server, action?.edit, sparesDeclarations);
      if (!edits.has(file) && edits.size > 0) throw new UserError(`${file.path} has just changed. Call again.`);
      return edits.values();
    });
    const { lineEnd } = await styleOf(file);
    return splices.map((one) => ({ ...one, text: one.text.replace(/\r?\n/g, lineEnd) }));
  } catch (error) {
    if (error instanceof ServerFailure) return undefined;
    throw error;
  }
}

/** Sorts each run of imports on neighbouring lines, and drops repeats. */
async function sorted(file: SourceFile): Promise<Splice[]> {
  const runs: Import[][] = [];
  for (const one of await importsOf(file)) {
    const previous = runs.at(-1)?.at(-1);
    if (previous && /^[ \t]*\r?\n[ \t]*$/.test(file.text.slice(previous.span[1], one.span[0])))
      runs[runs.length - 1].push(one);
    else runs.push([one]);
  }
  const key = (text: string): string =>
    `${Number(!/__future__|^global /.test(text))}${Number(!/^using System\b/.test(text))}${text.replace(/;$/, '')}`;
  return runs
    .filter((run) => run.length > 1)
    .map((run) => ({
      start: run[0].span[0],
      end: run[run.length - 1].span[1],
      text: [...new Set(run.map(({ text }) => text))]
        .sort((a, b) => (key(a) < key(b) ? -1 : 1))
        .join(file.text.slice(run[0].span[1], run[1].span[0])),
    }));
}

export async function manageImports(
  draft: Draft,
  args: { path: string; add: string[]; remove: string[]; organize: boolean },
): Promise<void> {
  let file = await draft.open(args.path);
  for (const typed of args.remove) file = await removeImport(draft, file, typed);
  for (const typed of args.add) file = await addImport(draft, file, typed);
  if (args.organize) {
    const family = file.language?.family ?? '';
    if (family === 'c') throw new UserError('The order of includes can matter, so they are not organised.');
    const splices = /^(typescript|go)$/.test(family) ? await serverOrder(draft, file) : undefined;
    if (!splices) draft.code.notes.add('The imports were sorted; unused ones were not looked for.');
    draft.splice(file, splices ?? (await sorted(file)));
  } else if (args.add.length + args.remove.length === 0) {
    draft.code.notes.add(
      `Its imports: ${(await importsOf(file)).map(({ text }) => text.replace(/\s+/g, ' ')).join(' | ') || 'none'}`,
    );
  }
}
