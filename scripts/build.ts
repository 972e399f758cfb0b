import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { freshet: 'src/cli/main.ts', worker: 'src/worker.ts' },
  outdir: 'dist',
  bundle: true,
  // What a command does not use, it does not load.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  alias: { '@modelcontextprotocol/server/_shims': './src/mcp/sdk-shims.ts' },
  define: { __filename: 'import.meta.url' },
  minify: !process.argv.includes('--readable'),
  legalComments: 'linked',
  // Bundled CommonJS packages still ask for Node's own modules with `require`.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
chmodSync('dist/freshet.js', 0o755);
