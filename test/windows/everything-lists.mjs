// Replies as everything_ipc.h lays them out: EVERYTHING_IPC_LISTW, and EVERYTHING_IPC_LIST2 with path, size and time.
const numbers = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const text = (value) => Buffer.from(`${value}\0`, 'utf16le');

export function encodeList(items, isSecond) {
  const { length } = items;
  const head = isSecond ? numbers(length, length, 0, 0x54, 1) : numbers(0, length, length, 0, length, length, 0);
  const data = [];
  const placed = (...parts) => {
    const offset = head.length + length * (isSecond ? 8 : 12) + Buffer.concat(data).length;
    data.push(...parts);
    return offset;
  };
  const rows = items.map(({ path, isFolder, size, mtimeMs }) => {
    const at = path.lastIndexOf('\\');
    if (!isSecond)
      return numbers(Number(isFolder), placed(text(path.slice(at + 1))), placed(text(path.slice(0, Math.max(at, 0)))));
    const longs = BigInt64Array.of(BigInt(size), (BigInt(Math.round(mtimeMs)) + 11_644_473_600_000n) * 10_000n);
    return numbers(Number(isFolder), placed(numbers(path.length), text(path), Buffer.from(longs.buffer)));
  });
  return Buffer.concat([head, ...rows, ...data]);
}
