/** git prints each file's bytes as they are, so each patch, and each side of it, has an encoding of its own. */
import { isUtf8 } from 'node:buffer';
import { decode, decodeAs } from '../../base/encoding.ts';

export interface PatchText {
  text: string;
  /** A sentence for the reader, if an encoding is a guess. */
  doubt?: string;
}

/** Here a string in `latin1` stands for bytes, so that it can be split before it is decoded. */
function bytesOf(raw: string): Buffer {
  return Buffer.from(raw, 'latin1');
}

function decodePatch(raw: string): PatchText {
  const bytes = bytesOf(raw);
  const hunksAt = raw.search(/^@@/m);
  if (hunksAt < 0 || isUtf8(bytes)) return { text: bytes.toString() };
  const lines = raw.slice(hunksAt).split('\n');
  const [before, after] = ['+', '-'].map((sign) =>
    decode(bytesOf(lines.filter((line) => line[0] !== sign).join('\n'))),
  );
  const hunks = lines.map((line) => decodeAs((line[0] === '+' ? after : before).encoding, bytesOf(line)));
  const guesses = new Set(
    [before, after].flatMap(({ encoding, confidence }) => (confidence === undefined ? [] : encoding)),
  );
  return {
    text: bytes.toString('utf8', 0, hunksAt) + hunks.join('\n'),
    doubt: `These lines are not valid UTF-8, so their encoding is a guess: ${[...guesses].join(' and ')}.`,
  };
}

/** The output of `git diff`, one patch for each file. */
export function patchTexts(diff: Buffer): PatchText[] {
  const patches = diff
    .toString('latin1')
    .replace(/\n$/, '')
    .split(/\n(?=diff --(?:git|cc) )/);
  return patches.filter((raw) => raw.startsWith('diff --')).map(decodePatch);
}
