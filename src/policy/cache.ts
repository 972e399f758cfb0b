/** Files in the user's cache folder: private, written whole or not at all, and dropped at any doubt. */
import { createHash, randomBytes } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { endianness } from 'node:os';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { chunksOf, Pacer } from '../base/async.ts';
import { isMissing, messageOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { userFolders } from './user-folders.ts';

const CHECKSUM_BYTES = 8;
const READ_BYTES = 8 * 2 ** 20;
const ABANDONED_MS = 10 * 60_000;

export class CacheFile {
  readonly path: string;

  /** `identity` is all that the contents depend on, their format included. */
  constructor(
    private readonly kind: 'names' | 'text' | 'code',
    identity: string,
    /** For the whole folder. */
    private readonly maxBytes: number,
  ) {
    const name = createHash('sha256').update(`${endianness()} ${identity}`).digest('hex').slice(0, 32);
    this.path = join(userFolders().cache, kind === 'code' ? kind : 'indexes', `${name}.${kind}`);
  }

  /** 0 if there is none. */
  size(): Promise<number> {
    return stat(this.path).then(
      ({ size }) => size,
      () => 0,
    );
  }

  /** What was written, at the start of its own memory. */
  async read(): Promise<Uint8Array | undefined> {
    try {
      const file = await open(this.path);
      try {
        const bytes = Buffer.allocUnsafeSlow((await file.stat()).size);
        const contents = bytes.subarray(0, -CHECKSUM_BYTES);
        const readFrom = (at: number): Promise<{ bytesRead: number }> =>
          file.read(bytes, at, Math.min(READ_BYTES, bytes.length - at), at);
        let checksum = 0;
        // Each part is summed while the next is read.
        for (let at = 0, reading = readFrom(0); at < bytes.length; ) {
          const end = at + (await reading).bytesRead;
          if (end === at) break;
          if (end < bytes.length) reading = readFrom(end);
          checksum = crc32(contents.subarray(at, end), checksum);
          at = end;
        }
        if (bytes.toString('latin1', contents.length) !== hex(checksum)) throw new Error('it is damaged');
        await utimes(this.path, new Date(), new Date()).catch(() => {});
        return contents;
      } finally {
        await file.close();
      }
    } catch (error) {
      if (!isMissing(error)) log.info(`Passed over ${this.path}: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** What `writeParts` wrote. */
  async readParts(): Promise<Uint8Array[] | undefined> {
    const bytes = await this.read();
    if (!bytes) return undefined;
    const [count] = new Float64Array(bytes.buffer, 0, 1);
    let offset = (count + 1) * 8;
    return [...new Float64Array(bytes.buffer, 8, count)].map((length) => {
      offset += length;
      return bytes.subarray(offset - length, offset);
    });
  }

  writeParts(parts: ArrayBufferView[]): Promise<void> {
    return this.write([Float64Array.of(parts.length, ...parts.map(({ byteLength }) => byteLength)), ...parts]);
  }

  /** The parts must not change until it ends. A failure only costs the cache, and is logged. */
  async write(parts: ArrayBufferView[]): Promise<void> {
    const size = parts.reduce((sum, part) => sum + part.byteLength, CHECKSUM_BYTES);
    if (size > this.maxBytes) return;
    const temporary = `${this.path}.${randomBytes(4).toString('hex')}.part`;
    try {
      await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
      await this.makeRoom(size);
      const file = await open(temporary, 'wx', 0o600);
      try {
        const pacer = new Pacer();
        let checksum = 0;
        for (const batch of chunksOf(parts as NodeJS.ArrayBufferView[], 256)) {
          for (const part of batch) {
            if (part.byteLength > 0) checksum = crc32(part, checksum);
            if (pacer.due) await pacer.pause();
          }
          await file.writev(batch);
        }
        await file.write(hex(checksum));
      } finally {
        await file.close();
      }
      await rename(temporary, this.path);
    } catch (error) {
      // Where the cache cannot be written, every command would complain.
      log[this.kind === 'code' ? 'debug' : 'warn'](`Could not save ${this.path}: ${messageOf(error)}`);
      await rm(temporary, { force: true }).catch(() => {});
    }
  }

  /** Removes what a crash left, and the files that were used longest ago. */
  private async makeRoom(needed: number): Promise<void> {
    const folder = dirname(this.path);
    const paths = (await readdir(folder)).map((name) => join(folder, name)).filter((path) => path !== this.path);
    const found = await Promise.all(
      paths.map((path) =>
        stat(path).then(
          (stats) => ({ path, ...stats }),
          () => [],
        ),
      ),
    );
    let room = this.maxBytes - needed;
    for (const { path, size, mtimeMs } of found.flat().sort((a, b) => b.mtimeMs - a.mtimeMs)) {
      const isDropped = path.endsWith('.part') ? mtimeMs < Date.now() - ABANDONED_MS : size > room;
      if (isDropped) await rm(path, { force: true });
      else room -= size;
    }
  }
}

function hex(checksum: number): string {
  return checksum.toString(16).padStart(CHECKSUM_BYTES, '0');
}
