import { type Decoded, decode, decodeAs, isWide } from '../../base/encoding.ts';
import { codeOf, isMissing } from '../../base/errors.ts';
import type { Task } from '../../base/workers.ts';
import { LineCollector, type LineHit, type LineOptions } from './lines.ts';
import { missedByGuess, missedInAppended, missedInBinary } from './other-encodings.ts';
import type { ContentPattern } from './pattern.ts';
import { lineBreaksBetween, MAX_PIECE_BYTES, type PieceVisitor, readPieces, TooLarge, withFile } from './pieces.ts';

export interface FileHits {
  count: number;
  hits: LineHit[];
  /** Why the file was not searched to its end. */
  failure?: string;
  /** The encoding, where it is a guess that bears on the answer. */
  guess?: string;
}

export const TOO_LARGE = `a line is over ${MAX_PIECE_BYTES / 2 ** 20} MB, or the file is and has to be read whole`;

/** `matching` is told when the pattern begins to run and when it stops. */
export function scanFile(
  path: string,
  pattern: ContentPattern,
  options: LineOptions & { maxBytes?: number },
  matching?: (isRunning: boolean) => void,
): FileHits | undefined {
  const { encoding, multiline } = pattern;
  const whole = multiline || options.context > 0 || encoding !== undefined;
  let collector = new LineCollector(pattern, options);
  let numbered = { to: 0, line: 1 };
  let offset = 0;
  let guess: string | undefined;
  let dependsOnGuess = pattern.isBeyondAscii;
  let missed: string | undefined;
  const visitor = (descriptor: number): PieceVisitor => ({
    text(bytes) {
      const decoded: Decoded = encoding ? { text: decodeAs(encoding, bytes), encoding } : decode(bytes);
      matching?.(true);
      const wantsMore = collector.add(decoded.text, () => {
        numbered.line += lineBreaksBetween(descriptor, numbered.to, offset);
        numbered.to = offset;
        return numbered.line;
      });
      if (decoded.confidence !== undefined) {
        guess = decoded.encoding;
        dependsOnGuess ||= isWide(guess);
        if (dependsOnGuess && collector.count === 0) missed ??= missedByGuess(pattern, path, bytes);
      }
      if (!encoding) missed ??= missedInAppended(pattern, bytes);
      offset += bytes.length;
      matching?.(false);
      return wantsMore;
    },
    restart() {
      collector = new LineCollector(pattern, options);
      numbered = { to: 0, line: 1 };
      offset = 0;
    },
    binary(bytes) {
      matching?.(true);
      missed = missedInBinary(pattern, path, bytes);
      matching?.(false);
    },
  });
  const reading = { path, whole, evenBinary: encoding?.startsWith('utf-16'), maxBytes: options.maxBytes };
  let failure: string | undefined;
  try {
    withFile(path, (descriptor) => readPieces(descriptor, reading, visitor(descriptor)));
    failure = missed;
  } catch (error) {
    const code = codeOf(error);
    const hasGone = isMissing(error) || code === 'ELOOP' || code === 'EISDIR' || code === 'ESPIPE';
    if (error instanceof TooLarge) failure = TOO_LARGE;
    else if (error instanceof RangeError) failure = 'the pattern ran out of stack';
    else if (!code) throw error;
    else if (!hasGone) failure = code === 'EACCES' || code === 'EPERM' ? 'permission denied' : code;
  }
  const { count, hits } = collector;
  return count > 0 || failure || (guess && dependsOnGuess) ? { count, hits, failure, guess } : undefined;
}

/** The cells of a job's shared memory. */
export const Cell = { stop: 0, file: 1, isMatching: 2 } as const;

export interface ScanJob {
  pattern: ContentPattern;
  options: LineOptions;
  /** With NUL between them. */
  paths: string;
  /** `stop` asks for an early end. `file` is the place of the current one. `isMatching` is 0 while it is read. */
  shared: Int32Array;
}

export const scanTask: Task<ScanJob, [place: number, found: FileHits][]> = {
  name: 'scan',
  run({ pattern, options, paths, shared }) {
    const results: [number, FileHits][] = [];
    const left = { ...options };
    const matching = (isRunning: boolean): void => void Atomics.store(shared, Cell.isMatching, Number(isRunning));
    for (const [place, path] of paths.split('\0').entries()) {
      if (Atomics.load(shared, Cell.stop) === 1) break;
      Atomics.store(shared, Cell.file, place);
      const found = scanFile(path, pattern, left, matching);
      if (!found) continue;
      results.push([place, found]);
      left.described -= found.hits.length;
    }
    return results;
  },
};
