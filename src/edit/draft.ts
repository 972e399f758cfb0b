/** An edit in memory. Later steps of the same transaction see it as if it were on disk. */

import { UserError } from '../base/errors.ts';
import { escapeRegExp } from '../base/glob.ts';
import { isBinary } from '../base/text.ts';
import type { CodeCall } from '../code/call.ts';
import type { Shown } from '../code/shown.ts';
import { SourceFile } from '../code/source-file.ts';
import type { Part } from '../code/symbols.ts';
import { asWord } from '../search/text/pattern.ts';

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export interface Drafted {
  before: SourceFile | undefined;
  after: SourceFile | undefined;
  /** The path that it was moved from. */
  origin?: string;
  mode?: number;
}

export interface EditHost {
  shown: Shown;
  /** Other clients edit too. */
  isShared: boolean;
  /** The real path of a file that may be written. It need not exist. */
  writable(typed: string): Promise<string>;
}

export function spliced(text: string, splices: Splice[]): string {
  let done = 0;
  let result = '';
  for (const { start, end, text: added } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < done) throw new UserError('Two changes overlap, so nothing was changed.');
    result += text.slice(done, start) + added;
    done = end;
  }
  return result + text.slice(done);
}

export class Draft {
  readonly files = new Map<string, Drafted>();
  /** Where new code stands, by name: it is checked for complexity and look-alikes. */
  readonly written: { path: string; name: string }[] = [];
  /** Names and paths that it replaces. */
  readonly respelt: [before: string, after: string][] = [];
  /** Folders to remove if they end up empty. */
  readonly vacated: string[] = [];
  /** Folders to create, empty or not, with their modes. */
  readonly madeFolders = new Map<string, number>();
  undoes: string | undefined;
  /** The symbol that its last step was aimed at. */
  target: Part | undefined;
  /** Questions through this see the draft. */
  readonly code: CodeCall;

  constructor(
    readonly onDisk: CodeCall,
    readonly host: EditHost,
  ) {
    this.code = {
      ...onDisk,
      sources: {
        read: async (path) => (this.files.has(path) ? this.files.get(path)?.after : onDisk.sources.read(path)),
      },
      drafted: () => this.changed.map(([path, { after }]) => after ?? new SourceFile(path, Buffer.alloc(0))),
      readable: async (typed) => {
        const path = await host.writable(typed).catch(() => undefined);
        return path && this.files.get(path)?.after ? { path, isFolder: false } : onDisk.readable(typed);
      },
    };
  }

  get changed(): [path: string, Drafted][] {
    return [...this.files]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .filter(([, { before, after }]) => (before && after ? !before.bytes.equals(after.bytes) : before !== after));
  }

  /** With the new names and paths in place of the old. */
  withNewSpelling(text: string): string {
    return this.respelt.reduce(
      (done, [old, fresh]) => done.replace(new RegExp(asWord(escapeRegExp(old)), 'gu'), () => fresh),
      text,
    );
  }

  /** A text file that is there. */
  async open(typed: string): Promise<SourceFile> {
    const file = await this.code.sources.read(await this.host.writable(typed));
    if (!file || isBinary(file.bytes)) throw new UserError(`${typed} ${file ? 'is binary' : 'does not exist'}.`);
    return file;
  }

  /** `planned` is the version that the change was worked out from; undefined for a new file. */
  set(path: string, planned: SourceFile | undefined, after: SourceFile | undefined, more: Partial<Drafted> = {}): void {
    const known = this.files.get(path);
    if (known && known.after?.version !== planned?.version)
      throw new UserError(`${path} changed while the edit was being planned. Call again.`);
    this.files.set(path, { before: planned, ...known, ...more, after });
  }

  splice(file: SourceFile, splices: Splice[]): SourceFile {
    const after = file.withText(spliced(file.text, splices));
    this.set(file.path, file, after);
    return after;
  }
}
