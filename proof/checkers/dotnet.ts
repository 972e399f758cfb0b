import { readdirSync } from 'node:fs';
import { CSHARP } from '../languages.ts';
import type { CheckerError, Verdict } from '../problem.ts';
import { pathIn, shell } from '../shell.ts';
import { belowUncheckedManifests, type Checker, explained } from './checker.ts';

const ERROR = /^\s*(?:\d+(?::\d+)?>)?(.+?)(?:\((\d+),[\d,]+\))? ?: error (\w+): (.*?)(?: \[([^[\]]+proj)(?:::.*)?\])?$/;

/** Reads MSBuild's detailed output, in which each project's errors follow its call of the compiler. */
export function parseDotnet(text: string, root: string): Verdict {
  const errors = new Map<string, CheckerError>();
  const sources = new Map<string, string[]>();
  const failed = new Set<string>();
  let project = '';
  for (const row of text.split(/\r?\n/)) {
    const match = ERROR.exec(row);
    if (match) {
      const [, file, line, code, message, owner = project] = match;
      const path = line ? pathIn(root, file) : '';
      errors.set(`${path}:${line}:${message}`, { path, line: Number(line ?? 0), code, message });
      failed.add(owner);
    } else if (/\bcsc(\.dll|\.exe)?"? \/noconfig/.test(row)) {
      const files = [...row.matchAll(/ (?:"([^"]+\.cs)"|([^\s"]+\.cs))(?= |$)/g)].map(
        ([, long, short]) => long ?? short,
      );
      const paths = files.map((file) => pathIn(root, file, `${project}/..`));
      sources.set(project, [...(sources.get(project) ?? []), ...paths]);
    } else
      project = /^Target "CoreCompile".* from project "(.+?)"/.exec(row.replace(/^\s*[\d:>]*/, ''))?.[1] ?? project;
  }
  // After an error in a declaration, the compiler looks into no method's body.
  const judged = new Set([...sources].flatMap(([name, files]) => (failed.has(name) ? [] : files)));
  return {
    errors: [...errors.values()],
    covered: new Set([...sources.values()].flat()),
    wouldFind: ({ path }) => judged.has(path),
  };
}

export const dotnet: Checker = {
  name: 'dotnet',
  language: CSHARP,
  command: /\bdotnet (build|msbuild)\b/,
  version: 'dotnet --version',
  detect: (root) => (readdirSync(root).some((name) => /\.(slnx?|csproj)$/.test(name)) ? 'dotnet build' : undefined),
  async run(command, site) {
    // One node keeps the projects' lines apart, and no server is left running.
    const output = await shell(`${command} --no-incremental --disable-build-servers -m:1 -tl:off -v:detailed`, site);
    return explained(parseDotnet(output.text, site.root), command, output);
  },
  inOtherProjects: async (files, covered) => belowUncheckedManifests(/\.csproj$/, files, covered),
};
