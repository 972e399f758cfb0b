// One edit: made, compared with the checker, and undone.
import type { Reply } from '../client.ts';
import { byAge, compareEdit, type Renaming } from '../compare.ts';
import { listProblems } from '../report.ts';
import type { Judged, Subject } from './trial.ts';

export interface Edit extends Renaming {
  tool: string;
  args: object;
  /** The file that an agent would have read first. */
  path: string;
  /** It should leave the program as good as it was. */
  keepsBehaviour?: boolean;
  /** Whether the tree shows what was asked for. Doing nothing breaks no build, and must not pass for that. */
  isDone(): boolean;
}

export interface JudgedEdit extends Judged {
  breaksBuild?: boolean;
}

async function compareWithChecker(subject: Subject, edit: Edit, reply: Reply): Promise<JudgedEdit> {
  const { judge, tree, clean, files } = subject;
  const after = await judge.check(tree);
  const ages = byAge(clean.errors, after.errors, edit);
  const disagreement = compareEdit(reply.errors, ages, after, judge.checker.slack);
  // An error in a library or in what the build writes has no place at which Freshet could report it.
  const changed = new Set(tree.changes());
  const missedErrors = disagreement.missedErrors.filter(({ path }) => files.has(path) || changed.has(path));
  const outcome = { reply, ...disagreement, missedErrors: reply.isCut ? [] : missedErrors };

  const saysClean = reply.errors.length === 0;
  if (ages.added.length === 0)
    return { ...outcome, brokenSilently: saysClean && edit.keepsBehaviour ? await judge.failingTests() : undefined };
  const how = listProblems(ages.added);
  if (saysClean) return { ...outcome, breaksBuild: true, brokenSilently: how };
  return { ...outcome, breaksBuild: true, brokenOpenly: edit.keepsBehaviour ? how : undefined };
}

export async function tryEdit(subject: Subject, edit: Edit): Promise<JudgedEdit> {
  const { freshet, tree } = subject;
  // An edit is refused if its file has changed since this client last saw it, as it has after a planted error.
  await freshet.readWhole(edit.path);
  const reply = await freshet.call(edit.tool, edit.args);
  let outcome: JudgedEdit = { reply };
  if (!reply.isRefusal) {
    outcome = edit.isDone()
      ? await compareWithChecker(subject, edit, reply)
      : { reply, brokenSilently: 'The edit was accepted, and is not on the disk.' };
  }
  const undo = reply.operation ? await freshet.call('undo', { operation: reply.operation, check: false }) : undefined;
  const left = [...tree.changes(), ...tree.changedDependencies()];
  if (left.length === 0) return outcome;
  tree.restore(left);
  return {
    ...outcome,
    failedUndo: `These differ: ${left.join(', ')}\n${undo?.text ?? 'There was no operation to undo.'}`,
  };
}
