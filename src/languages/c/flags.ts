/** Where clang, which clangd is built on, differs from the compiler that a command was written for. */
import type { Diagnostic } from 'vscode-languageserver-protocol';
import type { ServerLink } from '../common/server.ts';
import { type Command, isForClang } from './commands.ts';

/** The default of GCC 11 to 15. Before version 16, clang's was C++14. */
export const DEFAULT_STANDARD = '-std=gnu++17';
export const CPP_SOURCE = /\.(cpp|cc|cxx)$/i;

/** Options that only the other compiler knows. */
const ABOUT_OPTIONS = /^(drv_|-W(unknown-warning-option|unused-command-line|ignored-optimization))/;
/** GCC gives these under the same options. */
const COMMON_WARNING =
  /^-W(unused-(variable|but-set-variable|function|parameter|label|value|result)|sign-compare|return-type|switch|format|reorder|parentheses|deprecated-declarations|implicit-(function-declaration|int|fallthrough)|int-conversion|incompatible-.*pointer-types|.*narrowing|macro-redefined|missing-prototypes|strict-prototypes|undef$|vla|#warnings)/;

export function isMissingInclude({ code }: Diagnostic): boolean {
  return `${code}`.startsWith('pp_file_not_found');
}

function isForMsvc({ args }: Command): boolean {
  return /\bcl(\.exe)?$/i.test(args[0]);
}

function lacksStandard(command: Command): boolean {
  const isNamed = command.args.some((arg) => /^(--?std[=:]|\/std:|@|-ansi$)/.test(arg));
  return CPP_SOURCE.test(command.file) && !isNamed && !isForClang(command) && !isForMsvc(command);
}

/** Has clangd compile `path` as the command compiles its own source. */
export function setCommand(link: ServerLink, path: string, command: Command): void {
  const [compiler, ...rest] = command.args;
  const source = command.file.split(/[\\/]/).at(-1) as string;
  const options = rest.filter((arg) => arg.startsWith('-') || arg.split(/[\\/]/).at(-1) !== source);
  const unlimited = isForMsvc(command) ? [] : ['-ferror-limit=0'];
  const compilationCommand = [
    compiler,
    ...(lacksStandard(command) ? [DEFAULT_STANDARD] : []),
    ...options,
    ...unlimited,
    path,
  ];
  link.notify('workspace/didChangeConfiguration', {
    settings: { compilationDatabaseChanges: { [path]: { workingDirectory: command.directory, compilationCommand } } },
  });
}

/** `-Werror` makes errors of clang's own warnings too, though the project's compiler never gives them. */
export function asTheBuildSees(diagnostics: Diagnostic[], command: Command | undefined): Diagnostic[] {
  if (!command || isForClang(command)) return diagnostics;
  const isStrict = command.args.includes('-Werror');
  return diagnostics
    .filter(({ code }) => !ABOUT_OPTIONS.test(`${code}`))
    .map((one) => {
      const isClangsOwn = `${one.code}`.startsWith('-W') && !COMMON_WARNING.test(`${one.code}`);
      return isStrict && isClangsOwn && one.severity === 1 ? { ...one, severity: 2 } : one;
    });
}
