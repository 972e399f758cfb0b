/** Types that only comments declare, as `@typedef` does. No import statement can carry them. */
import type { SourceFile } from '../../code/source-file.ts';
import { holds, isStatement } from '../../languages/common/imports.ts';
import type { Span } from '../../languages/common/model.ts';
import type { TopName } from '../../languages/common/names.ts';
import { type Splice, spliced } from '../draft.ts';
import { styleOf } from '../layout.ts';
import { moduleFromDestination } from './move-needs.ts';
import { current, isMoved, moduleFor, namesOf, type SymbolMove } from './symbol-move.ts';

async function copyFor(move: SymbolMove, comment: Span): Promise<string> {
  const { source } = move;
  const changes: Splice[] = [];
  for (const one of (await source.syntax()).imports.filter(({ span }) => holds(comment, span[0]))) {
    const [start, end] = one.moduleSpan.map((at) => at - comment[0]);
    changes.push({ start, end, text: (await moduleFromDestination(move, one)) ?? one.module });
  }
  return spliced(source.text.slice(...comment), changes);
}

/** Puts comments that take these types from `other` below the imports of `taker`. */
async function take(move: SymbolMove, taker: SourceFile, other: SourceFile, types: TopName[]): Promise<void> {
  const { draft, linking, source } = move;
  const module = types.length > 0 && (await moduleFor(move, taker.path, other.path));
  if (!module) return;
  const lines = new Set<string>();
  for (const { name, comment } of types) {
    const written = source.text.slice(...(comment as Span));
    lines.add(
      linking.commentFor?.(written, name, module) ??
        (taker === source ? written : await copyFor(move, comment as Span)),
    );
  }
  const file = await current(draft, taker);
  const [{ imports, importsStart }, { lineEnd }] = [await file.syntax(), await styleOf(file)];
  const at = imports.findLast((one) => isStatement(one) && !one.scope && !one.isConditional)?.whole[1] ?? importsStart;
  const [text, gap] = [[...lines].join(lineEnd), lineEnd + lineEnd];
  draft.splice(file, [{ start: at, end: at, text: at > 0 ? gap + text : text + gap }]);
}

/** The destination gets the `needed` ones, and the source gets back those that went along as the symbol's own comments. */
export async function carryCommentTypes(move: SymbolMove, needed: TopName[]): Promise<void> {
  const { source, destination } = move;
  const gone = (await namesOf(source)).declared.filter((one) => one.comment && isMoved(move, one));
  await take(move, destination, source, needed);
  await take(move, source, destination, gone);
}
