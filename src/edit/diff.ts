import { isBinary, listSome } from '../base/text.ts';
import type { Draft } from './draft.ts';

const LINE_WIDTH = 300;
const DIFF_LIMIT_MS = 200;

/** A short unified diff. What does not fit is only named. */
export async function diffOf({ changed, files, code }: Draft, room: number): Promise<string> {
  const { structuredPatch } = await import('diff');
  const origins = new Set(changed.map(([, { origin }]) => origin));
  const entries = changed.filter(([path, { after }]) => after || !origins.has(path));
  const lines: string[] = [];
  const unshown: string[] = [];
  let left = room;
  for (const [path, { before: own, after, origin }] of entries) {
    const before = origin ? files.get(origin)?.before : own;
    const heading = `${origin ? `${code.display(origin)} -> ` : ''}${code.display(path)}${!after ? ' (deleted)' : !before ? ' (new)' : ''}`;
    if (left <= 0) {
      unshown.push(heading);
      continue;
    }
    const [old, now] = [before, after].map((file) =>
      file && !isBinary(file.bytes) ? file.text.replaceAll('\r\n', '\n') : '',
    );
    const patch =
      // A new file is shown only where the caller did not write it.
      after && (before || changed.some(([other]) => files.get(other)?.before))
        ? structuredPatch('', '', old, now, '', '', { context: entries.length > 3 ? 0 : 1, timeout: DIFF_LIMIT_MS })
        : { hunks: [] };
    const body = patch?.hunks.flatMap((hunk) => [
      `@@ ${hunk.newStart}`,
      ...hunk.lines.filter((line) => line[0] !== '\\'),
    ]) ?? ['[too many changes to show]'];
    const shown = [heading, ...body]
      .map((line) => (line.length > LINE_WIDTH ? `${line.slice(0, LINE_WIDTH)}…`.toWellFormed() : line))
      .filter((line, at) => {
        left -= line.length + 1;
        return at === 0 || left >= 0;
      });
    lines.push(
      ...shown,
      ...(shown.length <= body.length ? [`[${body.length + 1 - shown.length} more lines of diff]`] : []),
    );
  }
  return [...lines, ...(unshown.length > 0 ? [`[Also changed: ${listSome(unshown, 12)}]`] : [])].join('\n');
}
