// Two MCP servers that pass questions on to typescript-language-server.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { OPERATE } from '../lib/code-trees.ts';
import { run } from '../lib/command.ts';
import { Server } from '../lib/freshet.ts';
import { RpcClient } from '../lib/rpc.ts';
import { lazy, prepared } from '../lib/work.ts';

export interface Navigator {
  name: string;
  /** Runs `use` on a new process. */
  open<T>(root: string, use: (server: Server) => Promise<T>): Promise<T>;
  references(server: Server, root: string): Promise<{ count: number; bytes: number }>;
  rename(server: Server, root: string, from: string, to: string): Promise<unknown>;
}

const PACKAGES = ['cclsp@0.7.0', '@mizchi/lsmcp@0.10.0', 'typescript@5.9.3', 'typescript-language-server@5.3.0'];

const modules = lazy(() =>
  join(
    prepared(
      'peers/lsp-bridges',
      (folder) => void run('npm', ['install', '--prefix', folder, '--ignore-scripts', ...PACKAGES], { cwd: folder }),
    ),
    'node_modules',
  ),
);
const languageServer = (): string => join(modules(), '.bin/typescript-language-server');

async function talkTo<T>(rpc: RpcClient, use: (server: Server) => Promise<T>): Promise<T> {
  try {
    await rpc.initialize();
    return await use(new Server(rpc));
  } finally {
    await rpc.kill();
  }
}

function counted(text: string, pattern: RegExp): { count: number; bytes: number } {
  return { count: text.match(pattern)?.length ?? 0, bytes: Buffer.byteLength(text) };
}

export const cclsp: Navigator = {
  name: 'cclsp 0.7.0',
  open(root, use) {
    const config = join(root, 'cclsp.json');
    writeFileSync(
      config,
      JSON.stringify({ servers: [{ extensions: ['ts'], command: [languageServer(), '--stdio'], rootDir: root }] }),
    );
    return talkTo(
      new RpcClient(
        process.execPath,
        [join(modules(), 'cclsp/dist/index.js')],
        { CCLSP_CONFIG_PATH: config },
        { cwd: root, isQuiet: true },
      ),
      use,
    );
  },
  references: async (server, root) =>
    counted(
      (await server.call('find_references', { file_path: join(root, OPERATE.path), symbol_name: OPERATE.name })).text,
      /\.ts:\d+:\d+$/gm,
    ),
  rename: (server, root, from, to) =>
    server.call('rename_symbol', { file_path: join(root, OPERATE.path), symbol_name: from, new_name: to }),
};

const lineOf = (root: string, name: string): number =>
  readFileSync(join(root, OPERATE.path), 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(`function ${name}<`)) + 1;

/** It needs Node 22. Under an older one, FRESHET_BENCH_NODE_22 names that. */
const lsmcp: Navigator = {
  name: 'lsmcp 0.10.0',
  open(root, use) {
    const args = [
      join(modules(), '@mizchi/lsmcp/dist/lsmcp.js'),
      '--bin',
      `${languageServer()} --stdio`,
      '--files',
      '**/*.ts',
    ];
    return talkTo(
      new RpcClient(process.env.FRESHET_BENCH_NODE_22 ?? process.execPath, args, {}, { cwd: root, isQuiet: true }),
      use,
    );
  },
  references: async (server, root) =>
    counted(
      (
        await server.call('lsp_find_references', {
          root,
          relativePath: OPERATE.path,
          line: lineOf(root, OPERATE.name),
          symbolName: OPERATE.name,
        })
      ).text,
      /\.ts:\d+:\d+$/gm,
    ),
  rename: (server, root, from, to) =>
    server.call('lsp_rename_symbol', {
      root,
      relativePath: OPERATE.path,
      line: lineOf(root, from),
      textTarget: from,
      newName: to,
    }),
};

export const BRIDGES = [cclsp, lsmcp];
