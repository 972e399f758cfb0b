import { errorAt } from './parser.ts';

const GROUPS = 'Only < and > make a group, as in *.<js|ts>. Quote other brackets to search for them.';

/** Groups and lists of other languages, which would fall apart into terms that mean something else. */
const FOREIGN: [syntax: RegExp, advice: string][] = [
  [/\([^()]*\|[^()]*\)|\{[^{}]*\|[^{}]*\}/, GROUPS],
  [/(?<=[!|]\s?)\([^()]*\s[^()]*\)|(?<=^|\s)\([^()]*\s[^()]*\)(?=\s?\|)/, GROUPS],
  [/(?<=[^\s!|<]!|@)\([^()]*\)|(?<=!)\([^()]*\*[^()]*\)/, GROUPS],
  [/\{[^{}\s]*,\s[^{}]*\}/, 'A list in braces takes no spaces, as in *.{js,ts}.'],
  [/(?<=(?:^|[\s!])\*\.\w+)[,;](?=\s?\*\.)/, 'Only | separates alternatives, as in *.js|*.ts.'],
  [/\\\|(?![^\s|]*\\)/, 'Write | alone for "either", and end a folder with / before it.'],
  [/(?<=^|[\s!])\\<\w+\\>/, 'Write ww: before a term for a whole word.'],
];

/** `syntax` is the query with NUL for each character that is quoted, or belongs to a regular expression or a text. */
export function refuseForeignGroups(query: string, syntax: string): void {
  if (!/[({,;\\]/.test(syntax)) return;
  for (const [pattern, advice] of FOREIGN) {
    const at = syntax.search(pattern);
    if (at >= 0) throw errorAt(query, at, advice);
  }
}
