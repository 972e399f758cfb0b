// A program that saves in a folder without regard for Freshet. Each save writes one numbered line, which exists nowhere else.
// What it overwrites or deletes itself goes to its trash, so a line that is in neither place was lost by Freshet.
import {
  appendFileSync,
  closeSync,
  ftruncateSync,
  linkSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../bench/lib/random.ts';
import { renameAtomically } from '../../src/edit/disk/system-calls.ts';

const [root, trash, wanted, seed] = process.argv.slice(2);
const random = new Random(Number(seed));
const below = (limit) => random.below(limit);
const pause = new Int32Array(new SharedArrayBuffer(4));
let saves = 0;
let trashed = 0;
const inTrash = () => join(trash, `${trashed++}`);
const line = () => `save ${saves}\n`;

const append = (path) => appendFileSync(path, line());
const ACTS = [
  ...Array.from({ length: 6 }, () => append),
  ...Array.from({ length: 4 }, () => (path) => {
    const fresh = inTrash();
    writeFileSync(fresh, `mark o\n${line()}`);
    renameAtomically(fresh, path, 'exchange');
  }),
  (path) => {
    const descriptor = openSync(path, 'r+');
    writeFileSync(inTrash(), readFileSync(descriptor));
    ftruncateSync(descriptor);
    writeSync(descriptor, `mark o\n${line()}`, 0);
    closeSync(descriptor);
  },
  (path) => {
    linkSync(path, inTrash());
    append(path);
  },
];
const TIDYING = [(path) => renameSync(path, inTrash()), (path) => renameAtomically(path, anyPath(), 'keep')];
const anyPath = () => join(root, `${below(24)}.txt`);

while (saves < Number(wanted)) {
  const isSave = below(12) > 0;
  try {
    // It saves fastest while Freshet is writing.
    const isWriting = readdirSync(process.env.PENDING).length > 0;
    (isSave ? ACTS[below(ACTS.length)] : TIDYING[below(2)])(anyPath());
    saves += Number(isSave);
    Atomics.wait(pause, 0, 0, isWriting ? below(100) / 100 : 2 + below(12));
  } catch (error) {
    if (!/^(ENOENT|EEXIST)$/.test(error.code)) throw error;
  }
}
