import { readFileSync, statSync, utimesSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { PROGRAMS } from '../support/programs.ts';
import { open, testWith, withQuestions } from '../support/projects.ts';
import { toolsOn } from '../support/sandbox.ts';

const bare = (names) => names.map((name) => name.replace(/\(.*|^(Lib|User0)\./g, ''));

describe.each(Object.entries(PROGRAMS))('%s', (language, { programs, library, user, uses, imports }) => {
  const test = testWith(programs);

  test('the first answer is whole, and every relation holds', async () => {
    const box = open(language);
    expect(await box.related('add')).toHaveLength(3 + imports);
    expect(bare(await box.related('add', 'callers')).sort()).toEqual(['Square.area', 'user0']);
    expect(bare(await box.related('Square.area', 'callees'))).toEqual(['add']);
    expect(bare(await box.related('Shape.area', 'implementations'))).toEqual(['Square.area']);
    expect(await box.related('Shape', 'subtypes')).toEqual(['Square']);
    expect(await box.related('Square', 'supertypes')).toEqual(['Shape']);
  });

  test('diagnostics follow the disk, and tell what is new', async () => {
    const box = open(language, { [user(1)]: uses(1, 1, '"old"') });
    const lineOf = (id) =>
      `${user(id)}:${
        uses(id, 1, '"')
          .split('\n')
          .findLastIndex((line) => line.includes('add("')) + 1
      }`;
    expect(await box.errors()).toEqual([lineOf(1)]);
    const { cursor } = await box.data('changes');
    box.write(user(0), uses(0, 1, '"new"'));
    expect(await box.errors({ since: cursor })).toEqual([lineOf(0)]);
    expect(await box.errors()).toEqual([lineOf(0), lineOf(1)]);
    box.write(library, readFileSync(box.at(library), 'utf8').replace(/\badd\((?!1)/, 'gone('));
    expect(await box.errors({ path: user(1), since: cursor })).not.toEqual([]);
  });

  test('random outside edits give what a new server gives, with no reload, and through a crash', async () => {
    const box = open(language);
    await box.related('add');
    const counts = new Map([[0, 1]]);
    const step = fc.tuple(
      fc.nat(3),
      fc.integer({ min: 1, max: 3 }),
      fc.constantFrom('write', 'rename', 'backdate', 'delete'),
    );
    for (const [id, count, how] of fc.sample(step, 30)) {
      const { mtime } = statSync(box.at(library));
      if (how === 'delete') box.remove(user(id));
      else box.write(how === 'rename' ? 'temporary' : user(id), uses(id, count));
      if (how === 'rename') box.move('temporary', user(id));
      if (how === 'backdate') utimesSync(box.at(user(id)), mtime, mtime);
      counts.set(id, how === 'delete' ? -imports : count);
      expect(await box.related('add'), how).toHaveLength(
        [...counts.values()].reduce((sum, one) => sum + one + imports, 2),
      );
    }
    const answer = await box.related('add');
    const { pid, reloads } = await box.server();
    expect(reloads).toBe(0);
    expect(await withQuestions(toolsOn([box.root])).related('add')).toEqual(answer);
    process.kill(pid, 'SIGKILL');
    expect(await box.related('add')).toEqual(answer);
    expect(await box.server()).toMatchObject({ state: 'ready', restarts: 1 });
  });
});
