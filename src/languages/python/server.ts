import { basename, dirname } from 'node:path';
import { extensionOf, isWithin } from '../../base/paths.ts';
import { readSmallText } from '../../tree/disk.ts';
import type { Change } from '../../watch/change-log.ts';
import { ServerFailure } from '../common/failure.ts';
import { LOAD_LIMIT_MS, type Plan, type ServerDefinition, type ServerLink } from '../common/server.ts';
import { alwaysExcluded, asSettings, isFoundByServer } from './config.ts';
import { EXTENSIONS, libraryNames, MAX_FILES_OF_A_NAME, outsideInputs } from './libraries.ts';
import { isInstalled, nearestProject, type Projects, type PythonProject, projectsOf } from './projects.ts';

/** For a file that has gone again, or that it never knew, pyright lists nothing again, and says nothing. */
const RELIST_LIMIT_MS = 3000;

/** How much of such a type is spelt out depends on the order. */
const INFERRED_TYPE = /Unknown|[[(|]/;

/** Until it has listed a folder's sources, pyright answers from those that it happens to know. Only its log tells when. */
function listed(connection: ServerLink, folders: number, limitMs: number): Promise<unknown> {
  let left = folders;
  return connection.next<string>(
    'message',
    (text) => /^(Found \d+ source file|No source files found)/.test(text) && --left === 0,
    limitMs,
  );
}

function settingsOf({ folder, interpreter, config }: PythonProject): Record<string, unknown> {
  const analysis = config && !isFoundByServer(folder) ? asSettings(folder, config) : undefined;
  return { python: { pythonPath: interpreter, analysis } };
}

/** Whether it can import a file whose changes pyright tells only to other folders. */
function missesChangesTo(path: string, project: PythonProject, all: PythonProject[]): boolean {
  return (
    !project.tracks(path) &&
    nearestProject(all, path) !== project &&
    !isInstalled(path) &&
    all.length > 1 &&
    project.searched.some((folder) => isWithin(folder, path))
  );
}

function whyUnchecked({ all, leftOut }: Projects, path: string): ServerFailure | undefined {
  const own = nearestProject(all, path);
  if (leftOut.some((folder) => isWithin(folder, path) && isWithin(own.folder, folder)))
    return new ServerFailure(
      `Only the first ${all.length} Python projects of a root are loaded. Add this one as a root.`,
      'limit',
    );
  if (isInstalled(path) || !own.checks(path)) {
    const cause = own.config && !alwaysExcluded(own.folder)(path) ? basename(own.config.files[0]) : 'pyright';
    return new ServerFailure(`${cause} leaves such files out of the type check.`, 'no-project');
  }
  // Of the folders that take a file in, the one with the longest path answers.
  const [answering] = all.filter((one) => one.tracks(path)).sort((a, b) => b.folder.length - a.folder.length);
  if (answering?.interpreter === own.interpreter) return undefined;
  return new ServerFailure(
    `pyright would use the environment of another project, since both take in such files. Give ${basename(answering.folder)} a pyright config of its own.`,
    'other-compiler',
  );
}

export const server: ServerDefinition = {
  name: 'python',
  extensions: EXTENSIONS,
  projectFiles: ['pyrightconfig.json', 'pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'],
  program: () => 'pyright-langserver',
  install: (folder) => ({ command: ['npm', 'install', '--prefix', folder, '--ignore-scripts', 'pyright@1.1.414'] }),
  needsTrust: true,
  quoteMark: '"',
  opening: 'needed',
  quickFiles: 20,
  isSlowToCheck: true,
  // In untyped code.
  errorsDependOnOrder: true,
  gistOf: (message) =>
    message.split('\n')[0].replace(/"[^"]*"/g, (quoted) => (INFERRED_TYPE.test(quoted) ? '' : quoted)),
  // It renames nothing in a file that its config leaves out.
  renamesInPart: true,
  async plan(project) {
    const { root, program } = project;
    const projects = await projectsOf(project);
    const { all } = projects;
    const problems = new Set<string>();
    const isPassedOver = alwaysExcluded(root);
    const isUntracked = ({ path }: Change): boolean =>
      extensionOf(path) !== '' && !isPassedOver(path) && !isInstalled(path) && !all.some((one) => one.tracks(path));
    let names: ReturnType<typeof libraryNames> | undefined;
    const judge: Required<Plan>['judge'] = async ({ path }, { drafts, ask }) => {
      for (const draft of drafts.filter((one) => missesChangesTo(one.path, nearestProject(all, path), all))) {
        if (draft.text.trimEnd() === (await readSmallText(draft.path)).trimEnd()) continue;
        throw new ServerFailure(
          `Their project sees a change in ${basename(dirname(draft.path))} only once it is written. diagnostics checks them then.`,
          'stale-project',
        );
      }
      return ask();
    };
    return {
      args: ['--stdio'],
      leavesTemporaryFiles: true,
      // It offers to be asked for diagnostics only in this way.
      capabilities: { diagnostic: { dynamicRegistration: true } },
      // The root's go here, where the user's own can replace them.
      settings: settingsOf(all[0]),
      folders: all.map((one, at) => ({ path: one.folder, settings: at > 0 ? settingsOf(one) : undefined })),
      inputs: projects.inputs,
      problems,
      async loaded(connection) {
        connection.onMessage(
          (text) => /could not be parsed|parse attempt 1 /.test(text) && problems.add(`pyright: ${text}`),
        );
        if (!(await listed(connection, all.length, LOAD_LIMIT_MS)))
          problems.add('pyright has not said that it has listed the sources.');
      },
      laterInputs: () => outsideInputs(root, all),
      async route(change) {
        const isUnheard = change.kind !== 'modified' && isUntracked(change);
        return isUnheard || all.some((one) => missesChangesTo(change.path, one, all)) ? 'reload' : 'send';
      },
      mustShow: isUntracked,
      takenIn(connection, changes) {
        const paths = changes.flatMap(({ kind, ignored, path }) =>
          kind !== 'modified' && ignored === false && extensionOf(path) ? path : [],
        );
        const relisting = all.filter((one) => paths.some(one.tracks));
        return relisting.length > 0 ? listed(connection, relisting.length, RELIST_LIMIT_MS) : undefined;
      },
      // One project does not see a draft in another.
      tellsInferredTypes: all.length === 1,
      compiles: (path) => !whyUnchecked(projects, path),
      whyUnchecked: (path) => whyUnchecked(projects, path),
      judge,
      judgeOutsider: async (file, examination) => (isInstalled(file.path) ? undefined : judge(file, examination)),
      async libraryFilesWith(name) {
        names ??= libraryNames(root, all, program);
        const index = await names;
        const files = index && (index.get(name) ?? []);
        return files && files.length <= MAX_FILES_OF_A_NAME ? files : undefined;
      },
    };
  },
};
