/** Works out where in a command an argument stands. Undefined stands for a place that is surely data. */
import { basename } from 'node:path';
import { codeAroundHole } from './code-signs.ts';
import { COMMAND_OPTIONS, DATA_PROGRAMS, INTERPRETERS, type Interpreter, POSIX_SHELL } from './interpreters.ts';
import {
  type ArgumentPlace,
  codePlace,
  HOLE,
  isPlainWord,
  LANGUAGES,
  programPlace,
  variablePlace,
  wordPlace,
} from './places.ts';
import { ASSIGNMENT, evaluatesValues, expandedCommands, unquotedCommands } from './shell-code.ts';

const SCRIPT_FILE = /\.([cm]?[jt]sx?|py|sh|pl|rb|php|lua|r|jl|ps1)$/i;
/** Options by which many programs take a command. */
const COMMAND_OPTION = /^--([\w-]+-)?(command|exec|eval|extcmd|rsh|upload-pack|receive-pack|program)(=|$)/;

function programName(word: string): string {
  return basename(word.replaceAll('\\', '/'))
    .toLowerCase()
    .replace(/\.(exe|cmd|bat|com)$/, '')
    .replace(/(?<=[a-z])-?\d[\d.]*[a-z]?$/, '');
}

function hasHole(word: string | undefined): boolean {
  return word?.includes(HOLE) ?? false;
}

function assignmentPlace(word: string): ArgumentPlace | undefined {
  return variablePlace(word.split('=')[0]);
}

/** The place in one command of a shell, which may begin with assignments. */
function shellCommandPlace(reader: string, command: string[]): ArgumentPlace | undefined {
  const words = command.slice(command.findIndex((word) => hasHole(word) || !ASSIGNMENT.test(word)));
  const word = words.find(hasHole) as string;
  const isAssigned = ASSIGNMENT.test(word) && (word === words[0] || words[0] === 'export');
  return isAssigned ? assignmentPlace(word) : commandPlace(words, reader);
}

/** A plain word is safe from the shell, and must also be safe from the command that the shell gives it to. */
function shellPlace(reader: string, code: string): ArgumentPlace {
  const words = unquotedCommands(code).find((command) => command.some(hasHole)) as string[];
  const [, , substitution] = /^[^\0]*(\$\(|`)([^)`\0]*\0.*)/s.exec(words.find(hasHole) as string) ?? [];
  const inner = substitution ? shellPlace(reader, substitution) : shellCommandPlace(reader, words);
  return {
    ...(inner ?? wordPlace(reader)),
    accepts: (text) => isPlainWord(text) && (inner?.accepts(text) ?? true),
    isInShell: POSIX_SHELL.test(reader),
  };
}

/** A parameter of `sh -c CODE` stands wherever the code puts it. */
function parameterPlace(reader: string, code: string, parameters: string[]): ArgumentPlace | undefined {
  const places = expandedCommands(code, parameters).flatMap(
    (command) => (command.some(hasHole) && shellCommandPlace(reader, command)) || [],
  );
  if (evaluatesValues(code)) places.push(wordPlace(reader, '='));
  // The outer shell would not expand a variable that is left in a parameter.
  return (
    places[0] && { ...places[0], isInShell: false, accepts: (text) => places.every((place) => place.accepts(text)) }
  );
}

/** Where nothing else is known, the author's text around the hole may show that it is code. */
function splicedPlace(reader: string, words: string[]): ArgumentPlace | undefined {
  const found = codeAroundHole(words);
  if (!found) return undefined;
  const place = found.isCommandLine ? shellPlace(reader, found.code) : codePlace(reader, found.code, LANGUAGES.other);
  // It is not known to be a shell, so it cannot be left to expand variables.
  return { ...place, isInShell: false };
}

/** Reads the arguments of one interpreter from left to right, up to the hole. */
class ArgumentWalk {
  private program: 'code' | 'script' | undefined;
  private operand: Interpreter['operand'];
  private leading: number;
  private takesOptions = true;
  /** All the arguments, while `words` are those yet to be read. */
  private readonly line: string[];

