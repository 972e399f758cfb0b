import { mkdirSync } from 'node:fs';
import crossSpawn from 'cross-spawn';
import { UserError } from '../base/errors.ts';
import { findProgram, serversFolder } from '../languages/common/programs.ts';
import { BUILT_IN_SERVERS, languageNamed } from '../languages/registry.ts';

export function setupCommand(language: string): void {
  const server = languageNamed(language.trim().toLowerCase())?.server;
  if (!server) {
    const names = BUILT_IN_SERVERS.map((known) => known.name).join(', ');
    throw new UserError(
      `Freshet sets up ${names}. For another language, install its server and name it under languageServers in the settings.`,
    );
  }
  const { install } = server;
  if (!findProgram(server.program())) {
    if (typeof install === 'string') throw new UserError(install);
    const {
      command: [program, ...args],
      env,
    } = install(serversFolder());
    const line = [program, ...args].join(' ');
    if (!findProgram(program)) throw new UserError(`${program} is not installed. Install it, and then run: ${line}`);
    console.error(line);
    mkdirSync(serversFolder(), { recursive: true });
    // Not in the working directory, whose own config could name another registry.
    const { status } = crossSpawn.sync(findProgram(program) as string, args, {
      cwd: serversFolder(),
      env: { ...process.env, ...env },
      stdio: ['ignore', 2, 2],
    });
    if (status !== 0) throw new UserError(`This failed: ${line}`);
  }
  console.log(`The ${server.name} server is ${findProgram(server.program())}.`);
}
