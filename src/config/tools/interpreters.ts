/** How the programs that run code, or other programs, read their arguments. What is not listed is not taken for data. */
import { LANGUAGES, type Language } from './places.ts';

/** Each pattern of options matches an option's name. What follows it in the word is its value; or else the next word is. */
export interface Interpreter {
  /** Without a folder, version or extension. */
  names: RegExp;
  /** `shell` stands for any language of commands. */
  language: Language | 'shell';
  /** What the first operand is, unless an option has given the program. */
  operand: 'script' | 'code' | 'command';
  /** How many operands, such as a host or a duration, come before that one. */
  leading?: number;
  /** Words that come before the options, or among them, and change nothing. */
  subcommands?: RegExp;
  /** Options that take no value. */
  flags?: RegExp;
  /** Options whose value is code. */
  code?: RegExp;
  /** A flag that makes the first operand code. */
  codeFlag?: RegExp;
  /** Options whose value names the program. */
  script?: RegExp;
  /** Options whose value names further code to load. */
  loads?: RegExp;
  /** Options whose value is some setting. */
  settings?: RegExp;
  /** Options whose value is data, and those that take a name and then data. */
  data?: RegExp;
  namedData?: RegExp;
  /** Where it stops reading options. Default: at the first operand. */
  optionsEnd?: 'program' | 'never';
  /** Whether all that follows the first code is code too. */
  takesRest?: boolean;
}

export const POSIX_SHELL = /^(r?ba|z|da|[mo]?k|a|ya|po)?sh$/;
const SHELL_COMMAND = /^(-[a-z]*c|--(command|call)(=|$))/;

