import { Command, Option } from 'commander';
import { VERSION } from '../base/version.ts';
import { SORT_KEYS } from '../search/order.ts';
import { callCommand, searchCommand } from './calls.ts';
import { checkCommand, generateCommand, initCommand, schemaCommand } from './config-commands.ts';
import { addFlags, type Flags, openToolbox, stopSignal } from './flags.ts';
import { trustCommand } from './trust.ts';

async function serverCommand(flags: Flags): Promise<void> {
  const toolbox = await openToolbox(flags, 'server');
  const stop = stopSignal();
  const { serveOnStdio } = await import('../mcp/stdio.ts');
  const served = serveOnStdio(toolbox, flags, stop);
  toolbox.workspace.start();
  await served;
}

export function program(): Command {
  const freshet = addFlags(new Command('freshet'))
    .description('A workspace server for coding agents whose answers are never stale.')
    .version(VERSION)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .allowExcessArguments()
    .action(() => {
      if (freshet.args.length > 0) freshet.error(`error: unknown command '${freshet.args[0]}'; see freshet --help`);
      return process.stdin.isTTY ? freshet.help() : serverCommand(freshet.opts());
    });
  const command = (name: string, description: string): Command =>
    freshet.command(name).description(description).allowExcessArguments(false);

  command('server', 'serve MCP on stdin and stdout').action(() => serverCommand(freshet.opts()));

  command('search', 'find files and folders by name')
    .argument('<query...>', "in Everything's syntax, such as 'ext:ts dm:today !/test/'")
    .option('--scope <scope>', 'path:DIR or system (default: the roots)')
    .addOption(new Option('--sort <key>').choices(SORT_KEYS))
    .option('-n, --max-results <count>', 'default: all')
    .option('-l, --metadata', 'add bytes, and the times modified, created and accessed')
    .option('-u, --include-ignored', 'also search what .gitignore hides')
    .action((words: string[], _options, search: Command) => searchCommand(words.join(' '), search.optsWithGlobals()));

  command('call', 'call any tool, and print what an agent would read')
    .argument('<tool>')
    .argument('[json]', 'the arguments', '{}')
    .action((tool: string, json: string) => callCommand(tool, json, freshet.opts()));

  command('init', 'write a starter context.yaml').action(() => initCommand(freshet.opts()));
  command('check', 'validate the config, with the file, line and column of each problem').action(() =>
    checkCommand(freshet.opts()),
  );
  command('generate', "write the config's documents")
    .aliases(['build', 'compile'])
    .action(() => generateCommand(freshet.opts()));
  command('schema', "print the config's JSON Schema")
    .alias('json-schema')
    .option('-o, --output <file>', 'write it to this file')
    .action(({ output }: { output?: string }) => schemaCommand(output));

  command('trust', "let a folder's own tools and build logic run")
    .argument('[dir]', 'default: the working directory', '.')
    .option('--revoke', 'take it back')
    .action((dir: string, { revoke }: { revoke?: boolean }) => trustCommand(dir, Boolean(revoke)));

  return freshet.helpCommand(true);
}
