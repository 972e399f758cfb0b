/** Reads a shell's code just far enough to tell which commands it runs, and with which words. */

const TOKEN = /(?:\\.|'[^']*'|"(?:\\.|[^\\"])*"|\$\{[^}]*\}|[<>]&|[^\s;&|()`])+|[;&|()`\n]/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^\\"])*)"/gs;
const KEYWORD = /^(if|then|elif|else|do|while|until|!|\{)$/;
const ALL_PARAMETERS = /^"?\$(?:[@*]|\{[@*][^}]*\})"?$/;
const PARAMETER = /\$(?:([\d@*])|\{(\d+|[@*])[^}]*\})/g;
const SUBSTITUTION = /\$\(([^()]*)\)|`([^`]*)`/g;
const ARITHMETIC = /\(\([^()]*\)\)/g;
/** `eval`, and the forms of arithmetic, in which bash runs the subscript of `a[$(command)]`. */
const EVALUATES = [
  /(^|[\s;&|(`])(eval|let|(declare|local|typeset) +-\w*[in]\w*)\s/,
  /\(\(|\$\[|\[\[.*\s-(eq|ne|[lg][te]|v)\s/,
  /\$\{!|\$\{\w+:[\s\d:]*[$a-z]|\w\[\$/i,
];

export const ASSIGNMENT = /^([\w\0]+)=/;

/** The words of each command as they are written, quotes and all. */
function commandsOf(code: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of code.matchAll(TOKEN)) {
    const words = commands[commands.length - 1];
    if (/^[;&|()`\n]$/.test(token)) commands.push([]);
    else if (words.length > 0 || !KEYWORD.test(token)) words.push(token);
  }
  return commands;
}

export function unquotedCommands(code: string): string[][] {
  return commandsOf(code).map((words) => words.map((word) => word.replace(QUOTED, '$1$2')));
}

function withParameters(code: string, parameters: string[]): string[][] {
  const all = parameters.slice(1);
  const expand = (text: string): string =>
    text.replace(PARAMETER, (_, short, long) =>
      /[@*]/.test(short ?? long) ? all.join(' ') : (parameters[short ?? long] ?? ''),
    );
  const expandWord = (word: string): string[] | string =>
    ALL_PARAMETERS.test(word)
      ? all
      : word.replace(
          new RegExp(`${QUOTED.source}|[^'"]+`, 'gs'),
          (bare, single, double) => single ?? expand(double ?? bare),
        );
  const nested = [...code.matchAll(SUBSTITUTION)].flatMap(([, inParentheses, inTicks]) =>
    commandsOf(inParentheses ?? inTicks),
  );
  return [...commandsOf(code), ...nested].map((words) => words.flatMap(expandWord));
}

/** The commands once the shell has put in its parameters, before and after each `shift`. `parameters` begin with `$0`. */
export function expandedCommands(code: string, parameters: string[]): string[][] {
  const shifts = [...code.matchAll(/\bshift\b *(\d*)/g)].reduce((sum, [, count]) => sum + Number(count || 1), 0);
  const most = shifts > 0 && /\bdone\b/.test(code) ? parameters.length : shifts;
  const commands = code.replace(ARITHMETIC, '');
  return parameters.slice(0, most + 1).flatMap((_, count) => withParameters(commands, parameters.slice(count)));
}

/** Whether the code reads some value as code again, which a parameter may reach through any variable. */
export function evaluatesValues(code: string): boolean {
  return EVALUATES.some((form) => form.test(code));
}
