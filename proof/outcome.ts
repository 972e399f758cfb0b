// What came of each reply, and the counts by which a run passes or fails.
import type { Reply } from './client.ts';
import type { Disagreement } from './compare.ts';

export interface Outcome extends Partial<Disagreement> {
  /** The kind of trial and its round. */
  trial: string;
  /** What was done to the tree before the call. */
  setting?: string;
  reply: Reply;
  /** It would not delete a symbol that is in use. */
  isRightRefusal?: boolean;
  /** How the build or the tests broke, where the reply reported no error. */
  brokenSilently?: string;
  /** How a rename or a move broke the build, where the reply reported errors. */
  brokenOpenly?: string;
  /** How the tree differs after the undo, or after a refusal. */
  failedUndo?: string;
}

export interface Faults {
  falseErrors: number;
  missedErrors: number;
  brokenBuilds: number;
}

export interface Counts {
  replies: number;
  /** With the right refusals. */
  complete: number;
  rightRefusals: number;
  refusals: number;
  incomplete: number;
  inComplete: Faults;
  inIncomplete: Faults;
  brokenOpenly: number;
  unjudged: number;
  failedUndos: number;
}

export function countsOf(outcomes: Outcome[]): Counts {
  const sum = (value: (outcome: Outcome) => unknown, among = outcomes): number =>
    among.reduce((total, outcome) => total + Number(value(outcome) ?? 0), 0);
  const faults = (isComplete: boolean): Faults => {
    const among = outcomes.filter(({ reply }) => reply.isComplete === isComplete);
    return {
      falseErrors: sum(({ falseErrors }) => falseErrors?.length, among),
      missedErrors: sum(({ missedErrors }) => missedErrors?.length, among),
      brokenBuilds: sum(({ brokenSilently }) => brokenSilently !== undefined, among),
    };
  };
  return {
    replies: outcomes.length,
    complete: sum(({ reply, isRightRefusal }) => reply.isComplete || isRightRefusal),
    rightRefusals: sum(({ isRightRefusal }) => isRightRefusal),
    refusals: sum(({ reply, isRightRefusal }) => reply.isRefusal && !isRightRefusal),
    incomplete: sum(({ reply }) => !reply.isComplete && !reply.isRefusal),
    inComplete: faults(true),
    inIncomplete: faults(false),
    brokenOpenly: sum(({ brokenOpenly }) => brokenOpenly !== undefined),
    unjudged: sum(({ unjudged }) => unjudged?.length),
    failedUndos: sum(({ failedUndo }) => failedUndo !== undefined),
  };
}

/** Why a run fails. It passes if there is no reason. */
export function failuresOf({ replies, complete, inComplete, failedUndos }: Counts, requiredShare: number): string[] {
  return [
    replies === 0 && 'No reply was judged.',
    inComplete.falseErrors > 0 && 'A complete reply has a false error.',
    inComplete.missedErrors > 0 && 'A complete reply misses an error.',
    inComplete.brokenBuilds > 0 && 'A complete reply broke the build or the tests without a word.',
    failedUndos > 0 && 'The tree was not put back.',
    complete / replies < requiredShare && `Fewer than ${requiredShare * 100}% of the replies are complete.`,
  ].filter((reason) => reason !== false);
}
