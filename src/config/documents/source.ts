import type { Config, ConfigHost } from '../model.ts';
import type { Modifier } from './modifiers.ts';

export interface SourceContext {
  config: Config;
  host: ConfigHost;
  /** The folder of the file that defines the document. */
  folder: string;
  modifiers: Modifier[];
  signal?: AbortSignal;
  /** Files that `generate` writes, which must not feed into themselves. */
  outputs?: ReadonlySet<string>;
  /** Records something that the source leaves out. */
  omit(message: string): void;
}

/** Enough to tell whether a source has changed. */
export interface SourceState {
  summary: string;
  /** What to watch for that, besides the trees. */
  paths: string[];
}

/** A code block whose fence is longer than any run of backticks in it. */
export function fenced(text: string, language = ''): string {
  const longest = text.includes('```')
    ? (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0)
    : 2;
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}${text.endsWith('\n') || text === '' ? '' : '\n'}${fence}`;
}

/** `doubt` is about the file's encoding. */
export function fileBlock(path: string, text: string, doubt?: string): string {
  return `###  Path: \`${path}\`\n\n${doubt ? `> ${doubt}\n\n` : ''}${fenced(text, /\.([\w+-]+)$/.exec(path)?.[1])}`;
}
