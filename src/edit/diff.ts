import { isBinary } from '../base/binary.ts';
import { lineBreaks, listSome } from '../base/text.ts';
import type { Draft } from './draft.ts';

const LINE_WIDTH = 300;
const DIFF_LIMIT_MS = 200;

const MAX_COMPARED_LENGTH = 2 ** 21;
const MARGIN = 4096;

/** Leaves out most of the lines that both texts begin and end with, since a diff costs memory for each. */
function differing(old: string, now: string): { texts: string[]; linesBefore: number } {
  const shortest = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === now[head]) head++;
  while (head + tail < shortest && old[old.length - 1 - tail] === now[now.length - 1 - tail]) tail++;
  const start = head > MARGIN ? old.lastIndexOf('\n', head - MARGIN) + 1 : 0;
  const end = old.indexOf('\n', old.length - tail + MARGIN) + 1 || old.length;
  return {
    texts: [old, now].map((text) => text.slice(start, text.length - (old.length - end))),
    linesBefore: lineBreaks(old, 0, start),
  };
}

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
    // A new file is shown only where the caller did not write it.
    const isShown = after && (before || changed.some(([other]) => files.get(other)?.before));
    const { texts, linesBefore } = isShown ? differing(old, now) : { texts: ['', ''], linesBefore: 0 };
    const options = { context: entries.length > 3 ? 0 : 1, timeout: DIFF_LIMIT_MS };
    const isTooLong = texts.some(({ length }) => length > MAX_COMPARED_LENGTH);
    const patch = isTooLong ? undefined : structuredPatch('', '', texts[0], texts[1], '', '', options);
    const body = patch?.hunks.flatMap((hunk) => [
      `@@ ${linesBefore + hunk.newStart}`,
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
