/** `write_file`, and what it shares with `move_file`. */
import { dirname } from 'node:path';
import { isBinary } from '../../base/binary.ts';
import { UserError } from '../../base/errors.ts';
import { foldersUpFrom } from '../../base/paths.ts';
import { ModuleGraph } from '../../code/module-graph.ts';
import { ALL_TEXT } from '../../code/seen-versions.ts';
import { SourceFile } from '../../code/source-file.ts';
import { languageOf } from '../../languages/registry.ts';
import type { Draft, Splice } from '../draft.ts';
import { styleOf, withLineEndsOf } from '../layout.ts';
import { checkFile } from '../targets.ts';

const MARKS: Record<string, number[]> = {
  'utf-8-bom': [0xef, 0xbb, 0xbf],
  'utf-16le': [0xff, 0xfe],
  'utf-16be': [0xfe, 0xff],
};

/** Changes a file that lists others, so that it follows them. That alone leaves the check of an edit complete. */
export function keepInStep(draft: Draft, file: SourceFile, splices: Splice[]): void {
  const isUntouched =
    !draft.changed.some(([path]) => path === file.path) || draft.keptInStep.get(file.path) === file.version;
  const { version } = draft.splice(file, splices);
  if (isUntouched) draft.keptInStep.set(file.path, version);
}

/** Adds a file to its project, or takes it out, if that lists its files. */
export async function listInProject(draft: Draft, path: string, isListed: boolean): Promise<void> {
  const rules = languageOf(path)?.modules;
  const change = await rules?.listInProject?.(new ModuleGraph(draft.code, draft).host, path, isListed);
  const project = change && (await draft.open(change.project).catch(() => undefined));
  if (change && project)
    keepInStep(draft, project, [{ start: change.span[0], end: change.span[1], text: change.text }]);
}

export function checkFolderOf(draft: Draft, path: string): void {
  const file = foldersUpFrom(dirname(path)).find((folder) => draft.kindAt(folder) === 'file');
  if (file) throw new UserError(`${draft.code.display(file)} is a file, so nothing can be put inside it.`);
}

/** Whether the client knows what overwriting the file would destroy. Those without a session cannot be told apart. */
function hasRead(draft: Draft, path: string): boolean {
  const { seen, isSessionless } = draft.host.client;
  const onDisk = draft.originalOf(path);
  return onDisk === undefined || (!isSessionless && seen.hasShownAllOf(onDisk));
}

export async function writeFile(
  draft: Draft,
  args: { path: string; content: string; version?: string; overwrite?: boolean },
): Promise<void> {
  const path = await draft.host.writable(args.path);
  if (draft.kindAt(path) === 'folder') throw new UserError(`${args.path} is a folder.`);
  checkFolderOf(draft, path);
  const old = await draft.code.sources.read(path);
  if (old && isBinary(old.bytes)) throw new UserError(`${args.path} is binary.`);
  const wouldLose = old && old.text !== '' && old.text !== args.content;
  if (wouldLose && !args.overwrite && !args.version?.trim() && !hasRead(draft, path))
    throw new UserError(
      `${args.path} exists, and you have not read all of it, so nothing was changed. Read it before you overwrite it${draft.host.client.isSessionless ? ', and pass its version' : ''}; or pass overwrite.`,
    );
  if (old) await checkFile(draft, old, args.version, ALL_TEXT);
  else if (args.version)
    throw new UserError(`${args.path} has gone since it was read. Leave version out to create it.`);
  else if (!draft.files.has(path) && (await draft.host.client.seen.versionsOf(path)))
    draft.code.notes.add(`${args.path} had been moved or deleted since it was read, and is there again now.`);
  const { lineEnd, charset = '' } = await styleOf(old ?? new SourceFile(path, Buffer.alloc(0)));
  const file = old ?? new SourceFile(path, Buffer.from(MARKS[charset] ?? []));
  const content = old?.text.includes('\n') || lineEnd !== '\n' ? args.content.replace(/\r?\n/g, lineEnd) : args.content;
  draft.set(
    path,
    old,
    file.withText(
      withLineEndsOf(file.text, file.bytes.length > file.text.length ? content.replace(/^\ufeff/, '') : content),
    ),
  );
  if (!old) await listInProject(draft, path, true);
}
