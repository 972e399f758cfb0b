/** Turns a configured command into argv, so that a caller's argument never becomes code or an option. */

import { basename, resolve } from 'node:path';
import which from 'which';
import { UserError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { realFolder } from '../../policy/roots.ts';
import type { RunTool } from '../schema.ts';
import { isFalse } from '../variables.ts';
import { type Bindings, type Piece, shownPieces, textOfPieces } from './bindings.ts';

export interface CommandLine {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** For the reply. */
  shown: string;
}

interface Interpreter {
  program: RegExp;
  /** The option after which code comes. Without one, code is the first argument that is no option. */
  option?: RegExp;
  /** Whether all later arguments are code too. */
  takesRest?: boolean;
}

const POSIX_SHELL = /^(ba|z|da|k|mk|a)?sh$/;
const INTERPRETERS: Interpreter[] = [
  { program: POSIX_SHELL, option: /^-[a-z]*c[a-z]*$/ },
  { program: /^(fish|t?csh|su|runuser|flock|script|npx|npm)$/, option: /^(-[a-z]*c|--command|--call)(=|$)/ },
  { program: /^cmd$/, option: /^\/[ck]/i, takesRest: true },
  { program: /^pwsh$/, option: /^-c(ommand)?$/i, takesRest: true },
  { program: /^(powershell|ssh|watch)$/, takesRest: true },
  { program: /^(python[\d.]*|py)$/, option: /^-[a-zA-Z]*c$/ },
  { program: /^(node|bun|deno|tsx)$/, option: /^(-p?e|-p|--eval|--print|eval)(=|$)/ },
  { program: /^(perl|ruby|lua|osascript|rscript)$/, option: /^-[a-z]*[eE]$/ },
  { program: /^php$/, option: /^-r$/ },
  { program: /^([gm]?awk|sed)$/ },
];
/** Nothing here means anything to a shell, in or out of quotes. */
const PLAIN_WORD = /^(?!-)[\p{L}\p{N}_@+=:,./-]*$/u;

function programName(word: string): string {
  return basename(word.replaceAll('\\', '/'))
    .toLowerCase()
    .replace(/\.exe$/, '');
}

/** The entries of argv that some program in it will run as code, each with that program's name. */
function codeEntries(words: string[]): Map<number, string> {
  const code = new Map<number, string>();
  // A wrapper such as `env` or `docker exec` puts the interpreter later in the line.
  words.forEach((word, at) => {
    const name = programName(word);
    const interpreter = INTERPRETERS.find(({ program }) => program.test(name));
    if (!interpreter) return;
    const { option, takesRest } = interpreter;
    const from = option ? words.findIndex((later, index) => index > at && option.test(later)) : at;
    if (from < 0) return;
    if (option) code.set(from, name);
    for (let index = from + 1; index < words.length; index++) {
      code.set(index, name);
      if (!takesRest && !/^[-+]/.test(words[index]) && !/^[-+][oF]$/.test(words[index - 1])) break;
    }
  });
  return code;
}

function refuseCode(name: string, interpreter: string): never {
  const variable = name.toUpperCase().replace(/\W/g, '_');
  throw new UserError(
    `The argument "${name}" would become part of code that ${interpreter} runs, and is more than a plain word. ` +
      `To pass any text, give the command env: {${variable}: "{{${name}}}"} and use "$${variable}" in the code.`,
  );
}

/** A shell expands `${NAME}` itself, and safely. So such a variable is left to it, and put in its environment. */
function forShell(piece: Piece, env: NodeJS.ProcessEnv, own: Record<string, string>): Piece {
  if (piece.from === 'author' || piece.from === 'argument' || piece.from === 'omitted') return piece;
  const { name, source } = piece.placeholder;
  if (!source.startsWith('$') || (piece.from === 'variable' && name.includes('-'))) return piece;
  if (piece.from !== 'unknown' && !Object.hasOwn(own, name)) env[name] = piece.text;
  return { from: 'author', text: source };
}

/** A batch file is read by cmd.exe, where no quoting keeps these signs from meaning something. */
function checkForBatchFile(program: string, pieces: Piece[], bindings: Bindings): void {
  const isBatchFile =
    /\.(cmd|bat)$/i.test(which.sync(program, { nothrow: true }) ?? '') ||
    /\.(cmd|bat)$|^\.\.?[\\/][^.]*$/i.test(program);
  for (const piece of isBatchFile ? pieces : []) {
    if (piece.from === 'argument' && /["%!\r\n]/.test(piece.text) && !bindings.isListed(piece.placeholder.name))
      refuseCode(piece.placeholder.name, 'cmd.exe');
  }
}

function checkOption(pieces: Piece[], bindings: Bindings): void {
  // An author's lone dash is completed by an argument as surely as an argument can begin one.
  const first = pieces.find((piece) => !/^-*$/.test(piece.text) || (piece.from === 'argument' && piece.text !== ''));
  if (first?.from !== 'argument' || !first.text.startsWith('-') || bindings.isNarrowed(first.placeholder.name)) return;
  throw new UserError(
    `The argument "${first.placeholder.name}" begins with "-", so the command would take it for an option. ` +
      'The tool can allow that with "--" earlier in args, or with an enum, a pattern or a numeric type in its schema.',
  );
}

export interface ToolPlace {
  root: string;
  /** The folder of the file that defines the tool. */
  folder: string;
  rootPaths: string[];
}

function workingFolder(
  tool: RunTool,
  command: RunTool['commands'][number],
  bindings: Bindings,
  place: ToolPlace,
): string {
  const pieces = bindings.pieces([command.workingDir, tool.workingDir].find((dir) => dir && dir !== '.') ?? '');
  const typed = textOfPieces(pieces);
  const path = typed === '' ? place.folder : resolve(place.root, typed);
  const isFree = pieces.some((piece) => piece.from === 'argument' && !bindings.isListed(piece.placeholder.name));
  if (!isFree) return path;
  const real = realFolder(path, 'The working folder');
  if (place.rootPaths.some((root) => isWithin(root, real))) return real;
  throw new UserError(`An argument leads the working folder to ${real}, which is outside the roots.`);
}

function quoted(word: string): string {
  return /^[\w@%+=:,./${}-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function isSkipped(when: string | undefined, bindings: Bindings): boolean {
  // A name that nothing defines is as false as an omitted argument.
  const truth = (piece: Piece): string => (piece.from === 'unknown' ? (piece.placeholder.fallback ?? '') : piece.text);
  return when !== undefined && isFalse(bindings.pieces(when).map(truth).join(''));
}

export function commandLine(
  tool: RunTool,
  command: RunTool['commands'][number],
  bindings: Bindings,
  place: ToolPlace,
): CommandLine {
  const { variables } = bindings;
  const written = (command.cmd ?? command.name) as string;
  const own = Object.fromEntries(
    Object.entries({ ...tool.env, ...command.env }).map(([name, value]) => [name, bindings.text(value)]),
  );
  const env = { ...variables.sources.environment, ...own };

  const args = command.args
    .flatMap((arg) => (typeof arg === 'string' ? arg : isSkipped(arg.when, bindings) ? [] : arg.name))
    .map((template) => bindings.pieces(template))
    .filter((pieces) => pieces.length !== 1 || pieces[0].from !== 'omitted');
  const program = variables.expand(written);
  const code = codeEntries([program, ...args.map(textOfPieces)]);
  if (process.platform === 'win32') checkForBatchFile(program, args.flat(), bindings);
  let optionsEnded = false;
  const checked = args.map((pieces, at) => {
    const interpreter = code.get(at + 1);
    if (!optionsEnded) checkOption(pieces, bindings);
    optionsEnded ||= pieces.length === 1 && pieces[0].from === 'author' && pieces[0].text === '--';
    if (!interpreter) return pieces;
    for (const piece of pieces) {
      if (piece.from !== 'argument' || PLAIN_WORD.test(piece.text) || typeof piece.value === 'number') continue;
      if (!bindings.isListed(piece.placeholder.name)) refuseCode(piece.placeholder.name, interpreter);
    }
    return POSIX_SHELL.test(interpreter) ? pieces.map((piece) => forShell(piece, env, own)) : pieces;
  });

  const line = { program, args: checked.map(textOfPieces), env, cwd: workingFolder(tool, command, bindings, place) };
  if ([...line.args, ...Object.values(own)].some((text) => text.includes('\0'))) {
    throw new UserError('An argument holds a NUL character, which no command can be given.');
  }
  return { ...line, shown: [written, ...checked.map(shownPieces)].map(quoted).join(' ') };
}
