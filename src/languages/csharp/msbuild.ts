/** What MSBuild itself makes of C# projects. Evaluating one runs no target. */
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { readSmallText } from '../../tree/disk.ts';
import { findProgram, outputOf } from '../common/programs.ts';

export const DOTNET_ENV = { DOTNET_CLI_TELEMETRY_OPTOUT: '1', DOTNET_NOLOGO: '1', MSBUILDDISABLENODEREUSE: '1' };

export interface Evaluation {
  sources: Set<string>;
  references: string[];
  /** Other files that it rests on. */
  inputs: string[];
  /** Whether it takes every `.cs` file in its folder, as projects do by default. */
  takesAllSources: boolean;
  problem?: string;
}

interface Output {
  Properties: Record<string, string>;
  Items: Record<string, { FullPath: string }[]>;
}

function pathFrom(file: string, written: string): string {
  return resolve(
    dirname(file),
    written.replace('$(MSBuildThisFileDirectory)', '').replaceAll('\\', '/').replaceAll('&amp;', '&'),
  );
}

/** Of a `.sln` or `.slnx`. */
export async function projectsIn(solution: string): Promise<string[]> {
  return [...(await readSmallText(solution)).matchAll(/"([^"\r\n]+\.csproj)"/gi)].map(([, path]) =>
    pathFrom(solution, path),
  );
}

/** These files and what they import by a plain path, with all their text. */
async function withImports(files: string[]): Promise<{ files: string[]; text: string }> {
  const all = new Set(files);
  let text = '';
  for (const file of all) {
    const own = await readSmallText(file);
    text += own;
    for (const [, path] of own.matchAll(/<Import\s[^>]*?Project="((?:\$\(MSBuildThisFileDirectory\))?[^"$*]+)"/g))
      all.add(pathFrom(file, path));
  }
  return { files: [...all], text };
}

export async function evaluate(project: string, env: Record<string, string>): Promise<Evaluation> {
  const ask = async (...more: string[]): Promise<Output | string> => {
    const properties =
      'ProjectAssetsFile,TargetFramework,TargetFrameworks,UsingMicrosoftNETSdk,DirectoryBuildPropsPath,DirectoryBuildTargetsPath';
    const items = 'Compile,ProjectReference,AdditionalFiles';
    const args = ['msbuild', project, '-nologo', `-getProperty:${properties}`, `-getItem:${items}`, ...more];
    const { ok, out, error } = await outputOf(findProgram('dotnet') ?? 'dotnet', args, dirname(project), env);
    return ok ? JSON.parse(out.slice(out.indexOf('{'))) : (error + out).trim().split('\n')[0];
  };
  let output = await ask();
  // A project for several frameworks has sources only under each of them.
  const [framework] =
    typeof output === 'string' || output.Properties.TargetFramework
      ? []
      : output.Properties.TargetFrameworks.split(';').filter(Boolean);
  if (framework) output = await ask(`-property:TargetFramework=${framework.trim()}`);
  if (typeof output === 'string') {
    const problem = `${project} cannot be loaded: ${output} To see all of it, run: dotnet build "${project}"`;
    return { sources: new Set(), references: [], inputs: [project], takesAllSources: false, problem };
  }

  const {
    ProjectAssetsFile: assets,
    UsingMicrosoftNETSdk,
    DirectoryBuildPropsPath,
    DirectoryBuildTargetsPath,
  } = output.Properties;
  const paths = (item: string): string[] => (output.Items[item] ?? []).map(({ FullPath }) => FullPath);
  const { files, text } = await withImports(
    [project, DirectoryBuildPropsPath, DirectoryBuildTargetsPath].filter(Boolean),
  );
  const isSdkStyle = UsingMicrosoftNETSdk === 'true';
  return {
    sources: new Set(paths('Compile')),
    references: paths('ProjectReference').filter((path) => /\.csproj$/i.test(path)),
    inputs: [...files, ...paths('AdditionalFiles'), ...(assets ? [assets] : [])],
    takesAllSources: isSdkStyle && !/<Compile\b|DefaultItemExcludes|EnableDefault|<Import\s[^>]*\$\(/.test(text),
    problem:
      isSdkStyle && !existsSync(assets)
        ? `${project} is not restored, so its packages are unknown. Run: dotnet restore "${project}"`
        : undefined,
  };
}
