/** A call that only reads sees each edit whole or not at all, whichever process makes it. */
import { withNotes } from './notices.ts';
import type { Call, Reply } from './tool.ts';

/** A call that has taken longer than this is not made a second time. */
const REPEAT_LIMIT_MS = 5000;
/** One that is quicker than this may hold edits off for its last try. */
const LOCK_LIMIT_MS = 1000;

function replyOf(outcome: PromiseSettledResult<Reply>): Reply {
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}

export async function withWholeEdits(
  { workspace, reading, whenQuiet }: Call,
  read: () => Promise<Reply>,
): Promise<Reply> {
  const { editor, recovery } = workspace;
  const { signal } = reading;
  const startedAt = performance.now();
  for (let tries = 1; ; tries++) {
    const writesSince = await whenQuiet();
    const triedAt = performance.now();
    const [outcome] = await Promise.allSettled([read()]);
    const rival = writesSince().find(({ isAtomic }) => !isAtomic);
    const now = performance.now();
    if (!rival || signal.aborted) return replyOf(outcome);
    if (now - startedAt > REPEAT_LIMIT_MS) {
      const note = `Incomplete. An edit (${rival.title}) was being written meanwhile, and this may show only part of it.`;
      return withNotes(replyOf(outcome), [note], { complete: false });
    }
    if (tries === 1 || now - triedAt > LOCK_LIMIT_MS) continue;
    const [last] = await editor
      .locked('a search', signal, () => Promise.allSettled(recovery.isDue ? [] : [read()]))
      .catch(() => []);
    if (last) return replyOf(last);
  }
}
