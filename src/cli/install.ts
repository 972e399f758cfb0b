import { existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isSea } from 'node:sea';
import type { Command } from 'commander';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, UserError } from '../base/errors.ts';
import { lineAndColumn, ParseFailure } from '../base/json.ts';
import { SourceFile } from '../code/source-file.ts';
import { realFolder, typedPath } from '../policy/roots.ts';
import { CLIENTS, type Launch } from './clients.ts';
import { type Flags, flagsOf } from './flags.ts';
import { wantsHttp } from './server.ts';

const PATH_FLAGS = ['configFile', 'workDir', 'loadSolution', 'logFile'];

/** Every path is absolute: a client has its own working directory, and often not the shell's PATH. */
function launchOf(command: Command, flags: Flags): Launch {
  const passed = command.options.flatMap((option): string[] => {
    const name = option.attributeName();
    const flag = option.long as string;
    const value = flags[name as keyof Flags];
    if (name === 'print' || value === undefined || value === (option.negate || option.defaultValue)) return [];
    if (name === 'root')
      return (value as string[]).flatMap((root) => [flag, realFolder(typedPath(root, process.cwd()), 'The root')]);
    return typeof value === 'boolean' ? [flag] : [flag, PATH_FLAGS.includes(name) ? resolve(`${value}`) : `${value}`];
  });
  return {
    command: process.execPath,
    args: [...(isSea() ? [] : [realpathSync(process.argv[1])]), 'server', ...passed],
  };
}

export function installCommand(typed: string, command: Command): void {
  const flags = flagsOf<Flags & { print?: boolean }>(command);
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');
  const [name, client] = Object.entries(CLIENTS).find(([known]) => letters(known) === letters(typed)) ?? [];
  if (!client) throw new UserError(`The clients are ${Object.keys(CLIENTS).join(', ')}.`);
  if (client.needsRoot && !(flags.root || flags.configFile || flags.loadSolution))
    console.error(`${name} starts servers in no project, so only names can be searched. Add --root DIR for the rest.`);
  if (wantsHttp(flags))
    throw new UserError('install registers a server on stdio. For HTTP, give the client its URL and token.');
  const path = client.file();
  const launch = launchOf(command, flags);
  if (flags.print) {
    console.error(`For ${path}:`);
    console.log(client.register('', launch).trimEnd());
    return;
  }
  let text = '';
  try {
    const isNew = !existsSync(path);
    const file = new SourceFile(path, isNew ? Buffer.alloc(0) : readFileSync(path));
    text = file.text;
    const { bytes } = file.withText(client.register(file.text, launch));
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, bytes, isNew ? { mode: 0o600 } : {});
  } catch (error) {
    const place = error instanceof ParseFailure ? ` at line ${lineAndColumn(text, error.offset).line}` : '';
    throw new UserError(`${path} was left as it is: ${messageOf(error)}${place}. --print shows the entry.`);
  }
  const line = launch.args.slice(launch.args.indexOf('server')).join(' ');
  console.log(`Registered "freshet ${line}" in ${path}, in place of any earlier flags. Restart ${name} to use it.`);
}
