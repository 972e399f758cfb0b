/** What `run` and `http` tools share: steps in order, each with its outcome, in one bounded reply. */
import { fullest, type ReplyLimits, withoutMiddle } from '../../base/reply-size.ts';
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

export interface StepsCall extends ReplyLimits {
  signal: AbortSignal;
  report(activity: string): void;
}

export interface StepsReply {
  text: string;
  data: { results: StepResult[] };
  isError: boolean;
}

const MAX_SHOWN = 1000;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Each output has at most `length` characters, so short ones stay whole and the long ones share the room. */
function replyOf(whole: StepResult[], stepCount: number, length: number): StepsReply {
  const results = whole.map((result) => ({ ...result, output: withoutMiddle(result.output, length) }));
  const blocks = results.map(({ step, outcome, output }) =>
    [`$ ${step}`, ...(output ? [output] : []), `[${outcome}]`].join('\n'),
  );
  if (results.length < stepCount) blocks.push(`[${plural(stepCount - results.length, 'later step')} not run]`);
  if (stepCount === 0) blocks.push('[Nothing was run: every "when" was false]');
  return { text: blocks.join('\n'), data: { results }, isError: results.some((result) => !result.success) };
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
    results.push({ step: shown, ...result, output: result.output.replace(/\r?\n$/, '') });
    if (!result.success && !tool.continueOnError) break;
  }
  const longest = Math.max(0, ...results.map(({ output }) => output.length));
  return fullest(Math.min(longest, call.replyLimit), call, (length) => replyOf(results, steps.length, length));
}
