import { expect, test } from 'vitest';
import { SourceHistory } from '../../src/code/history.ts';
import { ChangeLog } from '../../src/watch/change-log.ts';
import { sandbox } from '../support/sandbox.ts';

test('a file is kept with its syntax while it exists, and no longer', async () => {
  const files = { 'gone/deep/a.rs': 'fn a() {}', 'b.rs': 'fn b() {}' };
  const box = sandbox(files);
  const read = (path) => box.workspace.code.sources.read(box.at(path));
  await box.find('');
  const [gone, staying] = [await read('gone/deep/a.rs'), await read('b.rs')];
  expect(staying.bytes.buffer.byteLength).toBe(files['b.rs'].length);
  box.remove('gone');
  await box.find('');
  expect(await read('b.rs')).toBe(staying);
  box.write('gone/deep/a.rs', files['gone/deep/a.rs']);
  expect(await read('gone/deep/a.rs')).not.toBe(gone);
});

test('the budget for earlier versions holds for empty files too', async () => {
  const names = Array.from({ length: 10 }, (_, at) => `${at}.rs`);
  const box = sandbox(names);
  const history = new SourceHistory(new ChangeLog(), 2000);
  await history.record(await box.workspace.rootTreeHolding(box.root));
  const known = await Promise.all(names.map((name) => history.before({ path: box.at(name), kind: 'modified' }, 0)));
  expect(known.filter(Boolean)).toHaveLength(3);
});
