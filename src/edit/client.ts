import { Shown } from '../code/shown.ts';
import type { Notice } from './journal/notices.ts';
import { markConnected, newOwnedName } from './journal/owners.ts';

/** What edits know of the client that asks for them. */
export class EditClient {
  readonly shown: Shown;
  /** They go out with its next reply. */
  readonly notices: Notice[] = [];
  /** Settles when its edits so far have ended. One client's edits are made in the order in which they came. */
  lastEdit: Promise<unknown> = Promise.resolve();
  private connection: { id: string; end(): void } | undefined;

  /** A crowd is all the clients that have no session. */
  constructor(readonly isCrowd = false) {
    this.shown = new Shown(isCrowd);
  }

  /** Undefined until it has edited. */
  get id(): string | undefined {
    return this.connection?.id;
  }

  /** Its name in the journal. Until it disconnects, no other client's bare `undo` takes back its edits. */
  identify(): string {
    if (this.connection) return this.connection.id;
    const id = newOwnedName();
    this.connection = { id, end: markConnected(id) };
    return id;
  }

  disconnect(): void {
    this.connection?.end();
  }
}
