/** Converts between offsets and a server's positions. Replies count lines as grep does, and servers each in their own way. */
import { countUpTo } from '../../base/collections.ts';
import type { Position, SourceFile } from '../source-file.ts';

/** What the protocol takes for the end of a line. */
const LINE_BREAKS = /\r\n|[\r\n]/g;

export class Positions {
  private readonly known = new WeakMap<SourceFile, number[]>();

  constructor(private readonly lineBreaks = LINE_BREAKS) {}

  positionOf(file: SourceFile, offset: number): Position {
    const starts = this.lineStarts(file);
    const line = countUpTo(starts, offset) - 1;
    return { line, character: offset - starts[line] };
  }

  /** Undefined if the text has no such place. Servers name its end also as the start of one more line. */
  offsetOf(file: SourceFile, { line, character }: Position): number | undefined {
    const starts = this.lineStarts(file);
    const { length } = file.text;
    if (line >= starts.length) return line === starts.length && character === 0 ? length : undefined;
    const offset = starts[line] + character;
    return offset < (starts[line + 1] ?? length + 1) ? offset : undefined;
  }

  private lineStarts(file: SourceFile): number[] {
    const starts = this.known.get(file) ?? [
      0,
      ...Array.from(file.text.matchAll(this.lineBreaks), (found) => found.index + found[0].length),
    ];
    this.known.set(file, starts);
    return starts;
  }
}
