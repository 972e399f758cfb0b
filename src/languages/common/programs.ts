import { once } from 'node:events';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import which from 'which';
import { messageOf } from '../../base/errors.ts';
import { killTree, spawnTree } from '../../base/processes.ts';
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
export async function outputOf(
  program: string,
  args: string[],
  cwd: string,
  env: Record<string, string> = {},
): Promise<{ ok: boolean; out: string; error: string }> {
  const child = spawnTree(program, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  const timer = setTimeout(() => killTree(child), RUN_LIMIT_MS);
  try {
    const [[code], out, error] = await Promise.all([
      once(child, 'close'),
      text(child.stdout as Readable),
      text(child.stderr as Readable),
    ]);
    return { ok: code === 0, out, error };
  } catch (error) {
    return { ok: false, out: '', error: messageOf(error) };
  } finally {
    clearTimeout(timer);
  }
}
