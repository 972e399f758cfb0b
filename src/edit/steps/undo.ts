import { UserError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { listSome } from '../../base/text.ts';
import { SourceFile } from '../../code/source-file.ts';
import type { Draft } from '../draft.ts';
import { completedIn, type Entry } from '../journal.ts';

function chosen(roots: string[], within: string[], id: string | undefined): Entry {
  for (const { entry, isUndone } of completedIn(roots)) {
    if (entry.id === id && isUndone) throw new UserError(`Operation ${id} has been undone already.`);
    const isLatest =
      !isUndone && !entry.undoes && entry.files.some(({ path }) => within.some((root) => isWithin(root, path)));
    if (id ? entry.id === id : isLatest) return entry;
  }
  throw new UserError(id ? `The journal has no operation ${id} in these roots.` : 'There is nothing to undo.');
}

export async function undo(draft: Draft, roots: string[], within: string[], id: string | undefined): Promise<void> {
  const entry = chosen(roots, within, id);
  const changed: string[] = [];
  for (const { path, before, after, mode } of entry.files) {
    const isRespelt =
      !after && entry.files.some((other) => other.path !== path && other.path.toLowerCase() === path.toLowerCase());
    const now = isRespelt ? undefined : await draft.code.sources.read(path);
    if (now && after ? !now.bytes.equals(after) : now !== after) changed.push(draft.code.display(path));
    draft.set(path, now, before && new SourceFile(path, before), { mode });
  }
  if (changed.length > 0) {
    throw new UserError(
      `Operation ${entry.id} (${entry.title}) was not undone: that would overwrite later changes to ${listSome(changed)}.`,
    );
  }
  draft.undoes = entry.id;
  draft.vacated.push(...entry.folders);
  for (const [folder, mode] of Object.entries(entry.modes?.removed ?? {})) draft.madeFolders.set(folder, mode);
  draft.code.notes.add(`Undid operation ${entry.id} (${entry.title}).`);
}
