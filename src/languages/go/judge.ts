/** The errors of one Go file, as the build that it belongs to would give them. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Diagnostic } from 'vscode-languageserver-protocol';
import { NotJudged, ServerFailure } from '../common/failure.ts';
import type { Examination } from '../common/server.ts';
import type { SourceText } from '../common/source.ts';
import type { Builds } from './builds.ts';
import { isConstrained, isInNoBuild } from './constraints.ts';
import { embedErrors, mayLackBody, missingMain } from './late-errors.ts';
import type { ModuleState } from './module-state.ts';

const RETRY_MS = 250;
const IN_NO_BUILD =
  'The go command passes over testdata, vendor, names that begin with a dot or "_", and files tagged ignore or tools. Such a file is judged only if it compiles as it stands.';
const IN_OTHER_BUILD =
  'It is for a system, a compiler or tags that could not be built here, or it needs cgo. Run go vet with the GOOS, -tags or CGO_ENABLED that it is for.';

export async function judge(
  file: SourceText,
  { ask, drafts, link }: Examination,
  { root, module, builds }: { root: string; module: ModuleState | undefined; builds: Builds },
): Promise<Diagnostic[]> {
  const isOutside = isInNoBuild(root, file);
  if (module?.obstacle) throw new NotJudged(module.obstacle, 'project-error');
  // gopls refuses a file that is in none of the builds that it knows.
  const mayBeRefused = isOutside || isConstrained(file) || /^\s*(import\s+)?"C"/m.test(file.text);
  const askOnce = (): Promise<Diagnostic[] | ServerFailure> =>
    ask().catch((error) => {
      if (error instanceof ServerFailure && !link.ending) return error;
      throw error;
    });
  let known = await askOnce();
  // It also refuses for a moment while it loads a further build.
  if (known instanceof ServerFailure && !mayBeRefused) {
    await module?.checkDependencies(file.path, true);
    known = await sleep(RETRY_MS).then(askOnce);
  }
  const isRefused = known instanceof ServerFailure;
  await module?.checkDependencies(
    file.path,
    known instanceof ServerFailure || known.some(({ code }) => code === 'BrokenImport'),
  );
  if (isRefused && !mayBeRefused) throw known;
  const found = known instanceof ServerFailure ? await builds.errorsOf(file, drafts) : known;
  if (isOutside && (!found || found.some(({ severity }) => severity === 1)))
    throw new NotJudged(IN_NO_BUILD, 'no-project', found);
  if (!found) throw new NotJudged(IN_OTHER_BUILD, 'no-project');
  if (isOutside) return found;
  const isClean = !isRefused && found.every(({ severity }) => severity !== 1);
  const ofCompiler = isClean && (await mayLackBody(file)) && (await builds.errorsOf(file, drafts));
  const current = found.filter(({ message }) => !/^pattern .*: no matching files found/.test(`${message}`));
  return [...current, ...(ofCompiler || []), ...(await missingMain(file, drafts)), ...(await embedErrors(file))];
}
