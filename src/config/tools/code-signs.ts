/** Tells from an author's own text around an argument that a program which Freshet does not know will run it. */
import { HOLE, isPlainWord } from './places.ts';

const CODE_OPTION = /^(-[a-z]?[ce]|-[Ex]|--(cmd|code|execute|expr(ession)?|run|script|shell))$/;
/** What follows these is for people or for a server, whatever it looks like. */
const TEXT_OPTION =
  /^(-[mdH]|--(message|title|subject|body|description|comment|notes?|text|prompt|header|json|data[\w-]*))$/;
const CALL = /\w\(.*\0|\0.*\w\(/s;
/** A word and then an option, or an operator of the shell. */
const COMMAND_LINE = /^[\w./-]+ +--?[\w\0]|&&|\$\(|;\s|\s(\|\|?|>>?|<)\s/;

/** The text in which the hole stands, if it looks like code. One of `words` holds the hole. */
export function codeAroundHole(words: string[]): { code: string; isCommandLine: boolean } | undefined {
  const at = words.findIndex((word) => word.includes(HOLE));
  const [, option = words[at - 1] ?? '', code] = /^(?:(--[\w-]+)=)?(.*)$/s.exec(words[at]) as RegExpExecArray;
  if (TEXT_OPTION.test(option)) return undefined;
  if (CALL.test(code)) return { code, isCommandLine: false };
  const isGivenAsCode = CODE_OPTION.test(option) && !isPlainWord(code.replace(HOLE, '_'));
  return isGivenAsCode || COMMAND_LINE.test(code) ? { code, isCommandLine: true } : undefined;
}
