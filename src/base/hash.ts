import { createHash } from 'node:crypto';

/** The short name that replies give to contents. */
export function versionOf(contents: string | Uint8Array): string {
  return createHash('sha1').update(contents).digest('hex').slice(0, 8);
}
