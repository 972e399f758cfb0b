/** What a user must hear of, whatever they ask next: a recovery, or a save that was kept. It is on disk until it has been told. */
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { log } from '../../base/log.ts';
import { overlap } from '../../base/paths.ts';
import { userFolders } from '../../policy/user-folders.ts';
import { namesIn } from './data-folder.ts';
import { isOwnerAlive, newOwnedName } from './owners.ts';

const KEPT = { ms: 7 * 24 * 3_600_000, count: 200 };
const TOLD = '.told';

export interface Notice {
  root: string;
  text: string;
  /** Of its file: its time, and its process. */
  name: string;
  isRecovery?: boolean;
}

const noticesFolder = (): string => join(userFolders().data, 'notices');

function onDisk(work: () => void): void {
  try {
    work();
  } catch (error) {
    log.info(`Could not keep a notice: ${messageOf(error)}`);
  }
}

/** With `name`, it takes the place of that notice. */
export function saveNotice(root: string, text: string, name = `${Date.now()}_${newOwnedName()}`): Notice {
  log.info(text);
  onDisk(() => {
    mkdirSync(noticesFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(join(noticesFolder(), name), JSON.stringify({ root, text }));
    const told = namesIn(noticesFolder()).filter((one) => one.endsWith(TOLD));
    for (const old of told.slice(0, -KEPT.count)) rmSync(join(noticesFolder(), old), { force: true });
  });
  return { root, text, name };
}

export function markTold({ name }: Notice): void {
  onDisk(() => renameSync(join(noticesFolder(), name), join(noticesFolder(), name + TOLD)));
}

function noticesIn(roots: string[], isWanted: (name: string) => boolean): Notice[] {
  const notices: Notice[] = [];
  for (const name of namesIn(noticesFolder()).filter(isWanted))
    onDisk(() => notices.push({ ...JSON.parse(readFileSync(join(noticesFolder(), name), 'utf8')), name }));
  return notices.filter(({ root }) => overlap(roots, [root]));
}

/** Those of the last days, oldest first. */
export function recentNotices(roots: string[]): Notice[] {
  return noticesIn(roots, (name) => Number.parseInt(name, 10) > Date.now() - KEPT.ms);
}

/** Those whose process ended before it could tell them. */
export function orphanedNotices(roots: string[]): Notice[] {
  return noticesIn(roots, (name) => !name.endsWith(TOLD) && !isOwnerAlive(name.split('_')[1]));
}
