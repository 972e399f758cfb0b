import type { Task } from '../../base/workers.ts';
import { isAscii, withoutAccents } from '../fold.ts';

export interface NameRegexJob {
  regex: RegExp;
  /** Separated by NUL. */
  subjects: string;
  diacritics: boolean;
}

/** Returns the places of the subjects that match. */
export const nameRegexTask: Task<NameRegexJob, Uint32Array> = {
  name: 'name-regex',
  run({ regex, subjects, diacritics }) {
    const matches = (subject: string): boolean =>
      regex.test(subject.normalize('NFC')) || (!diacritics && regex.test(withoutAccents(subject)));
    const allAscii = isAscii(subjects);
    const found: number[] = [];
    subjects.split('\0').forEach((subject, index) => {
      if (allAscii || isAscii(subject) ? regex.test(subject) : matches(subject)) found.push(index);
    });
    return Uint32Array.from(found);
  },
};
