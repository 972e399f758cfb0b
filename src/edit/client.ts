import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SeenVersions } from '../code/seen-versions.ts';
import { userFolders } from '../policy/user-folders.ts';
import { namesIn } from './journal/data-folder.ts';
import type { Notice } from './journal/notices.ts';
import { isOwnerAlive, newOwnedName } from './journal/owners.ts';

/** It has a file for each connected client that has edited, so that every process can tell. */
const clientsFolder = (): string => join(userFolders().data, 'clients');

export function isConnected(client: string): boolean {
  return namesIn(clientsFolder()).includes(client) && isOwnerAlive(client);
}

/** What edits know of the client that asks for them. */
export class EditClient {
  readonly seen: SeenVersions;
  /** They go out with its next reply. */
  readonly notices: Notice[] = [];
  /** Settles when its edits so far have ended. One client's edits are made in the order in which they came. */
  lastEdit: Promise<unknown> = Promise.resolve();
  /** Undefined until it has edited. */
  id: string | undefined;
  private mark: string | undefined;

  /** All the clients that have no session count as one. */
  constructor(readonly isSessionless = false) {
    this.seen = new SeenVersions(isSessionless);
  }

  /** Its name in the journal. Until it disconnects, no other client's bare `undo` takes back its edits. */
  identify(): string {
    if (this.id) return this.id;
    const [folder, id] = [clientsFolder(), newOwnedName()];
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const other of namesIn(folder)) if (!isOwnerAlive(other)) rmSync(join(folder, other), { force: true });
    this.mark = join(folder, id);
    writeFileSync(this.mark, '');
    this.id = id;
    return id;
  }

  disconnect(): void {
    if (this.mark) rmSync(this.mark, { force: true });
  }
}
