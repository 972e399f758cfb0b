/** The plan for a server that only the settings know. Nothing is taken from it while it says that it is at work. */
import type { Diagnostic, PublishDiagnosticsParams } from 'vscode-languageserver-protocol';
import { NotJudged } from '../../languages/common/failure.ts';
import type { Examination, Plan, ServerLink } from '../../languages/common/server.ts';
import type { SourceText } from '../../languages/common/source.ts';
import { Activity } from './activity.ts';
import { pathOf, uriOf } from './loaded-server.ts';

/** All that rust-analyzer says of a file that no crate includes. */
const IN_NO_PROJECT = 'unlinked-file';

export function configuredPlan(name: string): Plan {
  const activity = new Activity();
  const problems = new Set<string>();
  const pushed = new Map<string, Diagnostic[]>();
  const unsaved = new Set<string>();
  let lacksDiskCheck = false;

  /** Beside the errors that it is asked for, it pushes those of a compiler that it runs on saved files. */
  const checksOnSave = ({ capabilities: { diagnosticProvider, textDocumentSync: sync } }: ServerLink): boolean =>
    Boolean(diagnosticProvider && typeof sync === 'object' && sync.save && (activity.status || pushed.size > 0));

  function hear(method: string, params: unknown): void {
    activity.hear(method, params);
    if (method === 'textDocument/publishDiagnostics') {
      const { uri, diagnostics } = params as PublishDiagnosticsParams;
      pushed.set(pathOf(uri), diagnostics);
    }
    const { health = 'ok', message } = activity.status ?? {};
    problems.clear();
    if (health !== 'ok')
      problems.add(`The ${name} server reports trouble: ${(message ?? health).trim().replace(/\s+/g, ' ')}`);
  }

  function save(link: ServerLink): void {
    if (unsaved.size === 0) return;
    for (const path of unsaved) link.notify('textDocument/didSave', { textDocument: { uri: uriOf(path) } });
    unsaved.clear();
    activity.expectWork();
  }

  async function judge({ path }: SourceText, { link, signal, drafts, ask }: Examination): Promise<Diagnostic[]> {
    const usesDiskCheck = checksOnSave(link) && drafts.length === 0;
    lacksDiskCheck = checksOnSave(link) && !usesDiskCheck;
    if (usesDiskCheck) save(link);
    await activity.settled(link, signal);
    const { reports } = activity;
    let found = await ask();
    // Some servers load a project only once one of its files is open.
    if (activity.reports !== reports) {
      await activity.settled(link, signal);
      found = link.capabilities.diagnosticProvider ? await ask() : (pushed.get(path) ?? found);
    }
    if (found.some(({ code }) => code === IN_NO_PROJECT))
      throw new NotJudged(`No project that the ${name} server has loaded includes such a file.`, 'no-project');
    const checked = (usesDiskCheck && pushed.get(path)) || [];
    const isRepeated = ({ range, severity }: Diagnostic): boolean =>
      checked.some((one) => one.range.start.line === range.start.line && one.severity === severity);
    return [...checked, ...found.filter((one) => !isRepeated(one))];
  }

  return {
    args: [],
    otherCapabilities: Activity.capabilities,
    problems,
    judge,
    listen: (link) => link.onNotification(hear),
    loaded(link) {
      activity.expectWork();
      return activity.settled(link);
    },
    takenIn(link, changes) {
      if (checksOnSave(link)) for (const { path } of changes) unsaved.add(path);
      // One that has never reported on its work gives nothing to wait for.
      if (activity.reports === 0) return undefined;
      activity.expectWork();
      return activity.settled(link);
    },
    caveat: () =>
      lacksDiskCheck
        ? {
            code: 'other-compiler',
            message: `The ${name} server runs the compiler only on what is on disk, so it knows just some of the errors of any other version.`,
          }
        : undefined,
  };
}
