import { messageOf, UserError } from '../../base/errors.ts';
import { refuseForeignSyntax, refuseUnknownEscapes } from './foreign-syntax.ts';
import { refuseGrepEscapes } from './grep-escapes.ts';
import { tokensOf } from './tokens.ts';

/**
 * Compiles a user's pattern in JavaScript's dialect, and refuses one that seems meant in another. Unicode mode comes
 * first; what only the older mode allows, such as a lone `{`, is read in that one. Compiling runs nothing.
 */
export function compileRegex(pattern: string, flags: string): RegExp {
  const [, inline = '', typed] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(pattern) as RegExpExecArray;
  const tokens = tokensOf(typed);
  refuseForeignSyntax(tokens);
  refuseGrepEscapes(tokens);
  // Unicode mode refuses an escape that is not needed, as in `\"`.
  const source = typed.replace(/\\(.)/gs, (escaped, sign: string) =>
    /[ !"#%&',:;<=>@_`~-]/.test(sign) ? `\\x${sign.charCodeAt(0).toString(16)}` : escaped,
  );
  const allFlags = [...new Set(flags + inline)].join('');
  try {
    return new RegExp(source, `${allFlags}u`);
  } catch {
    refuseUnknownEscapes(tokens);
    try {
      return new RegExp(source, allFlags);
    } catch (error) {
      throw new UserError(`Invalid regular expression: ${messageOf(error).split(': ').at(-1)}.`);
    }
  }
}
