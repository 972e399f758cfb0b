/**
 * Keeps edits in overlapping roots apart, across processes. Each contender puts a ticket in a folder and then looks at
 * the others: of two that meet, at least one sees the other and steps back. A dead process's ticket counts for nothing.
 */
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../base/errors.ts';
import { isWithin } from '../base/paths.ts';
import { userFolders } from '../policy/user-folders.ts';

/** Tells a process from a later one with its id, where the system lets us. Undefined if it is gone. */
function birthOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
    if (process.platform !== 'linux') return '0';
    const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    return state === 'Z' ? undefined : fields[18];
  } catch (error) {
    return codeOf(error) === 'EPERM' ? '0' : undefined;
  }
}

function isRival(folder: string, ticket: string, roots: string[]): boolean {
  const [pid, birth] = ticket.split('-');
  if (birthOf(Number(pid)) !== birth) {
    rmSync(join(folder, ticket), { force: true });
    return false;
  }
  try {
    const theirs: string[] = JSON.parse(readFileSync(join(folder, ticket), 'utf8'));
    return theirs.some((other) => roots.some((root) => isWithin(root, other) || isWithin(other, root)));
  } catch (error) {
    // One that is still being written may be for any root.
    return codeOf(error) !== 'ENOENT';
  }
}

export async function withLock<T>(
  roots: string[],
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const folder = join(userFolders().data, 'locks');
  const ticket = `${process.pid}-${birthOf(process.pid)}-${randomBytes(4).toString('hex')}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (;;) {
    signal?.throwIfAborted();
    writeFileSync(join(folder, ticket), JSON.stringify(roots));
    try {
      if (!readdirSync(folder).some((other) => other !== ticket && isRival(folder, other, roots))) return await work();
    } finally {
      rmSync(join(folder, ticket), { force: true });
    }
    await sleep(2 + Math.random() * 20);
  }
}
