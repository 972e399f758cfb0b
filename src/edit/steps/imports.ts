/** `manage_imports`. */
import { UserError } from '../../base/errors.ts';
import { listSome } from '../../base/text.ts';
import { parsedOf } from '../../code/module-graph.ts';
import type { SourceFile } from '../../code/source-file.ts';
import type { Import, ImportedName } from '../../languages/common/imports.ts';
import type { Draft } from '../draft.ts';
import {
  addImport,
  importRulesOf,
  importsTyped,
  isSameBinding,
  isSameModule,
  statementsOf,
  withoutImport,
} from './import-edits.ts';
import { organizeImports } from './organize-imports.ts';

/** Gives what is to go of an import: one of its names, all of it, or nothing. */
type Choice = (one: Import) => ImportedName | boolean | undefined;

/** A function's own imports are part of its code. */
async function listedIn(file: SourceFile): Promise<Import[]> {
  return (await statementsOf(file)).filter(({ scope }) => !scope);
}

async function describeImports(file: SourceFile): Promise<string[]> {
  const texts = (await listedIn(file)).map(({ span, group = span }) => file.text.slice(...group).replace(/\s+/g, ' '));
  return [...new Set(texts)];
}

/** What the caller may mean, the narrowest first: a statement, a name that the file uses, an imported name, a module. */
async function choicesFor(file: SourceFile, typed: string): Promise<Choice[]> {
  const statements = (await importsTyped(file, typed)).map(({ statement }) => statement);
  const bare = typed.replace(/^["'<](.*)["'>]$/, '$1');
  const asStatement: Choice = (one) => {
    const same = statements.filter((other) => isSameModule(one, other));
    const wanted = same.flatMap(({ names }) => names);
    return (
      one.names.find((name) => wanted.some((other) => isSameBinding(name, other))) ??
      (same.length > 0 && one.names.length + wanted.length === 0)
    );
  };
  const isPathOf = (one: Import, name: ImportedName): boolean =>
    bare.startsWith(one.module) && bare.slice(one.module.length).replace(/^\W+/, '') === name.name;
  const asModule: Choice = (one) => one.module === bare || one.names.find((name) => isPathOf(one, name));
  // `import a.b` binds `a`, but whoever names `a` beside an `import a` means that one.
  const asLocal: Choice = (one) =>
    one.names.find(
      (name) => name.local === bare && (one.module === bare || name.name !== bare || name.kind !== 'namespace'),
    );
  const asName: Choice = ({ names }) => names.find(({ name, kind }) => name === bare && kind === 'named');
  return bare === typed ? [asStatement, asLocal, asName, asModule] : [asModule];
}

async function removeImport(draft: Draft, file: SourceFile, typed: string): Promise<SourceFile> {
  const imports = await listedIn(file);
  const choice = (await choicesFor(file, typed.trim())).find((one) => imports.some(one));
  if (!choice)
    throw new UserError(`No import is "${typed}". There are: ${listSome(await describeImports(file), 30) || 'none'}`);
  let now = file;
  for (let one = imports.find(choice); one; one = (await listedIn(now)).find(choice)) {
    const chosen = choice(one);
    now = draft.splice(now, [await withoutImport(now, one, typeof chosen === 'object' ? chosen : undefined)]);
  }
  return now;
}

/** A file that shows a form of its own, as CommonJS does, would not load with an import of another. */
async function addInItsForm(draft: Draft, file: SourceFile, typed: string): Promise<SourceFile> {
  const formOf = async (one: SourceFile): Promise<string | undefined> => {
    const names = one.language?.modules?.linking?.formIn && (await one.names());
    return names && one.language?.modules?.linking?.formIn?.(await parsedOf(one), names);
  };
  const [form, now] = [await formOf(file), await addImport(draft, file, typed)];
  if (form && form !== (await formOf(now)))
    throw new UserError(
      `${draft.code.display(file.path)} loads its modules with ${form}. Pass a whole statement of that kind.`,
    );
  return now;
}

export async function manageImports(
  draft: Draft,
  args: { path: string; add: string[]; remove: string[]; organize: boolean },
): Promise<void> {
  let file = await draft.open(args.path);
  importRulesOf(file, draft.code.display(file.path));
  for (const typed of args.remove) file = await removeImport(draft, file, typed);
  for (const typed of args.add) file = await addInItsForm(draft, file, typed);
  if (args.organize) await organizeImports(draft, file);
  else if (args.add.length + args.remove.length === 0)
    draft.code.notes.add(`Its imports: ${(await describeImports(file)).join(' | ') || 'none'}`);
}
