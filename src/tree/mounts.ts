import { openSync, readSync } from 'node:fs';
import { isWithin } from '../base/paths.ts';

export interface Mount {
  path: string;
  type: string;
  /** `remote`: others can change it without events, and a call may never return. `virtual`: it holds no real files. */
  nature: 'remote' | 'virtual' | 'local';
}

const REMOTE = /^(nfs|cifs|smb|9p|fuse(\.|$)|ceph|afs|coda|lustre|gfs|ocfs|gpfs|beegfs|virtiofs|vboxsf|prl_fs|drvfs)/;
const VIRTUAL =
  /^(proc|sysfs|devtmpfs|devpts|cgroup2?|debugfs|tracefs|securityfs|configfs|fusectl|pstore|bpf|mqueue|autofs|binfmt_misc|hugetlbfs|efivarfs|selinuxfs|nsfs|rpc_pipefs)$/;
const REREAD_MS = 1000;

/** macOS lists no mounts in a file. These hold devices, a second view of the disk, and whatever was mounted by hand. */
const ON_MACOS: Mount[] = [
  { path: '/System/Volumes', type: 'firmlink', nature: 'virtual' },
  { path: '/Volumes', type: 'volumes', nature: 'remote' },
  { path: '/dev', type: 'devfs', nature: 'virtual' },
];

/** The mounts that are not local, and local ones inside those; longest path first. */
let notable: Mount[] = process.platform === 'darwin' ? ON_MACOS : [];
let readAt = Number.NEGATIVE_INFINITY;

let descriptor: number | undefined;
let buffer = Buffer.alloc(0);
let lastRead = Buffer.alloc(0);
let mountPoints: MountPoints = new Map();

/** Where each mount is, by what tells it from any other. */
export type MountPoints = ReadonlyMap<string, string>;

function mountLines(mountinfo: string): { id: string; path: string; type: string }[] {
  return mountinfo.split('\n').flatMap((line) => {
    const fields = line.split(' ');
    if (fields.length < 7) return [];
    const path = fields[4].replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
    return { id: fields.slice(0, 5).join(' '), path, type: fields[fields.indexOf('-', 6) + 1] };
  });
}

/** Reads the format of /proc/self/mountinfo (see proc(5)). */
export function parseMounts(mountinfo: string): Mount[] {
  const byPath = new Map<string, Mount>();
  for (const { path, type } of mountLines(mountinfo)) {
    // A later mount at the same place covers the earlier one.
    byPath.set(path, { path, type, nature: REMOTE.test(type) ? 'remote' : VIRTUAL.test(type) ? 'virtual' : 'local' });
  }
  const all = [...byPath.values()].sort((a, b) => b.path.length - a.path.length);
  const special = all.filter((mount) => mount.nature !== 'local');
  return all.filter((mount) => special.some((outer) => isWithin(outer.path, mount.path)));
}

/** Every request does this, so the file stays open and the buffer is used again. */
function readMountinfo(): Buffer {
  descriptor ??= openSync('/proc/self/mountinfo', 'r');
  for (let length = 0; ; ) {
    if (length === buffer.length) buffer = Buffer.concat([buffer], 2 * length + 2 ** 14);
    const count = readSync(descriptor, buffer, length, buffer.length - length, length);
    if (count === 0) return buffer.subarray(0, length);
    length += count;
  }
}

/** The mounts as they are now. It is the same object for as long as none changes. */
export function currentMountPoints(): MountPoints {
  if (process.platform !== 'linux') return mountPoints;
  readAt = performance.now();
  try {
    const bytes = readMountinfo();
    if (bytes.equals(lastRead)) return mountPoints;
    lastRead = Buffer.from(bytes);
    notable = parseMounts(`${bytes}`);
    mountPoints = new Map(mountLines(`${bytes}`).map(({ id, path }) => [id, path]));
  } catch {
    // Without /proc every mount counts as local; the audit still finds a silent one.
  }
  return mountPoints;
}

/** The paths at which something was mounted or unmounted. */
export function changedMountPoints(before: MountPoints, after: MountPoints): string[] {
  if (before === after) return [];
  return [...before, ...after].filter(([id]) => before.has(id) !== after.has(id)).map(([, path]) => path);
}

/** The mount that holds `path`, unless it is an ordinary local one. */
export function specialMountOf(path: string): Mount | undefined {
  if (performance.now() - readAt > REREAD_MS) currentMountPoints();
  const mount = notable.find((candidate) => path.startsWith(candidate.path) && isWithin(candidate.path, path));
  return mount?.nature === 'local' ? undefined : mount;
}

export function remoteMountOf(path: string): Mount | undefined {
  const mount = specialMountOf(path);
  return mount?.nature === 'remote' ? mount : undefined;
}

export function networkMounts(): string[] {
  specialMountOf('/');
  return notable.filter(({ nature }) => nature === 'remote').map(({ path }) => path);
}
