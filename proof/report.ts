// The text of a run: each disagreement with what reproduces it, and the table.
import type { Counts, Faults, Outcome } from './outcome.ts';
import { describeProblem, type Problem } from './problem.ts';

const SHOWN_ERRORS = 12;
const SHOWN_LINES = 30;
const LINE_WIDTH = 300;

export interface Result {
  name: string;
  compiler: string;
  seed: number;
  rounds: number;
  counts: Counts;
  failures: string[];
  outcomes: Outcome[];
}

/** A reply to an edit has its errors at the end, so a long text loses its middle. */
function indented(text: string): string {
  const lines = text.split('\n').map((line) => (line.length > LINE_WIDTH ? `${line.slice(0, LINE_WIDTH)}…` : line));
  const extra = lines.length - SHOWN_LINES;
  if (extra > 1) lines.splice(SHOWN_LINES / 3, extra, `(${extra} more lines)`);
  return lines.map((line) => `    ${line}`).join('\n');
}

export function listProblems(problems: Problem[]): string {
  const rest = problems.length > SHOWN_ERRORS ? [`(${problems.length - SHOWN_ERRORS} more)`] : [];
  return [...problems.slice(0, SHOWN_ERRORS).map(describeProblem), ...rest].join('\n');
}

/** Nothing, for a complete reply that agrees with the checker. */
export function describeOutcome(outcome: Outcome): string | undefined {
  const { trial, setting, reply, falseErrors = [], missedErrors = [] } = outcome;
  const faults = Object.entries({
    [`FALSE ERRORS (${falseErrors.length})`]: listProblems(falseErrors),
    [`MISSED ERRORS (${missedErrors.length})`]: listProblems(missedErrors),
    'BROKEN WITHOUT A WORD': outcome.brokenSilently,
    'BROKEN, AND SAID SO': outcome.brokenOpenly,
    'NOT PUT BACK': outcome.failedUndo,
  }).filter(([, text]) => text);
  const isComplete = reply.isComplete || outcome.isRightRefusal;
  if (isComplete && faults.length === 0) return undefined;
  const sections = Object.entries({
    After: setting,
    INCOMPLETE: !isComplete && !reply.isRefusal && (reply.reasons.join('\n') || 'It gives no reason.'),
    ...Object.fromEntries(faults),
    [reply.isRefusal ? 'REFUSED' : 'Reply']: (reply.isRefusal || faults.length > 0) && reply.text,
  }).flatMap(([title, text]) => (text ? [`  ${title}:\n${indented(text)}`] : []));
  return [`${trial}: ${reply.tool} ${JSON.stringify(reply.args)}`, ...sections, ''].join('\n');
}

export function table(results: Result[]): string {
  const header = [
    'Repository',
    'Checker',
    'Replies',
    'Complete',
    'False errors',
    'Missed errors',
    'Broken builds',
    'Incomplete',
    'Refused',
    'Rightly refused',
    'Broken, and said so',
    'Failed undos',
  ];
  const rows = results.map(({ name, compiler, counts }) => {
    const both = (field: keyof Faults): string =>
      `${counts.inComplete[field]}${counts.inIncomplete[field] > 0 ? ` (${counts.inIncomplete[field]})` : ''}`;
    return [
      name,
      compiler,
      counts.replies,
      `${counts.complete} (${Math.floor((100 * counts.complete) / (counts.replies || 1))}%)`,
      both('falseErrors'),
      both('missedErrors'),
      both('brokenBuilds'),
      counts.incomplete,
      counts.refusals,
      counts.rightRefusals,
      counts.brokenOpenly,
      counts.failedUndos,
    ];
  });
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
