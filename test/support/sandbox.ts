import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in.ts';
import { Toolbox } from '../../src/tools/toolbox.ts';
import { Workspace } from '../../src/workspace/workspace.ts';

/** A scratch folder with these files: a list of paths, or contents by path. A final slash makes a folder. */
export function folder(files = []) {
  const outer = realpathSync(mkdtempSync(join(tmpdir(), 'freshet-test-')));
  onTestFinished(() => rmSync(outer, { recursive: true, force: true }));
  const root = join(outer, 'project');
  const at = (path) => join(root, path);
  const write = (path, contents = '') => {
    mkdirSync(path.endsWith('/') ? at(path) : dirname(at(path)), { recursive: true });
    if (!path.endsWith('/')) writeFileSync(at(path), contents);
  };
  write('/');
  for (const [path, contents] of Array.isArray(files) ? files.map((path) => [path]) : Object.entries(files)) {
    write(path, contents);
  }
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  return {
    root,
    at,
    write,
    remove: (path) => rmSync(at(path), { recursive: true, force: true }),
    move: (from, to) => renameSync(at(from), at(to)),
    git: (...args) => execFileSync('git', [...identity, ...args], { cwd: root, encoding: 'utf8', stdio: 'pipe' }),
  };
}

/** Each file's bytes, and null for each empty folder. Git's and MSBuild's own folders are left out. */
export function contentsOf(root) {
  const paths = readdirSync(root, { recursive: true }).filter(
    (path) => !/(^|[\\/])(\.git|obj|bin)([\\/]|$)/.test(path),
  );
  const entry = (path) => {
    const isFolder = statSync(join(root, path)).isDirectory();
    if (isFolder && readdirSync(join(root, path)).length > 0) return [];
    return [[path.replaceAll('\\', '/'), isFolder ? null : readFileSync(join(root, path))]];
  };
  return Object.fromEntries(paths.sort().flatMap(entry));
}

/** The tools of a workspace in this process. */
export function toolsOn(roots, options = {}) {
  const workspace = new Workspace({
    roots,
    builtInTools: BUILT_IN_TOOLS.map(({ name }) => name),
    logsProblems: false,
    ...options,
  });
  const toolbox = new Toolbox(workspace, options);
  onTestFinished(() => toolbox.close());
  const call = (name, args, callOptions) => toolbox.call(name, args, callOptions);
  const data = async (name, args) => {
    const reply = await call(name, args, { replyLimit: Number.POSITIVE_INFINITY });
    if (reply.isError) throw new Error(reply.text);
    return reply.data;
  };
  const paths = async (name, args) => (await data(name, args)).results.map((row) => row.path);
  return {
    workspace,
    toolbox,
    call,
    data,
    paths,
    text: async (name, args) => (await call(name, args)).text,
    /** All that a query finds, sorted. */
    find: async (query, args) => (await paths('search_files', { query, max_results: 1e6, ...args })).sort(),
    changes: async (since) =>
      (await data('changes', { since })).results.map((row) => `${row.change} ${row.path}`).sort(),
  };
}

export function sandbox(files, options) {
  const disk = folder(files);
  return { ...disk, ...toolsOn([disk.root], options) };
}
