import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, renameSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadSettings } from '../src/policy/settings.ts';
import { ChangeLog } from '../src/watch/change-log.ts';
import { folder, sandbox } from './support/sandbox.ts';

describe.each(['events', 'poll'])('with --watch %s', (watch) => {
  test('an answer right after a write is never stale', async () => {
    const box = sandbox([], { watch });
    for (let round = 0; round < 300; round++) {
      box.write(`d${round % 5}/f${round}`, 'x'.repeat(round));
      box.remove(`d${(round + 4) % 5}`);
      expect(await box.find(`file: size:${round}`)).toEqual([`d${round % 5}/f${round}`]);
      expect(await box.find('file:')).toHaveLength(1);
    }
    expect((await box.data('status')).indexes[0].watch.strategy).toBe(watch);
  });

  test('a tree that is moved in, renamed or recreated is right at once, and stays live', async () => {
    const box = sandbox([], { watch });
    await box.find('');
    renameSync(folder(['sub/a']).root, box.at('in'));
    expect(await box.find('file:')).toEqual(['in/sub/a']);
    box.move('in', 'moved');
    box.write('moved/sub/b');
    expect(await box.find('file:')).toEqual(['moved/sub/a', 'moved/sub/b']);
    box.remove('moved');
    box.write('moved/sub/c');
    expect(await box.find('file:')).toEqual(['moved/sub/c']);
    box.write('moved/sub/d');
    expect(await box.find('file:')).toEqual(['moved/sub/c', 'moved/sub/d']);
  });

  test('the root itself may be deleted, replaced, or lose its parent', async () => {
    const box = sandbox(['a'], { watch });
    await box.find('');
    box.remove('');
    expect(await box.data('search_files', { query: '' })).toMatchObject({ results: [], complete: false });
    box.write('b');
    expect(await box.data('search_files', { query: '' })).toMatchObject({ results: [{ path: 'b' }], complete: true });
    box.remove('');
    box.write('c');
    expect(await box.find('')).toEqual(['c']);
    renameSync(dirname(box.root), folder().at('away'));
    box.write('d');
    expect(await box.find('')).toEqual(['d']);
    box.write('e');
    expect(await box.find('')).toEqual(['d', 'e']);
    expect((await box.data('status')).indexes[0].watch.watched_folders).toBe(watch === 'poll' ? 0 : 1);
  });

  test('changes nets out each path since a cursor', async () => {
    const box = sandbox(
      { edited: 'one', saved: 'one', gone: '', 'dir/still': '', 'one/f': '1', 'two/f': '2' },
      { watch },
    );
    const { cursor } = await box.data('changes');
    const { atime, mtime } = statSync(box.at('edited'));
    box.write('edited', 'two');
    utimesSync(box.at('edited'), atime, new Date(mtime - 5000));
    box.write('saved.tmp', 'two');
    box.write('node_modules/x');
    await box.find('');
    box.move('saved.tmp', 'saved');
    box.remove('gone');
    box.write('new/file');
    box.move('one', 'swap');
    box.move('two', 'one');
    box.move('swap', 'two');
    const all = [
      'created new',
      'created new/file',
      'deleted gone',
      'modified edited',
      'modified one/f',
      'modified saved',
      'modified two/f',
    ];
    expect(await box.changes(cursor)).toEqual(all);
    expect(await box.changes((await box.data('changes')).cursor)).toEqual([]);
    expect(await box.text('changes', { since: 'abc:1' })).toContain('not a cursor of this server');
  });

  test('same-size writes in quick succession are each seen', async () => {
    const box = sandbox({ f: '0' }, { watch });
    for (let round = 1; round < 100; round++) {
      const { cursor } = await box.data('changes');
      box.write('f', `${round % 10}`);
      expect(await box.changes(cursor)).toEqual(['modified f']);
    }
  });

  test("a folder's time follows its contents", async () => {
    const box = sandbox(['d/'], { watch });
    utimesSync(box.at('d'), new Date(2020, 5), new Date(2020, 5));
    expect(await box.find('dm:2020')).toEqual(['d']);
    box.write('d/x');
    expect(await box.find('dm:2020')).toEqual([]);
  });

  test('links are listed and not followed, and a FIFO is never opened', async () => {
    const box = sandbox(['a/'], { watch });
    box.git('init');
    symlinkSync('..', box.at('a/up'));
    symlinkSync('self', box.at('self'));
    symlinkSync('nowhere', box.at('dangling'));
    execFileSync('mkfifo', [box.at('a/.gitignore')]);
    expect(await box.find('', { include_metadata: true })).toEqual(['a', 'a/.gitignore', 'a/up', 'dangling', 'self']);
    expect(await box.data('changes')).toMatchObject({ complete: true });
  });

  test('names that are not UTF-8, or hold a line break, stay distinct and well formed', async () => {
    const box = sandbox(['line\nbreak'], { watch });
    const raw = (...parts) => Buffer.concat([`${box.root}/`, ...parts].map((part) => Buffer.from(part)));
    writeFileSync(raw([0x61, 0xfe]), '');
    mkdirSync(raw([0x61, 0xff]));
    writeFileSync(raw([0x61, 0xff], '/child'), '');
    expect(await box.text('search_files', { query: '' })).toBe('a\\xFE\na\\xFF/\n"line\\nbreak"\na\\xFF/child');
    writeFileSync(raw([0x61, 0xff], '/', [0xfd]), 'abc');
    expect(await box.find('size:3')).toEqual(['a\\xFF/\\xFD']);
  });

  test('either spelling of an accent finds both, and paths keep their form', async () => {
    const names = ['café', 'cafe\u0301', '한글', '한글'.normalize('NFD')];
    const box = sandbox(names, { watch });
    for (const [at, name] of names.entries()) {
      const both = names.slice(at & 2, (at & 2) + 2).sort();
      for (const prefix of ['', 'case:diacritics:exact:', 'regex:'])
        expect(await box.find(prefix + name)).toEqual(both);
    }
  });

  test('the entry limit holds, replies say so, and room that comes free is used', async () => {
    const settings = loadSettings('{"limits": {"entries": 5}}');
    const box = sandbox(['a/1', 'a/2', 'a/3', 'b/1', 'b/2'], { watch, settings });
    const partial = await box.data('search_files', { query: '' });
    expect(partial).toMatchObject({
      total_found: 5,
      complete: false,
      notes: [expect.stringContaining('the index is full')],
    });
    box.remove('a');
    expect(await box.data('search_files', { query: '' })).toMatchObject({ total_found: 3, complete: true });
  });
});

