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

export class SecondLook {
  private readonly known = lastUsed<{ version: string; errors: Set<string> }>(REMEMBERED_FILES);
  private looks = 0;

  /** The sources have changed. */
  reset(): void {
    this.looks = 0;
  }

  async confirm(file: SourceFile, found: Diagnostic[], askAfresh: () => Promise<Diagnostic[]>): Promise<Diagnostic[]> {
    const { path, version } = file;
    const [last, now] = [this.known.get(path), keysOf(found)];
    const old = last?.version === version ? last.errors : now;
    const disputed = new Set([...old, ...now].filter((key) => old.has(key) !== now.has(key)));
    const isDisputed = (one: Diagnostic): boolean => disputed.has(keyOf(one));
    const confirmed =
      disputed.size > 0 && this.looks++ < MAX_LOOKS
        ? [...found.filter((one) => !isDisputed(one)), ...(await askAfresh()).filter(isDisputed)]
        : found;
    this.known.set(path, { version, errors: keysOf(confirmed) });
    return confirmed;
  }
}
