/** The sections that speak of the workspace: `exclude` and `projects`. */

import picomatch from 'picomatch';
import { UserError } from '../../base/errors.ts';
import { isRecord } from '../../base/json.ts';
import { nearest } from '../../base/text.ts';
import type { PathTest } from '../../policy/exclusions.ts';
import { delimitedRegex } from '../../policy/patterns.ts';
import { type Root, realFolder, typedPath } from '../../policy/roots.ts';
import { trustRemedy } from '../model.ts';
import { projectSchema } from '../schema.ts';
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

/** What is under `key`, and under any slip for it: a typo must not uncover files. */
function spelledLike(place: Place, key: string): Place[] {
  const keys = isRecord(place.value) ? Object.keys(place.value).filter((written) => nearest(written, [key])) : [];
  return keys.map((written) => place.at(written)).filter(({ value }) => value !== undefined);
}

function pathTest(typed: string): PathTest {
  const part = typed.replaceAll('\\', '/').replace(/^\.\//, '/');
  return (path) => `/${path}`.normalize().includes(part);
}

/** Where an entry is bad, the others hold, and everything that was hidden before stays hidden. */
export async function excludeTests(
  files: Place[],
  earlier: ReadonlyMap<string, PathTest>,
): Promise<Map<string, PathTest>> {
  const tests = new Map<string, PathTest>();
  let isSound = true;
  for (const section of files.flatMap((file) => spelledLike(file, 'exclude'))) {
    const kinds = [
      { lists: isRecord(section.value) ? spelledLike(section, 'patterns') : [section], testOf: patternTest },
      { lists: spelledLike(section, 'paths'), testOf: pathTest },
    ];
    for (const [kind, { lists, testOf }] of kinds.entries()) {
      for (const entry of lists.flatMap((list) => (Array.isArray(list.value) ? list.items() : list))) {
        if (typeof entry.value !== 'object' && entry.word === '') continue;
        const test = await entry.attempt('exclude', () => {
          if (/^[./\\]*$/.test(entry.word)) throw new UserError('Expected a pattern or a path.');
          return testOf(entry.word.normalize());
        });
        if (test) tests.set(`${kind} ${entry.word}`, test);
        else isSound = false;
      }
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
