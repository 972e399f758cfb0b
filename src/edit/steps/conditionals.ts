/** `#if` blocks. New code must not land in one that only happens to be last. */
import type { SourceFile } from '../../code/source-file.ts';

/** Where the `#endif` of an include guard begins, if the file has one around all of it. */
export function endOfGuard({ text, language }: SourceFile): number | undefined {
  const first = language?.family === 'c' ? /^[ \t]*#[ \t]*if.*\s*(?:#[ \t]*define[ \t]+(\w+))?/m.exec(text) : null;
  const isGuard = first?.[1] && new RegExp(`(?:ifndef|!\\s*defined)[\\s(]+${first[1]}\\b`).test(first[0]);
  const last = isGuard ? /^#[ \t]*endif\b.*\s*$(?![\s\S])/m.exec(text)?.index : undefined;
  return last !== undefined && blocksOpenAt(text, last).join() === `${first?.index}` ? last : undefined;
}

/** Where each begins. */
function blocksOpenAt(text: string, offset: number): number[] {
  const open: number[] = [];
  for (const { 1: word, index } of text.slice(0, offset).matchAll(/^[ \t]*#[ \t]*(if|endif)/gm)) {
    if (word === 'if') open.push(index);
    else open.pop();
  }
  return open;
}

export function isConditional(file: SourceFile, offset: number): boolean {
  if (!/^(c|csharp)$/.test(file.language?.family ?? '')) return false;
  return blocksOpenAt(file.text, offset).length > Number(endOfGuard(file) !== undefined);
}
