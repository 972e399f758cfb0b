/** Remarks on the code that an edit has written: what is complex, and what is like other code. */

import { dirname } from 'node:path';
import { Gaps } from '../base/gaps.ts';
import { isComplex, MIN_TOKENS, measuredAmong, measuredIn, similarity } from '../code/analysis.ts';
import type { CodeCall } from '../code/call.ts';
import { sourceFiles, wordPattern } from '../code/candidates.ts';
import { kinOf } from '../code/mentions.ts';
import { describePart } from '../code/symbols.ts';
import { qualifiedName } from '../languages/common/model.ts';
import type { Draft } from './draft.ts';

const MAX_LOOK_ALIKE_FILES = 24;

/** Look-alikes are sought in the same file, and in those that call what the new code calls most distinctively. */
export async function remarksOnNewCode({ written, files }: Draft, code: CodeCall): Promise<string[]> {
  const remarks: string[] = [];
  for (const { path, name } of written.slice(0, 10)) {
    const file = files.get(path)?.after;
    const all = file ? await measuredIn(file) : [];
    for (const one of all
      .filter(({ declaration }) => declaration.name === name || declaration.containers.at(-1) === name)
      .slice(0, 10)) {
      const title = qualifiedName(one.declaration);
      if (isComplex(one))
        remarks.push(`${title} is complex: cyclomatic ${one.cyclomatic}, cognitive ${one.cognitive}.`);
      if (one.tokens < MIN_TOKENS) continue;
      const [rarest] = one.calls.map((call) => call.name).sort((a, b) => b.length - a.length);
      const pattern = rarest ? wordPattern(rarest) : undefined;
      const quiet = { ...code, gaps: new Gaps() };
      const near = await sourceFiles(
        { ...(await code.search(pattern ? undefined : dirname(path)).catch(() => code.search())), gaps: quiet.gaps },
        kinOf(code, path).own,
        pattern,
      );
      const others = await measuredAmong(quiet, near.filter((other) => other !== path).slice(0, MAX_LOOK_ALIKE_FILES));
      const twin = [...all, ...others].find((other) => similarity(one, other) > 0);
      if (twin)
        remarks.push(`${title} is ${Math.round(similarity(one, twin) * 100)}% like ${describePart(code, twin)}.`);
    }
  }
  return remarks;
}
