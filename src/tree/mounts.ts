import { readFileSync } from 'node:fs';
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

/** Reads the format of /proc/self/mountinfo (see proc(5)). */
export function parseMounts(mountinfo: string): Mount[] {
  const byPath = new Map<string, Mount>();
  for (const line of mountinfo.split('\n')) {
    const fields = line.split(' ');
    if (fields.length < 7) continue;
    const path = fields[4].replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
    const type = fields[fields.indexOf('-', 6) + 1];
    // A later mount at the same place covers the earlier one.
    byPath.set(path, { path, type, nature: REMOTE.test(type) ? 'remote' : VIRTUAL.test(type) ? 'virtual' : 'local' });
  }
  const all = [...byPath.values()].sort((a, b) => b.path.length - a.path.length);
  const special = all.filter((mount) => mount.nature !== 'local');
  return all.filter((mount) => special.some((outer) => isWithin(outer.path, mount.path)));
}

/** The mount that holds `path`, unless it is an ordinary local one. */
export function specialMountOf(path: string): Mount | undefined {
  if (process.platform === 'linux' && performance.now() - readAt > REREAD_MS) {
    readAt = performance.now();
    try {
      notable = parseMounts(readFileSync('/proc/self/mountinfo', 'utf8'));
    } catch {
      // Without /proc every mount counts as local; the audit still finds a silent one.
    }
  }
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