  constructor(
    private readonly name: string,
    private readonly interpreter: Interpreter,
    private readonly words: string[],
  ) {
    this.line = [...words];
    this.operand = interpreter.operand;
    this.leading = interpreter.leading ?? 0;
  }

  place(): ArgumentPlace | undefined {
    const { words, interpreter } = this;
    // Reading a word takes it off the list, so the hole is always ahead.
    for (;;) {
      const word = words.shift() as string;
      const mayBeKeyword = this.takesOptions && !this.program;
      if (this.takesOptions && word === '--') this.takesOptions = false;
      else if (mayBeKeyword && interpreter.subcommands?.test(word)) continue;
      else {
        const isKeyword = [
          interpreter.codeFlag,
          interpreter.script,
          interpreter.code,
          interpreter.flags,
          interpreter.settings,
        ].some((one) => one?.test(word));
        const isOption = this.takesOptions && (word.startsWith('-') || (mayBeKeyword && isKeyword));
        const found = isOption ? this.readOption(word) : this.readOperand(word);
        if (found) return found.place;
      }
    }
  }

  private code(first: string): { place: ArgumentPlace } | undefined {
    const { name, words } = this;
    const { language, takesRest } = this.interpreter;
    this.gotProgram('code');
    const code = takesRest ? [first, ...words].join(language === 'shell' ? ' ' : '\n') : first;
    if (!hasHole(code)) return undefined;
    return { place: language === 'shell' ? shellPlace(name, code) : codePlace(name, code, language) };
  }

  private gotProgram(kind: 'code' | 'script'): void {
    this.program = kind;
    if (this.interpreter.optionsEnd === 'program') this.takesOptions = false;
  }

  private readOption(word: string): { place: ArgumentPlace | undefined } | undefined {
    const { name, words, interpreter } = this;
    const valueFor = (option: RegExp | undefined): string | undefined => {
      const match = option?.exec(word);
      return match ? word.slice(match[0].length) || (words.shift() as string) : undefined;
    };
    if (interpreter.codeFlag?.test(word)) {
      this.operand = 'code';
      if (!interpreter.settings?.test(word)) return undefined;
    }
    if (interpreter.flags?.test(word)) return undefined;
    const code = valueFor(interpreter.code);
    if (code !== undefined) return this.code(code);
    if (interpreter.namedData?.test(word)) return words.splice(0, 2).some(hasHole) ? { place: undefined } : undefined;
    // In `node --test --watch`, the option that chooses the program has no value.
    if (interpreter.script?.exec(word)?.[0] === word && words[0].startsWith('--')) {
      this.gotProgram('script');
      return undefined;
    }
    for (const kind of ['script', 'loads', 'settings', 'data'] as const) {
      const value = valueFor(interpreter[kind]);
      if (value === undefined) continue;
      if (kind === 'script') this.gotProgram('script');
      if (!hasHole(value)) return undefined;
      if (kind === 'data') return { place: this.operand === 'command' ? assignmentPlace(value) : undefined };
      // A test runner or a linter is there to be given files.
      const isSetting = kind === 'settings' || (/^(-l|(--)?test)$/.test(word) && kind === 'script');
      return { place: isSetting ? wordPlace(name) : programPlace(name, value) };
    }
    if (hasHole(word)) return { place: /^--[\w-]+=/.test(word) ? wordPlace(name) : programPlace(name) };
    if (word.includes('=') || words[0].startsWith('-')) return undefined;
    // The next word may be the value of this unknown option, or the program. Later words are safe only under the first reading.
    if (hasHole(words[0]) || SCRIPT_FILE.test(words[0]) || isInterpreter(words[0])) return undefined;
    words.shift();
    return undefined;
  }

