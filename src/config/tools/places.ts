/** The kinds of place that an argument can have in a command, and which values are safe in each. */

/** Stands for the argument in the words of a command. No real word can hold it. */
export const HOLE = '\0';

/** A place that is not surely data. */
export interface ArgumentPlace {
  /** The program, or the variable, that gives the place its meaning. */
  reader: string;
  /** `program`: the argument chooses what is run. */
  kind: 'code' | 'program';
  accepts(text: string): boolean;
  /** Whether it is in the code of a POSIX shell, which can expand variables itself. */
  isInShell?: boolean;
}

/** Nothing here means anything to a shell, in or out of quotes. */
const PLAIN_WORD = /^(?!-)[\p{L}\p{N}_@+=:,./-]*$/u;
const NUMBER = /^\d+(\.\d+)?$/;
const NAME = /^[\p{L}\p{N}_]+$/u;

export function isPlainWord(text: string): boolean {
  return PLAIN_WORD.test(text);
}

export function wordPlace(reader: string, forbidden = ''): ArgumentPlace {
  const accepts = (text: string): boolean => isPlainWord(text) && ![...forbidden].some((sign) => text.includes(sign));
  return { reader, kind: 'code', accepts };
}

/** In `scripts/{{name}}.sh`, the author has chosen a folder of programs, which the argument cannot leave. */
export function programPlace(reader: string, word = HOLE): ArgumentPlace {
  const hasFolder = /^[^\s=]*\w[^\s=]*[/\\][\w.-]*\0/.test(word);
  return { reader, kind: 'program', accepts: (text) => hasFolder && /^\w[\w.-]*$/.test(text) };
}

export interface Language {
  /** Its strings and regular expressions. The first sign in each is the delimiter. */
  literals: RegExp;
  /** What is inert outside them. */
  bare: RegExp;
  /** Signs that act even inside them. */
  active?: string;
}

const STRING = /"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'/;
const SLASHED = /\/(?:\\.|[^\\/])*\//;
const SUBSTITUTION = /(?<![a-zA-Z$@.])(?:s|y|tr)([/|#,:@!%=+~])(?:(?:\\.|(?!\1)[^\\])*\1){2}/;
const PERL_QUOTE = /\b(?:q[qw]?|m)(?:\([^()]*\)|\{[^{}]*\})/;

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'gs');
}

/** A bare word is a command in sed (`eid` runs `id`), and a call in Perl and Ruby. */
export const LANGUAGES = {
  sed: { literals: anyOf(SUBSTITUTION, SLASHED), bare: NUMBER },
  perl: { literals: anyOf(SUBSTITUTION, PERL_QUOTE, STRING, SLASHED), bare: NUMBER, active: '@' },
  ruby: { literals: anyOf(STRING, SLASHED), bare: NUMBER },
  withRegexes: { literals: anyOf(STRING, SLASHED), bare: NAME },
  jq: { literals: anyOf(STRING), bare: /^(?!env\b)[\p{L}\p{N}_.]+$/u },
  other: { literals: anyOf(STRING), bare: NAME },
} satisfies Record<string, Language>;

export function codePlace(reader: string, code: string, { literals, bare, active = '' }: Language): ArgumentPlace {
  const literal = [...code.matchAll(literals)].find(([text]) => text.includes(HOLE))?.[0];
  if (literal) return wordPlace(reader, literal.replace(/^\w+/, '')[0] + active);
  if (/^\s*\.?\0\s*$/.test(code) && (reader !== 'jq' || !code.includes('.'))) return programPlace(reader);
  return { reader, kind: 'code', accepts: (text) => bare.test(text) || NUMBER.test(text) };
}

const CODE_VARIABLE = new RegExp(
  `^(${[
    'PATH|PATHEXT|COMSPEC|SHELL|BASH_ENV|BASH_FUNC_.*|SHELLOPTS|BASHOPTS|PROMPT_COMMAND|PS4|ZDOTDIR|HOME|XDG_CONFIG_HOME',
    '(LD|DYLD)_\\w+|GCONV_PATH|NODE_(OPTIONS|PATH)|BUN_OPTIONS|NPM_CONFIG_(NODE_OPTIONS|SCRIPT_SHELL|USERCONFIG)',
    'PYTHON(PATH|HOME|STARTUP|WARNINGS|BREAKPOINT|USERBASE)|PYTEST_(ADDOPTS|PLUGINS)|PERL5?(OPT|LIB|DB)|RUBY(OPT|LIB)',
    'PHPRC|PHP_INI_SCAN_DIR|LUA_(INIT|C?PATH).*|AWK(LIB)?PATH|(_|JDK_)?JAVA_(TOOL_)?OPTIONS|(JAVA|MAVEN|GRADLE)_OPTS',
    'CLASSPATH|DOTNET_STARTUP_HOOKS|(GNU)?MAKEFLAGS|MAKEFILES|CC|CXX|GOFLAGS|RUSTFLAGS|RUSTC(_WRAPPER)?|TAR_OPTIONS',
    'GIT_(SSH|SSH_COMMAND|PROXY_COMMAND|EXTERNAL_DIFF|EXEC_PATH|CONFIG.*)|\\w*(PAGER|EDITOR|ASKPASS)|VISUAL|LESS(OPEN|CLOSE)|RSYNC_RSH',
  ].join('|')})$`,
  'i',
);

/** Undefined for a variable that no common program takes code, options or a search path from. */
export function variablePlace(name: string): ArgumentPlace | undefined {
  return name.includes(HOLE) || CODE_VARIABLE.test(name)
    ? programPlace(`a program that reads ${name.replace(HOLE, '…')}`)
    : undefined;
}
