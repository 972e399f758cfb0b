// Installs and builds whatever is missing or out of date. It prints to stderr only, so that `npm start` can serve MCP.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const project = fileURLToPath(new URL('..', import.meta.url));
const changedAt = (path) => statSync(join(project, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { cwd: project, stdio: ['ignore', 2, 2] });

const INSTALLED = 'node_modules/.package-lock.json';
if (changedAt(INSTALLED) < changedAt('package-lock.json')) run('npm ci --include=dev --ignore-scripts');

const sources = readdirSync(join(project, 'src'), { recursive: true }).map((path) => join('src', path));
const inputs = [...sources, 'scripts/build.ts', 'package.json', INSTALLED];
if (inputs.some((path) => changedAt(path) >= changedAt('dist/freshet.js'))) run('npm run --silent build');
