/** One recursive watch, as Windows and macOS offer. Its barrier is a cookie: a file whose event comes after all earlier ones. */
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rm, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, sep } from 'node:path';
import { watchTree } from './events.ts';

const COOKIE = 'freshet-cookie-';
const COOKIE_LIMIT_MS = 2000;

export interface TreeListener {
  /** `names` lead from the root to the entry. With `isRenamed`, it may have come or gone. */
  event(names: string[], isRenamed: boolean): void;
  lost(): void;
}

export class TreeWatch {
  readonly close: () => void;
  private readonly waiting = new Map<string, () => void>();

  /** Throws as `fs.watch` does. */
  constructor(
    private readonly root: string,
    listener: TreeListener,
  ) {
    const lost = (): void => {
      listener.lost();
      for (const arrived of this.waiting.values()) arrived();
    };
    const hear = (type: string, below: string | null): void => {
      if (!below) lost();
      else if (basename(below).startsWith(COOKIE)) this.waiting.get(basename(below))?.();
      else listener.event(below.split(sep), type === 'rename');
    };
    this.close = watchTree(root, hear, lost);
  }

  /** Cookies go where no one minds them, so a root needs a `.git` folder. */
  static hasCookieFolder(root: string): boolean {
    return Boolean(statSync(join(root, '.git'), { throwIfNoEntry: false })?.isDirectory());
  }

  /** Resolves once earlier events have come; to false if that could not be shown. */
  barrier(): Promise<boolean> {
    const name = COOKIE + randomBytes(6).toString('hex');
    const path = join(this.root, '.git', name);
    return new Promise((resolve) => {
      const finish = (hasArrived: boolean): void => {
        clearTimeout(timer);
        this.waiting.delete(name);
        // A virus scanner may hold it for a moment.
        rm(path, { force: true, maxRetries: 3 }, () => resolve(hasArrived));
      };
      const timer = setTimeout(finish, COOKIE_LIMIT_MS, false);
      this.waiting.set(name, () => finish(true));
      try {
        writeFileSync(path, '');
      } catch {
        finish(false);
      }
    });
  }
}

let selfTest: Promise<boolean> | undefined;

/** Whether a write in a folder that was there before the watch is heard before the cookie. Under Wine it is not. */
export function treeEventsArriveInTime(): Promise<boolean> {
  selfTest ??= (async () => {
    const root = realpathSync.native(mkdtempSync(join(tmpdir(), 'freshet-')));
    for (const name of ['.git', 'old']) mkdirSync(join(root, name));
    let heard = false;
    const event = (names: string[]): void => {
      heard ||= names.at(-1) === 'new';
    };
    const watch = new TreeWatch(root, { event, lost: () => {} });
    // The first cookie shows that the watch has begun.
    const hasBegun = await watch.barrier();
    writeFileSync(join(root, 'old', 'new'), '');
    const works = hasBegun && (await watch.barrier()) && heard;
    watch.close();
    rmSync(root, { recursive: true, force: true });
    return works;
  })().catch(() => false);
  return selfTest;
}
