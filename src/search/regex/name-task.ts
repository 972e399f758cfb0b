import { isAscii as isAsciiBytes } from 'node:buffer';
import type { Task } from '../../base/workers.ts';
import { isAscii, withoutAccents } from '../fold.ts';

export interface NameRegexJob {
  regex: RegExp;
  diacritics: boolean;
  /** Strings with NUL between them, or rows of the table's own shared names. */
  subjects: string | { bytes: Uint8Array; starts: Uint32Array; ids: Uint32Array };
}

/** Names this close together are decoded in one piece, which is far cheaper than one by one. */
const RUN_BYTES = 4096;

/** Returns the places of the subjects that match. */
export const nameRegexTask: Task<NameRegexJob, Uint32Array> = {
  name: 'name-regex',
  run({ regex, subjects, diacritics }) {
    const matches = (subject: string): boolean =>
      isAscii(subject)
        ? regex.test(subject)
        : regex.test(subject.normalize('NFC')) || (!diacritics && regex.test(withoutAccents(subject)));
    if (typeof subjects === 'string') {
      return new Uint32Array(subjects.split('\0').flatMap((subject, index) => (matches(subject) ? index : [])));
    }

    const { starts, ids } = subjects;
    const bytes = Buffer.from(subjects.bytes.buffer);
    const found: number[] = [];
    for (let index = 0; index < ids.length; ) {
      const from = starts[ids[index]];
      let end = index + 1;
      while (end < ids.length && starts[ids[end]] - from < RUN_BYTES) end++;
      const to = starts[ids[end - 1] + 1];
      const run = isAsciiBytes(bytes.subarray(from, to)) ? bytes.toString('latin1', from, to) : undefined;
      for (; index < end; index++) {
        const start = starts[ids[index]];
        const stop = starts[ids[index] + 1];
        if (run ? regex.test(run.slice(start - from, stop - from)) : matches(bytes.toString('utf8', start, stop)))
          found.push(index);
      }
    }
    return new Uint32Array(found);
  },
};
