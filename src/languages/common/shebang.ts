/** The first line of a script, which names the program that runs it. */
import { closeSync, constants, openSync, readSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { osPath } from '../../base/paths.ts';
import { remoteMountOf } from '../../tree/mounts.ts';

const HEAD_BYTES = 256;

/** `python` for `#!/usr/bin/python3.11`, and `node` for `#!/usr/bin/env -S A=1 node --x`. */
export function interpreterOf(text: string): string | undefined {
  if (!text.startsWith('#!')) return undefined;
  const [line] = text.slice(2, HEAD_BYTES).split(/[\r\n]/);
  return line
    .trim()
    .split(/\s+/)
    .filter((word) => !/^-|=/.test(word))
    .map((word) => word.slice(word.lastIndexOf('/') + 1).replace(/[\d.]+$/, ''))
    .find((name) => name !== 'env');
}

/** Enough of a file for `interpreterOf`. Empty for a pipe or a device, and on a network mount, which could hang. */
export function headOf(path: string): string {
  try {
    if (!isAbsolute(path) || remoteMountOf(path) || !statSync(osPath(path)).isFile()) return '';
    const descriptor = openSync(osPath(path), constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    try {
      const head = Buffer.alloc(HEAD_BYTES);
      return head.toString('latin1', 0, readSync(descriptor, head));
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return '';
  }
}
