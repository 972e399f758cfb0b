import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

/** Where this user's settings, caches and other data are kept. */
export function userFolders(): { settings: string; cache: string; data: string } {
  const home = process.env.FRESHET_HOME && resolve(process.env.FRESHET_HOME);
  if (home) return { settings: home, cache: join(home, 'cache'), data: join(home, 'data') };
  const { config, cache, data } = envPaths('freshet', { suffix: '' });
  return { settings: config, cache, data };
}
