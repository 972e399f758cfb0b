/** The watch of Windows and macOS, fed with the events that those systems are documented to give. */
import { EventEmitter } from 'node:events';
import { relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { folder, toolsOn } from './support/sandbox.ts';

const system = vi.hoisted(() => ({ root: '', listener: undefined, queue: [], isDeaf: false }));

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return {
    ...fs,
    watch(_path, _options, listener) {
      system.listener = listener;
      return Object.assign(new EventEmitter(), { close() {} });
    },
    writeFileSync(path, ...rest) {
      fs.writeFileSync(path, ...rest);
      if (!`${path}`.includes('freshet-cookie-') || system.isDeaf) return;
      // Earlier events come late, but before the cookie's.
      const events = [...system.queue.splice(0), ['rename', relative(system.root, path)]];
      setTimeout(() => events.map((event) => system.listener(...event)), 5);
    },
  };
});

async function onMac(files) {
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  onTestFinished(() => Object.defineProperty(process, 'platform', { value: platform }));
  const disk = folder(files);
  disk.git('init');
  Object.assign(system, { root: disk.root, queue: [], isDeaf: false });
  const box = { ...disk, ...toolsOn([disk.root], { watch: 'events' }) };
  await box.find('');
  return box;
}

test('late events are waited for, in whatever form they name a file', async () => {
  const box = await onMac(['d/readme', 'd/old']);
  box.write('d/e/new');
  box.move('d/readme', 'd/README');
  box.write('d/caf\u00e9');
  system.queue.push(['rename', 'd/e/new'], ['rename', 'd/readme'], ['rename', 'd/cafe\u0301'], ['change', 'd']);
  expect(await box.find('d/')).toEqual(['d/README', 'd/caf\u00e9', 'd/e', 'd/e/new', 'd/old']);
  expect(await box.text('status')).toMatch(/watch: events .*best effort/);
});

test('a write is seen before its event, lost events bring a rescan, and a lost cookie brings polling', async () => {
  const box = await onMac(['d/a']);
  await box.find('size:0');
  box.write('d/a', 'grown');
  expect([await box.find('size:5'), await box.changes()]).toEqual([['d/a'], ['modified d/a']]);
  box.write('d/b');
  system.queue.push(['change', null]);
  expect(await box.find('d/')).toEqual(['d/a', 'd/b']);
  box.write('d/c');
  system.isDeaf = true;
  expect(await box.find('d/')).toEqual(['d/a', 'd/b', 'd/c']);
  expect(await box.text('status')).toContain('a cookie raised no event');
});
