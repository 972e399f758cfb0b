// Setting Freshet beside a peer: the cells of a table, the ratio, and the check that both found the same.
import type { Measured } from './measure.ts';
import { formatCount, formatMs, formatRatio, type Row } from './report.ts';

/** How many times faster Freshet is. Undefined where the peer cannot express the query. */
export function speedUp(ours: Measured, peer: Measured | undefined): number | undefined {
  return peer && peer.ms / ours.ms;
}

export function ourCells(ours: Measured): Row {
  return { Found: formatCount(ours.count), 'Freshet ms': formatMs(ours.ms) };
}

export function peerCells(name: string, ours: Measured, peer: Measured | undefined): Row {
  return {
    [`${name} found`]: formatCount(peer?.count),
    [`${name} ms`]: formatMs(peer?.ms),
    [`vs ${name}`]: formatRatio(speedUp(ours, peer)),
  };
}

/** A message for each peer whose count is not ours. */
export function countMismatches(query: string, ours: number, peers: Record<string, number | undefined>): string[] {
  return Object.entries(peers)
    .filter(([, count]) => count !== undefined && count !== ours)
    .map(([name, count]) => `For \`${query}\` Freshet found ${formatCount(ours)} and ${name} ${formatCount(count)}.`);
}
