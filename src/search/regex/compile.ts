import { messageOf, UserError } from '../../base/errors.ts';

/**
 * Compiles a user's pattern in JavaScript's dialect. Unicode mode comes first; what only the older
 * mode allows, such as a lone `{`, is read in that one. Compiling runs nothing.
 */
export function compileRegex(pattern: string, flags: string): RegExp {
  const [, inline = '', typed] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(pattern) as RegExpExecArray;
  // Unicode mode refuses an escape that is not needed, as in `\"`.
  const source = typed.replace(/\\(.)/gs, (escaped, sign: string) =>
    /[ !"#%&',:;<=>@_`~-]/.test(sign) ? `\\x${sign.charCodeAt(0).toString(16)}` : escaped,
  );
  const allFlags = [...new Set(flags + inline)].join('');
  try {
    return new RegExp(source, `${allFlags}u`);
  } catch {
    // The older mode would read these as plain letters, and silently find something else.
    const foreign = /\\[AZzhRKQ]|\\[xpP]\{|\[:\w+:\]/.exec(source.replaceAll('\\\\', ''))?.[0];
    if (foreign) {
      throw new UserError(
        `Invalid regular expression: in JavaScript's dialect, ${foreign} means nothing here. Use ^, $, \\d, \\u{41} or a class; with \\p{…}, escape every literal brace.`,
      );
    }
    try {
      return new RegExp(source, allFlags);
    } catch (error) {
      throw new UserError(`Invalid regular expression: ${messageOf(error).split(': ').at(-1)}.`);
    }
  }
}
