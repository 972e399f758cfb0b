// The single-file executable's main script. Workers and TypeScript's server need real files, so it unpacks them once.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { getAsset } from 'node:sea';
import { gunzipSync } from 'node:zlib';
import { userFolders } from '../src/policy/user-folders.ts';

const { id, files } = JSON.parse(getAsset('listing', 'utf8'));
const home = join(userFolders().data, 'program', id);

if (!existsSync(home)) {
  mkdirSync(dirname(home), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${home}-`);
  let rest = gunzipSync(getAsset('payload'));
  try {
    for (const [path, size, mode] of files) {
      mkdirSync(dirname(join(draft, path)), { recursive: true });
      writeFileSync(join(draft, path), rest.subarray(0, size), { mode });
      rest = rest.subarray(size);
    }
    renameSync(draft, home);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another start may have been quicker.
    if (!existsSync(home)) throw error;
  }
}
// There is no other Node to run the host of TypeScript's older compilers.
const load = createRequire(join(home, 'package.json'));
const host = load.resolve('#typescript-host');
load(process.argv[2] === host ? host : './dist/freshet.js');
