import { realpath } from 'node:fs/promises';
import { isMissing, messageOf, UserError } from '../base/errors.ts';
import { isWithin, osPath } from '../base/paths.ts';
import { type Config, trustRemedy } from './model.ts';

export type Reach = Pick<Config, 'root' | 'trusted'>;

/** The real path of something that a config names, or undefined if nothing is there. An untrusted one stays in its root. */
export async function resolveNamed(path: string, { root, trusted }: Reach): Promise<string | undefined> {
  const refuse = (): never => {
    throw new UserError(`${path} leads outside the root, and ${trustRemedy(root)}`);
  };
  try {
    const real = await realpath(osPath(path));
    return trusted || isWithin(root, real) ? real : refuse();
  } catch (error) {
    if (error instanceof UserError) throw error;
    // Whether something exists out there is not its business either.
    if (!trusted && !isWithin(root, path)) refuse();
    if (isMissing(error)) return undefined;
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}`);
  }
}

export function requireNetwork({ root, trusted }: Reach): void {
  if (!trusted) throw new UserError(`It needs the network, and ${trustRemedy(root)}`);
}
