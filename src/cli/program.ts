import { Command, Option } from 'commander';
import { VERSION } from '../base/version.ts';
import { BUILT_IN_SERVERS } from '../languages/registry.ts';
import { SORT_KEYS } from '../search/order.ts';
import { callCommand, searchCommand } from './calls.ts';
import { checkCommand, generateCommand, initCommand, schemaCommand } from './config-commands.ts';
import { addFlags, type Flags, flagsOf } from './flags.ts';
import { grepCommand } from './grep.ts';
import { addServerFlags, serverCommand, wantsHttp } from './server.ts';
import { setupCommand } from './setup.ts';
import { trustCommand } from './trust.ts';

const EXAMPLES: Record<string, string[]> = {
  freshet: ['install claude-code', "search 'ext:ts dm:today'", 'grep -w parseArgs', 'doctor'],
  server: ['server --root ~/work/shop', 'server -c . --read-only', 'server --http --port 3001'],
  search: ["search 'ext:cs size:>20kb !/obj/'", 'search --scope system --sort size ext:iso'],
  grep: ['grep TODO src', "grep -E 'class \\w+Store' -f 'ext:ts !/test/' -C 2"],
  call: ['call outline', `call find_references '{"symbol": "Cart.add"}'`],
  generate: ['generate -c . -w out'],
  install: ['install codex', 'install claude-desktop --root ~/work/shop', 'install cursor --read-only --print'],
  setup: ['setup csharp'],
  doctor: ['doctor', 'doctor dist/app.js'],
};

export function program(): Command {
  const freshet = addFlags(addServerFlags(new Command('freshet')))
    .description('A workspace server for coding agents whose answers are never stale.')
    .version(VERSION)
    .exitOverride()
    .enablePositionalOptions()
    .allowExcessArguments()
    .action(() => {
      if (freshet.args.length > 0) freshet.error(`error: unknown command '${freshet.args[0]}'; see freshet --help`);
      return process.stdin.isTTY && !wantsHttp(freshet.opts()) ? freshet.help() : serverCommand(freshet.opts());
    });
  const command = (name: string, description: string): Command =>
    freshet.command(name).description(description).allowExcessArguments(false);
  const withFlags = (run: (flags: Flags) => void | Promise<void>) => (_options: unknown, self: Command) =>
    run(flagsOf(self));

  addServerFlags(command('server', 'serve MCP on stdin and stdout, or on HTTP')).action(withFlags(serverCommand));

  command('search', 'find files and folders by name')
    .argument('<query...>', "in Everything's syntax, such as 'ext:ts dm:today !/test/'")
    .option('--scope <scope>', 'path:DIR or system (default: the roots)')
    .addOption(new Option('--sort <key>').choices(SORT_KEYS))
    .option('-n, --max-results <count>', 'default: all')
    .option('-l, --metadata', 'add bytes, and the times modified, created and accessed')
    .option('-u, --include-ignored', 'also search what .gitignore hides')
    .action((words: string[], _options, self: Command) => searchCommand(words.join(' '), flagsOf(self)));

  command('grep', 'find lines in files')
    .argument('<pattern>', 'literal text; case is ignored unless it has a capital')
    .argument('[path]', 'one file or folder (default: the roots)')
    .option('-E, --regex', 'take the pattern as a regular expression')
    .option('-i, --ignore-case')
    .option('-s, --case-sensitive')
    .option('-w, --whole-word')
    .option('-f, --files <query>', "only the files that it finds, such as 'ext:ts !/test/'")
    .option('-C, --context <lines>', 'also print so many lines before and after')
    .option('-B, --before-context <lines>')
    .option('-A, --after-context <lines>')
    .option('-l, --files-with-matches', 'print only paths')
    .option('-c, --count', 'print only the number of matching lines')
    .option('-m, --max-results <count>', 'default: all')
    .option('-u, --include-ignored', 'also search what .gitignore hides')
    .addOption(new Option('-n, --line-number').hideHelp())
    .addOption(new Option('-F, --fixed-strings').hideHelp())
    .addOption(new Option('-r, --recursive').hideHelp())
    .action((pattern: string, path: string | undefined, _options, self: Command) =>
      grepCommand(pattern, path, flagsOf(self)),
    );

  command('call', 'call any tool, and print what an agent would read')
    .argument('<tool>')
    .argument('[json]', 'the arguments', '{}')
    .action((tool: string, json: string, _options, self: Command) => callCommand(tool, json, flagsOf(self)));

  command('init', 'write a starter context.yaml').action(withFlags(initCommand));
  command('check', 'validate the config, with the file, line and column of each problem').action(
    withFlags(checkCommand),
  );
  command('generate', "write the config's documents").aliases(['build', 'compile']).action(withFlags(generateCommand));
  command('schema', "print the config's JSON Schema")
    .alias('json-schema')
    .option('-o, --output <file>', 'write it to this file')
    .action(({ output }: { output?: string }) => schemaCommand(output));

  command('install', 'register with an MCP client, for this user; shared options are passed on to the server')
    .argument('<client>', 'claude-code, claude-desktop, cursor, vscode or codex')
    .option('--print', 'only show the entry')
    .action(async (client: string, _options, self: Command) =>
      (await import('./install.ts')).installCommand(client, self),
    );

  command('doctor', 'check watch limits, language servers and the config; or say why paths are not in the results')
    .argument('[paths...]')
    .action(async (paths: string[], _options, self: Command) =>
      (await import('./doctor.ts')).doctorCommand(paths, flagsOf(self)),
    );

  command('setup', 'install the server of a language, for this user')
    .argument('<language>', BUILT_IN_SERVERS.map(({ name }) => name).join(', '))
    .action(setupCommand);

  command('trust', "let a folder's own tools and build logic run")
    .argument('[dir]', 'default: the working directory', '.')
    .option('--revoke', 'take it back')
    .action((dir: string, { revoke }: { revoke?: boolean }) => trustCommand(dir, Boolean(revoke)));

  for (const each of freshet.commands) addFlags(each.optionsGroup('Shared options:'), each.name() !== 'grep');
  for (const each of [freshet, ...freshet.commands]) {
    const examples = EXAMPLES[each.name()]?.map((example) => `  freshet ${example}`);
    if (examples) each.addHelpText('after', `\nExamples:\n${examples.join('\n')}`);
  }
  return freshet.helpCommand(true);
}
