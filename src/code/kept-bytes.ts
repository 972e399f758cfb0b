/** For whatever keeps the contents of many files within a budget. */

/** About what the objects around a file's bytes take. Without it, a budget would hold any number of tiny files. */
const OVERHEAD = 512;

export function weightOf(bytes: Buffer): number {
  return bytes.length + OVERHEAD;
}

/** Node cuts small buffers out of shared ones of 8 KB, and each keeps the whole of that alive. */
export function unshared(bytes: Buffer): Buffer {
  return bytes.length === bytes.buffer.byteLength ? bytes : Buffer.from(new Uint8Array(bytes).buffer);
}
