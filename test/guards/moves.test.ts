import { expect, test } from 'vitest';
import { document, project } from '../support/config.ts';

const TEXT = 'user=admin\npassword=hunter2\nhost=db\n';

test.each([
  ['a move', 'secrets/db.cfg', TEXT, ''],
  ['a move with a new name and an edit', 'secrets/prod', `${TEXT}port=1\n`, ''],
  ['a move to an ignored folder', 'secrets/db.cfg', TEXT, 'secrets'],
])('git_diff leaves out the old side of %s, and shows other deletions', async (_, to, text, ignored) => {
  const commits = ['unstaged', 'staged', 'last', 'HEAD:db.cfg'];
  const documents = commits.map((commit, at) => document(`${at}`, { type: 'git_diff', commit }));
  const files = { 'db.cfg': TEXT, 'plain.cfg': 'public\n', '.gitignore': ignored };
  const box = project({ exclude: { paths: ['secrets'] }, documents }, files);
  const commit = () => box.git('-c', 'user.name=a', '-c', 'user.email=a@b', 'commit', '-m', 'x');
  const expectLeftOut = async (at) => {
    const shown = await box.read(`${at}`);
    expect(shown).not.toContain('hunter2');
    expect(shown).toMatch(/db\.cfg was deleted.*hidden by exclude/);
    if (at < 3) expect(shown).toContain('-public');
  };
  box.git('init');
  box.git('add', '.');
  commit();
  for (const path of ['db.cfg', 'plain.cfg']) box.remove(path);
  box.write(to, text);
  await expectLeftOut(0);
  box.git('add', '-A');
  await expectLeftOut(1);
  commit();
  if (!ignored) box.remove(to);
  for (const at of [2, 3]) await expectLeftOut(at);
});
