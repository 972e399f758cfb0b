/** The saved form of a store: the number of groups and the length of each, then all keys, then the groups. */
import { CacheFile } from '../../policy/cache.ts';
import { LANES, SignatureStore } from './signature-store.ts';

/** Raise it with any change to this layout, to signatures or to keys. */
const FORMAT = 4;

export function indexFileOf(root: string, maxBytes: number): CacheFile {
  // Which letters are equal but for case depends on the version of Unicode.
  return new CacheFile('text', `${FORMAT} ${process.versions.unicode} ${root}`, maxBytes);
}

export function saveStore(file: CacheFile, { groups, keys }: SignatureStore): Promise<void> {
  const numbers = Float64Array.from([groups.length, ...groups.map(({ length }) => length)]);
  return file.write([numbers, Float64Array.from(keys), ...groups]);
}

export async function loadStore(file: CacheFile): Promise<SignatureStore | undefined> {
  const bytes = await file.read();
  if (!bytes || bytes.length < 8) return undefined;
  const numbers = new Float64Array(bytes.buffer, 0, bytes.length >>> 3);
  const keysAt = 1 + numbers[0];
  const keys = numbers.subarray(keysAt, keysAt + numbers[0] * LANES);
  let offset = (keysAt + keys.length) * 8;
  const groups = [...numbers.subarray(1, keysAt)].map((length) => {
    offset += length * 4;
    return new Int32Array(bytes.buffer, offset - length * 4, length);
  });
  return new SignatureStore(groups, keys);
}
