// Each tool through stdio, HTTP and the command line.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { httpClient, httpServer } from '../../test/support/http-server.ts';
import { TSCONFIG } from '../lib/code-trees.ts';
import { run } from '../lib/command.ts';
import { ENTRY, type Server, withServer } from '../lib/freshet.ts';
import { METHOD, measureCall } from '../lib/measure.ts';
import { formatMs, type Row, type Section } from '../lib/report.ts';
import { npmPackage, withScratch } from '../lib/work.ts';

/** A package with its TypeScript sources, and what to aim the tools at. */
const SUBJECTS = {
  small: {
    name: 'immer',
    version: '10.1.1',
    files: '17',
    type: 'Immer',
    symbol: 'isDraftable',
    path: 'src/utils/common.ts',
    loose: 'src/core/proxy.ts',
  },
  large: {
    name: 'cloudflare',
    version: '4.5.0',
    files: '1,280',
    type: 'APIClient',
    symbol: 'isRequestOptions',
    path: 'src/core.ts',
    loose: 'src/uploads.ts',
  },
};
type Subject = (typeof SUBJECTS)['small'];

function callsFor({ type, symbol, path, loose }: Subject, operation: string): [tool: string, args: object][] {
  const dry = { dry_run: true };
  const write = { path: 'src/new.ts', content: 'export {}' };
  return [
    ['search_files', { query: 'er ext:ts' }],
    ['search_in_project', { project_path: 'src', pattern: 'p*' }],
    ['find_executable', { name: 'git', exact_match: true }],
    ['find_source_files', { filename: 'error' }],
    ['search_recent_files', { include_metadata: false }],
    ['find_config_files', {}],
    ['search_text', { pattern: symbol }],
    ['outline', {}],
    ['find_symbol', { query: symbol.slice(2) }],
    ['read_symbol', { symbol }],
    ['find_references', { symbol }],
    ['diagnostics', { path }],
    ['analyze', {}],
    ['read_file', { path }],
    ['add_member', { target: type, code: 'more = 1', ...dry }],
    ['replace_symbol', { symbol, part: 'body', code: 'return true', ...dry }],
    ['delete_symbol', { symbol, force: true, ...dry }],
    ['rename_symbol', { symbol, new_name: 'isRenamed', ...dry }],
    ['move_symbol', { symbol, destination: 'src/moved.ts', ...dry }],
    ['manage_imports', { path: loose, add: ['./extra'], ...dry }],
    ['replace_text', { files: 'ext:ts', pattern: symbol, replacement: 'isRenamed', ...dry }],
    ['write_file', { ...write, ...dry }],
    ['move_file', { from: loose, to: 'src/moved.ts', ...dry }],
    ['apply_edits', { edits: [{ tool: 'write_file', arguments: write }], ...dry }],
    ['undo', { operation, ...dry }],
    ['status', {}],
    ['changes', {}],
    ['context', {}],
    ['context-get', { path: 'tree.md' }],
    ['echo', {}],
  ];
}

function createTree(root: string, { name, version }: Subject): void {
  const source = join(npmPackage(name, version), 'node_modules', name, 'src');
  cpSync(source, join(root, 'src'), { recursive: true, filter: (path) => !path.endsWith('tsconfig.json') });
  writeFileSync(join(root, 'tsconfig.json'), JSON.stringify(TSCONFIG));
  const tools = [{ id: 'echo', description: 'Echoes', commands: [{ cmd: 'echo' }] }];
  const documents = [{ description: 'Tree', outputPath: 'tree.md', sources: [{ type: 'tree', sourcePaths: ['src'] }] }];
  writeFileSync(join(root, 'context.yaml'), JSON.stringify({ tools, documents }));
}

/** The status tells of the process that is asked, and the errors of an edit depend on how far its check has come. */
function countedLines(tool: string, reply: string): number {
  const [result] = reply.split(/^\[\d+ errors? /m);
  return tool === 'status' ? 0 : (result.match(/^[^[\n]/gm)?.length ?? 0);
}

export function interfaces(size: keyof typeof SUBJECTS): Promise<Section> {
  const subject = SUBJECTS[size];
  return withScratch(async (scratch) => {
    const [root, home] = [join(scratch, 'tree'), join(scratch, 'home')];
    createTree(root, subject);
    const env = { FRESHET_HOME: home };
    const command = (tool: string, args: object): string =>
      run(process.execPath, [ENTRY, 'call', tool, JSON.stringify(args), '--root', root], { env });
    const [, operation] =
      /Operation (\w+)/.exec(command('write_file', { path: 'src/extra.ts', content: 'export {}' })) ?? [];
    const http = await httpServer(['--root', root], env);
    const rows: Row[] = [];
    const wrongAnswers: string[] = [];
    const timeAll = async (stdio: Server): Promise<void> => {
      for (const [tool, args] of callsFor(subject, operation)) {
        // A new one each time: the SDK's client keeps a listener for each of its requests.
        const client = await httpClient('2025', http.url);
        const ways = {
          stdio: async () => (await stdio.call(tool, args)).text,
          HTTP: async () =>
            ((await client.callTool({ name: tool, arguments: { ...args } })).content[0] as { text: string }).text,
          CLI: async () => command(tool, args),
        };
        const row: Row = { Tool: `\`${tool}\`` };
        const counts = new Set<number>();
        for (const [way, call] of Object.entries(ways)) {
          const { ms } = await measureCall(async () => {
            counts.add(countedLines(tool, await call()));
            return 0;
          });
          row[`${way} ms`] = formatMs(ms);
        }
        if (counts.size > 1) wrongAnswers.push(`${tool} gave ${[...counts].join(', then ')} lines.`);
        rows.push(row);
        await client.close();
      }
    };
    await withServer(root, timeAll, [], home).finally(http.stop);
    return {
      title: `Each tool through each interface: ${subject.name}`,
      about: [
        `The tree is the source of ${subject.name} ${subject.version}, ${subject.files} files. Edits are dry runs, with their check for errors.`,
        "HTTP includes the SDK's client, and the CLI a new process. All three must give as many lines, errors aside.",
        METHOD,
      ],
      rows,
      targets: [],
      wrongAnswers,
    };
  });
}
