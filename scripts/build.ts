import { chmodSync, cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
import { LANGUAGES } from '../src/languages/registry.ts';

const shared: BuildOptions = {
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  minify: !process.argv.includes('--readable'),
  legalComments: 'linked',
  logLevel: 'warning',
};

rmSync('dist', { recursive: true, force: true });
// CommonJS starts sooner than a module does, and only for a script can V8's compiled code be kept (see src/start.ts).
await build({
  ...shared,
  entryPoints: {
    freshet: 'src/start.ts',
    program: 'src/cli/main.ts',
    encodings: 'src/base/encoding-library.ts',
    'typescript-host': 'src/languages/typescript/host/main.ts',
  },
  format: 'cjs',
  supported: { 'dynamic-import': false },
  // These run only on workers.
  external: ['web-tree-sitter', 'turndown', '@mixmark-io/domino'],
  alias: { '@modelcontextprotocol/server/_shims': './src/mcp/sdk-shims.ts' },
  define: { 'import.meta.url': '__filename' },
});
await build({
  ...shared,
  entryPoints: { worker: 'src/worker.ts', machine: 'src/machine.ts' },
  // What a thread does not use, it does not load.
  splitting: true,
  format: 'esm',
  outExtension: { '.js': '.mjs' },
  define: { __filename: 'import.meta.url', __dirname: 'import.meta.dirname' },
  // Bundled CommonJS packages still ask for Node's own modules with `require`.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
});
const imports = {
  '#worker': './worker.mjs',
  '#machine': './machine.mjs',
  '#encodings': './encodings.js',
  '#typescript-host': './typescript-host.js',
};
writeFileSync('dist/package.json', JSON.stringify({ type: 'commonjs', imports }));
chmodSync('dist/freshet.js', 0o755);

const WASM = {
  runtime: 'web-tree-sitter/web-tree-sitter',
  ...Object.fromEntries(LANGUAGES.map(({ id, syntax }) => [id, syntax.wasm])),
};
for (const [name, path] of Object.entries(WASM)) {
  cpSync(`node_modules/${path}.wasm`, `dist/grammars/${name}.wasm`);
  cpSync(`node_modules/${path.split('/')[0]}/LICENSE`, `dist/grammars/${name}.LICENSE`);
}
// These stand in where a project's own compiler is missing or may not run. As dependencies they would be twice the size.
for (const [major, name] of Object.entries({ 5: 'typescript-5.9', 6: 'typescript-6.0' })) {
  const library = readdirSync(`node_modules/${name}/lib`).filter((file) => /^(lib\..*ts|typescript\.js)$/.test(file));
  for (const path of [
    'LICENSE.txt',
    'ThirdPartyNoticeText.txt',
    'package.json',
    ...library.map((file) => `lib/${file}`),
  ])
    cpSync(`node_modules/${name}/${path}`, `dist/typescript/${major}/${path}`);
}
// The parser of `.editorconfig` looks for this beside itself.
cpSync('node_modules/@one-ini/wasm/one_ini_bg.wasm', 'dist/one_ini_bg.wasm');
