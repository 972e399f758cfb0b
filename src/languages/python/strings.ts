/** What a name means in a string, a template or a file of settings. */
import type { NameUse, Role } from '../common/late-binding.ts';

/** As in `patch("pkg.mod.name")`, and in an entry point such as `tool = pkg.mod:name`. */
const PATH_BEFORE = /^(?:[\w.-]+ *= *)?((?:[\p{L}\p{N}_]+[.:])*)$/u;
const PATH_AFTER = /^(?:\.[\p{L}\p{N}_]+)*(?:\(\))?$/u;
const KEYWORDS = /\b(?:and|as|async|await|def|elif|else|for|from|if|import|in|is|not|or|raise|return|with|yield)\b/g;
const IN_PLACEHOLDER = /(?:\{[{%][^{}]*|\{[\w.[\]]*)\.$/;

/** `before` and `after` are the rest of the string. */
export function useInText(at: number, before: string, after: string): NameUse {
  const qualifier = PATH_AFTER.test(after) ? PATH_BEFORE.exec(before)?.[1].split(/[.:]/).slice(0, -1) : undefined;
  if (qualifier && (qualifier.length > 0 || (before === '' && after.startsWith('.'))))
    return { at, role: 'path', qualifier, isQuoted: true };
  return { at, role: IN_PLACEHOLDER.test(before) ? 'template' : roleInLine(before, after), isQuoted: true };
}

/** Programs write code as text, to run it later. Two words in a row tell a sentence from that. */
function roleInLine(before: string, after: string): Role {
  const [start, end] = [before.slice(before.lastIndexOf('\n') + 1), after.split('\n')[0]];
  if (/\b[a-z]\w+ +[a-z]\w+/i.test(`${start}name${end}`.replace(KEYWORDS, ';'))) return 'text';
  if (start.endsWith('.')) return 'template';
  return end.startsWith('(') || /\bimport /.test(start) ? 'code' : 'text';
}

export function useInOtherFile({ text }: { text: string }, at: number, name: string): NameUse {
  const [before, after] = [text.slice(Math.max(0, at - 300), at), text.slice(at + name.length, at + name.length + 300)];
  if (IN_PLACEHOLDER.test(before)) return { at, role: 'template', isQuoted: true };
  const isValue = /^[\w.]*["']?\s*(?:[,\]#]|$)/m.exec(after)?.index === 0;
  const use = isValue ? useInText(at, /[\w.:]*$/.exec(before)?.[0] ?? '', '') : undefined;
  return use ?? { at, role: 'text', isQuoted: true };
}
