import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { TYPESCRIPT } from '../languages.ts';
import type { CheckerError, Problem, Verdict } from '../problem.ts';
import { pathIn, quoted, shell } from '../shell.ts';
import { type Checker, explained } from './checker.ts';

const ERROR = /^(?:(.+?)\((\d+),\d+\): )?error TS(\d+): (.*)/;

/** Errors of declaration files are looked for last, and only if there is no other. */
const isAboutDeclarations = ({ code = '' }: Problem): boolean => /^([49]\d{3}|2742|2883)$/.test(code);

/** After an error of syntax or in the options, tsc checks no types. These codes show that it has. */
const isAboutTypes = ({ path, code = '' }: Problem): boolean =>
  path !== '' &&
  !path.endsWith('.json') &&
  /^([2479]\d{3}|18\d{3}|61(33|38|92|96|98|99)|1192|1205|136\d|148\d)$/.test(code);

/** Reads the output of `tsc --listFiles`, which gives each project's errors and then its files. */
export function parseTsc(text: string, root: string): Verdict {
  const projects: { errors: CheckerError[]; files: Set<string> }[] = [];
  for (const line of text.split(/\r?\n/)) {
    const match = ERROR.exec(line);
    if (!match && !isAbsolute(line)) continue;
    if (projects.length === 0 || (match && projects[projects.length - 1].files.size > 0))
      projects.push({ errors: [], files: new Set() });
    const { errors, files } = projects[projects.length - 1];
    if (match) {
      const [, path, row = 0, code, message] = match;
      errors.push({ path: path ? pathIn(root, path) : '', line: Number(row), code, message });
    } else files.add(pathIn(root, line));
  }
  return {
    errors: projects.flatMap(({ errors }) => errors),
    covered: new Set(projects.flatMap(({ files }) => [...files])),
    wouldFind: (problem) =>
      projects.some(
        ({ errors, files }) =>
          files.has(problem.path) &&
          (isAboutDeclarations(problem)
            ? errors.every(isAboutDeclarations)
            : errors.length === 0 || errors.some(isAboutTypes)),
      ),
  };
}

export const tsc: Checker = {
  name: 'tsc',
  language: TYPESCRIPT,
  command: /\b(tsc|tsgo)\b/,
  version: 'tsc --version',
  detect(root) {
    const config = ['tsconfig.json', 'jsconfig.json'].find((name) => existsSync(join(root, name)));
    if (!config) return undefined;
    return readFileSync(join(root, config), 'utf8').includes('"references"')
      ? 'tsc --build'
      : `tsc -p ${config} --noEmit`;
  },
  async run(command, site) {
    // A project that is up to date lists no files.
    const force = /\s(-b|--build)\b/.test(command) ? ' --force' : '';
    const output = await shell(`${command}${force} --pretty false --listFiles`, site);
    return explained(parseTsc(output.text, site.root), command, output);
  },
  async inOtherProjects(files, _covered, site) {
    const included: string[] = [];
    for (const config of files.filter((path) => /(^|\/)[jt]sconfig[^/]*\.json$/.test(path))) {
      const { text } = await shell(`tsc -p ${quoted(config)} --listFilesOnly`, site);
      included.push(...parseTsc(text, site.root).covered);
    }
    return included;
  },
};
