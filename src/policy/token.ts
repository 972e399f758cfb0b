/** The secret that HTTP clients must show. */
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decodeText } from '../base/encoding.ts';
import { codeOf, UserError } from '../base/errors.ts';
import { userFolders } from './user-folders.ts';

function savedToken(path: string): string {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(path, randomBytes(32).toString('base64url'), { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  if (process.platform !== 'win32' && statSync(path).mode & 0o077)
    throw new UserError(`Other users can read the token in ${path}. Delete the file, and a new one is made.`);
  return decodeText(readFileSync(path)).trim();
}

/** Takes the variable out of the environment, where a config's commands and documents could read it. */
export function takeToken(): { token: string; source: string } {
  const given = process.env.FRESHET_TOKEN?.trim();
  delete process.env.FRESHET_TOKEN;
  const source = given ? 'FRESHET_TOKEN' : join(userFolders().data, 'token');
  const token = given || savedToken(source);
  if (!/^[!-~]+$/.test(token))
    throw new UserError(`The token in ${source} must be ASCII letters, digits and signs, with no spaces.`);
  return { token, source };
}
