import { readSmallFile } from '../tree/disk.ts';
import type { ChangeLog } from './change-log.ts';
import type { LiveTree } from './live-tree.ts';

export interface OperationCounts {
  id: string;
  /** Files that it announced, and those that were then found as announced. */
  expected: number;
  actual: number;
}

/** One of our own writes to the disk. Only what it has announced, and what is then found so, counts as ours. */
export class Operation {
  private readonly expected = new Map<string, Buffer | undefined>();
  private readonly incidental = new Set<string>();
  private readonly cursor: number;

  constructor(
    readonly id: string,
    private readonly log: ChangeLog,
  ) {
    this.cursor = log.end;
  }

  /** The file will hold these bytes or, with none, be gone. */
  expect(path: string, bytes: Buffer | undefined): void {
    this.expected.set(path, bytes);
  }

  /** A folder or a temporary file that will come or go. */
  expectAny(path: string): void {
    this.incidental.add(path);
  }

  /** Passes the barrier, and marks the entries of the log that are its own. A later write makes a later entry. */
  async end(trees: Iterable<LiveTree>): Promise<OperationCounts> {
    for (const tree of trees) (await tree.snapshot('files')).release();
    const { changes } = this.log.since(this.cursor);
    const ours = new Set<string>();
    for (const [path, bytes] of this.expected) {
      const found = await readSmallFile(path, bytes?.length ?? Number.POSITIVE_INFINITY);
      if (bytes ? found?.equals(bytes) : !found) ours.add(path);
    }
    for (const change of changes)
      if (ours.has(change.path) || this.incidental.has(change.path)) change.operation = this.id;
    return { id: this.id, expected: this.expected.size, actual: ours.size };
  }
}
