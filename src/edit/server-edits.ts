import type { TextEdit, WorkspaceEdit } from 'vscode-languageserver-protocol';
import { UserError } from '../base/errors.ts';
import { pathOf } from '../code/servers/loaded-server.ts';
import type { SourceFile } from '../code/source-file.ts';
import type { Draft, Splice } from './draft.ts';

/** A server's edit as splices, with the version of each file that they apply to. */
export async function splicesOf(
  { code }: Draft,
  edit: WorkspaceEdit | null | undefined,
): Promise<Map<SourceFile, Splice[]>> {
  const listed = edit?.documentChanges?.map((change): [string, TextEdit[]] => {
    if ('edits' in change) return [change.textDocument.uri, change.edits as TextEdit[]];
    throw new UserError('The language server would also create, move or delete files. Use move_file for that part.');
  });
  const splices = new Map<SourceFile, Splice[]>();
  for (const [uri, edits] of listed ?? Object.entries(edit?.changes ?? {})) {
    const file = uri.startsWith('file:') ? await code.sources.read(pathOf(uri)) : undefined;
    if (!file)
      throw new UserError(
        `The language server would edit ${pathOf(uri)}, which is no file on disk. Nothing was changed.`,
      );
    const own = edits.map(({ range, newText }) => ({
      start: file.offsetOf(range.start),
      end: file.offsetOf(range.end),
      text: newText,
    }));
    splices.set(file, [...(splices.get(file) ?? []), ...own]);
  }
  return splices;
}
