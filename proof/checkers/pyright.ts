import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { PYTHON } from '../languages.ts';
import type { Verdict } from '../problem.ts';
import { pathIn, shell } from '../shell.ts';
import { belowUncheckedManifests, type Checker, explained } from './checker.ts';

const MANIFEST = /(^|\/)(pyrightconfig\.json|pyproject\.toml|setup\.py|setup\.cfg)$/;

/** A message goes on in lines that are indented further, partly with no-break spaces. */
const ERROR = /^ {2}(\S.*?):(\d+):\d+ - error: (.*(?:\n {2}[ \u00a0].*)*)/gm;

/** Reads the output of `pyright --stats --verbose`. Unlike the JSON output, it names the files that were checked. */
export function parsePyright(text: string, root: string): Verdict {
  const errors = [...text.matchAll(ERROR)].map(([, path, line, whole]) => {
    const [, message, code] = /^(.*?)(?: \((report\w+)\))?$/.exec(whole.replace(/\s+/g, ' ')) ?? [];
    return { path: pathIn(root, path), line: Number(line), code, message };
  });
  const timed = [...text.matchAll(/^\d+ms: (.+)$/gm)].map(([, file]) => file);
  const covered = new Set(timed.map((file) => pathIn(root, file.startsWith('file:') ? fileURLToPath(file) : file)));
  return { errors, covered, wouldFind: ({ path }) => covered.has(path) };
}

function configOf(root: string): object {
  const [json, toml] = ['pyrightconfig.json', 'pyproject.toml'].map((name) => join(root, name));
  if (existsSync(json)) return parseJson(readFileSync(json, 'utf8')) ?? {};
  const project: { tool?: { pyright?: object } } = existsSync(toml) ? parseToml(readFileSync(toml, 'utf8')) : {};
  return project.tool?.pyright ?? {};
}

export const pyright: Checker = {
  name: 'pyright',
  language: PYTHON,
  command: /pyright\b/,
  version: 'pyright --version',
  detect: (root) =>
    ['pyrightconfig.json', 'pyproject.toml', 'setup.py'].some((name) => existsSync(join(root, name)))
      ? 'pyright'
      : undefined,
  async run(command, site) {
    const output = await shell(`${command} --stats --verbose`, site);
    return explained(parsePyright(output.text, site.root), command, output);
  },
  async inOtherProjects(files, covered, { root }) {
    const config = configOf(root);
    // With no such setting every file is in the project, also those that the command leaves out.
    return 'include' in config || 'exclude' in config ? belowUncheckedManifests(MANIFEST, files, covered) : files;
  },
};
