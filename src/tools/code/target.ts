import { dirname } from 'node:path';
import { NoSuchPath, UserError } from '../../base/errors.ts';
import type { CodeCall } from '../../code/call.ts';
import { filesWith, mapFiles, sourceFiles } from '../../code/candidates.ts';
import { reportUnsupported } from '../../code/coverage.ts';
import { type ProjectFacts, projectFacts, standsForProject } from '../../code/projects.ts';
import { subjectOf } from '../../code/relations.ts';
import type { CodeSymbol } from '../../code/symbols.ts';
import { extensionsOf, MANIFESTS } from '../../languages/registry.ts';
import { anyOf } from '../../search/filters/filter.ts';
import { nameFilter } from '../../search/filters/name.ts';

/** What `outline` and `analyze` can be pointed at. An undefined folder is all the roots. */
export type Target = { folders: (string | undefined)[] } | { file: string } | { symbol: CodeSymbol };

export async function projectsUnder(code: CodeCall, folder: string | undefined): Promise<ProjectFacts[]> {
  const isManifest = anyOf(...MANIFESTS.map(({ name }) => nameFilter(name, { wildcards: true })));
  return mapFiles(code, await filesWith(await code.search(folder), isManifest), (file) => [projectFacts(file)]);
}

export async function filesUnder(code: CodeCall, folders: (string | undefined)[]): Promise<string[]> {
  const paths = new Set<string>();
  for (const folder of folders) {
    const own = await sourceFiles(await code.search(folder), extensionsOf());
    for (const path of own) paths.add(path);
    await reportUnsupported(code, 'Declarations were not looked for', {
      path: folder,
      countsScripts: own.length === 0,
    });
  }
  return [...paths];
}

/** A path comes first, then the name of a project, then a symbol. */
export async function resolveTarget(code: CodeCall, typed: string): Promise<Target> {
  if (typed.trim() === '') return { folders: [undefined] };
  const place = await code.readable(typed).catch((error) => {
    if (error instanceof NoSuchPath && !/[\\/][^:]*$/.test(typed)) return undefined;
    throw error;
  });
  if (place?.isFolder) return { folders: [place.path] };
  const solution = place && MANIFESTS.find((one) => one.solution?.name.test(place.path))?.solution;
  if (solution) {
    const folders = (await solution.projectsIn(place.path)).map((path) =>
      code.readable(dirname(path)).then(
        (found) => found.path,
        (error) => void code.gaps.add({ code: 'unreadable', message: error.message }),
      ),
    );
    return { folders: (await Promise.all(folders)).filter((folder) => folder !== undefined) };
  }
  if (place) return standsForProject(place.path) ? { folders: [dirname(place.path)] } : { file: place.path };
  const project = (await projectsUnder(code, undefined)).find(({ name }) => name === typed.trim());
  if (project) return { folders: [dirname(project.path)] };
  const { symbol } = await subjectOf(code, typed, undefined);
  if (!symbol) throw new UserError(`${typed} is a local, or in a file that Freshet has no syntax for.`);
  return { symbol };
}
