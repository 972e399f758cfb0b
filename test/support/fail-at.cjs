// Preloaded into the built program: makes its nth call that changes the disk fail, kill it, stop it, or meet an outside
// write. With `only`, just the calls on paths that hold that text are counted.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const { at, how, path, only = '' } = JSON.parse(process.env.FAIL_AT);
const write = fs.writeFileSync;
let calls = 0;
const meet = (subject, cutShort) => {
  const isCounted = only ? subject.includes(only) : !/locks|notices/.test(subject);
  if (!isCounted || ++calls !== at) return;
  if (how === 'write') return write(path, 'outside');
  if (how === 'stop') return process.kill(process.pid, 'SIGSTOP');
  cutShort?.();
  if (how === 'kill') process.kill(process.pid, 'SIGKILL');
  throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
};
for (const name of [
  'writeFileSync',
  'appendFileSync',
  'renameSync',
  'rmSync',
  'mkdirSync',
  'fchmodSync',
  'ftruncateSync',
  'fsyncSync',
]) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (!String(args[0]).includes('.freshet-none'))
      meet(
        String(args[0]),
        (name === 'writeFileSync' && (() => real(args[0], args[1].slice(0, 2), args[2]))) || undefined,
      );
    return real(...args);
  };
}

// Files are swapped by calls that Node lacks, so those are met on their way into the C library.
const koffi = require('koffi');
const { load } = koffi;
koffi.load = (name) => {
  const library = load(name);
  return {
    func(prototype) {
      const real = library.func(prototype);
      if (!/rename/.test(prototype)) return real;
      return (...args) => {
        meet(`swap ${args}`);
        return real(...args);
      };
    },
  };
};
syncBuiltinESMExports();
