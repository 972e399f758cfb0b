/** Explains what works, what is missing, and why a path is not in the results. */

import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isBinary } from '../base/binary.ts';
import { messageOf } from '../base/errors.ts';
import { childPath, extensionOf, isWithin } from '../base/paths.ts';
import { plural } from '../base/text.ts';
import { VERSION } from '../base/version.ts';
import { missingServerAdvice } from '../code/servers/servers.ts';
import { describeProblem } from '../config/model.ts';
import { findProgram } from '../languages/common/programs.ts';
import { realPlace, typedPath } from '../policy/roots.ts';
import { settingsPath } from '../policy/settings.ts';
import { git } from '../tree/git.ts';
import { MAX_USER_WATCHES } from '../watch/events.ts';
import { RequestScope } from '../workspace/request-scope.ts';
import { NO_ROOTS } from '../workspace/workspace.ts';
import { terminalProgress } from './calls.ts';
import { type Flags, openToolbox, stopSignal } from './flags.ts';

interface Finding {
  ok: boolean;
  text: string;
}

const fine = (text: string): Finding => ({ ok: true, text });
const fault = (text: string): Finding => ({ ok: false, text });

function watchLimit(folders: number): Finding {
  if (process.platform !== 'linux') return fine('Each root needs one watch.');
  const counts = `The roots have ${plural(folders, 'folder')}, and the system allows ${MAX_USER_WATCHES} watches for all your programs.`;
  return folders < MAX_USER_WATCHES * 0.8
    ? fine(counts)
    : fault(
        `${counts} Folders without one are polled, which is slower. To raise it: sudo sysctl fs.inotify.max_user_watches=${2 ** Math.ceil(Math.log2(folders * 2))}`,
      );
}

async function checkUp(request: RequestScope): Promise<Finding[]> {
  const { workspace } = request;
  const findings = [fine(`Freshet ${VERSION} on Node ${process.versions.node}; settings: ${settingsPath()}`)];
  if (!findProgram('git'))
    findings.push(fault('git is not installed, so tracked files that .gitignore names are missed.'));
  if (workspace.roots.length === 0) return [...findings, fault(NO_ROOTS)];
  const { views, gaps } = await request.search({});
  const extensions = new Set<string>();
  let folders = 0;
  for (const { table, members } of views) {
    members.forEach((id) => void (table.isFolder.has(id) ? folders++ : extensions.add(extensionOf(table.name(id)))));
  }
  findings.push(watchLimit(folders + views.length), ...gaps.messages.map(fault));
  for (const { path, tree } of workspace.roots) {
    const limits = `is not trusted, so none of its code runs: no config tools, and no compiler of its own, and no language server but TypeScript's. To allow it: freshet trust ${path}`;
    findings.push(fine(`The root ${path} ${workspace.isTrusted(path) ? 'is trusted.' : limits}`));
    for (const compiler of await workspace.code.servers.compilersOf(tree))
      findings.push(fine(`Its compiler is ${compiler}.`));
  }
  for (const server of workspace.code.servers.definitions) {
    const program = findProgram(server.program());
    const isNeeded = server.extensions.some((extension) => extensions.has(extension));
    const missing = `The ${server.name} server is not installed`;
    if (program) findings.push(fine(`The ${server.name} server is ${program}`));
    else
      findings.push(
        isNeeded
          ? fault(`${missing}, so answers come from syntax and text. ${missingServerAdvice(server)}`)
          : fine(`${missing}, and no file here needs it.`),
      );
  }
  const { files, problems, exclusions, editsOffBy } = await workspace.config.current();
  if (exclusions.refusal) findings.push(fault(exclusions.refusal));
  if (editsOffBy) findings.push(fine(`The tools that write files are turned off by ${editsOffBy}.`));
  if (problems.length === 0)
    findings.push(fine(files.length > 0 ? `The config ${files[0]} has no problems.` : 'There is no config.'));
  return [...findings, ...problems.map((problem) => fault(describeProblem(problem)))];
}

async function whereIs(request: RequestScope, typed: string): Promise<Finding> {
  const { workspace } = request;
  const asked = typedPath(typed, process.cwd());
  let stats: NonNullable<ReturnType<typeof lstatSync>>;
  try {
    stats = lstatSync(asked);
  } catch (error) {
    return fault(`${asked} cannot be found: ${messageOf(error)}`);
  }
  const path = join(realPlace(dirname(asked)), basename(asked));
  const is =
    path === asked
      ? `${path} is`
      : `${asked} is reached through a link, and links are not followed. Its real path, ${path}, is`;
  const tree = await workspace.rootTreeHolding(path);
  if (!tree) return fault(`${is} outside the roots. Add --root, or search its name with scope path:DIR or system.`);
  if (request.exclusions.hides([stats.isDirectory() ? childPath(path, '') : path])[0])
    return fault(`${is} hidden from every tool by the config's exclude.`);
  if (request.exclusions.refusal) return fault(`${is} searched by name at most. ${request.exclusions.refusal}`);
  if (!workspace.roots.some((root) => root.tree === tree))
    return fault(`${is} in the git worktree ${tree.path}. Pass that as root to search it.`);
  const { searched, problems } = await request.snapshot(tree);
  const id = tree.table.findPath(path);
  if (path === tree.path || (id >= 0 && searched.has(id))) {
    if (stats.isSymbolicLink()) return fine(`${is} a link: its name is searched, and what it leads to is not.`);
    const file = stats.isFile() ? await workspace.code.sources.read(path).catch(() => undefined) : undefined;
    return fine(`${is} searched${file && isBinary(file.bytes) ? ' by name. It is binary, so its text is not' : ''}.`);
  }
  const problem = problems.find((one) => isWithin(one.path, path));
  if (problem) return fault(`${is} in ${problem.path}, which is not searched: ${problem.reason}.`);
  const rule = `${await git(tree.path, ['check-ignore', '--verbose', '--', path]).catch(() => '')}`.split('\t')[0];
  const reason = rule ? `ignored by ${rule}` : 'ignored, as version-control and dependency folders are';
  return fault(`${is} ${reason}. Pass include_ignored (-u) to search it.`);
}

export async function doctorCommand(paths: string[], flags: Flags): Promise<void> {
  const toolbox = await openToolbox(flags, 'config');
  const request = new RequestScope(
    toolbox.workspace,
    stopSignal(),
    (await toolbox.workspace.config.current()).exclusions,
  );
  const progress = terminalProgress();
  const ticker = setInterval(() => progress?.(request.activity()), 250);
  const findings = await (paths.length > 0
    ? Promise.all(paths.map((path) => whereIs(request, path)))
    : checkUp(request)
  ).finally(() => {
    clearInterval(ticker);
    progress?.('');
    request.release();
    return toolbox.close();
  });
  console.log(
    flags.json
      ? JSON.stringify({ findings })
      : findings.map(({ ok, text }) => `${ok ? 'ok' : '!!'}  ${text}`).join('\n'),
  );
  process.exitCode = findings.every(({ ok }) => ok) ? 0 : 1;
}
