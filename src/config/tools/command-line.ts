/** Turns a configured command into argv, so that a caller's argument never becomes code or an option. */

import { resolve } from 'node:path';
import which from 'which';
import { UserError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { realFolder, realOrSame } from '../../policy/roots.ts';
import type { RunTool } from '../schema.ts';
import { isFalse, type Placeholder } from '../variables.ts';
import { commandPlace, effectiveProgram } from './argument-place.ts';
import { type Bindings, type Piece, shownPieces, textOfPieces } from './bindings.ts';
import { type ArgumentPlace, HOLE, isPlainWord, variablePlace } from './places.ts';

export interface CommandLine {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** For the reply. */
  shown: string;
}

function refuseCode(name: string, interpreter: string): never {
  const variable = name.toUpperCase().replace(/\W/g, '_');
  throw new UserError(
    `The argument "${name}" would become part of code that ${interpreter} runs, and is more than a plain word, or could act as code there. ` +
      `To pass any text, give the command env: {${variable}: "{{${name}}}"} and use "$${variable}" in the code.`,
  );
}

function isFree(piece: Piece, bindings: Bindings): piece is Piece & { from: 'argument' } {
  return piece.from === 'argument' && !bindings.isListed(piece.placeholder.name);
}

function isVariable(piece: Piece): piece is Piece & { from: 'variable' | 'environment' | 'unknown' } {
  return piece.from === 'variable' || piece.from === 'environment' || piece.from === 'unknown';
}

/** Where one piece stands. The caller's other arguments are masked, so that none can change how the line is read. */
function placeOf(wanted: Piece, program: string, args: Piece[][], bindings: Bindings): ArgumentPlace | undefined {
  const masked = (piece: Piece): string => (isFree(piece, bindings) ? piece.text.replace(/[^-].*/s, '_') : piece.text);
  const words = args.map((pieces) => pieces.map((piece) => (piece === wanted ? HOLE : masked(piece))).join(''));
  return commandPlace([program, ...words], program);
}

function checkPlace(piece: Piece, findPlace: () => ArgumentPlace | undefined, bindings: Bindings): void {
  if (!isFree(piece, bindings) || typeof piece.value === 'number' || /^\d*$/.test(piece.text)) return;
  const { name } = piece.placeholder;
  const place = findPlace();
  if (!place || place.accepts(piece.text)) return;
  if (place.kind === 'code') refuseCode(name, place.reader);
  if (bindings.isNarrowed(name) && isPlainWord(piece.text)) return;
  throw new UserError(
    `The argument "${name}" would choose the code that ${place.reader} runs. ` +
      'The tool can allow that with an enum in its schema or, for a plain word, with a pattern.',
  );
}

/** A shell expands `${NAME}` itself, and safely. So such a variable is left to it, and put in its environment. */
function forShell(
  piece: Piece & { placeholder: Placeholder },
  env: NodeJS.ProcessEnv,
  own: Record<string, string>,
): Piece {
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
    if (isFree(piece, bindings) && /["%!\r\n]/.test(piece.text)) refuseCode(piece.placeholder.name, 'cmd.exe');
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
  if (!pieces.some((piece) => isFree(piece, bindings))) return path;
  const real = realFolder(path, 'The working folder');
  if (place.rootPaths.some((root) => isWithin(root, real))) return real;
  throw new UserError(`An argument leads the working folder to ${real}, which is outside the roots.`);
}

/** The file that a program's name leads to, through `PATH` and links. */
function realProgram(program: string, cwd: string, env: NodeJS.ProcessEnv): string {
  const path = /[\\/]/.test(program) ? resolve(cwd, program) : which.sync(program, { nothrow: true, path: env.PATH });
  return path ? realOrSame(path) : program;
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
  const templates = { ...tool.env, ...command.env };
  const own = Object.fromEntries(Object.entries(templates).map(([name, value]) => [name, bindings.text(value)]));
  const env = { ...variables.sources.environment, ...own };

  const args = command.args
    .flatMap((arg) => (typeof arg === 'string' ? arg : isSkipped(arg.when, bindings) ? [] : arg.name))
    .map((template) => bindings.pieces(template))
    .filter((pieces) => pieces.length !== 1 || pieces[0].from !== 'omitted');
  const program = variables.expand(written);
  if ([...args.map(textOfPieces), ...Object.values(own)].some((text) => text.includes('\0'))) {
    throw new UserError('An argument holds a NUL character, which no command can be given.');
  }
  if (process.platform === 'win32') checkForBatchFile(program, args.flat(), bindings);
  const cwd = workingFolder(tool, command, bindings, place);
  const reader = effectiveProgram(program, realProgram(program, cwd, env));
  const checked = args.map((pieces) =>
    pieces.map((piece) =>
      isVariable(piece) && placeOf(piece, reader, args, bindings)?.isInShell ? forShell(piece, env, own) : piece,
    ),
  );
  let optionsEnded = false;
  for (const pieces of checked) {
    if (!optionsEnded) checkOption(pieces, bindings);
    optionsEnded ||= pieces.length === 1 && pieces[0].from === 'author' && pieces[0].text === '--';
    for (const piece of pieces) checkPlace(piece, () => placeOf(piece, reader, checked, bindings), bindings);
  }
  for (const [name, value] of Object.entries(templates)) {
    for (const piece of bindings.pieces(value)) checkPlace(piece, () => variablePlace(name), bindings);
  }

  const line = { program, args: checked.map(textOfPieces), env, cwd };
  return { ...line, shown: [written, ...checked.map(shownPieces)].map(quoted).join(' ') };
}
