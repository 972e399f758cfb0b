/** Names for what a process holds in the data folder, from which any other can tell whether it is still running. */
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { userFolders } from '../../policy/user-folders.ts';
import { namesIn } from './journal.ts';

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

export function overlap(roots: readonly string[], others: readonly string[]): boolean {
  return others.some((other) => roots.some((root) => isWithin(root, other) || isWithin(other, root)));
}

const clientsFolder = (): string => join(userFolders().data, 'clients');

/** Marks a client as connected, for every process. Returns the function that ends that. */
export function markConnected(client: string): () => void {
  const folder = clientsFolder();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const other of namesIn(folder)) if (!isOwnerAlive(other)) rmSync(join(folder, other), { force: true });
  writeFileSync(join(folder, client), '');
  return () => rmSync(join(folder, client), { force: true });
}

export function isConnected(client: string): boolean {
  return namesIn(clientsFolder()).includes(client) && isOwnerAlive(client);
}
