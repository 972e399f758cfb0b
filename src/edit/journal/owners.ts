/** Names for what a process holds in the data folder, from which any other can tell whether it is still running. */
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { codeOf } from '../../base/errors.ts';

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

let ownBirth: string | undefined;

export function newOwnedName(): string {
  ownBirth ??= birthOf(process.pid);
  return `${process.pid}-${ownBirth}-${randomBytes(4).toString('hex')}`;
}

export function isOwnerAlive(name: string): boolean {
  const [pid, birth] = name.split('-');
  return birthOf(Number(pid)) === birth;
}