test('touching a folder is no change to its files', async () => {
  const box = sandbox(['d/f']);
  await expect.poll(() => Date.now() - statSync(box.at('d/f')).ctimeMs).toBeGreaterThan(50);
  await box.find('');
  chmodSync(box.at('d'), 0o700);
  expect(await box.changes()).toEqual([]);
});

test('churn does not grow the index, and concurrent calls see whole renames', async () => {
  const box = sandbox(Array.from({ length: 1500 }, (_, at) => `d0/sub${at % 3}/f${at}`));
  for (let round = 0; round < 12; round++) {
    const earlier = box.data('search_files', { query: 'regex:^f\\d+$' });
    await box.find('f1');
    box.move(`d${round}`, `d${round + 1}`);
    const later = await Promise.all([box.find('f1499'), box.find('size:0 f1499')]);
    expect(later).toEqual([[`d${round + 1}/sub2/f1499`], [`d${round + 1}/sub2/f1499`]]);
    expect((await earlier).total_found).toBe(1500);
  }
  expect(box.workspace.roots[0].tree.table.count).toBeLessThan(8000);
});

test('a cursor that fell off the log is told so', () => {
  const log = new ChangeLog(2);
  for (const path of 'abc') log.append({ path });
  expect(log.since(0)).toEqual({ changes: [{ path: 'b' }, { path: 'c' }], complete: false });
  expect(log.since(2)).toEqual({ changes: [{ path: 'c' }], complete: true });
});

test('the pages of changes fit together while the disk changes', async () => {
  const box = sandbox();
  await box.find('');
  for (const name of 'abcd') box.write(name);
  expect(await box.paths('changes', { max_results: 2 })).toEqual(['a', 'b']);
  box.remove('a');
  const { results, cursor } = await box.data('changes', { offset: 2 });
  expect(results).toMatchObject([{ path: 'c' }, { path: 'd' }]);
  expect(await box.changes(cursor)).toEqual(['deleted a']);
});

test('what is heard while a folder above the root is away is made up for', async () => {
  const box = sandbox(['a']);
  const { cursor } = await box.data('changes');
  const away = folder().at('away');
  renameSync(dirname(box.root), away);
  for (const name of ['a', 'new']) writeFileSync(`${away}/project/${name}`, 'x');
  await expect.poll(() => box.workspace.changes.formatCursor(box.workspace.changes.end)).not.toBe(cursor);
  renameSync(away, dirname(box.root));
  expect(await box.find('')).toEqual(['a', 'new']);
});
