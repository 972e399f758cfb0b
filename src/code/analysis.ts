/** Complexity, and functions that are nearly the same. */
import type { CodeCall } from './call.ts';
import { mapFiles, withinParsingLimit } from './candidates.ts';
import type { SourceFile } from './source-file.ts';
import type { Part } from './symbols.ts';
import { FINGERPRINT_LENGTH, type Measures } from './syntax/measure.ts';

export type Measured = Part & Measures;

const HIGH = { cyclomatic: 10, cognitive: 15 };
/** Shorter functions look alike by chance. */
export const MIN_TOKENS = 40;
const MIN_SIMILARITY = 0.75;
const BAND = 4;
/** In a crowd of functions with one band in common, each is compared with only so many. */
const NEIGHBOURS = 20;

export async function measuredIn(file: SourceFile): Promise<Measured[]> {
  const all = await file.measures();
  const syntax = await file.syntax();
  return all.map((measures) => ({
    ...measures,
    file,
    syntax,
    declaration: syntax.declarations[measures.place],
  }));
}

export async function measuredAmong(code: CodeCall, paths: string[]): Promise<Measured[]> {
  return mapFiles(code, await withinParsingLimit(code, paths), measuredIn);
}

export function isComplex({ cyclomatic, cognitive }: Measures): boolean {
  return cyclomatic > HIGH.cyclomatic || cognitive > HIGH.cognitive;
}

/** The share of their runs of tokens that two functions have in common, estimated; 0 if it is too low to mention. */
export function similarity(a: Measured, b: Measured): number {
  const overlap =
    a.file.path === b.file.path &&
    a.declaration.whole[0] < b.declaration.whole[1] &&
    b.declaration.whole[0] < a.declaration.whole[1];
  if (overlap || Math.min(a.tokens, b.tokens) < MIN_TOKENS) return 0;
  let equal = 0;
  for (let at = 0; at < FINGERPRINT_LENGTH; at++) equal += Number(a.fingerprint[at] === b.fingerprint[at]);
  const share = equal / FINGERPRINT_LENGTH;
  return share >= MIN_SIMILARITY ? share : 0;
}

/** Groups of look-alikes, the most code first. Only functions whose fingerprints share a band are compared. */
export function duplicatesAmong(functions: Measured[]): { members: Measured[]; similarity: number }[] {
  const buckets = new Map<number, Measured[]>();
  const groups = new Map<Measured, { members: Measured[]; similarity: number }>();
  for (const one of functions.filter(({ tokens }) => tokens >= MIN_TOKENS)) {
    const near = new Set<Measured>();
    for (let at = 0; at < FINGERPRINT_LENGTH; at += BAND) {
      let key = at;
      for (let part = at; part < at + BAND; part++) key = (Math.imul(key, 0x9e3779b1) ^ one.fingerprint[part]) >> 1;
      const bucket = buckets.get(key) ?? [];
      for (const other of bucket.slice(-NEIGHBOURS)) near.add(other);
      buckets.set(key, bucket);
      bucket.push(one);
    }
    const [best] = [...near]
      .map((other) => ({ other, share: similarity(one, other) }))
      .sort((a, b) => b.share - a.share);
    if (!best?.share) continue;
    const group = groups.get(best.other) ?? { members: [best.other], similarity: 1 };
    group.members.push(one);
    group.similarity = Math.min(group.similarity, best.share);
    groups.set(best.other, group).set(one, group);
  }
  const size = ({ members }: { members: Measured[] }): number =>
    members.reduce((sum, { tokens }) => sum + tokens, -members[0].tokens);
  return [...new Set(groups.values())].sort((a, b) => size(b) - size(a));
}
