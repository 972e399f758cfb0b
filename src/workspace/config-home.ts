import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../base/errors.ts';
import type { ConfigHome } from '../config/live-config.ts';
import { realFolder, typedPath } from '../policy/roots.ts';

/** In the order in which CTX reads them. */
const CONFIG_NAMES = ['context.json', 'context.yaml', 'context.yml', 'context.php'];

export function homeIn(root: string): ConfigHome {
  return { root, candidates: CONFIG_NAMES.map((name) => join(root, name)) };
}

/** What `-c` names: a folder to look in, or one file, which may be yet to come. */
export function namedHome(typed: string, workingDirectory: string): ConfigHome {
  const path = typedPath(typed, workingDirectory);
  if (existsSync(path) && statSync(path).isDirectory()) return homeIn(realFolder(path, 'The config folder'));
  if (!existsSync(path) && !/\.(ya?ml|json)$/i.test(path)) throw new UserError(`The config ${path} does not exist.`);
  // The file itself may be a link that is repointed later, so only its folder is resolved.
  const root = realFolder(dirname(path), 'The config folder');
  return { root, candidates: [join(root, basename(path))] };
}
