import { lstatSync } from 'node:fs';
import { sep } from 'node:path';
import { UserError } from '../base/errors.ts';
import { isWithin, pathBelow } from '../base/paths.ts';
import { outsideRoots, realOrSame, realPlace, typedPath } from '../policy/roots.ts';
import { userFolders } from '../policy/user-folders.ts';
import type { RequestScope } from './request-scope.ts';

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

export async function absolutePath(
  { workspace }: RequestScope,
  typed: string,
  root: string | undefined,
): Promise<string> {
  return typedPath(typed, (await workspace.rootTrees(root))[0].path);
}

/** The real path of a file that an edit may write, whether or not it exists. Every write is checked here. */
export async function writablePath(request: RequestScope, typed: string, root: string | undefined): Promise<string> {
  if (typed.trim() === '' || typed.includes('\0')) throw new UserError('The path is empty, or holds a NUL character.');
  const { workspace, exclusions } = request;
  const asked = await absolutePath(request, typed, root);
  const path = realPlace(asked);
  const below = workspace.roots.map((known) => pathBelow(known.path, path)).find((part) => part !== undefined);
  if (below === undefined) throw new UserError(outsideRoots(path));
  // Windows drops a final dot or space, and has a short name for `.git`.
  if (below.split(sep).some((name) => /^(\.git[. ]*|git~1)(:.*)?$/i.test(name)))
    throw new UserError(`${typed} is inside .git, where edits do not write.`);
  if (isLink(path)) throw new UserError(`${typed} is a link that leads nowhere.`);
  if (exclusions.hides([asked, path]).includes(true))
    throw new UserError(`${typed} is hidden by the config's exclude.`);
  const isFreshets = Object.values(userFolders()).some((folder) => isWithin(realOrSame(folder), path));
  if (
    !workspace.allowsConfigEdits &&
    (isFreshets || workspace.config.definesTools(asked) || workspace.config.definesTools(path))
  ) {
    throw new UserError(
      `${typed} can define this server's tools, so edits do not write to it. Starting Freshet with --allow-config-edits allows that.`,
    );
  }
  return path;
}
