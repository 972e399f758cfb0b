// The size of the index, by the server's own account and by the kernel's.
import { withServer } from '../lib/freshet.ts';
import { residentBytes, SETTLE_SECONDS, settle } from '../lib/proc.ts';
import { formatCount, formatMiB, type Row, type Section } from '../lib/report.ts';
import { prepared } from '../lib/work.ts';
import { LARGE_QUERIES } from '../queries.ts';
import { largeTree } from '../trees/large.ts';

const MAX_BYTES_PER_ENTRY = 60;

interface Status {
  indexes: { entries: number; bytes: number }[];
}

function measureUse(root: string) {
  return withServer(
    root,
    async (server) => {
      // Parts of the index are built on first need, so every class of query has to have run.
      for (const query of LARGE_QUERIES) await server.searchFiles(query.freshet);
      const [index] = ((await server.call('status')).data as Status).indexes;
      if (!index) throw new Error(`status lists no index for ${root}.`);
      await settle();
      return { index, resident: residentBytes(server.rpc.pid) };
    },
    ['--json'],
  );
}

export async function memory(): Promise<Section> {
  const tree = largeTree();
  const [large, empty] = await Promise.all([measureUse(tree.root), measureUse(prepared('trees/empty', () => {}))]);
  const perEntry = (bytes: number) => (bytes / tree.entries).toFixed(1);
  const row = (Measure: string, bytes: number): Row => ({
    Measure,
    MiB: formatMiB(bytes),
    'Bytes an entry': perEntry(bytes),
  });
  return {
    title: 'Memory',
    about: [
      `The tree is ${tree.description}; the index reports ${formatCount(large.index.entries)}.`,
      'One query of each class has run, size and date among them.',
      `Resident memory (RSS) is read from /proc ${SETTLE_SECONDS} s later.`,
    ],
    rows: [
      row('Index, as `status` reports it', large.index.bytes),
      row('RSS, less that of a server on an empty folder', large.resident.now - empty.resident.now),
      row('RSS', large.resident.now),
      row('Peak RSS', large.resident.peak),
    ],
    targets: [
      {
        goal: `An index of at most ${MAX_BYTES_PER_ENTRY} bytes an entry, size and mtime included`,
        result: perEntry(large.index.bytes),
        met: large.index.bytes <= MAX_BYTES_PER_ENTRY * tree.entries,
      },
    ],
    raw: { large, empty },
  };
}
