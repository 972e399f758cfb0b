import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { GO } from '../languages.ts';
import type { CheckerError, Verdict } from '../problem.ts';
import { lastLines, pathIn, shell } from '../shell.ts';
import { belowUncheckedManifests, type Checker } from './checker.ts';

interface Package {
  Dir?: string;
  GoFiles?: string[];
  CgoFiles?: string[];
  /** It is there if the package compiled. */
  Export?: string;
  Error?: Failure;
  DepsErrors?: Failure[];
}

interface Failure {
  Pos?: string;
  Err: string;
}

const LIST = 'go list -e -export -trimpath -gcflags=-e -json=Dir,GoFiles,CgoFiles,Export,Error,DepsErrors';

/** The line of the parenthesis that closes the call which is open at a place. */
function endOfCall(file: string, line: number, column: number): number {
  const [first = '', ...others] = readFileSync(file, 'utf8')
    .split('\n')
    .slice(line - 1);
  const rest = [Buffer.from(first).subarray(column - 1), ...others].join('\n');
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(
    /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|\/\/.*|\/\*[\s\S]*?\*\/|[()]/g,
  )) {
    if (token === '(') depth++;
    if (token === ')' && --depth < 0) return line + rest.slice(0, index).split('\n').length - 1;
  }
  return line;
}

function compilerErrors({ Pos, Err }: Failure, root: string): CheckerError[] {
  const errors: CheckerError[] = [];
  for (const text of `${Pos ? `${Pos}: ` : ''}${Err}`.split('\n')) {
    const [, indent, path, line, column = 1, message] = /^(\s*)(\S+\.go):(\d+)(?::(\d+))?: (.*)/.exec(text) ?? [];
    if (!path) continue;
    const place = { path: pathIn(root, path), line: Number(line) };
    if (indent) errors.at(-1)?.alsoAt?.push(place);
    else if (message.startsWith('not enough arguments')) {
      // The compiler points at the last argument, and gopls at the end of the call.
      const end = endOfCall(resolve(root, path), place.line, Number(column));
      errors.push({ ...place, message, alsoAt: [{ ...place, line: end }] });
    } else errors.push({ ...place, message, alsoAt: [] });
  }
  // An import cycle has no place.
  return errors.length > 0 ? errors : [{ path: '', line: 0, message: Err }];
}

/** Reads the output of `go list -export`, which compiles each package whose imports compile. */
export function parseGoList(text: string, root: string): Verdict {
  const packages: Package[] = JSON.parse(`[${text.replace(/^\}\s*\{/gm, '},{')}]`);
  const filesOf = ({ Dir = root, GoFiles = [], CgoFiles = [] }: Package): string[] =>
    [...GoFiles, ...CgoFiles].map((name) => pathIn(root, name, Dir));
  const wasTypeChecked = ({ Export, Error: failure }: Package): boolean =>
    Boolean(Export) || Boolean(failure?.Err.startsWith('# ') && !failure.Err.includes('syntax error'));
  const judged = new Set(packages.filter(wasTypeChecked).flatMap(filesOf));
  const failures = packages.flatMap((one) => [...(one.Error ? [one.Error] : []), ...(one.DepsErrors ?? [])]);
  // A package is compiled once more with its tests, and its dependents repeat its errors.
  const errors = failures.flatMap((failure) => compilerErrors(failure, root));
  return {
    errors: [...new Map(errors.map((error) => [`${error.path}:${error.line}:${error.message}`, error])).values()],
    covered: new Set(packages.flatMap(filesOf)),
    wouldFind: ({ path }) => judged.has(path),
  };
}

export const go: Checker = {
  name: 'go',
  language: GO,
  command: /\bgo (vet|build)\b/,
  version: 'go version',
  detect: (root) => (existsSync(join(root, 'go.mod')) ? 'go vet ./...' : undefined),
  /** `go vet` gives one type error for a package, and its own findings are warnings. So the compiler is asked. */
  async run(command, site) {
    const output = await shell(command.replace(/\bgo vet\b/, `${LIST} -test`).replace(/\bgo build\b/, LIST), site);
    if (!output.ok && output.stdout === '') throw new Error(`"${command}" failed:\n${lastLines(output.text)}`);
    return parseGoList(output.stdout, site.root);
  },
  inOtherProjects: async (files, covered) => belowUncheckedManifests(/(^|\/)go\.mod$/, files, covered),
};
