// Preloaded into the built program: the system seems to allow 400 watches.
const fs = require('node:fs');

const read = fs.readFileSync;
fs.readFileSync = (path, ...rest) => (String(path).endsWith('max_user_watches') ? '400' : read(path, ...rest));
