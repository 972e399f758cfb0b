// Edit from outside and ask for references at once, in each language that has a server; and symbols in a large tree.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PROGRAMS } from '../../test/support/programs.ts';
import { run } from '../lib/command.ts';
import { withServer } from '../lib/freshet.ts';
import { measureCall, median } from '../lib/measure.ts';
import { Random } from '../lib/random.ts';
import { formatCount, formatMs, formatRatio, type Section } from '../lib/report.ts';
import { withScratch } from '../lib/work.ts';
import { kernelTree } from '../trees/kernel.ts';

const ROUNDS = 1000;
const SYMBOLS = ['tcp_rcv_established', 'ext4_fill_super', 'kvm_mmu_load', 'sk_buff_head', 'vfs_fallocate'];

function play(language: keyof typeof PROGRAMS) {
  const { files, user, uses, imports } = PROGRAMS[language];
  return withScratch((root) => {
    const write = (path: string, text: string): void => {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    };
    for (const [path, text] of Object.entries({ ...files, [user(0)]: uses(0, 1) })) write(path, text);
    if (language === 'csharp') run('dotnet', ['restore', join(root, 'B'), '--disable-build-servers', '--source', root]);
    return withServer(root, async (server) => {
      const counts = new Map([[0, 1]]);
      const samples: number[] = [];
      const random = new Random();
      let stale = 0;
      const ask = async (): Promise<number> => {
        const start = performance.now();
        const { text } = await server.call('find_references', { symbol: 'add' });
        const expected = [...counts.values()].reduce((sum, count) => sum + count + imports, 2);
        if (text.includes('Incomplete') || text.match(/^\d+: /gm)?.length !== expected) stale++;
        return performance.now() - start;
      };
      await ask();
      while (samples.length < ROUNDS) {
        const [id, count, how] = [random.below(3), 1 + random.below(3), random.below(8)];
        if (how === 0) rmSync(join(root, user(id)), { force: true });
        else write(how === 1 ? 'saved' : user(id), uses(id, count));
        if (how === 1) renameSync(join(root, 'saved'), join(root, user(id)));
        counts.set(id, how === 0 ? -imports : count);
        samples.push(await ask());
      }
      if (language === 'csharp') write('Directory.Build.props', '<Project />');
      return { language, reloadMs: await ask(), stale, ms: median(samples) };
    });
  });
}

export async function codeFreshness(): Promise<Section> {
  const results = [];
  for (const language of Object.keys(PROGRAMS)) results.push(await play(language as keyof typeof PROGRAMS));
  const stale = results.reduce((sum, result) => sum + result.stale, 0);
  const { reloadMs, ms } = results.find(({ language }) => language === 'csharp') as (typeof results)[number];
  return {
    title: 'Freshness of references',
    about: [
      'Each round writes, replaces, creates or deletes a caller in a small project, and asks with no pause. All five servers must be installed.',
    ],
    rows: results.map((result) => ({
      Language: result.language,
      Rounds: formatCount(ROUNDS),
      Stale: formatCount(result.stale),
      'Median ms': formatMs(result.ms),
    })),
    targets: [
      { goal: 'No stale answer', result: formatCount(stale), met: stale === 0 },
      {
        goal: 'C#: an edit 10x as quick as a reload',
        result: `${formatRatio(reloadMs / ms)} (${formatMs(reloadMs)} ms)`,
        met: reloadMs >= 10 * ms,
      },
    ],
    wrongAnswers: stale > 0 ? [`${stale} answers were stale or incomplete.`] : [],
  };
}

export function symbols(): Promise<Section> {
  return withServer(kernelTree().root, async (server) => {
    await server.indexText();
    const results = [];
    for (const query of SYMBOLS) {
      const find = async (): Promise<number> => (await server.list('find_symbol', { query })).total;
      const start = performance.now();
      await find();
      results.push({ query, firstMs: performance.now() - start, ...(await measureCall(find)) });
    }
    const [first, again] = [median(results.map(({ firstMs }) => firstMs)), median(results.map(({ ms }) => ms))];
    return {
      title: 'find_symbol in the kernel',
      about: ['The text index is warm. The first call for a name has to parse the files that may declare it.'],
      rows: results.map(({ query, count, firstMs, ms }) => ({
        Name: `\`${query}\``,
        Found: formatCount(count),
        'First ms': formatMs(firstMs),
        'Again ms': formatMs(ms),
      })),
      targets: [
        { goal: 'First call in 50 ms (median)', result: `${formatMs(first)} ms`, met: first <= 50 },
        { goal: 'Later calls in 50 ms (median)', result: `${formatMs(again)} ms`, met: again <= 50 },
      ],
      wrongAnswers: results.filter(({ count }) => count === 0).map(({ query }) => `${query} was not found.`),
    };
  });
}
