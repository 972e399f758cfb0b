/** The process's variables and those of the env files. They are read with or without a config, for their switches. */

import { join, resolve } from 'node:path';
import { decodeText } from '../base/encoding.ts';
import { isWithin } from '../base/paths.ts';
import { readSmallFile, statOne } from '../tree/disk.ts';
import type { InputFiles } from '../tree/stamps.ts';
import type { ConfigProblem } from './model.ts';
import { groupOffBy, switchOffBy } from './variables.ts';

const MAX_FILE_BYTES = 4 * 2 ** 20;
const MAX_VALUE_LENGTH = 2 ** 20;

export interface Environment {
  /** Undefined in a root that is not trusted. */
  environment: NodeJS.ProcessEnv | undefined;
  editsOffBy: string | undefined;
  problems: ConfigProblem[];
}

function editSwitchIn(values: NodeJS.ProcessEnv): string | undefined {
  const setting = (name: string): string | undefined => values[name]?.trim() || undefined;
  return groupOffBy('MCP_FILE_OPERATIONS', setting) ?? switchOffBy('MCP_FILE_WRITE', setting);
}

async function addEntries(text: string, values: Record<string, string>, isTrusted: boolean): Promise<void> {
  const { parse } = await import('dotenv');
  for (const [name, value] of Object.entries(parse(text))) {
    // Only the switches of a stranger's file are used, and its references could expand to any size.
    const isVerbatim = !isTrusted || text.includes(`'${value}'`);
    const earlier = (reference: string, other: string): string => process.env[other] ?? values[other] ?? reference;
    values[name] = isVerbatim ? value : value.replace(/\$\{(\w+)\}/g, earlier).slice(0, MAX_VALUE_LENGTH);
  }
}

/** A `.env` can make a command run any code, so the launch folder's is read only if that folder is trusted. */
export async function readEnvironment(
  root: string,
  envFile: string | undefined,
  trusts: (folder: string) => boolean,
  inputs: InputFiles,
): Promise<Environment> {
  const launch = process.cwd();
  const { FRESHET_TOKEN, ...inherited } = process.env;
  const named = envFile && resolve(root, envFile);
  const nearby = inherited.DOTENV_PATH
    ? resolve(inherited.DOTENV_PATH)
    : (isWithin(root, launch) || trusts(launch)) && join(launch, '.env');
  const values: Record<string, string> = {};
  const problems: ConfigProblem[] = [];
  let unreadable: string | undefined;
  for (const path of new Set([join(root, '.env'), nearby, named])) {
    if (!path) continue;
    await inputs.add(path);
    const bytes = await readSmallFile(path, MAX_FILE_BYTES, { followLinks: true });
    if (bytes) await addEntries(decodeText(bytes).replaceAll('\r\n', '\n'), values, trusts(root));
    // Python users often name a folder `.env`, so only the file that was asked for must be readable.
    if (bytes || path !== named) continue;
    const found = await statOne(path, { followLinks: true });
    const message =
      found === 'missing'
        ? 'The env file does not exist.'
        : `The env file is not a readable file of at most ${MAX_FILE_BYTES / 2 ** 20} MB.`;
    problems.push({ severity: 'error', file: path, line: 1, column: 1, message });
    if (found !== 'missing') unreadable = `${path}, an env file that cannot be read`;
  }
  const environment = { ...values, ...inherited };
  const editsOffBy = editSwitchIn(environment) ?? unreadable;
  if (trusts(root)) return { environment, editsOffBy, problems };
  // The files of a root that is not trusted can turn edits off, and never on.
  return { environment: undefined, editsOffBy: editSwitchIn(inherited) ?? editsOffBy, problems };
}
