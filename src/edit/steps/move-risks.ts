/** What ties a symbol to its file, though no import shows it. */
import { offsetsOfWord } from '../../code/candidates.ts';
import { holds } from '../../languages/common/imports.ts';
import { enclosing, type Mention } from '../../languages/common/model.ts';
import type { FileNames } from '../../languages/common/names.ts';
import { leftUndone } from './leftovers.ts';
import { isMoved, type SymbolMove } from './symbol-move.ts';

/** Whether its file has a string that is just its name, by which the module may be asked for it. */
export function isLookedUpInSource(move: SymbolMove, { uses, exports }: FileNames): boolean {
  const { source, name, linking } = move;
  const isQuoted = (at: number): boolean => /^(["'])\1$/.test(source.text[at - 1] + source.text[at + name.length]);
  const isKnown = (at: number): boolean =>
    isMoved(move, { at }) || uses.some((use) => use.at === at) || exports.some(({ span }) => holds(span, at));
  return Boolean(linking.isOpen) && offsetsOfWord(source, name).some((at) => isQuoted(at) && !isKnown(at));
}

/** Code that needs its old file in order to load now runs after all of that file, and so after statements that it came before. */
export async function reportOvertaken(move: SymbolMove, { uses, declared }: FileNames): Promise<void> {
  const { source, draft, name } = move;
  const syntax = await source.syntax();
  const onLoading = uses.filter(
    (use) => !use.isDeferred && !use.isImplied && declared.some((one) => one.name === use.name),
  );
  const own = onLoading.findLast((use) => isMoved(move, use) && use.name !== name);
  const setsMember = ({ at }: Mention): boolean => /^[\w$]+(\.[\w$]+)+ *=[^=]/.test(source.text.slice(at, at + 200));
  const later = onLoading.filter(
    (use) => own && use.at > own.at && !isMoved(move, use) && !enclosing(syntax, use.at) && setsMember(use),
  );
  leftUndone(
    draft.code,
    later.map(({ at }) => ({ file: source, at })),
    (places) => `${name} is now made after these assignments, and not before (lines as before the move): ${places}.`,
  );
}
