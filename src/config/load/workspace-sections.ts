/** The sections that speak of the workspace: `exclude` and `projects`. */
import picomatch from 'picomatch';
import { UserError } from '../../base/errors.ts';
import type { PathTest } from '../../policy/exclusions.ts';
import { delimitedRegex } from '../../policy/patterns.ts';
import { type Root, realFolder, typedPath } from '../../policy/roots.ts';
import { trustRemedy } from '../model.ts';
import { excludeSchema, projectSchema } from '../schema.ts';
import type { Variables } from '../variables.ts';
import type { Place } from './place.ts';
import type { Reader } from './reader.ts';

/** A glob may begin at any folder, unless it begins with `/` or `./`. */
function patternTest(pattern: string): PathTest {
  const bare = (path: string): string => path.replace(/\/$/, '');
  // `/build/` is both a delimited pattern and a glob; as a pattern it hides more.
  const regex = delimitedRegex(pattern);
  if (regex) return (path) => regex.test(bare(path));
  const glob = bare(pattern.replaceAll('\\', '/'));
  const matches = picomatch(/^\.?\//.test(glob) ? glob.replace(/^\.?\//, '') : `**/${glob}`, {
    dot: true,
    nonegate: true,
  });
  return (path) => matches(bare(path).normalize());
}

/** Where an entry is bad, everything that was hidden before stays hidden. */
export async function excludeTests(
  files: Place[],
  earlier: ReadonlyMap<string, PathTest>,
): Promise<Map<string, PathTest>> {
  const tests = new Map<string, PathTest>();
  let isSound = true;
  for (const place of files.map((file) => file.at('exclude')).filter(({ value }) => value !== undefined)) {
    const written = Array.isArray(place.value) ? place.holding({ patterns: place.value }) : place;
    const section = written.read(excludeSchema, 'exclude');
    isSound &&= section !== undefined;
    const tidy = (list: string[] = []): string[] => list.map((text) => text.trim().normalize()).filter(Boolean);
    for (const pattern of tidy(section?.patterns)) {
      const test = await place.at('patterns').attempt('exclude', () => patternTest(pattern));
      if (test) tests.set(`pattern ${pattern}`, test);
      else isSound = false;
    }
    for (const typed of tidy(section?.paths)) {
      const part = typed.replaceAll('\\', '/').replace(/^\.\//, '/');
      tests.set(`path ${part}`, (path) => `/${path}`.normalize().includes(part));
    }
  }
  return isSound ? tests : new Map([...earlier, ...tests]);
}

export async function projectRoots(files: Place[], { reach, inputs }: Reader, variables: Variables): Promise<Root[]> {
  const roots: Root[] = [];
  for (const place of files.flatMap((file) => file.at('projects').items())) {
    const project = place.read(projectSchema, 'project');
    if (!project) continue;
    await place.attempt(`project "${project.name}"`, async () => {
      if (!reach.trusted) throw new UserError(`It would be a further root, and ${trustRemedy(reach.root)}`);
      if (!project.path) throw new UserError("It needs a path; CTX's registry of aliases is not supported.");
      const path = typedPath(variables.expand(project.path), reach.root);
      try {
        roots.push({ path: realFolder(path, 'The folder'), named: false, alias: project.name });
      } catch (error) {
        await inputs.files.add(path);
        throw error;
      }
    });
  }
  return roots;
}
