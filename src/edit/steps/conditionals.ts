/** `#if` blocks. New code must not land in one that only happens to be last. */
import type { SourceFile } from '../../code/source-file.ts';
import type { Span } from '../../languages/common/model.ts';

interface Block {
  /** From its `#if` to the start of its first `#else`, `#elif` or `#endif`. */
  first: Span;
  end: number;
}

/** The blocks in order of their starts, and the text with its comments blanked out. */
function blocksOf({ text, language }: SourceFile): { blocks: Block[]; code: string } {
  const hasDirectives = language?.edits.hasDirectives;
  const blank = (found: string): string => (found[0] === '/' ? found.replace(/[^\n]/g, ' ') : found);
  const code = hasDirectives ? text.replace(/"(?:\\.|[^"\\\n])*"|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, blank) : '';
  const [blocks, open]: Block[][] = [[], []];
  for (const { 0: line, 1: word, index } of code.matchAll(/^[ \t]*#[ \t]*(if|el|endif).*/gm)) {
    if (word === 'if') open.push(blocks[blocks.push({ first: [index, code.length], end: code.length }) - 1]);
    const block = word === 'endif' ? open.pop() : open.at(-1);
    if (block && word !== 'if') block.first[1] = Math.min(block.first[1], index);
    if (block && word === 'endif') block.end = index + line.length;
  }
  return { blocks, code };
}

/** The block that the file's code belongs in: an include guard, or one that is around all of it. */
function guardAmong({ blocks: [block], code }: ReturnType<typeof blocksOf>): Block | undefined {
  if (!block || code.slice(block.end).trim() !== '') return undefined;
  const definesItself = /^\s*#\s*if(?:ndef|\s*!\s*defined)[\s(]+(\w+)\b.*\s*#\s*define\s+\1\b/.test(
    code.slice(...block.first),
  );
  return definesItself || code.slice(0, block.first[0]).trim() === '' ? block : undefined;
}

/** Where the inside of the file's guard begins and ends, if it has one. */
export function insideGuard(file: SourceFile): Span | undefined {
  const found = blocksOf(file);
  const [start, end] = guardAmong(found)?.first ?? [];
  if (start === undefined || end === undefined) return undefined;
  const opening = /.*(?:\s*#\s*define[ \t]+\w+[ \t\d]*$)?/m.exec(found.code.slice(start)) as RegExpExecArray;
  return [start + opening[0].length, end];
}

/** Gives the test of whether an offset is in a block other than the guard. */
export function conditionalIn(file: SourceFile): (offset: number) => boolean {
  const found = blocksOf(file);
  const guard = guardAmong(found);
  return (offset) => found.blocks.some((block) => block.first[block === guard ? 1 : 0] <= offset && offset < block.end);
}
