import { chmodSync, existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

const CRLF = 'one\r\nold\r\n';

function repository(files, settings = {}) {
  const box = sandbox(files, { gitCommits: true });
  box.git('init');
  for (const setting of Object.entries(settings)) box.git('config', ...setting);
  box.git('add', '.');
  box.git('commit', '-m', 'first');
  return box;
}

const branchOf = (box) => box.git('branch', '--list', 'freshet/*').trim();

test.each([
  ['core.autocrlf', CRLF, { 'core.autocrlf': 'true' }],
  ['core.autocrlf, where the blob has CRLF', CRLF, {}, '', (box) => box.git('config', 'core.autocrlf', 'true')],
  ['text and eol', CRLF, {}, '* text eol=crlf'],
  ['ident', '$Id: 123 $\nold\n', {}, 'a ident'],
  ['working-tree-encoding', Buffer.from('\ufeffold\n', 'utf16le'), {}, 'a working-tree-encoding=UTF-16'],
  ['core.fileMode', 'old', { 'core.fileMode': 'false' }, '', (box) => chmodSync(box.at('sub/a'), 0o755)],
  ['core.ignoreStat', 'old', {}, '', (box) => box.git('config', 'core.ignoreStat', 'true')],
])(
  'with %s, one commit holds what git would commit',
  async (_, text, settings, attributes = '', prepare = undefined) => {
    const box = repository({ 'sub/a': text, 'sub/.gitattributes': attributes }, settings);
    prepare?.(box);
    await box.data('replace_text', { path: 'sub/a', pattern: 'old', replacement: 'new' });
    box.git('add', '.');
    expect(box.git('rev-parse', `${branchOf(box)}^{tree}`)).toBe(box.git('write-tree'));
    expect(box.git('rev-list', '--count', `HEAD..${branchOf(box)}`)).toBe('1\n');
  },
);

test('moves, executable files and attributes that are not committed count as in git', async () => {
  const box = repository({ run: CRLF });
  chmodSync(box.at('run'), 0o755);
  box.write('.gitattributes', '* text');
  await box.data('move_file', { from: 'run', to: 'bin/run' });
  box.git('add', 'run', 'bin');
  expect(box.git('rev-parse', `${branchOf(box)}^{tree}`)).toBe(box.git('write-tree'));
});

test('no filter runs, even one that the edit itself takes away', async () => {
  const box = repository({ a: 'old', '.gitattributes': 'a filter=old' });
  box.git('config', 'filter.old.clean', `touch '${box.at('ran')}'; cat`);
  box.git('config', 'filter.old.required', 'true');
  const { text } = await box.call('replace_text', {
    files: '*',
    pattern: 'filter=old|old',
    replacement: 'new',
    regex: true,
  });
  expect([text.includes('Committed'), existsSync(box.at('ran'))]).toEqual([true, false]);
});
