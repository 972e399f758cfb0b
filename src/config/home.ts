import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { realFolder, typedPath } from '../policy/roots.ts';

/** In the order in which CTX reads them. */
const CONFIG_NAMES = ['context.json', 'context.yaml', 'context.yml', 'context.php'];

/** Where a config is looked for. */
export interface ConfigHome {
  root: string;
  candidates: string[];
}

/** What `-c` names: a folder to look in, or one file there, which may be yet to come. Links are not resolved. */
export interface NamedHome {
  folder: string;
  file?: string;
}

export function homeIn(root: string, file?: string): ConfigHome {
  return { root, candidates: (file ? [file] : CONFIG_NAMES).map((name) => join(root, name)) };
}

export function namedHome(typed: string, workingDirectory: string): NamedHome {
  const path = typedPath(typed, workingDirectory);
  if (existsSync(path) && statSync(path).isDirectory()) return { folder: path };
  if (!existsSync(path) && !/\.(ya?ml|json)$/i.test(path)) throw new UserError(`The config ${path} does not exist.`);
  realFolder(dirname(path), 'The config folder');
  return { folder: dirname(path), file: basename(path) };
}
