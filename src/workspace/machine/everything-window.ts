/** Talks to Everything through a message window. It waits without yielding, so it runs on a worker. */

import { createRequire } from 'node:module';
import type { Task } from '../../base/workers.ts';
import { decodeList, type EverythingList, type EverythingQuery, encodeQuery } from './everything-wire.ts';

/** The alphas of 1.5 run as an instance of their own. */
const WINDOW_CLASSES = ['EVERYTHING_TASKBAR_NOTIFICATION', 'EVERYTHING_TASKBAR_NOTIFICATION_(1.5a)'];
const WM_COPYDATA = 0x4a;
const WM_USER = 0x400;
const IS_DB_LOADED = 401;
const HWND_MESSAGE = -3;
const GWLP_WNDPROC = -4;
const ABORT_IF_HUNG = 2;
const ANY_INPUT = 0x4ff;
const DEADLINE_MS = 3000;
const MAX_REPLY_BYTES = 256 * 2 ** 20;

type TypeSpec = string | ReturnType<typeof import('koffi').pointer>;

function openWindow() {
  const koffi: typeof import('koffi') = createRequire(import.meta.url)('koffi');
  const user32 = koffi.load('user32.dll');
  const copyData = koffi.struct({ kind: 'uintptr_t', size: 'uint32_t', data: 'void *' });
  const procedure = koffi.pointer(
    koffi.proto('__stdcall', null, 'intptr_t', ['uintptr_t', 'uint32_t', 'uintptr_t', 'void *']),
  );
  const call = (name: string, ...parameters: TypeSpec[]) => user32.func('__stdcall', name, 'intptr_t', parameters);
  const [handle, integer, pointer] = ['intptr_t', 'uint32_t', 'void *'];
  const fallback = call('DefWindowProcW', handle, integer, handle, pointer);
  const create = call(
    'CreateWindowExW',
    integer,
    'str16',
    pointer,
    integer,
    'int',
    'int',
    'int',
    'int',
    handle,
    pointer,
    pointer,
    pointer,
  );
  const own = Number(create(0, 'STATIC', null, 0, 0, 0, 0, 0, HWND_MESSAGE, null, null, null));
  const awaited = { from: 0, id: 0, reply: undefined as Buffer | undefined };
  const receive = (window: number, message: number, sender: number, data: unknown): number => {
    if (message !== WM_COPYDATA) return fallback(window, message, sender, data);
    const { kind, size, data: bytes } = koffi.decode(data, copyData);
    if (Number(sender) !== awaited.from || Number(kind) !== awaited.id || size > MAX_REPLY_BYTES) return 0;
    awaited.reply = Buffer.from(size > 0 ? koffi.decode(bytes, 'uint8_t', size) : []);
    return 1;
  };
  call('SetWindowLongPtrW', handle, 'int', procedure)(own, GWLP_WNDPROC, koffi.register(receive, procedure));
  // Or an Everything that is not elevated could not answer a process that is.
  call('ChangeWindowMessageFilterEx', handle, integer, integer, pointer)(own, WM_COPYDATA, 1, null);
  const sender = (parameter: TypeSpec) =>
    call('SendMessageTimeoutW', handle, integer, handle, parameter, integer, integer, pointer);
  return {
    own,
    awaited,
    find: call('FindWindowW', 'str16', pointer),
    send: sender(handle),
    sendData: sender(koffi.pointer(copyData)),
    wait: call('MsgWaitForMultipleObjects', integer, pointer, 'int', integer, integer),
    peek: call('PeekMessageW', pointer, handle, integer, integer, integer),
  };
}

let opened: ReturnType<typeof openWindow> | undefined;

/** Gives the list, or why there is none. Its window is looked up each time, so a restart of Everything does no harm. */
export const everythingTask: Task<EverythingQuery, EverythingList | string> = {
  name: 'everything',
  run(query) {
    opened ??= openWindow();
    const { own, awaited, find, send, sendData, wait, peek } = opened;
    const theirs = WINDOW_CLASSES.map((name) => Number(find(name, null))).find(Boolean);
    if (!theirs) return 'is not running';
    const result = Buffer.alloc(8);
    if (!send(theirs, WM_USER, IS_DB_LOADED, 0, ABORT_IF_HUNG, DEADLINE_MS, result)) return 'does not answer';
    if (result.readUInt32LE() === 0) return 'is still loading its database';

    Object.assign(awaited, { from: theirs, id: awaited.id + 1, reply: undefined });
    const { kind, bytes } = encodeQuery(query, own, awaited.id);
    const deadline = Date.now() + DEADLINE_MS;
    const isSent = sendData(
      theirs,
      WM_COPYDATA,
      own,
      { kind, size: bytes.length, data: bytes },
      ABORT_IF_HUNG,
      DEADLINE_MS,
      result,
    );
    if (!isSent || result.readUInt32LE() === 0) return 'refused the query';
    // Peeking is what delivers a message that another process has sent.
    for (const message = Buffer.alloc(64); !awaited.reply && Date.now() < deadline; peek(message, 0, 0, 0, 1))
      wait(0, null, 0, 50, ANY_INPUT);
    try {
      return awaited.reply ? decodeList(awaited.reply, query) : 'did not answer in time';
    } catch {
      return 'gave a reply that could not be read';
    }
  },
};
