/** What other programs do meanwhile. Each then checks that the next answer shows it. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { commandOf, descendantsOf } from '../../bench/lib/proc.ts';

export function configWith(word) {
  const tools = [
    { id: 'say', description: word, commands: [{ cmd: 'echo', args: [word] }] },
    { id: 'wait', description: 'To be cancelled', commands: [{ cmd: 'sleep', args: [25] }] },
  ];
  const documents = [
    { description: 'Notes', outputPath: 'notes.md', sources: [{ type: 'file', sourcePaths: ['counter.txt'] }] },
  ];
  return JSON.stringify({ tools, documents });
}

export function disturbancesOf({ root, random, call, tally, pid }) {
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd: root });
  const expectListed = async (folder) => {
    const { results } = await call('search_files', { query: '', scope: `path:${folder}`, max_results: 1e4 });
    const found = results.map(({ path }) => path.slice(folder.length + 1));
    assert.deepEqual(found.sort(), readdirSync(join(root, folder), { recursive: true }).sort());
  };
  return [
    async () => {
      await run('git', 'checkout', '--quiet', random.pick(['one', 'two']));
      await expectListed('branch');
    },
    async () => {
      // Sources under names never used before: whatever is kept of a file that has gone will pile up.
      const script = 'rm -rf burst/*; mkdir burst/$0; for n in $(seq $1); do echo "fn f$n() {}" > burst/$0/$n.rs; done';
      const count = 1 + random.below(300);
      await run('sh', '-c', script, `${random.below(1e9)}`, `${count}`);
      await expectListed('burst');
      assert.equal((await call('find_symbol', { query: '^f', regex: true, path: 'burst' })).total_found, count);
    },
    async () => {
      await run(
        'npm',
        'install',
        '--offline',
        '--no-audit',
        '--install-links',
        '--ignore-scripts',
        `library@file:${random.pick(['one', 'two'])}`,
        '--prefix',
        'app',
      );
      await expectListed('app/node_modules/library');
    },
    async () => {
      const tree = `tree${random.below(1e9)}`;
      await run('git', 'worktree', 'add', '--detach', tree, 'one');
      writeFileSync(join(root, tree, 'wrong.ts'), 'missing();');
      await expectListed(`${tree}/branch`);
      assert.equal((await call('diagnostics', { root: tree, severity: 'error' })).results.length, 1);
      await run('git', 'worktree', 'remove', '--force', tree);
    },
    async () => {
      const word = `word${random.below(1e6)}`;
      writeFileSync(join(root, 'context.yaml'), configWith(word));
      assert.equal((await call('say')).results[0].output.trim(), word);
    },
    async () => {
      // More often, and Freshet would rightly give the server up for a while.
      if (Date.now() - tally.killedAt < 45_000) return;
      for (const child of descendantsOf(pid)) {
        if (!commandOf(child).includes('--lsp')) continue;
        try {
          process.kill(child, 'SIGKILL');
        } catch {
          // That of a removed worktree may just have ended.
          continue;
        }
        tally.killedAt = Date.now();
        tally.kills++;
      }
    },
  ];
}
