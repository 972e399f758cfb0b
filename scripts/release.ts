// Builds what is handed out, into release/ or the folder given. The bundle and the executable are for this system only.
import { createHash } from 'node:crypto';
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import spawn from 'cross-spawn';
import { buildSync } from 'esbuild';

const { name, version, description, license, mcpName, engines, files } = JSON.parse(
  readFileSync('package.json', 'utf8'),
);
const out = resolve(process.argv[2] ?? 'release');
const system = `${name}-${version}-${process.platform}-${process.arch}`;
const work = mkdtempSync(join(tmpdir(), 'freshet-release-'));
const stage = join(work, 'package');
const writeJson = (path: string, value: object): void => writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);

function run(cwd: string, program: string, ...args: string[]): void {
  const { status, stdout, stderr } = spawn.sync(program, args, { cwd, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${stdout}${stderr}`);
}

function stagePackage(): void {
  for (const path of [...files, 'package.json', 'package-lock.json', 'LICENSE', 'README.md'])
    cpSync(path, join(stage, path), { recursive: true });
  // It is built already.
  run(stage, 'npm', 'pkg', 'delete', 'scripts');
  run(stage, 'npm', 'pack', '--pack-destination', out);
  run(stage, 'npm', 'ci', '--omit=dev', '--ignore-scripts', '--no-bin-links');
}

function registryEntry(): void {
  const root = {
    type: 'named',
    name: '--root',
    description: 'A folder to serve',
    format: 'filepath',
    isRepeated: true,
  };
  const packageArguments = [{ type: 'positional', value: 'server' }, root];
  writeJson(join(out, 'server.json'), {
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    name: mcpName,
    description,
    version,
    packages: [{ registryType: 'npm', identifier: name, version, transport: { type: 'stdio' }, packageArguments }],
  });
}

function bundle(): void {
  const placeholder = (key: string): string => `\${${key}}`;
  const args = [`${placeholder('__dirname')}/dist/freshet.js`, 'server', '--root', placeholder('user_config.root')];
  // The packer leaves out declaration files, and TypeScript's standard library is made of them.
  writeFileSync(join(stage, '.mcpbignore'), '!*.d.ts\n');
  writeJson(join(stage, 'manifest.json'), {
    manifest_version: '0.3',
    name,
    display_name: 'Freshet',
    version,
    description,
    license,
    author: { name: 'The Freshet authors' },
    server: { type: 'node', entry_point: 'dist/freshet.js', mcp_config: { command: 'node', args } },
    tools_generated: true,
    user_config: {
      root: {
        type: 'directory',
        title: 'Project folder',
        description: 'It is trusted: its tools and build logic may run.',
        required: true,
      },
    },
    compatibility: { platforms: [process.platform], runtimes: engines },
  });
  run(work, 'npm', 'exec', '--yes', '--', '@anthropic-ai/mcpb@2.1.2', 'pack', stage, join(out, `${system}.mcpb`));
}

/** This Node, with the launcher and the staged package inside it. */
function executable(): void {
  const paths = readdirSync(stage, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(stage, path)).isFile(),
  );
  const contents = paths.map((path) => readFileSync(join(stage, path)));
  const payload = gzipSync(Buffer.concat(contents));
  const listing = {
    id: `${version}-${createHash('sha256').update(payload).digest('hex').slice(0, 12)}`,
    files: paths.map((path, at) => [path, contents[at].length, statSync(join(stage, path)).mode]),
  };
  writeFileSync(join(work, 'payload'), payload);
  writeJson(join(work, 'listing'), listing);
  buildSync({ entryPoints: ['scripts/launcher.ts'], bundle: true, platform: 'node', outfile: join(work, 'main.js') });
  writeJson(join(work, 'sea.json'), {
    main: 'main.js',
    output: 'blob',
    disableExperimentalSEAWarning: true,
    assets: { payload: 'payload', listing: 'listing' },
  });
  run(work, process.execPath, '--experimental-sea-config', 'sea.json');
  const path = join(out, system + (process.platform === 'win32' ? '.exe' : ''));
  const isMac = process.platform === 'darwin';
  cpSync(process.execPath, path, { dereference: true });
  chmodSync(path, 0o755);
  if (isMac) run(work, 'codesign', '--remove-signature', path);
  const options = [
    '--sentinel-fuse',
    'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2',
    '--macho-segment-name',
    'NODE_SEA',
  ];
  run(work, 'npm', 'exec', '--yes', '--', 'postject@1.0.0-alpha.6', path, 'NODE_SEA_BLOB', 'blob', ...options);
  if (isMac) run(work, 'codesign', '--sign', '-', path);
}

try {
  mkdirSync(out, { recursive: true });
  for (const step of [stagePackage, registryEntry, bundle, executable]) step();
  for (const file of readdirSync(out))
    console.log(`${(statSync(join(out, file)).size / 2 ** 20).toFixed(1).padStart(6)} MB  ${file}`);
} finally {
  rmSync(work, { recursive: true, force: true });
}
