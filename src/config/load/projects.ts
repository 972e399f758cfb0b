import { UserError } from '../../base/errors.ts';
import { type Root, realOrSame, rootAt, typedPath } from '../../policy/roots.ts';
import { trustRemedy } from '../model.ts';
import { projectSchema } from '../schema.ts';
import type { Variables } from '../variables.ts';
import type { ConfigNode } from './config-node.ts';
import type { Reader } from './reader.ts';

export async function projectRoots(
  files: ConfigNode[],
  { reach, inputs }: Reader,
  variables: Variables,
): Promise<Root[]> {
  const roots: Root[] = [];
  for (const place of files.flatMap((file) => file.at('projects').items())) {
    const project = place.read(projectSchema, 'project');
    if (!project) continue;
    await place.attempt(`project "${project.name}"`, async () => {
      if (!reach.trusted) throw new UserError(`It would be a further root, and ${trustRemedy(reach.root)}`);
      if (!project.path) throw new UserError("It needs a path; CTX's registry of aliases is not supported.");
      const path = typedPath(variables.expand(project.path), reach.root);
      try {
        const root = rootAt(path, false, 'The folder');
        if (root.link) await inputs.addProbe(() => realOrSame(path));
        roots.push({ ...root, alias: project.name });
      } catch (error) {
        await inputs.files.add(path);
        throw error;
      }
    });
  }
  return roots;
}
