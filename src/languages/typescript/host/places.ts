/** Between the compilers' offsets and the protocol's positions. They do not agree on what ends a line. */

import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type TS from 'typescript-5.9';
import type * as lsp from 'vscode-languageserver-protocol';
import { countUpTo, lastUsed } from '../../../base/collections.ts';
import { type Link, withoutLinks } from '../projects/links.ts';
import type { Disk } from './disk.ts';

export class Places {
  private readonly lines = lastUsed<{ text: string; starts: number[] }>(2000);

  constructor(
    private readonly disk: Disk,
    private readonly links: Link[],
  ) {}

  /** One path for a file, by whichever link a compiler has reached it. */
  pathOf(name: string): string {
    return withoutLinks(this.links, resolve(name));
  }

  uriOf(name: string): string {
    return pathToFileURL(this.pathOf(name)).href;
  }

  offsetOf(name: string, { line, character }: lsp.Position): number {
    return (this.lineStarts(name)[line] ?? 0) + character;
  }

  positionOf(name: string, offset: number): lsp.Position {
    const starts = this.lineStarts(name);
    const line = countUpTo(starts, offset) - 1;
    return { line, character: offset - starts[line] };
  }

  rangeOf(name: string, { start, length }: TS.TextSpan): lsp.Range {
    return { start: this.positionOf(name, start), end: this.positionOf(name, start + length) };
  }

  private lineStarts(name: string): number[] {
    const text = this.disk.readFile(name) ?? '';
    const known = this.lines.get(name);
    if (known?.text === text) return known.starts;
    const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), ({ index, 0: end }) => index + end.length)];
    this.lines.set(name, { text, starts });
    return starts;
  }
}
