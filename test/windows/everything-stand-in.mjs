// A window that answers as Everything does, with the items of a JSON file whatever it is asked. It logs each query there.
import { appendFileSync, readFileSync } from 'node:fs';
import koffi from 'koffi';
import { encodeList } from './everything-lists.mjs';

const [file] = process.argv.slice(2);
const user32 = koffi.load('user32.dll');
const copyData = koffi.struct('COPYDATA', { kind: 'uintptr_t', size: 'uint32_t', data: 'void *' });
koffi.proto('intptr_t __stdcall Procedure(uintptr_t, uint32_t, uintptr_t, void *)');
koffi.struct('WNDCLASS', {
  style: 'uint32_t',
  procedure: 'Procedure *',
  classBytes: 'int',
  windowBytes: 'int',
  instance: 'void *',
  icon: 'void *',
  cursor: 'void *',
  brush: 'void *',
  menu: 'str16',
  name: 'str16',
});
const fallback = user32.func('intptr_t __stdcall DefWindowProcW(uintptr_t, uint32_t, uintptr_t, void *)');
const send = user32.func('intptr_t __stdcall SendMessageW(uintptr_t, uint32_t, uintptr_t, COPYDATA *)');
const peek = user32.func('int __stdcall PeekMessageW(void *, uintptr_t, uint32_t, uint32_t, uint32_t)');
const state = () => JSON.parse(readFileSync(file, 'utf8'));
const queries = [];

function procedure(window, message, word, data) {
  if (message === 0x400) return Number(word === 401 && !state().isLoading);
  if (message !== 0x4a) return fallback(window, message, word, data);
  const { kind, size, data: bytes } = koffi.decode(data, copyData);
  queries.push({ isSecond: kind === 18, bytes: Buffer.from(koffi.decode(bytes, 'uint8_t', size)) });
  return 1;
}

const name = 'EVERYTHING_TASKBAR_NOTIFICATION';
user32.func('uint16_t __stdcall RegisterClassW(WNDCLASS *)')({
  procedure: koffi.register(procedure, 'Procedure *'),
  name,
});
const create = user32.func(
  'uintptr_t __stdcall CreateWindowExW(uint32_t, str16, str16, uint32_t, int, int, int, int, void *, void *, void *, void *)',
);
const own = create(0, name, '', 0, 0, 0, 0, 0, null, null, null, null);
console.log(own ? 'ready' : 'no window');

setInterval(() => {
  peek(Buffer.alloc(64), 0, 0, 0, 1);
  for (const { isSecond, bytes } of queries.splice(0)) {
    appendFileSync(
      `${file}.log`,
      `${isSecond ? 2 : 1} ${bytes.toString('utf16le', isSecond ? 28 : 20, bytes.length - 2)}\n`,
    );
    const reply = (from, data) =>
      send(bytes.readUInt32LE(0), 0x4a, from, { kind: bytes.readUInt32LE(4), size: data.length, data });
    const { items, isGarbled } = state();
    // This one is not from Everything's window, and must be ignored.
    reply(0, encodeList([], isSecond));
    reply(own, encodeList(items, isSecond).subarray(0, isGarbled ? 40 : undefined));
  }
}, 2);
