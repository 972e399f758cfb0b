import { isAscii } from 'node:buffer';
import { codeOf, isMissing } from '../../base/errors.ts';
import { decodeAs, decodeText } from '../../base/text.ts';
import type { Task } from '../../base/workers.ts';
import { LineCollector, type LineHit, type LineOptions } from './lines.ts';
import type { ContentPattern } from './pattern.ts';
import { lineBreaksBetween, MAX_PIECE_BYTES, readPieces, TooLarge, withFile } from './pieces.ts';

export interface FileHits {
  count: number;
  hits: LineHit[];
  /** Why the file was not searched to its end. */
  failure?: string;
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
  const collector = new LineCollector(pattern, options);
  const whole = multiline || options.context > 0 || encoding !== undefined;
  const numbered = { to: 0, line: 1 };
  let offset = 0;
  const visit = (descriptor: number, bytes: Buffer): boolean => {
    const text = encoding
      ? decodeAs(encoding, bytes)
      : isAscii(bytes)
        ? bytes.toString('latin1')
        : offset === 0
          ? decodeText(bytes)
          : bytes.toString();
    matching?.(true);
    const wantsMore = collector.add(text, () => {
      numbered.line += lineBreaksBetween(descriptor, numbered.to, offset);
      numbered.to = offset;
      return numbered.line;
    });
    offset += bytes.length;
    matching?.(false);
    return wantsMore;
  };
  const reading = { whole, evenBinary: encoding?.startsWith('utf-16'), maxBytes: options.maxBytes };
  let failure: string | undefined;
  try {
    withFile(path, (descriptor) => readPieces(descriptor, reading, (bytes) => visit(descriptor, bytes)));
  } catch (error) {
    const code = codeOf(error);
    const hasGone = isMissing(error) || code === 'ELOOP' || code === 'EISDIR';
    if (error instanceof TooLarge) failure = TOO_LARGE;
    else if (error instanceof RangeError) failure = 'the pattern ran out of stack';
    else if (!code) throw error;
    else if (!hasGone) failure = code === 'EACCES' || code === 'EPERM' ? 'permission denied' : code;
  }
  const { count, hits } = collector;
  return count > 0 || failure ? { count, hits, failure } : undefined;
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
