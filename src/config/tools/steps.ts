/** What `run` and `http` tools share: steps in order, each with its outcome, in one bounded reply. */
import { plural } from '../../base/text.ts';
import type { ConfigTool } from '../model.ts';
import type { Variables } from '../variables.ts';

export interface StepResult {
  /** What was run or requested. */
  step: string;
  success: boolean;
  /** Such as `exit code 1`. */
  outcome: string;
  output: string;
  exit_code?: number | null;
  status?: number | null;
}

export interface StepLimits {
  timeoutMs: number;
  signal: AbortSignal;
}

export interface Step {
  shown: string;
  run(limits: StepLimits): Promise<Omit<StepResult, 'step'>>;
}

export interface StepsCall {
  signal: AbortSignal;
  replyLimit: number;
  report(activity: string): void;
}

export interface StepsReply {
  text: string;
  data: { results: StepResult[] };
  isError: boolean;
}

const MAX_SHOWN = 1000;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** The start and the end, which is where a failure is usually told. */
function withoutMiddle(text: string, room: number): string {
  if (text.length <= room) return text;
  const half = Math.floor(room / 2);
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(text.length - half)}`.toWellFormed();
}

export async function runSteps(
  tool: ConfigTool,
  steps: Step[],
  variables: Variables,
  call: StepsCall,
): Promise<StepsReply> {
  const seconds = tool.timeout ?? Number(variables.setting('MCP_TOOL_MAX_RUNTIME') ?? Number.NaN);
  const timeoutMs = seconds === 0 ? MAX_TIMER_MS : Math.min((seconds > 0 ? seconds : 30) * 1000, MAX_TIMER_MS);
  const results: StepResult[] = [];
  for (const [index, step] of steps.entries()) {
    call.signal.throwIfAborted();
    const shown = withoutMiddle(step.shown, MAX_SHOWN);
    call.report(`${index + 1} of ${steps.length}: ${shown}`);
    const result = await step.run({ timeoutMs, signal: call.signal });
    results.push({ step: shown, ...result });
    if (!result.success && !tool.continueOnError) break;
  }

  // Short outputs stay whole, and the long ones share what room is left.
  let room = results.reduce(
    (left, { step, outcome }) => left - step.length - outcome.length - 60,
    call.replyLimit - 200,
  );
  for (const [at, result] of results.toSorted((a, b) => a.output.length - b.output.length).entries()) {
    result.output = withoutMiddle(result.output.replace(/\r?\n$/, ''), Math.max(0, room / (results.length - at)));
    room -= result.output.length;
  }
  const blocks = results.map(({ step, outcome, output }) =>
    [`$ ${step}`, ...(output ? [output] : []), `[${outcome}]`].join('\n'),
  );
  if (results.length < steps.length) blocks.push(`[${plural(steps.length - results.length, 'later step')} not run]`);
  if (steps.length === 0) blocks.push('[Nothing was run: every "when" was false]');
  return { text: blocks.join('\n'), data: { results }, isError: results.some((result) => !result.success) };
}
