import type { Countdown } from '../base/countdown.ts';
import type { Gaps } from '../base/gaps.ts';
import type { Search } from '../search/view.ts';
import type { LanguageServers } from './servers/servers.ts';
import type { SourceFile } from './source-file.ts';
import type { Sources } from './sources.ts';

/** What one request's questions about code need from the workspace. */
export interface CodeCall {
  sources: Pick<Sources, 'read'>;
  /** Files that an edit has changed in memory only. `sources` and `search` give these; a server must be shown them. */
  drafted?(): SourceFile[];
  servers: LanguageServers;
  signal: AbortSignal;
  /** When it runs out, no language server is waited for any more. */
  time: Countdown;
  /** What should have been looked at and was not. */
  gaps: Gaps;
  /** Other remarks for the reply. */
  notes: Set<string>;
  /** The roots, or one file or folder of them, past the barrier. */
  search(path?: string): Promise<Search>;
  /** The real path of what a caller has typed, if its contents may be read. */
  readable(typed: string): Promise<{ path: string; isFolder: boolean }>;
  /** Whether the config's `exclude` hides it. */
  hides(path: string): boolean;
  display(path: string): string;
  /** Told which files are about to be parsed for a symbol, so that their server can start meanwhile. */
  expect?(paths: string[]): void;
  report(activity: string): void;
}
