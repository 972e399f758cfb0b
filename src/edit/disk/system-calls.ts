/** The calls that safe writing needs and Node lacks. Each says when this system, or this install, does not have it. */
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { getSystemErrorName } from 'node:util';
import { messageOf } from '../../base/errors.ts';
import { log } from '../../base/log.ts';
import { encodeName } from '../../base/paths.ts';

type Call = (...args: unknown[]) => number;

const AT_FDCWD = -100;
const RENAME_FLAGS = { linux: { exchange: 2, keep: 1 }, darwin: { exchange: 2, keep: 4 } };
const FCNTL = { setSignal: 10, setLease: 1024 };
const LEASES = { read: 0, write: 1, none: 2 };
const FS_IOC_GETFLAGS = 0x80086601;
const COPYFILE_ACL_AND_XATTR = 5;
/** Linux allows no larger value, and no longer list of names. */
const MAX_ATTRIBUTE_BYTES = 65_536;
/** These vouch for the old contents, and any write removes or renews them. */
const OF_THE_CONTENTS = /^security\.(capability|ima|evm)$/;

const bound = new Map<string, Call | undefined>();
let koffi: typeof import('koffi');
let library: ReturnType<typeof koffi.load> | undefined;

function bind(prototype: string): Call | undefined {
  try {
    koffi ??= createRequire(import.meta.url)('koffi');
    library ??= koffi.load(process.platform === 'darwin' ? '/usr/lib/libSystem.B.dylib' : null);
    return library.func(prototype) as Call;
  } catch (error) {
    log.info(`Edits do without ${prototype}: ${messageOf(error)}`);
    return undefined;
  }
}

/** Its result, or the code of its error. Without the function, that is `ENOSYS`. */
function call(system: 'linux' | 'darwin', prototype: string, ...args: unknown[]): number | string {
  if (process.platform !== system) return 'ENOSYS';
  if (!bound.has(prototype)) bound.set(prototype, bind(prototype));
  const result = bound.get(prototype)?.(...args);
  return result === undefined ? 'ENOSYS' : result < 0 ? getSystemErrorName(-koffi.errno()) : result;
}

const cString = (text: string): Buffer => encodeName(`${text}\0`);

/**
 * In one step, makes two paths `exchange` their files, or renames while it would `keep` whatever is at the new path.
 * Returns false if the file system cannot. Throws as `fs` does.
 */
export function renameAtomically(from: string, to: string, how: 'exchange' | 'keep'): boolean {
  const [source, target] = [from, to].map(cString);
  const result =
    process.platform === 'darwin'
      ? call('darwin', 'int renamex_np(void *, void *, uint32_t)', source, target, RENAME_FLAGS.darwin[how])
      : call(
          'linux',
          'int renameat2(int, void *, int, void *, uint32_t)',
          AT_FDCWD,
          source,
          AT_FDCWD,
          target,
          RENAME_FLAGS.linux[how],
        );
  if (typeof result === 'number') return true;
  if (/^(ENOSYS|EINVAL|ENOTSUP)$/.test(result)) return false;
  throw Object.assign(new Error(`${result}: cannot rename ${from} to ${to}`), { code: result });
}

/**
 * Linux gives a `read` lease only on a file that nobody has open for writing, and a `write` lease only on one that nobody
 * else has open at all. While it is held, their `open` waits. Undefined where there are no leases, as on another user's file.
 */
export function lease(descriptor: number, kind: keyof typeof LEASES): boolean | undefined {
  const fcntl = (command: number, value: number): number | string =>
    call('linux', 'int fcntl(int, int, ...)', descriptor, command, 'int', value);
  // The signal that tells of a waiting `open` would by default end the process.
  if (kind !== 'none' && fcntl(FCNTL.setSignal, constants.signals.SIGURG) !== 0) return undefined;
  const result = fcntl(FCNTL.setLease, LEASES[kind]);
  return result === 'EAGAIN' ? false : result === 0 || undefined;
}

let scratch: Buffer | undefined;

/** The extended attributes, among which are the ACL and the security label. Undefined if they cannot be read. */
export function attributesOf(descriptor: number): Map<string, Buffer> | undefined {
  scratch ??= Buffer.alloc(MAX_ATTRIBUTE_BYTES);
  const length = call('linux', 'long flistxattr(int, void *, size_t)', descriptor, scratch, scratch.length);
  if (typeof length === 'string') return length === 'ENOTSUP' ? new Map() : undefined;
  const attributes = new Map<string, Buffer>();
  for (const name of scratch.toString('utf8', 0, length).split('\0')) {
    if (name === '' || OF_THE_CONTENTS.test(name)) continue;
    const size = call('linux', 'long fgetxattr(int, str, void *, size_t)', descriptor, name, scratch, scratch.length);
    if (typeof size === 'string') return undefined;
    attributes.set(name, Buffer.from(scratch.subarray(0, size)));
  }
  return attributes;
}

/** Gives one open file exactly the ACL and the extended attributes of another. Returns whether it could. */
export function copyAttributes(from: number, to: number): boolean {
  if (process.platform === 'darwin')
    return call('darwin', 'int fcopyfile(int, int, void *, uint32_t)', from, to, null, COPYFILE_ACL_AND_XATTR) === 0;
  const [wanted, present] = [from, to].map(attributesOf);
  if (!wanted || !present) return false;
  const set = ([name, value]: [string, Buffer]): unknown =>
    call('linux', 'int fsetxattr(int, str, void *, size_t, int)', to, name, value, value.length, 0);
  return (
    [...present.keys()].every(
      (name) => wanted.has(name) || call('linux', 'int fremovexattr(int, str)', to, name) === 0,
    ) && [...wanted].every((attribute) => present.get(attribute[0])?.equals(attribute[1]) || set(attribute) === 0)
  );
}

/** What `chattr` sets; 0 where there is no such thing. */
export function flagsOf(descriptor: number): number {
  const flags = new Int32Array(2);
  call('linux', 'int ioctl(int, ulong, ...)', descriptor, FS_IOC_GETFLAGS, 'void *', flags);
  return flags[0];
}
