/** Roslyn, through csharp-ls. It takes any file that it is told of into the nearest project, so MSBuild decides first. */

import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { versionOf } from '../../base/hash.ts';
import { isWithin } from '../../base/paths.ts';
import { userFolders } from '../../policy/user-folders.ts';
import { isUnwatched } from '../common/project-files.ts';
import type { ServerLink } from '../common/server.ts';
import { LOAD_LIMIT_MS, type Project, type ServerDefinition } from '../common/server.ts';
import { KnownFiles } from './known-files.ts';
import { DOTNET_ENV, projectsIn } from './msbuild.ts';

/** csharp-ls cannot answer for a file that is loaded once for each framework. The one kept is that which most can refer to. */
const ONE_FRAMEWORK = `<Project>
  <PropertyGroup>
    <FreshetFramework>$([System.Text.RegularExpressions.Regex]::Match('$(TargetFrameworks)', 'netstandard2[.\\d]+'))</FreshetFramework>
    <FreshetFramework Condition="'$(FreshetFramework)' == ''">$([System.Text.RegularExpressions.Regex]::Match('$(TargetFrameworks)', 'net\\d+\\.[\\w.-]+'))</FreshetFramework>
    <FreshetFramework Condition="'$(FreshetFramework)' == ''">$([System.Text.RegularExpressions.Regex]::Match('$(TargetFrameworks)', '[\\w.-]+'))</FreshetFramework>
    <TargetFrameworks>$(FreshetFramework)</TargetFrameworks>
  </PropertyGroup>
</Project>
`;

/** Roslyn refuses to find references while an analyzer's file is missing, as that of a project is until it is built. */
const WITHOUT_UNBUILT_ANALYZERS = `<Project>
  <Target Name="FreshetAnalyzers" BeforeTargets="CoreCompile">
    <ItemGroup>
      <FreshetUnbuilt Include="@(Analyzer)" Condition="!Exists('%(Analyzer.FullPath)')" />
      <Analyzer Remove="@(FreshetUnbuilt)" />
    </ItemGroup>
    <Warning Condition="'@(FreshetUnbuilt)' != ''" Text="Unbuilt|%(FreshetUnbuilt.FullPath)|%(FreshetUnbuilt.MSBuildSourceProjectFile)|" />
  </Target>
</Project>
`;

async function cached(extension: string, text: string): Promise<string> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  const path = join(userFolders().cache, 'csharp', `${versionOf(text)}.${extension}`);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, text, { fsync: false });
  return path;
}

/** The solution that was named, or one that has every project. Failing that, one is written, so that all share one server. */
async function solutionOf({
  projectFiles,
  solution: named,
}: Project): Promise<{ solution: string; projects: string[] }> {
  if (named && /\.slnx?$/i.test(named)) return { solution: named, projects: await projectsIn(named) };
  const solutions = named ? [] : projectFiles.filter((path) => /\.slnx?$/i.test(path));
  const listed = await Promise.all(solutions.map(projectsIn));
  const projects = [
    ...new Set(named ? [named] : [...projectFiles.filter((path) => /\.csproj$/i.test(path)), ...listed.flat()]),
  ];
  if (projects.length === 0) throw new Error('it has no .csproj file');
  const whole = solutions.find((_, at) => new Set(listed[at]).size === projects.length);
  // A folder each, since two projects may have one name.
  const entries = projects.map(
    (path, at) =>
      `<Folder Name="/${at}/"><Project Path="${path.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`)}" /></Folder>`,
  );
  return { solution: whole ?? (await cached('slnx', `<Solution>\n${entries.join('\n')}\n</Solution>\n`)), projects };
}

