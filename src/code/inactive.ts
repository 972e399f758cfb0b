/** The branches of `#if` that a build leaves out. No compiler has judged them. */
import { listSome } from '../base/text.ts';
import type { Span } from '../languages/common/model.ts';
import type { CodeCall } from './call.ts';
import type { SourceFile } from './source-file.ts';

export interface InactiveCode {
  file: SourceFile;
  spans: Span[];
}

export function isAmong(spans: Span[], offset: number): boolean {
  return spans.some(([start, end]) => start <= offset && offset < end);
}

/** It is no gap, since the build has no error there either, and most files have such a branch. */
export function noteInactive(code: CodeCall, all: Iterable<InactiveCode>): void {
  const places = [...all].flatMap(({ file, spans }) =>
    spans.map(([start, end]) => {
      const lines = new Set([file.lineOf(start), file.lineOf(end - 1)]);
      return `${code.display(file.path)}:${[...lines].join('-')}`;
    }),
  );
  if (places.length > 0)
    code.notes.add(`Not judged, since the build leaves these #if branches out: ${listSome(places.sort())}.`);
}
