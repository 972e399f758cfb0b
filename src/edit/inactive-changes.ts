/** Where an edit bears on code that the build leaves out, so that no check has seen what it does there. */
import type { CodeCall } from '../code/call.ts';
import { offsetsOfWord } from '../code/candidates.ts';
import { changedSymbols } from '../code/history.ts';
import { type InactiveCode, isAmong } from '../code/inactive.ts';
import { gapPlacesOf, isInProse } from '../code/mentions.ts';
import type { Site } from '../code/servers/loaded-server.ts';
import { isFunction } from '../languages/common/model.ts';
import type { Draft } from './draft.ts';

/** The names of what has gone, or has changed in a way that its users can see. */
async function changedNames({ changed }: Draft): Promise<Set<string>> {
  const names = new Set<string>();
  for (const [, { before, after }] of changed) {
    if (!before?.language) continue;
    const signatures = new Set((await before.syntax()).declarations.map(({ signature }) => signature));
    for (const { change, declaration } of await changedSymbols(before, after)) {
      const isOnlyBody = change === 'modified' && isFunction(declaration) && signatures.has(declaration.signature);
      if (change !== 'created' && !isOnlyBody) names.add(declaration.name);
    }
  }
  return names;
}

/** The first line of each stretch that is not as it was. */
function rewritten({ file, spans }: InactiveCode, before: InactiveCode | undefined): Site[] {
  const old = new Set(before?.spans.map((span) => before.file.text.slice(...span)));
  return spans.filter((span) => !old.has(file.text.slice(...span))).map(([at]) => ({ file, at }));
}

export async function reportInactiveChanges(
  draft: Draft,
  now: CodeCall,
  [earlier, later]: Map<string, InactiveCode>[],
): Promise<void> {
  if (later.size === 0) return;
  const names = [...(await changedNames(draft))];
  const sites: Site[] = [];
  for (const [path, inactive] of later) {
    const { file, spans } = inactive;
    if (draft.files.has(path)) sites.push(...rewritten(inactive, earlier.get(draft.files.get(path)?.origin ?? path)));
    for (const at of names.flatMap((name) => offsetsOfWord(file, name)))
      if (isAmong(spans, at) && !(await isInProse({ file, at }))) sites.push({ file, at });
  }
  now.gaps.add({
    code: 'no-project',
    places: gapPlacesOf(now, sites),
    message: (places) =>
      `Code in an #if branch that the build leaves out was changed, or uses what was changed, and was not judged: ${places}.`,
  });
}