/** Requests wait for the load, so the first answer marks its end. Only the log tells whether it worked. */
async function loaded(connection: ServerLink, problems: Set<string>): Promise<void> {
  let failure: string | undefined;
  connection.onMessage((text) => {
    if (text.includes('could not be loaded')) failure = text.split('\n')[0].replace(/^csharp-ls: /, '');
    const trouble = /msbuildWorkspace\.Diagnostics: \[Failure\] (.*)/.exec(text)?.[1];
    // NuGet's warnings, as of a vulnerable package, are reported as failures too.
    if (trouble && !/vulnerab|was resolved|was restored using|will not be pruned/.test(trouble)) problems.add(trouble);
  });
  await connection.request('workspace/symbol', { query: '\0' }, undefined, LOAD_LIMIT_MS);
  if (failure) throw new Error(failure);
}

export const server: ServerDefinition = {
  name: 'csharp',
  extensions: ['cs'],
  projectFiles:
    '*.csproj *.sln *.slnx *.props *.targets *.projitems Directory.Build.props Directory.Build.targets Directory.Packages.props global.json .editorconfig .globalconfig'.split(
      ' ',
    ),
  program: () => 'csharp-ls',
  install: (folder) => ({
    command: ['dotnet', 'tool', 'update', 'csharp-ls', '--version', '0.28.0', '--tool-path', folder],
  }),
  virtualFiles: {
    scheme: 'csharp:',
    read: async (link, uri, signal) =>
      (await link.request<{ source: string } | null>('csharp/metadata', { textDocument: { uri } }, signal))?.source,
  },
  needsTrust: true,
  quoteMark: "'",
  opening: 'harmful',
  quickFiles: 30,
  lineBreaks: /\r\n|[\r\n\u0085\u2028\u2029]/g,
  async plan(project) {
    const { solution, projects } = await solutionOf(project);
    const env = {
      ...DOTNET_ENV,
      ...(project.configuration && { Configuration: project.configuration }),
      CustomBeforeMicrosoftCommonCrossTargetingTargets: await cached('targets', ONE_FRAMEWORK),
      CustomAfterMicrosoftCSharpTargets: await cached('targets', WITHOUT_UNBUILT_ANALYZERS),
    };
    const known = new KnownFiles(env);
    const problems = new Set<string>();
    /** The projects of missing analyzers, by the file that each would make. */
    const unbuilt = new Map<string, string>();
    return {
      args: ['--solution', solution, '--features', 'metadata-uris'],
      env,
      inputs: projects.flatMap((path) => [path, join(dirname(path), 'obj', 'project.assets.json')]),
      problems,
      async loaded(connection) {
        const reported = new Set<string>();
        await Promise.all([loaded(connection, reported), known.evaluateAll(projects)]);
        const faults = [...known.evaluations].filter(([, { problem }]) => problem);
        if (faults.length === known.evaluations.size && faults.every(([, { sources }]) => sources.size === 0))
          throw new Error(faults[0][1].problem);
        for (const [, { problem }] of faults) problems.add(problem as string);
        for (const text of reported) {
          const [, file, maker] = /Unbuilt\|(.*)\|(.*)\|/.exec(text) ?? [];
          if (file) unbuilt.set(file, maker);
          else if (!faults.some(([path]) => text.includes(path))) problems.add(text);
        }
        for (const [file, maker] of unbuilt) {
          if (await known.hasGenerator(maker))
            problems.add(
              `${maker} is not built, so the code that it generates is unknown. Run: dotnet build "${maker}"`,
            );
          else unbuilt.delete(file);
        }
      },
      async laterInputs() {
        const all = [...known.evaluations.values()];
        const sources = all.flatMap((one) => [...one.sources]);
        const outside = sources
          .map((path) => dirname(path))
          .filter((folder) => !isWithin(project.root, folder) && !isWithin(folder, project.root));
        return {
          projects: [...all.flatMap(({ inputs }) => inputs), ...outside, ...unbuilt.keys()],
          sources: sources.filter((path) => isUnwatched(project.root, path)),
        };
      },
      route: (change) => known.route(change),
      obstacle(path) {
        const { length } = known.ownersOf(path);
        if (length === 1 || path.startsWith('csharp:')) return undefined;
        return length === 0
          ? `No loaded project includes ${path}.`
          : `${path} is in ${length} projects, and csharp-ls cannot answer for such a file.`;
      },
    };
  },
};
