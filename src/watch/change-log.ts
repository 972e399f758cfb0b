import { randomBytes } from 'node:crypto';
import { UserError } from '../base/errors.ts';

export type ChangeKind = 'created' | 'modified' | 'deleted';

/** `modified` is a hint: something wrote to the file, and only its contents can tell whether they differ. */
export interface Change {
  kind: ChangeKind;
  /** The path of the tree that saw it. */
  root: string;
  path: string;
  isFolder: boolean;
  /** As far as was known at the time. The rules may have changed in the same moment. */
  ignored: boolean;
  /** The id of our own operation, once that has been shown to be its cause. */
  operation?: string;
}

const CAPACITY = 100_000;

/**
 * The recent changes below the roots, in the order in which they were seen. A consumer keeps a cursor,
 * which is a count of the changes before it, and catches up when it needs to.
 */
export class ChangeLog {
  /** The cursor past the newest change. */
  end = 0;
  private readonly ring: (Change | undefined)[] = [];
  /** Tells this process's cursors from another's. */
  private readonly epoch = randomBytes(3).toString('hex');

  constructor(private readonly capacity = CAPACITY) {}

  append(change: Change): void {
    this.ring[this.end++ % this.capacity] = change;
  }

  /** Returns a cursor that is later than every one given out so far. */
  mark(): number {
    this.ring[this.end++ % this.capacity] = undefined;
    return this.end;
  }

  /** With `complete` false, the cursor has fallen off the log, and its holder must look at everything again. */
  since(cursor: number, until = this.end): { changes: Change[]; complete: boolean } {
    const start = Math.max(cursor, this.end - this.capacity);
    const length = until - start;
    const changes = Array.from({ length }, (_, index) => this.ring[(start + index) % this.capacity]);
    return { changes: changes.filter((change) => change !== undefined), complete: start === cursor };
  }

  formatCursor(cursor: number): string {
    return `${this.epoch}:${cursor}`;
  }

  parseCursor(text: string): number {
    const [, epoch, count] = /^(\w+):(\d+)$/.exec(text.trim()) ?? [];
    if (epoch === this.epoch && Number(count) <= this.end) return Number(count);
    throw new UserError(
      `"${text}" is not a cursor of this server process. Leave it out to get the changes since start-up, and a new cursor.`,
    );
  }
}

/** What a run of changes comes to for each path, in order of each one's first change. */
export function netChanges(changes: readonly Change[]): Change[] {
  const byPath = new Map<string, { existedBefore: boolean; last: Change }>();
  for (const change of changes) {
    const key = change.isFolder ? `${change.path}/` : change.path;
    const known = byPath.get(key);
    // It is ours only if all of it is.
    const last = known && !known.last.operation && change.operation ? { ...change, operation: undefined } : change;
    byPath.set(key, { existedBefore: known?.existedBefore ?? change.kind !== 'created', last });
  }
  return [...byPath.values()].flatMap(({ existedBefore, last }): Change[] => {
    if (last.kind === 'deleted') return existedBefore ? [last] : [];
    if (!existedBefore) return [{ ...last, kind: 'created' }];
    return last.isFolder ? [] : [{ ...last, kind: 'modified' }];
  });
}