  private readOperand(word: string): { place: ArgumentPlace | undefined } | undefined {
    const { name, words, interpreter } = this;
    if (this.leading > 0) {
      this.leading--;
      // In an editor, an operand that begins with `+` is a command.
      return hasHole(word) ? { place: wordPlace(name, interpreter.code?.test('+') ? '+' : '') } : undefined;
    }
    if (!this.program && this.operand === 'command') {
      if (!ASSIGNMENT.test(word)) return { place: commandPlace([word, ...words], name) };
      return hasHole(word) ? { place: assignmentPlace(word) } : undefined;
    }
    if (!this.program && this.operand === 'script') {
      return { place: hasHole(word) ? programPlace(name, word) : unknownPlace(word, words, true) };
    }
    // A shell reads no option after its code; `node -p CODE` does.
    if (!this.program && POSIX_SHELL.test(name)) return this.code(word) ?? { place: parameterPlace(name, word, words) };
    if (!this.program || (interpreter.takesRest && this.program === 'code')) return this.code(word);
    if (hasHole(word)) return { place: splicedPlace(name, this.line) ?? this.inputPlace(word) };
    if (interpreter.optionsEnd !== 'never') this.takesOptions = false;
    return undefined;
  }

  /** An operand after the program is data, unless it can still be an option, or Perl's `<>` would open it as a pipe. */
  private inputPlace(word: string): ArgumentPlace | undefined {
    const mayBeOption = this.takesOptions && word.startsWith(HOLE);
    const isOpened = this.name === 'perl';
    if (!mayBeOption && !isOpened) return undefined;
    const accepts = (text: string): boolean =>
      !(mayBeOption && text.startsWith('-')) && !(isOpened && /^\s*(\||\+?[<>])|\|\s*$/.test(text));
    return { reader: this.name, kind: 'code', accepts };
  }
}

/** The command that an option such as `--exec` is given, if the hole is in it. */
function commandOptionPlace(name: string, words: string[], option: RegExp): ArgumentPlace | undefined {
  const at = words.findIndex(hasHole);
  const joined = option.exec(words[at])?.[0];
  if (joined) return shellPlace(name, words[at].slice(joined.length));
  const previous = words[at - 1] ?? '';
  return option.exec(previous)?.[0] === previous && !previous.endsWith('=') ? shellPlace(name, words[at]) : undefined;
}

function gitPlace(words: string[]): ArgumentPlace | undefined {
  const at = words.findIndex(hasHole);
  const takesValue = /^(-[cC]|--(git-dir|work-tree|namespace|config-env))$/;
  const commandAt = words.findIndex((word, index) => !word.startsWith('-') && !takesValue.test(words[index - 1] ?? ''));
  const command = words[commandAt];
  const isGlobal = commandAt < 0 || at < commandAt;
  // Very many settings name a program.
  const setting = (key: string): ArgumentPlace | undefined =>
    /^user\.(name|email)\b/.test(key) ? undefined : programPlace('git');
  if (/^(-c|--config(-env)?)$/.test(words[at - 1] ?? '') && (isGlobal || command === 'clone'))
    return setting(words[at]);
  if (/^(-c|--config(-env)?=|--exec-path=)/.test(words[at]) && (isGlobal || command === 'clone'))
    return programPlace('git');
  if (at === commandAt) return wordPlace('git');
  if (isGlobal) return undefined;
  if (command === 'config') {
    const key = words.slice(commandAt + 1, at).find((word) => word.includes('.'));
    return key ? setting(key) : wordPlace('git');
  }
  const runs = /^(submodule|bisect)$/.test(command) ? words.findIndex((word) => /^(foreach|run)$/.test(word)) : -1;
  if (runs >= 0 && runs < at)
    return shellPlace(
      'git',
      words
        .slice(runs + 1)
        .join(' ')
        .replace(/^(--\w+ )+/, ''),
    );
  const short = { rebase: /^-x/, difftool: /^-x/, clone: /^-u/, grep: /^-O(?=.)/, 'filter-branch': /^--\w+-filter$/ }[
    command
  ];
  return (
    commandOptionPlace('git', words, COMMAND_OPTION) ??
    (short instanceof RegExp ? commandOptionPlace('git', words, short) : undefined)
  );
}

