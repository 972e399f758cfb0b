// Runs the Windows suite: directly on Windows, and elsewhere under Wine with the node.exe that WINDOWS_NODE names.
import { execSync, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const { WINDOWS_NODE, CI } = process.env;
const suite = ['--test-reporter=spec', '--test-force-exit', 'test/windows/suite.mjs'];

function underWine() {
  // A copy, since its packages are those for Windows.
  const stage = mkdtempSync(join(tmpdir(), 'freshet-wine-'));
  try {
    for (const path of ['dist', 'test/windows', 'package.json', 'package-lock.json'])
      cpSync(path, join(stage, path), { recursive: true });
    execSync('npm ci --omit=dev --ignore-scripts --os=win32 --cpu=x64', { cwd: stage, stdio: 'ignore' });
    // Node under Wine cannot write to a Unix pipe.
    const output = openSync(join(stage, 'output'), 'a');
    const env = { ...process.env, WINEDEBUG: '-all' };
    const { status } = spawnSync('wine', [WINDOWS_NODE, ...suite], {
      cwd: stage,
      env,
      stdio: ['ignore', output, output],
      timeout: 600_000,
    });
    process.stdout.write(readFileSync(join(stage, 'output')));
    return status ?? 1;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

if (process.platform === 'win32')
  process.exitCode = spawnSync(process.execPath, suite, { stdio: 'inherit' }).status ?? 1;
else if (WINDOWS_NODE) process.exitCode = underWine();
else {
  console.log('Skipped the Windows suite: it needs Wine, and WINDOWS_NODE set to a node.exe of version 22 or later.');
  process.exitCode = CI ? 1 : 0;
}
