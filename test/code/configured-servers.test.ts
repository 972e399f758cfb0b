import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/built.ts';
import { withQuestions } from '../support/projects.ts';
import { sandbox } from '../support/sandbox.ts';

function served(mode, text) {
  const command = [process.execPath, join(PROJECT, 'test/support/loading-server.mjs'), mode];
  const settings = { languageServers: { rust: { command } } };
  writeFileSync(join(process.env.FRESHET_HOME, 'settings.json'), JSON.stringify(settings));
  return withQuestions(sandbox({ 'a.rs': text }));
}

test.each(['progress', 'status', 'push'])('a server is waited for, at first and after a change: %s', async (mode) => {
  const box = served(mode, '// bad\n');
  expect(await box.errors()).toEqual(['a.rs:1']);
  box.write('a.rs', '\n// bad\n');
  expect(await box.errors()).toEqual(['a.rs:2']);
});

test('what a server finds only on saving is listed, and a dry run says that it lacks that', async () => {
  const box = served('status', '// fine\n');
  const edit = { path: 'a.rs', pattern: 'fine', replacement: 'worse' };
  expect(await box.text('replace_text', { ...edit, dry_run: true })).toContain('only on what is on disk');
  expect(await box.text('replace_text', edit)).toContain('a.rs:1:1 error: worse');
});
