/** The commands about `context.yaml`. */
import { existsSync, writeFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { messageOf, UserError } from '../base/errors.ts';
import { isWithin } from '../base/paths.ts';
import { plural } from '../base/text.ts';
import { homeIn, namedHome } from '../config/home.ts';
import { type Config, describeProblem } from '../config/model.ts';
import { STARTER_CONFIG } from '../config/starter.ts';
import { realOrSame } from '../policy/roots.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Flags, openToolbox, stopSignal } from './flags.ts';

function shown(path: string): string {
  return isWithin(process.cwd(), path) ? relative(process.cwd(), path) : path;
}

function problemLines({ problems }: Config): string[] {
  return problems.map((problem) => describeProblem({ ...problem, file: shown(problem.file) }));
}

function hasErrors({ problems }: Config): boolean {
  return problems.some(({ severity }) => severity === 'error');
}

async function withConfig(
  flags: Flags,
  load: (workspace: Workspace) => Promise<Config>,
  use: (config: Config, workspace: Workspace) => Promise<void> | void,
): Promise<void> {
  const toolbox = await openToolbox(flags, 'config');
  try {
    const config = await load(toolbox.workspace);
    if (config.files.length + config.problems.length === 0) {
      throw new UserError(
        `There is no config in ${flags.configFile ?? (config.root || process.cwd())}. "freshet init" writes one.`,
      );
    }
    await use(config, toolbox.workspace);
  } finally {
    await toolbox.close();
  }
}

export function checkCommand(flags: Flags): Promise<void> {
  return withConfig(
    flags,
    ({ config }) => config.withRemote(),
    (config) => {
      const { files, problems, prompts, documents, withheld } = config;
      const tools = [...config.tools.keys(), ...withheld.keys()];
      process.exitCode = hasErrors(config) ? 1 : 0;
      if (flags.json) {
        console.log(
          JSON.stringify({ files, tools, prompts: [...prompts.keys()], documents: [...documents.keys()], problems }),
        );
        return;
      }
      const counts = [plural(tools.length, 'tool'), plural(prompts.size, 'prompt'), plural(documents.size, 'document')];
      const reasons = [...new Set(withheld.values())].map((reason) => `Tools are not offered: ${reason}`);
      const summary = `${counts.join(', ')} in ${plural(files.length, 'file')}; ${plural(problems.length, 'problem')}.`;
      console.log([...problemLines(config), ...reasons, summary].join('\n'));
    },
  );
}

/** Asking for a folder's documents to be written is trusting it, for this run. */
export function generateCommand(flags: Flags): Promise<void> {
  const named = { ...flags, configFile: flags.configFile ?? flags.root?.[0] ?? '.' };
  return withConfig(
    named,
    ({ config }) => config.current(),
    async (config, { configHost }) => {
      const { generate } = await import('../config/documents/generate.ts');
      for (const line of problemLines(config)) console.error(line);
      const documents = [];
      for await (const result of generate(config, configHost, flags.workDir && resolve(flags.workDir), stopSignal())) {
        documents.push(result);
        if (!flags.json) console.log(`${result.outcome} ${shown(result.path)}`);
        for (const note of flags.json ? [] : result.notes) console.error(`  ${note}`);
      }
      if (flags.json) console.log(JSON.stringify({ documents, problems: config.problems }));
      const isWhole = documents.every(({ outcome }) => outcome === 'written' || outcome === 'kept');
      process.exitCode = isWhole && !hasErrors(config) ? 0 : 1;
    },
  );
}

export function initCommand({ configFile, root }: Flags): void {
  const { folder, file } = namedHome(configFile ?? root?.[0] ?? '.', process.cwd());
  const { candidates } = homeIn(realOrSame(folder), file);
  const existing = candidates.find(existsSync);
  if (existing) throw new UserError(`${shown(existing)} exists already, and is left as it is.`);
  const path = candidates.find((candidate) => /\.ya?ml$/i.test(candidate));
  if (!path) throw new UserError('The starter config is YAML; name a .yaml file.');
  try {
    writeFileSync(path, STARTER_CONFIG, { flag: 'wx' });
  } catch (error) {
    throw new UserError(`Cannot write ${path}: ${messageOf(error)}`);
  }
  console.log(
    `Wrote ${shown(path)}. Its tools run once the folder is trusted: start the server with -c, or run "freshet trust".`,
  );
}

export async function schemaCommand(output: string | undefined): Promise<void> {
  const { configJsonSchema } = await import('../config/schema.ts');
  const text = `${JSON.stringify(configJsonSchema(), null, 2)}\n`;
  if (output) writeFileSync(output, text);
  else process.stdout.write(text);
}
