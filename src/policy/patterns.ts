import { messageOf, UserError } from '../base/errors.ts';

export const DELIMITED = /^([/#~@%!])(.+)\1([imsuxADU]*)$/s;

/** A pattern in PHP's manner, such as `/secret/i` or `#^a/b#`, or undefined for any other text. */
export function delimitedRegex(text: string, extraFlags = ''): RegExp | undefined {
  const match = DELIMITED.exec(text);
  if (!match) return undefined;
  const [, , body, flags] = match;
  // JavaScript would read these as plain letters or sets, and so silently match something else.
  const foreign = /[xADU]/.exec(flags)?.[0] ?? /(?<!\\)(?:\\\\)*\\[AZzhHRKGQXe]|\[:\w+:\]/.exec(body)?.[0];
  if (foreign) throw new UserError(`The pattern ${text} uses ${foreign}, which JavaScript's regular expressions lack.`);
  const [, inline = '', source] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(body.replaceAll('(?P<', '(?<')) as RegExpExecArray;
  const unicode = /\\p\{/i.test(source) ? 'u' : '';
  try {
    return new RegExp(source, [...new Set(flags.replace('u', '') + inline + unicode + extraFlags)].join(''));
  } catch (error) {
    throw new UserError(`The pattern ${text} is invalid: ${messageOf(error).split(': ').at(-1)}.`);
  }
}
