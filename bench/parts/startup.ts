// From spawning a process to its first answer, against a Node process that does the same with fff.
import { countMismatches, ourCells, peerCells } from '../lib/compare.ts';
import { withServer } from '../lib/freshet.ts';
import { METHOD, measure, type Sample } from '../lib/measure.ts';
import { formatRatio, type Section } from '../lib/report.ts';
import { countWithFd } from '../peers/fd.ts';
import { FFF_VERSION, firstAnswerFromFff } from '../peers/fff.ts';
import { RARE } from '../queries.ts';
import { kernelGitTree, kernelTree } from '../trees/kernel.ts';

function firstAnswer(root: string, query: string): Promise<Sample> {
  const start = performance.now();
  return withServer(root, async (server) => {
    const { total } = await server.searchFiles(query);
    return { ms: performance.now() - start, count: total };
  });
}

export async function startup(): Promise<Section> {
  const results = [];
  for (const tree of [kernelTree(), kernelGitTree()]) {
    results.push({
      tree,
      ours: await measure(() => firstAnswer(tree.root, RARE.freshet)),
      fff: await measure(() => firstAnswerFromFff(tree.root, RARE.freshet)),
    });
  }
  return {
    title: 'Spawn to first answer',
    about: [
      `Each run is a new Node process that scans the tree and answers \`${RARE.freshet}\`, with the disk cache warm.`,
      "Freshet's time includes the MCP handshake, and it starts with no cache of its own.",
      `fff ${FFF_VERSION} runs with content indexing off.`,
      METHOD,
    ],
    rows: results.map(({ tree, ours, fff }) => ({
      Tree: tree.name,
      ...ourCells(ours),
      ...peerCells('fff', ours, fff),
    })),
    targets: results.map(({ tree, ours, fff }) => ({
      goal: `Ahead of fff on ${tree.name}`,
      result: formatRatio(fff.ms / ours.ms),
      met: ours.ms < fff.ms,
    })),
    wrongAnswers: results.flatMap(({ tree, ours }) =>
      countMismatches(RARE.freshet, ours.count, { [`fd, on ${tree.name},`]: countWithFd(tree, RARE.fd) }),
    ),
    raw: results,
  };
}
