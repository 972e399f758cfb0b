/** Syntax of POSIX, Perl, Python and Rust that JavaScript would silently read as other text. */
import { UserError } from '../../base/errors.ts';
import { POSIX_CLASSES } from '../../base/glob.ts';

const NAMED_CLASSES: Record<string, string> = { ...POSIX_CLASSES, ascii: '\\0-\\x7f', space: '\\s', word: '\\w' };

const ESCAPES: Record<string, string> = {
  A: 'Write ^ for the start of a line, or (?<![^]) for that of the text.',
  z: 'Write $ for the end of a line, or (?![^]) for that of the text.',
  Z: 'Write $ for the end of a line, or (?![^]) for that of the text.',
  h: 'Write [ \\t].',
  H: 'Write [^ \\t].',
  R: 'Write \\n.',
  N: 'Write [^\\n].',
  e: 'Write \\x1b.',
  a: 'Write \\x07.',
  K: 'Put what comes before it in (?<=…).',
  Q: 'Escape each sign, or search without regex.',
  b: 'Write \\b.',
  x: 'Write \\x41 or \\u{41}.',
  u: 'Write \\u0041 or \\u{41}, and with the latter escape every literal brace and bracket.',
  p: 'Write \\p{L} or \\p{Script=Greek}, and escape every literal brace and bracket.',
  P: 'Write \\P{L} or \\P{Script=Greek}, and escape every literal brace and bracket.',
};

function refuse(syntax: string, advice: string): never {
  throw new UserError(`Invalid regular expression: JavaScript's dialect has no ${syntax}. ${advice}`);
}

/** What is misread even in Unicode mode, or would only get a puzzling error. */
export function refuseForeignSyntax(tokens: string[]): void {
  for (const [at, token] of tokens.entries()) {
    if (token === '(?' && tokens[at + 1] === 'P') refuse('(?P', 'Write (?<name>…) and \\k<name>.');
    if (token[0] !== '[') continue;
    const [posix, name] = /\[:\^?([a-z]+|[<>]):\]/.exec(token) ?? [];
    if (name === '<' || name === '>') refuse(`[${posix}]`, ESCAPES.b);
    if (name && Object.hasOwn(NAMED_CLASSES, name)) refuse(`${posix}`, `Write [${NAMED_CLASSES[name]}].`);
    const isLeftOpen = tokens.includes(']', at);
    const [, operation, operand] = /(?<=[^\\[^])(&&|--|~~)(\[|\\[dwsp])/i.exec(token) ?? [];
    if (operation && (operand !== '[' || isLeftOpen))
      refuse(`${operation} in a class`, 'Put a lookahead before the class: (?![aeiou])[a-z].');
    if (isLeftOpen && /[^\\]\[\^?(\w-\w|\\[dwsp])/i.test(token))
      refuse('class inside a class', 'Write one class, as [a-cx-z], and \\[ for a bracket.');
    if (token === '[]' || (token === '[^]' && isLeftOpen))
      refuse('class that begins with a bare "]"', 'Write \\[ and \\] for brackets, also inside a class.');
  }
}

/** What only the older mode accepts, by reading it as plain characters. */
export function refuseUnknownEscapes(tokens: string[]): void {
  const pattern = tokens.join('');
  const groups = tokens.filter((token) => token === '(').length + (pattern.match(/\(\?<\w/g)?.length ?? 0);
  const escapes = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[a-zA-Z]|(b\{[a-z-]+\}|[a-zA-Z1-9])|.)/gs;
  for (const [escaped, name = ''] of pattern.matchAll(escapes)) {
    if (/^[bBdDfnrsStvwW]?$/.test(name) || (name === 'k' && /\(\?<\w/.test(pattern))) continue;
    if (!/\d/.test(name)) refuse(`${escaped} here`, ESCAPES[name[0]] ?? 'Write \\\\ for a backslash.');
    if (Number(name) > groups) refuse(`${escaped} without such a group`, 'Write a group as (…).');
  }
  const outsideClasses = tokens.map((token) => (token.length > 1 ? '_' : token)).join('');
  const [count, most] = /\{,(\d+)\}/.exec(outsideClasses) ?? [];
  if (count) refuse(count, `Write {0,${most}}.`);
}
