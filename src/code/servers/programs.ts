import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import which from 'which';
import { userFolders } from '../../policy/user-folders.ts';

const RUN_LIMIT_MS = 120_000;

/** Where `freshet setup` installs. */
export function serversFolder(): string {
  return join(userFolders().data, 'servers');
}

/** Looks in our own folder, on PATH, and where `dotnet tool` and `go install` put things. Never in the working directory. */
export function findProgram(name: string): string | undefined {
  const folders = [
    serversFolder(),
    join(serversFolder(), 'node_modules', '.bin'),
    ...(process.env.PATH ?? '').split(delimiter).filter(isAbsolute),
    join(homedir(), '.dotnet', 'tools'),
    join(homedir(), 'go', 'bin'),
  ];
  for (const path of isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name))) {
    const found = which.sync(path, { nothrow: true });
    if (found) return found;
  }
  return undefined;
}

/** What a short-lived helper prints, whatever its exit code. */
export function outputOf(
  program: string,
  args: string[],
  cwd: string,
  env: Record<string, string> = {},
): Promise<{ ok: boolean; out: string; error: string }> {
  const options = {
    cwd,
    env: { ...process.env, ...env },
    timeout: RUN_LIMIT_MS,
    maxBuffer: 2 ** 28,
    windowsHide: true,
  };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, out, stderr) =>
      resolve({ ok: !error, out, error: stderr || (error?.message ?? '') }),
    );
  });
}
