import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { CPP } from '../languages.ts';
import type { CheckerError, Place } from '../problem.ts';
import { pathIn, quoted, type Site, shell } from '../shell.ts';
import { type Checker, explained } from './checker.ts';

interface CompileCommand {
  directory: string;
  file: string;
  command?: string;
  arguments?: string[];
}

interface Compiled {
  errors: CheckerError[];
  /** The source and the headers of the project that it includes. */
  files: string[];
  /** Of those files' contents. */
  hash: string;
}

const SLACK = 3;

/**
 * Reads what GCC or Clang printed for one translation unit. Each recovers from an error in its own way, so only the
 * first one has to be reported.
 */
export function parseCompiler(text: string, root: string, cwd = root): CheckerError[] {
  const errors: CheckerError[] = [];
  let leadingHere: Place[] = [];
  for (const row of text.split('\n')) {
    const [, path, line, message] = /^(\S[^:]*):(\d+):(?:\d+:)? +(.*)/.exec(row) ?? [];
    if (!path || path.startsWith('In file included')) continue;
    const place = { path: pathIn(root, path, cwd), line: Number(line) };
    const error = /^(?:fatal )?error: (.*)/.exec(message);
    if (error) {
      errors.push({ ...place, message: error[1], alsoAt: leadingHere, isOptional: errors.length > 0 });
      leadingHere = [];
    } else if (/^required from/.test(message)) leadingHere.push(place);
    else if (/^note: (in expansion of|in instantiation of|expanded from)/.test(message))
      errors.at(-1)?.alsoAt?.push(place);
  }
  return errors;
}

function hashOf(root: string, files: string[]): string {
  const hash = createHash('sha1');
  for (const file of files.map((path) => join(root, path))) hash.update(existsSync(file) ? readFileSync(file) : 'gone');
  return hash.digest('hex');
}

/** The units that compiled without an error, by their command. Most edits leave most of them as they were. */
const cleanUnits = new Map<string, Compiled>();

async function compile(entry: CompileCommand, site: Site, number: number): Promise<Compiled> {
  const { root, cache } = site;
  const command = entry.command ?? entry.arguments?.map(quoted).join(' ') ?? '';
  const key = `${entry.directory} ${command}`;
  const known = cleanUnits.get(key);
  if (known && known.hash === hashOf(root, known.files)) return known;

  const source = pathIn(root, entry.file, entry.directory);
  if (!existsSync(resolve(root, source)))
    return { errors: [{ path: '', line: 0, message: `${source} is gone.` }], files: [], hash: '' };
  const rules = join(cache, `${number}.d`);
  rmSync(rules, { force: true });
  // Without warnings, `-Werror` cannot turn one compiler's taste into an error.
  const flags = `-fsyntax-only -w -fdiagnostics-color=never -MD -MF ${quoted(rules)}`;
  const output = await shell(`${command} ${flags}`, site, entry.directory);
  const included = existsSync(rules) ? (readFileSync(rules, 'utf8').match(/(?:\\ |[^\s\\])+/g) ?? []).slice(1) : [];
  const paths = included.map((path) => pathIn(root, path.replaceAll('\\ ', ' '), entry.directory));
  const files = [...new Set([source, ...paths])].filter((path) => !isAbsolute(path));
  const errors = parseCompiler(output.text, root, entry.directory);
  explained({ errors, covered: new Set(), wouldFind: () => false }, command, output);
  const compiled = { errors, files, hash: hashOf(root, files) };
  if (output.ok && !known) cleanUnits.set(key, compiled);
  return compiled;
}

/** The check is the path of a `compile_commands.json`, whose commands are run without making code. */
export const compileCommands: Checker = {
  name: 'compile-commands',
  language: CPP,
  command: /^\S*compile_commands\.json$/,
  version: 'c++ --version',
  slack: SLACK,
  detect: (root) =>
    ['compile_commands.json', 'build/compile_commands.json'].find((path) => existsSync(join(root, path))),
  async run(path, site) {
    const entries: CompileCommand[] = JSON.parse(readFileSync(resolve(site.root, path), 'utf8'));
    const units: Compiled[] = [];
    const queue = entries.entries();
    const work = async (): Promise<void> => {
      for (const [number, entry] of queue) units[number] = await compile(entry, site, number);
    };
    await Promise.all(Array.from({ length: availableParallelism() }, work));
    const judged = new Set(units.filter(({ errors }) => errors.length === 0).flatMap(({ files }) => files));
    return {
      errors: units.flatMap(({ errors }) => errors),
      covered: new Set(units.flatMap(({ files }) => files)),
      wouldFind: ({ path }) => judged.has(path),
    };
  },
};

/** A whole build, from nothing. It does not say what each unit includes, so it proves less than the compile commands. */
export const make: Checker = {
  name: 'make',
  language: CPP,
  command: /\b(cmake|make|ninja)\b/,
  version: 'c++ --version',
  slack: SLACK,
  detect: (root) => (existsSync(join(root, 'Makefile')) ? 'make -k' : undefined),
  async run(command, site) {
    const output = await shell(command, site);
    const errors = parseCompiler(output.text, site.root);
    const unlinked = /undefined reference to .*|No rule to make target .*/.exec(output.text);
    if (unlinked) errors.push({ path: '', line: 0, message: unlinked[0] });
    const sources = readdirSync(site.root, { recursive: true, encoding: 'utf8' }).filter((path) =>
      CPP.files.test(path),
    );
    const covered = new Set(sources.filter((path) => output.text.includes(basename(path))));
    return explained({ errors, covered, wouldFind: ({ path }) => output.ok && covered.has(path) }, command, output);
  },
  inOtherProjects: async (files) => files.filter((path) => /\.h\w*$/.test(path)),
};
