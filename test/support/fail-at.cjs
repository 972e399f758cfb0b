// Preloaded into the built program: makes its nth call that changes the disk fail, kill it, or meet an outside write.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const { at, how, path } = JSON.parse(process.env.FAIL_AT);
const write = fs.writeFileSync;
let calls = 0;
for (const name of ['writeFileSync', 'renameSync', 'rmSync', 'mkdirSync', 'chmodSync', 'fsyncSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (String(args[0]).includes('locks') || ++calls !== at) return real(...args);
    if (how === 'write') {
      write(path, 'outside');
      return real(...args);
    }
    if (name === 'writeFileSync') real(args[0], args[1].slice(0, 2), args[2]);
    if (how === 'kill') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
  };
}
syncBuiltinESMExports();
