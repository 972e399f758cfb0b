// What the kernel says a process uses, whatever the process says of itself.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { run } from './command.ts';
import { lazy } from './work.ts';

export const SETTLE_SECONDS = 50;

/** Outwaits the collections with which V8 shrinks its heap, which begin 8 s after a burst of work. */
export function settle(): Promise<void> {
  return sleep(SETTLE_SECONDS * 1000);
}

export function residentBytes(pid: number): { now: number; peak: number } {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const bytes = (field: string) => Number(status.match(new RegExp(`^${field}:\\s*(\\d+) kB`, 'm'))?.[1]) * 1024;
  return { now: bytes('VmRSS'), peak: bytes('VmHWM') };
}

/** Empty if it has gone meanwhile. */
function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

export function commandOf(pid: number): string {
  return textOf(`/proc/${pid}/cmdline`);
}

/** When it began, which tells it from a later process with the same id. Undefined if it has ended. */
export function startOf(pid: number): string | undefined {
  const stat = textOf(`/proc/${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? undefined : fields[19];
}

export function descendantsOf(pid: number): number[] {
  const parentOf = (child: number): number => Number(/^PPid:\s*(\d+)/m.exec(textOf(`/proc/${child}/status`))?.[1]);
  const all = readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map((id) => ({ id, parent: parentOf(id) }));
  const below = (top: number): number[] =>
    all.filter(({ parent }) => parent === top).flatMap(({ id }) => [id, ...below(id)]);
  return below(pid);
}

/** Of a process and all below it. */
export function treeBytes(pid: number): number {
  return [pid, ...descendantsOf(pid)].reduce((sum, one) => sum + (residentBytes(one).now || 0), 0);
}

export function openHandles(pid: number): { descriptors: number; watches: number } {
  const infos = readdirSync(`/proc/${pid}/fdinfo`).map((fd) => textOf(`/proc/${pid}/fdinfo/${fd}`));
  return { descriptors: infos.length, watches: infos.join('').match(/^inotify wd:/gm)?.length ?? 0 };
}

/** The step in which CPU time is counted. */
export const tickMs = lazy(() => 1000 / Number(run('getconf', ['CLK_TCK'])));

/** User and system time so far, over all threads. */
export function cpuMs(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // Fields are counted from the end of the command's name, which may hold spaces.
  const [user, system] = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11);
  return (Number(user) + Number(system)) * tickMs();
}
