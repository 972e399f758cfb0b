import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import { readSmallText } from '../../tree/disk.ts';
import { findProgram, outputOf } from '../common/programs.ts';
import { inputsBelow } from '../common/project-files.ts';
import type { ServerLink } from '../common/server.ts';
import { type Inputs, LOAD_LIMIT_MS, type ServerDefinition } from '../common/server.ts';

const EXTENSIONS = ['py', 'pyi'];
/** For a file that its config leaves out, pyright lists nothing again, and says nothing. */
const RELIST_LIMIT_MS = 3000;

/** Until it has listed the sources, pyright answers from those that it happens to know. Only its log tells when. */
function listed(connection: ServerLink, limitMs: number): Promise<unknown> {
  return connection.next<string>(
    'message',
    (text) => /^(Found \d+ source file|No source files found)/.test(text),
    limitMs,
  );
}

/** The folders that packages are installed in, and the sources of editable installs and of `extraPaths`. */
async function outsideInputs(root: string, interpreter: string | undefined): Promise<Inputs> {
  const script = 'import sys; print(*sys.path, sep="\\n")';
  const searched = interpreter
    ? (await outputOf(interpreter, ['-I', '-c', script], root)).out.split(/\r?\n/).filter(Boolean)
    : [];
  const configs = await Promise.all(
    ['pyrightconfig.json', 'pyproject.toml'].map((name) => readSmallText(join(root, name))),
  );
  const extra = [...configs.join().matchAll(/["'](\.\.\/[^"'*]*)["']/g)].map(([, path]) => resolve(root, path));
  const isInstalled = (folder: string): boolean =>
    /-packages$|python[\d.]*(\.zip|[\\/]lib-dynload)?$|[\\/](Lib|DLLs)$/i.test(folder);
  const editable = [...searched, ...extra].filter(
    (folder) => !isInstalled(folder) && !isWithin(root, folder) && !isWithin(folder, root),
  );
  const { projects, sources } = await inputsBelow(editable, EXTENSIONS);
  return { projects: [...projects, ...searched.filter((folder) => folder.endsWith('-packages'))], sources };
}

export const server: ServerDefinition = {
  name: 'python',
  extensions: EXTENSIONS,
  projectFiles: ['pyrightconfig.json', 'pyproject.toml'],
  program: () => 'pyright-langserver',
  install: (folder) => ({ command: ['npm', 'install', '--prefix', folder, '--ignore-scripts', 'pyright@1.1.414'] }),
  needsTrust: true,
  quoteMark: '"',
  opening: 'needed',
  // In untyped code.
  errorsDependOnOrder: true,
  // It renames nothing in a file that its config leaves out.
  renamesInPart: true,
  async plan({ root }) {
    const environments = [join(root, '.venv'), join(root, 'venv'), process.env.VIRTUAL_ENV ?? []].flat();
    const own = environments.map((folder) =>
      join(folder, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python'),
    );
    const interpreter = own.find(existsSync) ?? findProgram('python3') ?? findProgram('python');
    const problems = new Set<string>();
    return {
      args: ['--stdio'],
      leavesTemporaryFiles: true,
      // It offers to be asked for diagnostics only in this way.
      capabilities: { diagnostic: { dynamicRegistration: true } },
      settings: { python: { pythonPath: interpreter } },
      inputs: environments.map((folder) => join(folder, 'pyvenv.cfg')),
      problems,
      async loaded(connection) {
        connection.onMessage(
          (text) => /could not be parsed|parse attempt 1 /.test(text) && problems.add(`pyright: ${text}`),
        );
        if (!(await listed(connection, LOAD_LIMIT_MS)))
          problems.add('pyright has not said that it has listed the sources.');
      },
      laterInputs: () => outsideInputs(root, interpreter),
      takenIn: (connection, changes) =>
        changes.some(({ kind, ignored }) => kind !== 'modified' && ignored === false)
          ? listed(connection, RELIST_LIMIT_MS)
          : undefined,
    };
  },
};
