// The CPU time of a server that is watching a tree in which nothing happens.
import { setTimeout as sleep } from 'node:timers/promises';
import { withServer } from '../lib/freshet.ts';
import { cpuMs, SETTLE_SECONDS, settle, tickMs } from '../lib/proc.ts';
import { formatCount, type Section } from '../lib/report.ts';
import { RARE } from '../queries.ts';
import { kernelGitTree } from '../trees/kernel.ts';

const QUIET_SECONDS = 10;

export async function idle(): Promise<Section> {
  const tree = kernelGitTree();
  const usedMs = await withServer(tree.root, async (server) => {
    await server.searchFiles(RARE.freshet);
    await settle();
    const before = cpuMs(server.rpc.pid);
    await sleep(QUIET_SECONDS * 1000);
    return cpuMs(server.rpc.pid) - before;
  });
  return {
    title: 'Idle',
    about: [
      `The tree is ${tree.description}.`,
      `User and system time of all the server's threads, from /proc, starting ${SETTLE_SECONDS} s after a query.`,
    ],
    rows: [{ Tree: tree.name, 'Quiet seconds': formatCount(QUIET_SECONDS), 'CPU ms': formatCount(usedMs) }],
    targets: [
      {
        // The least work can carry the counter over one step.
        goal: `No measurable CPU: at most one ${tickMs()} ms step of the counter`,
        result: `${usedMs} ms`,
        met: usedMs <= tickMs(),
      },
    ],
  };
}
