/**
 * For a server whose errors depend on the order in which it has met the files. Where a file has kept its text and its errors
 * have changed, the server starts afresh and looks at that file first. A true change shows both times, and one of order seldom does.
 */
import type { Diagnostic } from 'vscode-languageserver-protocol';
import { lastUsed } from '../../base/collections.ts';
import type { SourceFile } from '../source-file.ts';

const REMEMBERED_FILES = 5000;
/** For one state of the sources. A change that breaks more files than this is no matter of order. */
const MAX_LOOKS = 20;

const keyOf = ({ range: { start }, code }: Diagnostic): string => `${start.line}:${start.character} ${code}`;
const keysOf = (all: Diagnostic[]): Set<string> => new Set(all.filter(({ severity = 1 }) => severity === 1).map(keyOf));

interface Known {
  version: string;
  last: Set<string>;
  /** The errors that every look at this version has had. */
  lasting: Set<string>;
}

export class SecondLook {
  private readonly known = lastUsed<Known>(REMEMBERED_FILES);
  private looks = 0;

  private hasSeenChanges = false;

  /** The sources have changed. */
  reset(): void {
    this.looks = 0;
    this.hasSeenChanges = true;
  }

  /** Whether the server may hold old errors for the file, with no earlier look to tell them by. */
  isUnknown({ path, version }: SourceFile): boolean {
    return this.hasSeenChanges && this.known.get(path)?.version !== version;
  }

  async confirm(file: SourceFile, found: Diagnostic[], askAfresh: () => Promise<Diagnostic[]>): Promise<Diagnostic[]> {
    const { path, version } = file;
    const [earlier, now] = [this.known.get(path), keysOf(found)];
    const { last, lasting } = earlier?.version === version ? earlier : { last: now, lasting: now };
    // pyright may come upon an error while it looks at another file, and give it only later, when it has been mended.
    const disputed = new Set([...last, ...now].filter((key) => !(lasting.has(key) && now.has(key))));
    const isDisputed = (one: Diagnostic): boolean => disputed.has(keyOf(one));
    const confirmed =
      disputed.size > 0 && this.looks++ < MAX_LOOKS
        ? [...found.filter((one) => !isDisputed(one)), ...(await askAfresh()).filter(isDisputed)]
        : found;
    const errors = keysOf(confirmed);
    this.known.set(path, { version, last: errors, lasting: new Set([...lasting].filter((key) => errors.has(key))) });
    return confirmed;
  }
}
