/** Sorts imports by moving their text, so that each keeps its style and its comments. */
import type { CodeAction } from 'vscode-languageserver-protocol';
import { UserError } from '../../base/errors.ts';
import type { SourceFile } from '../../code/source-file.ts';
import { ServerFailure } from '../../languages/common/failure.ts';
import { holds, type Import } from '../../languages/common/imports.ts';
import type { Span } from '../../languages/common/model.ts';
import { type Draft, type Splice, spliced } from '../draft.ts';
import { styleOf } from '../layout.ts';
import { type SpliceTest, splicesOf } from '../server-edits.ts';
import { addImport, importRulesOf, isSameModule, removeNames, statementsOf, withoutImport } from './import-edits.ts';

const sparesDeclarations: SpliceTest = async (file, { start, end }) =>
  !(await file.syntax()).declarations.some(
    ({ kind, head, whole }) => kind !== 'namespace' && start < whole[1] && head < end,
  );

/** Undefined if there is no server to ask. */
async function serverEdit(draft: Draft, file: SourceFile): Promise<Splice[] | undefined> {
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

/** Takes out the names that the server's edit would. */
async function withoutUnused(draft: Draft, file: SourceFile, edit: Splice[]): Promise<SourceFile> {
  const imports = await statementsOf(file.withText(spliced(file.text, edit)));
  const kept = new Set(
    imports.filter(({ kind }) => kind === 'import').flatMap(({ names }) => names.map(({ local }) => local)),
  );
  return removeNames(draft, file, ({ local }, { kind }) => kind === 'import' && !kept.has(local));
}

/** Joins the lists of statements that import from one module, unless a comment would be lost. */
async function merged(draft: Draft, file: SourceFile): Promise<SourceFile> {
  const lists = (await statementsOf(file)).filter(
    ({ kind, list, scope, isConditional, names }) =>
      kind === 'import' && list && names.length > 0 && !scope && !isConditional,
  );
  const isPlain = ({ span, whole, names, list }: Import): boolean =>
    `${span}` === `${whole}` &&
    !/\/[/*]/.test(file.text.slice(...(list as Span))) &&
    holds(list as Span, names[0].span[0]);
  const isKin = (a: Import, b: Import): boolean =>
    isSameModule(a, b) && a.isTypeOnly === b.isTypeOnly && a.attributes === b.attributes;
  const later = lists.find((one, at) => isPlain(one) && lists.slice(0, at).some((other) => isKin(one, other)));
  if (!later) return file;
  const after = await addImport(draft, draft.splice(file, [await withoutImport(file, later)]), later);
  return (await statementsOf(after)).length < (await statementsOf(file)).length ? merged(draft, after) : after;
}

/** Puts the text of each span where its key belongs. */
function reordered(text: string, items: { span: Span; key: string }[]): Splice[] {
  const sorted = items.toSorted((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
  return items.map(({ span: [start, end] }, at) => ({ start, end, text: text.slice(...sorted[at].span) }));
}

function sortedNames({ text }: SourceFile, { list, names }: Import): Splice[] {
  if (!list || /\/[/*]/.test(text.slice(...list))) return [];
  const listed = names.filter(({ span }) => holds(list, span[0]));
  return reordered(
    text,
    listed.map(({ span, local }) => ({ span, key: local.toLowerCase() })),
  );
}

/** Sorts each run of imports on neighbouring lines, and drops repeats. */
async function sortedRuns(file: SourceFile): Promise<Splice[]> {
  const { text } = file;
  const { sortKey, leads } = importRulesOf(file);
  const runs: { span: Span; key: string }[][] = [];
  for (const one of await statementsOf(file)) {
    const key = one.scope ? undefined : sortKey?.(one);
    const previous = runs.at(-1)?.at(-1);
    if (key === undefined || previous?.span[0] === one.whole[0]) continue;
    const item = { span: one.whole, key: `${Number(!leads?.(one))}${key}` };
    if (previous && /^[ \t]*\r?\n[ \t]*$/.test(text.slice(previous.span[1], one.whole[0])))
      runs[runs.length - 1].push(item);
    else runs.push([item]);
  }
  return runs
    .filter((run) => run.length > 1)
    .map((run) => ({
      start: run[0].span[0],
      end: run[run.length - 1].span[1],
      text: [...new Set(reordered(text, run).map((one) => one.text))].join(text.slice(run[0].span[1], run[1].span[0])),
    }));
}

export async function organizeImports(draft: Draft, file: SourceFile): Promise<void> {
  const { sortKey, fromServer } = importRulesOf(file);
  if (!sortKey) throw new UserError('The order of includes can matter, so they are not organised.');
  const edit = fromServer && (await serverEdit(draft, file));
  if (!edit) draft.code.notes.add('The imports were sorted; unused ones were not looked for.');
  if (edit && fromServer === 'edit') {
    draft.splice(file, edit);
    return;
  }
  let now = file;
  if (fromServer === 'unused') {
    now = await merged(draft, edit ? await withoutUnused(draft, file, edit) : file);
    const version = now;
    now = draft.splice(
      now,
      (await statementsOf(now)).flatMap((one) => (one.form ? [] : sortedNames(version, one))),
    );
  }
  draft.splice(now, await sortedRuns(now));
}
