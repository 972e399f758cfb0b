/** The messages of Everything's `WM_COPYDATA` protocol, as `everything_ipc.h` of voidtools' ES defines them. */

export interface EverythingQuery {
  search: string;
  most: number;
  /** Asking for sizes and times takes QUERY2, which also sorts; names alone take the older and quicker QUERY1. */
  sortedBy?: 'size' | 'modified';
}

export interface EverythingItem {
  path: string;
  isFolder: boolean;
  size?: number;
  mtimeMs?: number;
}

export interface EverythingList {
  total: number;
  items: EverythingItem[];
}

const QUERY1 = 2;
const QUERY2 = 18;
const FULL_PATH_SIZE_AND_MODIFIED = 0x04 | 0x10 | 0x40;
const DESCENDING = { size: 6, modified: 14 };
const IS_FOLDER = 1;
/** From 1601, where Windows begins to count, to 1970. */
const EPOCH_MS = 11_644_473_600_000;

/** `kind` is the message's `dwData`. The reply will have `id` there. */
export function encodeQuery(
  { search, most, sortedBy }: EverythingQuery,
  replyWindow: number,
  id: number,
): { kind: number; bytes: Buffer } {
  const fields = [
    replyWindow,
    id,
    0,
    0,
    most,
    ...(sortedBy ? [FULL_PATH_SIZE_AND_MODIFIED, DESCENDING[sortedBy]] : []),
  ];
  const bytes = Buffer.concat([Buffer.from(Uint32Array.from(fields).buffer), Buffer.from(`${search}\0`, 'utf16le')]);
  return { kind: sortedBy ? QUERY2 : QUERY1, bytes };
}

const MAX_PATH_BYTES = 2 * 32_767;

function textAt(bytes: Buffer, start: number): string {
  let end = start;
  while (bytes.readUInt16LE(end) !== 0 && end - start <= MAX_PATH_BYTES) end += 2;
  if (end - start > MAX_PATH_BYTES) throw new RangeError('A path is too long');
  return bytes.toString('utf16le', start, end);
}

function firstItem(bytes: Buffer, index: number): EverythingItem {
  const at = 28 + index * 12;
  const [name, folder] = [4, 8].map((field) => textAt(bytes, bytes.readUInt32LE(at + field)));
  return { path: folder ? `${folder}\\${name}` : name, isFolder: (bytes.readUInt32LE(at) & IS_FOLDER) !== 0 };
}

function secondItem(bytes: Buffer, index: number): EverythingItem {
  const at = 20 + index * 8;
  const data = bytes.readUInt32LE(at + 4);
  const path = textAt(bytes, data + 4);
  if (path.length !== bytes.readUInt32LE(data)) throw new RangeError('A path has another length than stated');
  // Either is -1 where Everything does not index it.
  const [size, time] = [6, 14].map((field) => Number(bytes.readBigInt64LE(data + 2 * path.length + field)));
  const isKnown = size >= 0 && time >= 0;
  return {
    path,
    isFolder: (bytes.readUInt32LE(at) & IS_FOLDER) !== 0,
    ...(isKnown && { size, mtimeMs: time / 10_000 - EPOCH_MS }),
  };
}

/** Throws a RangeError for a reply that points outside itself, or that is not what was asked for. */
export function decodeList(bytes: Buffer, { sortedBy, most }: EverythingQuery): EverythingList {
  const [total, count] = (sortedBy ? [0, 4] : [8, 20]).map((at) => bytes.readUInt32LE(at));
  if (count !== Math.min(total, most) || count * 8 > bytes.length) throw new RangeError('Its counts do not fit');
  if (sortedBy && bytes.readUInt32LE(12) !== FULL_PATH_SIZE_AND_MODIFIED) throw new RangeError('It has other fields');
  let room = 4 * bytes.length + 512 * count;
  const items = Array.from({ length: count }, (_, index) => {
    const item = (sortedBy ? secondItem : firstItem)(bytes, index);
    room -= item.path.length;
    if (room < 0 || !/^([a-z]:|\\\\[^\\]+\\[^\\]+)(\\[^\\/]+)*$/i.test(item.path))
      throw new RangeError('It holds something that is no path');
    return item;
  });
  return { total, items };
}