function findPlace(words: string[]): ArgumentPlace | undefined {
  const before = words.slice(0, words.findIndex(hasHole));
  const start = before.findLastIndex((word) => /^-(exec|ok)(dir)?$/.test(word));
  const hasEnded = before.some((word, at) => at > start && (word === ';' || (word === '+' && before[at - 1] === '{}')));
  return start < 0 || hasEnded ? undefined : commandPlace(words.slice(start + 1), 'find');
}

/** make expands every argument, and a target with `=` in it sets a variable, such as `SHELL`. */
function makePlace(words: string[]): ArgumentPlace {
  const at = words.findIndex(hasHole);
  const word = words[at];
  if (/^(-[fE]|--(file|makefile|eval))$/.test(words[at - 1] ?? '') || /^(-[fE]|--(file|makefile|eval)=)/.test(word))
    return programPlace('make', word);
  if (!/^[^\0]*=/.test(word)) return wordPlace('make', '=');
  return assignmentPlace(word) ?? wordPlace('make');
}

const OWN_READERS = new Map<string, (words: string[]) => ArgumentPlace | undefined>([
  ['git', gitPlace],
  ['find', findPlace],
  ['make', makePlace],
  ['gmake', makePlace],
]);

function interpreterNamed(name: string): Interpreter | undefined {
  return INTERPRETERS.find(({ names }) => names.test(name));
}

function isInterpreter(word: string): boolean {
  const name = programName(word);
  return name.length > 1 && (OWN_READERS.has(name) || interpreterNamed(name) !== undefined);
}

/** Whether a script's argument is more likely a program than one of the script's own words, such as `make` or `watch`. */
function startsCommand([word, ...rest]: string[]): boolean {
  const interpreter = interpreterNamed(programName(word));
  const takesCode = interpreter?.operand === 'code' && interpreter.language !== 'shell';
  return takesCode || rest[0].startsWith('-') || /\s/.test(rest.find(hasHole) as string);
}

/** Any program may be a wrapper, so an interpreter's name later in the line counts. */
function unknownPlace(name: string, words: string[], isScript: boolean): ArgumentPlace | undefined {
  const holeAt = words.findIndex(hasHole);
  for (const [at, word] of words.slice(0, holeAt).entries()) {
    if (!isInterpreter(word) || (isScript && !startsCommand(words.slice(at)))) continue;
    const place = commandPlace(words.slice(at), word);
    // In `kubectl get node NAME`, it was no program after all.
    if (place) return place.kind === 'program' && at + 1 === holeAt ? wordPlace(place.reader) : place;
  }
  return splicedPlace(name, words);
}

/** The name to judge a program by, given the file that it leads to. BusyBox goes by the name that it is called by. */
export function effectiveProgram(program: string, realPath: string): string {
  return !isInterpreter(program) && isInterpreter(realPath) && programName(realPath) !== 'busybox' ? realPath : program;
}

/** `words` begin with the program, and one of them holds the hole. `starter` is what starts that program. */
export function commandPlace([program, ...words]: string[], starter: string): ArgumentPlace | undefined {
  if (hasHole(program)) return programPlace(starter, program);
  const name = programName(program);
  const own = OWN_READERS.get(name);
  if (own) return own(words);
  const subcommandAt = words.slice(0, words.findIndex(hasHole)).findIndex((word) => /^(exec|run|dlx|x)$/.test(word));
  const runner = subcommandAt < 0 ? undefined : interpreterNamed(`${name} ${words[subcommandAt]}`);
  if (runner) return new ArgumentWalk(name, runner, words.slice(subcommandAt + 1)).place();
  const interpreter = interpreterNamed(name);
  if (interpreter) return new ArgumentWalk(name, interpreter, words).place();
  const ownOption = COMMAND_OPTIONS.get(name);
  return (
    commandOptionPlace(name, words, COMMAND_OPTION) ??
    (ownOption && commandOptionPlace(name, words, ownOption)) ??
    (DATA_PROGRAMS.test(name) ? undefined : unknownPlace(name, words, false))
  );
}
