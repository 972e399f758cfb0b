// The long form of the contest: npm run neighbour -- [SAVES] [SEED]
import { contest } from './contest.ts';

const [saves = 100_000, seed = 1] = process.argv.slice(2).map(Number);
const { lost, litter, faults, ...counts } = await contest(saves, seed);
console.log({ ...counts, lost: lost.length }, ...lost.slice(0, 10), ...litter, ...faults.slice(0, 10));
process.exitCode = Number(lost.length + litter.length + faults.length > 0);
