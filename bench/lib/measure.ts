// Sampling and statistics. Freshet and every peer are measured by the same rule.
import { type Command, timeRun } from './command.ts';

/** One run: how long it took, and how many results it found. */
export interface Sample {
  ms: number;
  count: number;
}

/** `ms` is the median of the samples. */
export interface Measured extends Sample {
  samples: number[];
}

type Trial = () => Sample | Promise<Sample>;

// Fast trials get many runs, and slow ones stop at the time limit.
const WARM_UP = { minRuns: 2, maxRuns: 100, limitMs: 300 };
const SAMPLING = { minRuns: 7, maxRuns: 200, limitMs: 1000 };

const SLOW_MS = 300;

export const METHOD = `Times are medians of ${SAMPLING.minRuns} to ${SAMPLING.maxRuns} runs (3 if one takes over ${SLOW_MS} ms), after a warm-up.`;

async function repeat(trial: Trial, { minRuns, maxRuns, limitMs }: typeof SAMPLING): Promise<Sample[]> {
  const deadline = performance.now() + limitMs;
  const runs: Sample[] = [];
  const least = (): number => ((runs[0]?.ms ?? 0) > SLOW_MS ? Math.ceil(minRuns / 3) : minRuns);
  while (runs.length < least() || (runs.length < maxRuns && performance.now() < deadline)) runs.push(await trial());
  return runs;
}

export async function measure(trial: Trial): Promise<Measured> {
  const warmUp = await repeat(trial, WARM_UP);
  const runs = await repeat(trial, SAMPLING);
  const [count = 0, ...others] = new Set([...warmUp, ...runs].map((run) => run.count));
  if (others.length > 0) throw new Error(`Runs of one query found ${[count, ...others].join(', then ')} results.`);
  const samples = runs.map((run) => run.ms);
  return { count, ms: median(samples), samples };
}

/** Measures a call from this process, which returns how many results it found. */
export function measureCall(call: () => number | Promise<number>): Promise<Measured> {
  return measure(async () => {
    const start = performance.now();
    const count = await call();
    return { ms: performance.now() - start, count };
  });
}

/** Measures a whole command. Timed runs discard their output, so `count` comes from a run of its own. */
export function measureCommand(command: Command, count: number): Promise<Measured> {
  return measure(() => ({ ms: timeRun(...command), count }));
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function median(values: number[]): number {
  const sorted = [...values].sort((a, b) => a - b);
  return mean(sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1));
}

export function geometricMean(values: number[]): number {
  return Math.exp(mean(values.map(Math.log)));
}
