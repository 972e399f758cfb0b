/** A request that only reads sees each edit whole or not at all, whichever process makes it. */
import type { Gap } from '../base/gaps.ts';
import type { Write } from './journal/write-log.ts';
import type { Recovery } from './recovery.ts';
import type { Editor } from './transaction.ts';

/** A read that has taken longer than this is not made a second time. */
const REPEAT_LIMIT_MS = 5000;
/** One that is quicker than this may hold edits off for its last try. */
const LOCK_LIMIT_MS = 1000;

function resultOf<T>(outcome: PromiseSettledResult<T>): T {
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}

/** `gap` is what the reply must say if the last try too was overtaken by an edit. */
export async function withWholeEdits<T>(
  { editor, recovery }: { editor: Editor; recovery: Recovery },
  signal: AbortSignal,
  read: () => Promise<T>,
  whenQuiet = (): Promise<() => Write[]> => editor.writes.whenQuiet(signal),
): Promise<{ result: T; gap?: Gap }> {
  const startedAt = performance.now();
  for (let tries = 1; ; tries++) {
    const writesSince = await whenQuiet();
    const triedAt = performance.now();
    const [outcome] = await Promise.allSettled([read()]);
    const rival = writesSince().find(({ isAtomic }) => !isAtomic);
    const now = performance.now();
    if (!rival || signal.aborted) return { result: resultOf(outcome) };
    if (now - startedAt > REPEAT_LIMIT_MS) {
      const gap: Gap = {
        code: 'changing',
        message: `An edit (${rival.title}) was being written meanwhile, and this may show only part of it.`,
      };
      return { result: resultOf(outcome), gap };
    }
    if (tries === 1 || now - triedAt > LOCK_LIMIT_MS) continue;
    const [last] = await editor
      .locked('a search', signal, () => Promise.allSettled(recovery.isDue ? [] : [read()]))
      .catch(() => []);
    if (last) return { result: resultOf(last) };
  }
}
