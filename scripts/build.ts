import { chmodSync, cpSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { freshet: 'src/cli/main.ts', worker: 'src/worker.ts', machine: 'src/machine.ts' },
  outdir: 'dist',
  bundle: true,
  // What a command does not use, it does not load.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  alias: { '@modelcontextprotocol/server/_shims': './src/mcp/sdk-shims.ts' },
  define: { __filename: 'import.meta.url', __dirname: 'import.meta.dirname' },
  minify: !process.argv.includes('--readable'),
  legalComments: 'linked',
  // Bundled CommonJS packages still ask for Node's own modules with `require`.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
chmodSync('dist/freshet.js', 0o755);

const WASM = {
  runtime: 'web-tree-sitter/web-tree-sitter',
  tsx: 'tree-sitter-typescript/tree-sitter-tsx',
  csharp: 'tree-sitter-c-sharp/tree-sitter-c_sharp',
  ...Object.fromEntries(
    'typescript javascript python go rust java c cpp php'
      .split(' ')
      .map((id) => [id, `tree-sitter-${id}/tree-sitter-${id}`]),
  ),
};
for (const [name, path] of Object.entries(WASM)) {
  cpSync(`node_modules/${path}.wasm`, `dist/grammars/${name}.wasm`);
  cpSync(`node_modules/${path.split('/')[0]}/LICENSE`, `dist/grammars/${name}.LICENSE`);
}
// The parser of `.editorconfig` looks for this beside itself.
cpSync('node_modules/@one-ini/wasm/one_ini_bg.wasm', 'dist/one_ini_bg.wasm');
