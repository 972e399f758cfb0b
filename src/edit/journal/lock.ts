/**
 * Keeps writes in overlapping roots apart, across processes. Each contender puts a ticket in a folder and then looks at
 * the others: of two that meet, at least one sees the other and steps back. A dead process's ticket counts for nothing.
 */
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { abortable, limiter } from '../../base/async.ts';
import { codeOf, messageOf, UserError } from '../../base/errors.ts';
import { overlap } from '../../base/paths.ts';
import { userFolders } from '../../policy/user-folders.ts';
import { isOwnerAlive, newOwnedName } from './owners.ts';

const WAIT_LIMIT_MS = 15_000;
/** A ticket that is still empty after this was cut short, as by a full disk. */
const WRITING_MS = 2000;

interface Ticket {
  roots: string[];
  title: string;
}

const ticketsFolder = (): string => join(userFolders().data, 'locks');

/** Who holds this ticket, if it stands in the way of these roots. */
function rivalOf(name: string, roots: string[]): string | undefined {
  const path = join(ticketsFolder(), name);
  if (!isOwnerAlive(name)) return void rmSync(path, { force: true });
  const holder = `process ${Number.parseInt(name, 10)}`;
  try {
    const ticket: Ticket = JSON.parse(readFileSync(path, 'utf8'));
    return overlap(roots, ticket.roots) ? `"${ticket.title}" of ${holder}` : undefined;
  } catch (error) {
    const writtenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const isVoid = codeOf(error) === 'ENOENT' || (error instanceof SyntaxError && writtenAt < Date.now() - WRITING_MS);
    return isVoid ? undefined : holder;
  }
}

function firstRival(own: string, roots: string[]): string | undefined {
  return readdirSync(ticketsFolder())
    .map((name) => (name === own ? undefined : rivalOf(name, roots)))
    .find(Boolean);
}

export class Lock {
  /** Edits of one process queue here, and do not contend. */
  private readonly inTurn = limiter(1);

  /** Waiting ends with the signal, or at a limit. Once begun, `work` is seen through, so that it is never left half done. */
  async hold<T>(ticket: Ticket, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const name = newOwnedName();
    const path = join(ticketsFolder(), name);
    const waiting = new AbortController();
    const giveUp = (): void => waiting.abort(signal.reason);
    let holder: string | undefined;
    const timer = setTimeout(() => {
      const rival = firstRival(name, ticket.roots) ?? holder ?? 'other edits';
      const reason = `Nothing was changed: ${rival} has kept these roots locked for ${WAIT_LIMIT_MS / 1000} s.`;
      waiting.abort(new UserError(`${reason} Call again, or end that process.`));
    }, WAIT_LIMIT_MS);
    const stopWaiting = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    };
    const run = async (): Promise<T> => {
      for (;;) {
        signal.throwIfAborted();
        waiting.signal.throwIfAborted();
        try {
          putTicket(path, ticket);
          holder = firstRival(name, ticket.roots);
          if (!holder) {
            stopWaiting();
            return await work();
          }
        } finally {
          rmSync(path, { force: true });
        }
        await sleep(2 + Math.random() * 20);
      }
    };
    signal.addEventListener('abort', giveUp);
    return abortable(this.inTurn(run), waiting.signal).finally(stopWaiting);
  }
}

function putTicket(path: string, ticket: Ticket): void {
  try {
    mkdirSync(ticketsFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(path, JSON.stringify(ticket));
  } catch (error) {
    throw new UserError(`Nothing was changed, since Freshet cannot write to its data folder: ${messageOf(error)}`);
  }
}