/** Programs that run none of their operands, whatever those look like. */
export const DATA_PROGRAMS =
  /^([ef]?grep|rg|ag|ack|echo|printf|test|\[\[?|cat|ls|head|tail|wc|diff|cp|mv|rm|mkdir|touch|curl)$/;

/** Options that take a command in one program only. */
export const COMMAND_OPTIONS = new Map([
  ['rsync', /^-[a-z]*e/],
  ['tar', /^(-[a-z]*[IF]|--(checkpoint-action|(info|new-volume)-script)(=|$))/],
  ['split', /^--filter(=|$)/],
  ['rg', /^--(pre|hostname-bin)(=|$)/],
  ['ag', /^--pager(=|$)/],
  ['ack', /^--pager(=|$)/],
]);

function wrapper(names: RegExp, more: Partial<Interpreter> = {}): Interpreter {
  return { names, language: 'shell', operand: 'command', ...more };
}

export const INTERPRETERS: Interpreter[] = [
  {
    names: POSIX_SHELL,
    language: 'shell',
    operand: 'script',
    codeFlag: /^-[a-zA-Z]*c[a-zA-Z]*$/,
    flags: /^([-+][a-np-zA-NP-Z]+|--(login|norc|noprofile|posix|verbose))$/,
    settings: /^[-+][a-zA-Z]*[oO]$/,
    loads: /^--(rcfile|init-file)$/,
  },
  { names: /^(fish|t?csh|nu|xonsh|elvish)$/, language: 'shell', operand: 'script', code: SHELL_COMMAND },
  {
    names: /^(su|sg|script)$/,
    language: 'shell',
    operand: 'code',
    leading: 1,
    code: SHELL_COMMAND,
    optionsEnd: 'never',
  },
  { names: /^cmd$/, language: 'shell', operand: 'code', flags: /^\/[adqsu]$/i, code: /^\/[ck]/i, takesRest: true },
  ...(['script', 'code'] as const).map(
    (operand): Interpreter => ({
      names: operand === 'script' ? /^pwsh$/ : /^powershell$/,
      language: 'shell',
      operand,
      flags: /^-no\w+$/i,
      code: /^-c(o(m(m(a(nd?)?)?)?)?)?$/i,
      script: /^-f(ile)?$/i,
      settings: /^-(ex\w*|ep|w\w*)$/i,
      optionsEnd: 'program',
      takesRest: true,
    }),
  ),
  {
    names: /^ssh$/,
    language: 'shell',
    operand: 'code',
    leading: 1,
    flags: /^-[46AaCfnqTtvXxY]+$/,
    settings: /^-[pliJLRD]/,
    loads: /^-[oF]/,
    takesRest: true,
  },
  { names: /^(watch|eval|parallel)$/, language: 'shell', operand: 'code', settings: /^-[nj]/, takesRest: true },
  { names: /^(source|\.)$/, language: 'shell', operand: 'script' },
  {
    names: /^(pythonw?|pypy|py|ipython)$/,
    language: LANGUAGES.other,
    operand: 'script',
    flags: /^-([bBdEiIOPqsSuvx]+|[\d.]+)$/,
    code: /^-[bBdEiIOPqsSuvx]*c/,
    script: /^-[bBdEiIOPqsSuvx]*m/,
    settings: /^-[WX]/,
    optionsEnd: 'program',
  },
  {
    names: /^(node|nodejs|bun|deno|tsx|ts-node|zx)$/,
    language: LANGUAGES.withRegexes,
    operand: 'script',
    subcommands: /^(run|watch)$/,
    flags: /^(-A|--(no-|allow-|trace-|enable-|expose-)[\w-]+|--(watch|inspect))$/,
    codeFlag: /^(-p|--print|eval)$/,
    code: /^(-p?e|--eval(=|$)|--print=)/,
    script: /^(--(test|run)|test|task)$/,
    loads: /^(-r|--[\w-]*(require|import|loader|preload|config|file|reporter)(=|$))/,
    data: /^--(test-(name|skip)-pattern|filter)(=|$)/,
  },
  {
    names: /^perl$/,
    language: LANGUAGES.perl,
    operand: 'script',
    flags: /^-([acnpstTuUwWl\d]*(i[.\w~]*)?|C\w*)$/,
    code: /^-[acnpstTuUwWl\d]*[eE]/,
    loads: /^-[acnpstTuUwWl\d]*[MmIF]/,
  },
  {
    names: /^j?ruby$/,
    language: LANGUAGES.ruby,
    operand: 'script',
    flags: /^-[acdlnpsvwW\d]*(i[.\w~]*)?$/,
    code: /^-[acdlnpsvwW\d]*e/,
    loads: /^-[rI]/,
  },
  {
    names: /^php(-cli|-cgi)?$/,
    language: LANGUAGES.other,
    operand: 'script',
    flags: /^-[nqH]$/,
    code: /^(-[nq]*[rBRE]|--(run|process-(begin|code|end))(=|$))/,
    script: /^(-[fFl]|--file(=|$))/,
    loads: /^-[dcz]/,
  },
  {
    names: /^(lua|luajit|osascript|rscript|r|julia|groovy|scala|elixir|tclsh|expect|guile)$/,
    language: LANGUAGES.other,
    operand: 'script',
    code: /^(-[eEc]|--eval(=|$))/,
    loads: /^-[lLr]/,
  },
  {
    names: /^(java|dotnet|go run)$/,
    language: LANGUAGES.other,
    operand: 'script',
    flags: /^-(ea|race|server|X\w+)$/,
    script: /^(-jar|-m|--module)$/,
    loads: /^(-(cp|classpath|javaagent|exec|toolexec)\b|--class-path\b)/,
    optionsEnd: 'program',
  },
  {
    names: /^([gmn]?|original-|go)awk$/,
    language: LANGUAGES.withRegexes,
    operand: 'code',
    code: /^(-e|--source(=|$))/,
    script: /^(-[fE]|--(file|exec)(=|$))/,
    loads: /^(-[il]|--(include|load)(=|$))/,
    data: /^(-[vF]|--(assign|field-separator)(=|$))/,
  },
  {
    names: /^g?sed$/,
    language: LANGUAGES.sed,
    operand: 'code',
    flags: /^(-[nErsuz]*(i[.\w~]*)?|--(quiet|silent|regexp-extended|in-place|null-data|separate|posix|sandbox))$/,
    code: /^(-[nErsuz]*e|--expression(=|$))/,
    script: /^(-[nErsuz]*f|--file(=|$))/,
    optionsEnd: 'never',
  },
  {
    names: /^(jq|gojq|jaq|yq)$/,
    language: LANGUAGES.jq,
    operand: 'code',
    subcommands: /^(e|eval)$/,
    flags:
      /^(-[acCeijMnrRsS]+|--((raw|compact|join)-(in|out)put|null-input|slurp|sort-keys|tab|exit-status|(json)?args))$/,
    script: /^(-f|--from-file)$/,
    settings: /^--indent$/,
    namedData: /^--(arg|argjson|slurpfile|rawfile)$/,
    optionsEnd: 'never',
  },
  {
    names: /^(sqlite|duckdb)$/,
    language: LANGUAGES.other,
    operand: 'code',
    leading: 1,
    flags: /^--?(batch|bail|box|column|csv|(no)?header|json|line|list|markdown|readonly|safe|table)$/,
    code: /^--?(cmd|c)$/,
    loads: /^--?init$/,
    optionsEnd: 'never',
    takesRest: true,
  },
  {
    names: /^(psql|mysql|mariadb|sqlcmd|mongosh)$/,
    language: LANGUAGES.other,
    operand: 'code',
    // Their operands are databases and users.
    leading: Number.POSITIVE_INFINITY,
    flags: /^-[AtXNBs]+$/,
    code: /^(-[AtXqNBs]*[ceQ]|--(command|execute|eval|init-command)(=|$))/,
    loads: /^(-[fi]|--(file|pager)(=|$))/,
    settings: /^-[dhpuvDPSU]/,
    optionsEnd: 'never',
  },
  {
    names: /^([gn]?vim|vi|view|ex)(\.\w+)?$/,
    language: LANGUAGES.other,
    operand: 'code',
    // Their operands are files.
    leading: Number.POSITIVE_INFINITY,
    flags: /^(-[eEsnNR]+|--(headless|clean))$/,
    code: /^(-[eEsnNR]*c|--cmd$|\+)/,
    loads: /^-[uUSl]/,
    optionsEnd: 'never',
  },
  wrapper(/^env$/, { flags: /^-[i0v]?$/, settings: /^-[uC]/, code: /^(-[iv]*S|--split-string(=|$))/, takesRest: true }),
  wrapper(/^(sudo|doas|runuser)$/, { flags: /^-[EHnkS]+$/, settings: /^-[ug]/, code: SHELL_COMMAND }),
  wrapper(/^(nohup|nice|ionice|time|setsid|stdbuf|busybox|command|exec|strace|xvfb-run|cross-env|wsl)$/, {
    flags: /^-[pvf\d]+$/,
    settings: /^-[ncioe]/,
  }),
  wrapper(/^(timeout|flock|chroot|taskset|gosu)$/, {
    leading: 1,
    flags: /^-[nxv]$/,
    settings: /^-[skw]/,
    code: SHELL_COMMAND,
  }),
  wrapper(/^xargs$/, { flags: /^-[0rtx]+$/, settings: /^-[adInLPs]/ }),
  wrapper(/^(npx|pnpx|bunx|uvx|(npm|pnpm|yarn|bun|bundle|composer) (exec|dlx|x)|(uv|poetry|pipenv|pipx|conda) run)$/, {
    flags: /^(-[yq]|--(yes|no|no-install|quiet|frozen|locked))$/,
    code: SHELL_COMMAND,
    loads: /^(-p|--(package|with|from)(=|$))/,
  }),
  wrapper(/^((docker|podman)(-compose)? (exec|run)|kubectl exec)$/, {
    leading: 1,
    flags: /^(-[ditT]+|--(rm|init|interactive|tty|detach|no-deps|read-only))$/,
    settings: /^(-[uwvpnc]|--(user|workdir|volume|name|network)(=|$))/,
    data: /^(-e|--env(=|$))/,
    loads: /^--entrypoint(=|$)/,
  }),
];
