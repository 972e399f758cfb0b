import type { TextEdit, WorkspaceEdit } from 'vscode-languageserver-protocol';
import { UserError } from '../base/errors.ts';
import { type LoadedServer, pathOf } from '../code/servers/loaded-server.ts';
import type { SourceFile } from '../code/source-file.ts';
import type { Draft, Splice } from './draft.ts';

/** Whether a splice covers what this kind of request can be expected to change. */
export type SpliceTest = (file: SourceFile, splice: Splice) => boolean | Promise<boolean>;

/** A server's edit as splices, with the version of each file that they apply to. Call it within the server's turn. */
export async function splicesOf(
  { code }: Draft,
  server: LoadedServer,
  edit: WorkspaceEdit | null | undefined,
  fits: SpliceTest,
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
    const own = splices.get(file) ?? [];
    for (const { range, newText: text } of edits) {
      const [start, end] = await server.spanOf(file, range, (span) =>
        fits(file, { start: span[0], end: span[1], text }),
      );
      own.push({ start, end, text });
    }
    splices.set(file, own);
  }
  return splices;
}
