import { rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadSettings } from '../../src/policy/settings.ts';
import { echo, yaml } from '../support/config.ts';
import { folder, sandbox, toolsOn } from '../support/sandbox.ts';

test.each(['--root', '-c'])('a link named by %s is followed anew, and its trust stays behind', async (flag) => {
  const config = yaml({ tools: [echo('t')], exclude: ['*.pem'] });
  const disk = folder({ 'a/old.txt': 'word', 'b/new.txt': 'word', 'b/k.pem': 'word', 'b/context.yaml': config });
  const point = (target) => {
    rmSync(disk.at('current'), { force: true });
    symlinkSync(target, disk.at('current'));
  };
  point('a');
  const box = flag === '-c' ? toolsOn([], { configFile: disk.at('current') }) : toolsOn([disk.at('current')]);
  const found = () => box.paths('search_text', { pattern: 'word' });
  expect(await found()).toEqual(['old.txt']);
  point('b');
  expect(await found()).toEqual(['new.txt']);
  expect(await box.text('t')).toContain('not trusted');
  point('nowhere');
  await expect(found()).rejects.toThrow('does not exist');
  point('a');
  expect((await box.data('status')).roots).toEqual([{ path: disk.at('a'), trusted: true }]);
});

test("a project's link is followed anew", async () => {
  const other = folder({ 'a/old.txt': 'word', 'b/new.txt': 'word' });
  symlinkSync('a', other.at('current'));
  const box = sandbox({ 'context.yaml': yaml({ projects: [{ name: 'other', path: other.at('current') }] }) });
  expect(await box.paths('search_text', { pattern: 'word' })).toEqual([other.at('a/old.txt')]);
  rmSync(other.at('current'));
  symlinkSync('b', other.at('current'));
  expect(await box.paths('search_text', { pattern: 'word' })).toEqual([other.at('b/new.txt')]);
});

test('a file or folder that a full index lacks is still read when it is named', async () => {
  const names = Array.from({ length: 30 }, (_, at) => [`f${at}.ts`, `d${at}/in.ts`]).flat();
  const files = Object.fromEntries(names.map((name) => [name, 'export function needle() {}']));
  const box = sandbox(files, { settings: loadSettings('{"limits": {"entries": 10}}') });
  for (const name of [...names, 'd0', 'd15', 'd29']) {
    const { results, complete } = await box.data('search_text', { pattern: 'needle', path: name });
    expect([results.length, complete], name).toEqual([1, true]);
  }
  for (const path of ['f29.ts', 'd29'])
    expect(await box.text('find_symbol', { query: 'needle', path })).toContain('function needle');
  expect((await box.data('search_text', { pattern: 'needle' })).complete).toBe(false);
});
