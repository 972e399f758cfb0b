import { resolve } from 'node:path';
import { grouped } from '../base/collections.ts';
import type { ShownRow } from '../code/shown-lines.ts';
import { languageOf } from '../languages/registry.ts';
import type { Call, Reply } from './tool.ts';

const MAX_ROWS = 5000;

/** What the rows of the various tools tell of a line. With a `version`, the tool has noted the text itself. */
type Row = { line?: number; before?: string[]; after?: string[] } & Partial<
  Record<'path' | 'name' | 'text' | 'severity' | 'version', string>
>;

function linesOf({ line = 0, name, text = '', severity, before = [], after = [] }: Row): [number, ShownRow][] {
  if (name || severity) return [[line, { text: name ?? '', isWhole: false }]];
  return [...before, text, ...after].map((one, at) => {
    const uncut = one.replace(/^…|…$/g, '');
    return [line - before.length + at, { text: uncut, isWhole: text !== '' && uncut === one }];
  });
}

/** The places that a refusal, or an edit's report, lists in its text. */
function placesIn(text: string): Row[] {
  return [...text.matchAll(/^(.{1,300}?):(\d+)[: ]/gm)].map(([, path, line]) => ({
    path,
    line: Number(line),
  }));
}

/** Remembers the line numbers of a reply, at which the caller may edit next. */
export function noteRows(
  { workspace, caller }: Pick<Call, 'workspace' | 'caller'>,
  { text, data, isError }: Reply,
): void {
  const { results = [], diff, operation } = data as { results?: Row[]; diff?: string; operation?: string };
  const all = isError || operation ? placesIn(text.replace(diff ?? '', '')) : results;
  const rows = all.slice(0, MAX_ROWS).filter(({ path, line, version }) => path && line && !version);
  for (const [path, own] of grouped(rows, (row) => row.path as string)) {
    if (!languageOf(path)) continue;
    const texts = new Map(own.flatMap(linesOf));
    caller.seen.lines.addRows(resolve(workspace.basePath, path), workspace.changes.end, texts);
  }
}
