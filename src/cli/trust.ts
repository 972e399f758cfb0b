import { existsSync } from 'node:fs';
import { UserError } from '../base/errors.ts';
import { isWithin } from '../base/paths.ts';
import { realFolder, realOrSame, typedPath } from '../policy/roots.ts';
import { loadSettings, updateTrustedRoots } from '../policy/settings.ts';

export async function trustCommand(folder: string, revoke: boolean): Promise<void> {
  const typed = typedPath(folder, process.cwd());
  const path = revoke && !existsSync(typed) ? typed : realFolder(typed, 'The folder');
  await updateTrustedRoots((roots) => [
    ...roots.filter((root) => realOrSame(root) !== path && root !== typed),
    ...(revoke ? [] : [path]),
  ]);
  const above = revoke && loadSettings().trustedRoots.find((root) => isWithin(realOrSame(root), path));
  if (above) throw new UserError(`${path} is still trusted, as part of ${above}. Run: freshet trust --revoke ${above}`);
  console.log(`${path} is ${revoke ? 'not trusted' : 'trusted'}.`);
}
