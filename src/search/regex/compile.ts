import { messageOf, UserError } from '../../base/errors.ts';

/**
 * Compiles a user's pattern in JavaScript's dialect. Unicode mode comes first; what only the older
 * mode allows, such as `\-` or a lone `{`, is read in that one. Compiling runs nothing.
 */
export function compileRegex(pattern: string, flags: string): RegExp {
  const [, inline = '', source] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(pattern) as RegExpExecArray;
  const allFlags = [...new Set(flags + inline)].join('');
  try {
    return new RegExp(source, `${allFlags}u`);
  } catch {
    try {
      return new RegExp(source, allFlags);
    } catch (error) {
      throw new UserError(`Invalid regular expression: ${messageOf(error).split(': ').at(-1)}.`);
    }
  }
}
